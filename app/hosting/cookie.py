"""The cookie by which a browser is known again after a reload. It never appears in a link."""

import re
import secrets
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAME = "bzsl_visitor"
_TOKEN = re.compile(r"[0-9a-f]{64}")
_LIFETIME_SECONDS = 400 * 24 * 3600  # the longest that browsers allow


def visitor_of(cookies: Mapping[str, str]) -> str:
    """The browser's token, or a new unguessable one if it sent none."""
    token = cookies.get(_NAME)
    return token if isinstance(token, str) and _TOKEN.fullmatch(token) else secrets.token_hex(32)


class VisitorCookie:
    """ASGI middleware that sets or renews the cookie whenever it serves the page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve one request."""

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
    parts = [f"{_NAME}={visitor_of(connection.cookies)}", f"Max-Age={_LIFETIME_SECONDS}"]
    parts += ["Path=/", "HttpOnly", "SameSite=Lax"]
    if connection.url.scheme == "https":
        parts.append("Secure")
    return "; ".join(parts)
