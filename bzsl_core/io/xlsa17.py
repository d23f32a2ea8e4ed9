"""Writing the xlsa17 layout (Xian et al. 2018): res101.mat and att_splits.mat."""

import re
from collections.abc import Container, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io

from ..data import names
from ..data.dataset import Dataset
from ..support.files import written_atomically
from ..support.types import Ints
from .scan import FEATURES_FILE, NAME_FILES, SPLITS_FILE

#: Stored as `bzsl_format`. It tells bzsl's reader that the names are spelled as they were meant.
FORMAT_VERSION = 1
_LONGEST_KEY = 63


def write_xlsa17(data: Dataset, validation_classes: Ints, folder: Path) -> None:
    """Write both files and the attributes' names: all of them, or none.

    Standardised features are written as such, since other people's code will not scale them.
    """
    features = data.features
    if data.standardize:
        train = data.X_train
        deviation = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
        features = (features - train.mean(axis=0)) / deviation
    samples = {"features": features.T, "labels": data.labels[:, None] + 1}
    if data.ids.dtype == object:
        samples["image_files"] = _cells([str(each) for each in data.ids])
    if data.groups is not None:
        samples["groups"] = data.groups[:, None] + 1
    splits = _splits(data, validation_classes)
    lines = [f"{n} {' '.join(name.split())}\n" for n, name in enumerate(data.attributes.columns, 1)]
    paths = [folder / file for file in (FEATURES_FILE, SPLITS_FILE, NAME_FILES[0])]
    new = [path for path in paths if not path.exists()]
    try:
        with ExitStack() as stack:
            temporary = [stack.enter_context(written_atomically(path)) for path in paths]
            for path, arrays in zip(temporary[:2], (samples, splits), strict=True):
                with path.open("wb") as stream:
                    io.savemat(stream, arrays)
            temporary[2].write_text("".join(lines), encoding="utf-8")
    except BaseException:
        # An interruption may also fall between two of the renamings.
        for path in new:
            path.unlink(missing_ok=True)
        raise


def _splits(data: Dataset, validation_classes: Ints) -> dict[str, Any]:
    validating = np.isin(data.train_labels, validation_classes)
    seen = data.seen[data.test_labels]
    rows = {
        "trainval_loc": data.train_rows,
        "train_loc": data.train_rows[~validating],
        "val_loc": data.train_rows[validating],
        "test_seen_loc": data.test_rows[seen],
        "test_unseen_loc": data.test_rows[~seen],
    }
    arrays = {key: indices[:, None] + 1 for key, indices in rows.items()}
    others: dict[str, Any] = {}
    for name, table in data.other_attributes.items():
        others[_matlab_key(name, others)] = table.to_numpy().T
    arrays |= {"original_att": data.attributes.to_numpy().T, **others}
    arrays |= {"att": data.attributes.to_numpy().T, "allclasses_names": _cells(data.class_names)}
    marks = {"bzsl_format": FORMAT_VERSION} | ({"bzsl_simulated": 1} if data.simulated else {})
    return {**arrays, **marks}


def _cells(texts: Sequence[str]) -> Any:
    return np.array(texts, dtype=object)[:, None]


def _matlab_key(name: str, taken: Container[str]) -> str:
    """A name for other side information that MATLAB accepts, and that is not yet taken."""
    key = name if name.startswith(("att_", "original_att")) else f"att_{name}"
    key = re.sub(r"\W", "_", key, flags=re.ASCII)[: _LONGEST_KEY - 4]
    return names.unused(key, taken, "{}_{}")
