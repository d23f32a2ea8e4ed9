"""The kinds of control that a lesson can have. Each reads and writes its own value as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from bzsl_core.params import PARAMETERS, as_text


@dataclass(frozen=True)
class Slider:
    """One number among `stops`. With `play`, it has a button that runs through them."""

    key: str
    label: str
    stops: Sequence[float]
    default: float
    play: bool = False

    def read(self, text: str) -> float | None:
        """The stop that this text names, if any."""
        return {self.write(stop): stop for stop in self.stops}.get(text)

    def write(self, value: float) -> str:
        return as_text(value)


@dataclass(frozen=True)
class Choice:
    """One of a few words. `options` gives each its label."""

    key: str
    label: str
    options: Mapping[str, str]
    default: str

    def read(self, text: str) -> str | None:
        """The option that this text names, if any."""
        return text if text in self.options else None

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Picks:
    """Any number of words. A static page offers only the `prepared` picks, by their labels."""

    key: str
    label: str
    options: Sequence[str]
    default: tuple[str, ...]
    prepared: Mapping[str, tuple[str, ...]]

    def read(self, text: str) -> tuple[str, ...] | None:
        """The options between the commas, or None if one is unknown."""
        picks = tuple(filter(None, text.split(",")))
        return picks if set(picks) <= set(self.options) else None

    def write(self, value: Sequence[str]) -> str:
        """Some options as text, in their own order, so that one choice has one spelling."""
        return ",".join(option for option in self.options if option in value)


Control: TypeAlias = Slider | Choice | Picks


def parameter_slider(
    name: str, default: float, stops: Sequence[float] = (), play: bool = False
) -> Slider:
    """The slider of a setting, by default with the stops that it has in the dashboard."""
    parameter = PARAMETERS[name]
    return Slider(name, parameter.label, stops or parameter.stops, default, play)
