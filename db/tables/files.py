"""What came in and went out as files."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from db.tables.base import Numbered, now


class Import(Numbered, table=True):
    __tablename__ = "file_import"

    project_id: int = Field(foreign_key="project.id", index=True)
    name: str
    actor: str
    drafts: int = 0
    created_at: dt.datetime = Field(default_factory=now)
    withdrawn_by: str | None = None
    withdrawn_at: dt.datetime | None = None


class WithdrawnDraft(SQLModel, table=True):
    """A draft that a withdrawn import brought, or that was written from one."""

    __tablename__ = "withdrawn_draft"

    draft_id: int = Field(foreign_key="draft.id", primary_key=True)
    import_id: int = Field(foreign_key="file_import.id", index=True)


class ColumnMapping(Numbered, table=True):
    __tablename__ = "column_mapping"

    project_id: int = Field(foreign_key="project.id", index=True)
    fields: dict[str, str] = Field(sa_type=JSON)  # by column
    recognised: list[str] = Field(sa_type=JSON)  # the file's columns that were known by name


class Export(Numbered, table=True):
    __tablename__ = "file_export"

    project_id: int = Field(foreign_key="project.id", index=True)
    actor: str
    what: str
    format: str
    filters: dict[str, Any] = Field(sa_type=JSON)
    rows: int
    is_complete: bool
    last_event_id: int  # the project's newest event when it began
    created_at: dt.datetime = Field(default_factory=now)
