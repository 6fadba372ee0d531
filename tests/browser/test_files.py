import openpyxl
from playwright.sync_api import expect


def test_unknown_columns_are_mapped_once_and_refused_rows_come_back(serve, visit, go, tmp_path):
    right = "The kettle has a 24-month warranty."
    (file := tmp_path / "week 1.csv").write_text(
        f"Report\nid;Said;参考资料\n1;{right};{right}\n2;;x", encoding="gb18030"
    )
    page = visit(serve() + "/import")
    page.get_by_role("region", name="Answers in CSV").locator("input").set_input_files(file)
    expect(page.get_by_text("Choose the column that holds the answer")).to_be_visible()
    expect(page.get_by_role("button", name="Import and check")).to_be_disabled()
    # Four Chinese characters among English are too few to detect.
    page.get_by_role("combobox", name="Encoding").click()
    page.get_by_role("option", name="Simplified Chinese").click()
    expect(page.get_by_text("Sources参考资料")).to_be_visible()
    expect(page.get_by_role("combobox", name="Answer")).to_have_count(1)
    page.get_by_role("combobox", name="Answer").click()
    page.get_by_role("option", name="Said").click()
    expect(page.get_by_text("The first rows, as they will be read")).to_be_visible()
    page.get_by_role("button", name="Import and check").click()
    with page.expect_download() as refused:
        page.get_by_role("link", name="Download the refused rows").click()

    file.write_bytes(refused.value.path().read_bytes().replace(b"2,,x", f"2,{right},{right}".encode()))
    page.get_by_role("region", name="Answers in CSV").locator("input").set_input_files(file)
    expect(page.get_by_text("Columns, as mapped last time")).to_be_visible()
    page.get_by_role("button", name="Import and check").click()
    expect(page.get_by_text("New items: 1. New drafts of known items: 0. Unchanged: 0. Refused: 0.")).to_be_visible()

    go(page, "Data", "Export")
    page.get_by_text("XLSX", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download XLSX").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert [row[2] for row in openpyxl.load_workbook(saved).active.values] == ["answer", right, right]

    go(page, "Data", "Import")
    for left in (1, 0):
        page.get_by_role("button", name="Withdraw", exact=True).first.click()
        page.get_by_role("button", name="Withdraw the import").click()
        expect(page.get_by_role("button", name="Withdraw", exact=True)).to_have_count(left)
        expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("link", name="Items").first.click()
    expect(page.get_by_text("no items yet")).to_be_visible()
