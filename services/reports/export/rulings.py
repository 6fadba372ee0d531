"""Rulings, with the errors that each found."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from db import tables
from services.core.projects import Work
from services.core.times import stamp
from services.items import checks, claim_rulings
from services.reports.export.selection import Selection, pages
from services.reports.export.starts import Start

COLUMNS = (
    *("id", "question", "answer", "decision", "correction", "cause", "errors", "false_alarms", "note", "caveat"),
    *("reviewer", "ruled_at", "task", "manner", "seconds", "model", "author", "claims"),
)


def query(work: Work, selection: Selection, start: Start | None) -> Any:
    """Selects the rulings that stand. With a `start`, only those that an earlier export did not have."""
    correction, other = aliased(tables.Draft), aliased(tables.Task)
    # Whoever is to give a blind second opinion must not read the first one here.
    awaits_opinion = exists().where(
        col(other.item_id) == tables.Ruling.item_id,
        col(other.follows_id) == tables.Ruling.id,
        col(other.is_open) & col(other.is_blind),
    )
    found = (
        select(tables.Ruling, tables.Check, tables.Draft, tables.Item.external_id)
        .add_columns(col(tables.Task.kind), col(correction.answer))
        .select_from(tables.Ruling)
        .join(tables.Task, col(tables.Task.id) == tables.Ruling.task_id)
        .join(tables.Check, col(tables.Check.id) == tables.Task.check_id)
        .join(tables.Draft, col(tables.Draft.id) == tables.Task.draft_id)
        .join(tables.Item, col(tables.Item.id) == tables.Ruling.item_id)
        .outerjoin(correction, col(correction.id) == tables.Ruling.correction_id)
        .where(col(tables.Ruling.project_id) == work.project_id, tables.ruling_stands(), ~awaits_opinion)
        .where(tables.draft_stands(tables.Draft.id))
        .where(*selection.within(tables.Ruling.created_at))
    )
    if not start:
        return found
    event = tables.Event
    is_made = (col(event.kind) == "ruled") & (col(event.data)["ruling"].as_integer() == tables.Ruling.id)
    # A ruling that was held back for a second opinion comes with whatever next happens to its item.
    was_held_back = exists().where(
        col(other.item_id) == tables.Ruling.item_id, col(other.follows_id) == tables.Ruling.id, col(other.is_blind)
    )
    since = (col(event.item_id) == tables.Ruling.item_id) & (col(event.id) > start.began)
    return found.where(exists().where(since, is_made) | (was_held_back & exists().where(since)))


def rows(work: Work, selection: Selection, start: Start | None) -> Iterator[dict[str, Any]]:
    for page in pages(work, query(work, selection, start), tables.Ruling.id):
        claims = claim_rulings.of_rulings(work, [ruling.id for ruling, *_ in page])
        for ruling, check, draft, item_id, task, correction in page:
            errors, false_alarms = _labels(ruling, check, draft.answer)
            cells = (
                *(item_id, draft.question, draft.answer, ruling.decision, correction, ruling.cause),
                *(errors, false_alarms, ruling.note, ruling.caveat, ruling.reviewer, stamp(ruling.created_at)),
                *(task, ruling.manner, ruling.seconds and round(ruling.seconds, 1), draft.model, draft.author),
                [claim.as_json() for claim in claims.get(ruling.id, ())],
            )
            yield dict(zip(COLUMNS, cells, strict=True))


def _labels(ruling: tables.Ruling, check: tables.Check, answer: str) -> tuple[list[Any], list[Any]]:
    def label(span: Any, kind: str, found_by: str) -> dict[str, Any]:
        start, end = span or (None, None)
        return {"start": start, "end": end, "text": span and answer[start:end], "kind": kind, "found_by": found_by}

    errors, false_alarms = [label(span, "missed", "reviewer") for span in ruling.missed], []
    for position, finding in enumerate(checks.result(check).findings):
        labels = [label(fault.span or finding.span, fault.kind, "checker") for fault in finding.faults]
        if position in ruling.overruled and not finding.is_doubtful:
            errors.append(label(finding.span, "missed", "reviewer"))
        elif position in ruling.overruled:
            false_alarms += labels
        elif ruling.decision in ("correct", "reject"):
            errors += labels
    return sorted(errors, key=lambda each: each["start"] or 0), false_alarms
