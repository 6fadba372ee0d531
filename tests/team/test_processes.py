"""Real servers, workers and imports, side by side and killed."""

import datetime as dt
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from sqlmodel import delete, update

from benchmarks import load, processes
from db import tables
from services import intake
from services.core import projects, team
from services.pipeline import batches
from services.pipeline.jobs import presence

ROOT = Path(__file__).parents[2]
PATIENCE = 300  # seconds; only against a hang, so a busy machine must not reach it


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def run_until_killed(*arguments):
    """The process kills itself as its second batch begins. From outside, it could be done before the kill came."""
    script = """
import itertools, os, signal, threading
import launcher
from services.pipeline.jobs.tries import Tries

calls, one_is_done, first = itertools.count(), threading.Event(), Tries.first

def first_or_die(self, job):
    if next(calls) == 1:
        one_is_done.wait()
        os.kill(os.getpid(), signal.SIGKILL)
    first(self, job)
    one_is_done.set()

Tries.first = first_or_die
launcher.main()
"""
    assert subprocess.run([sys.executable, "-c", script, *arguments], cwd=ROOT, timeout=PATIENCE).returncode == -9


def test_sixteen_reviewers_work_one_queue_during_an_import(tmp_path):
    seen = load.run(tmp_path, rows=400, reviewers=16, pause=1, least_rulings=64)
    assert load.faults(seen, 400) == []
    assert len({name for name, _ in seen.acknowledged}) == 16


def test_a_server_that_is_killed_amid_submissions_and_rulings_loses_and_repeats_nothing(tmp_path, ann):
    rows, seen, accepted = load.write_rows(tmp_path / "rows.jsonl", 200).read_text().splitlines(), load.Seen(), []

    deadline = time.monotonic() + PATIENCE

    def until_answered(client, path, **options):
        while True:
            assert time.monotonic() < deadline
            try:
                return client.post(path, **options).raise_for_status()
            except httpx2.TransportError:
                time.sleep(0.1)

    def submit(client):
        for start in range(0, len(rows), 10):
            accepted.extend(
                until_answered(client, "/items", content=f"[{','.join(rows[start : start + 10])}]").json()["items"]
            )
            time.sleep(0.1)

    def review(client, name):
        while len(seen.acknowledged) < 30:
            if (task := until_answered(client, "/queue/next")).status_code == 200:
                ruled = until_answered(client, f"/items/{task.json()['id']}/rulings", json={"decision": "reject"})
                seen.acknowledged.append((name, ruled.json()["id"]))

    with ThreadPoolExecutor() as pool:
        with processes.serving() as (_, url):
            work = [pool.submit(review, processes.client_of(url, name), name) for name in ("cy", "dee")]
            work.append(pool.submit(submit, processes.client_of(url, "app", "lead")))
            wait_until(lambda: len(seen.acknowledged) >= 5)
        with processes.serving(httpx2.URL(url).port):
            assert [each.result() for each in work] == [None] * 3
            wait_until(lambda: not batches.pending(ann, "default"))
    assert len(accepted) == 200 and load.faults(seen, 200) == []


def test_another_worker_finishes_the_work_of_one_that_never_returns(tmp_path, ann):
    with load.write_rows(tmp_path / "rows.jsonl", 450).open("rb") as file:
        intake.store(ann, "default", list(intake.read(file)))
    run_until_killed("worker")
    assert 0 < batches.pending(ann, "default") < 450
    with subprocess.Popen([*processes.COMMAND, "worker"]) as second:
        try:
            wait_until(lambda: not batches.pending(ann, "default"))
        finally:
            second.terminate()
    assert second.returncode == 0 and len(presence.living()) <= 1
    assert load.faults(load.Seen(), 450) == []


def test_an_import_that_is_run_again_after_a_kill_says_why_it_waits_and_checks_each_row_once(tmp_path, ann):
    run_until_killed("import", rows := load.write_rows(tmp_path / "rows.jsonl", 450))
    assert 0 < batches.pending(ann, "default") < 450
    with projects.transaction(write=True) as session:  # however slow the machine, it is not yet found dead
        session.exec(update(tables.Worker).values(seen_at=tables.now() + dt.timedelta(hours=1)))
    with subprocess.Popen([*processes.COMMAND, "import", rows], stderr=subprocess.PIPE, text=True) as second:
        assert any("If it was stopped, they are taken over within 15 seconds" in line for line in second.stderr)
        with projects.transaction(write=True) as session:
            session.exec(delete(tables.Worker).where(tables.Worker.seen_at > tables.now()))
        assert "Traceback" not in second.communicate()[1]
    assert second.returncode == 0 and load.faults(load.Seen(), 450) == []


def test_schemathesis_finds_no_server_error(submit, warranty, tmp_path):
    submit(warranty("0", 36), warranty("1"))
    with processes.serving() as (_, url):
        token = processes.client_of(url, "app", "admin").headers["Authorization"]
        (tmp_path / "schemathesis.toml").write_text('[parameters]\nproject = "default"\n')
        # Adding a webhook is left out: the server would post to whatever address was made up.
        options = "--checks not_a_server_error --seed 1 --max-examples 15 --phases fuzzing --request-timeout 120"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{url}/api/v1/openapi.json",
            *options.split(),
        ]
        result = subprocess.run(
            [*command, "--exclude-name", "POST /projects/{project}/webhooks", "-H", f"Authorization: {token}"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout


def test_the_example_application_gets_the_reviewers_correction(ann):
    with processes.serving() as (_, url):
        reviewer = processes.client_of(url, "cy")
        team.add(ann, "default", "app", "lead")
        settings = os.environ | {"PROOFDESK_TOKEN": team.create_token(ann, None, "app")}
        with subprocess.Popen(
            [sys.executable, ROOT / "examples/rag_gate.py", url], env=settings, stdout=subprocess.PIPE
        ) as app:
            wait_until(lambda: reviewer.post("/queue/next").status_code == 200)
            reviewer.post("/items/chat-1/rulings", json={"decision": "correct", "answer": "Two years."})
            assert app.communicate(timeout=60)[0].strip() == b"Two years."
