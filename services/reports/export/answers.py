"""Approved answers, corrections in place of drafts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, exists, or_
from sqlalchemy.orm import Bundle, aliased
from sqlmodel import SQLModel, col, func, select

from db import tables
from db.tables.verified import Reuse
from services.checking import explain
from services.core.accounts import AUTO
from services.core.projects import Work
from services.core.times import stamp
from services.intake.storing import as_submitted
from services.items import checks, claim_rulings
from services.reports.export import withdrawn
from services.reports.export.selection import Selection, pages
from services.reports.export.starts import Start

COLUMNS = ("id", "question", "answer", "approved_by", "approved_at", "caveat", "scorecard", "evidence", "serial")


def _only(table: type[SQLModel], *names: str) -> Bundle[Any]:
    """It reads like the table's object, at a tenth of the cost."""
    return Bundle(table.__name__, *(getattr(table, name) for name in names))


_ITEM = _only(tables.Item, "id", "external_id")
_CHECK = _only(tables.Check, "id", "draft_id", "result", "created_at")
_RULING = _only(tables.Ruling, "id", "reviewer", "caveat", "created_at")
_DRAFT = _only(tables.Draft, "id", "item_id", "origin", "details", "confidence", "model", "author", "written_at")
_WHOLE = (
    select(_ITEM, _CHECK, _RULING, _DRAFT)
    .select_from(tables.Item)
    .join(tables.Check, col(tables.Check.id) == tables.Item.check_id)
    .join(tables.Draft, col(tables.Draft.id) == tables.Item.draft_id)
    .outerjoin(tables.Ruling, col(tables.Ruling.id) == tables.Item.ruling_id)
)


@dataclass(frozen=True, slots=True)
class Approved:
    item: tables.Item
    stored: tables.Check
    ruling: tables.Ruling | None
    checked: checks.Checked
    original: tables.Draft  # the approved draft, or the one that it corrects
    claims: list[claim_rulings.RuledClaim]  # as its ruling gave them, in the draft that was ruled on
    caveat: str | None  # of its own ruling, or of the one that it reuses


def query(work: Work, selection: Selection, start: Start | None) -> Any:
    """It joins nothing, so that counting a million is quick."""

    def time_of(table: Any, id: object) -> Any:
        return select(table.created_at).where(table.id == id).correlate(tables.Item).scalar_subquery()

    at = func.coalesce(time_of(tables.Ruling, tables.Item.ruling_id), time_of(tables.Check, tables.Item.check_id))
    found = select(tables.Item.id).filter_by(project_id=work.project_id, state="approved")
    found = found.where(~tables.recheck_is_due(), *selection.within(at))
    if selection.by_people:
        found = found.where(col(tables.Item.ruling_id).is_not(None))
    if selection.format == "dpo":
        # An answer that a person wrote for a bare question has no draft to be preferred to.
        draft = aliased(tables.Draft)
        is_draft = (col(draft.origin) != "corrected") & (col(draft.answer) != "")
        is_corrected = exists().where(col(draft.id) == tables.Item.draft_id, col(draft.origin) == "corrected")
        found = found.where(is_corrected, exists().where(col(draft.item_id) == tables.Item.id, is_draft))
    return found.where(_is_new(start)) if start else found


def _is_new(start: Start) -> ColumnElement[bool]:
    """Whether an approved item's row is not the one that the user was given, or has been retracted since."""
    item, event, departure = tables.Item, aliased(tables.Event), aliased(tables.Event)
    kind = col(event.kind)

    def named(name: str, by: Any = event) -> Any:
        return col(by.data)[name].as_integer()

    def is_round_trip(left_by: str, name: str) -> ColumnElement[bool]:
        """Whether the event only reverses one that also came after the export."""
        return exists().where(
            col(departure.item_id) == event.item_id,
            col(departure.id).between(start.ended, event.id),
            col(departure.kind) == left_by,
            named(name, departure) == named(name),
        )

    failed_citation = exists().where(
        col(tables.CitationCheck.ruling_id) == named("ruling"), ~col(tables.CitationCheck.holds)
    )
    changes = or_(
        (kind == "ruled") & ((named("ruling") == item.ruling_id) | failed_citation),
        (kind == "checked") & (named("check") == item.check_id),
        (kind == "undone") & ~is_round_trip("ruled", "ruling"),
        (kind == "draft_withdrawn") & named("draft").is_not(None) & ~is_round_trip("approval_withdrawn", "draft"),
        kind == "draft_described",
    )
    is_changed = exists().where(col(event.item_id) == item.id, col(event.id) > start.began, changes)
    if start.retracted is None:
        return is_changed
    # A copy drops whatever item a list of withdrawn answers names, so its present answer has to follow.
    named_text, present_text = (
        select(tables.Draft.answer).where(tables.Draft.id == id).correlate(item, event).scalar_subquery()
        for id in (named("draft"), item.draft_id)
    )
    return is_changed | exists().where(
        col(event.item_id) == item.id,
        col(event.id) > start.retracted,
        kind.in_(withdrawn.EVENTS),
        (col(event.id) > start.began) | (named_text != present_text),
    )


def approved(work: Work, selection: Selection, start: Start | None) -> Iterator[Approved]:
    """In the order of their intake."""
    for rows in pages(work, _WHOLE.where(query(work, selection, start).whereclause), tables.Item.id):
        yield from _loaded(work, rows)


def of_items(work: Work, serials: Collection[int]) -> list[Approved]:
    """Those of these items that are approved."""
    wanted = _WHOLE.where(col(tables.Item.id).in_(serials), tables.Item.state == "approved", ~tables.recheck_is_due())
    return list(_loaded(work, work.session.exec(wanted).all())) if serials else []


def _loaded(work: Work, rows: Sequence[Any]) -> Iterator[Approved]:
    loaded = checks.load(work.session, [check for _, check, _, _ in rows])
    originals = _originals(work, [draft for *_, draft in rows if draft.origin == "corrected"])
    claims = claim_rulings.of_rulings(work, [ruling.id for _, _, ruling, _ in rows if ruling.id])
    reused = select(Reuse.check_id, tables.Ruling.caveat).join(tables.Ruling).where(col(Reuse.check_id).in_(loaded))
    caveats = dict(work.session.exec(reused).all())
    for item, check, ruling, draft in rows:
        original, ruled = originals.get(draft.id, draft), claims.get(ruling.id, [])
        own, caveat = (ruling, ruling.caveat) if ruling.reviewer else (None, caveats.get(check.id))
        yield Approved(item, check, own, loaded[check.id], original, ruled, caveat)


def _originals(work: Work, corrections: list[tables.Draft]) -> dict[int, tables.Draft]:
    earlier = select(tables.Draft).where(
        col(tables.Draft.item_id).in_([draft.item_id for draft in corrections]),
        tables.Draft.origin != "corrected",
        tables.draft_stands(tables.Draft.id),
    )
    by_item = {draft.item_id: draft for draft in work.session.exec(earlier.order_by(col(tables.Draft.id)))}
    return {draft.id: by_item[draft.item_id] for draft in corrections}


def row(answer: Approved) -> dict[str, Any]:
    """An approved answer as it is exported, with the evidence that reviewers attached before the check's own."""
    draft, check, ruling = answer.checked.draft, answer.checked.check, answer.ruling
    return {
        "id": answer.item.external_id,
        "question": draft.question,
        "answer": draft.answer,
        "approved_by": ruling.reviewer if ruling else AUTO,
        "approved_at": stamp((ruling or answer.stored).created_at),
        "caveat": answer.caveat,
        "scorecard": explain.scorecard_json(check),
        "evidence": [
            attached.as_json() | {"claim": list(claim.span), "verdict": claim.verdict, "attached": True}
            for claim in claim_rulings.in_text([each for each in answer.claims if each.evidence], draft.answer)
            for attached in claim.evidence
        ]
        + [
            explain.evidence_json(draft, evidence) | {"claim": list(finding.span), "verdict": finding.verdict}
            for finding in check.findings
            if finding.span and finding.verdict != "unverified"
            for evidence in finding.evidence
        ],
        "serial": answer.item.id,  # it outlives the id when the item is erased
    }


def whole_row(answer: Approved) -> dict[str, Any]:
    """With the rest of its submission, so that it can be imported anywhere."""
    return row(answer) | as_submitted(answer.original, answer.checked.draft)
