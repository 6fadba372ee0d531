from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from db import engine, tables

HOSTILE = "<a href='http://127.0.0.1:9/x'>m</a> ![i](http://127.0.0.1:9/i.png) :red[x]"


def click_on(page, shape):
    """By position, since Plotly lays a sheet over its shapes."""
    box = shape.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)


def fits(page):
    page.wait_for_function(
        "main => main.scrollHeight <= main.clientHeight", arg=page.get_by_test_id("stMain").element_handle()
    )


def test_the_demo_is_marked_as_a_sample_and_its_regression_is_found_in_three_clicks(serve, visit, grid_of):
    page = visit(serve("demo"), timezone_id="Asia/Kolkata")
    expect(page.get_by_text("Sample data").first).to_be_visible()
    expect(page.get_by_text("Model: helpdesk-small has more faults")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
    fits(page)

    page.get_by_role("link", name="Chart").click()
    expect(page.locator(".legendtext", has_text="helpdesk")).to_have_count(2)
    expect(page.locator(".annotation-text")).to_have_text("new prompt v8 ▼")
    line = page.locator(".legendtext").all_text_contents().index("helpdesk-small")
    points = page.locator(".scatterlayer .trace").nth(2 * line + 1).locator(".point").all()
    click_on(page, min(points[-6:], key=lambda point: point.bounding_box()["y"]))

    expect(page.get_by_role("button", name="Model: helpdesk-small")).to_be_visible()
    assert parse_qs(urlparse(page.url).query)["slice"] == ["check=faulted", "model=helpdesk-small"]
    expect(grid_of(page).locator(".ag-row").get_by_text("H-").first).to_be_visible()
    page.go_back()
    expect(page.locator(".legendtext", has_text="helpdesk")).to_have_count(2)

    page.get_by_role("radio", name="Queue").click()
    click_on(page, page.locator(".js-plotly-plot", has_text="under 4 hours").locator(".point path").first)
    page.wait_for_url("**/items?*state=in_review*")
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".why")).to_be_visible()
    fits(page)


def test_every_view_shows_users_text_as_text_and_alerts_are_tuned_and_acknowledged(serve, visit, submit, warranty):
    source = [{"source": HOSTILE, "text": "The kettle has a 24-month warranty."}]
    submit(
        *(warranty(f"{HOSTILE}{n}", 36, model=HOSTILE, contexts=source, metadata={HOSTILE[:8]: "x"}) for n in range(3))
    )
    with engine.session(write=True) as session:
        marks = dict.fromkeys(["problem_solved", "factual_accuracy", "tone_and_style_compliance"], False)
        said = {"overall_assessment": "poor", "suggestion_for_improvement": HOSTILE, "contains_hallucination": True}
        ids = {"project_id": 1, "item_id": 1}
        session.add(tables.Rubric(draft_id=1, author=HOSTILE, written_at=tables.now(), **ids | marks | said))
        call = {"endpoint": "e", "prompt": "critic", "prompt_hash": "1", "outcome": "ok", "is_estimate": False}
        session.add(tables.Call(model=HOSTILE, input_tokens=900, output_tokens=50, cost=0.5, seconds=1, **ids | call))
        session.commit()

    page = visit(serve())
    page.get_by_role("button", name="Tune").click()
    page.get_by_label("Fewest drafts to judge rejections by").fill("3")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The checker rejects 100% of drafts")).to_be_visible()
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_text("Nothing. No figure has crossed its line.")).to_be_visible()

    views = {"Trends": "In spot checks", "Slices": "most surely bad", "Compare": "A: Kinds of fault"}
    views |= {"Faults": "Sources contradicted", "Queue": "Nobody ruled", "Cost": "950", "Authors": "Work on first"}
    for view, shown in views.items():
        page.get_by_role("radio", name=view).click()
        expect(page.get_by_text(shown).first).to_be_visible()
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        assert page.locator("[*|href*=':9/'], img[src*=':9/'], [data-testid=stAlertContentError]").count() == 0
    page.reload()
    with page.expect_download() as sheet:
        page.get_by_role("link", name="Download").last.click()
    assert "&lt;a href" in sheet.value.path().read_text(encoding="utf-8")
