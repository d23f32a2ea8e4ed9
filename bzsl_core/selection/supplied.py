"""Supplied scores: another model's, matched with a data set's test rows and classes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..calibration import Corrected, LabelledScores
from ..calibration.scores import as_logits
from ..data.dataset import Dataset
from ..data.names import listed, positions
from ..support.errors import InputError
from ..support.types import Floats, Ints

_LABEL_COLUMN = "class"
_OTHER_UNSEEN = ", with the data set's unseen classes and not their own"
_HOW_TO_BUILD = (
    "Give a file, or pd.DataFrame(scores, index=data.ids[data.test_rows], columns=class_names)."
)


class Matched(NamedTuple):
    """Supplied scores, and where the data set's test rows are among them."""

    scored: LabelledScores  # in their own order, with the data set's true and seen classes
    rows: Ints  # (N,) each test row's place among the scores
    by: str  # how the rows were matched, in a phrase


def matched(data: Dataset, given: Any) -> Matched:
    """Match a DataFrame, LabelledScores or a correction with the test rows, or say how they differ.

    Classes are matched by name. Rows are matched by id where both sides have ids, and otherwise
    must come in the test rows' order. Any true classes that come with them must agree.
    """
    given = given.folds[0] if isinstance(given, Corrected) else given
    scores, class_names, labels, ids = _parts(given, data)
    classes = _classes(class_names, data)
    if len(scores) != len(data.test_rows):
        raise InputError(
            f"There are scores for {len(scores):,} rows, and {data.name} has "
            f"{len(data.test_rows):,} test rows. Score exactly those, with the same data options."
        )
    rows = _rows_by_id(ids, data, must_match=labels is None)
    by = "rows matched by id"
    if rows is None:
        if labels is None:
            raise InputError(f"Nothing shows which rows these scores are for. {_HOW_TO_BUILD}")
        rows, by = np.arange(len(scores)), "rows matched by their order and true classes"
    if labels is not None:
        _require_same_labels(classes[labels[rows]], rows, data)
    if isinstance(given, LabelledScores) and not given.seen.all():
        by += "" if (given.seen == data.seen[classes]).all() else _OTHER_UNSEEN
    true_columns = np.argsort(classes)[data.test_labels[np.argsort(rows)]]
    names = tuple(data.class_names[position] for position in classes)
    groups = None if data.groups is None else data.groups[data.test_rows[np.argsort(rows)]]
    scored = LabelledScores(scores, true_columns, data.seen[classes], names, ids, groups)
    return Matched(scored, rows, by)


def _parts(given: Any, data: Dataset) -> tuple[Floats, list[str], Ints | None, Any]:
    """(N, C) scores, their columns' classes, and the rows' true columns and ids if known."""
    if isinstance(given, LabelledScores):
        return given.scores, list(given.class_names), given.labels, given.ids
    if not isinstance(given, pd.DataFrame):
        raise InputError(f"Bare numbers do not say what they are scores of. {_HOW_TO_BUILD}")
    if _LABEL_COLUMN not in given.columns or _LABEL_COLUMN in data.class_names:
        return as_logits(given), list(map(str, given.columns)), None, given.index
    table, truth = given.drop(columns=_LABEL_COLUMN), list(map(str, given[_LABEL_COLUMN]))
    class_names = list(map(str, table.columns))
    labels = positions(truth, class_names)
    if (labels < 0).any():
        raise InputError(f"No column of scores is headed {truth[labels.argmin()]!r}. Add one.")
    return as_logits(table), class_names, labels, given.index


def _classes(class_names: list[str], data: Dataset) -> Ints:
    """(C,): the data set's class for each column of scores."""
    classes = positions(class_names, data.class_names)
    unknown = [name for name, position in zip(class_names, classes, strict=True) if position < 0]
    missing = [name for position, name in enumerate(data.class_names) if position not in classes]
    if unknown or missing or len(classes) != len(data.class_names):
        problems = [f"{data.name} has no class {listed(unknown, 5)}"] if unknown else []
        problems += [f"there are no scores for {listed(missing, 5)}"] if missing else []
        raise InputError(
            f"The classes differ: {', and '.join(problems) or 'one has two columns'}. "
            "Give each class, seen or unseen, one column under its name."
        )
    return classes


def _rows_by_id(ids: Any, data: Dataset, must_match: bool) -> Ints | None:
    """(N,): where each test row stands among the scores. None if ids cannot tell."""
    if ids is None:
        return None
    theirs, ours = (pd.Index(list(map(str, each))) for each in (ids, data.ids[data.test_rows]))
    if theirs.equals(ours):
        return np.arange(len(ours))
    counts_rows = any(list(theirs) == list(map(str, range(n, n + len(ids)))) for n in (0, 1))
    if counts_rows or not ours.is_unique:
        return None
    if absent := list(ours.difference(theirs, sort=False)):
        if data.row_ids is None and not must_match:
            return None  # The data set has only row numbers, which their ids need not be.
        raise InputError(
            f"There are no scores for the test rows with the ids {listed(absent, 5)}. "
            "Score the same test rows, with the same data options."
        )
    return theirs.get_indexer(ours)


def _require_same_labels(labels: Ints, rows: Ints, data: Dataset) -> None:
    """Refuse scores whose true classes are not those of the test rows."""
    differing = np.flatnonzero(labels != data.test_labels)
    if len(differing):
        first, names = differing[0], data.class_names
        raise InputError(
            f"The true class differs in {len(differing):,} of {len(labels):,} rows. Row "
            f"{rows[first] + 1} of the scores is a {names[labels[first]]!r}, and the test row with "
            f"the id {data.ids[data.test_rows[first]]} is a {names[data.test_labels[first]]!r}. "
            "Score the same test rows, and keep their order or give their ids."
        )
