"""Rows to classify. Texts and photos come with no features yet."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ...data import names
from ...data.pile import Pile
from ...support.errors import InputError
from ...support.types import Floats
from ..errors import role_error
from ..examples import Texts
from ..formats import numpy_files
from ..formats.named_array import NamedArray, is_turned
from ..formats.numbers import read_numbers
from ..parts import Columns, Parts, named_features
from ..propose import Wanted, proposed
from ..roles import IGNORED, SPLIT_ROLES, GivenRoles
from ..scan import Item
from ..vocabulary import flag_meaning
from .classes import SideTable, find_classes, listed_classes, refuse_summary, with_own_names
from .marks import rows_for_testing
from .rows import photos_of, read_rows

_VALUES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 50_000


def read_new_rows(
    path: Path, wanted: Wanted, given: GivenRoles, encoding: str | None = None, stream: bool = False
) -> Iterator[Pile]:
    """The rows of a file, with texts and photos not yet encoded. Each notice comes once.

    With `stream`, they come in runs, and memory does not grow with the length of a table or an
    .npy file. A fault is raised when its row is reached.
    """
    with proposed([path], wanted, given, encoding, stream=stream) as parts:
        is_folder, told = wanted.what == "labelled rows", set[str]()
        for pile in [_build_labelled_rows(parts)] if is_folder else _build_new_rows(parts, wanted):
            notices = tuple(notice for notice in dict.fromkeys(parts.notices) if notice not in told)
            told.update(notices)
            yield replace(pile, notices=notices)


def _build_new_rows(parts: Parts, wanted: Wanted) -> Iterator[Pile]:
    """The rows of one file, in the runs in which its format gives them."""
    (item,) = parts.items("texts", "features", "samples")
    if item.stored:
        yield from _from_array(parts, item, wanted)
        return
    if (first := parts.columns(item)) is None:
        runs = (Columns(table, ["text"]) for table in parts.scan.line_runs(item))
    else:
        runs = (replace(first, table=t) for t in chain([first.table], parts.scan.later_runs[item]))
    decimal, order = None, None
    for columns in runs:
        table, examples = columns.table, columns.all("text", "photo")
        if table.titles:
            lines = names.listed(list(map(str, table.titles)), 5)
            parts.notices.append(f"Left out lines of {table.label} that are titles: {lines}.")
        others = [c for c, role in enumerate(columns.roles) if role not in ("feature", "id")]
        extra = columns.as_text(c for c in others if table.header[c] or examples)
        pile = Pile(np.zeros((len(table), 0)), extra)
        if columns.all("text"):
            pile = replace(pile, examples=Texts(columns.texts()))
        elif examples:
            pile = replace(pile, examples=photos_of(parts.scan, [(item, columns)]))
        else:
            order = order or _feature_order(columns, wanted, parts.notices)
            numbers = read_numbers(table, order, decimal)
            decimal = numbers.decimal
            refuse_summary(f"{table.label}, row {table.row_numbers[-1]}", extra.index[-1])
            if len(numbers.names) != wanted.n_features:
                raise role_error(
                    f"{table.label} has {len(numbers.names)} features, but the model was trained "
                    f"on {wanted.n_features}. Give the same features, or ignore the other columns",
                    role=IGNORED,
                )
            pile = replace(pile, features=numbers.checked(False, can_fill=False))
        if wanted.is_labelled and (classes := columns.classes()):
            named = classes.renamed(with_own_names(columns.codes()))
            pile = replace(pile, labels=tuple(named.texts()))
        if wanted.is_labelled or wanted.test_only:
            pile = _test_rows(pile, rows_for_testing(columns.arrays(*SPLIT_ROLES)), parts.notices)
        yield pile


def _build_labelled_rows(parts: Parts) -> Pile:
    """The rows of a data set's folder, each with its class."""
    rows = read_rows(parts)
    classes, _ = find_classes(parts, rows, SideTable(parts.scan.label, np.zeros((0, 0))))
    labels = tuple(classes.names[at] for at in classes.label_positions(rows.labels))
    ids = np.arange(1, len(labels) + 1) if rows.ids is None else rows.ids
    pile = Pile(rows.features, pd.DataFrame(index=ids.astype(str)), rows.examples, labels=labels)
    is_test = None if rows.is_test is None else rows.is_test[rows.kept]
    return _test_rows(pile.take(np.flatnonzero(rows.kept)), is_test, parts.notices)


def _test_rows(pile: Pile, is_test: np.ndarray | None, notices: list[str]) -> Pile:
    """Of rows that have a split, those that the model was not trained on."""
    if is_test is None or is_test.all():
        return pile
    notices.append("The rows have a split, so only the test rows are used.")
    return pile.take(np.flatnonzero(is_test))


def _feature_order(columns: Columns, wanted: Wanted, notices: list[str]) -> list[int]:
    """The columns of features in the model's order: by name if both have names."""
    table = columns.table
    if wanted.feature_names and table.has_header:
        return named_features(table, list(wanted.feature_names))
    reason = "The model's features have no names" if table.has_header else "There is no header"
    notices.append(f"{reason}, so columns were taken in order.")
    order = columns.values("feature")
    if flags := [repr(table.name(c)) for c in order if flag_meaning(table.header[c])]:
        which = names.listed(flags)
        notices.append(f"The model needs {wanted.n_features} features, so these count: {which}.")
    return order


def _from_array(parts: Parts, item: Item, wanted: Wanted) -> Iterator[Pile]:
    """The rows of a matrix. Only an .npy file with one row an example is read in runs."""
    n_features, path = wanted.n_features, item.file.path
    if item.file.suffix == ".npy" and item.shape[1:] == (n_features,):
        size = min(_ROWS_AT_ONCE, max(1, _VALUES_AT_ONCE // n_features))
        size = size if parts.scan.stream else max(1, item.shape[0])
        for start in range(0, max(1, item.shape[0]), size):
            values = numpy_files.npy_rows(path, start, start + size)
            array = NamedArray(path.name, "", values, "numpy")
            yield _numbered(array.matrix(first_row=start + 1, can_fill=False), start)
        return
    array = parts.scan.array(item)
    if array.values.shape == (n_features,):
        array = NamedArray(array.file, array.key, array.values[None], "numpy")
    features = array.matrix(can_fill=False)
    if n_features not in features.shape:
        raise InputError(
            f"{array.label} has shape {features.shape}, but the model was trained on {n_features} "
            "features. Give the same features."
        )
    is_by_column = is_turned(features.shape[::-1], n_features, array.style == "matlab")
    pile = _numbered(features.T if is_by_column else features, 0)
    if ids := parts.fitting("id", len(pile), "examples"):
        pile = replace(pile, extra=pile.extra.set_axis(ids.texts()))
    for labels in map(parts.vector, parts.items("labels")):
        labels.require_length(len(pile), "examples")
        written = labels.texts()
        if parts.items("class-names"):
            classes = listed_classes(parts, parts.items("class-names")[0])
            written = [classes.names[at] for at in classes.positions(labels)]
        pile = replace(pile, labels=tuple(written))
    if wanted.is_labelled or wanted.test_only:
        marks = [(parts.vector(i), str(parts.role(i.address))) for i in parts.items(*SPLIT_ROLES)]
        pile = _test_rows(pile, rows_for_testing(marks), parts.notices)
    yield pile


def _numbered(features: Floats, start: int) -> Pile:
    return Pile(features, pd.DataFrame(index=[str(start + n + 1) for n in range(len(features))]))
