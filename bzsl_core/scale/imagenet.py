"""The files of the ImageNet benchmark, and the pieces in which their rows are read.

A piece is a few numbers, so each worker reads its own. Class id i in the files is class i − 1 here.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np

from ..data.checks import as_matrix
from ..data.published import IMAGENET_TABLE
from ..io.arrays import Arrays, read_mat
from ..io.scan import IMAGENET_SPLITS
from ..support.errors import InputError
from ..support.files import reading
from ..support.types import Bools, Floats, Ints

BIN_HEADER_BYTES = 8
SPLITS = tuple(IMAGENET_TABLE)
TRAINING_FILE = "ILSVRC2012_res101_feature.mat"
VECTORS_FILE = "ImageNet_w2v.mat"
TEST_FOLDER = "res101_1crop_feature"
SIMULATED_MARK = "SIMULATED"  # A file of this name marks a folder's results as simulated.


@dataclass(frozen=True)
class MatRows:
    """Rows start to stop of an HDF5 file's `features`, or of `features_val` with that suffix."""

    path: Path
    start: int
    stop: int
    suffix: str
    by_column: bool

    def read(self) -> tuple[Floats, Ints]:
        """The (n, F) features and (n,) labels."""
        rows = slice(self.start, self.stop)
        with reading(self.path, "an HDF5 file"), h5py.File(self.path) as file:
            stored = file[f"features{self.suffix}"]
            features = stored[:, rows].T if self.by_column else stored[rows]
            labels = file[f"labels{self.suffix}"][()].ravel()[rows].astype(np.intp) - 1
        return _checked(features, self), labels


@dataclass(frozen=True)
class BinRows:
    """Rows start to stop of one class's .bin file."""

    path: Path
    start: int
    stop: int
    label: int
    n_features: int

    def read(self) -> tuple[Floats, Ints]:
        """The (n, F) features and (n,) labels."""
        shape = (self.stop - self.start, self.n_features)
        offset = BIN_HEADER_BYTES + 8 * self.start * self.n_features
        with reading(self.path, "a file of features"):
            values = np.fromfile(self.path, "<f8", shape[0] * shape[1], offset=offset)
            return _checked(values.reshape(shape), self), np.full(shape[0], self.label)


Piece: TypeAlias = MatRows | BinRows
Shard: TypeAlias = tuple[Piece, ...]


def _checked(features: Floats, piece: Piece) -> Floats:
    """The features as a finite matrix, or an error that names their place."""
    return as_matrix(features, f"features in {piece.path.name}, from its row {piece.start + 1},")


def packed(pieces: Iterable[Piece], size: int) -> list[Shard]:
    """Shards of `size` rows each, but for the last."""
    shards: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        start = piece.start
        while start < piece.stop:
            if not room:
                shards.append([])
                room = size
            taken = min(room, piece.stop - start)
            shards[-1].append(replace(piece, start=start, stop=start + taken))
            start, room = start + taken, room - taken
    return [tuple(shard) for shard in shards]


@dataclass(frozen=True)
class ImageNet:
    """An ImageNet folder, as its headers describe it. The rows are read later, in pieces."""

    folder: Path
    attributes: Floats  # (C, A)
    splits: Bools  # (9, C), in the order of SPLITS. A class with no word vector is in none.
    train_counts: Ints
    n_features: int
    training: MatRows
    tests: tuple[Piece, ...]
    files: tuple[Path, ...]
    notices: list[str]

    @property
    def simulated(self) -> bool:
        """Whether the folder is marked as simulated."""
        return (self.folder / SIMULATED_MARK).exists()


def is_imagenet(folder: Path) -> bool:
    """Whether a folder holds the file of ImageNet splits."""
    try:
        return (folder / IMAGENET_SPLITS).is_file()
    except OSError:
        return False


def open_imagenet(folder: Path) -> ImageNet:
    """Check every file's header, so that a long run does not fail near its end."""
    folder = folder.resolve()
    attributes, described = _word_vectors(folder / VECTORS_FILE)
    listed = read_mat(folder / IMAGENET_SPLITS, SPLITS)
    splits = np.array([_class_counts(listed, split, len(described)) > 0 for split in SPLITS])
    training, n_features, counts = _labelled_rows(folder / TRAINING_FILE, "", len(described))
    seen_tests, n_test_features, _ = _labelled_rows(folder / TRAINING_FILE, "_val", len(described))
    _require_width(f"features_val in {TRAINING_FILE}", n_test_features, n_features)
    if len(undescribed := np.flatnonzero((counts > 0) & ~described)):
        c = undescribed[0]
        raise InputError(f"{VECTORS_FILE} has no vector for training class {c + 1}. Add one.")
    if len(in_both := np.flatnonzero((counts > 0) & splits.any(axis=0))):
        c = in_both[0]
        raise InputError(
            f"Class {c + 1} is in a test split of {IMAGENET_SPLITS}, but has training rows. "
            "Check that class ids start at 1 in both files."
        )

    notices = []
    if dropped := np.count_nonzero(splits.any(axis=0) & ~described):
        notices.append(f"{dropped} test classes have no word vector, and are left out.")
    splits &= described
    paths = {c: folder / TEST_FOLDER / f"{c + 1}.bin" for c in np.flatnonzero(splits.any(axis=0))}
    unseen = [_class_rows(path, int(c), n_features) for c, path in paths.items() if path.is_file()]
    if not unseen:
        raise InputError(f"{folder / TEST_FOLDER} holds no <class id>.bin of any split. Add them.")
    if missing := len(paths) - len(unseen):
        notices.append(
            f"{missing} test classes have no file in {TEST_FOLDER}. They compete but are not "
            "scored, so these figures are not comparable with published ones."
        )
    tests: tuple[Piece, ...] = (seen_tests, *unseen)
    files = (folder / VECTORS_FILE, folder / IMAGENET_SPLITS, *(piece.path for piece in tests))
    return ImageNet(folder, attributes, splits, counts, n_features, training, tests, files, notices)


def _word_vectors(path: Path) -> tuple[Floats, Bools]:
    """The (C, A) vectors, and which classes have one."""
    file = read_mat(path, ("w2v", "wnids", "no_w2v_loc"))
    vectors = file.matrix("w2v", gaps=True)
    n_classes = len(file.vector("wnids")) if "wnids" in file else max(vectors.shape)
    if n_classes not in vectors.shape:
        raise InputError(
            f"{path.name}: w2v has shape {vectors.shape}, but there are {n_classes} wnids. "
            "Give one vector a class."
        )
    vectors = vectors if len(vectors) == n_classes else vectors.T
    described = np.isfinite(vectors.sum(axis=1))
    if "no_w2v_loc" in file:
        described &= _class_counts(file, "no_w2v_loc", n_classes) == 0
    return np.where(described[:, None], vectors, 0), described


def _class_counts(file: Arrays, key: str, n_classes: int) -> Ints:
    """(C,): how often an array of ids, counted from 1, names each class."""
    ids = file.whole_numbers(key)
    if len(outside := np.flatnonzero((ids < 1) | (ids > n_classes))):
        entry = outside[0]
        raise InputError(
            f"{file.file}: entry {entry + 1} of {key} is {ids[entry]}. "
            f"Use class ids from 1 to {n_classes}, as in {VECTORS_FILE}."
        )
    return np.bincount(ids - 1, minlength=n_classes)


def _labelled_rows(path: Path, suffix: str, n_classes: int) -> tuple[MatRows, int, Ints]:
    """The rows, their number of features, and how many each class has."""
    counts = _class_counts(read_mat(path, (f"labels{suffix}",)), f"labels{suffix}", n_classes)
    with reading(path, "an HDF5 file"), h5py.File(path) as file:
        height, width = file[f"features{suffix}"].shape
    if (n_rows := int(counts.sum())) not in (height, width):
        raise InputError(
            f"{path.name}: features{suffix} is {height} × {width}, but there are {n_rows} labels. "
            "Give one label an example."
        )
    by_column = height != n_rows
    return MatRows(path, 0, n_rows, suffix, by_column), height if by_column else width, counts


def _class_rows(path: Path, label: int, n_features: int) -> BinRows:
    """One class's file of test rows, after a check of its size."""
    with reading(path, "a file of features"):
        n_rows, width = np.fromfile(path, "<i4", 2).tolist()
        if path.stat().st_size != BIN_HEADER_BYTES + 8 * n_rows * width:
            raise ValueError(f"its size is not that of the {n_rows} × {width} values it declares")
    _require_width(path.name, width, n_features)
    return BinRows(path, 0, n_rows, label, n_features)


def _require_width(what: str, width: int, n_features: int) -> None:
    """Refuse rows with another number of features than the training rows."""
    if width != n_features:
        raise InputError(
            f"{what} has {width} features, and the training rows have {n_features}. "
            "Use features from one network."
        )
