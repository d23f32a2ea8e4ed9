"""Which column of a table holds the classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data import names
from .. import vocabulary as known
from ..formats.cell_table import CellTable
from ..formats.named_array import NamedArray
from . import column_contents as contents


def class_candidates(table: CellTable, free: list[int], by_values: bool = True) -> list[int]:
    """The columns that could hold the examples' classes: by header, or else by their values."""
    if found := headed(table, free, known.CLASS_HEADERS):
        return found
    if not by_values:
        return []
    if found := headed(table, free, known.OTHER_CLASS_HEADERS):
        return [column for column in found if contents.repeats(table, column)]
    unexplained = [
        column
        for column in free
        if not (table.header[column] and known.is_identifier(table.header[column]))
        and not known.flag_meaning(table.header[column])
    ]
    worded = [
        c
        for c in unexplained
        if contents.holds_words(table, c) and not contents.keyword_role(table, c)
    ]
    found = [column for column in worded if contents.repeats(table, column)]
    if not table.has_header and not worded:
        found = [
            c for c in unexplained if contents.is_whole(table, c) and contents.repeats(table, c)
        ]
    return found if len(found) == 1 else []


def side_class_candidates(table: CellTable, free: list[int], classes: Sequence[str]) -> list[int]:
    """The column that names the classes: by header, or else by holding the expected names."""
    if found := headed(table, free, known.CLASS_HEADERS):
        return found
    if heads_classes(table, classes):
        return []
    worded = [
        c for c in free if contents.holds_words(table, c) and not contents.keyword_role(table, c)
    ]
    unnamed = [c for c in free if table.has_header and known.is_unnamed(table.header[c])]
    for column in dict.fromkeys([*unnamed, *worded, *free[:1]]):
        texts = table.texts(column)
        could_name = column in (*unnamed, *worded) or len(set(texts)) == len(texts)
        # Row numbers name the classes only if every label is among them.
        needed = len(classes) if texts[0] in ("0", "1") else len(classes) // 2 + 1
        if could_name and _count_among(classes, texts) >= needed:
            return [column]
    return [column for column in worded if not contents.repeats(table, column)][:1]


def heads_classes(table: CellTable, classes: Sequence[str]) -> bool:
    """Whether a table has the classes in its header, one column each."""
    named = [name for name in classes if not known.is_number(name)]
    return 2 * _count_among(named, table.header) > len(classes)


def _count_among(classes: Sequence[str], texts: Sequence[str]) -> int:
    """How many of the classes stand among some texts."""
    return int(np.count_nonzero(names.positions(classes, texts) >= 0))


def headed(table: CellTable, free: list[int], headers: Sequence[str]) -> list[int]:
    """The columns with the first of these headers that is present."""
    present = {column: names.loose(table.header[column]) for column in free}
    best = next((header for header in headers if header in present.values()), None)
    return [column for column in free if present[column] == best]


def list_in(table: CellTable, of_classes: bool) -> NamedArray:
    """A table that is a list: its last column, or its class column if it is `of_classes`.

    Its first column gives the ids.
    """
    everything = list(range(len(table.header)))
    classes = headed(table, everything, known.CLASS_HEADERS) if of_classes else []
    column = (classes or everything)[-1]
    ids = table.texts(0) if column > 0 else None
    return replace(table.array(column), ids=ids)
