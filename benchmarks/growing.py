"""Grows a project in SQLite by copying its rows, since checking a million would take an hour.

Each copy lies further back, within the last four weeks. The event log of the result does not verify.
"""

from sqlalchemy import Column, DateTime
from sqlmodel import SQLModel

from db import search
from services.core import projects
from services.core.accounts import AUTOMATION
from services.items import slicing
from services.reports.rollups import SUMS

_TABLES = (
    *("item", "item_tag", "draft", "attachment", "draft_check", "lot"),
    *("task", "ruling", "ruled_answer", "citation_check", "counted", "slice_member", "event"),
)
_SERIALS = (
    *("id", "item_id", "draft_id", "check_id", "seen_check_id"),
    *("task_id", "ruling_id", "correction_id", "turn", "number"),
)
_PLACE = ("draft_id", "check_id", "ruling_id")
_IDS_WITHIN = {"data": ("draft", "check", "task", "ruling"), "before": _PLACE, "after": _PLACE}
_STRIDE = 1_000_000  # between the serial numbers of two copies
_MOST_COPIES = 100
_SLOTS_APART = 28 * slicing.SLOTS_A_DAY // _MOST_COPIES


def grow(copies: range) -> None:
    """Adds these copies of the default project's own rows, which are copy 0."""
    for copy in copies:
        with projects.writing(AUTOMATION, "default", "admin") as work:
            run = work.session.connection().exec_driver_sql
            run("PRAGMA cache_size = -1000000")  # a gigabyte, for the indexes on hashes
            for name in _TABLES:
                columns = SQLModel.metadata.tables[name].columns
                serial = next(each for each in _SERIALS if each in columns and columns[each].primary_key)
                values = ", ".join(_copied(column, copy) for column in columns)
                names = ", ".join(f'"{column.name}"' for column in columns)
                run(f"INSERT INTO {name} ({names}) SELECT {values} FROM {name} WHERE {serial} < {_STRIDE}")
    with projects.writing(AUTOMATION, "default", "admin") as work:
        last = (copies.stop - 1) * _STRIDE  # new rows follow the last copy's
        work.project.head_number = last + work.project.head_number % _STRIDE
        work.project.draws = last + work.project.draws % _STRIDE
        work.session.connection().exec_driver_sql("DELETE FROM rollup")
        sum_up(work)
        search.rebuild(work.session.connection())


def sum_up(work: projects.Work) -> None:
    """Fills the rollups from what each draft counts for."""
    run, day = work.session.connection().exec_driver_sql, slicing.SLOTS_A_DAY
    into, sums = f"rollup (slice_id, width, slot, {', '.join(SUMS)})", ", ".join(f"sum({name})" for name in SUMS)
    members = "slice_member JOIN counted USING (draft_id)"
    run(f"INSERT INTO {into} SELECT slice_id, 1, slot, {sums} FROM {members} GROUP BY 1, 3")
    run(f"INSERT INTO {into} SELECT slice_id, {day}, slot / {day} * {day}, {sums} FROM rollup GROUP BY 1, 3")


def _copied(column: Column[object], copy: int) -> str:
    name, slots = f'"{column.name}"', copy * _SLOTS_APART
    if isinstance(getattr(column.type, "impl", column.type), DateTime):
        return f"datetime({name}, '-{slots * slicing.SLOT_SECONDS} seconds') || '.000000'"
    if column.name in _SERIALS:
        return f"{name} + {copy * _STRIDE}"
    if column.name in _IDS_WITHIN:
        moved = (f"'$.{key}', json_extract({name}, '$.{key}') + {copy * _STRIDE}" for key in _IDS_WITHIN[column.name])
        return f"json_replace({name}, {', '.join(moved)})"
    if column.name in ("external_id", "fingerprint", "batch", "answer_key", "question_key"):
        return f"{name} || '-{copy}'"
    earlier = {"slot": slots, "priority": slots * slicing.SLOT_SECONDS / 3600}
    return f"{name} - {earlier[column.name]}" if column.name in earlier else name
