"""A data set as two tables: samples, one row an example, and attributes, one row a class."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from ..data import names
from ..support.errors import InputError
from . import limits
from .cells import GAPS
from .columns import class_column, headers_of, read_words, refuse_summary, value_columns
from .draft import FILL_REMEDY, Draft
from .grid import Grid, read_grid

_SPLITS = {
    **dict.fromkeys(("train", "training", "trainval", "val", "valid", "validation"), "train"),
    **dict.fromkeys(("test", "testing", "test seen", "test unseen"), "test"),
}
_ROLES = {
    **dict.fromkeys(("seen", "train"), "seen"),
    **dict.fromkeys(("validation", "val"), "validation"),
    **dict.fromkeys(("unseen", "test"), "unseen"),
}


def read_tables(samples_path: Path, attributes_path: Path, fill_gaps: bool = False) -> Draft:
    samples = read_grid(samples_path, "samples")
    described = read_grid(attributes_path, "attributes")
    label_column = class_column(samples)
    labels = samples.texts(label_column)
    classes = described.texts(class_column(described, index_will_do=True))
    if len(set(labels)) == len(labels) and len(set(classes)) < len(classes):
        raise InputError(
            f"{described.file} repeats classes and {samples.file} does not, so the two look "
            "swapped. The samples have one row an example, and the attributes one row a class."
        )
    notices: list[str] = []
    attributes = attribute_table(described, fill_gaps, notices)
    found = names.positions(labels, classes)
    for row in np.flatnonzero(found < 0):
        raise InputError(
            f"{described.file} has no row for class {labels[row]!r}, which {samples.file} uses "
            f"{labels.count(labels[row])} times, first in row {samples.cells.index[row]}. "
            f"Add that row, or correct the name.{names.suggestion(labels[row], classes)}"
        )
    _refuse_lookalikes(described, classes, set(found.tolist()))

    split_column = samples.column("split")
    numbers = value_columns(samples, (label_column, split_column), notices)
    draft = Draft(numbers.checked(fill_gaps), found, {attributes_path.stem: attributes})
    draft.notices, draft.files = notices, [samples_path, attributes_path]
    if (id_column := samples.column("id")) is not None:
        draft.ids = np.array(samples.texts(id_column), dtype=object)
    draft.details = {"feature_names": headers_of(numbers), "standardize": True}
    if split_column is not None:
        draft.is_test = np.array(read_words(samples, split_column, _SPLITS)) == "test"
        _refuse_shared_ids(samples, draft)
    if (role_column := described.column("role")) is not None:
        roles = np.array(read_words(described, role_column, _ROLES, blank="seen"))
        draft.validation = roles == "validation"
        draft.unseen = roles == "unseen" if "unseen" in roles else None
    return draft


def _refuse_lookalikes(grid: Grid, classes: list[str], used: set[int]) -> None:
    """A row that no sample uses becomes an unseen class, so it had better be one."""
    spellings = Counter(map(names.loose, classes))
    for row in sorted(set(range(len(classes))) - used):
        place = f"{grid.file}, row {grid.cells.index[row]}"
        key = names.loose(classes[row])
        refuse_summary(grid, row, classes[row])
        if spellings[key] > 1 and len(key) > 1:
            raise InputError(
                f"{place}: class {classes[row]!r} differs from another only in case or spacing, "
                "and has no examples. Remove or rename it."
            )


def _refuse_shared_ids(grid: Grid, draft: Draft) -> None:
    """The same example on both sides of the split would flatter the scores."""
    if (column := grid.column("id")) is None or draft.is_test is None:
        return
    ids = grid.texts(column)
    training = {ids[row]: row for row in np.flatnonzero(~draft.is_test) if ids[row]}
    for row in np.flatnonzero(draft.is_test):
        twin = training.get(ids[row])
        if twin is not None and np.array_equal(draft.features[row], draft.features[twin]):
            raise InputError(
                f"{grid.file}: example {ids[row]!r} is a training row (row "
                f"{grid.cells.index[twin]}) and a test row (row {grid.cells.index[row]}). "
                "Keep it in one split."
            )


def attribute_table(grid: Grid, fill_gaps: bool, notices: list[str]) -> pd.DataFrame:
    """Numbers indexed by class. A column of text becomes one indicator column a value."""
    limits.require_at_most(len(grid.cells), limits.MAX_CLASSES, "classes", grid.file)
    name_column = class_column(grid, index_will_do=True)
    classes = pd.Index(grid.texts(name_column))
    for row in np.flatnonzero(classes.duplicated()).tolist():
        raise InputError(
            f"{grid.place(row, name_column)} repeats class {classes[row]!r}. Keep one row a class."
        )
    numbers = value_columns(grid, (name_column, grid.column("role")), notices)
    is_categorical = np.asarray(numbers.is_text.any(axis=0))
    for position in np.flatnonzero(is_categorical):
        is_categorical[position] = _holds_words(grid.texts(numbers.columns[position]))
    numeric = numbers.take(~is_categorical)
    parts = [pd.DataFrame(numeric.checked(fill_gaps), classes, headers_of(numeric))]
    for column in numbers.take(is_categorical).columns:
        parts.append(_indicators(grid, column, fill_gaps, notices).set_axis(classes))
        limits.check_table(len(classes), sum(part.shape[1] for part in parts), grid.file)
    table = pd.concat(parts, axis=1)
    if table.empty:
        raise InputError(f"{grid.file} has no attribute that two classes share. Add at least one.")
    return table


def _holds_words(texts: list[str]) -> bool:
    """False for numbers with a typo or a unit among them, which must not become categories."""
    filled = [text for text in texts if text.casefold() not in GAPS]
    return 2 * sum(bool(re.match(r"\W*\d", text)) for text in filled) < len(filled)


def _indicators(grid: Grid, column: int, fill_gaps: bool, notices: list[str]) -> pd.DataFrame:
    words = pd.Series([names.loose(text) for text in grid.texts(column)])
    gaps, header = words.isin(GAPS), grid.header[column]
    if words[~gaps].is_unique:
        notices.append(f"{grid.file}: left out {header!r}, as no two classes share its text.")
        return pd.DataFrame(index=words.index)
    if gaps.any() and not fill_gaps:
        raise InputError(f"{grid.place(int(gaps.argmax()), column)} has no value. {FILL_REMEDY}")
    limits.check_table(len(words), words.nunique(), grid.file)
    indicators = pd.get_dummies(words.mask(gaps), prefix=header, prefix_sep=": ", dtype=float)
    indicators.loc[gaps] = np.nan
    notices.append(f"{grid.file}: {header!r} is text, and became {indicators.shape[1]} indicators.")
    return indicators
