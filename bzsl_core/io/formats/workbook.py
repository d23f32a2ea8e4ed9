"""Excel workbooks (.xlsx)."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from ...support.files import reading
from .. import limits
from .cell_table import UNCALCULATED, Line
from .header import ROWS_TO_INSPECT, filled, names_a_class


def sheets(path: Path) -> dict[str, bool]:
    """The title of each sheet that is not empty, and whether it has a class column."""
    with _opened(path) as reader:
        starts = {
            sheet.title: list(islice(filled(_rows(sheet, _Layout())), ROWS_TO_INSPECT))
            for sheet in reader.wb.worksheets
        }
    return {t: any(names_a_class(cells) for _, cells in rows) for t, rows in starts.items() if rows}


def lines(path: Path, title: str) -> Iterator[Line]:
    """A sheet's rows."""
    with _opened(path) as reader:
        # openpyxl reports merged cells only if it holds the whole workbook in memory.
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        layout, parser = _Layout(), expat.ParserCreate()
        parser.StartElementHandler = layout.note
        parser.ParseFile(reader.archive.open(members[title]))
        yield from filled(_rows(reader.wb[title], layout))


@contextmanager
def _opened(path: Path) -> Iterator[ExcelReader]:
    with reading(path, "a workbook"), path.open("rb") as file:
        reader = ExcelReader(file, read_only=True, data_only=True)
        limits.check_archive(reader.archive.infolist(), path.name)
        reader.read()
        yield reader


class _Layout:
    """What a sheet's values do not show. Rows and columns are counted from 1."""

    def __init__(self) -> None:
        self.merged: dict[int, dict[int, int]] = {}  # first row → column → last row
        self.formulas: set[tuple[int, int]] = set()  # those whose result is not text
        self._cell: dict[str, str] = {}

    def note(self, tag: str, attributes: dict[str, str]) -> None:
        """Take one element of a sheet's XML."""
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell = attributes
        elif tag == "f" and "r" in self._cell and self._cell.get("t") != "str":
            self.formulas.add(coordinate_to_tuple(self._cell["r"]))
        elif tag == "mergeCell":
            column, first, _, last = range_boundaries(attributes["ref"])
            self.merged.setdefault(first, {})[column] = last


def _rows(sheet: Any, layout: _Layout) -> Iterator[Line]:
    """Every row as text, empty or not. A cell that is merged over several rows counts in each."""
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    carried: dict[int, tuple[int, str]] = {}  # column → (last row, text)
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value) for value in values]
        for column, value in enumerate(values if layout.formulas else (), 1):
            if value is None and (number, column) in layout.formulas:
                cells[column - 1] = UNCALCULATED
        # A tall title leaves rows that hold nothing else, and those stay empty.
        for column, (last, text) in carried.items() if any(cells) else ():
            if number <= last:
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        for column, last in layout.merged.get(number, {}).items():
            if column <= len(cells):
                carried[column] = (last, cells[column - 1])
        yield number, cells
