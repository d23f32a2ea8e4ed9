"""MATLAB files of any version. Arrays are oriented as MATLAB shows them."""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import io, sparse
from scipy.io.matlab import MatlabOpaque, matfile_version, varmats_from_mat

from ...support.files import reading
from .. import limits
from . import hdf5
from .named_array import NamedArray, StoredArray, matlab_object_error

_HEADER_BYTES = 128
_TEXT_CLASSES = ("char", "cell")
_OTHER_CLASSES = ("struct", "object", "function", "opaque", "unknown")


def arrays(path: Path) -> list[StoredArray]:
    """The variables of a file. A struct's fields are listed as `name.field`."""
    with reading(path, "a MATLAB file"):
        if h5py.is_hdf5(path):
            return hdf5.arrays(path, "matlab")
        _require_whole(path)
        found: list[StoredArray] = []
        for key, shape, kind in _variables(path):
            get = partial(_variable, path, key, shape, kind)
            if kind == "struct" and shape == (1, 1):
                found += _fields(path, key, get())
            elif not key.startswith("__"):
                holds = "text" if kind in _TEXT_CLASSES else "numbers"
                holds = kind if kind in _OTHER_CLASSES or not shape else holds
                found.append(StoredArray(key, shape, holds, partial(_loaded, path, key, get)))
        return found


def _require_whole(path: Path) -> None:
    """Refuse a file that ends inside a variable: SciPy would list it without the later ones."""
    with path.open("rb") as stream:
        if matfile_version(stream)[0] != 1:
            return
        stream.seek(0)
        order = "<" if stream.read(_HEADER_BYTES).endswith(b"IM") else ">"
        while tag := stream.read(8):
            if stream.seek(struct.unpack(f"{order}II", tag)[1], 1) > path.stat().st_size:
                raise ValueError("it ends inside a variable")


def _variables(path: Path) -> list[tuple[str, tuple[int, ...], str]]:
    """Each variable's name, shape and class. An object, such as a string, has no shape."""
    try:
        return io.whosmat(path)
    except TypeError:
        # SciPy cannot list a file that holds an object, but it can take the file apart.
        with path.open("rb") as stream:
            return [_variable_in(piece) for _, piece in varmats_from_mat(stream)]


def _variable_in(piece: Any) -> tuple[str, tuple[int, ...], str]:
    """The entry of `_variables` for a file of one variable."""
    try:
        return io.whosmat(piece)[0]
    except TypeError:
        ((key, value),) = (v for v in io.loadmat(piece).items() if isinstance(v[1], MatlabOpaque))
        # Before SciPy 1.18 the object is under the key "None", and holds its own name.
        name = value["s0"][0].decode("latin-1") if "s0" in value.dtype.names else key
        return name, (), _class_of(value)


def _class_of(value: Any) -> str:
    """An object's class, from the field that SciPy has for it since 1.18 or had before."""
    return value["_Class"][0] if "_Class" in value.dtype.names else value["s2"][0].decode("latin-1")


def _variable(path: Path, key: str, shape: tuple[int, ...], kind: str) -> Any:
    if not shape:
        raise matlab_object_error(path.name, key, kind)
    limits.check_arrays([shape], path.name)
    with reading(path, "a MATLAB file"):
        return io.loadmat(path, variable_names=[key], spmatrix=False)[key]


def _fields(path: Path, key: str, struct: Any) -> Iterator[StoredArray]:
    for field in struct.dtype.names or ():
        value, name = struct[0, 0][field], f"{key}.{field}"
        holds = "numbers" if value.dtype.kind in "biuf" else "text"
        load = partial(_loaded, path, name, partial(struct[0, 0].__getitem__, field))
        yield StoredArray(name, value.shape, holds, load)


def _loaded(path: Path, key: str, get: Callable[[], Any]) -> NamedArray:
    """A variable as a dense array. Objects are refused, even inside a cell array."""
    value = get()
    if sparse.issparse(value):
        limits.check_arrays([value.shape], path.name)
        value = value.toarray()
    for inner in value.flat if value.dtype == object else [value]:
        if isinstance(inner, MatlabOpaque):
            raise matlab_object_error(path.name, key, _class_of(inner))
    return NamedArray(path.name, key, np.asarray(value), "matlab")
