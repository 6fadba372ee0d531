import json

from playwright.sync_api import expect

from services import policy, review
from services.checking import explain
from services.items import checks
from services.items.listing import Filter
from services.pipeline import demo


def test_upload_review_by_keyboard_and_download(serve, visit, go, desk, tmp_path, ann):
    submissions = demo.submissions()
    file = tmp_path / "answers.jsonl"
    file.write_text("\n".join([*(row.model_dump_json() for row in submissions), "{broken"]), encoding="utf-8")
    results = {
        row.id: explain.check_json(
            row.id, row.as_draft(), checks.run(row.as_draft(), checks.Setup(policy.Policy())).check
        )
        for row in submissions
    }
    expected = {id: (result["answer"], "auto") for id, result in results.items() if result["route"] == "auto"}
    flagged = len(results) - len(expected)

    page = visit(serve() + "/?reviewer=ann")
    page.get_by_role("link", name="Import a file").click()
    page.get_by_role("region", name="Answers in CSV").locator("input").set_input_files(file)
    page.get_by_role("button", name="Import and check").click()
    expect(page.get_by_text("New items: 60. New drafts of known items: 0. Unchanged: 0. Refused: 1.")).to_be_visible()
    page.get_by_role("link", name="Start reviewing").click()
    queued = review.counts(ann, "default", Filter()).open
    assert flagged <= queued < len(results)  # with some auto-approved ones, drawn for a spot check
    expect(page.get_by_text(f"{queued} in queue")).to_be_visible()

    screen = desk(page)
    for turn in range(20):
        result = results[screen.item()]
        if page.get_by_role("button", name="identical drafts").count():
            page.keyboard.press("d")  # this one alone, so that each turn rules on one item
        fixed = next((finding for finding in result["findings"] if finding["fix"]), None)
        if fixed and turn % 2:
            answer = result["answer"]
            expected[screen.rule("f", "Enter", "Enter")] = (
                answer[: fixed["start"]] + fixed["fix"] + answer[fixed["end"] :],
                "ann",
            )
        elif turn % 5 == 0:
            expected[screen.rule("e", "Control+a", *"rewritten", "Control+Enter", "2", "0")] = "rewritten", "ann"
        elif turn % 3 == 0:
            expected[screen.rule("a")] = result["answer"], "ann"
        else:
            expected.pop(screen.rule("n" if turn % 4 else "x", "Enter"), None)
    expect(page.get_by_text(f"{queued - 20} in queue")).to_be_visible()

    go(page, "Data", "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSONL").click()
    rows = [json.loads(line) for line in download.value.path().read_text(encoding="utf-8").splitlines()]
    assert {row["id"]: (row["answer"], row["approved_by"]) for row in rows} == expected
