"""Text files that hold one value a line, such as the benchmarks' classes.txt."""

import re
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
from .text import read_text

_NUMBERED = re.compile(r'"?(\d+)"?[\s,;]+(\S.*)')
# What R and pandas write above a single column that has no name.
_NO_NAME = re.compile(r'"x"|"V1"|("")?[,;].+')
_LINES_TO_INSPECT = 10


def has_named_columns(path: Path, reading: Reading) -> bool:
    """Whether a text file starts like a table with words in several columns, not like a list."""
    with blaming(path, "a table"):
        lines = read_text(path, reading).lstrip().split("\n", _LINES_TO_INSPECT)[:_LINES_TO_INSPECT]
    rows = [[cell.strip('" \r') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    spaced = [cell.strip('"') for cell in lines[0].split()]
    if any(map(names_a_class, rows)) or (len(spaced) > 2 and names_a_class(spaced)):
        return True
    # A name in a list may hold a comma, as in "tench, Tinca tinca".
    return path.suffix.lower() != ".txt" and sum(map(_is_word, rows[0])) > 1


def _is_word(cell: str) -> bool:
    """Whether a cell holds something other than a number."""
    return bool(cell) and not is_number(cell)


def read_list(path: Path, reading: Reading) -> NamedArray:
    """The values. Numbers in front of them, as in `12 zebra`, become the array's ids."""
    with blaming(path, "a list"):
        limits.require_at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        lines = enumerate(read_text(path, reading).splitlines(), 1)
    rows = {n: line.strip() for n, line in lines if line.strip() and not line.startswith("# ")}
    if not rows:
        raise InputError(f"{path.name} is empty. Write one value a line.")
    top = min(rows)
    if _has_header(path.name, list(rows.values()), reading):
        del rows[top]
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


def _has_header(file: str, lines: list[str], reading: Reading) -> bool:
    """Whether the first line heads the list: as the user says, or else as it differs from it."""
    top, address = lines[0].strip('",;'), (file, "first row")
    is_over_numbers = len(lines) > 1 and _is_word(top) and all(map(is_number, lines[1:]))
    is_named = is_class_header(top) or role_by_name(top) in ("split", "role", "id")
    is_header = bool(_NO_NAME.fullmatch(lines[0])) or is_named or is_over_numbers
    given = reading.roles.set_for(address, FIRST_ROW_ROLES)
    role = given or ("header" if is_header else "values")
    reading.roles.record(
        Part(address, "row", role, FIRST_ROW_ROLES, clipped(top), bool(given), True)
    )
    return role == "header"
