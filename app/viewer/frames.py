"""Frames on demand: how a server or a kernel answers the viewer's questions. See viewer.js."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

from bzsl_core import Explorer, InputError, Params
from bzsl_core.params import PARAMETERS, moved

from ..figures.chart import Chart
from ..figures.scores import Scores

#: The value of every slider on the page, by name.
Values: TypeAlias = Mapping[str, float]
#: A frame, as the browser is sent it: texts, of which those that repeat between stops go once.
Parts: TypeAlias = list[str]

_TURN_SECONDS = 0.08
_COSTLY_SECONDS = 1.0  # Stops that take longer than this are not filled unasked.


class Prose(NamedTuple):
    """A piece of HTML, in which users' text has been escaped."""

    html: str

    def parts(self) -> Parts:
        """The frame."""
        return [self.html]


#: What a display can show.
Content: TypeAlias = Chart | Scores | Prose
Shown = TypeVar("Shown", bound=Content)


@dataclass(frozen=True)
class LiveView(Generic[Shown]):
    """A chart, table or score as a function of the sliders' values.

    `at`, `is_quick` and `key` are given those values and the name of the slider being moved. In
    the dashboard they run in another thread, so they may use neither Streamlit nor the session.
    """

    at: Callable[[Values, str], Shown]
    #: All else that `at` depends on. While it stays the same, the browser keeps its frames.
    subject: object
    is_quick: Callable[[Values, str], bool] = lambda values, along: True
    #: Tells apart what `at` gives for one subject. With it, the server keeps the frames too.
    key: Callable[[Values, str], Hashable] | None = None
    #: The only sliders that it depends on, or None for all.
    sliders: tuple[str, ...] | None = None

    def parts_at(self, values: Values, along: str) -> Parts:
        """The frame at these values."""
        return self.at(values, along).parts()


def following(
    explorer: Explorer,
    params: Params,
    rows: str,
    at: Callable[[Params, str], Shown],
    subject: object,
) -> LiveView[Shown]:
    """For a function of the setting that the sliders make of `params`."""
    setting = partial(params_at, params)
    return LiveView(
        lambda values, along: at(setting(values, along), along),
        subject,
        lambda values, along: explorer.is_quick(setting(values, along), rows),
    )


def params_at(params: Params, values: Values, along: str) -> Params:
    """`params` with its sliders at these values, among which may be those of a page's own.

    A slider that is left alone changes nothing, so an explicit m outlasts moves of all but m/D.
    """
    for name, value in values.items():
        if name in PARAMETERS and (name == along or value != getattr(params, name)):
            params = moved(params, name, value)
    return params


@dataclass(eq=False)
class Source:
    """One display's frames, as the browser reaches them."""

    at: Callable[[Values, str], Parts]
    is_quick: Callable[[Values, str], bool]
    stops: Mapping[str, Sequence[float]]  # of each slider
    seconds: float = 0.0  # the processor time of the last quick stop


@dataclass(frozen=True)
class Question:
    """A request for some stops of one slider, most wanted first, with the others at `values`."""

    source: Source
    values: dict[str, float]
    along: str
    stops: list[float]
    urgency: str  # "idle", "near" (hovered or focused) or "held"

    @classmethod
    def read(cls, given: Any, offered: Mapping[str, object]) -> Self | None:
        """The browser's question, or None unless it names a source and stops that were offered."""
        try:
            source, along = offered[given["source"]], given["along"]
            if not isinstance(source, Source):
                return None
            # Going through `index` also gives each number the type that its slider has.
            values = {
                name: stops[stops.index(given["values"][name])]
                for name, stops in source.stops.items()
            }
            own = source.stops[along]
            stops = [own[own.index(stop)] for stop in dict.fromkeys(given["stops"]) if stop in own]
            return cls(source, values, along, stops, given["urgency"])
        except (ValueError, LookupError, TypeError):
            return None

    def quick_answer(self, must_yield: Callable[[], bool] = lambda: False) -> dict[str, Any]:
        """As many of the stops that need no long wait as fit in one short turn, if there are any.

        In an answer, `frames` pairs each stop with positions in `parts`, or with None if the model
        refuses it. The browser asks again for the rest.
        """
        frames: dict[float, Parts | None] = {}
        stops, deadline = self._quick_stops(), time.monotonic() + _TURN_SECONDS
        for stop in stops:
            start = time.thread_time()
            frames[stop] = self._frame(stop)
            self.source.seconds = time.thread_time() - start
            if time.monotonic() > deadline or must_yield():
                break
        return answer_of(frames)

    def slow_answer(self) -> dict[str, Any]:
        """The most wanted stop, however long it takes. That is only for a slider that is held."""
        return answer_of({stop: self._frame(stop) for stop in self.stops[:1]})

    def _quick_stops(self) -> list[float]:
        """The stops that can be filled without a long wait."""
        if self.urgency == "idle" and self.source.seconds > _COSTLY_SECONDS:
            return []
        try:
            return [stop for stop in self.stops if self.source.is_quick(*self._place(stop))]
        except InputError:
            return []

    def _frame(self, stop: float) -> Parts | None:
        """The frame at one stop, or None if it is refused. Letting go there shows the message."""
        try:
            return self.source.at(*self._place(stop))
        except InputError:
            return None

    def _place(self, stop: float) -> tuple[Values, str]:
        """The arguments of the source's functions at one stop."""
        return self.values | {self.along: stop}, self.along


class PartList:
    """The parts of many frames, each held once."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}

    def add(self, frame: Parts | None) -> list[int] | None:
        """Take in a frame, and return it as positions in `parts`."""
        if frame is None:
            return None
        return [self._places.setdefault(part, len(self._places)) for part in frame]

    @property
    def parts(self) -> list[str]:
        """In the order in which they first came."""
        return list(self._places)


def answer_of(frames: Mapping[float, Parts | None]) -> dict[str, Any]:
    """Some stops' frames, as the viewer's `Answer`."""
    held = PartList()
    places = [(stop, held.add(frame)) for stop, frame in frames.items()]
    return {"parts": held.parts, "frames": places}
