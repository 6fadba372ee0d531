"""Figures over time and by slice, summed in SQL from the rollups."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, select, union_all
from sqlalchemy.orm import aliased
from sqlmodel import col, func

from db import tables
from services.core import projects
from services.core.accounts import Actor
from services.core.projects import Work
from services.items import slicing
from services.reports import periods, rates
from services.reports.periods import Period
from services.reports.rates import Rate, Sums
from services.reports.rollups import SUMS

# Rollups know one slice at a time. Within one, a breakdown reads its drafts, and so only the newest.
MOST_READ = 10_000
_FALSE_ALARMS = 0.01  # the chance that a look at a steady project names any slice as worse


@dataclass(frozen=True, slots=True)
class Rise:
    slice: str
    before: Rate
    after: Rate


def series(
    actor: Actor, project: str, steps: list[Period], name: str = slicing.EVERYTHING, sums: Sequence[str] = SUMS
) -> list[Sums]:
    """One slice's sums for each period, read from the rollups."""
    with projects.reading(actor, project) as work:
        step, rollup = periods.as_rows(steps, tables.Rollup.slot), tables.Rollup
        within = and_(
            col(rollup.slice_id) == _id_of(work, name),
            col(rollup.width) == 1,
            col(rollup.slot) >= step.c.low,
            col(rollup.slot) < step.c.high,
        )
        query = select(*_summed(rollup, sums)).select_from(step).outerjoin(rollup, within).group_by(step.c.number)
        return [dict(row) for row in work.session.connection().execute(query.order_by(step.c.number)).mappings()]


def total(actor: Actor, project: str, period: Period, name: str = slicing.EVERYTHING) -> Sums:
    with projects.reading(actor, project) as work:
        return _by_slice(work, period, col(tables.Slice.name) == name, SUMS).get(name, {})


def breakdown(
    actor: Actor, project: str, period: Period, by: str, within: str = slicing.EVERYTHING, sums: Sequence[str] = SUMS
) -> dict[str, Sums]:
    """By slice, the one with most drafts first."""
    with projects.reading(actor, project) as work:
        if within == slicing.EVERYTHING:
            found = _by_slice(work, period, col(tables.Slice.by) == by, sums)
        else:
            found = _by_slice_within(work, period, by, within, sums)
    return dict(sorted(found.items(), key=lambda pair: (-pair[1]["drafts"], pair[0])))


def slices(actor: Actor, project: str) -> dict[str, list[str]]:
    """The names that ops can choose from, by what they slice by."""
    with projects.reading(actor, project) as work:
        is_used = select(col(tables.Member.slice_id)).where(col(tables.Member.slice_id) == tables.Slice.id).exists()
        is_offered = _is_of_drafts() | (col(tables.Slice.by) == slicing.FEEDBACK)
        query = select(col(tables.Slice.name)).where(_in(work), is_offered, is_used)
        found: dict[str, list[str]] = {by: [] for by in slicing.BY_DRAFT}
        for name in sorted(work.session.connection().scalars(query)):
            found.setdefault(slicing.parts(name)[0], []).append(name)
    return {by: names for by, names in found.items() if names}


def rises(actor: Actor, project: str, before: Period, after: Period) -> list[Rise]:
    """The slices whose share of drafts with a fault has risen by more than chance, the surest first."""
    with projects.reading(actor, project) as work:
        earlier, later = (_by_slice(work, each, _is_of_drafts(), ("drafts", "faulted")) for each in (before, after))
    pairs = {name: (rates.rate(earlier.get(name, {}), "faulted"), rates.rate(later[name], "faulted")) for name in later}
    tested = [Rise(name, old, new) for name, (old, new) in pairs.items() if old and new]
    # Among a thousand slices some rise by luck, so each must pass a test that is a thousand times as strict.
    likely = [rise for rise in tested if rates.z_score(rise.before, rise.after) > rates.Z_95]
    sure = [rise for rise in likely if rates.chance_of_rise(rise.before, rise.after) < _FALSE_ALARMS / len(tested)]
    return sorted(sure, key=lambda rise: -rates.z_score(rise.before, rise.after))


def newest(actor: Actor, project: str) -> dt.datetime | None:
    """When the last counted draft was written."""
    with projects.reading(actor, project) as work:
        of_all = col(tables.Member.slice_id) == _id_of(work, slicing.EVERYTHING)
        last = work.session.connection().scalar(select(func.max(tables.Member.slot)).where(of_all))
    return None if last is None else slicing.moment(last)


def latest(actor: Actor, project: str, period: Period, measure: str, most: int) -> list[float]:
    """The ratios of the newest drafts that have one."""
    with projects.reading(actor, project) as work:
        members = _newest(work, period, slicing.EVERYTHING, 50 * most)
        query = select(getattr(tables.Counted, measure)).join(members, members.c.draft_id == tables.Counted.draft_id)
        query = query.where(getattr(tables.Counted, f"{measure}_drafts") > 0)
        return list(work.session.connection().scalars(query.order_by(*(c.desc() for c in members.c)).limit(most)))


def _in(work: Work) -> ColumnElement[bool]:
    return col(tables.Slice.project_id) == work.project_id


def _is_of_drafts() -> ColumnElement[bool]:
    return col(tables.Slice.by).in_(slicing.BY_DRAFT) | col(tables.Slice.by).startswith(slicing.METADATA)


def _id_of(work: Work, name: str) -> int:
    query = select(col(tables.Slice.id)).where(_in(work), col(tables.Slice.name) == name)
    return work.session.connection().scalar(query) or 0


def _summed(table: Any, sums: Sequence[str]) -> list[Any]:
    return [func.coalesce(func.sum(getattr(table, name)), 0).label(name) for name in dict.fromkeys(["drafts", *sums])]


def _by_slice(work: Work, period: Period, which: ColumnElement[bool], sums: Sequence[str]) -> dict[str, Sums]:
    """From whole days in UTC, and single slots at the two ends."""
    low, high, day = slicing.slot(period.start), slicing.slot(period.end), slicing.SLOTS_A_DAY
    inner_low = min(high, low + -low % day)
    inner_high = max(inner_low, high - high % day)
    rollup, chosen = tables.Rollup, select(col(tables.Slice.id)).where(_in(work), which)
    stretches = union_all(
        *(
            select(col(rollup.slice_id), *_summed(rollup, sums))
            .where(col(rollup.slice_id).in_(chosen), col(rollup.width) == width)
            .where(col(rollup.slot) >= start, col(rollup.slot) < end)
            .group_by(col(rollup.slice_id))
            for width, start, end in ((1, low, inner_low), (day, inner_low, inner_high), (1, inner_high, high))
        )
    ).subquery()
    query = select(col(tables.Slice.name), *_summed(stretches.c, sums))
    return _named(work, query.join(stretches, stretches.c.slice_id == tables.Slice.id))


def _by_slice_within(work: Work, period: Period, by: str, within: str, sums: Sequence[str]) -> dict[str, Sums]:
    newest, other = _newest(work, period, within, MOST_READ), aliased(tables.Member)
    query = (
        select(col(tables.Slice.name), *_summed(tables.Counted, sums))
        .select_from(newest)
        .join(other, col(other.draft_id) == newest.c.draft_id)
        .join(tables.Slice, col(tables.Slice.id) == other.slice_id)
        .join(tables.Counted, col(tables.Counted.draft_id) == newest.c.draft_id)
    )
    return _named(work, query.where(col(tables.Slice.by) == by))


def _newest(work: Work, period: Period, name: str, most: int) -> Any:
    slot, draft_id = col(tables.Member.slot), col(tables.Member.draft_id)
    within = (slot >= slicing.slot(period.start)) & (slot < slicing.slot(period.end))
    members = select(slot, draft_id).where(col(tables.Member.slice_id) == _id_of(work, name), within)
    return members.order_by(slot.desc(), draft_id.desc()).limit(most).subquery()


def _named(work: Work, query: Any) -> dict[str, Sums]:
    rows = work.session.connection().execute(query.group_by(tables.Slice.name)).mappings()
    return {row["name"]: {key: float(row[key]) for key in row if key != "name"} for row in rows if row["drafts"]}
