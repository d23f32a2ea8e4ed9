"""Cells as numbers: decimal commas, thousands marks, yes and no, and gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..data.checks import LARGEST_VALUE
from ..support.errors import InputError
from ..support.types import Bools, Floats
from .draft import FILL_REMEDY
from .grid import Grid

GAPS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "-", "–", "—", "?")
_YES, _NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")
_PLAIN = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?$"
_SPACES = " '’\u00a0\u202f"


@dataclass(frozen=True)
class Numbers:
    """Some columns of a grid. A value is NaN where the cell is a gap or holds other text."""

    grid: Grid
    columns: list[int]
    values: Floats  # (rows, columns)
    is_text: Bools

    def checked(self, gaps: bool, infinite: bool = False, remedy: str = FILL_REMEDY) -> Floats:
        """The values, or an error about the first cell that is not acceptable."""
        too_large = (np.abs(self.values) >= LARGEST_VALUE) & ~(infinite & np.isinf(self.values))
        bad = self.is_text | too_large | (np.isnan(self.values) & (not gaps))
        if not bad.any():
            return self.values
        row, position = map(int, np.unravel_index(bad.argmax(), bad.shape))
        column = self.columns[position]
        place, cell = self.grid.place(row, column), self.grid.texts(column)[row][:60]
        if self.is_text[:, position].all():
            raise InputError(
                f"{place} holds {cell!r}, and no cell of that column is a number. Write plain "
                "numbers, or remove the column."
            )
        if self.is_text[row, position] or too_large[row, position]:
            raise InputError(f"{place} holds {cell!r}, which is not a finite number. Correct it.")
        raise InputError(f"{place} has no value. {remedy}")

    def take(self, kept: Bools) -> "Numbers":
        columns = np.array(self.columns, dtype=int)[kept].tolist()
        return Numbers(self.grid, columns, self.values[:, kept], self.is_text[:, kept])


def read_numbers(grid: Grid, columns: list[int]) -> Numbers:
    values = np.full((len(grid.cells), len(columns)), np.nan, order="F")
    is_text = np.zeros(values.shape, dtype=bool)
    texts = {}
    for position, column in enumerate(columns):
        cells = grid.cells[column]
        if pd.api.types.is_numeric_dtype(cells):
            values[:, position] = cells.to_numpy(float, na_value=np.nan)
        else:
            text = pa.chunked_array(pa.array(cells.astype("string").fillna("")))
            texts[position] = pc.utf8_lower(pc.utf8_trim_whitespace(text))
    decimal = _decimal_mark(grid, {columns[position]: text for position, text in texts.items()})
    for position, text in texts.items():
        values[:, position], is_text[:, position] = _parse(text, decimal)
    return Numbers(grid, columns, np.ascontiguousarray(values), is_text)


def _matches(text: pa.ChunkedArray, pattern: str) -> Bools:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _decimal_mark(grid: Grid, texts: dict[int, pa.ChunkedArray]) -> str:
    """The mark of the first number that can be read in only one way."""
    doubtful = None
    for column, text in texts.items():
        for mark, other in (".,", ",."):
            shaped = _matches(text, rf"^[+\-−]?[\d{other}{_SPACES}]*[{mark}]\d+(e[+-]?\d+)?$")
            grouped = _matches(text, _GROUPED.format(group=mark, decimal=other))
            if (shaped & ~grouped).any():
                return mark
            # 1.234 is taken at face value, except where semicolons hint at the other convention.
            if shaped.any() and (mark == "," or grid.separator == ";"):
                doubtful = doubtful or (int(shaped.argmax()), column)
    if doubtful:
        row, column = doubtful
        raise InputError(
            f"{grid.place(row, column)} holds {grid.texts(column)[row]!r}, and nothing in the file "
            "shows whether that is a decimal mark or a thousands mark. Save the numbers with no "
            "thousands marks, or with a fourth decimal."
        )
    return "."


def _parse(text: pa.ChunkedArray, decimal: str) -> tuple[Floats, Bools]:
    if decimal == "." and _matches(text, _PLAIN).all():
        return text.cast(pa.float64()).to_numpy(), np.zeros(len(text), dtype=bool)
    group = ("," if decimal == "." else ".") + _SPACES
    text = pc.replace_substring(text, "−", "-")
    grouped = _matches(text, _GROUPED.format(group=group, decimal=decimal))
    plain = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{group}]", ""), text)
    # A point among decimal commas is neither convention, so it must not pass as a number.
    stray = _matches(plain, f"[{group}]")
    plain = pc.replace_substring(plain, decimal, ".")
    is_number = _matches(plain, _PLAIN) & ~stray
    values = pc.if_else(is_number, plain, "nan").cast(pa.float64()).to_numpy().copy()
    is_yes, is_no, is_gap = (
        pc.is_in(text, pa.array(words, text.type)).to_numpy(zero_copy_only=False)
        for words in (_YES, _NO, GAPS)
    )
    values[is_yes], values[is_no] = 1, 0
    return values, ~(is_number | is_yes | is_no | is_gap)
