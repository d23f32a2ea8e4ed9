"""What a lesson is made of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

from bzsl_core import Dataset, Params, load_dataset
from bzsl_core.evaluation import Caches, Evaluator
from bzsl_core.params import PARAMETERS

from ..figures.chart import Chart

#: Each control's value, by key.
State: TypeAlias = Mapping[str, Any]

CACHES = Caches(256 * 2**20)


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    stops: Sequence[float]
    default: float


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    options: Mapping[str, str]
    default: str


@dataclass(frozen=True)
class Picks:
    key: str
    label: str
    options: Sequence[str]
    default: tuple[str, ...]


@dataclass(frozen=True)
class Scene:
    chart: Chart
    facts: Mapping[str, object]  # for the {fields} in the answer
    data: Dataset
    params: Params
    page: str  # of the full dashboard, that shows the same
    link: Mapping[str, str] = field(default_factory=dict)  # more of that page's state
    scrubbed: str = ""  # the key of the control that the chart's frames run along
    unseen_labels: bool = False
    variant: str = ""  # takes the prose from <lesson>-<variant>.md


@dataclass(frozen=True)
class Lesson:
    name: str
    controls: Callable[[State], Sequence[Slider | Choice | Picks]]  # given the values so far
    stage: Callable[[State], Scene]

    def scene(self, **changes: Any) -> Scene:
        """At the controls' defaults, but for `changes`."""
        return self.stage({c.key: c.default for c in self.controls(changes)} | changes)

    def prose(self, variant: str = "") -> dict[str, str]:
        """The sections of the Markdown file by heading, with "title" and "intro" before them."""
        text = read_markdown(f"{self.name}-{variant}" if variant else self.name)
        head, *sections = re.split(r"^## ", text, flags=re.MULTILINE)
        title, _, intro = head.removeprefix("# ").partition("\n")
        parts = {name: body.strip() for name, _, body in (s.partition("\n") for s in sections)}
        return {"title": title, "intro": intro.strip(), **parts}


@cache
def read_markdown(name: str) -> str:
    return (files(__package__) / f"{name}.md").read_text("utf-8")


def parameter_slider(name: str, default: float, stops: Sequence[float] = ()) -> Slider:
    parameter = PARAMETERS[name]
    label = f"**{parameter.symbol}** {parameter.help}"
    return Slider(name, label, stops or parameter.stops, default)


@cache
def built_in(name: str) -> Dataset:
    return load_dataset(name)


def evaluator_of(data: Dataset) -> Evaluator:
    return Evaluator(data, "auto", CACHES)
