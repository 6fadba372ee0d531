"""Rows as other tools write them."""

import gzip
import io
import json
import random
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from services import intake
from services.intake import passages

FILES = Path(__file__).parent / "files"
EXPECTED = [json.loads(line) for line in (FILES / "expected.jsonl").read_text(encoding="utf-8").splitlines()]
QUESTION, ANSWER, PASSAGE = "How long is the warranty?", "It lasts 24 months.", "The warranty lasts 24 months."
CALL = {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "A-1"}'}}


def essence(row):
    return {"question": row.question, "answer": row.answer, "contexts": [each.text for each in row.contexts]}


def jsonl(rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize("name", ["ragas.csv", "ragas.jsonl", "deepeval.csv", "deepeval.json", "deepeval.jsonl"])
def test_ragas_and_deepeval_files_give_their_rows(read, name):
    rows = read((FILES / name).read_bytes())
    ids = [row.id or expected["id"] for row, expected in zip(rows, EXPECTED, strict=True)]
    assert [essence(row) | {"id": id} for row, id in zip(rows, ids, strict=True)] == EXPECTED
    assert all(row.metadata == {} and bool(row.id) == name.startswith("deepeval") for row in rows)


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_each_sample_reads_the_same_when_saved_another_way(read, path):
    text = path.read_bytes().decode()
    saved = [text.encode(encoding) for encoding in ("utf-8-sig", "gb18030", "utf-16", "utf-16-le")]
    if path.suffix == ".csv":
        table, book = pd.read_csv(path).rename(columns=str.upper), io.BytesIO()
        table.to_excel(book, index=False, startrow=2, startcol=1)
        saved += [
            book.getvalue(),
            *(f"质检表\n\n{table.to_csv(sep=sep, index=False)}".encode("gb18030") for sep in ";\t"),
        ]
    for data in (*saved, *map(gzip.compress, saved)):
        assert read(data) == read(text)


@pytest.mark.parametrize(
    "data",
    [
        {"testCases": [{"input": QUESTION, "actualOutput": ANSWER, "retrievalContext": [PASSAGE], "context": ["x"]}]},
        {"input": QUESTION, "actual_output": ANSWER, "retrieval_context": None, "context": PASSAGE},
        {"question": [QUESTION], "answer": [ANSWER], "contexts": [[PASSAGE]]},
        {"question": {"0": QUESTION}, "answer": {"0": ANSWER}, "contexts": {"0": [PASSAGE]}},
        {"question": QUESTION, "answer": ANSWER, "contexts": json.dumps([PASSAGE]), "reference": "x"},
        {"messages": [{"role": "user", "content": QUESTION}], "context": PASSAGE, "choices": [{"text": ANSWER}]},
        {"Query": QUESTION, "Response": ANSWER, "source_documents": [{"page_content": PASSAGE, "metadata": {}}]},
        {"user_input": [{"type": "human", "content": QUESTION}, {"type": "ai", "content": ANSWER}], "context": PASSAGE},
    ],
    ids=range(8),
)
def test_other_spellings_of_one_row(read, data):
    assert [essence(row) for row in read(json.dumps(data))] == [
        {"question": QUESTION, "answer": ANSWER, "contexts": [PASSAGE]}
    ]


def test_a_numpy_array_is_not_one_long_passage(read):
    [row] = read('answer,contexts\na,"[\'one\'\n \'two\' ""it\'s""]"')
    assert essence(row)["contexts"] == ["one", "two", "it's"]


def test_a_line_break_typed_into_a_list(read):
    rows = read('answer,contexts\na,"[\'x\ny\']"\nb,"[""x\ny""]"')
    assert [essence(row)["contexts"] for row in rows] == [["x\ny"], ["x\ny"]]


@given(
    st.lists(
        st.sampled_from(
            [
                "Plain words.",
                "Two\nlines",
                "Home | Help | Contact",
                "| a | b |\n|---|---|\n| 1 | 2 |",
                "|a|b|c|\n|:-|:-:|-:|\n|1||3|\n|4|5|6|",
                "Fees:\n| a | b |\n| --- | --- |\n| 1 | 2 |\nThey may change.",
                "| no | rule |\n| at | all |",
                "a|b\n---|---\n1|2",
                r"an escaped \| bar",
            ]
        ),
        min_size=1,
        max_size=4,
    )
)
def test_joined_passages_come_apart_and_tables_stay_whole(given_passages):
    assert passages.split_joined("|".join(given_passages)) == given_passages


def test_a_label_studio_task_keeps_its_annotations_as_metadata(read):
    rows = read((FILES / "label_studio_export.json").read_bytes())
    assert [row.id for row in rows] == ["ls-1", "ls-2", "ls-3"]
    assert (rows[1].answer, len(rows[0].contexts)) == ("The warranty lasts five years.", 2)
    assert rows[1].metadata["label_studio"]["annotations"][0][0]["value"] == {"choices": ["Reject"]}
    [mapped] = read(json.dumps([{"id": 1, "annotations": [], "data": {"text": ANSWER}}]), "answer=text")
    assert mapped.answer == ANSWER


def test_a_chat_gives_its_last_answer_with_the_turns_and_tool_results_before_it(read):
    failed = {"id": "c2", "function": {"name": "refund", "arguments": "{}"}}
    messages = [
        {"role": "system", "content": PASSAGE},
        {"role": "user", "content": "My order is A-1."},
        {"role": "assistant", "content": "Thanks."},
        {"role": "user", "content": [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": [CALL, failed]},
        {"role": "tool", "tool_call_id": "c2", "content": '{"error": "timeout"}'},
        {"role": "tool", "tool_call_id": "c1", "content": '{"status": "paid"}'},
        {"role": "assistant", "content": ANSWER},
    ]
    row, unanswered = read(jsonl([{"messages": messages, "model": "m"}, {"messages": messages[3:7]}]))
    assert (row.question, row.answer, row.model, row.metadata) == (QUESTION, ANSWER, "m", {})
    assert [(source.name, source.kind) for source in row.sources] == [
        ("system", "context"),
        ("get_order", "tool_result"),
        ("refund", "tool_error"),
        ("user", "user"),
    ]
    assert (row.tool_calls[0].arguments, row.tool_calls[0].result) == ({"id": "A-1"}, {"status": "paid"})
    assert unanswered.error.kind == "row_no_answer"
    assert read(pd.DataFrame([{"messages": json.dumps(messages), "model": "m"}]).to_csv(index=False)) == [row]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"tool_calls": [CALL]}, "tool_proposal"),
        ({"tool_calls": [CALL | {"result": "paid"}]}, "tool_result"),
        ({"tool_calls": [CALL], "history": [{"role": "tool", "tool_call_id": "c1", "content": "paid"}]}, "tool_result"),
        ({"toolsCalled": [{"name": "get_order", "inputParameters": {"id": "A-1"}, "output": "paid"}]}, "tool_result"),
    ],
)
def test_tool_calls_beside_an_answer(read, fields, kind):
    [row] = read(json.dumps({"answer": ANSWER} | fields))
    assert [(each.name, each.kind, each.arguments) for each in row.sources] == [("get_order", kind, {"id": "A-1"})]


def test_a_submissions_own_history_is_kept_whole(read):
    history = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert read(json.dumps({"answer": ANSWER, "history": history}))[0].model_dump()["history"] == history


def spans(trace):
    def span(id, kind, second, attributes, **more):
        return {
            "name": id,
            "context": {"trace_id": trace, "span_id": id},
            "parent_id": None if id == "root" else "root",
            "start_time": f"2026-03-01T09:00:0{second}Z",
            "attributes": {"openinference.span.kind": kind} | attributes,
        } | more

    documents = {f"retrieval.documents.{n}.document.content": f"{trace} passage {n}" for n in range(11)}
    about = {"retrieval.documents.0.document.metadata": '{"source": "warranty.pdf", "page": 2}'}
    reply = {"llm.output_messages.0.message.role": "assistant", "llm.output_messages.0.message.content": ANSWER}
    return [
        span("root", "CHAIN", 0, {"input.value": json.dumps({"query": QUESTION}), "output.value": '{"ok": true}'}),
        span("search", "RETRIEVER", 1, documents | about),
        span("lookup", "TOOL", 2, {"input.value": '{"id": "A-1"}'}, status_code="ERROR", status_message="timeout"),
        span("chat", "LLM", 3, reply | {"llm.model_name": "m"}),
    ]


def as_otlp(rows):
    listed = [
        {
            "traceId": row["context"]["trace_id"],
            "parentSpanId": row["parent_id"] or "",
            "name": row["name"],
            "startTimeUnixNano": str(pd.Timestamp(row["start_time"]).value),
            "status": {"code": 2, "message": row["status_message"]} if "status_code" in row else {},
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in row["attributes"].items()],
        }
        for row in rows
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]})


@pytest.mark.parametrize(
    "save",
    [
        jsonl,
        as_otlp,
        lambda rows: "\n".join(json.dumps(row, indent=4) for row in rows),
        lambda rows: pd.json_normalize(rows).to_csv(),
    ],
    ids=["jsonl", "otlp", "console", "table"],
)
def test_openinference_spans_make_one_row_a_trace_wherever_they_lie(read, save):
    rows = spans("t1") + spans("t2")
    random.Random(1).shuffle(rows)
    found = sorted(read(save(rows)), key=lambda row: row.id)
    assert [(row.id, row.question, row.answer, row.model) for row in found] == [
        (trace, QUESTION, ANSWER, "m") for trace in ("t1", "t2")
    ]
    assert essence(found[1])["contexts"] == [f"t2 passage {n}" for n in range(11)]
    assert (found[0].contexts[0].source, found[0].contexts[0].page) == ("warranty.pdf", 2)
    assert (found[0].tool_calls[0].error, str(found[0].created_at)) == ("timeout", "2026-03-01 09:00:00+00:00")


def test_phoenix_lists_documents_in_one_column(read):
    common = {"context.trace_id": "t", "start_time": "2026-03-01 09:00:00+00:00"}
    root = {"span_kind": "CHAIN", "attributes.input.value": QUESTION, "attributes.output.value": ANSWER}
    search = {
        "span_kind": "RETRIEVER",
        "parent_id": "r",
        "attributes.retrieval.documents": [{"document.content": PASSAGE}],
    }
    table = pd.DataFrame([common | search, common | root])
    for data in (table.to_csv(index=False), table.to_json(orient="records", lines=True)):
        assert [essence(row) for row in read(data)] == [{"question": QUESTION, "answer": ANSWER, "contexts": [PASSAGE]}]


TRACE = {"id": "t", "timestamp": "2026-03-01T09:00:00.000Z", "userId": None, "sessionId": "s", "tags": ["shop"]}
OBSERVED = {"traceId": "t", "startTime": "2026-03-01T09:00:00.000Z", "tags": ["shop"]}
RETRIEVAL = OBSERVED | {"type": "RETRIEVER", "parentObservationId": "r", "output": [{"page_content": PASSAGE}]}
GENERATION = OBSERVED | {
    "type": "GENERATION",
    "parentObservationId": "r",
    "input": json.dumps([{"role": "user", "content": QUESTION}]),
    "output": {"role": "assistant", "content": ANSWER},
}


@pytest.mark.parametrize(
    "data",
    [
        jsonl([TRACE | {"input": {"question": QUESTION}, "output": {"answer": ANSWER, "contexts": [PASSAGE]}}]),
        jsonl([TRACE | {"input": {"args": [QUESTION], "kwargs": {"context": PASSAGE}}, "output": json.dumps(ANSWER)}]),
        pd.DataFrame([TRACE | {"input": QUESTION, "output": ANSWER, "metadata": {"context": PASSAGE}}]).to_csv(),
        json.dumps({"trace": TRACE | {"input": QUESTION, "output": None}, "observations": [RETRIEVAL, GENERATION]}),
        json.dumps({"data": [RETRIEVAL, GENERATION], "meta": {"page": 1}}),
    ],
    ids=["export", "decorated", "csv", "download", "observations"],
)
def test_a_langfuse_trace(read, data):
    [row] = read(data)
    assert essence(row) == {"question": QUESTION, "answer": ANSWER, "contexts": [PASSAGE]}
    assert (row.id, row.tags, row.created_at.hour) == ("t", ["shop"], 9)


def test_a_trace_whose_output_is_unknown_takes_a_mapping(read):
    data = jsonl([TRACE | {"input": QUESTION, "output": json.dumps({"final": {"words": ANSWER}, "steps": 3})}])
    assert read(data)[0].error.kind == "row_no_answer"
    assert [(row.question, row.answer) for row in read(data, "answer=output.final.words")] == [(QUESTION, ANSWER)]


KEYS = [
    "answer",
    "input",
    "output",
    "messages",
    "role",
    "content",
    "tool_calls",
    "function",
    "name",
    "data",
    "annotations",
    "result",
    "trace",
    "traceId",
    "type",
    "startTime",
    "timestamp",
    "sessionId",
    "observations",
    "attributes",
    "context",
    "contexts",
    "metadata",
    "choices",
    "resourceSpans",
    "history",
    "actual_output",
    "created_at",
    "tags",
    "id",
    "tool_call_id",
    "llm.output_messages.0.message.content",
    "preferred_output",
]
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "", "x", "user", "assistant", "tool", "TOOL", "GENERATION", "[1]", "{}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=12,
)
STARTS = [{}, TRACE | {"input": 1, "output": 1}, GENERATION, spans("t")[3], {"answer": "a"}]


@given(st.sampled_from(STARTS), st.dictionaries(st.sampled_from(KEYS), ANY_JSON, max_size=4))
def test_any_muddle_of_these_shapes_gives_a_row_or_a_refusal(start, muddle):
    for row in intake.read(io.BytesIO(jsonl([{"answer": "a"}, start | muddle]).encode())):
        assert row.as_draft().answer if isinstance(row, intake.Submission) else row.message("zh")
