"""Thirty visitors on one server, three of them tuning: python -m benchmarks.classroom DATA

Visitors speak Streamlit's own protocol on loopback, since thirty browsers would starve the server.
Like a browser, each also asks, while idle, for the scores and charts at every stop that it lacks.
Every score that they are shown after a move is checked against the core afterwards. The server's
memory has levelled off if its peak in the last third of the moves is within 5% of the peak before.
"""

import asyncio
import json
import os
import time
from argparse import ArgumentParser
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from bzsl_app.state.link import Setting, setting_link
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.evaluation import DEFAULT_BUDGET
from bzsl_core.metrics import by_letter

from .driver import dashboard
from .measure import show

_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")
_MOST_NEIGHBORS = 5  # Each K has a table of its own, and a class keeps to the first few.
_SECONDS_BETWEEN_MOVES = 6  # on average
_CHANCE_OF_ANOTHER_SLIDER = 0.2
_SEARCHES = ("", "prototypes=1", "search_pca=1")
_LEVEL = 1.05
_HTTP = build_opener(ProxyHandler({}))

Page = dict[str, list[Any]]  # a run's elements, by kind


@dataclass
class Log:
    """What all the visitors met with."""

    delays: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    shown: list[tuple[Params, list[str]]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    places: set[str] = field(default_factory=set)
    searches: int = 0
    stops: int = 0
    ready: int = 0  # moves to a stop whose scores and charts had all arrived


async def run_page(
    socket: ClientConnection, log: Log, page: str, query: str = "", **widget: Any
) -> Page:
    """Ask for a run, and return its elements."""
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


def components(page: Page, name: str) -> list[dict[str, Any]]:
    """The data of each of our components of this name, with its widget's id."""
    found = [each for each in page["bidi_component"] if each.component_name == f"bzsl_{name}"]
    return [json.loads(each.json)[0] | {"id": each.id} for each in found]


class Stops:
    """The stops that one visitor has been sent, filed as a browser files them."""

    def __init__(self, url: str, log: Log) -> None:
        self._url, self._log = url, log
        self._rows: defaultdict[str, set[float]] = defaultdict(set)

    def has(self, page: Page, name: str, stop: float) -> bool:
        """Whether the scores and every chart at this stop have arrived."""
        return all(stop in self._row(display, name) for display in _displays(page))

    async def fill(self, page: Page, along: list[str], urgency: str) -> None:
        """Ask for these sliders' stops, nearest the handle first: the scores, then the charts."""
        sliders = {slider["name"]: slider for slider in components(page, "slider")}
        for display, name in product(_displays(page), along):
            row, stops = self._row(display, name), sliders[name]["stops"]
            here = stops.index(sliders[name]["value"])
            nearest_first = sorted(stops, key=lambda stop: abs(stops.index(stop) - here))
            ask = {key: display[key] for key in ("source", "values")}
            ask |= {"along": name, "urgency": urgency}
            while lacking := [stop for stop in nearest_first if stop not in row]:
                filled = await asyncio.to_thread(_stops_filled, self._url, ask | {"stops": lacking})
                if not filled:
                    break
                row.update(filled)
                self._log.stops += len(filled)

    def _row(self, display: dict[str, Any], name: str) -> set[float]:
        """A display's stops along one slider, with the others where they are."""
        return self._rows[json.dumps([display["source"], display["values"] | {name: None}])]


def _displays(page: Page) -> list[dict[str, Any]]:
    """The scores and the charts that follow the sliders."""
    found = [*components(page, "scores"), *components(page, "chart")]
    return [display for display in found if display["source"]]


def _stops_filled(url: str, ask: dict[str, Any]) -> list[float]:
    """Make one request, and return the stops that the server answered."""
    with _HTTP.open(f"{url}/bzsl/stops?{urlencode({'ask': json.dumps(ask)})}") as answer:
        return [stop for stop, _ in json.load(answer)["frames"]]


async def think(stops: Stops, log: Log, page: Page, near: str, seconds: float) -> None:
    """Wait before the next move, with the mouse on one slider, while the stops are filled."""
    others = [name for name in _SLIDERS if name != near]
    filling = [
        asyncio.create_task(stops.fill(page, [near], "near")),
        asyncio.create_task(stops.fill(page, others, "idle")),
    ]
    await asyncio.sleep(seconds)
    for task in filling:
        if not task.cancel() and task.exception():
            log.errors.append(repr(task.exception()))


async def slide(
    socket: ClientConnection, url: str, log: Log, seed: int, moves: int, pid: int
) -> None:
    """One visitor moves the sliders on Explore."""
    rng, params, stops = np.random.default_rng(seed), Params(), Stops(url, log)
    link = setting_link(Setting(params)) | {"rows": "test"}
    page = await run_page(socket, log, "explore", urlencode(link))
    sliders = {slider["name"]: slider for slider in components(page, "slider")}
    name = str(rng.choice(_SLIDERS))
    for serial in range(1, moves + 1):
        name = str(rng.choice(_SLIDERS)) if rng.random() < _CHANCE_OF_ANOTHER_SLIDER else name
        await think(stops, log, page, name, rng.exponential(_SECONDS_BETWEEN_MOVES))
        values = sliders[name]["stops"][: _MOST_NEIGHBORS if name == "n_neighbors" else None]
        position = values.index(getattr(params, name)) + rng.choice([-2, -1, 1, 2])
        value = values[position % len(values)]
        log.ready += stops.has(page, name, value)
        params, start = params.replace(**{name: value}), time.perf_counter()
        move = json.dumps({"move": {"value": value, "serial": serial}})
        page = await run_page(socket, log, "explore", id=sliders[name]["id"], json_value=move)
        log.delays.append(time.perf_counter() - start)
        log.megabytes.append(psutil.Process(pid).memory_info().rss / 2**20)
        [scores] = components(page, "scores")
        log.shown.append((params, json.loads(scores["parts"][0])["texts"]))


async def search(socket: ClientConnection, log: Log, query: str) -> None:
    """One visitor starts a search, and waits for it."""
    buttons = (await run_page(socket, log, "tune", f"tune=search&{query}"))["button"]
    start = next(each.id for each in buttons if each.label.startswith("Search"))
    page = await run_page(socket, log, "tune", id=start, trigger_value=True)
    while not any(each.label.startswith("Apply") for each in page["button"]) and not log.errors:
        log.places |= {each.text for each in page["progress"] if "queue" in each.text}
        await asyncio.sleep(2)
        page = await run_page(socket, log, "tune")
    log.searches += 1


async def run_class(url: str, pid: int, visitors: int, moves: int) -> Log:
    """All the visitors at once."""
    log, address = Log(), url.replace("http", "ws") + "/_stcore/stream"
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4 * visitors))

    async def visit(number: int) -> None:
        options = {"max_size": None, "ping_interval": None, "open_timeout": None}
        async with connect(address, proxy=None, **options) as socket:
            if number < len(_SEARCHES):
                await search(socket, log, _SEARCHES[number])
            await slide(socket, url, log, number, moves, pid)

    await asyncio.gather(*map(visit, range(visitors)))
    return log


def memory_bound(memory: int) -> int:
    """The megabytes that docs/kept-work.md allows a class on the served data, from `--memory`."""
    return 2 * memory + 1000


def main(source: str, visitors: int, moves: int, memory: int) -> None:
    """Hold the class on a shared server, and print the figures."""
    with TemporaryDirectory() as folder:
        own = {"BZSL_CACHE_DIR": f"{folder}/cache", "BZSL_DATA_DIR": f"{folder}/kept"}
        with dashboard(source, "--hosted", f"--memory={memory}", env=os.environ | own) as (
            url,
            pid,
        ):
            log = asyncio.run(run_class(url, pid, visitors, moves))
    evaluate = Explorer(load_dataset(source)).evaluate
    shown = np.array([texts for _, texts in log.shown], float)
    fresh = [by_letter(evaluate(params)).values() for params, _ in log.shown]
    gaps = np.abs(shown - [[round(float(score), 1) for score in each] for each in fresh]).max(1)
    figures = {"moves": len(log.delays), "errors": len(log.errors)}
    figures |= {"scores that differ": np.count_nonzero(gaps), "by at most": gaps.max()}
    figures |= {"searches finished": log.searches, "stops filled": log.stops}
    figures["moves to a stop that had arrived"] = log.ready
    figures |= {f"delay p{q}, s": np.percentile(log.delays, q) for q in (50, 95)}
    sixths = np.array_split(log.megabytes, min(6, len(log.megabytes)))
    peaks = [sixth.max() for sixth in sixths]
    figures |= {f"median MB, sixth {n}": np.median(sixth) for n, sixth in enumerate(sixths, 1)}
    figures |= {f"peak MB, sixth {n}": peak for n, peak in enumerate(peaks, 1)}
    show({"classroom": figures})
    has_levelled = max(peaks[-2:]) <= _LEVEL * max(peaks[:-2], default=0)
    bound = memory_bound(memory)
    print(f"Memory {'levelled off' if has_levelled else 'was still growing'}.")
    print(f"Its peak is {'within' if max(peaks) <= bound else 'over'} the bound of {bound:,} MB.")
    print(*sorted(log.places), *set(log.errors), sep="\n")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="DATA")
    parser.add_argument("visitors", nargs="?", type=int, default=30)
    parser.add_argument("moves", nargs="?", type=int, default=102, help="of each visitor")
    parser.add_argument("--memory", type=int, default=DEFAULT_BUDGET // 2**20, metavar="MB")
    main(**vars(parser.parse_args()))
