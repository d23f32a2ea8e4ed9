"""From a drag to painted scores and charts, against a bare Streamlit page.

    python -m benchmarks.browser DATA [dashboard] [notebook] [handout]

Each slider is dragged over all its stops and back, with the mouse held down: on three pages of the
dashboard, in JupyterLab, and in a handout. A step is timed from the mouse event until the first
frame with nothing pending has been painted.
"""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
from playwright.sync_api import Page, ViewportSize

import bzsl_app
from bzsl_core import Explorer, load_dataset

from .driver import (
    await_charts,
    await_stops,
    chromium,
    dashboard,
    drag_to,
    hold,
    jupyter_lab,
    run_notebook,
    running,
    settle,
    slider,
    unused_port,
)
from .measure import show

_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")
#: `every_k` has the first of them build the table of each K, so that K can be dragged too.
_PAGES = {
    "Explore": "/?rows=test&along=n_neighbors&every_k=1",
    "Confusion": "/confusion?rows=test&confusion=matrix&matrix=all",
    "Map": "/meta-classes?rows=test",
    "One class": "/meta-classes?rows=test&meta_tab=class",
}
_HANDOUT_SLIDERS = ("kappa1", "s")
#: The sweep builds the table of each K, as `every_k` does in the dashboard.
_NOTEBOOK = """import bzsl_app
from bzsl_core import Explorer, Params, load_dataset
explorer = Explorer(load_dataset({source!r}))
explorer.sweep(Params(), "n_neighbors", rows="test")
bzsl_app.widget(explorer, rows="test")"""
_WINDOW: ViewportSize = {"width": 1440, "height": 900}
_BARE_PRESSES = 9  # for each page
#: Stops each step's clock in a message, which is delivered once its frame has been painted.
_TIME_STEPS = """() => {
    window.steps = [];
    let moved;
    addEventListener('pointermove', (event) => (moved = event.timeStamp), true);
    addEventListener('input', () => window.steps.push(new Promise((resolve) => {
        const [start, channel] = [moved, new MessageChannel()];
        channel.port1.onmessage = () => resolve(performance.now() - start);
        // The diagnosis does not follow a drag: it waits for the release.
        const pending = '[class^=bzsl-][aria-busy=true]:not(.st-key-chart-remedies *)';
        const check = () => document.querySelector(pending)
            ? requestAnimationFrame(check) : channel.port2.postMessage(null);
        requestAnimationFrame(check);
    })));
}"""
#: Starts a clock at the next key press, and stops it at the first frame after the line changes.
_TIME_BARE_PRESS = """() => {
    const drawn = () => document.querySelector('.mark-line path')?.getAttribute('d');
    const before = drawn();
    window.elapsed = new Promise((resolve, reject) => addEventListener('keydown', (press) => {
        setTimeout(reject, 60000, 'The chart did not change');
        const check = () => drawn() && drawn() !== before
            ? resolve(performance.now() - press.timeStamp) : requestAnimationFrame(check);
        check();
    }, { once: true, capture: true }));
}"""
#: The first screen has two charts, or three.
_IS_DRAWN = """() => {
    const plots = [...document.querySelectorAll('.bzsl-plot')];
    return plots.length > 1 && plots.every((plot) => plot.data);
}"""


def time_opening(page: Page, url: str) -> dict[str, float]:
    """The first visit to a new server: until the charts show, and a pointed-at slider is ready."""
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function(_IS_DRAWN, timeout=180_000, polling=25)
    drawn = time.perf_counter() - start
    await_stops(page, "kappa1")
    return {"charts drawn, s": drawn, "first slider ready, s": time.perf_counter() - start}


def time_drag(page: Page, name: str) -> list[float]:
    """The milliseconds of each step to the slider's end, to its start, and back to its value."""
    page.bring_to_front()
    await_stops(page, name)
    handle = slider(page, name)
    here, last = int(handle.input_value()), int(handle.get_attribute("max") or 0)
    hold(page, name)
    for position in (*range(here, last), *range(last, 0, -1), *range(here + 1)):
        drag_to(page, name, position)
        page.evaluate("Promise.all(window.steps)")
    page.mouse.up()
    return page.evaluate("Promise.all(window.steps.splice(0))")


def time_bare_press(page: Page) -> float:
    """The milliseconds from a key press on the bare page to its redrawn chart."""
    page.bring_to_front()
    page.evaluate(_TIME_BARE_PRESS)
    page.get_by_role("slider").press("ArrowRight")
    milliseconds = page.evaluate("window.elapsed")
    settle(page)
    return milliseconds


def bare_command(port: int) -> list[str]:
    """The command that serves the bare page, with the same server settings as ours."""
    script = str(Path(__file__).with_name("bare_page.py"))
    return [
        sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}",
        "--server.address=127.0.0.1", "--server.headless=true", "--logger.hideWelcomeMessage=true",
        "--browser.gatherUsageStats=false", "--runner.postScriptGC=false",
        "--server.fileWatcherType=none",
    ]  # fmt: skip


def time_host(ours: Page, bare: Page, sliders: Sequence[str]) -> dict[str, float]:
    """The 95th percentile of each slider's steps and of all, and the latter over the bare page."""
    ours.evaluate(_TIME_STEPS)
    drags = {name: time_drag(ours, name) for name in sliders}
    for name in sliders:  # Filling stops must not slow the yardstick.
        await_stops(ours, name)
    yardstick = np.median([time_bare_press(bare) for _ in range(_BARE_PRESSES)])
    steps = np.concatenate(list(drags.values()))
    figures = {f"{name}, ms": np.percentile(drags.get(name, np.nan), 95) for name in _SLIDERS}
    ours.bring_to_front()
    return figures | {
        "steps": len(steps),
        "median, ms": np.median(steps),
        "95th percentile, ms": np.percentile(steps, 95),
        "bare page, ms": yardstick,
        "95th percentile / bare": np.percentile(steps, 95) / yardstick,
    }


def time_dashboard(
    ours: Page, bare: Page, source: str, folder: Path
) -> dict[str, dict[str, float]]:
    """The drags on each page. The times of opening are printed."""
    times = {}
    with dashboard(source, env=os.environ | {"BZSL_DATA_DIR": str(folder)}) as (url, _):
        show({"opening": time_opening(ours, url)})
        for title, path in _PAGES.items():
            ours.goto(url + path)
            settle(ours)
            times[title] = time_host(ours, bare, _SLIDERS)
    return times


def time_notebook(ours: Page, bare: Page, source: str, folder: Path) -> dict[str, dict[str, float]]:
    """The drags of the widget in JupyterLab."""
    place = str(Path(source).resolve()) if Path(source).exists() else source
    cell = nbformat.v4.new_code_cell(_NOTEBOOK.format(source=place))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), folder / "drag.ipynb")
    with jupyter_lab(folder / "drag.ipynb") as address:
        run_notebook(ours, address)
        return {"Notebook": time_host(ours, bare, _SLIDERS)}


def time_handout(ours: Page, bare: Page, source: str, folder: Path) -> dict[str, dict[str, float]]:
    """The drags in a handout of two sliders. Its size and the time to write it are printed."""
    start, explorer = time.perf_counter(), Explorer(load_dataset(source))
    path = bzsl_app.write_handout(explorer, folder / "handout.html", sliders=_HANDOUT_SLIDERS)
    show({"handout": {"written, s": time.perf_counter() - start, "MB": path.stat().st_size / 1e6}})
    ours.goto(path.as_uri())
    await_charts(ours)
    return {"Handout": time_host(ours, bare, _HANDOUT_SLIDERS)}


_HOSTS = {"dashboard": time_dashboard, "notebook": time_notebook, "handout": time_handout}


def main(source: str, *hosts: str) -> None:
    """Print the times of dragging in these hosts, or in all."""
    port, times = unused_port(), {}
    with running(bare_command(port), port), chromium() as browser:
        bare = browser.new_page(viewport=_WINDOW)
        bare.goto(f"http://127.0.0.1:{port}")
        settle(bare)
        time_bare_press(bare)  # Its first run after loading is slower than the rest.
        for host in hosts or _HOSTS:
            with TemporaryDirectory() as folder, browser.new_page(viewport=_WINDOW) as ours:
                times |= _HOSTS[host](ours, bare, source, Path(folder))
    show(times)


if __name__ == "__main__":
    main(*sys.argv[1:])
