"""Another model's scores with their labels, as a table or a file of arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data import names
from ..io.builders import unused_parts
from ..io.builders.classes import ClassList
from ..io.builders.splits import ClassMarks
from ..io.formats.named_array import counts_rows
from ..io.formats.numbers import read_numbers
from ..io.options import Pairs
from ..io.parts import Columns, Parts
from ..io.propose import Wanted, preview, proposed
from ..io.roles import MARK_ROLES, GivenRoles, RoleMap
from ..io.vocabulary import is_unnamed
from ..support.errors import InputError
from .scores import LabelledScores, are_probabilities, as_logits


def preview_scores(
    path: Path, roles: Mapping[str, str] | Pairs | None = None, encoding: str | None = None
) -> RoleMap:
    """The roles of a score file's parts, and any open question."""
    return preview([path], Wanted("scores"), GivenRoles(roles), encoding)


def read_scores(
    path: Path,
    unseen: Sequence[str] | None = None,
    probabilities: bool | None = None,
    *,
    roles: Mapping[str, str] | Pairs | None = None,
    encoding: str | None = None,
) -> tuple[LabelledScores, list[str]]:
    """The scores as logits, and notices. `unseen` overrides the file's own list.

    Columns and arrays of scores have the role `feature`.
    """
    with proposed([path], Wanted("scores"), GivenRoles(roles), encoding) as parts:
        columns = next(map(parts.columns, parts.items("samples")), None)
        scores, marks = _from_table(parts, columns) if columns else _from_arrays(parts)
        unused = [each.sentence for each in unused_parts(parts)]
    values, classes = scores.scores, scores.class_names
    notices = list(dict.fromkeys([*parts.notices, *unused]))
    is_unseen = marks.unseen() if unseen is None else names.mask_of(unseen, classes)
    if probabilities is None:
        probabilities = are_probabilities(values)
        notices.append(f"The scores were read as {'probabilities' if probabilities else 'logits'}.")
    if absent := [classes[c] for c in np.setdiff1d(np.arange(len(classes)), scores.labels)]:
        notices.append(f"No row belongs to {names.listed(absent)}; smoothing gives each a prior.")
    try:
        logits = as_logits(values, probabilities)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    seen = scores.seen if is_unseen is None else ~is_unseen
    return replace(scores, scores=np.asfortranarray(logits), seen=seen), notices


def _all_seen(
    values: np.ndarray, labels: np.ndarray, classes: list[str], ids: list[str] | None
) -> LabelledScores:
    own_ids = None if ids is None else np.array(ids, dtype=object)
    return LabelledScores(
        values, labels, np.ones(len(classes), dtype=bool), tuple(classes), own_ids
    )


def _from_arrays(parts: Parts) -> tuple[LabelledScores, ClassMarks]:
    """A matrix of scores with one row an example, its labels, and perhaps the classes' names."""
    (item,), given = parts.items("features"), parts.labels()[0]
    values = parts.vector(item).matrix(gaps=True, infinite=True)
    given.require_length(len(values), "rows of scores")
    class_names = [str(column) for column in range(values.shape[1])]
    for listed in map(parts.vector, parts.items("class-names")):
        listed.require_length(len(class_names), "classes")
        if len(set(class_names := listed.texts())) < values.shape[1]:
            raise InputError(f"{listed.label} repeats a name. Give each class its own.")
    classes = ClassList(class_names, item.name, parts.notices, is_ordered=True, is_array=True)
    labels, marks = classes.positions(given), ClassMarks(class_names, parts.notices)
    marks.add_listed(parts, classes)
    ids = parts.fitting("id", len(values), "examples")
    return _all_seen(values, labels, class_names, ids.texts() if ids else None), marks


def _from_table(parts: Parts, columns: Columns) -> tuple[LabelledScores, ClassMarks]:
    """A table with the true class, and one column of scores a class."""
    table, given, ids = columns.table, parts.labels()[0], columns.ids()
    numbers = read_numbers(table, columns.values("feature"))
    classes = list(numbers.names)
    labels = names.positions(given.texts(), classes)
    if len(unknown := np.flatnonzero(labels < 0)):
        raise InputError(
            f"{given.place(int(unknown[0]))} holds {names.clipped(given.values[unknown[0]])!r}, "
            "but no column of scores has that name. Head each column with its class's name."
        )
    marks = ClassMarks(classes, parts.notices)
    for array, role in columns.arrays(*MARK_ROLES):
        marks.add_by_row(array, role, labels)
    values = numbers.checked(gaps=False, infinite=True, can_fill=False)
    # An index that pandas or R added counts the file's rows, and says nothing about the examples.
    is_index = ids and is_unnamed(table.header[columns.all("id")[0]]) and counts_rows(ids)
    return _all_seen(values, labels, classes, None if is_index else ids), marks
