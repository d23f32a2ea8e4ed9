"""One array of a file, which can say where it came from when a value is wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...data.checks import LARGEST_VALUE
from ...data.names import clipped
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
        try:
            return np.asarray(self.vector() if self.is_numeric else self.texts(), dtype=np.float64)
        except InputError:
            raise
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


def matlab_object_error(file: str, key: str, kind: str) -> InputError:
    """The error for a variable that is needed, but is of a type that only MATLAB can decode."""
    remedy = {"string": "cellstr", "categorical": "cellstr", "table": "table2array"}
    return InputError(
        f"{file}: {key} is a MATLAB {kind}, which only MATLAB can read. Convert it with "
        f"{key} = {remedy.get(kind, 'double')}({key}), and save the file again."
    )
