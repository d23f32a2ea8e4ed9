"""What each column of a table is for."""

import re
from collections.abc import Collection

import numpy as np

from ..data.names import listed, loose
from ..support.errors import InputError
from .cells import Numbers, read_numbers
from .grid import CLASS_HEADERS, Grid

_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?|\.\.\.\d+")
_IDENTIFIER = re.compile(
    r"(.*[ .-])?(id|uuid)|id .*|index|idx|level \d+|row|row ?(number|num|no|name)s?|#|nr\.?|no\."
    r"|(sample|specimen|class|label) ?(id|idx|index|name|number|no\.?)"
    r"|(image )?(file|path)( ?name)?"
)
_SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "average", "mean")
_NOTES = ("notes", "remark", "remarks", "comment", "comments")
_SHORTEST_COUNTER = 12  # A shorter run of 1, 2, 3… may well be a real measurement.


def is_unnamed(header: str) -> bool:
    return bool(_UNNAMED.fullmatch(loose(header)))


def is_identifier(header: str) -> bool:
    words = loose(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", header))
    return is_unnamed(header) or bool(_IDENTIFIER.fullmatch(words))


def class_column(grid: Grid, index_will_do: bool = False) -> int:
    """`index_will_do` accepts an unnamed first column, which is how pandas saves an index."""
    column = grid.column(*CLASS_HEADERS)
    if column is None and index_will_do and is_unnamed(grid.header[0]):
        column = 0
    if column is None:
        raise InputError(
            f"{grid.file} has no class column; its header reads {listed(grid.header, 6)}. "
            "Name the column of class names 'class'."
        )
    if "" in (texts := grid.texts(column)):
        place = grid.place(texts.index(""), column)
        raise InputError(f"{place} has no value. Give the row a class, or remove it.")
    return column


def value_columns(
    grid: Grid, taken: Collection[int | None], notices: list[str], keep: Collection[str] = ()
) -> Numbers:
    """The columns that hold measurements: all but `taken`, identifiers and row counters.

    A column whose header is in `keep` is a measurement whatever it looks like.
    """
    candidates: list[int] = []
    ignored: list[int] = []
    for column, header in enumerate(grid.header):
        if column in taken or (is_unnamed(header) and not any(grid.texts(column))):
            continue
        if not header and candidates and grid.separator:
            raise InputError(f"{grid.file}: column {column + 1} has no header. Name or remove it.")
        is_label = is_identifier(header) or loose(header) in (*CLASS_HEADERS, *_NOTES)
        (ignored if is_label and header not in keep else candidates).append(column)
    numbers = read_numbers(grid, candidates)
    values = numbers.values
    counts_rows = np.isin(values[0], (0, 1)) & (np.diff(values, axis=0) == 1).all(axis=0)
    counts_rows &= len(values) >= _SHORTEST_COUNTER
    counts_rows &= np.array([grid.header[column] not in keep for column in candidates], np.bool_)
    ignored += numbers.take(counts_rows).columns
    if ignored:
        which = listed([repr(grid.header[column] or "(unnamed)") for column in sorted(ignored)])
        notices.append(f"{grid.file}: left out {which}, as an id, index, label or note.")
    numbers = numbers.take(~counts_rows)
    if not numbers.columns:
        raise InputError(f"{grid.file} has no columns of values. Add at least one.")
    seen_headers: set[str] = set()
    for header in headers_of(numbers):
        if header in seen_headers:
            raise InputError(f"{grid.file} has two columns named {header!r}. Rename one.")
        seen_headers.add(header)
    return numbers


def refuse_summary(grid: Grid, row: int, name: str) -> None:
    """`name` is the row's class or id."""
    if loose(name) in _SUMMARY_ROWS:
        place = f"{grid.file}, row {grid.cells.index[row]}"
        raise InputError(f"{place} ({name!r}) is a summary of other rows. Remove it.")


def headers_of(numbers: Numbers) -> tuple[str, ...]:
    return tuple(numbers.grid.header[column] for column in numbers.columns)


def read_words(grid: Grid, column: int, meanings: dict[str, str], blank: str = "") -> list[str]:
    """A column of keywords, each replaced by its meaning. `blank` is that of an empty cell."""
    words = [meanings.get(loose(text), "") if text else blank for text in grid.texts(column)]
    if "" in words:
        row = words.index("")
        allowed = " or ".join(dict.fromkeys(meanings.values()))
        raise InputError(
            f"{grid.place(row, column)} holds {grid.texts(column)[row]!r}. Use {allowed}."
        )
    return words
