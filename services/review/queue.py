"""The queue: which task a reviewer gets next, and the lease that keeps others off it."""

import datetime as dt
from dataclasses import dataclass

from sqlalchemy import bindparam
from sqlmodel import col, delete, select

from db import tables
from services.assurance import sampling
from services.core import events, projects, seeded_random
from services.core.accounts import Actor
from services.core.errors import Conflict
from services.core.projects import Work
from services.items import history, tasks
from services.items.listing import MOST_COUNTED, Filter
from services.review import eligible

LEASE = dt.timedelta(minutes=10)
READY = dt.timedelta(minutes=2)  # from when an item is shown, others are steered past the one that is ready behind it
SPOT_CHECK_SHARE = 0.25  # of the tasks that are served while both sorts wait

_HELD = select(tables.Task).where(
    tables.Task.leased_by == bindparam("by"), col(tables.Task.lease_expires_at).is_not(None)
)
_OTHERS_READY = select(tables.Task.ready_id).where(
    col(tables.Task.leased_by) > "",  # so that the search starts from the index of the few leases
    tables.Task.leased_by != bindparam("by"),
    col(tables.Task.lease_expires_at).is_not(None),
    col(tables.Task.leased_at) > tables.ago(READY),
)


@dataclass(frozen=True, slots=True)
class QueueCounts:
    open: int
    matching: int | None  # of the open ones, under the reviewer's filter; None if the count is capped
    skipped: int  # of the matching ones, by this reviewer

    @property
    def is_capped(self) -> bool:
        """Whether the count stopped at `open`, with more tasks to go."""
        return self.matching is None


def next_task(actor: Actor, project: str, narrowed: Filter, shown: int | None = None) -> int | None:
    """Leases the reviewer's next task. Asked again, it renews the lease and gives the same one.

    `shown` is the task that was held ready, if their screen has gone on to it. They get it if it is still free.
    """
    with projects.writing(actor, project, "reviewer") as work:
        # The one that they hold comes first whatever the filter: an undo or a link may have handed it to them.
        task = next(iter(_held(work)), None) or _serve(work, narrowed, shown)
        lease(work, task)
        return task.id if task else None


def hold_ready(actor: Actor, project: str, narrowed: Filter) -> int | None:
    """The task that should follow the one which the reviewer holds, so that their screen can show it at once.

    It is not leased, and not yet served. Others get it only if nothing else is free, or after `READY`.
    """
    with projects.writing(actor, project, "reviewer") as work:
        if not (held := next(iter(_held(work)), None)):
            return None
        settled_with_it = [task.id for task in tasks.open_ones(work, [held.item_id])]
        draw = seeded_random.uniform(work, "ready", held.id)  # the same however often they ask
        ready = _choose(work, narrowed, draw, [*settled_with_it, *_ready_for_others(work)])
        held.ready_id = ready.id if ready else None
        return held.ready_id


def _serve(work: Work, narrowed: Filter, shown: int | None) -> tables.Task | None:
    still_free = eligible.still_free(work.project_id, work.actor, narrowed)
    task = work.session.exec(still_free, params={"task_id": shown, "aside": []}).first() if shown else None
    if not task:
        draw = seeded_random.uniform(work, "queue", work.project.head_number)  # the log's length seeds each choice
        aside = _ready_for_others(work)
        task = _choose(work, narrowed, draw, aside) or (_choose(work, narrowed, draw, []) if aside else None)
    # One that comes out of turn, under a filter or past another's ready one, passes no earlier spot check over.
    if task and task.turn is not None and task is _first(work, Filter(), "turn", []):
        sampling.note_served_in_turn(work, task)
    return task


def _choose(work: Work, narrowed: Filter, draw: float, aside: list[int]) -> tables.Task | None:
    """Spot checks come at random, since a reviewer could count a fixed rhythm."""
    orders: list[eligible.Order] = ["assigned", "priority"]
    orders.insert(0 if draw < SPOT_CHECK_SHARE else len(orders), "turn")
    return next(filter(None, (_first(work, narrowed, order, aside) for order in orders)), None)


def _first(work: Work, narrowed: Filter, order: eligible.Order, aside: list[int]) -> tables.Task | None:
    first = eligible.first(work.project_id, work.actor, narrowed, order)
    return work.session.exec(first, params={"aside": aside}).first()


def _ready_for_others(work: Work) -> list[int]:
    return [ready for ready in work.session.exec(_OTHERS_READY, params={"by": work.actor.name}) if ready]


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
        hand_to_actor(work, history.named(work, project, item_id))


def obstacle(actor: Actor, project: str, item_id: str) -> Conflict | None:
    """Why `lease_item` would be refused now, if it would."""
    with projects.reading(actor, project) as work:
        try:
            _task_for_actor(work, history.named(work, project, item_id))
        except Conflict as refusal:
            return refusal
        return None


def hand_to_actor(work: Work, item: tables.Item) -> None:
    """Leases the item's task to the actor, or raises a conflict that says why they cannot have it."""
    take_back(work, _task_for_actor(work, item))


def take_back(work: Work, task: tables.Task) -> None:
    """Leases the task, even if the reviewer had skipped it."""
    skips = delete(tables.Skip).where(col(tables.Skip.task_id) == task.id, eligible.is_skipped_by(work.actor))
    work.session.exec(skips)
    lease(work, task)


def _task_for_actor(work: Work, item: tables.Item) -> tables.Task:
    """The item's task on its current draft if it has one, or else its newest."""

    def rank(task: tables.Task) -> tuple[bool, int]:
        return task.draft_id == item.draft_id, task.id

    if not (waiting := tasks.open_ones(work, [item.id])) or item.state == "pending":
        raise Conflict("not_in_queue")
    allowed = select(tables.Task).where(tables.Task.item_id == item.id, *eligible.is_allowed(work.actor))
    if task := max(work.session.exec(allowed), key=rank, default=None):
        refuse_if_anothers(work, task)
        return task
    task = max(waiting, key=rank)
    if task.assigned_to not in (None, work.actor.name):
        raise Conflict("assigned_to_another", reviewer=task.assigned_to)
    raise Conflict("awaits_a_lead" if task.kind == "tie_break" else "awaits_another_opinion")


def skip(actor: Actor, project: str, task_id: int) -> None:
    """Gives up the lease, and keeps the task from this reviewer for some hours."""
    with projects.writing(actor, project, "reviewer") as work:
        task = task_of(work, task_id)
        if task.is_open and task.leased_by == actor.name:
            tasks.release(task)
            work.session.merge(tables.Skip(reviewer=actor.name, task_id=task.id))
            events.record(work, "skipped", work.session.get_one(tables.Item, task.item_id), task=task.id)
            sampling.settle(work, task.draft_id, was_skipped=task.kind == "spot_check")


def restore_skipped(actor: Actor, project: str) -> None:
    """Puts all that the reviewer skipped back in their queue."""
    with projects.writing(actor, project, "reviewer") as work:
        in_project = select(tables.Task.id).where(tables.Task.project_id == work.project_id)
        work.session.exec(
            delete(tables.Skip).where(eligible.is_skipped_by(actor), col(tables.Skip.task_id).in_(in_project))
        )


def counts(actor: Actor, project: str, narrowed: Filter) -> QueueCounts:
    """Counts the open tasks that this reviewer may be given."""
    with projects.reading(actor, project) as work:
        counted = eligible.counts(work.project_id, work.actor, narrowed)
        everything = work.session.exec(counted["open"]).one()
        if everything > MOST_COUNTED:
            return QueueCounts(MOST_COUNTED, None, work.session.exec(counted["skipped"]).one())
        matching = everything if narrowed == Filter() else work.session.exec(counted["matching"]).one()
        return QueueCounts(everything, matching, work.session.exec(counted["skipped"]).one())


def task_of(work: Work, task_id: int) -> tables.Task:
    return work.own(tables.Task, task_id, "no_such_task")


def duplicates_of(work: Work, task: tables.Task) -> list[tables.Task]:
    """The other free tasks on the same question, answer and sources.

    A blind task stands alone: it needs a look of its own, and having twins in the queue would tell its route.
    """
    if task.is_blind:
        return []
    found = work.session.exec(eligible.alike(work.actor), params={"draft_id": task.draft_id})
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
            task.leased_by, task.leased_at, task.ready_id = work.actor.name, now, None
        task.lease_expires_at = now + LEASE


def is_anothers(work: Work, task: tables.Task) -> bool:
    """Whether another reviewer holds a lease on it that has not run out."""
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
