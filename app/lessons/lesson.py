"""What every lesson has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, ClassVar, Self, TypeAlias
from urllib.parse import parse_qsl, urlencode

from bzsl_core import Dataset, Explorer, InputError, Params, load_dataset
from bzsl_core.evaluation import Caches, Provenance
from bzsl_core.inspection import Curve
from bzsl_core.params import DEFAULTS, PARAMETERS

from ..figures.chart import Chart
from ..figures.scores import Mark, as_marks
from .controls import Control

#: Each control's value, by key.
State: TypeAlias = Mapping[str, Any]

#: Shared by every lesson and visitor.
CACHES = Caches(256 * 2**20)


class Lesson(ABC):
    """A lesson at one position of its controls. Nothing is computed until it is asked for."""

    name: ClassVar[str]  # in links, and of its Markdown file
    tab: ClassVar[str]  # a short title
    #: The keys of the controls that shape its own data, or None if its data is a built-in set.
    shaping: ClassVar[tuple[str, ...] | None] = None
    unseen_labels: ClassVar[bool] = False  # whether its figure uses any, whatever the setting
    rows: ClassVar[str] = "test"  # those that it scores, and on which its setting was chosen
    source: ClassVar[str]  # the built-in data set, unless it makes its own `data`
    base: ClassVar[Params] = DEFAULTS  # the setting, but for the fields that have a control
    opens: ClassVar[tuple[str, Mapping[str, str]]]  # its `destination`, if no control changes that

    def __init__(self, state: State) -> None:
        """`state` holds a value for each control."""
        self.state = state

    @staticmethod
    @abstractmethod
    def controls(state: State) -> Sequence[Control]:
        """The controls, given the values of those before them."""

    @property
    def data(self) -> Dataset:
        """What the lesson is about."""
        return built_in(self.source)

    @property
    def params(self) -> Params:
        """The setting on show."""
        return self.base.replace(**{k: v for k, v in self.state.items() if k in PARAMETERS})

    @property
    def destination(self) -> tuple[str, Mapping[str, str]]:
        """The dashboard's page for it, and keys of its link."""
        return self.opens

    @property
    def note(self) -> str:
        """How the dashboard will differ from the lesson, if it will."""
        return ""

    def curve(self, name: str) -> Curve:
        """The scores along one setting, which are kept wherever its own slider stands."""
        others = self.params.replace(**{name: getattr(DEFAULTS, name)})
        curve = _sweep(self.data, others, name, self.rows)
        return replace(curve, current=getattr(self.params, name))

    @abstractmethod
    def chart(self) -> Chart:
        """The figure. It is drawn for every stop of a slider that is dragged."""

    @abstractmethod
    def facts(self) -> Mapping[str, Any]:
        """The values of the {fields} in the answer."""

    @classmethod
    def scene(cls, **changes: Any) -> Self:
        """The lesson at its controls' defaults, but for `changes`."""
        return cls({control.key: control.default for control in cls.controls(changes)} | changes)

    @classmethod
    def from_query(cls, query: str) -> Self:
        """The lesson at the values in the query of a `spec`. Only a control's own stops pass."""
        changes = {}
        for key, text in parse_qsl(query, keep_blank_values=True):
            control = cls._shaping_controls().get(key)
            if control is None or (value := control.read(text)) is None:
                raise InputError(
                    f"The data of the lesson {cls.name} cannot have {key} = {text!r}. "
                    "Open it again from the Learn page."
                )
            changes[key] = value
        return cls.scene(**changes)

    @classmethod
    def _shaping_controls(cls) -> dict[str, Control]:
        """The controls that shape the data, by key."""
        return {c.key: c for c in cls.controls({}) if c.key in (cls.shaping or ())}

    @property
    def spec(self) -> str | None:
        """What `lesson_data` rebuilds the data from, unless that is a built-in set."""
        if self.shaping is None:
            return None
        texts = {key: c.write(self.state[key]) for key, c in self._shaping_controls().items()}
        return f"{self.name}?{urlencode(texts, safe=',')}" if texts else self.name

    @cached_property
    def explorer(self) -> Explorer:
        """The explorer of the data."""
        return explorer_of(self.data)

    @property
    def provenance(self) -> Provenance:
        """How the figure came about."""
        origin = "lesson" if self.rows == "test" else self.rows
        return self.explorer.provenance(
            self.params, self.rows, origin=origin, unseen_labels=self.unseen_labels
        )

    @property
    def marks(self) -> list[Mark]:
        """Badges for the kind of data, and for what is not strictly zero-shot."""
        real = [] if self.data.simulated else [Mark(f"Real {self.data.name}", "plain")]
        return real + as_marks(self.provenance.marks)

    @property
    def prose(self) -> dict[str, str]:
        """The sections of its Markdown file by heading, with "title" and "intro" before them."""
        return sections_of(self.name)

    def answer(self) -> str:
        """What happened, with the numbers on screen."""
        return self.prose["Answer"].format(**self.facts())


@lru_cache(maxsize=512)
def _sweep(data: Dataset, params: Params, name: str, rows: str) -> Curve:
    return explorer_of(data).sweep(params, name, rows=rows)


@cache
def read_markdown(name: str) -> str:
    """One of the Markdown files beside this module."""
    return (files(__package__) / f"{name}.md").read_text("utf-8")


def sections_of(name: str) -> dict[str, str]:
    """A Markdown file's "title", its "intro", and each of its sections by heading."""
    head, *sections = re.split(r"^## ", read_markdown(name), flags=re.MULTILINE)
    title, _, intro = head.removeprefix("# ").partition("\n")
    parts = {name: body.strip() for name, _, body in (s.partition("\n") for s in sections)}
    return {"title": title, "intro": intro.strip(), **parts}


@cache
def built_in(name: str) -> Dataset:
    """A data set that ships with bzsl, even where a local folder has its name."""
    return load_dataset(f"bzsl:{name}")


def explorer_of(data: Dataset) -> Explorer:
    """An explorer on the lessons' caches."""
    return Explorer(data, caches=CACHES)
