"""Checks, and what they read of the library."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from db.tables.base import Numbered, now


class Check(Numbered, table=True):
    __tablename__ = "draft_check"  # CHECK is a keyword

    draft_id: int = Field(foreign_key="draft.id", index=True)
    purpose: str  # intake, recheck, deeper, attempt or correction; only the first counts in the trends
    route: str
    result: dict[str, Any] = Field(sa_type=JSON)
    checker: str
    model: str | None = None
    prompt_hash: str | None = None
    engine_version: str
    risk_model_version: str
    policy_version: int
    source_fingerprints: list[str] = Field(sa_type=JSON)
    created_at: dt.datetime = Field(default_factory=now)


class Passage(SQLModel, table=True):
    """A stretch of the library that one check read, described as it was then."""

    check_id: int = Field(foreign_key="draft_check.id", primary_key=True)
    position: int = Field(primary_key=True)  # among the check's sources, after the draft's own
    part_id: int = Field(foreign_key="part.id", index=True)
    start: int
    end: int
    is_evidence: bool
    date: dt.date | None = None
    version: str | None = None
    grade: str | None = None
    status: str | None = None
