"""Reading a part of the draw."""

from sqlalchemy import ColumnElement
from sqlmodel import col, func, select

from db import tables
from services.assurance import statistics
from services.assurance.statistics import Drawn, Sample
from services.projects import Work

_MOST_RISKS = 20_000


def drawn(work: Work, *scope: ColumnElement[bool]) -> list[Drawn]:
    """In draw order."""
    lot = tables.Lot
    columns = (lot.id, lot.u, lot.risk, lot.passes_rules, lot.outcome, lot.is_enlargement, lot.was_next, lot.route)
    query = (
        select(tables.Draft.confidence)
        .add_columns(*map(col, columns))
        .join(lot)
        .where(_of(work), col(lot.turn).is_not(None), *scope)
        .order_by(col(lot.turn))
    )
    return [Drawn(**row) for row in work.session.connection().execute(query).mappings()]


def sample(work: Work, *scope: ColumnElement[bool]) -> Sample:
    def lowest_rate_before(end: int | None) -> float:
        lowest = select(func.min(tables.Lot.cutoff)).where(_of(work), *scope, *before(end))
        return work.session.exec(lowest).one() or 0

    return statistics.pool(drawn(work, *scope), lowest_rate_before)


def count(work: Work, *scope: ColumnElement[bool]) -> int:
    return work.session.exec(select(func.count()).where(_of(work), *scope)).one()


def unlabelled_risks(work: Work, *scope: ColumnElement[bool]) -> list[float]:
    """Of the latest drafts that the rules let through, drawn or not."""
    passing = select(tables.Lot.risk).where(_of(work), tables.Lot.passes_rules, *scope)
    return [risk or 0 for risk in work.session.exec(passing.order_by(col(tables.Lot.id).desc()).limit(_MOST_RISKS))]


def under(gate: str) -> ColumnElement[bool]:
    return col(tables.Lot.gate) == gate


def passing(threshold: float) -> ColumnElement[bool]:
    return col(tables.Lot.passes_rules) & (col(tables.Lot.risk) <= threshold)


def before(end: int | None) -> list[ColumnElement[bool]]:
    return [] if end is None else [col(tables.Lot.id) < end]


def _of(work: Work) -> ColumnElement[bool]:
    return col(tables.Lot.project_id) == work.project_id
