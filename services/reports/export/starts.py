"""Where "only new" starts: at the end of one of the user's earlier exports."""

from dataclasses import dataclass

from sqlmodel import col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from db import tables
from services.core.errors import NotFound
from services.core.projects import Work
from services.reports.export.selection import Selection

_LOOKED_BACK = 1000  # exports


@dataclass(frozen=True, slots=True)
class Start:
    """Positions in the event log."""

    began: int  # the last event before the earlier export began
    ended: int  # the one that logged it
    retracted: int | None  # if the user has since taken lists of withdrawn answers, where those began


def candidates(work: Work, selection: Selection) -> list[tables.Export]:
    """The actor's last complete export in each format that left out no more than this one would, the newest first."""
    own = selection.filters().items() | {("only_new", True)}
    latest: dict[str, tables.Export] = {}
    for row in work.session.exec(_own(work, selection.what).order_by(col(tables.Export.id).desc()).limit(_LOOKED_BACK)):
        # A file of preference pairs holds only the corrected answers.
        if row.filters.items() <= own and (row.format != "dpo" or selection.format == "dpo"):
            latest.setdefault(row.format, row)
    return list(latest.values())


def earlier(work: Work, selection: Selection) -> tables.Export | None:
    """The export that this one continues. Unless one is named, it has the same format, as a kept copy needs."""
    if not selection.only_new or selection.after_export == 0:
        return None
    if selection.after_export is None:
        return next((row for row in candidates(work, selection) if row.format == selection.format), None)
    if row := work.session.exec(_own(work, selection.what).filter_by(id=selection.after_export)).first():
        return row
    raise NotFound("no_such_export")


def at(work: Work, export: tables.Export | None) -> Start | None:
    """Where an export begins if it is to hold only what is new since this one."""
    if export is None:
        return None
    event = tables.Event
    logged = select(event.id).where(
        event.project_id == work.project_id,
        event.id > export.last_event_id,
        event.kind == "exported",
        col(event.data)["export"].as_integer() == export.id,
    )
    lists = _own(work, "withdrawn").where(tables.Export.id > export.id, tables.Export.rows > 0)
    retracted = work.session.exec(select(func.min(lists.subquery().c.after_event_id))).one()
    return Start(export.last_event_id, work.session.exec(logged.order_by(col(event.id)).limit(1)).one(), retracted)


def _own(work: Work, what: str) -> SelectOfScalar[tables.Export]:
    return select(tables.Export).filter_by(
        project_id=work.project_id, actor=work.actor.name, what=what, is_complete=True
    )
