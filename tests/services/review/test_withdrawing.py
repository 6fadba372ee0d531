import datetime as dt
import io
import json

import pytest
from sqlmodel import delete

from db import tables
from services import assurance, review
from services.assurance import audit, sampling
from services.core import projects
from services.core.errors import ProofdeskError
from services.core.wording import catalogue
from services.intake import Mapping
from services.items import history, library, listing
from services.items.listing import Filter
from services.pipeline import importing
from services.reports import export, rollups, trends, workload
from services.reports.periods import Period
from services.review import withdrawing

RIGHT = "The kettle has a 24-month warranty."


@pytest.fixture
def load(ann):
    def import_rows(*rows, mapping=None):
        file, progress = io.BytesIO(json.dumps(rows).encode()), importing.Progress()
        importing.import_file(ann, "default", importing.Upload(file, "-", mapping or Mapping()), progress)
        return progress

    return import_rows


def rule(actor, id, *ruling):
    review.lease_item(actor, "default", id)
    review.rule(actor, "default", review.next_task(actor, "default", Filter()), review.Ruling(*ruling))


def seen(actor):
    """What the lists, the queue, the trends and the export show."""
    return (
        {row.id: (row.state, row.answer) for row in listing.page(actor, "default", Filter()).rows},
        review.counts(actor, "default", Filter()).open,
        trends.total(actor, "default", Period.of_last(2, dt.UTC)).get("drafts", 0),
        [(row["id"], row["answer"], row["approved_by"]) for row in export.preview(actor, "default")],
    )


def test_a_withdrawn_import_leaves_everything_but_the_history_and_can_come_again(load, warranty, ann, monkeypatch):
    monkeypatch.setattr(withdrawing, "_BATCH", 2)
    load(warranty("kept"))
    before, rows = seen(ann), [warranty("auto"), warranty("waiting", 36), warranty("fixed", 12)]
    mistake = load(*rows).import_id
    rule(ann, "fixed", "correct", RIGHT)
    for _ in range(2):
        withdrawing.withdraw(ann, "default", mistake)
    assert seen(ann) == before
    rollups.rebuild(ann, "default")
    assert seen(ann) == before and review.last_action(ann, "default") is None
    assert [each.is_withdrawn for each in withdrawing.imports(ann, "default")] == [True, False]
    assert (item := history.history(ann, "default", "fixed")).state == "withdrawn" and len(item.drafts) == 2
    assert all(f"event.{entry.kind}" in catalogue("en") for entry in item.entries[-2:])
    assert audit.verify(ann, "default").problems == []
    retracted = export.preview(ann, "default", export.Selection("withdrawn"), 9)
    assert [(row["id"], row["answer"]) for row in retracted] == [("auto", RIGHT), ("fixed", RIGHT)]

    assert load(*rows).outcomes == {"added": 3}
    assert seen(ann)[1:] == (2, 4, [("kept", RIGHT, "auto"), ("auto", RIGHT, "auto")])
    with pytest.raises(ProofdeskError, match="no such import"):
        withdrawing.withdraw(ann, "other", mistake)


@pytest.mark.parametrize("is_recorded", [True, False], ids=["recorded", "replaced by the released version"])
def test_items_whose_ids_it_took_go_back_to_what_they_were(load, submit, warranty, ann, is_recorded):
    ids = {"auto": 24, "approved": 30, "fixed": 36, "rejected": 12, "reopened": 6, "waiting": 18, "held": 9}
    load(*(warranty(id, months) for id, months in ids.items()))
    rule(ann, "approved", "approve")
    rule(ann, "fixed", "correct", RIGHT)
    rule(ann, "rejected", "reject")
    rule(ann, "reopened", "approve")
    review.in_bulk(ann, "default", {"reopened": history.history(ann, "default", "reopened").draft_id}, "reopen")
    if is_recorded:
        rule(ann, "held", "need_evidence")
    before, rows = seen(ann), listing.page(ann, "default", Filter()).rows
    clash = load(*({"id": id, "question": "Why?", "answer": "It is 5 kg.", "contexts": ["It is 6 kg."]} for id in ids))
    if not is_recorded:
        with projects.writing(ann, "default", "lead") as work:
            work.session.exec(delete(tables.ReplacedDraft))
    withdrawing.withdraw(ann, "default", clash.import_id)
    if is_recorded:
        assert listing.page(ann, "default", Filter()).rows == rows
    submit()
    assert seen(ann) == before
    assert listing.page(ann, "default", Filter(search="kg")).rows == []


def test_a_later_draft_from_elsewhere_stays(load, warranty, ann):
    first = load(warranty("a", 36))
    load(warranty("a"))
    withdrawing.withdraw(ann, "default", first.import_id)
    assert seen(ann) == ({"a": ("approved", RIGHT)}, 0, 1, [("a", RIGHT, "auto")])


def test_its_spot_checks_and_rulings_leave_the_sample_and_the_queues_history(load, warranty, luck, ann):
    luck.value = 0.01
    load(warranty("kept"))
    mistake = load(warranty("a"), warranty("b"), warranty("c", 36)).import_id
    rule(ann, "a", "reject")
    rule(ann, "kept", "approve")
    withdrawing.withdraw(ann, "default", mistake)
    auto, period = assurance.estimates(ann, "default", sampling.Period()), Period.of_last(2, dt.UTC)
    assert (auto.spot_checked, auto.wrong, seen(ann)[1]) == (1, 0, 0)
    assert workload.flow(ann, "default", [period]) == [(1, 1)]
    assert [(each.rulings, each.rejected) for each in workload.reviewers(ann, "default", period)] == [(1, 0)]


def test_the_queues_history_drops_a_ruling_once_and_only_from_its_own_day_and_project(load, submit, warranty, ann):
    yesterday, days = tables.now() - dt.timedelta(days=1), Period.of_last(3, dt.UTC).steps()
    with tables.clock_at(yesterday):
        mistake = load(warranty("undone", 36), warranty("ruled", 12)).import_id
        rule(ann, "ruled", "reject")
        rule(ann, "undone", "reject")
        review.undo(ann, "default", review.last_action(ann, "default"))
        load(warranty("kept", 18))
        submit(warranty("elsewhere", 6), project="other")
    with tables.clock_at(yesterday + dt.timedelta(days=1)):
        rule(ann, "kept", "reject")
    withdrawing.withdraw(ann, "default", mistake)
    assert workload.flow(ann, "default", days) == [(0, 0), (1, 0), (0, 1)]
    assert workload.flow(ann, "other", days) == [(0, 0), (1, 0), (0, 0)]


def test_rows_that_the_right_file_shares_stay_with_their_rulings(load, warranty, ann):
    shared = [warranty("auto"), warranty("fixed", 36), warranty("waiting", 12)]
    wrong = load(warranty("stray"), *shared).import_id
    rule(ann, "fixed", "correct", RIGHT)
    right = load(*shared).import_id
    assert withdrawing.withdraw(ann, "default", wrong) == withdrawing.Reach(1, 3, ["-"])
    assert seen(ann)[1:] == (1, 3, [("auto", RIGHT, "auto"), ("fixed", RIGHT, "ann")])
    assert [(each.id, each.repeats) for each in withdrawing.imports(ann, "default")] == [(right, 3), (wrong, 0)]
    assert withdrawing.withdraw(ann, "default", right) == withdrawing.Reach(3, 0, [])
    assert seen(ann) == ({}, 0, 0, [])


def test_a_row_that_was_also_sent_to_the_api_stays_and_one_of_a_withdrawn_file_does_not(load, submit, warranty, ann):
    first = load(warranty("a"), warranty("b")).import_id
    second = load(warranty("b")).import_id
    submit(warranty("a"))
    for import_id in (second, first):
        withdrawing.withdraw(ann, "default", import_id)
    assert list(seen(ann)[0]) == ["a"]


def test_a_shared_row_ends_as_the_right_file_has_it(load, submit, warranty, ann):
    leaked = ["The kettle has a 36-month warranty."]
    wrong = load(warranty("a", model="test", tags="old"), warranty("b", 36, contexts=[*leaked, "Blue."])).import_id
    assert load(warranty("a", model="live", tags="new"), warranty("b", 36, contexts=["Blue."])).stored == 0
    withdrawing.withdraw(ann, "default", wrong)
    submit()
    assert [(row["id"], row["model"]) for row in export.preview(ann, "default")] == [("a", "live")]
    assert (listing.tags(ann, "default"), seen(ann)[0]["b"][0], seen(ann)[2]) == (["new"], "in_review", 2)


def test_a_corrected_mapping_is_applied_and_leaves_with_its_import(load, submit, warranty, ann):
    def models():
        rows = listing.page(ann, "default", Filter(slices=("model=small",))).rows
        return [row.id for row in rows], [row.get("model") for row in export.preview(ann, "default")]

    rows = [
        warranty("ruled", 12, engine="small", found=RIGHT),
        warranty("leaky", 36, expected="The kettle has a 36-month warranty.", found="Blue."),
        warranty("same", found=RIGHT),
    ]
    rows = [{name: value for name, value in row.items() if name != "contexts"} for row in rows]
    load(*rows, mapping=Mapping({"expected": "contexts", "found": "contexts"}))
    rule(ann, "ruled", "approve")
    before = seen(ann)
    again = load(*rows, mapping=Mapping({"found": "contexts", "engine": "model"}))
    assert (before[0]["leaky"][0], again.outcomes["unchanged"], again.stored) == ("approved", 1, 2)
    assert (models(), seen(ann)[0]["leaky"][0]) == ((["ruled"], ["small", None]), "in_review")
    withdrawing.withdraw(ann, "default", again.import_id)
    assert (seen(ann), models()) == (before, ([], [None] * 3))


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [(("reject",), ("rejected", RIGHT)), (("correct", "Two years."), ("approved", "Two years."))],
)
def test_a_spot_check_that_was_ruled_meanwhile_decides(load, warranty, luck, ann, ruling, expected):
    luck.value = 0.01
    load(warranty("a"))
    luck.value = 0.99
    mistake = load(warranty("a", question="And the warranty?")).import_id
    rule(ann, "a", *ruling)
    withdrawing.withdraw(ann, "default", mistake)
    assert seen(ann)[:2] == ({"a": expected}, 0)


def test_an_approval_comes_back_to_be_checked_if_its_document_was_superseded(load, submit, warranty, ann):
    document = library.add(ann, "default", library.File.of("w.md", RIGHT.encode()), library.Description()).id
    load(warranty("a", contexts=[]))
    mistake = load({"id": "a", "answer": "It is 5 kg.", "contexts": ["It is 5 kg."]}).import_id
    library.set_status(ann, "default", document, "superseded")
    withdrawing.withdraw(ann, "default", mistake)
    submit()
    assert seen(ann)[0] == {"a": ("in_review", RIGHT)}
