"""Start a server on loopback and drive it in Chromium. The browser tests use this too."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Locator, Page, WebSocket, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_START_SECONDS = 120
_PATIENCE_MILLISECONDS = 180_000
_PLACE_OF_STOP = """(range, position) => {
    const { left, width } = range.previousSibling.getBoundingClientRect();
    const { top, height } = range.getBoundingClientRect();
    return [left + (width * position) / range.max, top + 0.7 * height];
}"""
_PLACE_OF_POINT = """async (plot, [x, y]) => {
    const axes = (await import("/bzsl/viewer.js")).axesOf(plot);
    return { x: axes.x.pixel(x), y: axes.y.pixel(y) };
}"""
_QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_HAS_KERNEL = """() =>
    window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"""
_IS_DRAWN = """() => document.querySelector('.bzsl-chart, .bzsl-prose')
    && !document.querySelector('.bzsl-slider[data-unanswered]')
    && [...document.querySelectorAll('.bzsl-plot')].every((plot) => plot.data)"""
#: Components draw a few tasks after their run has ended, so this first lets the browser catch up.
_IS_SETTLED = """async () => {
    const isBusy = () =>
        document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
        || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
        || document.querySelector('[data-testid=stSkeleton]')
        || document.querySelector('.bzsl-slider[data-unanswered]')
        || [...document.querySelectorAll('[data-testid^=stBidiComponent]')]
            .some((component) => !component.querySelector('[class^=bzsl-]'))
        || document.querySelector('[data-testid=stDataFrame]:not(:has(th))')?.checkVisibility()
        || [...document.querySelectorAll('.bzsl-plot')].some((plot) => !plot.data);
    for (let frame = 0; frame < 3; frame++) {
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        if (isBusy()) return false;
    }
    return true;
}"""


class RunCounter:
    """Counts the runs that Streamlit has begun for a page, from the messages between the two.

    A page looks idle from a click until its run begins. Make this before the page is opened.
    """

    def __init__(self, page: Page) -> None:
        self.begun = 0
        self._awaited = 0  # the number of the run that answers the last request
        page.on("websocket", self._listen)

    @property
    def is_waiting(self) -> bool:
        """Whether the page has asked for a run that has not begun."""
        return self.begun < self._awaited

    def _listen(self, connection: WebSocket) -> None:
        if connection.url.endswith("/_stcore/stream"):
            connection.on("framesent", self._sent)
            connection.on("framereceived", self._received)

    def _sent(self, frame: Any) -> None:
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._awaited = self.begun + 1

    def _received(self, frame: Any) -> None:
        self.begun += ForwardMsg.FromString(frame).HasField("new_session")


def chromium_path() -> str | None:
    """The browser that CHROMIUM names, or else one on the path."""
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """A browser that is closed afterwards."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET_FLAGS)
        yield browser
        browser.close()


def unused_port() -> int:
    """A port on loopback that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command: Sequence[str], port: int, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Yields once the command listens on the port, and ends it afterwards."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.1)
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()


def _is_listening(port: int) -> bool:
    """Whether something accepts connections on this port of loopback."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dashboard(*arguments: str, **options: Any) -> Iterator[tuple[str, int]]:
    """The address and the process id of `bzsl serve`."""
    port = unused_port()
    command = [sys.executable, "-m", "bzsl_app.cli", "serve", *arguments, "--no-browser"]
    with running([*command, f"--port={port}"], port, **options) as process:
        yield f"http://127.0.0.1:{port}", process.pid


@contextmanager
def jupyter_lab(notebook: Path) -> Iterator[str]:
    """The address at which a JupyterLab of its own opens this notebook."""
    port, token = unused_port(), secrets.token_hex(16)
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1",
        f"--port={port}", "--log-level=ERROR", "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
    ]  # fmt: skip
    with TemporaryDirectory() as own:
        kinds = ("JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME", "JUPYTERLAB_WORKSPACES")
        env = os.environ | {f"{kind}_DIR": own for kind in kinds} | {"JUPYTER_TOKEN": token}
        with running(command, port, env=env, cwd=notebook.parent):
            yield f"http://127.0.0.1:{port}/doc/tree/{notebook.name}?token={token}"


def run_notebook(page: Page, address: str) -> None:
    """Open a notebook in JupyterLab, run all its cells, and wait for its widget's charts."""
    page.goto(address, timeout=_PATIENCE_MILLISECONDS)
    page.wait_for_function(_HAS_KERNEL, timeout=_PATIENCE_MILLISECONDS, polling=100)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    await_charts(page)


def await_charts(page: Page) -> None:
    """Outside the dashboard, wait until every move has been answered and every chart is drawn."""
    page.wait_for_function(_IS_DRAWN, timeout=_PATIENCE_MILLISECONDS, polling=25)


def settle(page: Page, runs: RunCounter | None = None) -> None:
    """Wait until every run that `runs` has seen asked for has ended, and every chart is drawn."""
    deadline = time.monotonic() + _PATIENCE_MILLISECONDS / 1000
    while True:
        is_answered, begun = not (runs and runs.is_waiting), runs and runs.begun
        is_settled = page.evaluate(_IS_SETTLED) and is_answered
        if is_settled and not (runs and (runs.is_waiting or runs.begun != begun)):
            return
        if time.monotonic() > deadline:
            raise TimeoutError(f"{page.url} did not settle")
        page.wait_for_timeout(25)


def slider(page: Page, name: str) -> Locator:
    """The handle of the slider for this field of Params, or this key of the link."""
    return page.locator(_slider_at(name)).get_by_role("slider")


def scores(page: Page) -> list[str]:
    """U, S, H and A as they are shown; "…" while they are pending."""
    return page.locator(".bzsl-score output").all_inner_texts()


def type_value(page: Page, name: str, text: str) -> None:
    """Type a value into a slider's box."""
    box = page.locator(_slider_at(name)).get_by_role("textbox")
    box.fill(text)
    box.press("Enter")


def await_stops(page: Page, name: str) -> None:
    """Point at a slider, and wait until the scores and charts of all its stops have arrived."""
    slider(page, name).hover()
    page.locator(f"{_slider_at(name)}[data-ready]").wait_for(timeout=_PATIENCE_MILLISECONDS)


def hold(page: Page, name: str) -> None:
    """Press the mouse on a slider's handle. `page.mouse.up()` lets go."""
    slider(page, name).scroll_into_view_if_needed()
    drag_to(page, name, int(slider(page, name).input_value()))
    page.mouse.down()


def drag_to(page: Page, name: str, position: int) -> None:
    """Move the mouse to one of a slider's stops, counted from 0."""
    page.mouse.move(*place_of_stop(page, name, position))


def place_of_stop(page: Page, name: str, position: float) -> list[float]:
    """The x and y in the window of one of a slider's stops, counted from 0."""
    return slider(page, name).evaluate(_PLACE_OF_STOP, position)


def place_of(plot: Locator, x: float | str, y: float | str) -> dict[str, float]:
    """Where a point of a chart's data lies, in pixels from its corner, in the dashboard.

    On an axis of categories, a string is a category's name and a number is a position.
    """
    return plot.evaluate(_PLACE_OF_POINT, [x, y])


def _slider_at(name: str) -> str:
    """The selector of a slider, in any of the viewer's hosts."""
    return f'[data-slider="{name}"]'
