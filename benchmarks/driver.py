"""Start a server on loopback and drive it in Chromium. The browser tests use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

_START_SECONDS = 120
_QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_IS_SETTLED = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = app?.dataset.testScriptState !== 'notRunning'
        || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
        || document.querySelector('[data-testid=stSkeleton]')
        || [...document.querySelectorAll('.bzsl-plot')].some((plot) => !plot.data);
    const now = performance.now();
    if (busy || window.calmSince === undefined) window.calmSince = now;
    return now - window.calmSince > 450;
}"""


def chromium_path() -> str | None:
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET_FLAGS)
        yield browser
        browser.close()


def unused_port() -> int:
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
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dashboard(*arguments: str, **options: Any) -> Iterator[tuple[str, int]]:
    """The address and the process id of `bzsl serve`."""
    port = unused_port()
    command = [sys.executable, "-m", "bzsl_app.cli", "serve", *arguments, "--no-browser"]
    with running([*command, f"--port={port}"], port, **options) as process:
        yield f"http://127.0.0.1:{port}", process.pid


def settle(page: Page) -> None:
    """Wait until the script has finished and every chart is drawn."""
    page.evaluate("delete window.calmSince")
    page.wait_for_function(_IS_SETTLED, timeout=180_000, polling=25)


def slider(page: Page, name: str) -> Locator:
    """The handle of the sidebar's slider for this field of Params."""
    return page.locator(f".st-key-{name}").get_by_role("slider")
