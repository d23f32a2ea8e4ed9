"""A table as its cells, before any column has a meaning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.names import clipped
from ...support.errors import InputError
from ...support.types import Ints
from .. import limits
from .named_array import NamedArray

#: Stands in a workbook's cell whose formula was never calculated.
UNCALCULATED = "=(formula)"

Address = tuple[str, ...]  # where a part is: its file, then its sheet, array or column
Line = tuple[int, list[str]]  # a row's number in the file, and its cells


@dataclass(frozen=True)
class CellTable:
    """The cells below a table's header, by column. Columns and rows are counted from 0."""

    address: Address  # the file's name, and the sheet's in a workbook
    header: list[str]  # "" for a column that has no name
    columns: list[pa.ChunkedArray]  # text, or Parquet's own types
    row_numbers: Ints  # as the user sees them in the file
    has_header: bool = True
    separator: str = ""  # of a text file, or ":" for the keys and values of a JSON object
    titles: tuple[int, ...] = ()  # the numbers of the lines that are titles, or repeat the header
    photos: Mapping[int, pa.ChunkedArray] = field(default_factory=dict)  # bytes, by column
    codes: Mapping[int, dict[str, str]] = field(default_factory=dict)  # their names, by column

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
            written = ("" if c is None or c != c else str(c) for c in cells.to_pylist())
            cells = pa.chunked_array([list(written)], pa.large_string())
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


def from_rows(
    address: Address, header: list[str], lines: list[Line], has_header: bool = True
) -> CellTable:
    """Rows of text cells as a table. Short rows end in gaps."""
    flat, width = [], len(header)
    for number, cells in lines:
        if len(cells) > width:
            raise InputError(
                f"{label_of(address)}, row {number} has {len(cells)} cells, but the table has "
                f"{width} columns. Name every column, and quote cells that hold the separator."
            )
        flat += cells + [""] * (width - len(cells))
    by_column = np.arange(len(flat)).reshape(-1, width).T.ravel()
    stacked = pa.chunked_array([pa.array(flat, pa.large_string()).take(by_column)])
    columns = [stacked.slice(column * len(lines), len(lines)) for column in range(width)]
    numbers = np.array([number for number, _ in lines])
    return CellTable(address, header, columns, numbers, has_header)


def joined(runs: Iterable[CellTable]) -> CellTable:
    """Runs of rows as one table. It is refused as soon as it passes a limit."""
    tables: list[CellTable] = []
    for table in runs:
        tables.append(table)
        n_rows = sum(map(len, tables))
        limits.require_at_most(n_rows, limits.MAX_ROWS, "rows", table.label)
        if not table.address[0].lower().endswith(".parquet"):
            n_cells = n_rows * len(table.header)
            limits.require_at_most(n_cells, limits.MAX_CELLS, "cells", table.label)
    return replace(
        tables[0],
        columns=[chained(parts) for parts in zip(*(t.columns for t in tables), strict=True)],
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        titles=tuple(number for table in tables for number in table.titles),
        photos={c: chained([table.photos[c] for table in tables]) for c in tables[0].photos},
    )


def chained(parts: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Columns of one type, end to end, with nothing copied."""
    return pa.chunked_array([piece for part in parts for piece in part.chunks])
