"""Thirty visitors on one server, three of them tuning: python -m benchmarks.classroom DATA

Visitors speak Streamlit's own protocol on loopback, since thirty browsers would starve the server.
Every score that they are shown is checked against the core afterwards.
"""

import asyncio
import os
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from bzsl_app.state.link import Setting, setting_link
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.inspection.sweeps import stops
from bzsl_core.metrics.scores import by_letter
from bzsl_core.params.fields import as_text

from .driver import dashboard
from .measure import show

_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")
_SECONDS_BETWEEN_MOVES = 6  # on average
_CHANCE_OF_ANOTHER_SLIDER = 0.2
_SEARCHES = ("", "prototypes=1", "search_pca=1")


@dataclass
class Log:
    delays: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    shown: list[tuple[Params, list[str]]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    places: set[str] = field(default_factory=set)
    searches: int = 0


async def run_page(
    socket: ClientConnection, log: Log, page: str, query: str = "", **widget: Any
) -> dict[str, list[Any]]:
    """Ask for a run, and return its elements by kind."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    if widget:
        request.rerun_script.widget_states.widgets.add(**widget)
    await socket.send(request.SerializeToString())
    elements = defaultdict(list)
    while True:
        message = ForwardMsg.FromString(await socket.recv())
        if kind := message.delta.new_element.WhichOneof("type"):
            elements[kind].append(getattr(message.delta.new_element, kind))
        if message.WhichOneof("type") == "script_finished" and not message.script_finished:
            log.errors += [each.message for each in elements["exception"]]
            log.errors += [each.body for each in elements["alert"] if each.format == each.ERROR]
            return elements


async def slide(socket: ClientConnection, log: Log, seed: int, moves: int, pid: int) -> None:
    rng = np.random.default_rng(seed)
    params, query = Params(), urlencode(setting_link(Setting(Params())))
    sliders = (await run_page(socket, log, "explore", query))["slider"]
    ids = dict(zip(_SLIDERS, (each.id for each in sliders), strict=True))
    name = rng.choice(_SLIDERS)
    for _ in range(moves):
        await asyncio.sleep(rng.exponential(_SECONDS_BETWEEN_MOVES))
        name = str(rng.choice(_SLIDERS) if rng.random() < _CHANCE_OF_ANOTHER_SLIDER else name)
        values = stops(name, 6)
        position = values.index(getattr(params, name)) + rng.choice([-2, -1, 1, 2])
        value = values[position % len(values)]
        params, start = params.replace(**{name: value}), time.perf_counter()
        state = {"data": [as_text(value)]}
        page = await run_page(socket, log, "explore", id=ids[name], string_array_value=state)
        log.delays.append(time.perf_counter() - start)
        log.megabytes.append(psutil.Process(pid).memory_info().rss / 2**20)
        log.shown.append((params, [metric.body for metric in page["metric"]]))


async def search(socket: ClientConnection, log: Log, query: str) -> None:
    buttons = (await run_page(socket, log, "tune", query))["button"]
    start = next(each.id for each in buttons if each.label.startswith("Search"))
    page = await run_page(socket, log, "tune", id=start, trigger_value=True)
    while not any(each.label.startswith("Apply") for each in page["button"]) and not log.errors:
        log.places |= {each.text for each in page["progress"] if "queue" in each.text}
        await asyncio.sleep(2)
        page = await run_page(socket, log, "tune")
    log.searches += 1


async def run_class(url: str, pid: int, visitors: int, moves: int) -> Log:
    log, address = Log(), url.replace("http", "ws") + "/_stcore/stream"

    async def visit(number: int) -> None:
        async with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
            if number < len(_SEARCHES):
                await search(socket, log, _SEARCHES[number])
            await slide(socket, log, number, moves, pid)

    await asyncio.gather(*map(visit, range(visitors)))
    return log


def main(source: str, visitors: int = 30, moves: int = 34) -> None:
    with (
        TemporaryDirectory() as cache,
        dashboard(source, env=os.environ | {"BZSL_CACHE_DIR": cache}) as (url, pid),
    ):
        log = asyncio.run(run_class(url, pid, visitors, moves))
    evaluate = Explorer(load_dataset(source)).evaluate
    wrong = sum(
        shown != [f"{score:.1f}" for score in by_letter(evaluate(params)).values()]
        for params, shown in log.shown
    )
    figures = {"moves": len(log.delays), "wrong scores": wrong, "errors": len(log.errors)}
    figures["searches finished"] = log.searches
    figures |= {f"delay p{q}, s": np.percentile(log.delays, q) for q in (50, 95)}
    for number, fifth in enumerate(np.array_split(log.megabytes, 5), 1):
        figures[f"MB, fifth {number}"] = fifth.max()
    show({"classroom": figures})
    print(*sorted(log.places), *set(log.errors), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
