"""The peer's half of `side_by_side`: Label Studio on SQLite and loopback, with its telemetry off."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from playwright.sync_api import Page

from benchmarks import processes
from benchmarks.stopwatch import browser_page, median_ms, seconds, seconds_until_changed
from benchmarks.workbench import ROUNDS, Figures

_USER, _SECRET = "reviewer@example.com", secrets.token_hex(20)
_SETTINGS = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "FEATURE_FLAGS_OFFLINE": "true"}
_SETTINGS |= {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true"}
_NEVER_ASKED = ["*heidi-tips*", "*__lsa*"]  # the server would pass these on to other hosts, whatever its settings

_TEXTS = "".join(f'<Text name="{name}" value="${name}"/>' for name in ("id", "question", "answer", "contexts"))
_CHOICES = '<Choice value="approve" hotkey="1"/><Choice value="reject" hotkey="2"/>'
_SCREEN = f'<View>{_TEXTS}<Choices name="ruling" toName="answer">{_CHOICES}</Choices></View>'
_APPROVAL = {"from_name": "ruling", "to_name": "answer", "type": "choices", "value": {"choices": ["approve"]}}
_ID_ON_SCREEN = 'document.querySelector(".lsf-htx-richtext")?.textContent'


def measure(venv: Path, folder: Path, rows: Path) -> Figures:
    tasks = [{"data": json.loads(line)} for line in rows.read_text().splitlines()]
    with _serving(venv, folder) as (_, api):
        project = api.post("/api/projects/", json={"title": "Answers", "label_config": _SCREEN}).json()["id"]
        figures = {"import_s": seconds(lambda: api.post(f"/api/projects/{project}/import", json=tasks))}
    with browser_page() as page:
        (devtools := page.context.new_cdp_session(page)).send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": _NEVER_ASKED})
        started = time.perf_counter()
        with _serving(venv, folder) as (server, api):
            _sign_in(page, str(api.base_url))
            figures["start_s"] = time.perf_counter() - started
            page.goto(f"{api.base_url}/projects/{project}/data")
            seconds_until_changed(page, _ID_ON_SCREEN, page.get_by_text("Label All Tasks").first.click)
            figures["key_press_ms"] = median_ms(_approve_on_screen(page) for _ in range(ROUNDS))
            page.goto("about:blank")
            figures["next_item_ms"] = median_ms(_take_and_approve(api, project) for _ in range(ROUNDS))
            whole = {"exportType": "JSON", "download_all_tasks": "true"}
            figures["export_s"] = seconds(lambda: api.get(f"/api/projects/{project}/export", params=whole))
            return figures | {"serving_mb": processes.peak_megabytes(server.pid)}


@contextmanager
def _serving(venv: Path, folder: Path) -> Iterator[tuple[processes.Process, httpx2.Client]]:
    port = processes.free_port()
    options = f"--no-browser --internal-host 127.0.0.1 --port {port} --enable-legacy-api-token"
    account = f"--username {_USER} --password {_SECRET} --user-token {_SECRET}"
    settings = _SETTINGS | {"PATH": os.defpath, "HOME": str(folder), "LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    command = [str(venv / "bin" / "label-studio"), "start", *options.split(), *account.split()]
    server = subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    api = httpx2.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Token {_SECRET}"},
        event_hooks={"response": [httpx2.Response.raise_for_status]},
        limits=httpx2.Limits(max_keepalive_connections=0),  # on a kept connection, Nagle's delay would add 40 ms
        timeout=600,
        trust_env=False,
    )
    with api, processes.answering(server, f"{api.base_url}/user/login/"):
        yield server, api


def _sign_in(page: Page, url: str) -> None:
    page.goto(f"{url}/user/login/")
    page.locator("#email").fill(_USER)
    page.locator("#password").fill(_SECRET)
    page.locator("#password").press("Enter")
    page.get_by_text("Create Project").first.wait_for()


def _approve_on_screen(page: Page) -> float:
    page.wait_for_timeout(700)
    page.keyboard.press("1")  # it takes two keys, and only the second is timed
    page.wait_for_timeout(300)
    return seconds_until_changed(page, _ID_ON_SCREEN, lambda: page.keyboard.press("Control+Enter"))


def _take_and_approve(api: httpx2.Client, project: int) -> float:
    started, reply = time.perf_counter(), api.get(f"/api/projects/{project}/next/")
    taken = time.perf_counter() - started
    api.post(f"/api/tasks/{reply.json()['id']}/annotations/", json={"result": [_APPROVAL]})
    return taken
