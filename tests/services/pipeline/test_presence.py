import threading

from sqlalchemy import event

from db import engine
from services.pipeline.jobs import presence


def test_a_worker_whose_row_is_deleted_amid_a_beat_is_alive_at_the_next(monkeypatch, caplog):
    """As a restore does on PostgreSQL, where it takes no lock that a beat waits for."""
    monkeypatch.setattr(presence, "_BEAT_SECONDS", 3600)
    with presence.alive("one"):

        def delete_it(connection, cursor, statement, *_):
            if statement.startswith("UPDATE worker"):
                cursor.execute("DELETE FROM worker")

        event.listen(engine.engine(), "before_cursor_execute", delete_it)
        presence._beat("one")
        event.remove(engine.engine(), "before_cursor_execute", delete_it)
        assert presence.living() == [] and not caplog.records
        presence._beat("one")
        assert presence.living() == ["one"]


def test_a_beat_that_fails_is_logged_and_the_beats_go_on(monkeypatch, caplog):
    monkeypatch.setattr(presence, "_BEAT_SECONDS", 0.01)
    errors, went_on = [ValueError()] * 2, threading.Event()

    def insert_or_fail(*arguments, real=engine.insert_new):
        if errors:
            raise errors.pop()
        real(*arguments)
        went_on.set()

    monkeypatch.setattr(engine, "insert_new", insert_or_fail)
    with presence.alive("one"):
        assert went_on.wait(120)  # only against a hang
    assert [record.message for record in caplog.records] == ["heartbeat failed"] * 2
