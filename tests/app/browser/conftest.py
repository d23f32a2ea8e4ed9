import os
import shutil
import sys
from collections import defaultdict
from contextlib import ExitStack
from functools import cache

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
        self._contexts, self._spare_contexts = {}, defaultdict(list)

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

    def visit(self, path="", viewport=None, fills_idle=False, **options):
        """Opens a path as a new visitor. `options` are those of Playwright's browser contexts."""
        spare = self._spare_contexts[repr(options)]
        context = spare.pop() if spare else self._browser.new_context(**options)
        self._contexts[context] = spare
        page = context.new_page()
        page.set_viewport_size(viewport or {"width": 1280, "height": 720})
        self._visitors.append(Visitor(page, self.url, fills_idle))
        return self._visitors[-1].go(path)

    def second_tab(self, visitor, path=None):
        """Another tab of a visitor's browser, at the same address unless `path` is given."""
        page = visitor.page.context.new_page()
        page.set_viewport_size(visitor.page.viewport_size)
        self._visitors.append(Visitor(page, self.url))
        return self._visitors[-1].go(visitor.page.url if path is None else path)

    def see_off(self):
        """Closes every visitor's tabs, and checks that nothing went wrong in them.

        A browser forgets all but its cache of Streamlit's scripts, and serves the next visitor.
        """
        visitors, self._visitors = self._visitors, []
        while self._contexts:
            context, spare = self._contexts.popitem()
            if context.pages:
                chromium = context.new_cdp_session(context.pages[0])
                forgotten = {"origin": self.url, "storageTypes": "cookies,local_storage"}
                chromium.send("Storage.clearDataForOrigin", forgotten)
                for page in context.pages:
                    page.close()
                spare.append(context)
        assert [fault for visitor in visitors for fault in visitor.faults] == []

    def close(self):
        self.stop()
        for spare in self._spare_contexts.values():
            while spare:
                spare.pop().close()


@pytest.fixture(scope="session")
def browser():
    if not chromium_path() and not os.environ.get("BZSL_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not on the path; install it, or set CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def running_servers(browser, tmp_path_factory):
    """Gives the session's one server for these arguments of `bzsl serve`."""
    with ExitStack() as stack:

        @cache
        def start(*arguments):
            started = Server(browser, tmp_path_factory.mktemp("server"), arguments).start()
            stack.callback(started.close)
            return started

        yield start


@pytest.fixture
def shared(running_servers):
    """Gives a server that other tests use too. It has their caches, but none of their kept work."""
    with ExitStack() as stack:

        @cache
        def borrow(*arguments):
            server = running_servers(*arguments)
            shutil.rmtree(server.kept, ignore_errors=True)
            stack.callback(server.see_off)
            return server

        yield borrow


@pytest.fixture
def visit(shared):
    """Opens a path on a local server of `letters`."""
    return shared("letters").visit


@pytest.fixture
def own_server(browser, tmp_path_factory):
    """Starts a server for one test, which may restart it or needs its caches empty."""
    with ExitStack() as stack:

        def start(*arguments, hosted=False, env=None):
            arguments = [*arguments, "--hosted"] if hosted else arguments
            started = Server(browser, tmp_path_factory.mktemp("server"), arguments, env).start()
            stack.callback(started.close)
            stack.callback(started.see_off)
            return started

        yield start
