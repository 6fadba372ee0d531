"""The docs cannot drift from the code without a test failing."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

import cli
import environment

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def examples(page, heading, language):
    """The page's blocks of code in this language, from the heading on."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    return [dedent(block) for block in re.findall(rf"(?s)```{language}\n(.*?) *```", text)]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose(page)))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [(file.name, at) for file, at in targets if not file.exists() or (at and at not in anchors(file))] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in prose(ROOT / "README.md")] == []


def test_every_file_and_function_that_the_architecture_names_exists():
    text = " ".join(prose(ROOT / "docs/architecture.md").split())
    assert [path for path in re.findall(r"`([\w.]+/[\w./]*)`", text) if not (ROOT / path).exists()] == []
    named = re.findall(r"`(\w+)` in `([\w/]+\.py)`", text)
    assert len(named) > 15
    assert [(name, path) for name, path in named if f"def {name}(" not in (ROOT / path).read_text("utf-8")] == []


def test_every_variable_is_in_the_settings():
    fields = environment.Settings.model_fields.items()
    variables = [
        field.validation_alias or f"PROOFDESK_{name.upper()}" for name, field in fields if not field.default_factory
    ]
    assert [name for name in variables if f"`{name}`" not in prose(ROOT / "docs/settings.md")] == []


def test_the_answer_that_the_architecture_follows_gets_the_fix_that_it_describes(tmp_path, capsys):
    (file := tmp_path / "row").write_text(examples("architecture.md", "One answer, from file to export", "json")[0])
    cli.main(["check", str(file), "--json"])
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["verdict"], finding["fix"]) == ("contradicted", "It lasts 24 months.")


def test_a_guard_a_file_type_and_a_document_format_work_when_added_as_the_docs_say(tmp_path):
    for name in ("cli", "db", "services"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("launcher.py", "environment.py"):
        shutil.copy(ROOT / name, tmp_path)

    def write(path, text):
        (tmp_path / path).write_text(text, encoding="utf-8")

    def add(path, after, text):
        before, found, rest = (tmp_path / path).read_text(encoding="utf-8").partition(after)
        assert found, (path, after)
        write(path, before + found + text + rest)

    guard, row, *_ = examples("checking.md", "Add a guard", "python")
    label, note = examples("checking.md", "Add a guard", "toml")[0].splitlines(keepends=True)
    write("services/checking/guards/placeholders.py", guard)
    add("services/checking/kinds.py", "from services.checking.guards import (", "placeholders,")
    add("services/checking/kinds.py", "KINDS = {", row)
    add("services/core/wording/en/checking.toml", "[kind]\n", label)
    add("services/core/wording/en/checking.toml", "[note]\n", note)

    reader, branch = examples("files.md", "Add a file type", "python")
    write("services/intake/toml_files.py", reader)
    add("services/intake/readers.py", "from services.intake import ", "toml_files, ")
    add("services/intake/readers.py", "first = opening[0]\n", indent(branch, "    "))

    write("services/items/library/readers/srt.py", examples("documents.md", "Add a document format", "python")[0])
    add("services/items/library/readers/__init__.py", "READERS = {", '".srt": "srt",')

    (tmp_path / "talks").mkdir()
    write("talks/tour.srt", "1\n00:00:01,000 --> 00:00:04,000\nThe tour lasts 90 minutes.\n")
    write("answers", '[[row]]\nanswer = "The tour lasts 60 minutes. Meet at [ADDRESS]."\n')
    command = [sys.executable, "launcher.py", "check", "answers", "--sources", "talks", "--json"]
    wrong, unfilled = json.loads(subprocess.check_output(command, cwd=tmp_path))["findings"]
    assert (wrong["fix"], wrong["evidence"][0]["source"]) == ("The tour lasts 90 minutes.", "tour.srt")
    assert (unfilled["kind"], unfilled["note"]) == ("placeholder", "“[ADDRESS]” was never filled in.")
