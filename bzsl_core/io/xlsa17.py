"""The xlsa17 layout (Xian et al. 2018): res101.mat and att_splits.mat, and home-made variants."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io

from ..data import names
from ..data.dataset import Dataset
from ..support.errors import InputError
from ..support.files import written_atomically
from ..support.types import Bools, Floats, Ints
from . import limits
from .arrays import Arrays, read_mat
from .draft import Draft
from .grid import read_text

FEATURES_FILE, SPLITS_FILE = "res101.mat", "att_splits.mat"
NAME_FILES = ("predicates.txt", "attributes.txt")
_SIMULATED_KEY = "bzsl_simulated"  # so that the mark survives `bzsl convert`
_INDEX_KEYS = ("trainval_loc", "train_loc", "val_loc", "test_seen_loc", "test_unseen_loc")


def read_xlsa17(features_path: Path, splits_path: Path, fill_gaps: bool = False) -> Draft:
    samples, splits = read_mat(features_path, ("features", "labels", "att")), read_mat(splits_path)
    if "features" not in samples and "att" in samples:
        raise InputError(
            f"{samples.file} holds attributes, not features, so the two files look swapped. "
            f"The features belong in {FEATURES_FILE} and the attributes in {SPLITS_FILE}."
        )
    labels = samples.whole_numbers("labels")
    features = _with_rows(samples.matrix("features", fill_gaps), len(labels))
    if features is None:
        raise InputError(
            f"{samples.file}: features has shape {samples['features'].shape}, but there are "
            f"{len(labels)} labels. Give one label an example."
        )
    limits.check_table(len(features), features.shape[1], samples.file)
    base = 0 if labels.min() == 0 else 1
    classes = _class_names(splits, int(labels.max()) + 1 - base)
    _require_in_range(samples, "labels", labels, base, len(classes), f"classes in {splits.file}")
    draft = Draft(features, labels - base, _attribute_tables(splits, classes, splits_path.parent))
    beside = [splits_path.parent / file for file in NAME_FILES]
    draft.files = [features_path, splits_path, *filter(Path.is_file, beside)]
    if not base:
        draft.notices.append(f"The labels in {samples.file} start at 0, and were read so.")
    draft.details["simulated"] = _SIMULATED_KEY in splits
    _apply_splits(draft, splits)
    return draft


def _with_rows(matrix: Floats, n_rows: int) -> Floats | None:
    """Turn a matrix so that it has `n_rows` rows. If square, it has the standard's orientation."""
    if n_rows not in matrix.shape:
        return None
    return np.ascontiguousarray(matrix.T if matrix.shape[1] == n_rows else matrix)


def _require_in_range(file: Arrays, key: str, values: Ints, base: int, n: int, of: str) -> None:
    for entry in np.flatnonzero((values < base) | (values >= n + base)):
        raise InputError(
            f"{file.file}: entry {entry + 1} of {key} is {values[entry]}, but there are {n} {of}. "
            f"Use numbers from {base} to {n + base - 1}, and check that the files belong together."
        )


def _class_names(splits: Arrays, n_labelled: int) -> list[str]:
    if "allclasses_names" in splits:
        given = splits.texts("allclasses_names")
        limits.require_at_most(len(given), limits.MAX_CLASSES, "classes", splits.file)
        for candidates in ([names.readable(name) for name in given], given):
            if len(set(candidates)) == len(given):
                return candidates
        return [f"{name} ({number})" for number, name in enumerate(given, 1)]
    shape = splits.matrix("att", gaps=True).shape
    count = n_labelled if n_labelled in shape else shape[1]
    limits.require_at_most(count, limits.MAX_CLASSES, "classes", splits.file)
    return [f"class {number}" for number in range(1, count + 1)]


def _attribute_tables(splits: Arrays, classes: list[str], folder: Path) -> dict[str, pd.DataFrame]:
    """`att`, and any other side information in the file."""
    splits.matrix("att", gaps=True)
    tables = {}
    for key in ["att", *(key for key in splits if key != "att" and splits.is_matrix(key))]:
        if key != "att" and min(splits[key].shape) == 1:
            continue
        values = _with_rows(splits.matrix(key, gaps=True).astype(float), len(classes))
        if values is None and key == "att":
            raise InputError(
                f"{splits.file}: att has shape {splits['att'].shape}, but there are "
                f"{len(classes)} class names. Give every class one column of attributes."
            )
        if values is not None:
            if key == "original_att":
                values[values == -1] = np.nan
            tables[key] = pd.DataFrame(values, classes, _attribute_names(folder, values.shape[1]))
    return tables


def _attribute_names(folder: Path, count: int) -> list[str]:
    for path in (folder / file for file in NAME_FILES):
        if path.is_file() and path.stat().st_size:
            lines = filter(str.strip, read_text(path).splitlines())
            found = [names.readable(re.sub(r"^\s*\d+\s+", "", line)) for line in lines]
            if len(found) == len(set(found)) == count:
                return [name.replace("::", ": ") for name in found]
    return [f"attribute {number}" for number in range(1, count + 1)]


def _row_masks(splits: Arrays, n_rows: int, notices: list[str]) -> dict[str, Bools]:
    indices = {key: splits.whole_numbers(key) for key in _INDEX_KEYS if key in splits}
    base = 0 if any((rows == 0).any() for rows in indices.values()) else 1
    if not base:
        notices.append(f"The row numbers in {splits.file} start at 0, and were read so.")
    masks = {}
    for key, rows in indices.items():
        _require_in_range(splits, key, rows, base, n_rows, "examples")
        masks[key] = np.bincount(rows - base, minlength=n_rows) > 0
    return masks


def _apply_splits(draft: Draft, splits: Arrays) -> None:
    labels, nothing = draft.labels, np.zeros(len(draft.labels), dtype=bool)
    masks = _row_masks(splits, len(labels), draft.notices)
    if not masks:
        return
    splits.require("test_unseen_loc")
    test = masks.get("test_seen_loc", nothing) | masks["test_unseen_loc"]
    named = masks.get("train_loc", nothing) | masks.get("val_loc", nothing)
    if "train_loc" not in masks:
        splits.require("trainval_loc")
    train = masks.get("trainval_loc", named & ~test)
    if (shared := np.flatnonzero(train & test)).size:
        raise InputError(
            f"{splits.file}: {len(shared)} examples, such as number {shared[0] + 1}, are in both "
            "trainval_loc and a test list. Put each example in one of them."
        )
    for c in np.intersect1d(labels[train], labels[masks["test_unseen_loc"]]):
        raise InputError(
            f"{splits.file}: class {draft.classes[c]!r} is in test_unseen_loc but also has "
            "training rows. Move its rows, and check that row numbers start at 1."
        )
    if leaked := np.count_nonzero(named & test):
        draft.notices.append(
            f"train_loc and val_loc in {splits.file} include {leaked:,} test rows, as in the "
            "benchmark's older files. Repaired: validation uses rows of trainval_loc only."
        )
    every_class = np.arange(len(draft.classes))
    draft.validation = np.isin(every_class, labels[masks.get("val_loc", nothing) & train])
    if "train_loc" in masks:
        # Some home-made files split rows, not classes; such a val_loc names no validation class.
        draft.validation &= ~np.isin(every_class, labels[masks["train_loc"] & train])
    draft.is_test, draft.unseen = test, ~np.isin(every_class, labels[train])
    draft.keep_rows(train | test)


def write_xlsa17(data: Dataset, validation_classes: Ints, folder: Path) -> None:
    """Standardised features are written as such, since other people's code will not scale them."""
    features = data.features
    if data.standardize:
        train = data.X_train
        deviation = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
        features = (features - train.mean(axis=0)) / deviation
    validating = np.isin(data.train_labels, validation_classes)
    seen = data.seen[data.test_labels]
    rows = (
        data.train_rows,
        data.train_rows[~validating],
        data.train_rows[validating],
        data.test_rows[seen],
        data.test_rows[~seen],
    )
    splits = {
        "original_att": data.attributes.to_numpy().T,
        **{_matlab_key(name): table.to_numpy().T for name, table in data.other_attributes.items()},
        "att": data.attributes.to_numpy().T,
        "allclasses_names": np.array(data.class_names, dtype=object)[:, None],
        **{key: indices[:, None] + 1 for key, indices in zip(_INDEX_KEYS, rows, strict=True)},
        **({_SIMULATED_KEY: 1} if data.simulated else {}),
    }
    samples = {"features": features.T, "labels": data.labels[:, None] + 1}
    for file, arrays in ((FEATURES_FILE, samples), (SPLITS_FILE, splits)):
        with written_atomically(folder / file) as temporary, temporary.open("wb") as stream:
            io.savemat(stream, arrays)
    lines = [f"{n} {' '.join(name.split())}\n" for n, name in enumerate(data.attributes.columns, 1)]
    with written_atomically(folder / NAME_FILES[0]) as temporary:
        temporary.write_text("".join(lines), encoding="utf-8")


def _matlab_key(name: str) -> str:
    key = re.sub(r"\W", "_", name, flags=re.ASCII)
    return (key if key.startswith(("att_", "original_att")) else f"att_{key}")[:63]
