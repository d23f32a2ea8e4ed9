"""Tables in JSON: one record a line, an array of records, or an object of keys and values."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from ...support.errors import InputError
from .. import limits
from ..vocabulary import heads_class_list
from .cell_table import CellTable, from_rows
from .text import Decoding, read_lines

_ROWS_AT_ONCE = 50_000
_TWO_VALUES = re.compile(r'[\]}"][ \t]*\n\s*[\[{"]')  # Inside one value, commas part them.


def runs(
    path: Path, address: tuple[str, ...], decoding: Decoding, stream: bool
) -> Iterator[CellTable]:
    """The records in runs of rows. In a stream, the keys of the first run are the columns."""
    records = _records(path, decoding, stream)
    keys: list[str | int] = []
    while run := list(islice(records, _ROWS_AT_ONCE if stream else limits.MAX_ROWS + 1)):
        rows = [(number, dict(_cells(record))) for number, record in run]
        keys = keys or list(dict.fromkeys(key for _, cells in rows for key in cells)) or [0]
        limits.check_width(len(keys), address[0])
        limits.require_at_most(len(rows) * len(keys), limits.MAX_CELLS, "cells", address[0])
        header = [key if isinstance(key, str) else "" for key in keys]
        lines = [(number, [cells.get(key, "") for key in keys]) for number, cells in rows]
        table = from_rows(address, header, lines, has_header=any(header))
        yield replace(table, separator=":" * isinstance(run[0][1], tuple))
    if not keys:
        raise InputError(f"{address[0]} has no records. Add at least one.")


def _records(path: Path, decoding: Decoding, stream: bool) -> Iterator[tuple[int, Any]]:
    """Each record with its number: that of its line, or its place in the array."""
    lines = enumerate(read_lines(path, decoding, stream), 1)
    filled = (line for line in lines if line[1].strip())
    first = list(islice(filled, 2))
    start = "".join(line for _, line in first)
    may_be_whole = ".json" in map(str.lower, path.suffixes) or start.startswith("[")
    if may_be_whole and not _TWO_VALUES.search(start):
        whole = "".join(read_lines(path, decoding))
        yield from enumerate(_unwrapped(_parsed(whole, path.name, 1)), 1)
    else:
        yield from ((n, _parsed(line, path.name, n)) for n, line in chain(first, filled))


def _parsed(text: str, file: str, first_line: int) -> Any:
    """The value of some JSON that starts at this line of a file."""
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        cause = f"line {first_line + error.lineno - 1} is not valid JSON ({error.msg})"
    except (RecursionError, ValueError):
        cause = f"line {first_line} is nested too deeply, or holds too long a number"
    raise InputError(f"{file}, {cause}. Correct it, or export the file again.")


def _unwrapped(value: Any) -> list[Any]:
    """The records of a whole file. An object holds lists of them, or columns, or one a key."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else []
    # pandas writes a column as an object whose keys are row numbers.
    columns = [
        list(c.values()) if isinstance(c, dict) and all(map(str.isdigit, c)) else c
        for c in value.values()
    ]
    if len(columns) == 1 and isinstance(columns[0], dict):
        return _unwrapped(columns[0])
    is_flat = all(isinstance(c, list) and c and not isinstance(c[0], dict | list) for c in columns)
    if is_flat and all(map(heads_class_list, value)):
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*columns)]
    if all(isinstance(entry, dict) for entry in value.values()):
        return [{"": key, **entry} for key, entry in value.items()]
    lists = {
        key: entries
        for key, entries in value.items()
        if isinstance(entries, list) and entries and isinstance(entries[0], dict | list)
    }
    if len(lists) == 1:
        return next(iter(lists.values()))
    if lists:  # as in {"train": [...], "test": [...]}
        return [
            {**entry, "split": key} if isinstance(entry, dict) else [*entry, key]
            for key, entries in lists.items()
            for entry in entries
            if isinstance(entry, dict | list)
        ]
    return [(key, *(name if isinstance(name, list) else [name])) for key, name in value.items()]


def _cells(record: Any, prefix: str = "") -> Iterator[tuple[str | int, str]]:
    """A record's values as text, by key or by position. A nested key is `outer.inner`."""
    values = record if isinstance(record, list | tuple) else [record]
    for key, value in record.items() if isinstance(record, dict) else enumerate(values):
        if isinstance(value, dict) and isinstance(key, str) and prefix.count(".") < 3:
            yield from _cells(value, f"{prefix}{key}.")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            # JSON may hold half a surrogate pair, which is no character.
            yield (f"{prefix}{key}" if prefix else key), text.encode(errors="replace").decode()
