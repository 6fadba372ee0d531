"""Keeps a project's search index up to date. One index in memory serves SQLite, PostgreSQL and a folder alike.

A part's passages are found once, and stored. A process loads them, and later reads only the documents that changed.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, delete, select

from db import engine, tables
from services.checking import Source
from services.core import projects
from services.core.accounts import AUTOMATION
from services.core.projects import Work
from services.items import word_index
from services.items.library.catalogue import as_source
from services.items.library.passages import Passages
from services.items.library.search import Library, Supplied

_MOST_HELD = 4  # projects
_STORED_AT_ONCE = 200  # parts, for which the project's other writers wait
_NEVER = -1  # a revision before any document's

# Columns and not objects, since a new process reads every part. One row serves as both the document and the part.
_document, _part = tables.columns(tables.Document), tables.columns(tables.Part)
_indexed = tables.columns(tables.IndexedPart)
_CHANGED: Any = (
    select(_part.id, _part.page, _part.sheet, _part.is_table)
    .add_columns(_part.is_replaced, _document.name, _document.date, _document.version, _document.grade)
    .add_columns(_document.status)
    .join_from(tables.Document, tables.Part)
    .where(_document.project_id == bindparam("project_id"), _document.revision > bindparam("after"))
)
_IN_USE: Any = _CHANGED.where(~_part.is_replaced).outerjoin(
    tables.IndexedPart, (_indexed.part_id == _part.id) & (_indexed.version == bindparam("version"))
)
_UNSTORED: Any = _IN_USE.with_only_columns(_part.id).where(_indexed.part_id.is_(None))
_WHOLE: Any = _IN_USE.add_columns(tables.SourceText.text, _indexed.windows, _indexed.codes).join(
    tables.SourceText, col(tables.SourceText.sha256) == _part.sha256
)

_held: dict[object, tuple[int, Library]] = {}  # by project, with the revision that it reflects
_stored_up_to: dict[object, int] = {}  # by project, the revision up to which this process has seen all parts stored
_indexing = threading.Lock()


def index(work: Work, glossary: Sequence[tuple[str, str]]) -> Library | None:
    """The project's library, ready to search. It is held in memory, and brought up to date when it has changed."""
    project = work.session.get(tables.Project, work.project_id)
    if not project or not project.library_revision:
        return None
    with _indexing:
        revision, library = _held.pop(project.identity, (_NEVER, None))
        if not library or revision > project.library_revision:  # as for a transaction that began before a change
            library = _loaded(work)
        elif revision < project.library_revision:
            library = _brought_up(work, library, revision)
        _held[project.identity] = project.library_revision, library
        while len(_held) > _MOST_HELD:
            del _held[next(iter(_held))]
    return library.with_glossary(glossary)


def store_passages(project: str) -> None:
    """Of the parts that have none, or an earlier version's. Until then, a process that needs them finds them itself."""
    with projects.reading(AUTOMATION, project) as work:
        if not (revision := work.project_id and work.project.library_revision):
            return
        identity = work.project.identity
        if (after := _stored_up_to.get(identity, _NEVER)) == revision:
            return
        ids = [row.id for row in _rows(work, _UNSTORED, after)]
    for at in range(0, len(ids), _STORED_AT_ONCE):
        _store(project, ids[at : at + _STORED_AT_ONCE], after)
    _stored_up_to[identity] = revision


def _store(project: str, part_ids: list[int], after: int) -> None:
    with projects.reading(AUTOMATION, project) as work:  # another process may have come first
        rows = _rows(work, _WHOLE.where(_part.id.in_(part_ids), _indexed.part_id.is_(None)), after)
    found = [
        {"part_id": part.part_id, "version": word_index.VERSION, "windows": each.windows, "codes": each.codes}
        for part, each in _with_passages(rows)
    ]
    with projects.writing(AUTOMATION, project, "reviewer") as work:
        outdated = _indexed.part_id.in_(part_ids) & (_indexed.version != word_index.VERSION)
        work.session.connection().execute(delete(tables.IndexedPart).where(outdated))
        engine.insert_new(work.session, tables.IndexedPart, found)


def _loaded(work: Work) -> Library:
    parts = list(_with_passages(_rows(work, _WHOLE, _NEVER)))
    return Library().with_parts(parts, (), ()).with_supplied(_supplied(work))


def _brought_up(work: Work, held: Library, revision: int) -> Library:
    known = [(row, part) for row in _rows(work, _CHANGED, revision) if (part := held.part(row.id))]
    described = [as_source(row, row, part.text) for row, part in known if not row.is_replaced]
    dropped = [row.id for row, _ in known if row.is_replaced]
    new = _rows(work, _WHOLE.where(_part.id > held.last_part_id), revision)
    return held.with_parts(list(_with_passages(new)), described, dropped).with_supplied(_supplied(work))


def _rows(work: Work, query: Any, after: int) -> list[Any]:
    """The parts of the documents that changed after this revision, the oldest first, so that ties fall one way."""
    values = {"project_id": work.project_id, "after": after, "version": word_index.VERSION}
    work.session.flush()
    # Sorted here, since the database would copy every text to sort them, or else walk all the parts in order.
    return sorted(work.session.connection().execute(query, values).all(), key=lambda row: row.id)


def _with_passages(rows: list[Any]) -> Iterator[tuple[Source, Passages]]:
    for row in rows:
        part = as_source(row, row, row.text)
        yield part, Passages(row.windows, row.codes) if row.windows else Passages.of(part)


def _supplied(work: Work) -> list[Supplied]:
    request = tables.EvidenceRequest
    query = (
        select(tables.Draft.question, request.claim, request.wanted, tables.Document.name)
        .select_from(tables.SuppliedDocument)
        .join(tables.Document)
        .join(tables.Ruling, col(tables.Ruling.id) == tables.SuppliedDocument.ruling_id)
        .join(request, col(request.ruling_id) == tables.Ruling.id)
        .join(tables.Task, col(tables.Task.id) == tables.Ruling.task_id)
        .join(tables.Draft, col(tables.Draft.id) == tables.Task.draft_id)
        .where(tables.Document.project_id == work.project_id)
        .order_by(col(request.id))
    )
    return [Supplied(*row) for row in work.session.exec(query)]
