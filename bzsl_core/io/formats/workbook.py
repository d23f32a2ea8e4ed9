"""Excel workbooks (.xlsx)."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree
from xml.parsers import expat

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from ...support.files import reading
from .. import limits
from .cell_table import UNCALCULATED, Line
from .header import ROWS_TO_INSPECT, filled, names_a_class


def sheets(path: Path) -> dict[str, bool]:
    """The title of each sheet that is not empty, and whether it has a class column."""
    with reading(path, "a workbook"), closing(_open(path)) as book:
        starts = {
            sheet.title: [cells for _, cells in islice(_lines(sheet, _Layout()), ROWS_TO_INSPECT)]
            for sheet in book.worksheets
        }
    return {title: any(map(names_a_class, rows)) for title, rows in starts.items() if rows}


def lines(path: Path, title: str) -> Iterator[Line]:
    """A sheet's rows."""
    with reading(path, "a workbook"), closing(_open(path)) as book:
        layout = _Layout()
        # openpyxl reports merged cells only if it holds the whole workbook in memory.
        with zipfile.ZipFile(path) as archive, archive.open(_member(archive, title)) as source:
            layout.read(source)
        yield from _lines(book[title], layout)


def _member(archive: zipfile.ZipFile, title: str) -> str:
    """The file in a workbook that holds a sheet, by the links of the Office Open XML standard."""

    def linked(source: str, key: str, ending: str) -> str:
        folder, name = posixpath.split(source)
        links = ElementTree.fromstring(archive.read(posixpath.join(folder, f"_rels/{name}.rels")))
        link = next(each.attrib for each in links if f"/{each.get(key)}".endswith(f"/{ending}"))
        return posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/")

    book = linked("", "Type", "officeDocument")
    listed = ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
    sheet = next(each.attrib for each in listed if each.get("name") == title)
    return linked(book, "Id", next(value for key, value in sheet.items() if key.endswith("}id")))


def _open(path: Path) -> openpyxl.Workbook:
    with zipfile.ZipFile(path) as archive:
        limits.check_archive(archive.infolist(), path.name)
    return openpyxl.load_workbook(path, read_only=True, data_only=True)


class _Layout:
    """What a sheet's values do not show. Rows and columns are counted from 1."""

    def __init__(self) -> None:
        self.merged: dict[int, dict[int, int]] = {}  # first row → column → last row
        self.formulas: set[tuple[int, int]] = set()  # those whose result is not text
        self._cell: dict[str, str] = {}

    def read(self, source: IO[bytes]) -> None:
        """Find the merged cells and the formulas in a sheet's XML."""
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._note
        parser.ParseFile(source)

    def _note(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell = attributes
        elif tag == "f" and "r" in self._cell and self._cell.get("t") != "str":
            self.formulas.add(coordinate_to_tuple(self._cell["r"]))
        elif tag == "mergeCell":
            column, first, _, last = range_boundaries(attributes["ref"])
            self.merged.setdefault(first, {})[column] = last


def _lines(sheet: Any, layout: _Layout) -> Iterator[Line]:
    """The sheet's rows as text. A cell that is merged over several rows counts in each."""

    def rows() -> Iterator[Line]:
        """Every row with its number, empty or not."""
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

    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    return filled(rows())
