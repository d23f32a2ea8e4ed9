"""Rows to classify with a saved model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data import names
from ..support.errors import InputError
from ..support.types import Floats
from .arrays import read_mat, read_npz
from .cells import read_numbers
from .columns import is_identifier, refuse_summary, value_columns
from .grid import read_grid


@dataclass(frozen=True)
class NewRows:
    features: Floats
    ids: list[str]  # from an id column, or else each row's number in the file
    notices: list[str]


def read_new_rows(path: Path, feature_names: tuple[str, ...] | None, n_features: int) -> NewRows:
    """A table, an .npz or a MATLAB file. A table's columns are matched by name if the model's have
    names."""
    suffix = path.suffix.lower()
    if suffix in (".npz", ".mat"):
        file = read_npz(path) if suffix == ".npz" else read_mat(path, ("features",))
        features = file.matrix("features")
        if suffix == ".mat" and len(features) == n_features:
            features = features.T
        return NewRows(features, [str(row + 1) for row in range(len(features))], [])

    grid = read_grid(path, "samples")
    notices: list[str] = []
    if feature_names:
        columns = names.positions(feature_names, grid.header)
        for missing in np.array(feature_names, dtype=object)[columns < 0]:
            raise InputError(
                f"{path.name} has no column {missing!r} ({np.sum(columns < 0)} missing in all). "
                "Give every feature that the model was trained on."
            )
        for repeated in {name for name in feature_names if grid.header.count(name) > 1}:
            raise InputError(f"{path.name} has two columns named {repeated!r}. Rename one.")
        numbers = read_numbers(grid, columns.tolist())
    else:
        numbers = value_columns(grid, [grid.column("split")], notices)
        notices.append("The model's features have no names, so columns were taken in order.")
    id_column = grid.column("id")
    if id_column is None:
        id_column = next((c for c, name in enumerate(grid.header) if is_identifier(name)), None)
    ids = [str(row) for row in grid.cells.index] if id_column is None else grid.texts(id_column)
    refuse_summary(grid, len(ids) - 1, ids[-1])
    return NewRows(numbers.checked(gaps=False, remedy="Fill it in."), ids, notices)
