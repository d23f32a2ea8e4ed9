"""A data set in one .npz file."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..data import names
from ..support.errors import InputError
from ..support.types import Bools, Ints
from . import limits
from .arrays import Arrays, read_npz
from .draft import Draft


def read_npz_dataset(path: Path, fill_gaps: bool = False) -> Draft:
    file = read_npz(path)
    features, attributes = file.matrix("features", fill_gaps), file.matrix("attributes", gaps=True)
    limits.check_table(len(features), features.shape[1], file.file)
    limits.require_at_most(len(attributes), limits.MAX_CLASSES, "classes", file.file)
    classes = class_names(file, len(attributes))
    labels = class_positions(file, "labels", classes)
    require_length(file, "labels", len(features), "rows of features")
    tables = {
        key: pd.DataFrame(file.matrix(key, gaps=True).astype(float), classes).rename(
            columns=lambda column: f"attribute {column + 1}"
        )
        for key in ["attributes", *file]
        if key != "features" and file.is_matrix(key) and len(file[key]) == len(classes)
        if key == "attributes" or file[key].shape[1] > 1
    }
    draft = Draft(features, labels, tables, unseen=unseen_classes(file, classes))
    draft.files = [path]
    if "is_test" in file:
        require_length(file, "is_test", len(features), "rows of features")
        flags = file.whole_numbers("is_test")
        if not np.isin(flags, (0, 1)).all():
            raise InputError(f"{file.file}: is_test must hold True or False for each row.")
        draft.is_test = flags.astype(bool)
    return draft


def require_length(file: Arrays, key: str, length: int, of: str) -> None:
    if (found := len(file.vector(key))) != length:
        raise InputError(
            f"{file.file}: {key} has {found} entries for {length} {of}. Give one for each."
        )


def class_names(file: Arrays, n_classes: int) -> list[str]:
    if "class_names" not in file:
        return [str(c) for c in range(n_classes)]
    require_length(file, "class_names", n_classes, "classes")
    classes = file.texts("class_names")
    if len(set(classes)) < n_classes:
        raise InputError(f"{file.file}: class_names repeats a name. Give each class its own.")
    return classes


def class_positions(file: Arrays, key: str, classes: list[str]) -> Ints:
    """Classes given by name, or by position from 0."""
    by_name = file.vector(key).dtype.kind in "US"
    found = names.positions(file.texts(key), classes) if by_name else file.whole_numbers(key)
    for entry in np.flatnonzero((found < 0) | (found >= len(classes))):
        raise InputError(
            f"{file.file}: entry {entry + 1} of {key} is {file.texts(key)[entry]!r}, which is not "
            f"one of the {len(classes)} classes. Use a name from class_names, or a number from 0 "
            f"to {len(classes) - 1}."
        )
    return found


def unseen_classes(file: Arrays, classes: list[str]) -> Bools | None:
    """`unseen` is one flag a class, or a list of classes."""
    if "unseen" not in file:
        return None
    given = file.vector("unseen")
    is_flags = len(given) == len(classes) and given.dtype.kind in "iuf" and set(given) <= {0, 1}
    if given.dtype == bool or is_flags:
        require_length(file, "unseen", len(classes), "classes")
        return given.astype(bool)
    return np.isin(np.arange(len(classes)), class_positions(file, "unseen", classes))
