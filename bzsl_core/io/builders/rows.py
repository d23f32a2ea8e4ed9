"""The examples: their features, texts or photos, their classes, and their ids."""

import os
import posixpath
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data import LeftOut, names
from ...support.errors import InputError
from ...support.types import Bools, Floats
from .. import limits
from .. import vocabulary as known
from ..draft import left_out
from ..errors import role_error
from ..examples import Photos, Texts
from ..formats.cell_table import chained
from ..formats.named_array import NamedArray, is_turned, order_by_id
from ..formats.numbers import read_numbers
from ..parts import Columns, Parts, code_names
from ..roles import IGNORED, MARK_ROLES, NO_CLASS, SEVERAL_CLASSES, SPLIT_ROLES
from ..scan import Item, Scan
from .marks import rows_for_testing


@dataclass
class Rows:
    """N examples. Photos and texts have no features yet."""

    labels: list[NamedArray]  # one for each file or array that the rows came from
    features: Floats  # (N, F)
    feature_names: tuple[str, ...] | None = None
    is_table: bool = False  # so that the features may each have a unit of their own
    ids: NDArray[Any] | None = None
    examples: Photos | Texts | None = None
    encoder_input: str = ""
    is_test: Bools | None = None
    groups: list[str] | None = None  # each row's, as written
    class_marks: list[tuple[NamedArray, str]] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)  # the name of each label that is a code
    more_classes: list[str] = field(default_factory=list)  # that have no examples
    left_out: list[LeftOut] = field(default_factory=list)
    kept: Bools = field(init=False)  # the rows that are not left out

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.features), dtype=bool)

    @property
    def class_names(self) -> list[str]:
        """The distinct labels as text, in the order in which they appear."""
        return list(dict.fromkeys(text for array in self.labels for text in array.texts()))


def read_rows(parts: Parts) -> Rows:
    """The examples, from tables, from pairs of arrays, or from folders of photos."""
    tables = parts.items(*known.TABLE_ROLES)
    lists = parts.items("labels", "train-labels", "test-labels")
    if tables:
        found = [_from_table(parts, item) for item in tables]
    else:
        matrices = parts.items("features", "train-features", "test-features")
        found = [_from_arrays(parts, *pair) for pair in zip(lists, matrices, strict=True)]
    for item, rows in zip(tables or lists, found, strict=True):
        role = str(parts.role(item.address))
        if role.startswith("test") or (rows.is_test is None and len(found) > 1):
            rows.is_test = np.full(len(rows.features), role.startswith("test"))
    rows = _stacked(found) if found else _from_folders(parts)
    if tables and (has_photos := [c for c in map(parts.columns, tables) if c and c.all("photo")]):
        rows.examples = photos_of(parts.scan, list(zip(tables, has_photos, strict=True)))
    if listed := parts.fitting("group", len(rows.features), "examples"):
        order = order_by_id(listed.label, listed.ids, rows.labels[0].ids, parts.notices)
        rows.groups = _groups_in(listed.take(order))
    _give_one_class(parts, rows)
    for item in parts.items("class-codes"):
        rows.codes = code_names(parts.scan, item, rows.class_names)
        if not rows.codes:
            raise InputError(f"{item.name} lacks some label. Give each line a code and its name.")
    return rows


def _from_table(parts: Parts, item: Item) -> Rows:
    """A table with one row an example. Its features may be in a file of their own."""
    columns = parts.columns(item)
    assert columns is not None
    table, labels = columns.table, columns.classes()
    assert labels is not None
    rows = Rows([labels], np.zeros((len(table), 0)), codes=columns.codes())
    rows.class_marks = columns.arrays(*MARK_ROLES)
    rows.is_test = rows_for_testing(columns.arrays(*SPLIT_ROLES))
    for array, _ in columns.arrays("group"):
        rows.groups = _groups_in(array)
    if labels.ids is not None:
        numbered = [name or str(row) for row, name in enumerate(labels.ids, 1)]
        rows.ids = np.array(numbered, dtype=object)
    if encoded := columns.all("text") or columns.all("photo"):
        kind, which = columns.roles[encoded[0]], " and ".join(repr(table.name(c)) for c in encoded)
        rows.examples = Texts(columns.texts()) if kind == "text" else None
        first = names.clipped((columns.texts() if kind == "text" else table.texts(encoded[0]))[0])
        rows.encoder_input = f"the {kind}s in {which}, such as {first!r}"
    elif columns.all("feature"):
        numbers = read_numbers(table, columns.values("feature"))
        rows.features, rows.is_table = numbers.checked(parts.fill_gaps), True
        rows.feature_names = numbers.names if table.has_header else None
    elif matrices := parts.items("features"):
        _add_features(parts, rows, matrices[0])
    return rows


def _groups_in(array: NamedArray) -> list[str]:
    """Each row's group, whatever its letter case and spacing."""
    groups = list(map(names.loose, array.texts()))
    if "" in groups:
        advice = f"{array.place(groups.index(''))} has no group. Give it one, or do without groups"
        raise role_error(advice, array.key or array.file, IGNORED)
    return groups


def photos_of(scan: Scan, tables: Sequence[tuple[Item, Columns]]) -> Photos:
    """The photos that some tables hold or name. Paths start at the folder that the tables share."""
    folders = [item.file.path.parent for item, _ in tables]
    shared = Path(os.path.commonpath([folder.absolute() for folder in folders]))
    tree = scan.tree_of(folders[0])
    start = shared.relative_to(tree.folder.absolute()).as_posix() if tree else ""
    found, stored = [], []
    for (item, columns), folder in zip(tables, folders, strict=True):
        (column,) = columns.all("photo")
        below = folder.absolute().relative_to(shared).parts
        cells = [posixpath.join(*below, cell) for cell in columns.table.texts(column)]
        if column in columns.table.photos:
            stored.append(columns.table.photos[column])
        elif tree:
            cells = [tree.locate(cell, start, known.split_named(item.own_name)) for cell in cells]
        found += cells
    contents = chained(stored) if len(stored) == len(tables) else None
    if tree and tree.origin.is_file():
        return Photos(tree.origin, tuple(found), start, contents)
    return Photos(shared, tuple(found), "", contents)


def _from_arrays(parts: Parts, item: Item, features: Item) -> Rows:
    labels = parts.vector(item)
    rows = Rows([labels], np.zeros((len(labels.vector()), 0)))
    _add_features(parts, rows, features)
    if listed := parts.fitting("id", len(rows.features), "examples"):
        order = order_by_id(listed.label, listed.ids, labels.ids, parts.notices)
        rows.ids = np.array(listed.texts(), dtype=object)[order]
    return rows


def _add_features(parts: Parts, rows: Rows, item: Item) -> None:
    """Read a matrix of features, and turn it so that it has one row a label."""
    labels, n_rows = rows.labels[0], len(rows.features)
    if columns := parts.columns(item):
        table = columns.table
        numbers = read_numbers(table, columns.values("feature"))
        matrix, label, by_column = numbers.checked(parts.fill_gaps), table.label, False
        rows.is_table = True
        if len(table) == n_rows:
            order = order_by_id(label, columns.ids(), labels.ids, parts.notices)
            matrix = matrix[order]
            for groups, _ in columns.arrays("group"):
                rows.groups = _groups_in(groups.take(order))
            rows.feature_names = numbers.names if table.has_header else None
    else:
        array = parts.scan.array(item)
        matrix, label = array.matrix(parts.fill_gaps), array.label
        by_column = array.style == "matlab"
    if n_rows not in matrix.shape or not matrix.size:
        raise InputError(
            f"{label} has shape {matrix.shape}, but there are {n_rows} labels in {labels.label}. "
            "Give one label an example."
        )
    if is_turned(matrix.shape, n_rows, by_column):
        matrix = matrix.T
    rows.features = np.ascontiguousarray(matrix)
    limits.check_table(n_rows, rows.features.shape[1], label)


def _from_folders(parts: Parts) -> Rows:
    """Folders of photos, in the order of a list of their paths if there is one, as in CUB."""
    tree, label = parts.scan.photos, parts.scan.label
    assert tree is not None
    paths, folders, splits = zip(*parts.photos_in_classes(), strict=True)
    ids, is_test = ["/".join(steps) for steps in paths], np.array(splits) == "test"
    # A test folder may spell its name a little unlike the training folder.
    spelt = [unicodedata.normalize("NFC", folder).strip() for folder in folders]
    trained = sorted({name for name, test in zip(spelt, is_test, strict=True) if not test})
    found = zip(spelt, names.positions(spelt, trained), strict=True)
    classes = np.array([name if at < 0 else trained[at] for name, at in found], dtype=object)
    order, numbers = np.arange(len(ids)), None
    if listed := parts.fitting("id", len(ids), "examples"):
        order, numbers = order[order_by_id(label, ids, listed.texts(), parts.notices)], listed.ids
    labels = NamedArray(label, "", classes[order], "text", ids=numbers)
    rows = Rows([labels], np.zeros((len(ids), 0)))
    rows.is_test = is_test[order] if is_test.any() else None
    rows.ids = np.array(ids, dtype=object)[order]
    rows.examples = Photos(tree.origin, tuple(rows.ids), "/".join(tree.top))
    rows.encoder_input = f"photos, such as {rows.ids[0]!r}"
    # An empty folder beside those of the classes is a class with no examples.
    at = parts.level("class") or 0
    parents = {PurePosixPath(*tree.top, *steps[:at]) for steps in paths}
    occupied = {parent for file in tree.listing.files for parent in PurePosixPath(file).parents}
    empty = set(map(PurePosixPath, tree.listing.folders)) - occupied
    taken = set(map(names.loose, set(spelt)))
    more = {each.name for each in empty if each.parent in parents}
    rows.more_classes = sorted(name for name in more if names.loose(name) not in taken)
    return rows


def _give_one_class(parts: Parts, rows: Rows) -> None:
    """Take each cell's class. Rows with none or several go as their roles say."""
    if any(array.row_numbers is None for array in rows.labels):
        return
    cells = [text for array in rows.labels for text in array.texts()]
    several, classes = parts.role(SEVERAL_CLASSES), known.classes_in(set(cells))
    faults, one = {}, {}
    for cell, found in classes.items():
        if not found or rows.codes.get(cell) == "":
            faults[cell] = NO_CLASS
        elif len(found) > 1 and several == IGNORED:
            faults[cell] = SEVERAL_CLASSES
        else:
            one[cell] = found[0] if len(found) == 1 or several == "first-class" else cell
    rows.kept = np.array([cell not in faults for cell in cells])
    if not rows.kept.any():
        raise InputError(f"No row of {rows.labels[0].file} has one class. Give some a class.")
    for fault in (NO_CLASS, SEVERAL_CLASSES):
        places = [
            f"{array.file}, row {number}"
            for array in rows.labels
            for number, cell in zip(np.asarray(array.row_numbers), array.texts(), strict=True)
            if faults.get(cell) == fault
        ]
        rows.left_out += [left_out("rows", "rows", places, f"it has {fault[0]}")] if places else []
    # Until they are dropped, the rows keep their places, by which a split may list them.
    one |= dict.fromkeys(faults, one[cells[rows.kept.argmax()]])
    rows.labels = [array.renamed(one) for array in rows.labels]


def _stacked(parts: list[Rows]) -> Rows:
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        _match_features(part, first)
    is_test = np.concatenate([part.is_test for part in parts if part.is_test is not None])
    whole = replace(
        first,
        labels=[array for part in parts for array in part.labels],
        features=np.concatenate([part.features for part in parts]),
        is_test=is_test if is_test.any() else None,
        groups=[group for part in parts for group in part.groups or ()] or None,
        class_marks=[],
    )
    for part in parts:
        for code, name in part.codes.items():
            if whole.codes.setdefault(code, name) != name:
                raise InputError(
                    f"The code {code} is {whole.codes[code]!r} in one file and {name!r} in "
                    f"{part.labels[0].file}. Number the classes alike, or ignore the codes."
                )
    ids = [part.ids for part in parts if part.ids is not None]
    whole.ids = np.concatenate(ids) if len(ids) == len(parts) else None
    if len({len(part.class_marks) for part in parts}) == 1:
        for pieces in zip(*(part.class_marks for part in parts), strict=True):
            values = np.concatenate([array.values for array, _ in pieces])
            array, role = pieces[0]
            whole.class_marks.append((replace(array, values=values, row_numbers=None), role))
    if texts := [part.examples.texts for part in parts if isinstance(part.examples, Texts)]:
        whole.examples = Texts(tuple(text for each in texts for text in each))
    return whole


def _match_features(part: Rows, first: Rows) -> None:
    """Put a part's features in the order of the first part's, which must be the same features."""
    given, wanted = part.feature_names, first.feature_names
    only_one = f"Only one of {first.labels[0].file} and {part.labels[0].file} has"
    if part.encoder_input.split()[:2] != first.encoder_input.split()[:2]:
        advice = f"{only_one} a column of texts or photos. Give both that column, and that role"
        raise role_error(advice, role="text")
    if (part.groups is None) != (first.groups is None):
        advice = f"{only_one} a column of groups. Give both that column, and that role"
        raise role_error(advice, role="group")
    if given and wanted and set(given) != set(wanted):
        odd = min(set(given) ^ set(wanted))
        advice = f"{only_one} the feature {odd!r}. Give both the same columns, or ignore it"
        raise role_error(advice, odd, IGNORED)
    if part.features.shape[1] != first.features.shape[1]:
        raise InputError(
            f"The rows of {first.labels[0].label} have {first.features.shape[1]} features, and "
            f"those of {part.labels[0].label} have {part.features.shape[1]}. Give both the same."
        )
    if given and wanted and given != wanted:
        part.features = part.features[:, names.positions(wanted, given)]
