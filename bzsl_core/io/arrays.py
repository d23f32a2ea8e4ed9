"""Named arrays from MATLAB and NumPy files. Sizes are checked first, and nothing is unpickled."""

import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.lib import format as npy
from scipy import io, sparse

from ..data.checks import LARGEST_VALUE
from ..support.errors import InputError
from ..support.files import reading
from ..support.types import Floats, Ints
from . import limits
from .draft import FILL_REMEDY


class Arrays(Mapping[str, Any]):
    """A file's arrays, with getters whose errors name the file, the key and the place."""

    def __init__(self, file: str, values: dict[str, Any]) -> None:
        self.file = file
        self._values = values

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def require(self, key: str) -> Any:
        if key not in self:
            held = ", ".join(list(self)[:12]) or "nothing"
            raise InputError(f"{self.file} has no array {key!r}; it holds {held}. Add that array.")
        return self[key]

    def is_matrix(self, key: str) -> bool:
        return self[key].ndim == 2 and self[key].dtype.kind in "biuf" and self[key].size > 0

    def matrix(self, key: str, gaps: bool = False, infinite: bool = False) -> Floats:
        values = self.require(key)
        if not self.is_matrix(key):
            raise InputError(
                f"{self.file}: {key} has shape {values.shape} and type {values.dtype}. "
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
            raise InputError(
                f"{self.file}: {key} holds {value} in row {row + 1}, column {column + 1}. "
                + (FILL_REMEDY if np.isnan(value) else "Replace it with a finite number.")
            )
        return values

    def vector(self, key: str) -> Any:
        values = self.require(key)
        if values.size not in (0, 1, *values.shape):
            raise InputError(f"{self.file}: {key} has shape {values.shape}. Save it as a vector.")
        return values.ravel()

    def whole_numbers(self, key: str) -> Ints:
        values = self.vector(key)
        if values.dtype.kind not in "biuf":
            raise InputError(f"{self.file}: {key} holds text. Save it as whole numbers.")
        numbers = values.astype(np.float64)
        for entry in np.flatnonzero(~(np.abs(numbers) < 2**31) | (numbers != np.round(numbers))):
            raise InputError(
                f"{self.file}: entry {entry + 1} of {key} is {values[entry]}. Use whole numbers."
            )
        return numbers.astype(np.intp)

    def texts(self, key: str) -> list[str]:
        """A cell array, a character matrix or a NumPy string array, as strings."""
        texts = []
        for value in self.vector(key):
            while isinstance(value, np.ndarray):
                value = value.flat[0] if value.size else ""
            is_bytes = isinstance(value, bytes)
            texts.append((value.decode(errors="replace") if is_bytes else str(value)).strip())
        return texts


def read_npz(path: Path) -> Arrays:
    with reading(path, "an .npz file"), zipfile.ZipFile(path) as archive:
        limits.check_archive(archive.infolist(), path.name)
        for member in archive.namelist():
            with archive.open(member) as stream:
                version = npy.read_magic(stream)
                header = npy.read_array_header_1_0 if version[0] == 1 else npy.read_array_header_2_0
                shape, _, dtype = header(stream)
            if dtype.hasobject:
                raise InputError(
                    f"{path.name}: {member.removesuffix('.npy')} holds Python objects, which bzsl "
                    "never unpickles. Save it as numbers, or as text with .astype(str)."
                )
            limits.check_arrays([shape], path.name)
            if np.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
                raise ValueError(f"{member} is shorter than its header says")
        with np.load(path, allow_pickle=False) as loaded:
            return Arrays(path.name, dict(loaded))


def read_mat(path: Path, keys: tuple[str, ...] | None = None) -> Arrays:
    """All arrays of a MATLAB file of any version, or just `keys`, oriented as MATLAB shows them."""
    with reading(path, "a MATLAB file"):
        if h5py.is_hdf5(path):
            return Arrays(path.name, _read_hdf5(path, keys))
        shapes = {key: shape for key, shape, _ in io.whosmat(path) if not keys or key in keys}
        limits.check_arrays(shapes.values(), path.name)
        loaded = io.loadmat(path, variable_names=list(shapes), spmatrix=False)
        return Arrays(path.name, {key: _dense(loaded[key]) for key in shapes})


def _dense(values: Any) -> Any:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def _read_hdf5(path: Path, keys: tuple[str, ...] | None) -> dict[str, Any]:
    with h5py.File(path) as file:
        # Links and external storage could make an uploaded file read others on the server.
        nodes = {
            key: file[key]
            for key in file
            if (not keys or key in keys) and _is_stored_here(file, key) and _shape(file[key])
        }
        limits.check_arrays(map(_shape, nodes.values()), path.name)
        return {key: _from_hdf5(node) for key, node in nodes.items()}


def _is_stored_here(group: Any, key: str) -> bool:
    if not isinstance(group.get(key, getlink=True), h5py.HardLink):
        return False
    node = group[key]
    if isinstance(node, h5py.Group):
        return "MATLAB_sparse" in node.attrs and all(_is_stored_here(node, part) for part in node)
    return not (node.external or node.is_virtual)


def _shape(node: Any) -> tuple[int, ...]:
    if isinstance(node, h5py.Group):
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    return node.shape


def _from_hdf5(node: Any) -> Any:
    if isinstance(node, h5py.Group):
        limits.require_at_most(
            max(part.size for part in node.values()), limits.MAX_VALUES, "values", node.name
        )
        parts = tuple(node[part][()].ravel() for part in ("data", "ir", "jc"))
        matrix = sparse.csc_array(parts, _shape(node))
        matrix.check_format(full_check=True)
        return matrix.toarray()
    if node.attrs.get("MATLAB_empty"):
        return np.zeros((0, 0))
    if h5py.check_dtype(ref=node.dtype):
        return np.array([_cell_text(node.file[ref]) for ref in node[()].ravel()])
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array(["".join(map(chr, codes)) for codes in node[()].T])
    return node[()].T


def _cell_text(node: Any) -> str:
    is_text = isinstance(node, h5py.Dataset) and node.dtype.kind == "u" and node.size < 10_000
    if not is_text or node.external or node.is_virtual or node.attrs.get("MATLAB_empty"):
        return ""
    return "".join(map(chr, node[()].ravel()))
