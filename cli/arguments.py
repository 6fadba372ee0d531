"""The commands and their flags."""

import argparse
import datetime as dt
from functools import partial
from pathlib import Path
from typing import Any


def day(text: str) -> dt.date:
    return dt.date.fromisoformat(text)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="proofdesk", description="Check and review answers written by language models.")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)
    command = partial(_command, commands)

    demo = command("demo", "serving.demo", "Load a sample project and serve it.")
    serve = command("serve", "serving.serve", "Serve the workbench.")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s; any other needs an admin account")
    for sub in (demo, serve):
        sub.add_argument("--port", type=int, default=8501, help="default: %(default)s")

    check = command("check", "checking.check", "Check a file and print the results. Stores nothing.")
    load = command("import", "files.import_file", "Store, check and route a file.")
    score = command("eval", "evaluating.evaluate", "Score the checker on a labelled file. Stores nothing.")
    for sub in (check, load, score):
        sub.add_argument("file", metavar="FILE", help="CSV, TSV, XLSX, JSON or JSONL; - for standard input")
        sub.add_argument("--map", metavar="FIELD=COLUMN", action="append", default=[], help="such as answer=Reply")
        sub.add_argument("--dates", choices=["day-first", "month-first"], help="how to read 03/04/2026")
        sub.add_argument("--sources", metavar="DIR", type=Path, help="a folder of documents to check against")
    checkers = ["fast", "nli", "llm"]
    for sub in (check, score):
        sub.add_argument("--checker", choices=checkers, help="for every item; default: the policy's, which is fast")
        sub.add_argument("--policy", metavar="FILE", type=Path, help="a policy as JSON, as the Policy page saves it")
        sub.add_argument("--json", action="store_true", help="print JSON")
    score.add_argument("--against", metavar="FILE", type=Path, help="a second policy to compare with")

    load.add_argument("--checker", choices=checkers, help="make this the project's checker, from now on")
    load.add_argument("--refused", metavar="FILE", type=Path, help="where to save the refused rows, to mend them")

    export = command("export", "files.export", "Write the approved answers, or another list.")
    export.add_argument(
        "--what",
        choices=["answers", "withdrawn", "rulings", "lessons", "regression"],
        default="answers",
        help="default: %(default)s",
    )
    formats = ["jsonl", "csv", "xlsx", "sft", "dpo"]
    export.add_argument("--format", choices=formats, help="default: as a .csv or .xlsx file is named, otherwise jsonl")
    export.add_argument("--since", metavar="DATE", type=day, help="the first day, in UTC, such as 2026-03-01")
    export.add_argument("--until", metavar="DATE", type=day, help="the last day")
    export.add_argument("--by-people", action="store_true", help="only answers that a person approved")
    export.add_argument("--new", action="store_true", help="only what is new since the last export like this one")
    export.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")

    report = command("audit", "auditing.report", "Write an item's audit report.")
    report.add_argument("id", metavar="ID", help="the submission's id")
    report.add_argument("--version", help="such as 1.0 (default: the latest)")
    report.add_argument("--format", choices=["html", "json"], help="default: json for a .json file, otherwise html")
    report.add_argument("--language", choices=["en", "zh"], default="en", help="default: %(default)s")
    report.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    verify = command("verify", "auditing.verify", "Check that the event log is whole, and print its head.")
    verify.add_argument("--head", help="one that was printed earlier, which the log must still hold")
    for sub in (load, export, report, verify, *_for_a_team(commands)):
        sub.add_argument("--project", default="default", help="default: %(default)s")
    return root


def _for_a_team(commands: Any) -> list[argparse.ArgumentParser]:
    """Gives those that act on one project."""
    command = partial(_command, commands)
    command("worker", "serving.worker", "Check pending items and send webhooks, beside a server.")

    user = _group(commands, "users", "Manage a project's members.")
    add = user("add", "team.add", "Add a member, or change their role. Prints a new account's password.")
    add.add_argument("--role", required=True, choices=["viewer", "reviewer", "lead", "admin"])
    add.add_argument("--no-password", action="store_true", help="for an application, or for single sign-on")
    reset = user("reset", "team.reset", "Give a member a new password, and sign them out.")
    remove, users = user("remove", "team.remove", "Remove a member."), user("list", "team.users", "List the members.")
    for sub in (add, reset):
        sub.add_argument("--password-stdin", action="store_true", help="read the password, and print none")

    token = _group(commands, "tokens", "Manage API tokens.")
    create = token("create", "team.create_token", "Print a new token that acts as this account.")
    create.add_argument("--project", help="the only one that it serves in (default: all of the account's)")
    create.add_argument("--label", default="", help="what it is for")
    revoke, tokens = token("revoke", "team.revoke_token", "Revoke a token."), token("list", "team.tokens", "List them.")
    revoke.add_argument("id", metavar="ID", type=int, help="as `tokens list` shows it")
    for sub in (add, reset, remove, create):
        sub.add_argument("name", metavar="NAME")

    backup = command("backup", "keeping.back_up", "Save the whole database as one file, even while serving.")
    restore = command("restore", "keeping.restore", "Load a backup into an empty database.")
    for sub in (backup, restore):
        sub.add_argument("file", metavar="FILE", type=Path)
    restore.add_argument("--replace", action="store_true", help="replace what the database holds, after saving it")
    copy = command("copy", "keeping.copy", "Copy the whole database into an empty one, such as PostgreSQL.")
    copy.add_argument("url", metavar="URL", help="such as postgresql://user:password@host/proofdesk")
    erase = command("erase", "keeping.erase", "Erase an item's text for good.")
    erase.add_argument("id", metavar="ID", help="the submission's id")
    return [add, reset, remove, users, revoke, tokens, erase]


def _command(commands: Any, name: str, run: str, summary: str) -> argparse.ArgumentParser:
    sub: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    sub.set_defaults(run=run)
    return sub


def _group(commands: Any, name: str, summary: str) -> partial[argparse.ArgumentParser]:
    group = commands.add_parser(name, help=summary, description=summary)
    return partial(_command, group.add_subparsers(title="commands", metavar="COMMAND", required=True))
