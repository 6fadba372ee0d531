"""An item's audit report. Each version is the one before with what happened next, and never changes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from sqlmodel import col, select

from db import tables
from services.checking import explain
from services.checking.scorecard import out_of_ten
from services.core import projects
from services.core.accounts import Actor
from services.core.errors import Conflict, NotFound
from services.core.projects import Work
from services.core.times import stamp
from services.core.wording import translate
from services.items import checks, claim_rulings, history, tasks

_TEMPLATE = Path(__file__).with_name("report.html")


def versions(actor: Actor, project: str, item_id: str) -> list[str]:
    """Oldest first. A submitted draft starts 1.0, 2.0 and so on; each later check, ruling or undo adds 0.1."""
    with projects.reading(actor, project) as work:
        return [version for version, _, _ in _versions(work, _log(work, history.named(work, project, item_id)))]


def report(
    actor: Actor, project: str, item_id: str, version: str | None = None, language: str = "en"
) -> dict[str, Any]:
    """An item's drafts, rulings and events as they stood at a version, by default the latest."""
    with projects.reading(actor, project) as work:
        item = history.named(work, project, item_id)
        if item.is_erased:
            raise NotFound("no_such_item", item=item_id, project=project)
        if any(task.is_blind for task in tasks.open_ones(work, [item.id])):
            raise Conflict("report_blind")
        log = _log(work, item)
        known = {name: (end, state) for name, end, state in _versions(work, log)}
        if (version := version or next(reversed(known), "1.0")) not in known:
            raise NotFound("no_such_version", version=version, known=", ".join(known) or "-")
        end, state = known[version]
        log = log[:end]
        ids = [event.data["draft"] for event in log if event.kind == "draft_added"]
        undone = {event.data["ruling"] for event in log if event.kind == "undone"}
        return {
            "format": 1,
            "project": project,
            "id": item.external_id,
            "version": version,
            "as_of": stamp(log[-1].created_at),
            "state": state,
            "drafts": [_draft(work, id, number, log, language) for number, id in enumerate(ids, 1)],
            "rulings": [_ruling(work, e.data["ruling"], ids, undone) for e in log if e.kind == "ruled"],
            "log": [
                {"number": e.number, "at": stamp(e.created_at), "actor": e.actor, "kind": e.kind, "hash": e.hash}
                for e in log
            ],
        }


def as_html(report: dict[str, Any], language: str = "en") -> str:
    """One file with no script, that fetches nothing."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))

    def say(key: str, /, **values: object) -> str:
        return translate(key, language, **values)

    return template.render(report=report, language=language, t=say, out_of_ten=out_of_ten)


def _log(work: Work, item: tables.Item) -> Sequence[tables.Event]:
    of_item = select(tables.Event).where(tables.Event.item_id == item.id)
    return work.session.exec(of_item.order_by(col(tables.Event.number))).all()


def _versions(work: Work, log: Sequence[tables.Event]) -> Iterator[tuple[str, int, str]]:
    """Each with the length of the log that it covers, and the item's state then."""
    major, minor, state = 0, 0, "pending"
    for length, event in enumerate(log, 1):
        check = work.session.get_one(tables.Check, event.data["check"]) if event.kind == "checked" else None
        if check and check.purpose in ("intake", "recheck"):
            state = "approved" if check.route == "auto" else "in_review"
        elif check and check.purpose == "deeper":
            pass
        elif event.kind in ("ruled", "undone"):
            ruling = work.session.get_one(tables.Ruling, event.data["ruling"])
            state = (ruling.after if event.kind == "ruled" else ruling.before)["state"]
        elif event.kind == "draft_withdrawn":
            state = event.data["state"]
        elif event.kind == "reopened":
            state = "in_review"
        else:
            continue
        is_new_draft = not major or (check and check.purpose == "intake")
        major, minor = (major + 1, 0) if is_new_draft else (major, minor + 1)
        yield f"{major}.{minor}", length, state


def _draft(work: Work, draft_id: int, number: int, log: Sequence[tables.Event], language: str) -> dict[str, Any]:
    row = work.session.get_one(tables.Draft, draft_id)
    check_ids = [event.data["check"] for event in log if event.kind == "checked" and event.data["draft"] == draft_id]
    return {
        "number": number,
        **_named(row, "origin question answer model author"),
        "stored_at": stamp(row.stored_at),
        "checks": [_check(work, id, language) for id in check_ids],
    }


def _check(work: Work, check_id: int, language: str) -> dict[str, Any]:
    row = work.session.get_one(tables.Check, check_id)
    draft = checks.load_one(work, check_id).draft
    result = explain.check_json("", draft, check := checks.result(row), language)
    for shown, finding in zip(result["findings"], check.findings, strict=True):
        shown["standing"] = explain.standing(finding)
        for quoted, evidence in zip(shown["evidence"], finding.evidence, strict=True):
            quoted["place"] = explain.place(draft, evidence, language)
    sources = [
        {"name": explain.source_label(source, language), "version": source.version, "sha256": fingerprint}
        for source, fingerprint in zip(draft.sources, row.source_fingerprints, strict=True)
    ]
    return {
        "at": stamp(row.created_at),
        **_named(row, "purpose route checker model prompt_hash engine_version risk_model_version policy_version"),
        **{name: result[name] for name in ("reasons", "risk", "scorecard", "findings")},
        "sources": sources,
    }


def _ruling(work: Work, ruling_id: int, draft_ids: list[int], undone: set[int]) -> dict[str, Any]:
    row = work.session.get_one(tables.Ruling, ruling_id)
    task = work.session.get_one(tables.Task, row.task_id)
    citations = work.session.exec(select(tables.CitationCheck).where(tables.CitationCheck.ruling_id == row.id))
    return {
        "at": stamp(row.created_at),
        "draft": draft_ids.index(task.draft_id) + 1,
        "task": task.kind,
        **_named(row, "reviewer decision manner cause note caveat overruled missed seconds"),
        "correction": row.correction_id and draft_ids.index(row.correction_id) + 1,
        "citations": [_named(citation, "finding holds") for citation in citations],
        "claims": [claim.as_json() for claim in claim_rulings.of_rulings(work, [row.id]).get(row.id, ())],
        "is_undone": row.id in undone,
    }


def _named(row: object, columns: str) -> dict[str, Any]:
    """Each is named here, so that a change to a table does not change the report."""
    return {name: getattr(row, name) for name in columns.split()}
