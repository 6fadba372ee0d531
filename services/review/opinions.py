"""Second opinions: a blind second reviewer on a share of the drafts, and a lead where the two disagree."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy.orm import aliased
from sqlmodel import col, func, select

from db import tables
from services.core import projects, seeded_random
from services.core.accounts import Actor
from services.core.projects import Work
from services.items import places, tasks
from services.policy import Policy


@dataclass(frozen=True, slots=True)
class Agreement:
    pairs: int
    agreed: int
    kappa: float | None  # Cohen's; None until both verdicts have been given


def ask_if_drawn(work: Work, item: tables.Item, task: tables.Task, first: tables.Ruling, under: Policy) -> None:
    if seeded_random.uniform(work, "second_opinion", task.draft_id) >= under.second_opinion_rate:
        return
    earlier = select(tables.Task.follows_id).where(
        tables.Task.draft_id == task.draft_id, tables.Task.kind == "second_opinion"
    )
    if not work.session.exec(
        select(tables.Ruling.id).where(col(tables.Ruling.id).in_(earlier), tables.ruling_stands())
    ).first():
        on = {"draft_id": task.draft_id, "check_id": task.check_id, "follows_id": first.id}
        tasks.add(work, item, "second_opinion", is_blind=True, not_for=first.reviewer, **on)


def compare(work: Work, item: tables.Item, task: tables.Task, second: tables.Ruling) -> None:
    """They agree if both pass the draft, or neither does. Otherwise it leaves the export until a lead has ruled."""
    first = work.session.get_one(tables.Ruling, task.follows_id)
    if (first.decision == "approve") != (second.decision == "approve"):
        if item.state == "approved":
            tasks.withdraw_approval(work, item, "disagreement")
        ruled_on = {"draft_id": task.draft_id, "check_id": task.check_id}
        places.move(work, item, {"state": "in_review", "ruling_id": None, **ruled_on})
        tasks.add(work, item, "tie_break", follows_id=second.id)


def agreement(actor: Actor, project: str) -> Agreement:
    """How often a second opinion agreed with the first on whether to approve, with Cohen's kappa."""
    first = aliased(tables.Ruling)
    with projects.reading(actor, project) as work:
        rows = work.session.exec(
            select(first.decision, tables.Ruling.decision, func.count())
            .select_from(tables.Ruling)
            .join(tables.Task)
            .join(first, col(first.id) == tables.Task.follows_id)
            .where(tables.Ruling.project_id == work.project_id, tables.Task.kind == "second_opinion")
            .where(tables.ruling_stands(), tables.draft_stands(tables.Task.draft_id))
            .group_by(first.decision, tables.Ruling.decision)
        )
        table: Counter[tuple[bool, bool]] = Counter()
        for one, other, count in rows:
            table[one == "approve", other == "approve"] += count
    pairs, agreed = table.total(), table[True, True] + table[False, False]
    passed = table[True, True] + table[True, False], table[True, True] + table[False, True]
    by_luck = passed[0] * passed[1] + (pairs - passed[0]) * (pairs - passed[1])
    return Agreement(pairs, agreed, (agreed * pairs - by_luck) / (pairs**2 - by_luck) if pairs**2 != by_luck else None)
