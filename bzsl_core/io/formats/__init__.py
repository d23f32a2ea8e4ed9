"""One module a file format. Each gives tables of cells or named arrays, and no meaning to them.

A format's library is imported when a file of that format is met, so that reading a CSV is quick.
"""

from collections.abc import Iterator
from pathlib import Path

from ...support.errors import InputError
from ...support.files import reading
from . import delimited, numpy_files, records
from .cell_table import CellTable
from .header import Grid
from .named_array import StoredArray
from .text import Decoding

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".vec")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *JSON_SUFFIXES, ".xlsx", ".parquet")
CONTAINER_SUFFIXES = (".mat", ".npz", ".h5", ".hdf5")
ARRAY_SUFFIXES = (*CONTAINER_SUFFIXES, ".npy")


def split_name(path: Path) -> tuple[str, str]:
    """A file's stem and its lower-case ending. Those of `a.csv.gz` are `a` and `.csv`."""
    inner = Path(path.stem)
    is_packed = path.suffix.lower() == ".gz"
    if is_packed and inner.suffix.lower() in (*TEXT_SUFFIXES, *JSON_SUFFIXES):
        return inner.stem, inner.suffix.lower()
    return path.stem, path.suffix.lower()


def open_table(
    path: Path, address: tuple[str, ...], decoding: Decoding, stream: bool
) -> Grid | Iterator[CellTable]:
    """A table in runs of rows, or as a Grid if its format does not say what its header is."""
    suffix = split_name(path)[1]
    if suffix not in TABLE_SUFFIXES:
        raise InputError(
            f"{path.name} is not a table that bzsl reads. Save it as CSV, TSV, JSON Lines, xlsx "
            "or Parquet."
        )
    if suffix in JSON_SUFFIXES:
        return records.runs(path, address, decoding, stream)
    if suffix == ".parquet":
        from . import parquet

        return parquet.runs(path, address, stream)
    if suffix == ".xlsx":
        from . import workbook

        return Grid(address, workbook.lines(path, address[1]))
    with reading(path, "a table"):
        return delimited.grid(path, address, decoding, stream)


def list_arrays(path: Path) -> list[StoredArray]:
    """The arrays in a NumPy, MATLAB or HDF5 file, not yet loaded."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return [numpy_files.npy_array(path)]
    if suffix == ".npz":
        return numpy_files.npz_arrays(path)
    from . import hdf5, matlab

    return matlab.arrays(path) if suffix == ".mat" else hdf5.arrays(path, "numpy")
