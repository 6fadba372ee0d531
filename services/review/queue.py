"""The queue: which task a reviewer gets next, and the lease that keeps others off it."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, bindparam, exists, true
from sqlalchemy.orm import Mapped
from sqlmodel import col, delete, func, select
from sqlmodel.sql.expression import SelectOfScalar

from db import tables
from services import chance, events, projects, sampling, tasks
from services.accounts import Actor, has_role
from services.errors import Conflict
from services.items import MOST_COUNTED, Filter
from services.projects import Work

LEASE = dt.timedelta(minutes=10)
SKIP = dt.timedelta(hours=8)  # then a skipped task comes back, so that it cannot starve
SPOT_CHECK_SHARE = 0.25  # of the tasks that are served while both sorts wait

_ASSIGNED = (
    select(tables.Task.id)
    .filter_by(assigned_to=bindparam("to"), project_id=bindparam("project_id"), is_open=True)
    .limit(1)
)
_HELD = select(tables.Task).where(
    tables.Task.leased_by == bindparam("by"), col(tables.Task.lease_expires_at).is_not(None)
)


@dataclass(frozen=True, slots=True)
class QueueCounts:
    open: int
    matching: int | None  # of the open ones, under the reviewer's filter; None if more are open than were counted
    skipped: int  # of the matching ones, by this reviewer


def next_task(actor: Actor, project: str, narrowed: Filter) -> int | None:
    """Leases the reviewer's next task. Asked again, it renews the lease and gives the same one."""
    with projects.writing(actor, project, "reviewer") as work:
        # The one that they hold comes first whatever the filter: an undo or a link may have handed it to them.
        task = next(iter(_held(work)), None) or _choose(work, narrowed)
        lease(work, task)
        return task.id if task else None


def _choose(work: Work, narrowed: Filter) -> tables.Task | None:
    def first(under: Filter, order: Mapped[Any], *only: ColumnElement[bool]) -> tables.Task | None:
        due = _matching(work, under).where(~_skipped(work), is_free(work), order.is_not(None), *only)
        return work.session.exec(due.order_by(order, col(tables.Task.id)).limit(1)).first()

    def first_ordinary() -> tables.Task | None:
        priority = col(tables.Task.priority)
        has_own = work.session.exec(_ASSIGNED, params={"to": work.actor.name, "project_id": work.project_id}).first()
        own = first(narrowed, priority, col(tables.Task.assigned_to) == work.actor.name) if has_own else None
        return own or first(narrowed, priority)

    # By chance and not in a rhythm, which a reviewer could count. The log's length differs after every ruling.
    is_due = chance.uniform(work, "queue", work.project.head_number) < SPOT_CHECK_SHARE
    ordinary = None if is_due else first_ordinary()
    if ordinary or not (spot_check := first(narrowed, col(tables.Task.turn))):
        return ordinary or first_ordinary()
    if narrowed == Filter() or spot_check is first(Filter(), col(tables.Task.turn)):
        sampling.note_served_in_turn(work, spot_check)
    return spot_check


def put_back(actor: Actor, project: str) -> None:
    """Ends the reviewer's lease, as when they narrow the queue or turn to another project."""
    with projects.reading(actor, project) as work:
        if not _held(work):
            return
    with projects.writing(actor, project, "reviewer") as work:
        lease(work, None)


def lease_item(actor: Actor, project: str, item_id: str) -> None:
    """Makes this item the reviewer's next, whatever its place in the queue."""
    with projects.writing(actor, project, "reviewer") as work:
        on_item = _matching(work, Filter()).where(tables.Item.external_id == item_id)
        task = work.session.exec(on_item.order_by(col(tables.Task.id).desc())).first()
        if task is None:
            raise Conflict("task_closed")
        refuse_if_anothers(work, task)
        work.session.exec(delete(tables.Skip).where(col(tables.Skip.task_id) == task.id, _is_mine(work)))
        lease(work, task)


def skip(actor: Actor, project: str, task_id: int) -> None:
    with projects.writing(actor, project, "reviewer") as work:
        task = task_of(work, task_id)
        if task.is_open and task.leased_by == actor.name:
            tasks.release(task)
            work.session.merge(tables.Skip(reviewer=actor.name, task_id=task.id))
            events.record(work, "skipped", work.session.get_one(tables.Item, task.item_id), task=task.id)
            sampling.settle(work, task.draft_id, was_skipped=task.kind == "spot_check")


def restore_skipped(actor: Actor, project: str) -> None:
    with projects.writing(actor, project, "reviewer") as work:
        in_project = select(tables.Task.id).where(tables.Task.project_id == work.project_id)
        work.session.exec(delete(tables.Skip).where(_is_mine(work), col(tables.Skip.task_id).in_(in_project)))


def counts(actor: Actor, project: str, narrowed: Filter) -> QueueCounts:
    with projects.reading(actor, project) as work:
        matching, skipped = _matching(work, narrowed), select(tables.Skip.task_id).where(_is_mine(work), _is_recent())
        everything = work.count(_open(work), most=MOST_COUNTED)
        return QueueCounts(
            min(everything, MOST_COUNTED),
            None if everything > MOST_COUNTED else everything if narrowed == Filter() else work.count(matching),
            work.count(matching.where(col(tables.Task.id).in_(ids)))
            if (ids := work.session.exec(skipped).all())
            else 0,
        )


def task_of(work: Work, task_id: int) -> tables.Task:
    return work.own(tables.Task, task_id, "no_such_task")


def duplicates_of(work: Work, task: tables.Task) -> list[tables.Task]:
    """The other free tasks on the same question, answer and sources. Each blind one needs a look of its own."""
    fingerprint = work.session.get_one(tables.Draft, task.draft_id).fingerprint
    same = select(tables.Draft.id).where(tables.Draft.fingerprint == fingerprint)
    found = work.session.exec(select(tables.Task).where(col(tables.Task.draft_id).in_(same), is_free(work)))
    others = (other for other in found if other.kind == "first_look" and not other.is_blind)
    return [other for other in others if other.is_open and other.project_id == work.project_id and other is not task]


def lease(work: Work, task: tables.Task | None) -> None:
    """A reviewer holds one task in a project. Any other is freed, though a tab that still shows it may rule on it."""
    was_held = task is not None and task.leased_by == work.actor.name and task.lease_expires_at is not None
    for held in _held(work):
        held.lease_expires_at = None
    if task:
        now = tables.now()
        if not was_held:
            task.leased_by, task.leased_at = work.actor.name, now
        task.lease_expires_at = now + LEASE


def is_free(work: Work) -> ColumnElement[bool]:
    return is_unleased(work) & _is_not_anothers_to_do(work)


def _is_not_anothers_to_do(work: Work) -> ColumnElement[bool]:
    return func.coalesce(tables.Task.assigned_to, work.actor.name) == work.actor.name


def is_unleased(work: Work) -> ColumnElement[bool]:
    """By anyone else."""
    expiry = col(tables.Task.lease_expires_at)
    return expiry.is_(None) | (expiry <= tables.now()) | (col(tables.Task.leased_by) == work.actor.name)


def is_anothers(work: Work, task: tables.Task) -> bool:
    return (
        task.leased_by != work.actor.name and task.lease_expires_at is not None and task.lease_expires_at > tables.now()
    )


def refuse_if_anothers(work: Work, task: tables.Task) -> None:
    if is_anothers(work, task):
        raise Conflict("leased_by_another", reviewer=task.leased_by)


def _held(work: Work) -> list[tables.Task]:
    return [
        task for task in work.session.exec(_HELD, params={"by": work.actor.name}) if task.project_id == work.project_id
    ]


def _open(work: Work) -> SelectOfScalar[tables.Task]:
    """Those that this reviewer may be given."""
    return select(tables.Task).where(
        tables.Task.project_id == work.project_id,
        col(tables.Task.is_open) == true(),
        col(tables.Task.not_for).is_distinct_from(work.actor.name),
        _is_not_anothers_to_do(work),
        *([] if has_role(work.actor, "lead") else [tables.Task.kind != "tie_break"]),
    )


def _matching(work: Work, narrowed: Filter) -> SelectOfScalar[tables.Task]:
    return _open(work).join(tables.Item).where(tables.Item.state != "pending", *narrowed.conditions())


def _is_mine(work: Work) -> ColumnElement[bool]:
    return col(tables.Skip.reviewer) == work.actor.name


def _skipped(work: Work) -> ColumnElement[bool]:
    return exists().where(col(tables.Skip.task_id) == tables.Task.id, _is_mine(work), _is_recent())


def _is_recent() -> ColumnElement[bool]:
    return col(tables.Skip.created_at) > tables.now() - SKIP
