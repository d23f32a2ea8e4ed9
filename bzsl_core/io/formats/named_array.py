"""One array of a file, which can say where it came from when a value is wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...data.checks import LARGEST_VALUE
from ...data.names import clipped, positions
from ...support.errors import InputError
from ...support.types import Floats, Ints
from ..errors import gap_error

#: Whose habits an array follows. MATLAB counts from 1 and puts an example or a class in a column.
#: NumPy counts from 0 and puts it in a row. Text files count from 1 and put it in a row.
Style: TypeAlias = Literal["matlab", "numpy", "text"]


@dataclass(frozen=True)
class NamedArray:
    """An array, a list in a text file, or a column of a table."""

    file: str
    key: str  # "" if the array is the whole file
    values: NDArray[Any]
    style: Style
    row_numbers: Ints | None = None  # of a column or a list, as the user sees them
    ids: list[str] | None = None  # written beside the values, as in "12 zebra"

    @property
    def label(self) -> str:
        """The array's name in a message."""
        return f"{self.file}: {self.key}" if self.key else self.file

    @property
    def is_numeric(self) -> bool:
        """Whether it is stored as numbers, not as text."""
        return self.values.dtype.kind in "biuf"

    @property
    def is_column(self) -> bool:
        """Whether it is a column of a table, and not an array or a list."""
        return bool(self.key) and self.row_numbers is not None

    def require_length(self, length: int, of: str) -> None:
        """Refuse a vector that does not have one entry for each of `length` rows or classes."""
        if (found := len(self.vector())) != length:
            raise InputError(
                f"{self.label} has {found} entries for {length} {of}. Give one for each."
            )

    def place(self, entry: int) -> str:
        """The place of a vector's entry, in a message."""
        if self.row_numbers is None:
            return f"{self.file}: entry {entry + 1}" + (f" of {self.key}" if self.key else "")
        row = f"{self.file}, row {self.row_numbers[entry]}"
        return f"{row}, column {clipped(self.key)!r}" if self.key else row

    def matrix(
        self, gaps: bool = False, infinite: bool = False, first_row: int = 1, can_fill: bool = True
    ) -> Floats:
        """The values as a 2-D array of floats. NaN and infinities are refused unless allowed."""
        values = self.values
        if values.ndim != 2 or not self.is_numeric or not values.size:
            raise InputError(
                f"{self.label} has shape {values.shape} and type {values.dtype}. "
                "Save it as a 2-D array of numbers."
            )
        values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
        bad = ~((values < np.float64(LARGEST_VALUE)) & (values > -np.float64(LARGEST_VALUE)))
        if gaps:
            bad &= ~np.isnan(values)
        if infinite:
            bad &= ~np.isinf(values)
        if bad.any():
            row, column = np.unravel_index(bad.argmax(), bad.shape)
            value = values[row, column]
            cause = f"{self.label} holds {value} in row {row + first_row}, column {column + 1}"
            cause += f" ({bad.sum():,} such values in all)." if bad.sum() > 1 else "."
            if np.isnan(value) and can_fill:
                raise gap_error(cause)
            raise InputError(f"{cause} Replace it with a finite number.")
        return values

    def vector(self) -> NDArray[Any]:
        """The values in one dimension. They may be stored as a row or as a column."""
        if self.values.size not in (0, 1, *self.values.shape):
            raise InputError(f"{self.label} has shape {self.values.shape}. Save it as a vector.")
        return self.values.ravel()

    def as_numbers(self) -> Floats | None:
        """The vector as floats, or None if some entry is not a number."""
        values = self.vector() if self.is_numeric else self.texts()
        try:
            return np.asarray(values, dtype=np.float64)
        except ValueError:
            return None

    def whole_numbers(self) -> Ints:
        """The vector as integers."""
        numbers = self.as_numbers()
        if numbers is None:
            raise InputError(f"{self.label} holds text. Save it as whole numbers.")
        bad = np.flatnonzero(~(np.abs(numbers) < 2**31) | (numbers != np.round(numbers)))
        if len(bad):
            raise InputError(f"{self.place(int(bad[0]))} is {numbers[bad[0]]}. Use whole numbers.")
        return numbers.astype(np.intp)

    def positions_among(self, count: int, what: str, first: int) -> Ints:
        """The vector's numbers, which count `count` things from `first`, as positions from 0."""
        numbers = self.whole_numbers()
        if len(outside := np.flatnonzero((numbers < first) | (numbers >= count + first))):
            raise InputError(
                f"{self.place(int(outside[0]))} is {numbers[outside[0]]}, but there are {count} "
                f"{what}. Use numbers from {first} to {count + first - 1}, and check that the "
                "files belong together."
            )
        return numbers - first

    def take(self, entries: Ints | slice) -> "NamedArray":
        """Some entries of the vector, which keep their places and ids."""
        numbers = None if self.row_numbers is None else self.row_numbers[entries]
        ids = self.ids and np.array(self.ids, dtype=object)[entries].tolist()
        return replace(self, values=self.vector()[entries], row_numbers=numbers, ids=ids)

    def renamed(self, new_names: Mapping[str, str]) -> "NamedArray":
        """The vector as text, with these entries replaced. It stays as it is if none changes."""
        texts = self.texts()
        values = [new_names.get(text, text) for text in texts]
        return self if values == texts else replace(self, values=np.array(values, dtype=object))

    def texts(self) -> list[str]:
        """The vector as strings. It may be a cell array, a character matrix or numbers."""
        texts = []
        for value in self.vector():
            while isinstance(value, np.ndarray):
                value = value.flat[0] if value.size else ""
            if isinstance(value, bytes):
                value = value.decode(errors="replace")
            elif isinstance(value, float | np.floating) and value.is_integer():
                value = int(value)
            texts.append(str(value).strip())
        return texts


@dataclass(frozen=True)
class StoredArray:
    """An array as its file lists it. Nothing is allocated for it until `load` is called."""

    key: str
    shape: tuple[int, ...]
    holds: str  # "numbers", "text", or the name of a type that cannot be read
    load: Callable[[], NamedArray]

    @property
    def is_matrix(self) -> bool:
        """Whether it holds numbers in at least two rows and two columns."""
        return self.holds == "numbers" and len(self.shape) == 2 and min(self.shape) > 1

    @property
    def summary(self) -> str:
        """Its shape and type, such as `144 × 5 numbers`."""
        return f"{' × '.join(map(str, self.shape))} {self.holds}".strip()


def is_turned(shape: tuple[int, ...], n_rows: int, by_column: bool) -> bool:
    """Whether a matrix must be transposed to have `n_rows` rows. `by_column` settles a square."""
    return shape[1] == n_rows and (by_column or shape[0] != n_rows)


def count_classes(shape: tuple[int, ...], needed: int, label: str, by_column: bool) -> int:
    """The side of a bare matrix that counts the classes, given that the labels need so many."""
    usual = shape[1] if by_column else shape[0]
    is_documented = label.endswith(".npz: attributes") and usual >= needed
    return needed if needed in shape and not is_documented else usual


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


def order_by_id(
    label: str, ids: Sequence[str] | None, wanted: Sequence[str] | None, notices: list[str]
) -> Ints | slice:
    """The index that puts the rows of `label`, which have `ids`, in the order of `wanted`.

    Rows stay in their order unless both have ids, and some that they share are out of step.
    """
    as_they_are = slice(None)
    if not ids or not wanted or list(ids) == list(wanted):
        return as_they_are
    found = positions(wanted, ids)
    if len(set(found[found >= 0])) == len(ids):
        notices.append(f"The rows of {label} were matched by their ids, not by their order.")
        return found
    if counts_rows(ids) and counts_rows(wanted):  # one from 0, and one from 1
        return as_they_are
    if ((found >= 0) & (found != np.arange(len(found)))).any():
        odd = ids[np.setdiff1d(np.arange(len(ids)), found)[0]]
        raise InputError(
            f"{label} has its rows in another order than the other file, and its id "
            f"{clipped(odd)!r} is repeated or is not there. Give both the same ids, each "
            "once, or remove the ids from one."
        )
    notices.append(
        f"The ids in {label} are not those of the other file, so rows go by their order."
    )
    return as_they_are


def counts_rows(ids: Sequence[str]) -> bool:
    """Whether ids run 0, 1, 2… or 1, 2, 3…, as the index that pandas or R adds does."""
    first = 0 if ids[0] == "0" else 1
    return all(name == str(number) for number, name in enumerate(ids, first))


def matlab_object_error(file: str, key: str, kind: str) -> InputError:
    """The error for a variable that is needed, but is of a type that only MATLAB can decode."""
    remedy = {"string": "cellstr", "categorical": "cellstr", "table": "table2array"}
    return InputError(
        f"{file}: {key} is a MATLAB {kind}, which only MATLAB can read. Convert it with "
        f"{key} = {remedy.get(kind, 'double')}({key}), and save the file again."
    )
