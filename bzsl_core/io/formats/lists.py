"""Text files that hold one value a line, such as the benchmarks' classes.txt."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from ...data.names import clipped
from ...support.errors import InputError
from ...support.files import reading as blaming
from .. import limits
from ..roles import Part, Reading
from ..vocabulary import is_class_header, is_number, role_by_name
from .header import FIRST_ROW_ROLES, names_a_class
from .named_array import NamedArray
from .text import read_lines

_NUMBERED = re.compile(r'"?(\d+)"?[\s,;]+(\S.*)')
# What R and pandas write above a single column that has no name.
_NO_NAME = re.compile(r'"x"|"V1"|("")?[,;].+')
_LINES_TO_INSPECT = 10


def has_named_columns(path: Path, reading: Reading) -> bool:
    """Whether a text file starts like a table with words in several columns, not like a list."""
    with blaming(path, "a table"):
        lines = list(islice(filter(str.strip, read_lines(path, reading)), _LINES_TO_INSPECT))
    if not lines:
        return False
    rows = [[cell.strip('" \n') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    spaced = [cell.strip('"') for cell in lines[0].split()]
    # "12 species" is an entry of a numbered list, not a header.
    possible_headers = [*rows, spaced] if len(spaced) > 2 else rows
    if any(names_a_class(cells) and not cells[0].isdigit() for cells in possible_headers):
        return True
    # A name in a list may hold a comma, as in "tench, Tinca tinca".
    return path.suffix.lower() != ".txt" and sum(map(_is_word, rows[0])) > 1


def _is_word(cell: str) -> bool:
    """Whether a cell holds something other than a number."""
    return bool(cell) and not is_number(cell)


def read_list(path: Path, reading: Reading, length: int | None = None) -> NamedArray:
    """The values. Numbers in front of them, as in `12 zebra`, become the array's ids.

    If `length` values are expected and there are just so many lines, each line is a value.
    """
    with blaming(path, "a list"):
        limits.require_at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        lines = enumerate(read_lines(path, reading), 1)
        rows = {number: line.strip() for number, line in lines if line.strip()}
    if len(rows) != length:
        rows = {number: line for number, line in rows.items() if not line.startswith("# ")}
    if not rows:
        raise InputError(f"{path.name} is empty. Write one value a line.")
    if _has_header(path.name, list(rows.values()), len(rows) == length, reading):
        del rows[min(rows)]
    values, numbers, ids = list(rows.values()), list(rows), None
    if len(values) == 1 and all(map(is_number, cells := re.split(r"[\s,;]+", values[0]))):
        values, numbers = cells, numbers * len(cells)  # a row vector
    elif all(matches := [_NUMBERED.fullmatch(value) for value in values]):
        in_front = [match[1] for match in matches if match]
        if len(set(in_front)) == len(in_front):
            ids, values = in_front, [match[2] for match in matches if match]
    limits.require_at_most(len(values), limits.MAX_ROWS, "rows", path.name)
    texts = np.array([value.rstrip(",;").strip('"') for value in values], dtype=object)
    return NamedArray(path.name, "", texts, "text", np.array(numbers), ids)


def _has_header(file: str, lines: list[str], are_all_needed: bool, reading: Reading) -> bool:
    """Whether the first line heads the list: as the user says, or else as it differs from it."""
    top, address = lines[0].strip('",;'), (file, "first row")
    is_over_numbers = len(lines) > 1 and _is_word(top) and all(map(is_number, lines[1:]))
    is_named = is_class_header(top) or role_by_name(top) in ("split", "role", "id")
    is_plain = bool(_NO_NAME.fullmatch(lines[0])) or is_over_numbers
    is_header = (is_plain or is_named) and not are_all_needed
    given = reading.roles.set_for(address, FIRST_ROW_ROLES)
    role = given or ("header" if is_header else "values")
    is_evident = is_plain or not is_header  # A class may well be called "label".
    reading.roles.record(
        Part(address, "row", role, FIRST_ROW_ROLES, clipped(top), bool(given), is_evident)
    )
    return role == "header"
