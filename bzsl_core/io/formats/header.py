"""From the rows of a text file or a sheet to a table: find its header, if it has one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa

from ...data.names import clipped, listed, positions
from ...support.errors import InputError
from .. import limits
from ..errors import role_error
from ..roles import Address, Part, Reading
from ..vocabulary import GAPS, NUMBER_LIST, TEXT_HEADERS, is_class_header, is_identifier, is_number
from .cell_table import CellTable, label_of

ROWS_TO_INSPECT = 60
_CELLS_AT_ONCE = 500_000
_ROWS_AT_ONCE = 50_000
_LONG_RUN = 8  # No real row of whole numbers counts from 0 for this long.
_WORDED_VALUES = ("true", "false", "yes", "no", "+", *GAPS)
_DIGITS = re.compile(r"\d+")
FIRST_ROW_ROLES = ("header", "values")

Line = tuple[int, list[str]]  # a row's number in the file, and its cells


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


def chunks_of(
    address: Address, lines: Iterator[Line], reading: Reading, separator: str = ""
) -> Iterator[CellTable]:
    """The table in runs of rows. Titles above the header, and repeats of it, are left out."""
    label = label_of(address)
    first = list(islice(lines, ROWS_TO_INSPECT))
    if not first:
        raise InputError(f"{label} is empty. Give it a header and at least one row.")
    rows = [cells for _, cells in first]
    start = _table_start(rows)
    has_header = _has_header(address, rows[start], rows[start + 1 :], reading)
    if has_header:
        header = _header(rows[start], rows[start + 1 :])
        body: Iterator[Line] = chain(first[start + 1 :], lines)
        if not all(map(_is_value, rows[start])):  # A row may well equal a header of numbers.
            body = (line for line in body if line[1] != rows[start])
    else:
        header = [""] * Counter(map(len, rows[start:])).most_common(1)[0][0]
        body = chain(first[_values_start(rows, start) :], lines)
    limits.check_width(len(header), label)
    size, is_empty = min(_ROWS_AT_ONCE, max(1, _CELLS_AT_ONCE // len(header))), True
    while chunk := list(islice(body, size)):
        is_empty = False
        numbers = np.array([number for number, _ in chunk])
        columns = _columns(chunk, len(header), label)
        yield CellTable(address, header, columns, numbers, has_header, separator)
    if is_empty:
        raise InputError(f"{label} has no rows below its header. Add at least one.")


def _count_filled(cells: list[str]) -> int:
    """The number of cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)


def _table_start(rows: list[list[str]]) -> int:
    """The first row that is as full as a header; any above it are titles."""
    usual = Counter(map(_count_filled, rows[len(rows) // 2 :])).most_common(1)[0][0]
    for position, cells in enumerate(rows):
        is_full = 2 * _count_filled(cells) > usual
        if names_a_class(cells) and is_full and not _is_among_its_like(rows, position):
            return position
    enough = min(usual, max(2, usual - 1))
    start = next(n for n, cells in enumerate(rows) if _count_filled(cells) >= enough)
    return start + 1 if start == 0 and _counts_word_vectors(rows) else start


def _is_among_its_like(rows: list[list[str]], position: int) -> bool:
    """Whether a row is one of the body, though it holds a word such as "species".

    It is if the first row heads texts, or if the rows on either side have values where it has.
    """
    if not position:
        return False
    if any(cell.strip().lower() in TEXT_HEADERS for cell in rows[0]):
        return len(rows[0]) == len(rows[position])
    patterns = {tuple(map(_is_value, cells)) for cells in rows[position - 1 : position + 2]}
    return len(patterns) == 1 and any(patterns.pop())


def _counts_word_vectors(rows: list[list[str]]) -> bool:
    """Whether the first row is word2vec's count of words and of dimensions."""
    if len(rows) < 2 or len(rows[0]) != 2 or is_number(rows[1][0]):
        return False
    return rows[0][0].isdigit() and rows[0][1] == str(len(rows[1]) - 1)


def _values_start(rows: list[list[str]], start: int) -> int:
    """With no header, a short row of numbers at the top is a row with gaps, not a title."""
    above = range(int(_counts_word_vectors(rows)), start)
    return next((n for n in above if any(map(is_number, rows[n][1:] or rows[n]))), start)


def _has_header(address: Address, top: list[str], below: list[list[str]], reading: Reading) -> bool:
    """Whether the top row is a header: as the user says, or else as it compares with the rest."""
    address = (*address, "first row")
    given = reading.roles.set_for(address, FIRST_ROW_ROLES)
    if not given and _holds_known_names(top, below, reading.column_names):
        return True
    # The cells of the top row that stand over numbers.
    over_numbers = [
        cell for column, cell in enumerate(top) if _holds_numbers(below or [top], column)
    ]
    words = [cell for cell in over_numbers if not _is_value(cell)]
    recurs = any(
        a == b != "" for row in below if row != top for a, b in zip(top, row, strict=False)
    )
    is_worded = 2 * len(words) >= len(over_numbers) if over_numbers else not recurs
    # pandas heads unnamed columns 0, 1, 2…, after a blank or a name if it writes the index.
    counting = [str(number) for number in range(len(top))]
    has_index = len(top) > 1 and not is_number(top[0]) and top[1:] == counting[:-1]
    counts = len(top) > 1 and (top == counting or has_index)
    # pandas and R leave the corner blank, above the rows' names.
    has_corner = not top[0].strip() and all(row[0] and not _is_value(row[0]) for row in below)
    heads_names = bool(below) and has_corner and len(set(top)) == len(top)
    role = given or ("header" if is_worded or counts or heads_names else "values")
    sample = listed([clipped(cell, 20) for cell in top], 4)
    reading.roles.record(
        Part(address, "row", role, FIRST_ROW_ROLES, sample, bool(given), is_evident=is_worded)
    )
    has_fractions = any(is_number(cell) and not cell.isdigit() for row in below for cell in row)
    if counts and not (given or is_worded or has_fractions or len(top) >= _LONG_RUN or not top[0]):
        raise role_error(
            f"The first row of {label_of(address[:-1])} reads {sample}, which could be a header or "
            "values. Give it the role header or values",
            ":".join(address),
            "values",
        )
    return role == "header"


def _holds_known_names(top: list[str], below: list[list[str]], expected: Sequence[str]) -> bool:
    """Whether a row has all the expected names, or heads a column of classes or ids."""
    if expected and (positions(expected, [cell.strip() for cell in top]) >= 0).all():
        return True
    # "id_1" above "id_2" is an id itself.
    return any(
        is_class_header(cell)
        or (cell.strip() and is_identifier(cell) and not _are_alike(cell, under))
        for cell, under in zip_longest(top, below[0] if below else [], fillvalue="")
    )


def _are_alike(cell: str, other: str) -> bool:
    """Whether two cells differ only in their digits, and have some."""
    return bool(_DIGITS.search(cell)) and _DIGITS.sub("0", cell) == _DIGITS.sub("0", other)


def _is_value(cell: str) -> bool:
    """Whether a cell is a number, a list of numbers, a truth value or a gap."""
    word = cell.strip().lower()
    return is_number(word) or word in _WORDED_VALUES or bool(re.match(NUMBER_LIST, word))


def _holds_numbers(rows: list[list[str]], column: int) -> bool:
    """Whether most of the first cells of a column are values."""
    cells = [row[column] for row in rows[:9] if column < len(row) and row[column].strip()]
    return 2 * sum(map(_is_value, cells)) > len(cells)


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


def _columns(chunk: list[Line], width: int, label: str) -> list[pa.ChunkedArray]:
    """Rows of cells as columns. Short rows end in gaps."""
    flat = []
    for number, cells in chunk:
        if len(cells) > width:
            raise InputError(
                f"{label}, row {number} has {len(cells)} cells, but the table has {width} columns. "
                "Name every column, and quote cells that hold the separator."
            )
        flat += cells + [""] * (width - len(cells))
    by_column = np.arange(len(flat)).reshape(-1, width).T.ravel()
    stacked = pa.chunked_array([pa.array(flat, pa.large_string()).take(by_column)])
    return [stacked.slice(column * len(chunk), len(chunk)) for column in range(width)]
