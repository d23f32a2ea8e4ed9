"""Tables in text files, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...support.errors import InputError
from .. import limits
from ..roles import Reading
from ..vocabulary import is_number
from .cell_table import CellTable
from .header import ROWS_TO_INSPECT, Line, chunks_of, filled, names_a_class
from .text import read_lines

_LONGEST_CELL = 2**24
_OTHER_LINES = 100
_SEPARATORS = "\t;|,"
# A lone quotation mark is a word like any other in files of word vectors.
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


def chunks(path: Path, reading: Reading, stream: bool = False) -> Iterator[CellTable]:
    """The table in runs of rows."""
    lines = read_lines(path, reading)
    if not stream:
        # Counting lines is far quicker than parsing them. A few may be titles, or empty.
        whole = list(islice(lines, limits.MAX_ROWS + _OTHER_LINES + 1))
        limits.require_at_most(len(whole) - _OTHER_LINES, limits.MAX_ROWS, "rows", path.name)
        lines = iter(whole)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    first: list[str] = []
    for line in lines:
        first.append(line)
        if line.strip() and len(first) >= ROWS_TO_INSPECT:
            break
    separator = _separator([line for line in first if line.strip()])
    if separator == " ":
        rows: Iterable[Line] = enumerate(map(_words, chain(first, lines)), 1)
    else:
        rows = _records(path.name, chain(first, lines), separator)
    return chunks_of((path.name,), filled(rows), reading, separator)


def _words(line: str) -> list[str]:
    """The cells of a line that is separated by spaces."""
    if '"' not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _separator(lines: list[str]) -> str:
    """The separator that finds a class column, or else gives most lines the same width."""

    def fitness(separator: str) -> tuple[bool, int]:
        """Whether it finds a class column, and how many lines have its usual width."""
        rows = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines
        ]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return any(map(names_a_class, rows)), max(widths.values(), default=0)

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    has_class, n_regular = scores[best]
    if has_class or 2 * n_regular >= len(lines):
        return best
    spaced = [words for words in map(_words, lines) if len(words) > 1]
    with_values = [words for words in spaced if any(map(is_number, islice(words, 1, None)))]
    is_quoted = all(line.startswith('"') for line in lines) and len(spaced) == len(lines)
    return " " if is_quoted or 2 * len(with_values) >= len(lines) else best


def _records(file: str, lines: Iterable[str], separator: str) -> Iterator[Line]:
    """Each row with the number of its first line. A quoted cell may span lines."""
    consumed: list[str] = []

    def noted() -> Iterator[str]:
        """The lines, each kept in `consumed` as the reader takes it."""
        for line in lines:
            consumed.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(noted(), delimiter=separator, skipinitialspace=True):
            if len(consumed) > 1 or consumed[0].count('"') % 2:
                # The lenient reader lets an unclosed quote swallow the rows below it.
                list(csv.reader(consumed, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, cells
            number += len(consumed)
            consumed.clear()
    except csv.Error:
        raise InputError(
            f'{file}, row {number} has a quotation mark (") that is never closed. Remove it, or '
            "close it at the end of its cell."
        ) from None
