from playwright.sync_api import expect

from services.items import library, listing
from services.items.listing import Filter


def test_a_chinese_reader_sets_up_a_project_from_documents_and_answers(serve, visit, tmp_path, ann):
    (answers := tmp_path / "回答.csv").write_text("编号,回答\n1,水壶的保修期为36个月。", encoding="utf-8")
    (document := tmp_path / "Remove me.md").write_text("水壶的保修期为24个月。", encoding="utf-8")
    (scan := tmp_path / "scan.pdf").write_text("%PDF")
    page = visit(serve() + "/import", locale="zh-CN", color_scheme="dark")
    for_answers, for_documents = (page.get_by_role("region", name=name) for name in ("JSONL", "PDF（可选）"))
    expect(for_answers).to_contain_text("上传每个文件不超过 500MB")
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    page.get_by_role("button", name="default").click()
    for language, button in (("English", "Upload"), ("中文", "上传")):
        page.get_by_role("radiogroup").get_by_text(language).click()
        expect(for_answers.locator("button")).to_contain_text(button)
    page.keyboard.press("Escape")

    for_answers.locator("input").set_input_files(answers)
    expect(page.get_by_text("行都没有来源")).to_be_visible()
    for_documents.locator("input").set_input_files([document, scan])
    expect(page.get_by_text("行都没有来源")).to_have_count(0)
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    expect(for_documents.get_by_text(document.name)).to_be_visible()  # though it reads like one of Streamlit's phrases

    page.get_by_role("button", name="导入并核查").click()
    expect(page.get_by_text("scan.pdf 无法读取")).to_be_visible()
    assert listing.page(ann, "default", Filter()).rows == []
    page.get_by_role("button", name="移除 scan.pdf").click()
    expect(page.get_by_text("scan.pdf 无法读取")).to_have_count(0)
    page.get_by_role("button", name="导入并核查").click()
    page.get_by_role("link", name="开始审核").click()
    expect(page.locator("mark.best")).to_have_text("水壶的保修期为24个月。")
    expect(page.get_by_text("送审原因：").or_(page.get_by_text("盲审："))).to_be_visible()
    assert [each.name for each in library.documents(ann, "default")] == [document.name]
