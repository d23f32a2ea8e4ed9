"""Another model's scores with their labels, as a table or a file of arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..calibration.scores import LabelledScores, are_probabilities, as_logits
from ..data import names
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .assembly import marks
from .assembly.class_column import class_candidates
from .assembly.class_list import ClassList
from .assembly.column_contents import counts_rows
from .assembly.column_proposals import sample_columns
from .assembly.columns import MARK_ROLES, SAMPLE_ROLES, given_roles
from .assembly.inventory import Inventory, Item
from .formats.numbers import read_numbers
from .layout import SourceFiles
from .options import Pairs
from .roles import Reading
from .vocabulary import is_unnamed

_SCORE_KEYS = ("scores", "logits", "probabilities")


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
    reading = Reading.of(roles, encoding)
    inventory = Inventory(SourceFiles(path.name, [path], role="samples"), reading)
    titled = [item for item in inventory.items if names.loose(item.address[-1]) == "scores"]
    if any(item.stored for item in inventory.items):
        scores = _from_arrays(inventory)
    else:
        is_titled = titled and not inventory.is_any_set("samples")
        scores = _from_table(inventory, titled if is_titled else inventory.offers("samples"))
    values, classes = scores.scores, scores.class_names
    notices = reading.report()
    if unseen is not None:
        scores = replace(scores, seen=~names.mask_of(unseen, classes))
    if probabilities is None:
        probabilities = are_probabilities(values)
        notices.append(f"The scores were read as {'probabilities' if probabilities else 'logits'}.")
    if absent := [classes[c] for c in np.setdiff1d(np.arange(len(classes)), scores.labels)]:
        notices.append(f"No row belongs to {names.listed(absent)}; smoothing gives each a prior.")
    try:
        logits = as_logits(values, probabilities)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return replace(scores, scores=np.asfortranarray(logits)), notices


def _labelled(
    values: Floats, labels: Ints, classes: list[str], unseen: Bools | None, ids: list[str] | None
) -> LabelledScores:
    """Scores as the file has them. With no class marked unseen, all count as seen."""
    seen = np.ones(len(classes), dtype=bool) if unseen is None else ~unseen
    own_ids = None if ids is None else np.array(ids, dtype=object)
    return LabelledScores(values, labels, seen, tuple(classes), own_ids)


def _from_arrays(inventory: Inventory) -> LabelledScores:
    """A matrix of scores with one row an example, its labels, and perhaps the classes' names."""
    named = [item for key in _SCORE_KEYS for item in inventory.items if item.own_name == key]
    matrices = inventory.unused_matrices()
    offers = inventory.offers("features") if inventory.is_any_set("features") else named[:1]
    if not (offers or matrices):
        raise inventory.missing_error("features", "scores")
    scores = inventory.use_sole(offers or matrices, "features")
    if (labels := inventory.take_one("labels")) is None:
        raise inventory.missing_error("labels")
    values = inventory.vector(scores).matrix(gaps=True, infinite=True)
    given = inventory.vector(labels)
    given.require_length(len(values), "rows of scores")
    class_names = [str(column) for column in range(values.shape[1])]
    if item := inventory.take_one("class-names"):
        listed = inventory.vector(item)
        listed.require_length(len(class_names), "classes")
        if len(set(class_names := listed.texts())) < values.shape[1]:
            raise InputError(f"{listed.label} repeats a name. Give each class its own.")
    notices = inventory.reading.notices
    classes = ClassList(class_names, scores.name, notices, is_ordered=True, is_array=True)
    positions, found = classes.positions(given), marks.ClassMarks(class_names, notices)
    found.add_listed(inventory, classes)
    ids = inventory.take_fitting("id", len(values), "examples")
    inventory.close()
    return _labelled(values, positions, class_names, found.unseen(), ids.texts() if ids else None)


def _from_table(inventory: Inventory, offers: list[Item]) -> LabelledScores:
    """A table with the true class, and one column of scores a class."""
    if not offers:
        raise inventory.missing_error("samples", "scores")
    table = inventory.table(inventory.use_sole(offers, "samples"))
    # A class may well be called "index" or "test"; if a row has that label, it is a class.
    free = list(range(len(table.header)))
    set_roles = given_roles(table, SAMPLE_ROLES, inventory.reading)
    headed = [c for c in free if set_roles[c] == "class"] or class_candidates(table, free)
    true_classes = table.texts(headed[0]) if headed else []
    in_use = set(names.positions(true_classes, table.header).tolist())
    columns = sample_columns(
        table, inventory.reading, needs_features=False, keep=in_use - {*headed}
    )
    given, numbers = columns.classes(), read_numbers(table, columns.values("feature"))
    classes = list(numbers.names)
    labels = names.positions(given.texts(), classes)
    if len(unknown := np.flatnonzero(labels < 0)):
        raise InputError(
            f"{given.place(int(unknown[0]))} holds {names.clipped(given.values[unknown[0]])!r}, "
            "but no column of scores has that name. Head each column with its class's name."
        )
    found = marks.ClassMarks(classes, inventory.reading.notices)
    for array, role in columns.arrays(*MARK_ROLES):
        found.add_by_row(array, role, labels)
    values = numbers.checked(gaps=False, infinite=True, can_fill=False)
    # An index that pandas or R added counts the file's rows, and says nothing about the examples.
    is_index = any(is_unnamed(table.header[c]) and counts_rows(table, c) for c in columns.all("id"))
    return _labelled(values, labels, classes, found.unseen(), None if is_index else columns.ids())
