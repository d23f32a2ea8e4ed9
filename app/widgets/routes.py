"""What our components ask the server for, outside Streamlit's runs."""

import time
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bzsl_core import InputError

from ..hosting.traffic import TRAFFIC
from .live import OFFERED, Download, Source, Tooltips

_TURN_SECONDS = 0.08
_COSTLY_SECONDS = 1.0  # Stops that take longer than this are not filled unasked.
_PRIVATE = {"cache-control": "no-store"}  # No proxy may keep one visitor's answer.
_SCRIPTS = {
    file.name: file.read_bytes()
    for file in files(__package__).iterdir()
    if file.name.endswith(".js")
}


@dataclass(frozen=True)
class Ask:
    """A request for some stops of one slider, most wanted first, with the others at `values`."""

    source: Source
    values: dict[str, float]
    along: str
    stops: list[float]
    urgency: str  # "idle", "near" (hovered or focused) or "held"

    def at(self, stop: float) -> tuple[dict[str, float], str]:
        """The arguments of the source's functions at one stop."""
        return self.values | {self.along: stop}, self.along


def read_ask(text: str) -> Ask | None:
    """The request, or None unless it names a source and stops that a page has offered."""
    try:
        given = orjson.loads(text)
        source, along = OFFERED[given["source"]], given["along"]
        if not isinstance(source, Source):
            return None
        # Going through `index` also gives each number the type that its slider has.
        values = {
            name: stops[stops.index(given["values"][name])] for name, stops in source.stops.items()
        }
        own = source.stops[along]
        stops = [own[own.index(stop)] for stop in dict.fromkeys(given["stops"]) if stop in own]
        return Ask(source, values, along, stops, given["urgency"])
    except (ValueError, LookupError, TypeError):
        return None


def quick_stops(ask: Ask) -> list[float]:
    """The stops that can be filled without a long wait."""
    if ask.urgency == "idle" and ask.source.seconds > _COSTLY_SECONDS:
        return []
    try:
        return [stop for stop in ask.stops if ask.source.is_quick(*ask.at(stop))]
    except InputError:
        return []


def fill(ask: Ask, stops: list[float], lane: str) -> dict[str, Any]:
    """As many stops as fit in one turn, and at least one.

    `frames` pairs each stop with positions in `parts`, or with None if the model refuses it.
    """
    deadline = time.monotonic() + _TURN_SECONDS
    places: dict[str, int] = {}
    frames: list[tuple[float, list[int] | None]] = []
    for stop in stops:
        start = time.thread_time()
        try:
            parts = ask.source.at(*ask.at(stop))
            frames.append((stop, [places.setdefault(part, len(places)) for part in parts]))
        except InputError:
            frames.append((stop, None))  # Letting go there shows the message.
        if lane != "slow":
            ask.source.seconds = time.thread_time() - start
        if time.monotonic() > deadline or TRAFFIC.must_yield(lane):
            break
    return {"parts": list(places), "frames": frames}


async def _stops(request: Request) -> Response:
    """Answer an Ask. With no frames in the answer, the browser asks again later."""
    answer: dict[str, Any] = {"parts": [], "frames": []}
    if (ask := read_ask(request.query_params.get("ask", ""))) is None:
        return _json(answer)
    lane = "idle" if ask.urgency == "idle" else "urgent"
    async with TRAFFIC.turn(lane):
        stops = await run_in_threadpool(quick_stops, ask)
        if stops:
            answer = await run_in_threadpool(fill, ask, stops, lane)
    if not stops and ask.urgency == "held":
        async with TRAFFIC.turn("slow"):
            answer = await run_in_threadpool(fill, ask, ask.stops[:1], "slow")
    return _json(answer)


def _tooltip(request: Request) -> Response:
    """The photo or text behind a point of a chart, or null."""
    tooltips = OFFERED.get(request.path_params["name"])
    try:
        point = orjson.loads(request.query_params.get("point", ""))
    except ValueError:
        return _json(None)
    return _json(tooltips.at(point) if isinstance(tooltips, Tooltips) else None)


def _csv(request: Request) -> Response:
    """The numbers of a chart. The byte order mark tells Excel that they are in UTF-8."""
    download = OFFERED.get(request.path_params["name"])
    if not isinstance(download, Download):
        return Response(status_code=404)
    return Response(download.text().encode("utf-8-sig"), media_type="text/csv", headers=_PRIVATE)


async def _script(request: Request) -> Response:
    """One of this folder's JavaScript modules. None is cached, so versions never mix."""
    if (script := _SCRIPTS.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    return Response(script, media_type="text/javascript", headers={"cache-control": "no-cache"})


def _json(value: object) -> Response:
    """An answer for one visitor."""
    return Response(orjson.dumps(value), media_type="application/json", headers=_PRIVATE)


ROUTES = (
    Route("/bzsl/stops", _stops),
    Route("/bzsl/tooltips/{name}", _tooltip),
    Route("/bzsl/csv/{name}", _csv),
    Route("/bzsl/widgets/{name}", _script),
)
