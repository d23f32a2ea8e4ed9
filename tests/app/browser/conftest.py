import os
import shutil
import sys
from contextlib import ExitStack

import pytest

from benchmarks.driver import chromium, chromium_path, running, unused_port
from tests.app.browser.visitor import Visitor


class Server:
    """`bzsl serve` on loopback, with a cache and kept work of its own, and its visitors."""

    def __init__(self, browser, folder, arguments=(), env=None):
        self.port, self.kept = unused_port(), folder / "kept"
        self.url = f"http://127.0.0.1:{self.port}"
        self._browser, self._arguments, self._visitors = browser, arguments, []
        self._env = os.environ | {"BZSL_MIRROR": "unreachable://"}
        self._env |= {"BZSL_CACHE_DIR": str(folder / "cache"), "BZSL_DATA_DIR": str(self.kept)}
        self._env |= env or {}
        self._running = ExitStack()

    def start(self):
        command = [sys.executable, "-m", "bzsl_app.cli", "serve", *map(str, self._arguments)]
        command += ["--no-browser", f"--port={self.port}"]
        self.process = self._running.enter_context(running(command, self.port, env=self._env))
        return self

    def stop(self):
        self._running.close()

    def restart(self):
        """Kills the server, with no time to tidy up. Open pages need a `reload`."""
        self.process.kill()
        self.process.wait()
        self.stop()
        return self.start()

    def visit(self, path="", **options):
        """Opens a path in a new browser context, which is to say as a new visitor."""
        options = {"viewport": {"width": 1280, "height": 720}} | options
        self._visitors.append(Visitor(self._browser.new_context(**options).new_page(), self.url))
        return self._visitors[-1].go(path)

    def see_off(self):
        """Closes every visitor's browser, and checks that nothing went wrong in it."""
        visitors, self._visitors = self._visitors, []
        for visitor in visitors:
            visitor.page.context.close()
        assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture(scope="session")
def browser():
    if not chromium_path() and not os.environ.get("BZSL_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not on the path; install it, or set CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def shared_server(browser, tmp_path_factory):
    started = Server(browser, tmp_path_factory.mktemp("server"), ["letters"]).start()
    yield started
    started.stop()


@pytest.fixture(scope="session")
def server(shared_server):
    return shared_server.url


@pytest.fixture
def visit(shared_server):
    """Opens a path on a local server that has kept nothing from other tests."""
    shutil.rmtree(shared_server.kept, ignore_errors=True)
    yield shared_server.visit
    shared_server.see_off()


@pytest.fixture
def own_server(browser, tmp_path_factory):
    """Starts a server for one test, with these arguments of `bzsl serve`."""
    with ExitStack() as stack:

        def start(*arguments, hosted=False, env=None):
            arguments = [*arguments, "--hosted"] if hosted else arguments
            started = Server(browser, tmp_path_factory.mktemp("server"), arguments, env).start()
            stack.callback(started.stop)
            stack.callback(started.see_off)
            return started

        yield start
