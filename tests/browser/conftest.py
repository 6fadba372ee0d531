import os
import shutil
import socket
import time
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

from services.core import projects
from services.core.accounts import AUTOMATION
from tests.launching import launched

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
QUIET += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# Each window would spend a second drawing an address bar. This replaces Playwright's list, so it repeats what matters.
_OFF = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI", "InitialWebUI"]
_OFF += ["WebUIReloadButton", "PaintHolding", "MediaRouter", "OptimizationHints", "Translate"]
QUIET += ["--disable-features=" + ",".join(_OFF)]

# In milliseconds. It only ends a hang, so it leaves room for a first page that loads its libraries from a cold disk.
LONGEST_WAIT = 60_000
expect.set_options(timeout=LONGEST_WAIT)


@pytest.fixture(scope="session")
def browser():
    lightest = os.environ.get("PROOFDESK_TEST_CHROMIUM", "chromium-headless-shell")
    names = (lightest, "chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in PROOFDESK_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def probe():
    """Holds the server's port until it starts, so that nothing else in the test is given it."""
    with socket.create_server(("127.0.0.1", 0)) as held:
        yield held


@pytest.fixture
def port(probe):
    return probe.getsockname()[1]


@pytest.fixture
def serve(home, tmp_path, probe, port):
    """Starts the real command on the test's data folder, and gives its address."""
    started = []

    def start(command="serve"):
        if command == "serve":
            with projects.writing(AUTOMATION, "default", "admin") as work:
                work.project.secret = "seeded"  # so that the server's own draws are the same in every run
        probe.close()
        started.append(launched(command, "--port", str(port), folder=tmp_path, log=tmp_path / "server.log"))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while started[-1].is_alive():
            try:
                opener.open(f"http://127.0.0.1:{port}/_stcore/health", timeout=60)
                return f"http://127.0.0.1:{port}"
            except OSError:
                time.sleep(0.1)
        pytest.fail((tmp_path / "server.log").read_text())

    def stop():
        started[-1].kill()
        started[-1].join()

    start.stop = stop  # so that a test can restart the server
    yield start
    for server in started:
        server.kill()
        server.join()
        assert "Traceback" not in (tmp_path / "server.log").read_text()


@pytest.fixture
def visit(browser):
    """Opens an address in a fresh browser profile. No page may throw, or ask another host for anything."""
    contexts, problems = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 900}, **options))
        contexts[-1].set_default_timeout(LONGEST_WAIT)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.on(
            "request", lambda r: r.url.startswith("http") and "//127.0.0.1:" not in r.url and problems.append(r.url)
        )
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


class Desk:
    """The review screen, as a reviewer at the keyboard uses it."""

    def __init__(self, page):
        self.page = page

    def item(self):
        """The id on screen, once it has been there long enough to rule on."""
        expect(self.page.get_by_role("button", name="Reject")).to_be_enabled()
        return self.page.locator(".fact.id").inner_text()

    def rule(self, *keys):
        """Presses the keys, waits until the server has dealt with them, and gives the item that they were for."""
        item = self.item()
        for key in keys:
            self.page.keyboard.press(key)
            while self.page.get_by_text("Citation spot check on").count():  # the server draws these at random
                self.page.keyboard.press("y")
        expect(self.page.locator(".fact.id:visible").get_by_text(item, exact=True)).to_have_count(0)
        expect(self.page.locator(".status")).to_have_attribute("aria-busy", "false")
        return item


@pytest.fixture
def go():
    """Opens a page from one of the navigation's menus."""

    def choose(page, menu, name):
        page.get_by_role("button", name=menu).click()
        page.get_by_test_id("stTopNavDropdownLink").filter(has_text=name).click()

    return choose


@pytest.fixture
def grid_of():
    """The Items page's grid. For a moment an old one stands beside the new one, so this waits until there is one."""
    return lambda page: page.frame_locator("xpath=//iframe[count(//iframe) = 1]")


@pytest.fixture
def desk():
    return Desk
