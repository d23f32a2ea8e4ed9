"""Tables in text files, separated by commas, semicolons, tabs, bars or spaces, or of one column."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...support.errors import InputError
from .. import limits
from ..vocabulary import heads_texts, is_lone_header, is_number
from .cell_table import Address, Line
from .header import ROWS_TO_INSPECT, TITLE_ROWS, Grid, filled, has_class_header, names_a_class
from .text import Decoding, read_lines

_OTHER_LINES = 100
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\0"  # No text holds it.
# A lone quotation mark is a word like any other in files of word vectors.
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


def grid(path: Path, address: Address, decoding: Decoding, stream: bool) -> Grid:
    """A file's rows. With `stream`, a file of any length is read in bounded memory."""
    lines = read_lines(path, decoding, stream)
    if not stream:
        # Counting lines is far quicker than parsing them. A few may be titles, or empty.
        whole = list(islice(lines, limits.MAX_ROWS + _OTHER_LINES + 1))
        limits.require_at_most(len(whole) - _OTHER_LINES, limits.MAX_ROWS, "rows", path.name)
        lines = iter(whole)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL))
    first: list[str] = []
    for line in lines:
        first.append(line)
        if line.strip() and len(first) >= ROWS_TO_INSPECT:
            break
    separator = _separator([line[: limits.MAX_CELL] for line in first if line.strip()])
    if separator == " ":
        rows: Iterable[Line] = enumerate(map(_words, chain(first, lines)), 1)
    else:
        rows = _records(address[0], chain(first, lines), separator, decoding.notices)
    return Grid(address, filled(rows), separator)


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _separator(lines: list[str]) -> str:
    """The separator that finds a header, or else gives most lines the same width, if any does."""

    def fitness(separator: str) -> tuple[bool, bool, int]:
        """Whether it finds a class column or a text column, and the lines of its usual width."""
        rows = [next(csv.reader([x], delimiter=separator, skipinitialspace=True)) for x in lines]
        has_texts = any(len(cells) > 1 and any(map(heads_texts, cells)) for cells in rows[:1])
        return has_class_header(rows), has_texts, _most_alike(rows)

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    has_class, has_texts, n_regular = scores[best]
    if has_texts or (has_class and not heads_texts(lines[0])):
        return best
    if not lines or any(map(is_lone_header, lines[:TITLE_ROWS])):
        return _NO_SEPARATOR
    # Below a title every row has the separator. In one column of texts, only some happen to.
    is_throughout = n_regular > 1 and all(best in line for line in lines[len(lines) // 2 :])
    if 2 * n_regular >= len(lines) and (is_throughout or best in lines[0]):
        return best
    spaced = list(map(_words, lines))
    # Sentences hold a number here and there. Rows of values hold more, or have a header.
    share = 0 if names_a_class(spaced[0]) else 0.5
    with_values = [w for w in spaced if sum(map(is_number, w[1:])) >= max(1, share * len(w[1:]))]
    is_quoted = all(line.startswith('"') for line in lines) and min(map(len, spaced)) > 1
    if is_quoted or (2 * _most_alike(with_values) >= len(lines) and len(spaced[0]) > 1):
        return " "
    return best if best in lines[0] and (n_regular > 1 or len(lines) < 3) else _NO_SEPARATOR


def _most_alike(rows: list[list[str]]) -> int:
    """The greatest number of rows that have the same width, of two cells or more."""
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)


def _records(file: str, lines: Iterator[str], separator: str, notices: list[str]) -> Iterator[Line]:
    """Each row with the number of its first line. A quoted cell may span lines.

    Files with tabs or with one column often have no quoting, so there a stray quote is text.
    """
    is_lenient = separator in ("\t", _NO_SEPARATOR)
    taken: list[str] = []  # the lines of the row that is being read
    returned: deque[str] = deque()  # lines that a stray quotation mark had swallowed

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    reader, number = csv.reader(feed(), delimiter=separator, skipinitialspace=True), 1
    before: list[str] = []
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:
            if len(taken) == 1 or not is_lenient:
                raise InputError(
                    f"{file}, row {number} has a cell of more than {limits.MAX_CELL:,} characters, "
                    "which is the limit. Shorten it, or close its quotation mark."
                ) from None
            cells = []
        if _has_stray_quote(taken, separator, before):
            if not is_lenient:
                raise InputError(
                    f'{file}, row {number} has a quotation mark (") that is not closed in its own '
                    "row. Remove it, or close it at the end of its cell."
                )
            notices.append(f"{file} has quotation marks that close no cell, and were kept as text.")
            cells = taken[0].rstrip("\n").split(separator)
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True)
        yield number, cells
        number, before = number + len(taken), cells or before
        taken.clear()


def _has_stray_quote(lines: list[str], separator: str, before: list[str]) -> bool:
    """Whether one row's lines hold a quote that never closes, or that swallows other rows."""
    is_plain = '"' not in lines[0] or (separator != _NO_SEPARATOR and not lines[0].count('"') % 2)
    if len(lines) == 1 and is_plain:
        return False
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip()]
    if len(rows) < 2 or len(before) < 2 or any(len(row) < len(before) for row in rows):
        return False
    # Prose has commas too, but its lines do not repeat cells of other rows in their columns.
    known = {cell for row in (before, rows[0]) for cell in enumerate(row) if cell[1].strip()}
    n_alike = sum(not known.isdisjoint(enumerate(row)) for row in rows[1:])
    return separator == "\t" or 2 * n_alike >= len(rows) - 1 or n_alike > 2
