"""The arrays of a file whose keys are fixed, such as a saved model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.names import listed
from ..support.errors import InputError
from ..support.types import Floats, Ints
from . import limits
from .formats import numpy_files
from .formats.named_array import NamedArray, StoredArray


class Arrays(dict[str, Any]):
    """A file's arrays by key. Each getter is NamedArray's, with errors that name the place."""

    def __init__(self, file: str, stored: Sequence[StoredArray]) -> None:
        limits.check_arrays([array.shape for array in stored], file)
        super().__init__({array.key: array.load().values for array in stored})
        self.file = file

    def _named(self, key: str) -> NamedArray:
        if key not in self:
            held = listed(list(self)) or "nothing"
            raise InputError(f"{self.file} has no array {key!r}; it holds {held}. Add that array.")
        return NamedArray(self.file, key, self[key], "matlab")

    def matrix(self, key: str, gaps: bool) -> Floats:
        """A 2-D array of floats."""
        return self._named(key).matrix(gaps)

    def vector(self, key: str) -> Any:
        """A 1-D array of any type."""
        return self._named(key).vector()

    def whole_numbers(self, key: str) -> Ints:
        """A vector of integers."""
        return self._named(key).whole_numbers()


def read_npz(path: Path) -> Arrays:
    """All arrays of an .npz file."""
    return Arrays(path.name, numpy_files.npz_arrays(path))


def read_mat(path: Path, keys: tuple[str, ...]) -> Arrays:
    """Those of `keys` that a MATLAB file has."""
    from .formats import matlab

    return Arrays(path.name, [array for array in matlab.arrays(path) if array.key in keys])
