"""What our components ask the server for, outside Streamlit's runs."""

from typing import Any

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..hosting.scheduler import SCHEDULER
from ..viewer.assets import script
from ..viewer.frames import Question, answer_of
from .live import COMPONENTS, OFFERED


async def _stops(request: Request) -> Response:
    """Answer the viewer's question, when the scheduler gives it a turn."""
    if (question := Question.read(_parameter(request, "ask"), OFFERED)) is None:
        return _json(answer_of({}))
    priority = "idle" if question.urgency == "idle" else "urgent"
    async with SCHEDULER.turn(priority):
        answer = await run_in_threadpool(
            question.quick_answer, lambda: SCHEDULER.must_yield(priority)
        )
    if not answer["frames"] and question.urgency == "held":
        async with SCHEDULER.turn("slow"):
            answer = await run_in_threadpool(question.slow_answer)
    return _json(answer)


def _look_up(request: Request) -> Response:
    """What an offered function gives for a value, such as the text behind a point; or null."""
    function = OFFERED.get(request.path_params["name"])
    return _json(function(_parameter(request, "value")) if callable(function) else None)


async def _script(request: Request) -> Response:
    """The viewer and its components. It is not cached, so that it always suits the server."""
    fresh = {"cache-control": "no-cache"}
    return Response(script(COMPONENTS), media_type="text/javascript", headers=fresh)


def _parameter(request: Request, name: str) -> Any:
    """A parameter of the query, read as JSON; None if it is missing or is no JSON."""
    try:
        return orjson.loads(request.query_params.get(name, ""))
    except ValueError:
        return None


def _json(value: object) -> Response:
    """An answer for one visitor, which no proxy may keep."""
    private = {"cache-control": "no-store"}
    return Response(orjson.dumps(value), media_type="application/json", headers=private)


ROUTES = (
    Route("/bzsl/stops", _stops),
    Route("/bzsl/look-up/{name}", _look_up),
    Route("/bzsl/viewer.js", _script),
)
