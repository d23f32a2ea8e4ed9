"""The rows of a text file or a sheet, and the table that they make with or without a header."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

from ...support.errors import InputError
from .. import limits
from ..vocabulary import heads_texts, is_class_header, is_lone_header, is_number, is_value
from .cell_table import Address, CellTable, Line, from_rows, label_of

ROWS_TO_INSPECT = 60
TITLE_ROWS = 5  # within which the header of a single column is looked for
_CELLS_AT_ONCE = 500_000
_ROWS_AT_ONCE = 50_000


class Grid:
    """Rows of cells. `top` is the first one below any title, and may be a header or values."""

    def __init__(self, address: Address, lines: Iterator[Line], separator: str = "") -> None:
        self._address, self._separator = address, separator
        self._first, self._rest = list(islice(lines, ROWS_TO_INSPECT)), lines
        if not self._first:
            raise InputError(
                f"{label_of(address)} is empty. Give it a header and at least one row."
            )
        self._rows = [cells for _, cells in self._first]
        self._start = _table_start(self._rows)
        self.top, *self.below = self._rows[self._start :]

    def runs(self, has_header: bool) -> Iterator[CellTable]:
        """The table in runs of rows. They can be gone through once."""
        if has_header:
            header, start = _header(self.top, self.below), self._start
        else:
            header = [""] * Counter(map(len, [self.top, *self.below])).most_common(1)[0][0]
            start = _values_start(self._rows, self._start)
        limits.check_width(len(header), label_of(self._address))
        titles = [number for number, _ in self._first[:start]]
        # A row may well equal a header of numbers.
        repeated = self.top if has_header and not all(map(is_value, self.top)) else None

        def body() -> Iterator[Line]:
            for line in chain(self._first[start + has_header :], self._rest):
                if line[1] == repeated:
                    titles.append(line[0])
                else:
                    yield line

        lines, is_empty = body(), True
        while run := list(islice(lines, min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(header)))):
            table, is_empty = from_rows(self._address, header, run, has_header), False
            yield replace(table, separator=self._separator, titles=tuple(titles))
            titles.clear()
        if is_empty:
            label = label_of(self._address)
            raise InputError(f"{label} has no rows below its header. Add at least one.")


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    """Drop empty rows, and the empty cells that end a row."""
    for number, cells in lines:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def names_a_class(cells: list[str]) -> bool:
    """Whether a row looks like a header with a class column."""
    return _count_filled(cells) > 1 and any(map(is_class_header, cells))


def has_class_header(rows: list[list[str]]) -> bool:
    """Whether such a row heads a row of cells. In a list, "12, species" is just an entry."""
    return any(
        names_a_class(row) and not row[0].isdigit() and len(below) > 1
        for row, below in pairwise(rows)
    )


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _table_start(rows: list[list[str]]) -> int:
    """The first row that is as full as a header; any above it are titles."""
    usual = Counter(map(_count_filled, rows[len(rows) // 2 :])).most_common(1)[0][0]
    for position, cells in enumerate(rows):
        is_full = 2 * _count_filled(cells) > usual
        if names_a_class(cells) and is_full and not _is_among_its_like(rows, position):
            return position
    if usual == 1:
        return next((n for n, row in enumerate(rows[:TITLE_ROWS]) if is_lone_header(row[-1])), 0)
    enough = min(usual, max(2, usual - 1))
    start = next(n for n, cells in enumerate(rows) if _count_filled(cells) >= enough)
    return start + 1 if start == 0 and _counts_word_vectors(rows) else start


def _is_among_its_like(rows: list[list[str]], position: int) -> bool:
    """Whether a row is one of the body, though it holds a word such as "species".

    It is if the first row heads texts, or if the rows on either side have values where it has.
    """
    if not position:
        return False
    if any(map(heads_texts, rows[0])):
        return len(rows[0]) == len(rows[position])
    patterns = {tuple(map(is_value, cells)) for cells in rows[position - 1 : position + 2]}
    return len(patterns) == 1 and any(patterns.pop())


def _counts_word_vectors(rows: list[list[str]]) -> bool:
    """Whether the first row is word2vec's count of words and of dimensions."""
    if len(rows) < 2 or len(rows[0]) != 2 or is_number(rows[1][0]):
        return False
    return rows[0][0].isdigit() and rows[0][1] == str(len(rows[1]) - 1)


def _values_start(rows: list[list[str]], start: int) -> int:
    """With no header, a short row of numbers at the top is a row with gaps, not a title."""
    if len(rows[start]) == 1:
        return 0
    above = range(int(_counts_word_vectors(rows)), start)
    return next((n for n in above if any(map(is_number, rows[n][1:] or rows[n]))), start)


def _header(top: list[str], below: list[list[str]]) -> list[str]:
    """The columns' names, without NumPy's comment mark, and with a place for R's row names."""
    header = [name.strip() for name in top]
    widths = {len(row) for row in below}
    if header[0] == "#" and widths == {len(header) - 1}:
        return header[1:]
    header[0] = header[0].removeprefix("# ")
    row_names = {row[0] for row in below if row[0].isdigit() or not is_number(row[0])}
    if widths == {len(header) + 1} and len(row_names) == len(below):
        return ["", *header]
    return header
