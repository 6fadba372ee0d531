"""The queue: how much waits and for how long, and how fast people rule."""

import datetime as dt
import statistics
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from sqlalchemy import case, true, union
from sqlalchemy.orm import aliased
from sqlmodel import col, func, select

from db import tables
from services.core import projects
from services.core.accounts import Actor
from services.core.projects import Work
from services.reports import periods
from services.reports.periods import Period

AGES = (0, 4, 24, 72, 168)  # in hours, where each band of the backlog begins
MOST_TIMED = 2000  # the newest rulings, for medians
_LONGEST_LOOK = 600  # seconds; after that the reviewer has left the screen


@dataclass(frozen=True, slots=True)
class Backlog:
    by_age: list[int]
    oldest: dt.timedelta | None
    pending: int
    waiting_for_evidence: int

    @property
    def tasks(self) -> int:
        return sum(self.by_age)


@dataclass(frozen=True, slots=True)
class Reviewer:
    name: str
    rulings: int  # made one at a time
    in_bulk: int
    corrected: int
    rejected: int
    seconds: float | None  # on screen, on average


def backlog(actor: Actor, project: str) -> Backlog:
    """The open tasks by age, and the items that wait for a check or for evidence."""
    with projects.reading(actor, project) as work:
        now, opened = tables.now(), col(tables.Task.created_at)
        edges = [now - dt.timedelta(hours=hours) for hours in AGES[1:]]
        bands = [opened > edges[0], *((opened <= a) & (opened > b) for a, b in pairwise(edges)), opened <= edges[-1]]
        oldest = work.session.exec(select(func.min(opened)).where(*_is_open(work))).one()
        in_state = select(func.count()).where(tables.Item.project_id == work.project_id)
        return Backlog(
            [work.session.exec(select(func.count()).where(*_is_open(work), band)).one() for band in bands],
            now - oldest if oldest else None,
            *(
                work.session.exec(in_state.where(tables.Item.state == s)).one()
                for s in ("pending", "waiting_for_evidence")
            ),
        )


def only_sampled(actor: Actor, project: str) -> int:
    """The spot checks in the queue whose items are decided or redrafted, and so are not listed as in review."""
    is_settled = col(tables.Item.ruling_id).is_not(None) | (col(tables.Item.draft_id) != tables.Task.draft_id)
    with projects.reading(actor, project) as work:
        drawn = select(tables.Task.id).where(*_is_open(work), col(tables.Task.turn).is_not(None))
        return work.count(drawn.join(tables.Item).where(is_settled, tables.Item.state != "pending"))


def older_than(work: Work, age: dt.timedelta) -> int:
    is_old = col(tables.Task.created_at) <= tables.now() - age
    return work.session.exec(select(func.count()).where(*_is_open(work), is_old)).one()


def flow(actor: Actor, project: str, steps: list[Period]) -> list[tuple[int, int]]:
    """For each step, the tasks that were opened and the rulings that were made."""
    withdrawn = select(tables.Task.id).where(col(tables.Task.draft_id).in_(select(tables.WithdrawnDraft.draft_id)))
    on_withdrawn = select(tables.Ruling.id).where(col(tables.Ruling.task_id).in_(withdrawn))
    with projects.reading(actor, project) as work:
        # Naming both values lets the count use the index that the backlog has.
        came = _per_step(work, steps, tables.Task, withdrawn, col(tables.Task.is_open).in_([True, False]))
        went = _per_step(work, steps, tables.Ruling, union(select(tables.Reversal.ruling_id), on_withdrawn))
    return list(zip(came, went, strict=True))


def _per_step(work: Work, steps: list[Period], table: Any, left_out: Any, *indexed: Any) -> list[int]:
    """The rows that were made in each step, less those whose ids `left_out` selects.

    Those are few, so they are subtracted. The rest are then counted from an index, without fetching each.
    """
    numbers = case(*((each.holds(table.created_at), number) for number, each in enumerate(steps))).label("number")
    # Adding 0 stops the database from using the project's index.
    few = select(numbers, func.count()).where(table.project_id + 0 == work.project_id, table.id.in_(left_out))
    fewer = dict(work.session.exec(few.group_by(numbers)).all())
    step = periods.as_rows(steps, table.created_at)
    within = (table.created_at >= step.c.low) & (table.created_at < step.c.high)
    count = select(func.count()).where(table.project_id == work.project_id, within, *indexed).scalar_subquery()
    counts = work.session.exec(select(count).select_from(step).order_by(step.c.number))
    return [made - fewer.get(number, 0) for number, made in enumerate(counts)]


def time_to_ruling(actor: Actor, project: str, period: Period) -> tuple[dt.timedelta, dt.timedelta] | None:
    """From a task's opening: the median, and the time within which nine in ten were ruled."""
    with projects.reading(actor, project) as work:
        ruled = select(tables.Ruling.created_at, tables.Task.created_at).join(tables.Task).where(*_made(work, period))
        newest = ruled.where(tables.Task.kind != "bulk").order_by(col(tables.Ruling.created_at).desc())
        waits = sorted((end - start).total_seconds() for end, start in work.session.exec(newest.limit(MOST_TIMED)))
    if not waits:
        return None
    return dt.timedelta(seconds=statistics.median(waits)), dt.timedelta(seconds=waits[len(waits) * 9 // 10])


def reviewers(actor: Actor, project: str, period: Period) -> list[Reviewer]:
    ruling = tables.Ruling
    is_single, seconds = col(ruling.manner) == "single", col(ruling.seconds)
    counts = [is_single, ~is_single, *(is_single & (col(ruling.decision) == each) for each in ("correct", "reject"))]
    figures: list[Any] = [func.count(case((condition, 1))) for condition in counts]
    figures.append(func.avg(case((is_single & (seconds <= _LONGEST_LOOK), seconds))))
    with projects.reading(actor, project) as work:
        query = select(ruling.reviewer, *figures).where(*_made(work, period)).group_by(ruling.reviewer)
        return sorted((Reviewer(*row) for row in work.session.exec(query)), key=lambda each: -each.rulings)


def most_requested(actor: Actor, project: str, period: Period, most: int) -> list[tuple[str, int]]:
    """The sources that reviewers asked for."""
    request = tables.EvidenceRequest
    with projects.reading(actor, project) as work:
        query = (
            select(request.wanted, func.count())
            .join(tables.Ruling)
            .where(
                request.project_id == work.project_id,
                request.wanted != "",
                period.holds(request.created_at),
                *_is_counted(),
            )
            .group_by(request.wanted)
        )
        return list(work.session.exec(query.order_by(func.count().desc(), request.wanted).limit(most)))


def _is_open(work: Work) -> list[Any]:
    return [tables.Task.project_id == work.project_id, col(tables.Task.is_open) == true()]


def _made(work: Work, period: Period) -> list[Any]:
    return [tables.Ruling.project_id == work.project_id, period.holds(tables.Ruling.created_at), *_is_counted()]


def _is_counted() -> list[Any]:
    """A ruling counts unless it was undone, or the draft that it was made on was withdrawn."""
    task = aliased(tables.Task)
    ruled = select(task.draft_id).where(task.id == tables.Ruling.task_id).correlate(tables.Ruling).scalar_subquery()
    return [tables.ruling_stands(), tables.draft_stands(ruled)]
