"""Cells as numbers: decimal commas, thousands marks, yes and no, + and -, lists, and gaps."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.checks import LARGEST_VALUE
from ...data.names import clipped
from ...support.errors import InputError
from ...support.types import Bools, Floats
from .. import limits
from ..errors import gap_error, role_error
from ..vocabulary import DASHES, GAPS, NO, NUMBER_LIST, TICKS, YES
from .cell_table import CellTable

_PLAIN = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?$"
_SPACES = " '’\u00a0\u202f"
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Numbers:
    """Some columns of a table as numbers. A column of lists gives one position an entry."""

    table: CellTable
    columns: list[int]  # the table's column behind each position
    names: tuple[str, ...]
    values: Floats  # (rows, positions); NaN where the cell is a gap or holds other text
    is_text: Bools
    decimal: str | None  # the decimal mark, if any cell shows it

    def checked(self, gaps: bool, infinite: bool = False, can_fill: bool = True) -> Floats:
        """The values, or an error that lists the cells that are not acceptable."""
        too_large = (np.abs(self.values) >= LARGEST_VALUE) & ~(infinite & np.isinf(self.values))
        wrong = self.is_text | too_large
        bad = wrong if gaps else wrong | np.isnan(self.values)
        if not bad.any():
            return self.values
        rows = np.flatnonzero(bad.any(axis=1))[:_FAULTS_SHOWN]
        cells = [(int(row), int(p)) for row in rows for p in np.flatnonzero(bad[row])]
        faults = "; ".join(self._fault(*cell) for cell in cells[:_FAULTS_SHOWN])
        if (count := int(bad.sum())) > _FAULTS_SHOWN:
            faults += f" ({count:,} such cells in all)"
        column = self.columns[cells[0][1]]
        if wrong[cells[0]] and _is_in(pc.utf8_lower(self.table.text(column)), YES + NO).any():
            advice = f"{faults}. Write yes or no, or if it is a third answer, change the role"
            raise role_error(advice, self.table.name(column), "category")
        if wrong.any():
            raise InputError(f"{faults}. Write a finite number there.")
        raise gap_error(f"{faults}.") if can_fill else InputError(f"{faults}. Fill it in.")

    def _fault(self, row: int, position: int) -> str:
        column = self.columns[position]
        place = self.table.place(row, column)
        if np.isnan(self.values[row, position]) and not self.is_text[row, position]:
            return f"{place} has no value"
        return f"{place} holds {clipped(self.table.texts(column, row + 1)[row])!r}"


def plain_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """A column that holds only numbers as a program writes them, or else None."""
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def holds_lists(table: CellTable, column: int) -> bool:
    """Whether each cell is a list of numbers, in Parquet's own type or written as `[1.5, 2]`."""
    cells = table.columns[column]
    if cells.type == pa.large_string():
        return bool(_matches(table.text(column, 9), NUMBER_LIST).any())
    return hasattr(cells.type, "value_type") and pa.types.is_primitive(cells.type.value_type)


def read_numbers(table: CellTable, columns: list[int], decimal: str | None = None) -> Numbers:
    """Parse these columns. `decimal` is the mark that earlier rows of the file have shown."""
    limits.require_at_most(len(columns), limits.MAX_COLUMNS, "columns of values", table.label)
    plain = {column: plain_numbers(table.columns[column]) for column in columns}
    lists = {column for column in columns if plain[column] is None and holds_lists(table, column)}
    written = [c for c in columns if c not in lists and table.columns[c].type == pa.large_string()]
    decimal = decimal or _decimal_mark(table, written)
    if decimal == ",":
        plain |= dict.fromkeys(written)
    texts = {
        c: pc.utf8_lower(table.text(c)) for c in columns if plain[c] is None and c not in lists
    }
    uses_signs = any(_is_in(text, TICKS).any() for text in texts.values())
    parsed, sources, names = [], [], []
    for column in columns:
        table.require_calculated(column)
        if column in lists:
            entries = list(zip(*_parse_lists(table, column), strict=True))
        elif (found := plain[column]) is not None:
            entries = [(found, np.zeros(len(table), dtype=bool))]
        else:
            entries = [_parse(texts[column], decimal or ".", uses_signs)]
        name = table.name(column)
        names += [f"{name}[{n}]" for n in range(len(entries))] if column in lists else [name]
        parsed += entries
        sources += [column] * len(entries)
    limits.check_table(len(table), len(names), table.label)
    values, is_text = np.zeros((len(table), 0)), np.zeros((len(table), 0), dtype=bool)
    if parsed:
        values, is_text = (np.stack(each, axis=1) for each in zip(*parsed, strict=True))
    return Numbers(table, sources, tuple(names), values, is_text, decimal)


def _matches(text: pa.ChunkedArray, pattern: str) -> Bools:
    return pc.match_substring_regex(text, pattern).to_numpy()


def _is_in(text: pa.ChunkedArray, words: tuple[str, ...]) -> Bools:
    return pc.is_in(text, pa.array(words, text.type)).to_numpy()


def _decimal_mark(table: CellTable, columns: list[int]) -> str | None:
    """The mark of the first number that can be read in only one way."""
    doubtful = None
    for column in columns:
        text = table.text(column)
        if not _matches(text, "[.,]").any():
            continue
        for mark, other in (".,", ",."):
            shaped = _matches(text, rf"^[+\-−]?[\d{other}{_SPACES}]*[{mark}]\d+([eE][+-]?\d+)?$")
            grouped = _matches(text, _GROUPED.format(group=mark, decimal=other))
            if (shaped & ~grouped).any():
                return mark
            # 1.234 is taken at face value, except where semicolons hint at the other convention.
            if shaped.any() and (mark == "," or table.separator == ";"):
                doubtful = doubtful or (int(shaped.argmax()), column)
    if doubtful:
        row, column = doubtful
        raise InputError(
            f"{table.place(row, column)} holds {table.texts(column)[row]!r}, and nothing in the "
            "file shows whether that is a decimal mark or a thousands mark. Save the numbers with "
            "no thousands marks, or with a fourth decimal."
        )
    return None


def _parse(text: pa.ChunkedArray, decimal: str, uses_signs: bool) -> tuple[Floats, Bools]:
    """The values of lower-case cells, and which cells are neither a value nor a gap."""
    group = ("," if decimal == "." else ".") + _SPACES
    text = pc.replace_substring(text, "−", "-")
    grouped = _matches(text, _GROUPED.format(group=group, decimal=decimal))
    plain = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{group}]", ""), text)
    # A point among decimal commas is neither convention, so it must not pass as a number.
    stray = _matches(plain, f"[{group}]")
    plain = pc.replace_substring(plain, decimal, ".")
    is_number = _matches(plain, _PLAIN) & ~stray
    values = pc.if_else(is_number, plain, "nan").cast(pa.float64()).to_numpy().copy()
    is_yes, is_no = _is_in(text, (*YES, *TICKS)), _is_in(text, NO)
    # A dash is a gap among numbers, but it is the only way to say no beside "+" or "yes".
    if not is_number.any() and not is_no.any() and (is_yes.any() or uses_signs):
        is_no = _is_in(text, DASHES)
    values[is_yes], values[is_no] = 1, 0
    return values, ~(is_number | is_yes | is_no | _is_in(text, GAPS))


def _parse_lists(table: CellTable, column: int) -> tuple[Floats, Bools]:
    """A column of lists as values and marks of text, both of shape (entries, rows)."""
    lists = table.columns[column]
    if lists.type == pa.large_string():
        inside = pc.utf8_trim(table.text(column), "[] \n")
        lists = pc.split_pattern_regex(inside, r"\s*,\s*|\s+")
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    usual = int(np.bincount(lengths).argmax())
    if len(odd := np.flatnonzero(lengths != usual)):
        raise InputError(
            f"{table.place(int(odd[0]), column)} is a list of {lengths[odd[0]]} numbers, and most "
            f"are of {usual}. Give every row a list of the same length."
        )
    entries = pc.list_flatten(lists)
    if (values := plain_numbers(entries)) is None:
        values, is_text = _parse(pc.utf8_lower(entries), ".", uses_signs=False)
    else:
        is_text = np.zeros(len(values), dtype=bool)
    return values.reshape(len(table), usual).T, is_text.reshape(len(table), usual).T
