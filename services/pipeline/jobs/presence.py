"""Which workers are alive."""

import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlmodel import col, delete, select, update

from db import engine, tables
from services.core import logs, projects
from services.core.errors import ProofdeskError

COMMAND = "command-"  # begins the name of a command's own worker, which serves no queue
SILENCE = dt.timedelta(seconds=15)  # after which a worker's jobs go to others. If it is only slow, no harm is done
_BEAT_SECONDS = 3


@contextmanager
def alive(worker: str) -> Iterator[None]:
    """Says so from a thread of its own, so that no slow job makes the worker look dead."""
    leaving = threading.Event()

    def keep_saying() -> None:
        while not leaving.wait(_BEAT_SECONDS):
            _beat(worker)

    _beat(worker)
    (thread := threading.Thread(target=keep_saying, name="presence", daemon=True)).start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()
        with suppress(ProofdeskError), projects.transaction(write=True) as session:
            session.exec(delete(tables.Worker).filter_by(name=worker))


def living() -> list[str]:
    with projects.transaction(write=False) as session:
        return list(session.exec(select(tables.Worker.name).where(tables.Worker.seen_at > tables.now() - SILENCE)))


def workers() -> list[str]:
    """Those that take jobs from the queues."""
    return [name for name in living() if not name.startswith(COMMAND)]


def _beat(worker: str) -> None:
    """Never raises. A worker that stopped saying so would have each of its jobs taken away."""
    try:
        with projects.transaction(write=True) as session:
            session.exec(delete(tables.Worker).where(col(tables.Worker.seen_at) < tables.now() - 100 * SILENCE))
            # Not read and then changed, since a restore can delete the row in between.
            engine.insert_new(session, tables.Worker, [{"name": worker, "seen_at": tables.now()}])
            session.exec(update(tables.Worker).filter_by(name=worker).values(seen_at=tables.now()))
    except ProofdeskError:
        pass  # the worker's own pass meets the same fault, and reports it
    except Exception as error:
        logs.failure("heartbeat failed", error, worker=worker)
