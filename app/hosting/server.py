"""The web server: Streamlit with our own settings and routes, and the visitor's cookie."""

import asyncio
import ctypes
import gc
import math
import os
import platform
import re
import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import streamlit as st
import streamlit.config
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bzsl_core.io import MAX_UPLOAD_MB

from .host import Host

_BROWSER_DELAY_SECONDS = 0.1
_SECONDS_BETWEEN_TRIMS = 20

#: By this cookie a browser is known again after a reload. It never appears in a link.
_COOKIE = "bzsl_visitor"
_TOKEN = re.compile(r"[0-9a-f]{64}")
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow

_CONFIG: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.disableDataExport": True,  # Our own downloads keep users' text from being formulas.
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,  # It would look up this machine's public address.
    "logger.level": "warning",
    "runner.postScriptGC": False,  # A full collection costs more than a slider move.
    "server.fileWatcherType": "none",
    "server.headless": True,  # No email prompt; we open the browser ourselves.
    "server.maxUploadSize": MAX_UPLOAD_MB,
    "theme.baseFontSize": 15,
    "theme.light.primaryColor": "#5b4bb7",
    "theme.dark.primaryColor": "#8f82e0",
}


@dataclass(frozen=True)
class Site:
    """What a server shows: the function that draws one run, and the path of the root's page."""

    show: Callable[[Host], None]
    root_page: str
    routes: Sequence[Route] = ()  # what the pages' components ask for over plain HTTP


def serve(host: Host, address: str, port: int, open_browser: bool, site: Site) -> None:
    """Show `site` at the address, and block until the server is stopped."""
    name = "localhost" if address in ("0.0.0.0", "::") else address
    url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        # What is loaded by now stays, and looking through it would halt every visitor for 0.3 s.
        gc.freeze()
        print(f"bzsl is at {url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            threading.Timer(_BROWSER_DELAY_SECONDS, webbrowser.open, [url]).start()
        trimming = asyncio.create_task(_keep_trimming())
        yield
        trimming.cancel()
        host.jobs.stop_all()

    def main() -> None:
        site.show(host)

    _ignore_users_configuration()
    config = _CONFIG | {"server.address": address, "server.port": port}
    config["browser.serverAddress"] = name
    if host.is_local:
        # Otherwise a web page could point a name of its own at loopback, and open local files.
        config["server.allowedHosts"] = list({"localhost", "127.0.0.1", "::1", address})
    if quota := host.store.quota:
        config["server.maxUploadSize"] = min(MAX_UPLOAD_MB, math.ceil(quota.visitor_mb))
    routes = [Route("/bzsl/plotly.min.js", _plotly_js), Route(f"/{site.root_page}", _to_root)]
    app = st.App(
        main,
        routes=[*routes, *site.routes],
        middleware=[Middleware(VisitorCookie)],
        lifespan=lifespan,
    )
    with suppress(KeyboardInterrupt):
        app.run(config=config)


def return_freed_memory() -> None:
    """Hand freed pages back to the system.

    glibc keeps a heap for each of many threads. What a cache evicts from one heap is of no use to
    the others, so without this the process outgrows its caches.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


async def _keep_trimming() -> None:
    """Return freed memory from time to time."""
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_TRIMS)
        await asyncio.to_thread(return_freed_memory)


def _ignore_users_configuration() -> None:
    """Keep settings that were meant for other Streamlit apps from breaking or opening this one."""
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    # No public switch does this, so pyproject.toml bounds Streamlit and test_hosting.py tries it.
    streamlit.config.get_config_files = lambda file_name: []


def _to_root(request: Request) -> RedirectResponse:
    """Streamlit serves its first page at the root alone, and not under the page's own path."""
    return RedirectResponse(f"/?{request.url.query}".removesuffix("?"))


def _plotly_js(request: Request) -> FileResponse:
    """From the installed package, so that charts work offline."""
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


def visitor_of(cookies: Mapping[str, str]) -> str:
    """The browser's token, or a new unguessable one if it sent none."""
    token = cookies.get(_COOKIE)
    return token if isinstance(token, str) and _TOKEN.fullmatch(token) else secrets.token_hex(32)


class VisitorCookie:
    """ASGI middleware that sets or renews the cookie whenever it serves the page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", _cookie_for(HTTPConnection(scope)))
                    # A proxy that kept this answer would hand one visitor's cookie to the next.
                    headers["cache-control"] = "no-store"
            await send(message)

        await self._app(scope, receive, send_with_cookie)


def _cookie_for(connection: HTTPConnection) -> str:
    """The value of the Set-Cookie header. Scripts cannot read the cookie."""
    parts = [f"{_COOKIE}={visitor_of(connection.cookies)}", f"Max-Age={_COOKIE_SECONDS}"]
    parts += ["Path=/", "HttpOnly", "SameSite=Lax"]
    if connection.url.scheme == "https":
        parts.append("Secure")
    return "; ".join(parts)
