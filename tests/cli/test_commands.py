import argparse
import json
import socket
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from sqlmodel import delete, func, select

import cli
from cli import arguments
from cli.arguments import parser
from db import engine, tables
from services import policy
from services.assurance import audit
from services.core import accounts
from services.items import checks
from services.reports import export

ROOT = Path(__file__).parents[2]


@pytest.fixture
def file(tmp_path, warranty):
    path = tmp_path / "answers.jsonl"
    path.write_text("\n".join(json.dumps(row) for row in (warranty("right"), warranty("wrong", 36))))
    return path


def test_check_prints_a_line_for_each_item_in_order_and_stores_nothing(file, capsys, home):
    assert cli.main(["check", str(file), "--json", "--checker", "fast"]) == 0
    right, wrong = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(row["id"], row["route"]) for row in (right, wrong)] == [("right", "auto"), ("wrong", "review")]
    assert set(wrong) == {"id", "question", "answer", "route", "reasons", "risk", "scorecard", "findings"}
    assert wrong["findings"][0]["fix"] == right["answer"]
    assert not home.exists()


def test_plain_output_has_the_words_of_the_screen(tmp_path, capsys, warranty):
    contexts = [{"source": "terms.pdf", "page": 2, "text": "It is blue.\nThe kettle has a 24-month warranty."}]
    row = warranty("a", answer="It is blue. The kettle has a 36-month warranty.", contexts=contexts)
    (path := tmp_path / "a.jsonl").write_text(json.dumps(row))
    cli.main(["check", str(path)])
    printed = capsys.readouterr().out
    assert "terms.pdf, page 2, line 2 of the passage" in printed
    assert "Contradicted: 1, Matches wording: 1" in printed


def test_users_text_cannot_drive_the_terminal(tmp_path, capsys, warranty):
    (tmp_path / "a").write_text(json.dumps(warranty("\x1b[2J", 36)))
    cli.main(["check", str(tmp_path / "a")])
    out = capsys.readouterr().out
    assert "[2J" in out and "\x1b" not in out


def test_import_then_export(file, capsys, tmp_path):
    assert cli.main(["import", str(file), "--project", "客服"]) == 0
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.endswith("Refused: 0.\nWaiting for review: 1.\n")
    assert cli.main(["export", "--project", "客服"]) == 0
    assert [json.loads(line)["id"] for line in capsys.readouterr().out.splitlines()] == ["right"]
    assert cli.main(["export", "--project", "客服", "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").startswith("id,question,answer,approved_by")


@pytest.mark.parametrize("command", ["check", "import"])
def test_a_refused_row_gives_status_1_and_a_missing_file_2(file, capsys, command):
    file.write_text(file.read_text() + "\n{}")
    assert cli.main([command, str(file)]) == 1
    assert "Row 3 refused: it has no “answer”" in capsys.readouterr().err
    assert cli.main([command, str(file) + "x"]) == 2


def test_unknown_columns_take_a_mapping_and_refused_rows_are_saved(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("Said,When\nIt is.,03/04/2026\n,04/04/2026\n")
    flags = ["--map", "answer=Said", "--map", "created_at=When", "--dates", "day-first"]
    assert [cli.main(["check", str(file), *given]) for given in ([], flags)] == [2, 1]
    assert cli.main(["import", str(file), *flags, "--refused", str(file)]) == 2
    assert cli.main(["import", str(file), *flags, "--refused", str(tmp_path / "b.csv")]) == 1
    assert "Columns read as: answer=Said, created_at=When" in capsys.readouterr().err
    assert (tmp_path / "b.csv").read_text(encoding="utf-8-sig").splitlines()[1].startswith(",04/04/2026,Row 3 refused")


def test_an_export_that_cannot_run_leaves_the_earlier_file(tmp_path):
    (earlier := tmp_path / "out.jsonl").write_text("kept")
    assert cli.main(["export", "--since", "2026-03-02", "--until", "2026-03-01", "-o", str(earlier)]) == 2
    assert earlier.read_text() == "kept"


def test_a_pipe_is_read_like_a_file(file):
    command = [sys.executable, ROOT / "launcher.py", "check", "-", "--json"]
    assert (
        len(subprocess.run(command, input=file.read_bytes(), capture_output=True, check=True).stdout.splitlines()) == 2
    )


def test_serving_is_refused_off_loopback_and_on_a_busy_port(capsys):
    assert cli.main(["serve", "--host", "0.0.0.0"]) == 2
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert cli.main(["serve", "--port", str(busy.getsockname()[1])]) == 2
    errors = capsys.readouterr().err
    assert "until there is an admin" in errors and "--port" in errors


def test_every_command_and_flag_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")

    def commands(parser, words=""):
        groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
        for name, command in groups[0].choices.items() if groups else ():
            yield from list(commands(command, f"{words}{name} ")) or [(words + name, command)]

    for name, command in commands(parser()):
        [line] = [
            line for line in manual.splitlines() if line.startswith((f"| `proofdesk {name} ", f"| `proofdesk {name}`"))
        ]
        flags = [
            action.option_strings for action in command._actions if action.option_strings and action.dest != "help"
        ]
        assert all(any(spelling in line for spelling in flag) for flag in flags), name


def test_import_adds_a_folder_to_the_library_and_reports_what_it_cannot_read(tmp_path, capsys):
    (tmp_path / "docs" / "pool").mkdir(parents=True)
    (tmp_path / "docs" / "pool" / "rules.md").write_text("Towels are free.")
    (tmp_path / "docs" / "broken.pdf").write_text("%PDF")
    (tmp_path / "rows").write_text('{"answer": "According to rules.md, towels are free."}')
    assert cli.main(["import", str(tmp_path / "rows"), "--sources", str(tmp_path / "docs")]) == 1
    assert "broken.pdf cannot be read" in capsys.readouterr().err
    cli.main(["export"])
    assert json.loads(capsys.readouterr().out)["evidence"][0]["source"] == "rules.md"


def test_import_warns_of_reused_ids_and_of_rows_with_no_sources(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("sep=;\nid;question;answer;notes\n1;Why?;So.;x\n1;How?;Thus.;y\n")
    assert cli.main(["import", str(tmp_path / "rows.csv")]) == 0
    errors = capsys.readouterr().err
    assert "reuse a known id for another question: 1" in errors and "No row has a source" in errors


def test_an_import_is_withdrawn_and_each_item_and_its_report_go_back(file, tmp_path, warranty, rule, ann, capsys):
    (later := tmp_path / "later.jsonl").write_text("\n".join(json.dumps(warranty(id, 48)) for id in ("right", "wrong")))
    cli.main(["import", str(file)])
    rule(ann, "reject")
    cli.main(["import", str(later)])
    assert [cli.main(["imports", "withdraw", id]) for id in ("2", "3")] == [0, 2]
    cli.main(["imports", "list"])
    listed = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [[id, *rest] for id, _, *rest in listed] == [
        ["2", "withdrawn", "2", "later.jsonl"],
        ["1", "imported", "2", "answers.jsonl"],
    ]
    assert [audit.report(ann, "default", id)["state"] for id in ("right", "wrong")] == ["approved", "rejected"]


def test_a_crash_does_not_pass_for_some_rows_refused(file, monkeypatch, capsys):
    monkeypatch.setattr(checks, "run_all", None)
    assert cli.main(["check", str(file)]) == 2
    assert "Traceback" in capsys.readouterr().err


@pytest.mark.parametrize("words", ["export --proj a", "users list --proj a", f"tokens revoke {2**70}"])
def test_a_shortened_flag_and_an_impossible_id_are_refused(words):
    with pytest.raises(SystemExit, match="2"):
        cli.main(words.split())


def test_the_choices_are_those_that_the_services_have():
    assert (get_args(policy.Checker), accounts.ROLES) == (arguments.CHECKERS, arguments.ROLES)
    assert (tuple(export.KINDS), export.KINDS["answers"].formats) == (arguments.EXPORTS, arguments.FORMATS)


def test_recount_brings_back_lost_trends(file):
    def counted():
        with engine.session(write=False) as session:
            return session.exec(select(func.sum(tables.Rollup.drafts))).one()

    cli.main(["import", str(file)])
    before = counted()
    with engine.session(write=True) as session:
        session.exec(delete(tables.Rollup))
        session.commit()
    assert counted() is None
    assert cli.main(["recount"]) == 0
    assert counted() == before


def test_a_key_is_given_listed_and_taken_back(capsys):
    for command, listed in (("give", "legal\tPROOFDESK_API_KEY_LEGAL\tunset\n"), ("take-back", "")):
        assert cli.main(["keys", command, "LEGAL"]) == cli.main(["keys", "list"]) == 0
        assert capsys.readouterr().out == listed


def test_import_warns_of_missing_sources_before_it_stores(tmp_path, capsys):
    (tmp_path / "rows.csv").write_bytes("answer,手册\nBlue.,It is blue.".encode("gb18030"))
    assert cli.main(["import", str(tmp_path / "rows.csv"), "--encoding", "gbk"]) == 0
    said = capsys.readouterr().err
    assert said.index("These columns are not used: 手册.") < said.index("New items: 1.")
