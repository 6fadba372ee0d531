"""Items, their drafts and what each draft was given."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from db.tables.base import Numbered, now

_SCORES = ("total", "evidence_density", "revision_restraint", "traceability_precision", "logical_closure")


class Item(Numbered, table=True):
    """Repeats what lists filter and sort by, so that they need no join to find their page."""

    __table_args__ = (
        UniqueConstraint("project_id", "external_id"),
        Index(None, "project_id", "state", "id"),
        # The columns after the id let a filter that few items meet be tested without fetching each.
        Index("ix_item_by_time", "project_id", "created_at", "id", "state", "route", "language", "tier"),
        Index("ix_item_by_risk", "project_id", "risk", "id", "state", "route"),
        *(Index(f"ix_item_by_{name}", "project_id", name, "id") for name in _SCORES),
    )

    project_id: int = Field(foreign_key="project.id")
    external_id: str  # the submission's own
    salt: str  # for the hashes in this item's events
    state: str = "pending"
    is_erased: bool = False  # its state is then withdrawn
    # These three point back at tables that point here, so they have no foreign key.
    draft_id: int = 0
    check_id: int | None = None
    ruling_id: int | None = None  # the ruling that the state rests on, if a person set it
    language: str = "en"
    tier: str = "medium"
    route: str | None = None
    risk: float | None = None
    evidence_density: float | None = None
    revision_restraint: float | None = None
    traceability_precision: float | None = None
    logical_closure: float | None = None
    total: float | None = None
    created_at: dt.datetime


class ItemTag(SQLModel, table=True):
    __tablename__ = "item_tag"
    __table_args__ = (Index(None, "project_id", "tag"),)

    item_id: int = Field(foreign_key="item.id", primary_key=True)
    tag: str = Field(primary_key=True)
    project_id: int = Field(foreign_key="project.id")


class Draft(Numbered, table=True):
    item_id: int = Field(foreign_key="item.id", index=True)
    origin: str  # imported, corrected, or asked: a question that has no answer yet
    import_id: int | None = Field(default=None, foreign_key="file_import.id", index=True)
    question: str
    answer: str
    tier: str
    search_text: str
    fingerprint: str = Field(index=True)  # equal for exact duplicates: same question, answer and sources
    model: str | None = None
    author: str | None = None
    confidence: float | None = None
    details: dict[str, Any] = Field(sa_type=JSON)  # history, samples and metadata
    written_at: dt.datetime  # as the submission says, or else when it was stored
    stored_at: dt.datetime = Field(default_factory=now)


class SourceText(SQLModel, table=True):
    __tablename__ = "source_text"

    sha256: str = Field(primary_key=True)
    text: str


class Attachment(SQLModel, table=True):
    """A source as one draft was given it."""

    draft_id: int = Field(foreign_key="draft.id", primary_key=True)
    position: int = Field(primary_key=True)
    sha256: str = Field(foreign_key="source_text.sha256", index=True)
    kind: str
    name: str
    page: int | None = None
    date: dt.date | None = None
    version: str | None = None
    grade: str | None = None
    status: str | None = None
    arguments: Any = Field(default=None, sa_type=JSON)
