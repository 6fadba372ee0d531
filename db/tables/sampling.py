"""The random sample, and the tests that were made on it."""

import datetime as dt

from sqlalchemy import Index
from sqlmodel import Field

from db.tables.base import Numbered, now


class Lot(Numbered, table=True):
    """Every routed draft's place in the draw, with its route and risk as they were at intake."""

    __table_args__ = (
        Index(None, "project_id", "turn"),
        Index(None, "project_id", "created_at"),
        Index(None, "project_id", "gate", "id"),
    )

    project_id: int = Field(foreign_key="project.id")
    draft_id: int = Field(foreign_key="draft.id", unique=True)
    check_id: int = Field(foreign_key="draft_check.id")
    gate: str
    route: str
    risk: float | None  # None when the check failed
    passes_rules: bool  # so that its route was left to the risk threshold
    u: float
    cutoff: float  # the sample rate at intake, or what a larger sample raised it to
    turn: int | None = None  # its place in draw order, once u is below the cutoff
    is_enlargement: bool = False
    was_next: bool = False  # a reviewer was given it in its turn
    outcome: str | None = None  # right, wrong or passed_over
    created_at: dt.datetime = Field(default_factory=now)


class Attempt(Numbered, table=True):
    """One look at a sample of a preset size: to certify a threshold, or to see whether the budget is broken."""

    __table_args__ = (Index(None, "project_id", "gate"),)

    project_id: int = Field(foreign_key="project.id")
    gate: str
    purpose: str  # certificate or alarm
    number: int
    budget: float
    # The sample: the gate's drafts up to `last_lot_id` whose u is below `cutoff`.
    size: int
    cutoff: float
    last_lot_id: int
    threshold: float | None = None  # the one that is certified, or the one that is watched
    spot_checked: int = 0  # at or below that threshold
    wrong: int = 0
    is_alarm: bool = False
    created_at: dt.datetime = Field(default_factory=now)
