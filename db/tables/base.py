"""What all tables share."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Field, SQLModel
from sqlmodel.sql.sqltypes import UTCDateTime

# Named constraints can be altered by a later migration, on SQLite too.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

_set_time: ContextVar[dt.datetime | None] = ContextVar("set_time", default=None)


def now() -> dt.datetime:
    return _set_time.get() or dt.datetime.now(dt.UTC)


@contextmanager
def clock_at(moment: dt.datetime) -> Iterator[None]:
    """For the sample project's past. Other threads keep the true time."""
    before = _set_time.set(moment)
    try:
        yield
    finally:
        _set_time.reset(before)


def ago(span: dt.timedelta = dt.timedelta()) -> ColumnElement[dt.datetime]:
    """Read from the clock each time that its statement runs, so that the statement can be kept."""
    return bindparam(None, callable_=lambda: now() - span, type_=UTCDateTime())


def columns(table: type[SQLModel]) -> Any:
    """For a statement that skips the ORM."""
    return SQLModel.metadata.tables[str(table.__tablename__)].c


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)
