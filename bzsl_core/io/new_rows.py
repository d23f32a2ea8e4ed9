"""Rows to classify with a saved model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..data import names
from ..support.errors import InputError
from ..support.types import Floats
from .assembly.column_contents import holds_words
from .assembly.column_proposals import sample_columns
from .assembly.columns import FLAG_ROLES, Columns
from .assembly.inventory import Inventory, Item
from .assembly.side_table import refuse_summary
from .errors import role_error
from .formats import numpy_files, table_chunks
from .formats.cell_table import CellTable
from .formats.named_array import NamedArray, is_turned
from .formats.numbers import holds_lists, read_numbers
from .layout import SourceFiles
from .options import Pairs
from .roles import IGNORED, Reading

_VALUES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class NewRows:
    """Some rows of a file, in its order."""

    features: Floats  # (n, F), in the model's order
    ids: list[str]  # from an id column, or else each row's number in the file
    notices: list[str]
    extra: pd.DataFrame  # the other columns, as text


def read_new_rows(
    path: Path,
    feature_names: Sequence[str] | None,
    n_features: int,
    *,
    roles: Mapping[str, str] | Pairs | None = None,
    encoding: str | None = None,
) -> NewRows:
    """All the rows of a table or a file of arrays. See `iter_new_rows`."""
    reading = Reading.of(roles, encoding)
    chunks = list(_chunks(path, feature_names, n_features, reading, stream=False))
    return NewRows(
        np.concatenate([chunk.features for chunk in chunks]),
        [name for chunk in chunks for name in chunk.ids],
        [notice for chunk in chunks for notice in chunk.notices],
        pd.concat([chunk.extra for chunk in chunks], ignore_index=True),
    )


def iter_new_rows(
    path: Path,
    feature_names: Sequence[str] | None,
    n_features: int,
    *,
    roles: Mapping[str, str] | Pairs | None = None,
    encoding: str | None = None,
    chunk_rows: int | None = None,
) -> Iterator[NewRows]:
    """The rows in runs of at most `chunk_rows`. Each notice comes with one run only.

    A table's columns are matched by name if the model's features have names, and otherwise taken
    in order. Memory does not grow with the length of a table or an .npy file. A fault is raised
    when its row is reached.
    """
    reading = Reading.of(roles, encoding)
    for chunk in _chunks(path, feature_names, n_features, reading, stream=True):
        size = chunk_rows or len(chunk.ids)
        for start in range(0, len(chunk.ids), size):
            rows = slice(start, start + size)
            extra = chunk.extra.iloc[rows].reset_index(drop=True)
            notices = [] if start else chunk.notices
            yield NewRows(chunk.features[rows], chunk.ids[rows], notices, extra)


def _chunks(
    path: Path, feature_names: Sequence[str] | None, n_features: int, reading: Reading, stream: bool
) -> Iterator[NewRows]:
    """The rows, in the runs in which the format gives them."""
    reading.column_names = feature_names or ()
    inventory = Inventory(SourceFiles(path.name, [path], role="features"), reading)
    offers = inventory.offers("features") or inventory.offers("samples")
    item = inventory.use_sole(offers or inventory.unused_matrices(n_features), "features")
    if item.stored:
        yield from _from_array(inventory, item, n_features)
        return
    columns, decimal = None, None
    for table in table_chunks(path, reading, item.sheet, stream):
        if columns is None:
            columns, order = _feature_columns(table, feature_names, n_features, reading)
        notices = reading.report()
        columns = Columns(table, columns.roles)
        numbers = read_numbers(table, order, decimal)
        decimal = numbers.decimal
        ids = columns.row_names()
        refuse_summary(f"{table.label}, row {table.row_numbers[-1]}", ids[-1])
        if len(numbers.names) != n_features:
            raise role_error(
                f"{table.label} has {len(numbers.names)} features, but the model was trained on "
                f"{n_features}. Give the same features, or say what the other columns are",
                role=IGNORED,
            )
        others = [c for c, role in enumerate(columns.roles) if role not in ("feature", "id")]
        extra = columns.as_text(c for c in others if table.header[c])
        yield NewRows(numbers.checked(False, can_fill=False), ids, notices, extra)


def _feature_columns(
    table: CellTable, feature_names: Sequence[str] | None, n_features: int, reading: Reading
) -> tuple[Columns, list[int]]:
    """The columns' roles, and the columns of features in the model's order."""
    found = _named_features(table, feature_names) if feature_names and table.has_header else None
    if found is None:
        reason = "The model's features have no names" if table.has_header else "There is no header"
        reading.notices.append(f"{reason}, so columns were taken in order.")
    columns = sample_columns(table, reading, needs_class=False, features=found, may_skip_words=True)
    # A feature of 0 and 1 may be called "novel" or "test". The model's width shows if it is one.
    flags = [c for c in columns.all(*FLAG_ROLES) if not holds_words(table, c)]
    if found is None and flags and len(columns.all("feature")) + len(flags) == n_features:
        columns = sample_columns(table, reading, needs_class=False, keep=flags, may_skip_words=True)
        which = names.listed([repr(table.name(column)) for column in flags])
        reading.notices.append(f"The model needs {n_features} features, so these count: {which}.")
    return columns, found or columns.values("feature")


def _named_features(table: CellTable, feature_names: Sequence[str]) -> list[int]:
    """The columns with the model's feature names. One column of lists stands for `name[0]`…"""
    wanted = list(feature_names)
    for column, header in enumerate(table.header):
        if f"{header}[0]" in feature_names and holds_lists(table, column):
            wanted = [header if name.startswith(f"{header}[") else name for name in wanted]
    wanted = list(dict.fromkeys(wanted))
    found = names.positions(wanted, table.header)
    if len(missing := np.flatnonzero(found < 0)):
        raise InputError(
            f"{table.label} has no column {wanted[missing[0]]!r} ({len(missing)} missing in all). "
            "Give every feature that the model was trained on."
        )
    is_repeated = pd.Index(table.header).duplicated(keep=False)
    if len(repeated := found[is_repeated[found]]):
        name = table.header[repeated[0]]
        raise InputError(f"{table.label} has two columns named {name!r}. Rename one.")
    return found.tolist()


def _from_array(inventory: Inventory, item: Item, n_features: int) -> Iterator[NewRows]:
    """The rows of a matrix. Only an .npy file with one row an example is read in runs."""
    assert item.stored is not None
    shape, file = item.shape, item.file
    is_npy = file.suffix.lower() == ".npy" and item.stored.holds == "numbers"
    if is_npy and shape[1:] == (n_features,):
        size = min(_ROWS_AT_ONCE, max(1, _VALUES_AT_ONCE // n_features))
        for start in range(0, max(1, shape[0]), size):
            values = numpy_files.npy_rows(file, start, start + size)
            array = NamedArray(file.name, "", values, "numpy")
            features = array.matrix(first_row=start + 1, can_fill=False)
            yield _numbered(features, start, inventory.reading.report())
        return
    array = item.stored.load()
    if array.values.shape == (n_features,):
        array = NamedArray(array.file, array.key, array.values[None], "numpy")
    features = array.matrix(can_fill=False)
    if n_features not in features.shape:
        raise InputError(
            f"{array.label} has shape {features.shape}, but the model was trained on {n_features} "
            "features. Give the same features."
        )
    if is_turned(features.shape[::-1], n_features, array.style == "matlab"):
        features = features.T
    ids = inventory.take_fitting("id", len(features), "examples")
    inventory.close()
    rows = _numbered(features, 0, inventory.reading.report())
    yield rows if ids is None else replace(rows, ids=ids.texts())


def _numbered(features: Floats, start: int, notices: list[str]) -> NewRows:
    """Rows that have no ids, numbered on from `start`."""
    ids = [str(start + row + 1) for row in range(len(features))]
    return NewRows(features, ids, notices, pd.DataFrame(index=range(len(features))))
