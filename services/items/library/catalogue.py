"""A project's library: its documents and their parts."""

import datetime as dt
import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import cast

from sqlalchemy import ColumnElement
from sqlmodel import col, func, select, true

from db import tables
from services.checking import Source
from services.checking.critique import Grade, Span
from services.core import events, projects
from services.core.accounts import Actor
from services.core.decoding import storable
from services.core.errors import ProofdeskError
from services.core.projects import Work
from services.items import drafts
from services.items.library import originals, parsing
from services.items.library.search import Library

Progress = Callable[[int, int], None]

MOST_VERSION_CHARACTERS = 60
_MOST_NAME_CHARACTERS = 255
_LARGEST_ID = 2**31 - 1  # that PostgreSQL takes
_PARTS = (
    select(tables.Document, tables.Part, tables.SourceText.text)
    .select_from(tables.Document)
    .join(tables.Part)
    .join(tables.SourceText)
)


@dataclass(frozen=True, slots=True)
class Description:
    date: dt.date | None = None
    version: str | None = None
    grade: Grade = "medium"

    @classmethod
    def of(cls, row: tables.Document) -> "Description":
        return cls(row.date, row.version, cast(Grade, row.grade))


@dataclass(frozen=True, slots=True)
class Document:
    id: int
    name: str
    fingerprint: str
    description: Description
    status: str
    parts: int
    added_at: dt.datetime
    is_outdated: bool
    has_file: bool | None  # whether a PDF's pages can be shown; None for any other type


@dataclass(frozen=True, slots=True)
class File:
    name: str
    fingerprint: str
    parts: list[parsing.Part]
    description: Description | None = None  # if its folder gives one
    left_out: Sequence[ProofdeskError] = ()  # what was not read, such as a scanned page or a hidden sheet
    original: bytes = field(default=b"", repr=False)  # of a PDF

    @classmethod
    def of(cls, name: str, content: bytes, progress: Progress = lambda done, total: None) -> "File":
        """Reads the file. `progress` is told how many of its pages are done, and of how many."""
        left_out: list[ProofdeskError] = []
        parts = parsing.parse(name, content, progress=progress, warn=left_out.append)
        original = content if originals.is_kept(name) else b""
        return cls(stored_name(name), hashlib.sha256(content).hexdigest(), parts, left_out=left_out, original=original)


def stored_name(name: str) -> str:
    return str(storable(name))[-_MOST_NAME_CHARACTERS:]


def is_outdated(document: tables.Document) -> bool:
    """Whether a current document's text was taken by an earlier reader than today's."""
    return document.status == "current" and document.reader < parsing.VERSION


def unstored(files: Iterable[File], glossary: Sequence[tuple[str, str]] = ()) -> Library:
    """An index over files that belong to no project."""
    sources = (
        Source(file.name, kind="library", **asdict(part), **asdict(file.description or Description()))
        for file in files
        for part in file.parts
    )
    return Library(sources, glossary)


def store(work: Work, file: File, description: Description) -> tables.Document:
    """Stores a file as a current document. The caller has superseded any other of its name."""
    document = tables.Document(
        project_id=work.project_id,
        name=file.name,
        fingerprint=file.fingerprint,
        reader=parsing.VERSION,
        **asdict(description),
    )
    work.session.add(document)
    work.session.flush()
    replace_parts(work, document, file.parts)
    originals.keep(work, document, file.original)
    changed(work, document, "document_added")
    return document


def replace_parts(work: Work, document: tables.Document, parts: Sequence[parsing.Part]) -> bool:
    """Says whether they differ from the stored ones. Those are kept, since earlier checks point into them."""
    in_use = select(tables.Part).filter_by(document_id=document.id, is_replaced=False)
    old = work.session.exec(in_use.order_by(col(tables.Part.id))).all()
    new = [
        tables.Part(
            document_id=document.id, sha256=drafts.sha256(p.text), page=p.page, sheet=p.sheet, is_table=p.is_table
        )
        for p in parts
    ]
    if [part.model_dump(exclude={"id"}) for part in old] == [part.model_dump(exclude={"id"}) for part in new]:
        return False
    for part in old:
        part.is_replaced = True
    drafts.store_texts(work.session, {part.text for part in parts})
    work.session.flush()
    work.session.add_all(new)
    return True


def changed(work: Work, document: tables.Document, how: str) -> None:
    """Logs a change, and tells every process that its index is out of date."""
    work.project.library_revision += 1
    document.revision = work.project.library_revision
    events.record(work, how, None, document=document.id, fingerprint=document.fingerprint)


def documents(actor: Actor, project: str) -> list[Document]:
    """The current ones first, then by name."""
    with projects.reading(actor, project) as work:
        return listed(work)


def listed(work: Work, document_id: int | None = None) -> list[Document]:
    """The library's documents, or only the one with this id."""
    rows = work.session.exec(
        select(tables.Document, func.count(), originals.is_there(tables.Document.id))
        .join(tables.Part)
        .where(_in_use(work, document_id))
        .group_by(col(tables.Document.id))
        .order_by(tables.Document.status, tables.Document.name, col(tables.Document.id))
    )
    return [
        Document(
            row.id,
            row.name,
            row.fingerprint,
            Description.of(row),
            row.status,
            parts,
            row.added_at,
            is_outdated(row),
            has_file if originals.is_kept(row.name) else None,
        )
        for row, parts, has_file in rows
    ]


def parts_of(actor: Actor, project: str, document_id: int) -> list[Source]:
    """A document's pages or sheets, with the text that checks read."""
    with projects.reading(actor, project) as work:
        query = _PARTS.where(_in_use(work, document_id)).order_by(col(tables.Part.id))
        return [as_source(*row) for row in work.session.exec(query)]


def parts_by_id(work: Work, ids: Collection[int]) -> dict[int, Source]:
    """Those that are this project's, even if their document has been superseded or read again since."""
    if not (ids := [id for id in ids if 0 < id <= _LARGEST_ID]):
        return {}
    query = _PARTS.where(tables.Document.project_id == work.project_id, col(tables.Part.id).in_(ids))
    return {part.id: as_source(document, part, text) for document, part, text in work.session.exec(query)}


def as_source(document: tables.Document, part: tables.Part, text: str, window: Span | None = None) -> Source:
    """A stored part as the checker takes it. `window` is the stretch that a check reads."""
    described = (document.date, document.version, cast(Grade, document.grade), document.status)
    return Source(
        document.name, text, "library", part.page, *described, None, part.sheet, part.is_table, window, part.id
    )


def _in_use(work: Work, document_id: int | None) -> ColumnElement[bool]:
    chosen = col(tables.Document.id) == document_id if document_id else true()
    return (col(tables.Document.project_id) == work.project_id) & chosen & ~col(tables.Part.is_replaced)
