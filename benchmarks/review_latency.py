"""Times a key press to the next item's first frame, in Chromium, on a server that is already running.

    python -m benchmarks.review_latency http://127.0.0.1:8501/review [--rulings N]

It approves N items, so give it a data folder that you can spare, whose policy draws no citations.
"""

import argparse
import shutil
import statistics

from playwright.sync_api import expect, sync_playwright

_ONE_RULING = """question => new Promise((done) => {
    const started = performance.now(), id = () => question.querySelector(".id").textContent, before = id()
    new MutationObserver((_, observer) => {
        if (id() === before) return
        observer.disconnect()
        requestAnimationFrame(() => done(performance.now() - started))
    }).observe(question, { childList: true })
    window.dispatchEvent(new KeyboardEvent("keydown", { key: "a" }))
})"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--rulings", type=int, default=50)
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(arguments.url)
        times = []
        for _ in range(arguments.rulings):
            expect(page.get_by_role("button", name="Reject")).to_be_enabled(timeout=30_000)
            times.append(page.locator(".question").evaluate(_ONE_RULING))
    print(f"median {statistics.median(times):.0f} ms, 9 in 10 within {statistics.quantiles(times, n=10)[-1]:.0f} ms")


if __name__ == "__main__":
    main()
