"""Storing drafts with their sources, and reading them back as the checker sees them."""

import datetime as dt
import hashlib
import json
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, cast

from sqlmodel import Session, col, select

from db import engine, tables
from services import events
from services.checking import Draft, Source
from services.checking.critique import Tier
from services.checking.text import language_of
from services.projects import Work

_DESCRIPTION = ("kind", "name", "page", "date", "version", "grade", "status", "arguments")


@dataclass(frozen=True, slots=True)
class NewDraft:
    item: tables.Item
    draft: Draft
    origin: str
    written_at: dt.datetime
    model: str | None = None
    author: str | None = None
    confidence: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    import_id: int | None = None


def add(work: Work, new: Sequence[NewDraft]) -> list[tables.Draft]:
    """Stores each draft and makes it its item's current one."""
    rows = [_row(entry) for entry in new]
    work.session.add_all(rows)
    store_texts(work.session, {source.text for entry in new for source in entry.draft.sources})
    work.session.flush()
    for entry, row in zip(new, rows, strict=True):
        item = entry.item
        item.draft_id, item.tier, item.language = row.id, row.tier, language_of(row.answer or row.question)
        for position, source in enumerate(entry.draft.sources):
            described = {name: getattr(source, name) for name in _DESCRIPTION}
            work.session.add(
                tables.Attachment(draft_id=row.id, position=position, sha256=sha256(source.text), **described)
            )
        events.record(
            work, "draft_added", item, draft=row.id, origin=row.origin, answer=events.sealed(item, row.answer)
        )
    return rows


def load(session: Session, ids: Collection[int]) -> dict[int, Draft]:
    sources: dict[int, list[Source]] = {id: [] for id in ids}
    attached = (
        select(tables.Attachment, tables.SourceText.text)
        .join(tables.SourceText)
        .where(col(tables.Attachment.draft_id).in_(ids))
        .order_by(col(tables.Attachment.position))
    )
    for attachment, text in session.exec(attached):
        sources[attachment.draft_id].append(
            Source(text=text, **{name: getattr(attachment, name) for name in _DESCRIPTION})
        )
    rows = session.exec(select(tables.Draft).where(col(tables.Draft.id).in_(ids)).order_by(col(tables.Draft.id)))
    return {
        row.id: Draft(row.question, row.answer, tuple(sources[row.id]), cast(Tier, row.tier), _samples(row))
        for row in rows
    }


def _samples(row: tables.Draft) -> tuple[str, ...]:
    """A person's correction is not put to the vote."""
    return () if row.origin == "corrected" else tuple(row.details.get("samples", ()))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def searchable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _row(entry: NewDraft) -> tables.Draft:
    draft = entry.draft
    return tables.Draft(
        item_id=entry.item.id,
        origin=entry.origin,
        import_id=entry.import_id,
        question=draft.question,
        answer=draft.answer,
        tier=draft.tier,
        search_text=searchable(f"{entry.item.external_id}\n{draft.question}\n{draft.answer}"),
        fingerprint=sha256(json.dumps(asdict(draft), default=str, sort_keys=True)),
        model=entry.model,
        author=entry.author,
        confidence=entry.confidence,
        details=entry.details,
        written_at=entry.written_at,
    )


def store_texts(session: Session, texts: Collection[str]) -> None:
    # Projects share this table, so the project's lock does not cover it. Sorted, writers cannot deadlock on it.
    if rows := [{"sha256": digest, "text": text} for digest, text in sorted((sha256(text), text) for text in texts)]:
        engine.insert_new(session, tables.SourceText, rows)
