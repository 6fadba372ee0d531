import datetime as dt
import gc
import os
import shutil
import uuid
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from sqlalchemy import NullPool, create_engine, make_url, text

from db import engine, folder, tables
from services import intake, policy, review
from services.core import seeded_random
from services.core.accounts import Actor
from services.items.listing import Filter
from services.models.llm import client
from services.pipeline import batches, jobs
from tests import savings, scripted

gc.set_threshold(50_000)  # as the launcher does
savings.compile_each_statement_once()
savings.look_for_components_once()
savings.hash_passwords_cheaply()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

# Set to a PostgreSQL server's URL to run every test on a fresh database there.
POSTGRES = os.environ.get("PROOFDESK_TEST_POSTGRES")


def on_postgres(statement):
    with create_engine(POSTGRES, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as connection:
        connection.execute(text(statement))


def create_on_postgres(template="template1"):
    name = f"test_{uuid.uuid4().hex}"
    on_postgres(f"CREATE DATABASE {name} TEMPLATE {template}")
    return make_url(POSTGRES).set(database=name)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty database to copy, since migrating one takes longer than most tests do."""
    url = create_on_postgres() if POSTGRES else folder.file_url(tmp_path_factory.mktemp("migrated") / "proofdesk.db")
    engine.migrate(opened := engine.connect(url))
    opened.dispose()
    return url.database


@pytest.fixture
def new_database(migrated):
    """Makes a copy on PostgreSQL, which lasts for the test, and gives its URL."""
    made = []

    def make():
        made.append(create_on_postgres(migrated))
        return made[-1].render_as_string(False)

    yield make
    for url in made:
        on_postgres(f"DROP DATABASE {url.database} WITH (FORCE)")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, migrated, new_database, connect=engine.connect):
    def connect_to_a_copy(url):
        if url.database == str(tmp_path.resolve() / "home" / "proofdesk.db") and not Path(url.database).exists():
            shutil.copyfile(migrated, url.database)
        return connect(url)

    monkeypatch.setenv("PROOFDESK_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PROOFDESK_DATABASE_URL", raising=False)
    if POSTGRES:
        monkeypatch.setenv("PROOFDESK_DATABASE_URL", new_database())
    else:
        monkeypatch.setattr(engine, "connect", connect_to_a_copy)
    yield tmp_path / "home"
    engine.close_all()


@pytest.fixture(autouse=True)
def no_endpoint(monkeypatch):
    """No test may reach the developer's own model, database or sandbox."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "PROOFDESK_MODEL", "PROOFDESK_API_KEY", "PROOFDESK_SQL", "PROOFDESK_SANDBOX")):
            monkeypatch.delenv(name)


@pytest.fixture
def model(no_endpoint, monkeypatch):
    """A scripted server on loopback, set as the default endpoint."""
    with scripted.serving() as server:
        server.key = "sk-scripted-0123456789"
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", server.key)
        monkeypatch.setenv("PROOFDESK_MODEL", "scripted")
        monkeypatch.setattr(client, "_FIRST_PAUSE", 0.001)
        monkeypatch.setattr(client, "_dialects", {})  # another test's server may have had this port
        yield server


@pytest.fixture(autouse=True)
def luck(monkeypatch):
    """Every draw in this process gives `luck.value`, so nothing is drawn unless a test asks for it."""
    luck = SimpleNamespace(value=0.99, real=seeded_random.uniform)
    monkeypatch.setattr(seeded_random, "uniform", lambda *draw: luck.real(*draw) if luck.value is None else luck.value)
    return luck


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    """A command that is run in this process checks in it too, where `luck` holds. test_jobs.py has real workers."""
    monkeypatch.setattr(jobs, "worker", lambda only=None: nullcontext())


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(**duration):
        later = tables.now() + dt.timedelta(**duration)
        for module in (tables, tables.base):
            monkeypatch.setattr(module, "now", lambda: later)

    return move_the_clock


@pytest.fixture
def set_policy(ann):
    """Saves changes to the default project's policy."""

    def save(**changed):
        before = policy.current(ann, "default")
        return policy.save(ann, "default", before.changed(**changed), based_on=before.version)

    return save


@pytest.fixture
def take():
    """Leases a reviewer's next task, and gives its view."""

    def next_view(actor, **narrowed):
        task = review.next_task(actor, "default", Filter(**narrowed))
        return task and review.view(actor, "default", task)

    return next_view


@pytest.fixture
def rule(take):
    """Rules on a reviewer's next task, and gives its view."""

    def rule_next(actor, decision, **said):
        task = take(actor)
        review.rule(actor, "default", task.id, review.Ruling(decision, **said))
        return task

    return rule_next


@pytest.fixture
def ann():
    return Actor("ann")


@pytest.fixture
def bo():
    return Actor("bo")


@pytest.fixture
def warranty():
    """A submission whose source says 24 months: right with the default, wrong with any other number."""

    def row(id, months=24, **fields):
        return {
            "id": id,
            "question": "How long is the warranty?",
            "answer": f"The kettle has a {months}-month warranty.",
            "contexts": ["The kettle has a 24-month warranty."],
        } | fields

    return row


@pytest.fixture
def submit(ann):
    def store_and_check(*rows, project="default"):
        outcomes = intake.store(ann, project, [intake.parse(row) for row in rows])
        while batches.check_batch(ann, project):
            pass
        return outcomes

    return store_and_check
