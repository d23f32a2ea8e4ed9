"""Read the examples from a table, from arrays, or from folders of photos."""

from dataclasses import replace

import numpy as np

from ...data import names
from ...support.errors import InputError
from .. import limits
from ..errors import role_error
from ..examples import Photos, Texts
from ..formats.named_array import NamedArray, is_turned
from ..formats.numbers import read_numbers
from ..photos import PhotoFolder
from ..vocabulary import subject_of, words
from . import marks, row_sources
from .column_proposals import sample_columns
from .columns import MARK_ROLES, SPLIT_ROLES, Columns
from .inventory import Inventory, Item
from .joining import order_by_id
from .rows import Rows, stacked


def read_rows(inventory: Inventory) -> Rows:
    """The examples, from whichever parts make the best offer."""
    row_sources.settle_tables(inventory)
    photos = inventory.source.photos
    has_features = inventory.offers("features") or inventory.offers("train-features")
    kinds = ["samples", "train", "test"]
    if has_features or not photos:
        kinds += ["labels", "train-labels"]
    offered = [kind for kind in kinds if inventory.offers(kind)]
    best = min(offered, key=lambda kind: inventory.offers(kind)[0].rank[:2], default=None)
    is_beside = best and inventory.offers(best)[0].file in inventory.source.beside
    if best is None or is_beside:
        found = row_sources.samples_by_content(inventory, must_repeat=bool(photos or best))
        if found:
            return _from_table(inventory, inventory.use(found, "samples"))
    if best in ("train", "test"):
        items = row_sources.split_tables(inventory)
        return stacked([_from_table(inventory, item) for item in items])
    if best == "train-labels":
        return stacked(_from_split_arrays(inventory))
    if best and (item := inventory.take_one(best)):
        return _from_table(inventory, item) if best == "samples" else _from_arrays(inventory, item)
    if photos:
        return _from_photos(inventory, photos)
    has_arrays = any(item.stored or item.role == "features" for item in inventory.items)
    role = "labels" if has_arrays else "samples"
    raise inventory.missing_error(role)


def _from_table(inventory: Inventory, item: Item) -> Rows:
    """A table with one row an example. Its features may be in a file of their own."""
    table, reading = inventory.table(item), inventory.reading
    has_matrix = bool(inventory.offers("features"))
    columns = sample_columns(
        table, reading, needs_features=not has_matrix, may_skip_words=has_matrix
    )
    labels = replace(columns.classes(), ids=columns.ids())
    rows = Rows(item, [labels], np.zeros((len(table), 0)), class_marks=columns.arrays(*MARK_ROLES))
    if labels.ids is not None:
        numbered = [name or str(row) for row, name in enumerate(labels.ids, 1)]
        rows.ids = np.array(numbered, dtype=object)
    rows.is_test = marks.rows_for_testing(columns.arrays(*SPLIT_ROLES))
    if (column := columns.one("text")) is not None:
        rows.examples = Texts(tuple(table.array(column).values))
    elif (column := columns.one("photo")) is not None:
        rows.examples = Photos(item.file.parent, tuple(table.array(column).values))
    elif columns.all("feature"):
        numbers = read_numbers(table, columns.values("feature"))
        rows.features, rows.is_table = numbers.checked(reading.fill_gaps), True
        rows.feature_names = numbers.names if table.has_header else None
        _refuse_shared_ids(columns, rows)
    elif features := row_sources.features_for(inventory, len(table), item):
        _add_features(inventory, rows, features)
    else:
        raise role_error(
            f"{table.label} has no columns of values. Add some, or say which column holds the "
            "features or the texts",
            role="feature",
        )
    return rows


def _refuse_shared_ids(columns: Columns, rows: Rows) -> None:
    """The same example on both sides of the split would flatter the scores."""
    table, column = columns.table, columns.one("id")
    if column is None or names.loose(table.header[column]) != "id" or rows.is_test is None:
        return
    ids = table.texts(column)
    training = {ids[row]: row for row in np.flatnonzero(~rows.is_test) if ids[row]}
    for row in np.flatnonzero(rows.is_test):
        twin = training.get(ids[row])
        if twin is not None and np.array_equal(rows.features[row], rows.features[twin]):
            raise InputError(
                f"{table.label}: example {ids[row]!r} is a training row (row "
                f"{table.row_numbers[twin]}) and a test row (row {table.row_numbers[row]}). "
                "Keep it in one split."
            )


def _from_arrays(inventory: Inventory, item: Item, features: Item | None = None) -> Rows:
    """A list of labels, and a matrix of features."""
    labels = inventory.vector(item)
    n_rows = len(labels.vector())
    is_whole_set = features is None
    features = features or row_sources.features_for(inventory, n_rows, item)
    if features is None:
        raise inventory.missing_error("features", f"features for {n_rows} labels")
    rows = Rows(item, [labels], np.zeros((n_rows, 0)))
    _add_features(inventory, rows, features)
    if is_whole_set and (listed := inventory.take_fitting("id", n_rows, "examples")):
        order = order_by_id(listed.label, listed.ids, labels.ids, inventory.reading.notices)
        rows.ids = np.array(listed.texts(), dtype=object)[order]
    return rows


def _add_features(inventory: Inventory, rows: Rows, item: Item) -> None:
    """Read a matrix of features, and turn it so that it has one row a label."""
    reading, labels, n_rows = inventory.reading, rows.labels[0], len(rows.features)
    if item.stored:
        array = item.stored.load()
        matrix, label = array.matrix(reading.fill_gaps), array.label
        by_column = array.style == "matlab"
    else:
        table = inventory.table(item)
        columns = sample_columns(table, reading, needs_class=False)
        numbers = read_numbers(table, columns.values("feature"))
        matrix, label, by_column = numbers.checked(reading.fill_gaps), table.label, False
        rows.is_table = True
        if len(table) == n_rows:
            matrix = matrix[order_by_id(label, columns.ids(), labels.ids, reading.notices)]
            rows.feature_names = numbers.names if table.has_header else None
    if n_rows not in matrix.shape or not matrix.size:
        raise InputError(
            f"{label} has shape {matrix.shape}, but there are {n_rows} labels in {labels.label}. "
            "Give one label an example."
        )
    if is_turned(matrix.shape, n_rows, by_column):
        matrix = matrix.T
    rows.features = np.ascontiguousarray(matrix)
    limits.check_table(n_rows, rows.features.shape[1], label)


def _from_split_arrays(inventory: Inventory) -> list[Rows]:
    """Pairs of arrays such as X_train with y_train, and X_test with y_test."""

    def split_words(item: Item) -> list[str]:
        """The words of a name that say which split it is, by which arrays are paired."""
        return sorted(set(words(item.own_name).split()) - set(subject_of(item.own_name).split()))

    parts = []
    for split in ("train", "test"):
        labels = sorted(inventory.take(f"{split}-labels"), key=split_words)
        features = sorted(inventory.take(f"{split}-features"), key=split_words)
        if len(labels) != len(features):
            role = f"{split}-labels" if len(labels) < len(features) else f"{split}-features"
            raise inventory.missing_error(role)
        parts += [_from_arrays(inventory, *pair) for pair in zip(labels, features, strict=True)]
    return parts


def _from_photos(inventory: Inventory, folder: PhotoFolder) -> Rows:
    """Folders of photos, in the order of a list of their paths if there is one, as in CUB."""
    inventory.reading.notices += folder.notices
    n_rows = len(folder.labels)
    order, numbers = np.arange(n_rows), None
    if listed := inventory.take_fitting("id", n_rows, "examples"):
        notices = inventory.reading.notices
        order = order[order_by_id(inventory.source.label, folder.ids, listed.texts(), notices)]
        numbers = listed.ids
    labels = np.array(folder.labels, dtype=object)[order]
    return Rows(
        None,
        [NamedArray(inventory.source.label, "", labels, "text", ids=numbers)],
        np.zeros((n_rows, 0)),
        ids=np.array(folder.ids, dtype=object)[order],
        examples=folder.photos.take(order.tolist()),
        is_test=None if folder.is_test is None else folder.is_test[order],
        more_classes=folder.empty_classes,
    )
