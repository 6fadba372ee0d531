import datetime as dt

import pytest

from db import tables


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(**duration):
        later = tables.now() + dt.timedelta(**duration)
        monkeypatch.setattr(tables, "now", lambda: later)

    return move_the_clock
