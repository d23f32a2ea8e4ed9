"""From key press to redrawn chart, against a bare page: python -m benchmarks.browser DATA"""

import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from .driver import chromium, dashboard, running, settle, slider, unused_port
from .measure import show

_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "alpha", "beta")
_PRESSES = 6
#: Starts a clock at the next key press, and stops it at the first frame after the lines change.
_ARM = """(chart) => {
    const drawn = () => [...document.querySelectorAll(`${chart} path`)]
        .map((path) => path.getAttribute('d')).join();
    const before = drawn();
    window.elapsed = new Promise((resolve, reject) => addEventListener('keydown', (press) => {
        setTimeout(reject, 60000, 'The chart did not change');
        const check = () => drawn() && drawn() !== before
            ? resolve(performance.now() - press.timeStamp) : requestAnimationFrame(check);
        check();
    }, { once: true, capture: true }));
}"""


def press(page: Page, name: str, chart: str) -> float:
    page.bring_to_front()
    page.evaluate(_ARM, chart)
    slider(page, name).press("ArrowLeft" if name == "m_ratio" else "ArrowRight")
    milliseconds = page.evaluate("window.elapsed")
    settle(page)
    return milliseconds


def main(source: str) -> None:
    port, script = unused_port(), str(Path(__file__).with_name("bare_page.py"))
    bare_command = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}"]
    # The bare page gets the same server settings as ours.
    bare_command += [
        "--server.address=127.0.0.1", "--server.headless=true", "--logger.hideWelcomeMessage=true",
        "--browser.gatherUsageStats=false", "--runner.postScriptGC=false",
        "--server.fileWatcherType=none",
    ]  # fmt: skip
    with dashboard(source) as (url, _), running(bare_command, port), chromium() as browser:
        ours, bare = (browser.new_page(viewport={"width": 1280, "height": 720}) for _ in range(2))
        for page, address in ((ours, url), (bare, f"http://127.0.0.1:{port}")):
            page.goto(address)
            settle(page)
        ours.wait_for_timeout(15_000)  # A reader's pause, in which K ± 1 warm.
        rows = {}
        for name in _SLIDERS:
            times = [
                (press(ours, name, ".bzsl-plot .trace"), press(bare, "bare", ".mark-line"))
                for _ in range(1 + _PRESSES)
            ]
            later, yardstick = np.median(times[1:], axis=0)
            rows[name] = {"first move, ms": times[0][0], "later, ms": later}
            rows[name] |= {"bare page, ms": yardstick, "ratio": later / yardstick}
            ours.get_by_role("button", name="Reset").first.click()
            settle(ours)
    show(rows)


if __name__ == "__main__":
    main(sys.argv[1])
