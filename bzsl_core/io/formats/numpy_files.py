"""NumPy's .npy and .npz files. Sizes are checked first, and nothing is unpickled."""

import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...support.errors import InputError
from ...support.files import reading
from .. import limits
from .named_array import NamedArray, StoredArray

_Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def npy_array(path: Path) -> StoredArray:
    """The one array of an .npy file."""
    with reading(path, "an .npy file"):
        return _stored(path, "", lambda: path.open("rb"), path.stat().st_size)


def npz_arrays(path: Path) -> list[StoredArray]:
    """The arrays of an .npz file."""

    @contextmanager
    def opened(member: str) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
            yield stream

    with reading(path, "an .npz file"), zipfile.ZipFile(path) as archive:
        limits.check_archive(archive.infolist(), path.name)
        return [
            _stored(path, m.filename.removesuffix(".npy"), partial(opened, m.filename), m.file_size)
            for m in archive.infolist()
        ]


def npy_rows(path: Path, start: int, stop: int) -> NDArray[Any]:
    """A copy of some rows of an .npy file. The map is let go at once, so that memory stays flat."""
    with reading(path, "an .npy file"):
        return np.array(np.load(path, mmap_mode="r", allow_pickle=False)[start:stop])


def _stored(path: Path, key: str, opened: _Opener, n_bytes: int) -> StoredArray:
    """An array as its header describes it. `n_bytes` is the size of what holds it."""
    with opened() as stream:
        is_first_version = npy.read_magic(stream)[0] == 1
        header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = header(stream)
    if not dtype.hasobject and math.prod(shape) * dtype.itemsize > n_bytes:
        raise ValueError(f"{key or 'it'} is shorter than its header says")

    def load() -> NamedArray:
        if dtype.hasobject:
            raise InputError(
                f"{path.name}{f': {key}' if key else ''} holds Python objects, which bzsl never "
                "unpickles. Save it as numbers, or as text with .astype(str)."
            )
        limits.check_arrays([shape], path.name)
        with reading(path, "a NumPy file"), opened() as stream:
            return NamedArray(path.name, key, npy.read_array(stream, allow_pickle=False), "numpy")

    holds = "numbers" if dtype.kind in "biuf" else "text" if dtype.kind in "US" else str(dtype)
    return StoredArray(key, shape, holds, load)
