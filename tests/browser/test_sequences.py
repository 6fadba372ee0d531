"""Several actions in a row on the Items, Export and Import pages."""

import io
import json
import re

from playwright.sync_api import expect

from services.core.accounts import local_actor
from services.items import listing
from services.items.listing import Filter
from services.pipeline import importing

LONG_ID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"


def import_rows(name, *rows):
    upload = importing.Upload(io.BytesIO(json.dumps(rows).encode()), name)
    importing.import_file(local_actor(), "default", upload, importing.Progress())


def test_a_bulk_action_that_empties_the_list_shows_its_result_and_can_be_undone(
    submit, warranty, luck, serve, visit, grid_of
):
    submit(warranty(LONG_ID, 36), warranty("b", 12))
    luck.value = 0.01
    submit(warranty("drawn"))
    page = visit(serve() + "/items?state=in_review")
    grid = grid_of(page)
    cell = grid.get_by_role("gridcell").filter(has_text=LONG_ID)
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    grid.get_by_role("checkbox").first.click()
    expect(page.get_by_text("3 ticked")).to_be_visible()
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Apply to 3").dblclick()
    expect(page.get_by_text("Rejected: 3. Still in the queue for a spot check: 1.")).to_be_visible()
    expect(page.get_by_text("No item matches")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Put back as they were: 3.")).to_be_visible()
    expect(grid.get_by_text("In review")).to_have_count(3)


def test_only_new_says_since_when_and_follows_the_project(warranty, serve, visit, go):
    import_rows("wrong.json", warranty("stray"), warranty("shared"))
    page = visit(serve() + "/export")
    page.get_by_text("Only what is new or changed for you").click()
    expect(page.get_by_text("so every row is new")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSONL").click()
    assert len(download.value.path().read_text().splitlines()) == 2
    expect(page.get_by_text("Rows: 0")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Since your export of .* \(JSONL\)"))).to_be_visible()
    import_rows("right.json", warranty("shared"), warranty("new"))
    expect(page.get_by_text("Rows: 1")).to_be_visible()

    go(page, "Data", "Import")
    page.get_by_role("button", name="Withdraw", exact=True).nth(1).click()  # the older of the two
    expect(page.get_by_text("Drafts that stay, because they also came from right.json: 1.")).to_be_visible()
    page.get_by_role("button", name="Withdraw the import").click()
    expect(page.get_by_text("Drafts withdrawn: 1.")).to_be_visible()
    assert {row.id for row in listing.page(local_actor(), "default", Filter()).rows} == {"shared", "new"}
