import http.client
import re

from playwright.sync_api import expect

from services.items import listing
from services.items.listing import Filter


def test_search_page_act_in_bulk_and_open_an_items_history(submit, warranty, serve, visit, grid_of, ann):
    submit(*(warranty(f"item-{n:02}", 24 if n else 36) for n in range(55)))
    page = visit(serve() + "/items")
    grid = grid_of(page)
    expect(page.get_by_text("1–50 of 55")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(grid.get_by_role("link", name="item-00")).to_be_visible()
    script = grid.locator("script[src*=main]").evaluate("script => script.src")
    assert "immutable" in page.request.get(script).headers["cache-control"]

    page.get_by_placeholder("Search ids").fill("item-0")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1–10 of 10")).to_be_visible()
    expect(grid.get_by_role("link")).to_have_count(10)
    grid.get_by_role("checkbox").first.click()
    expect(page.get_by_text("10 ticked")).to_be_visible()
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Apply to 10").click()
    expect(grid.get_by_text("Rejected")).to_have_count(10)
    assert listing.page(ann, "default", Filter(state="rejected")).matching == 10

    with page.expect_popup() as opened:
        grid.get_by_role("link", name="item-00").click()
    item = opened.value
    expect(item.get_by_text(re.compile("Rejected by .*, in bulk"))).to_be_visible()
    item.get_by_role("button", name="Review again").click()
    expect(item.locator(".desk .fact.id")).to_have_text("item-00")


def test_users_text_is_shown_as_text_on_every_page(submit, serve, visit, grid_of, go, desk):
    text = "![a](/marker.png) <img src=/marker.png> **b** :smile: ::JSCODE::fetch('/marker.png')::JSCODE::"
    row = {"id": text, "question": text, "answer": text, "model": text, "tags": [text], "extra": text}
    submit(row | {"contexts": [{"source": text, "text": text}], "history": [{"role": "user", "content": text}]})
    url = serve()
    page = visit(url + "/items")
    fetched = []
    page.context.on("request", lambda request: request.url.endswith("/marker.png") and fetched.append(request.url))
    page.reload()
    expect(grid_of(page).get_by_role("link")).to_have_text(text)
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".answer")).to_have_text(text.replace("![a](/marker.png)", "a").replace("**", ""))
    expect(page.locator(".answer .image")).to_have_attribute("title", "/marker.png")
    link = page.locator(".fact.id").get_attribute("href")
    page.get_by_placeholder("Why").fill(text)
    desk(page).rule("Enter", "a")
    page.goto(url + link)
    expect(page.get_by_text(f"Why: {text}")).to_be_visible()
    assert page.get_by_role("heading", level=1).inner_text().replace("\u2060", "") == text
    go(page, "Data", "Export")
    expect(page.get_by_text("Rows: 1")).to_be_visible()
    assert fetched == []


def test_only_the_servers_own_pages_are_answered_and_the_api_docs_need_no_other_host(serve, visit):
    address, statuses = serve().removeprefix("http://"), []
    for headers in ({}, {"Host": "rebound.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}):
        connection = http.client.HTTPConnection(address)
        connection.request("GET", "/", headers=headers)
        statuses.append(connection.getresponse().status)
    assert statuses == [200, 403, 403, 403]
    expect(visit(f"http://{address}/api/v1/docs").get_by_text("Next Task")).to_be_visible()
