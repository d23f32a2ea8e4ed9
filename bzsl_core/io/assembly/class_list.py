"""The classes in their order, and how names and numbers in other parts refer to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...data import names
from ...support.errors import InputError
from ...support.types import Ints
from ..formats.named_array import NamedArray


@dataclass
class ClassList:
    """The classes' names. `source` says where they came from, for messages."""

    names: list[str]
    source: str
    notices: list[str] = field(default_factory=list)
    ids: list[str] | None = None  # written beside the names, as in "12 zebra"
    is_ordered: bool = False  # whether it is a plain list, so that a number is a place in it
    is_array: bool = False  # if so, numbers in another array are always places
    first: int | None = None  # the number of the first class, once the labels have shown it

    def label_positions(self, labels: Sequence[NamedArray]) -> Ints:
        """The class of each example. Several arrays are taken to count from the same number."""
        if len(labels) > 1 and all(_whole_numbers(array) is not None for array in labels):
            # One array alone might seem to count from another number, or to hold names.
            numbers = np.concatenate([array.whole_numbers() for array in labels])
            together = replace(labels[0], values=numbers, row_numbers=None)
            if self.is_ordered or not labels[0].is_column:
                return self.positions(together)
        return np.concatenate([self.positions(array) for array in labels])

    def positions(self, array: NamedArray) -> Ints:
        """The classes that a vector refers to: by name, by id, or by their place in the list."""
        if (found := self._by_name(array)) is not None:
            return found
        numbers = _whole_numbers(array)
        if numbers is None:
            raise self._unknown_class(array)
        by_id = names.positions([str(number) for number in numbers], self.ids or ())
        if len(numbers) and (by_id >= 0).all():
            return by_id
        has_some_names = (names.positions(array.texts(), self.names) >= 0).any()
        if not self.is_ordered and (array.is_column or has_some_names):
            raise self._unknown_class(array)
        if not self.is_ordered:
            self.notices.append(f"The numbers in {array.label} were read as rows of {self.source}.")
        first, count = self.settle_first(numbers, array), len(self.names)
        if len(outside := np.flatnonzero((numbers < first) | (numbers >= count + first))):
            raise InputError(
                f"{array.place(int(outside[0]))} is {numbers[outside[0]]}, but there are {count} "
                f"classes in {self.source}. Use numbers from {first} to {count + first - 1}, and "
                "check that the files belong together."
            )
        return numbers - first

    def _by_name(self, array: NamedArray) -> Ints | None:
        """The classes that a vector names, or None unless every entry is a name."""
        if array.is_numeric and self.is_array:
            return None
        found = names.positions(array.texts(), self.names)
        return found if (found >= 0).all() else None

    def settle_first(self, numbers: Ints, array: NamedArray) -> int:
        """The number of the first class. The labels are read first, and so decide it."""
        if self.first is None:
            self.first = first_number(numbers, len(self.names), array, "labels", self.notices)
        return self.first

    def _unknown_class(self, array: NamedArray) -> InputError:
        """The error for the first entry that names no class."""
        texts = array.texts()
        entry = int(np.argmin(names.positions(texts, self.names)))
        name = names.clipped(texts[entry])
        place = replace(array, key="").place(entry).removeprefix(array.file).lstrip(",: ")
        return InputError(
            f"{self.source} has no row for class {name!r}, which {array.file} uses "
            f"{texts.count(texts[entry])} times, first in {place}. Add that row, or correct the "
            f"name.{names.suggestion(name, self.names)}"
        )


def first_number(
    numbers: Ints, count: int, array: NamedArray, what: str, notices: list[str]
) -> int:
    """Whether numbers for `count` things start at 0 or 1: by their range, or else by habit."""
    habit = 0 if array.style == "numpy" else 1
    is_shown = 0 in numbers or count in numbers
    first = int(0 not in numbers) if is_shown else habit
    if first != habit:
        notices.append(f"The {what} in {array.file} start at {first}, and were read so.")
    elif not is_shown and array.style != "matlab" and len(numbers):
        notices.append(f"The {what} in {array.file} were taken to start at {first}.")
    return first


def _whole_numbers(array: NamedArray) -> Ints | None:
    """A vector as integers, or None if it is text that is not whole numbers."""
    numbers = array.as_numbers()
    if numbers is None or not (array.is_numeric or (numbers == np.round(numbers)).all()):
        return None
    return array.whole_numbers()
