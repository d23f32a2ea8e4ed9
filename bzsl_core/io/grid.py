"""A table file as a grid of cells: find its separator, its header and its rows."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ..data.names import loose
from ..support.errors import InputError
from ..support.files import reading
from . import limits

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
#: Headers of the class column, best first.
CLASS_HEADERS = ("class", "class name", "classname", "label", "labels", "classes", "species")

_SEPARATORS = "\t;|,"
_ROWS_TO_INSPECT = 60
_CELLS_AT_ONCE = 2_000_000

Line = tuple[int, list[str]]  # a row's number in the file, and its cells


@dataclass(frozen=True)
class Grid:
    """Columns are numbered from 0, and the index holds each row's number in the file."""

    file: str
    header: list[str]
    cells: pd.DataFrame  # text, or Parquet's own numbers
    separator: str = ""

    def place(self, row: int, column: int) -> str:
        return f"{self.file}, row {self.cells.index[row]}, column {self.header[column]!r}"

    def texts(self, column: int) -> list[str]:
        return self.cells[column].astype("string").fillna("").str.strip().tolist()

    def column(self, *headers: str) -> int | None:
        """The column with the first of these headers that is present."""
        present = [loose(name) for name in self.header]
        for wanted in headers:
            if present.count(wanted) > 1:
                raise InputError(f"{self.file} has two columns named {wanted!r}. Rename one.")
            if wanted in present:
                return present.index(wanted)
        return None


def read_text(path: Path) -> str:
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_path(path, cp_isolation=encodings, threshold=1.0).best()
    if text is None:
        raise InputError(f"{path.name} is not text. Save it as CSV in UTF-8.")
    return str(text)


def read_grid(path: Path, sheet: str = "") -> Grid:
    """`sheet` names the sheet to prefer in a workbook."""
    with reading(path, "a table"):
        suffix = path.suffix.lower()
        if suffix not in TABLE_SUFFIXES:
            raise InputError(
                f"{path.name} is not a table that bzsl reads. Save it as CSV, TSV, xlsx or Parquet."
            )
        limits.require_at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        if suffix == ".xlsx":
            grid = _read_workbook(path, sheet)
        else:
            grid = _read_parquet(path) if suffix == ".parquet" else _read_delimited(path)
    if grid.cells.empty:
        raise InputError(f"{path.name} has no rows below its header. Add at least one.")
    return grid


def _read_parquet(path: Path) -> Grid:
    metadata = parquet.read_metadata(path)
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    limits.check_table(metadata.num_rows, metadata.num_columns, path.name)
    unpacked = sum(group.total_byte_size for group in groups)
    limits.require_at_most(unpacked, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", path.name)
    table = parquet.read_table(path)
    header = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    cells = table.to_pandas(ignore_metadata=True).set_axis(range(len(header)), axis=1)
    cells.index += 1
    return Grid(path.name, header, cells.dropna(how="all"))


def _read_delimited(path: Path) -> Grid:
    text = io.StringIO(read_text(path), newline=None)

    def lines(separator: str) -> Iterator[Line]:
        text.seek(0)
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        return _filled((reader.line_num, cells) for cells in reader)

    def fitness(separator: str) -> tuple[bool, int]:
        try:
            first = [cells for _, cells in islice(lines(separator), _ROWS_TO_INSPECT)]
        except csv.Error:
            return False, -1
        widths = Counter(len(cells) for cells in first if len(cells) > 1)
        return any(map(_names_a_class, first)), max(widths.values(), default=0)

    separator = max(_SEPARATORS, key=fitness)
    limits.require_at_most(text.getvalue().count("\n") - 100, limits.MAX_ROWS, "rows", path.name)
    return _assemble(path.name, lines(separator), separator)


def sheet_names(path: Path) -> list[str]:
    with reading(path, "a workbook"), closing(_open_workbook(path)) as book:
        return [loose(name) for name in book.sheetnames]


def _open_workbook(path: Path) -> openpyxl.Workbook:
    with zipfile.ZipFile(path) as archive:
        limits.check_archive(archive.infolist(), path.name)
    return openpyxl.load_workbook(path, read_only=True, data_only=True)


def _read_workbook(path: Path, preferred: str) -> Grid:
    def lines(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Iterator[Line]:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        return _filled((n, ["" if cell is None else str(cell) for cell in row]) for n, row in rows)

    with closing(_open_workbook(path)) as book:
        starts = {
            s: [row for _, row in islice(lines(s), _ROWS_TO_INSPECT)] for s in book.worksheets
        }
        sheets = (
            [sheet for sheet in starts if loose(sheet.title) == preferred]
            or [sheet for sheet, rows in starts.items() if any(map(_names_a_class, rows))]
            or [sheet for sheet, rows in starts.items() if rows]
        )
        if len(sheets) > 1:
            raise InputError(
                f"{path.name} has tables on {len(sheets)} sheets. Keep one, or name the one to "
                f"read {preferred!r}."
            )
        return _assemble(path.name, lines(sheets[0]) if sheets else iter(()), "")


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    """Drop empty rows, and the empty cells that end a row."""
    for number, cells in lines:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _names_a_class(cells: list[str]) -> bool:
    return _count_filled(cells) > 1 and any(loose(cell) in CLASS_HEADERS for cell in cells)


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is as full as a header; any above it are titles."""
    usual = Counter(map(_count_filled, rows[len(rows) // 2 :])).most_common(1)[0][0]
    for position, cells in enumerate(rows):
        if _names_a_class(cells) and 2 * _count_filled(cells) > usual:
            return position
    enough = min(usual, max(2, usual - 1))
    return next(n for n, cells in enumerate(rows) if _count_filled(cells) >= enough)


def _assemble(file: str, lines: Iterator[Line], separator: str) -> Grid:
    first = list(islice(lines, _ROWS_TO_INSPECT))
    if not first:
        raise InputError(f"{file} is empty. Give it a header and at least one row.")
    position = _header_position([cells for _, cells in first])
    header = first[position][1]
    limits.check_table(0, len(header), file)
    body = (line for line in chain(first[position + 1 :], lines) if line[1] != header)
    numbers, parts = [], []
    while chunk := list(islice(body, max(1, _CELLS_AT_ONCE // len(header)))):
        for number, cells in chunk:
            if len(cells) > len(header):
                raise InputError(
                    f"{file}, row {number} has {len(cells)} cells, but the header has "
                    f"{len(header)}. Name every column, and quote cells that hold the separator."
                )
            cells.extend([""] * (len(header) - len(cells)))
            numbers.append(number)
        limits.require_at_most(len(numbers), limits.MAX_ROWS, "rows", file)
        limits.require_at_most(len(numbers) * len(header), limits.MAX_CELLS, "cells", file)
        flat = pa.array([cell for _, cells in chunk for cell in cells], pa.large_string())
        columns = np.arange(len(flat)).reshape(-1, len(header)).T
        parts.append([flat.take(column) for column in columns])
    columns_of_text = {
        column: pd.arrays.ArrowStringArray(pa.chunked_array(pieces))
        for column, pieces in enumerate(zip(*parts, strict=True))
    }
    cells_by_column = pd.DataFrame(columns_of_text, index=numbers)
    return Grid(file, [name.strip() for name in header], cells_by_column, separator)
