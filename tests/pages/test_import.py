import pytest

from pages import upload
from services.items import history
from tests.pages.driving import click, double_click, labelled, open_page, said, switch_project

PASSAGE = "The kettle has a 24-month warranty."


@pytest.fixture(autouse=True)
def no_earlier_import():
    yield
    upload._last_imports.clear()


def with_file(content):
    return open_page("import", project="default").file_uploader[0].set_value(("answers.csv", content, "text/csv")).run()


def finish():
    for job in upload._last_imports().values():
        job.outcome.result(60)


def test_refused_rows_outlast_a_reload_and_stay_in_their_project(submit, warranty):
    submit(warranty("1"))
    submit(warranty("1"), project="legal")
    run = with_file(f"id,回答,context\n2,{PASSAGE},{PASSAGE}\n3,,{PASSAGE}".encode())
    double_click(labelled(run.button, "Import and check"))
    finish()
    reloaded = open_page("import", project="default")
    assert "New items: 1. New drafts of known items: 0. Unchanged: 0. Refused: 1." in said(reloaded)
    assert "Row 3 refused: it has no “回答”" in [each.value for each in reloaded.text]
    assert not said(switch_project(reloaded, "legal"))


def test_the_encoding_can_be_chosen_beside_the_preview(ann):
    run = with_file("id,answer,Handbook\n1,保修两年,x".encode("gb18030"))
    assert "These columns are not used: Handbook." in said(run)[0]
    labelled(run.selectbox, "Encoding").set_value("utf-8").run()
    assert "do not fit the file's encoding" in said(run)[0]
    labelled(run.selectbox, "Encoding").set_value("gb18030").run()
    click(run, "Import and check")
    finish()
    assert history.history(ann, "default", "1").drafts[0].draft.answer == "保修两年"
