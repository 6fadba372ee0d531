"""Timing calls, and what happens on screen in Chromium."""

import shutil
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

# No page may reach another host, whichever product serves it.
_OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# On the page's own clock: from the last key or click to the frame that shows a new, non-empty value.
_WATCH = """() => {
    const shown = () => SHOWN, before = shown(), note = (event) => (window.actedAt = event.timeStamp)
    for (const type of ["keydown", "click"]) addEventListener(type, note, true)
    window.changed = new Promise(function look(done) {
        const now = shown()
        requestAnimationFrame(() => (now && now !== before ? done(performance.now() - window.actedAt) : look(done)))
    })
}"""


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_ms(times: Iterable[float]) -> float:
    return statistics.median(times) * 1000


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def seconds_until_changed(page: Page, shown: str, action: Callable[[], object]) -> float:
    """`shown` is a JavaScript expression, and `action` ends with a key press or a click."""
    page.evaluate(_WATCH.replace("SHOWN", shown))
    action()
    return float(page.wait_for_function("window.changed").json_value()) / 1000
