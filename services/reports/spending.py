"""The tokens and cost of Proofdesk's own calls to models."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import case
from sqlmodel import col, func, select

from db import tables
from services.core import projects
from services.core.accounts import Actor
from services.reports import periods
from services.reports.periods import Period


@dataclass(frozen=True, slots=True)
class Usage:
    """Of one model and prompt in one step."""

    step: int
    model: str
    prompt: str
    calls: int
    cached: int
    failed: int
    unpriced: int  # paid calls to an endpoint that has no prices, which the cost leaves out
    input_tokens: int
    output_tokens: int
    cost: float


def usage(actor: Actor, project: str, steps: list[Period]) -> list[Usage]:
    """Model calls, tokens and cost, for each period, model and prompt."""
    call, outcome = tables.Call, col(tables.Call.outcome)
    step = periods.as_rows(steps, call.created_at)
    counts = [outcome == "cached", outcome.not_in(["ok", "cached"]), (outcome == "ok") & col(call.cost).is_(None)]
    groups: list[Any] = [step.c.number, call.model, call.prompt]
    figures: list[Any] = [func.count(col(call.id)), *(func.count(case((condition, 1))) for condition in counts)]
    figures += [func.coalesce(func.sum(each), 0) for each in (call.input_tokens, call.output_tokens, call.cost)]
    with projects.reading(actor, project) as work:
        within = (
            (col(call.project_id) == work.project_id)
            & (call.created_at >= step.c.low)
            & (call.created_at < step.c.high)
        )
        query = select(*groups, *figures).select_from(step).outerjoin(call, within).group_by(*groups).order_by(*groups)
        return [Usage(*row) for row in work.session.exec(query) if row.model is not None]
