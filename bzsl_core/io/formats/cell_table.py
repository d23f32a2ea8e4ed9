"""A table as its cells, before any column has a meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.names import clipped
from ...support.errors import InputError
from ...support.types import Ints
from .. import limits
from ..roles import Address
from .named_array import NamedArray

#: Stands in a workbook's cell whose formula was never calculated.
UNCALCULATED = "=(formula)"


@dataclass(frozen=True)
class CellTable:
    """The cells below a table's header, by column. Columns and rows are counted from 0."""

    address: Address  # the file's name, and the sheet's in a workbook
    header: list[str]  # "" for a column that has no name
    columns: list[pa.ChunkedArray]  # text, or Parquet's own types
    row_numbers: Ints  # as the user sees them in the file
    has_header: bool = True
    separator: str = ""  # of a text file

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def label(self) -> str:
        """The table's name in a message."""
        return label_of(self.address)

    def name(self, column: int) -> str:
        """A column's header, or `column 3` if it has none."""
        return self.header[column] or f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        """A cell's place in a message."""
        which = repr(clipped(self.header[column])) if self.header[column] else column + 1
        return f"{self.label}, row {self.row_numbers[row]}, column {which}"

    def text(self, column: int, rows: int | None = None) -> pa.ChunkedArray:
        """A column, or its first `rows` cells, as trimmed text. A missing value is ""."""
        cells = self.columns[column][:rows]
        if cells.type != pa.large_string():
            written = [
                "" if cell is None or cell != cell else str(cell) for cell in cells.to_pylist()
            ]
            cells = pa.chunked_array([written], pa.large_string())
        return pc.utf8_trim_whitespace(cells.fill_null(""))

    def texts(self, column: int, rows: int | None = None) -> list[str]:
        """The same as `text`, in a list."""
        return self.text(column, rows).to_pylist()

    def array(self, column: int) -> NamedArray:
        """A column as a vector of texts, which can name the place of each."""
        self.require_calculated(column)
        values = np.array(self.texts(column), dtype=object)
        return NamedArray(self.label, self.name(column), values, "text", self.row_numbers)

    def require_calculated(self, column: int) -> None:
        """Refuse a workbook's column in which a formula has no stored value."""
        is_sheet = len(self.address) > 1
        if is_sheet and (row := pc.index(self.columns[column], UNCALCULATED).as_py()) >= 0:
            raise InputError(
                f"{self.place(row, column)} holds a formula whose result was never stored. Open "
                "the workbook in a spreadsheet program, and save it again."
            )


def label_of(address: Address) -> str:
    """`birds.csv`, or `birds.xlsx, sheet 'Sheet1'`."""
    return address[0] if len(address) == 1 else f"{address[0]}, sheet {address[1]!r}"


def joined(chunks: Iterable[CellTable]) -> CellTable:
    """Runs of rows as one table. It is refused as soon as it passes a limit."""
    tables: list[CellTable] = []
    for table in chunks:
        tables.append(table)
        n_rows = sum(map(len, tables))
        limits.require_at_most(n_rows, limits.MAX_ROWS, "rows", table.label)
        if not table.address[0].lower().endswith(".parquet"):
            n_cells = n_rows * len(table.header)
            limits.require_at_most(n_cells, limits.MAX_CELLS, "cells", table.label)
    columns = [
        pa.chunked_array([piece for part in parts for piece in part.chunks], parts[0].type)
        for parts in zip(*(table.columns for table in tables), strict=True)
    ]
    row_numbers = np.concatenate([table.row_numbers for table in tables])
    return replace(tables[0], columns=columns, row_numbers=row_numbers)
