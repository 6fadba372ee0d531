"""What the routes take and give, for validation and for the OpenAPI document."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from services.checking.critique import Route, Verdict
from services.lessons import Cause, Wording

Id = Annotated[int, Field(ge=1, le=2**31 - 1)]


class Evidence(BaseModel):
    model_config = ConfigDict(extra="allow")

    source: str
    page: int | None
    line_start: int
    line_end: int
    start: int
    end: int
    quote: str


class Finding(BaseModel):
    model_config = ConfigDict(extra="allow")

    start: int | None
    end: int | None
    verdict: Verdict
    kind: str
    note: str
    fix: str | None
    evidence: list[Evidence]


class Ruling(BaseModel):
    decision: str
    reviewer: str
    answer: str | None
    note: str | None
    caveat: str | None
    cause: str | None
    created_at: str


class Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    question: str
    answer: str = Field(description="The current text: the correction, if there is one")
    state: str = Field(description="pending, in_review, waiting_for_evidence, approved or rejected")
    route: Route | None = Field(description="Null while the item is pending, or hidden from the caller")
    reasons: list[str]
    risk: float | None
    scorecard: dict[str, float | None]
    findings: list[Finding]
    rulings: list[Ruling]


class Task(Item):
    task: int
    citations_to_confirm: list[int] = Field(description="Positions in `findings`")
    lessons: list[dict[str, Any]]


class Accepted(BaseModel):
    id: str
    state: str


class Refused(BaseModel):
    row: int = Field(description="Counted from 1")
    id: str | int | None
    error: str
    message: str


class Submitted(BaseModel):
    items: list[Item] | list[Accepted]
    refused: list[Refused]


class Listed(BaseModel):
    id: str
    state: str
    route: Route | None
    risk: float | None
    question: str = Field(description="Its first 300 characters, as for the answer")
    answer: str
    created_at: dt.datetime


class Page(BaseModel):
    items: list[Listed]
    total: int | None = Field(description="Null when a filter matches too many to count quickly")
    next: str | None = Field(description="The `after` of the next page")


class NewRuling(BaseModel):
    decision: Literal["approve", "correct", "reject", "need_evidence"]
    answer: str | None = Field(None, description="The correction")
    note: str | None = None
    caveat: str | None = None
    cause: Cause | None = None
    lesson: Wording | Id | None = Field(None, description="A new lesson, or the id of one to join")
    citations: dict[int, bool] = Field({}, description="For each of `citations_to_confirm`, whether it holds")
    task: Id | None = Field(None, description="By default, the one that the caller leased on this item")


class Assurance(BaseModel):
    auto_approved: int
    spot_checked: int
    wrong: int = Field(description="With those that were passed over or held")
    upper_bound: float = Field(description="95%, one-sided. 1 with no sample")
    covered: int = Field(description="Of the auto-approved, those that the spot checks have reached")
    standing: Literal["certified", "uncertified", "alarm", "paused"]
    error_budget: float
