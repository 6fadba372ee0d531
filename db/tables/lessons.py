"""What reviewers have taught: lessons, and precedents on single claims."""

import datetime as dt

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from db.tables.base import Numbered, now


class Lesson(Numbered, table=True):
    project_id: int = Field(foreign_key="project.id", index=True)
    cause: str
    root_cause: str
    impact: str
    prevention: str
    about: str  # the questions and claims that it came from, one a line: what similar items are found by
    status: str = "active"  # or proposed, retired, merged or undone
    created_by: str
    created_at: dt.datetime = Field(default_factory=now)


class LessonRuling(SQLModel, table=True):
    __tablename__ = "lesson_ruling"

    ruling_id: int = Field(foreign_key="ruling.id", primary_key=True)
    lesson_id: int = Field(foreign_key="lesson.id", index=True)


class Precedent(Numbered, table=True):
    """A claim that a reviewer ruled wrong, or a finding that they overruled as a false alarm."""

    project_id: int = Field(foreign_key="project.id", index=True)
    ruling_id: int = Field(foreign_key="ruling.id", index=True)
    draft_id: int = Field(foreign_key="draft.id", index=True)
    question: str
    claim: str
    is_whole_draft: bool = False
    wrong_words: str = ""
    correction: str | None = None
    sources: list[str] = Field(sa_type=JSON)  # hashes of those that the draft was checked against
    false_alarm: str | None = None  # the fingerprint of the claim, its faults and its sources
    is_forgotten: bool = False


class Repeat(SQLModel, table=True):
    """A draft in which a wrong claim came back."""

    precedent_id: int = Field(foreign_key="precedent.id", primary_key=True)
    item_id: int = Field(foreign_key="item.id", primary_key=True)
    created_at: dt.datetime = Field(default_factory=now)
