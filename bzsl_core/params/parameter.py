"""How one setting is named, explained and bounded."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..support.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """The description of one field of `Params`, from which sliders, flags and links are made."""

    name: str
    symbol: str
    flag: str
    help: str
    stops: tuple[float, ...] = ()  # a slider's positions
    choices: tuple[str, ...] = ()  # the values of a setting that is a word
    limits: tuple[float, float] = (1e-12, 1e12)  # code and flags may go past the stops, to these
    log: bool = False  # whether its axis is logarithmic
    whole: bool = False  # whether it is a whole number
    optional: bool = False  # whether None is allowed
    needs: str = ""  # another setting, without which this one has no effect
    opt_in: bool = False  # whether it goes unmentioned while it is at its default

    def checked(self, value: Any) -> Any:
        """The value as a plain Python object, or an InputError that says what is allowed."""
        if value is None and self.optional:
            return None
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                allowed = ", ".join(self.choices)
                raise InputError(f"{self.name} is {value!r}. Use one of: {allowed}.")
            return str(value)
        low, high = self.limits
        number = float(value) if isinstance(value, float | int | Real) else math.nan
        if not low <= number <= high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            raise InputError(f"{self.name} is {value!r}. Use {kind} from {low:g} to {high:g}.")
        return int(number) if self.whole else number

    def parse(self, text: str) -> Any:
        """Read a value from a flag or a link."""
        try:
            value = text if self.choices else float(text)
        except ValueError:
            value = text
        return self.checked(value)


def decades(first: int, last: int, steps: tuple[int, ...] = (1, 2, 3, 5)) -> tuple[float, ...]:
    """Stops from 10^first to 10^last, at these multiples of each power of ten."""
    stops = [float(f"{step}e{power}") for power in range(first, last) for step in steps]
    return (*stops, 10.0**last)


def fractions(first: int, last: int, denominator: int = 10) -> tuple[float, ...]:
    """Evenly spaced stops, from first/denominator to last/denominator."""
    return tuple(numerator / denominator for numerator in range(first, last + 1))
