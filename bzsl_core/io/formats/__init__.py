"""One module a file format. Each gives tables of cells or named arrays, and no meaning to them."""

from collections.abc import Iterator
from pathlib import Path

from ...support.errors import InputError
from ...support.files import reading as blaming
from .. import limits
from ..roles import Reading
from . import delimited, hdf5, matlab, numpy_files, parquet, workbook
from .cell_table import CellTable, joined
from .named_array import StoredArray

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".vec")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".parquet")
ARRAY_SUFFIXES = (".mat", ".npz", ".npy", ".h5", ".hdf5")


def read_table(path: Path, reading: Reading, sheet: str | None = None) -> CellTable:
    """A whole table. `sheet` is needed for a workbook."""
    return joined(table_chunks(path, reading, sheet))


def table_chunks(
    path: Path, reading: Reading, sheet: str | None = None, stream: bool = False
) -> Iterator[CellTable]:
    """A table in runs of rows. With `stream`, a file of any length is read in bounded memory."""
    suffix = path.suffix.lower()
    with blaming(path, "a table"):
        if suffix not in TABLE_SUFFIXES:
            raise InputError(
                f"{path.name} is not a table that bzsl reads. Save it as CSV, TSV, xlsx or Parquet."
            )
        if not stream:
            size = path.stat().st_size
            limits.require_at_most(size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        if sheet is not None:
            yield from workbook.chunks(path, sheet, reading)
        elif suffix == ".parquet":
            yield from parquet.chunks(path, stream)
        else:
            yield from delimited.chunks(path, reading, stream)


def list_arrays(path: Path) -> list[StoredArray]:
    """The arrays in a NumPy, MATLAB or HDF5 file, not yet loaded."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return [numpy_files.npy_array(path)]
    if suffix == ".npz":
        return numpy_files.npz_arrays(path)
    return matlab.arrays(path) if suffix == ".mat" else hdf5.arrays(path, "numpy")
