"""Another model's scores with their labels, as a table or an .npz."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..calibration.scores import are_probabilities, as_logits
from ..calibration.study import LabelledScores
from ..data import names
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from . import npz
from .arrays import read_npz
from .columns import class_column, headers_of, value_columns
from .grid import read_grid

_SCORE_KEYS = ("scores", "logits", "probabilities")

_Contents = tuple[Floats, Ints, list[str], Bools | None]


def read_scores(
    path: Path, unseen: Sequence[str] | None = None, probabilities: bool | None = None
) -> tuple[LabelledScores, list[str]]:
    """The scores as logits, and notices. `unseen` overrides the file's own list."""
    notices: list[str] = []
    is_npz = path.suffix.lower() == ".npz"
    values, labels, classes, is_unseen = _from_npz(path) if is_npz else _from_table(path, notices)
    if unseen is not None:
        is_unseen = names.mask_of(unseen, classes)
    if probabilities is None:
        probabilities = are_probabilities(values)
        notices.append(f"The scores were read as {'probabilities' if probabilities else 'logits'}.")
    if absent := [classes[c] for c in np.setdiff1d(np.arange(len(classes)), labels)]:
        notices.append(f"No row belongs to {names.listed(absent)}; smoothing gives each a prior.")
    try:
        logits = as_logits(values, probabilities)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    seen = np.ones(len(classes), dtype=bool) if is_unseen is None else ~is_unseen
    return LabelledScores(np.asfortranarray(logits), labels, seen, tuple(classes)), notices


def _from_npz(path: Path) -> _Contents:
    file = read_npz(path)
    values = file.matrix(next((key for key in _SCORE_KEYS if key in file), "scores"), True, True)
    classes = npz.class_names(file, values.shape[1])
    npz.require_length(file, "labels", len(values), "rows of scores")
    labels = npz.class_positions(file, "labels", classes)
    return values, labels, classes, npz.unseen_classes(file, classes)


def _from_table(path: Path, notices: list[str]) -> _Contents:
    grid = read_grid(path, "scores")
    label_column = class_column(grid)
    given = grid.texts(label_column)
    # A class may well be called "index" or "file"; if a row has that label, it is a class.
    in_use = [grid.header[column] for column in set(names.positions(given, grid.header)) - {-1}]
    numbers = value_columns(grid, [label_column], notices, keep=in_use)
    classes = list(headers_of(numbers))
    labels = names.positions(given, classes)
    for row in np.flatnonzero(labels < 0).tolist():
        raise InputError(
            f"{grid.place(row, label_column)} holds {given[row]!r}, but no column of scores has "
            "that name. Head each column with its class's name."
        )
    return numbers.checked(gaps=False, infinite=True, remedy="Fill it in."), labels, classes, None
