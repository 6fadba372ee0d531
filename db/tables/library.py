"""A project's documents."""

import datetime as dt

from sqlalchemy import Index
from sqlmodel import Field

from db.tables.base import Numbered, now


class Document(Numbered, table=True):
    __table_args__ = (Index(None, "project_id", "name"),)

    project_id: int = Field(foreign_key="project.id")
    name: str
    fingerprint: str  # SHA-256 of the file
    date: dt.date | None = None
    version: str | None = None
    grade: str
    status: str = "current"
    added_at: dt.datetime = Field(default_factory=now)


class Part(Numbered, table=True):
    """A page or a sheet of a document, or all of one that has neither."""

    document_id: int = Field(foreign_key="document.id", index=True)
    sha256: str = Field(foreign_key="source_text.sha256", index=True)
    page: int | None = None
    sheet: str | None = None
    is_table: bool = False
