"""Text files that hold one value a line, such as the benchmarks' classes.txt."""

import re
from pathlib import Path

import numpy as np

from ...support.errors import InputError
from ...support.files import reading as blaming
from .. import limits
from ..roles import Reading
from ..vocabulary import is_class_header, is_number
from .named_array import NamedArray
from .text import read_text

_NUMBERED = re.compile(r'"?(\d+)"?[\s,;]+(\S.*)')
# What R and pandas write above a single column that has no name.
_NO_NAME = ('"x"', '"","x"', '"";"x"', ",0")


def read_list(path: Path, reading: Reading) -> NamedArray:
    """The values. Numbers in front of them, as in `12 zebra`, become the array's ids."""
    with blaming(path, "a list"):
        limits.require_at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        lines = enumerate(read_text(path, reading).splitlines(), 1)
    rows = {n: line.strip() for n, line in lines if line.strip() and not line.startswith("# ")}
    if not rows:
        raise InputError(f"{path.name} is empty. Write one value a line.")
    top = min(rows)
    if rows[top] in _NO_NAME or is_class_header(rows[top].strip('",;')):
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
