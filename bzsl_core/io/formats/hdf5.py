"""HDF5 files, which include those of MATLAB 7.3."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from ...support.files import reading
from .. import limits
from .named_array import NamedArray, StoredArray, Style, matlab_object_error

_DEEPEST = 3
_LONGEST_TEXT = 10_000
_PLAIN_CLASSES = ("", "double", "single", "logical", "char", "cell", "struct", "canonical empty")


def arrays(path: Path, style: Style) -> list[StoredArray]:
    """The data sets of a file. One inside a group is listed as `group.name`.

    MATLAB stores arrays transposed, so with its style they are turned back.
    """
    with reading(path, "an HDF5 file"), h5py.File(path) as file:
        found = []
        for node in _nodes(file, _DEEPEST):
            key, shape = node.name.strip("/").replace("/", "."), _shape(node, style)
            load = partial(_load, path, node.name, key, style)
            found.append(StoredArray(key, shape, _holds(node), load))
        return found


def _nodes(group: Any, depth: int) -> Iterator[Any]:
    for key in group:
        if key.startswith("#") or not _is_stored_here(group, key):
            continue
        node = group[key]
        if isinstance(node, h5py.Dataset) or _is_sparse(node) or _object_class(node):
            yield node
        elif isinstance(node, h5py.Group) and depth > 1:
            yield from _nodes(node, depth - 1)


def _is_stored_here(group: Any, key: str) -> bool:
    """False for links and external storage, with which an upload could read the server's files."""
    if not isinstance(group.get(key, getlink=True), h5py.HardLink):
        return False
    node = group[key]
    if isinstance(node, h5py.Dataset):
        return not (node.external or node.is_virtual)
    return not _is_sparse(node) or all(_is_stored_here(node, part) for part in node)


def _is_sparse(node: Any) -> bool:
    return isinstance(node, h5py.Group) and "MATLAB_sparse" in node.attrs


def _matlab_class(node: Any) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode("latin-1") if isinstance(name, bytes) else str(name)


def _object_class(node: Any) -> str:
    """The class of a MATLAB object such as a string, whose numbers are a mere handle; or ""."""
    name = _matlab_class(node)
    return "" if name in _PLAIN_CLASSES or name.startswith(("int", "uint")) else name


def _shape(node: Any, style: Style) -> tuple[int, ...]:
    """A node's shape once it is loaded."""
    if _object_class(node):
        return ()
    if _is_sparse(node):
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    shape = node.shape or ()
    return shape[::-1] if style == "matlab" else shape


def _holds(node: Any) -> str:
    if kind := _object_class(node):
        return kind
    is_numeric = _is_sparse(node) or (node.dtype.kind in "biuf" and _matlab_class(node) != "char")
    return "numbers" if is_numeric else "text"


def _load(path: Path, name: str, key: str, style: Style) -> NamedArray:
    with reading(path, "an HDF5 file"), h5py.File(path) as file:
        node = file[name]
        limits.check_arrays([_shape(node, style)], path.name)
        if kind := _object_class(node):
            raise matlab_object_error(path.name, key, kind)
        if _is_sparse(node):
            values = _dense(node, path.name)
        elif node.attrs.get("MATLAB_empty"):
            values = np.zeros((0, 0))
        elif h5py.check_dtype(ref=node.dtype):
            values = np.array([_cell_text(file[ref], path.name, key) for ref in node[()].ravel()])
        elif _matlab_class(node) == "char":
            values = np.array([_characters(codes) for codes in node[()].T])
        else:
            values = np.asarray(node[()]).T if style == "matlab" else np.asarray(node[()])
        return NamedArray(path.name, key, values, style)


def _dense(node: Any, file: str) -> Any:
    largest = max(part.size for part in node.values())
    limits.require_at_most(largest, limits.MAX_VALUES, "values", file)
    parts = tuple(node[part][()].ravel() for part in ("data", "ir", "jc"))
    matrix = sparse.csc_array(parts, _shape(node, "matlab"))
    matrix.check_format(full_check=True)
    return matrix.toarray()


def _cell_text(node: Any, file: str, key: str) -> str:
    """One cell of a cell array: its text, its single number, or ""."""
    if kind := _object_class(node):
        raise matlab_object_error(file, key, kind)
    if not isinstance(node, h5py.Dataset) or node.external or node.is_virtual:
        return ""
    if node.attrs.get("MATLAB_empty") or node.size > _LONGEST_TEXT:
        return ""
    if node.dtype.kind == "u":
        return _characters(node[()].ravel())
    return f"{node[()].item():.15g}" if node.dtype.kind in "if" and node.size == 1 else ""


def _characters(codes: Any) -> str:
    """MATLAB's characters, which are UTF-16, as text."""
    return codes.astype("<u2").tobytes().decode("utf-16-le", errors="replace")
