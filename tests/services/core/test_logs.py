import json
import os
import subprocess
import sys
import time

import httpx2
import pytest

from benchmarks import processes
from pages.widgets.access_log import _without_secrets

FAILING = """
import logging
from services.core import logs
logs.start("info")
secret = "Mei's " + "card number"
for log in (lambda error: print(logs.failure("job failed", error, item=7)), logging.getLogger("library").exception):
    try:
        try:
            {}[secret]
        except KeyError as cause:
            raise ValueError(secret) from cause
    except ValueError as error:
        log(error if log.__name__ == "<lambda>" else "it failed")
logs.write(logs.DEBUG, "too fine")
logging.getLogger("library").info("POST https://host/%s", secret)
"""


def run(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)


def test_an_error_is_logged_with_its_id_and_place_and_without_what_it_quotes():
    done = run([sys.executable, "-c", FAILING], PROOFDESK_LOG_FORMAT="JSON")
    own, library = map(json.loads, done.stderr.splitlines())
    assert (own["level"], own["message"], own["item"], own["error_id"]) == (
        "error",
        "job failed",
        7,
        done.stdout.strip(),
    )
    assert all("KeyError" in line["traceback"] and "line 11" in line["traceback"] for line in (own, library))
    assert "Mei" not in done.stderr


def test_a_variable_that_cannot_be_used_is_named():
    done = run([*processes.COMMAND, "users", "list"], PROOFDESK_LOG_LEVEL="loud")
    assert done.returncode == 2 and "PROOFDESK_LOG_LEVEL cannot be used" in done.stderr


@pytest.mark.parametrize(
    ("path", "logged"),
    [
        ("/review", "/review"),
        ("/download/a-key", "/download/*"),
        ("/api/v1/projects/legal/items", "/api/v1/projects/legal/items"),
        ("/api/v1/projects/legal/items/mei@example.com/rulings", "/api/v1/projects/legal/items/*"),
    ],
)
def test_a_path_stops_before_users_text_and_keys(path, logged):
    assert _without_secrets(path) == logged


def test_a_server_logs_requests_and_jobs_and_none_of_what_they_held(warranty, monkeypatch, capfd):
    monkeypatch.setenv("PROOFDESK_LOG_FORMAT", "json")
    with processes.serving() as (_, url):
        client = processes.client_of(url, "app", "lead")
        client.post("/items", json=warranty("mei"))
        while client.get("/items/mei", params={"question": "kettle"}).json()["state"] == "pending":
            time.sleep(0.1)
        for mistyped in ("/api/v1/items/mei", "/items/mei"):
            client.get(url + mistyped)
        httpx2.get(f"{url}/api/v1/health", trust_env=False)  # by now the lines before it are written
    log = capfd.readouterr().err
    lines = [json.loads(line) for line in log.splitlines()]
    assert {(line["method"], line["path"], line["status"]) for line in lines if line["message"] == "request"} == {
        ("POST", "/api/v1/projects/default/items", 200),
        ("GET", "/api/v1/projects/default/items/*", 200),
        ("GET", "/api/v1/items/*", 404),
        ("GET", "/items/*", 200),
    }
    assert {line["project"] for line in lines if line["message"] == "job started"} == {"default"}
    assert not any(text in log for text in ("mei", "kettle", client.headers["Authorization"][7:]))


def test_an_error_that_ends_a_thread_is_logged_without_what_it_quotes():
    script = """
import threading
from services.core import logs
logs.start("info")
threading.Thread(target=int, args=["kettle"], name="model").start()
"""
    line = json.loads(run([sys.executable, "-c", script], PROOFDESK_LOG_FORMAT="json").stderr)
    assert (line["message"], line["thread"]) == ("thread failed", "model") and line["traceback"].endswith("ValueError")
