"""The Dataset record."""

import hashlib
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.records import as_html
from ..support.types import Bools, Floats, Ints
from . import checks
from .examples import EncoderRecord, Examples
from .names import clipped, listed, name_ranks


@dataclass(frozen=True)
class LeftOut:
    """Some files, columns or rows that a reader did not use, for one reason."""

    kind: Literal["files", "columns", "rows", "lines"]  # a line is one that holds no example
    count: int
    sentence: str  # names the first few, and gives the reason


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """Labelled rows, a split into training and test rows, and side information for each class.

    Get one from `load_dataset` or `from_arrays`. Classes are numbered in the order of the rows of
    `attributes`. A class with no training row is unseen.

    Attributes
    ----------
    X_train, X_test : ndarray of shape (rows, features)
        The features.
    y_train, y_test : ndarray of shape (rows,)
        The classes, as they appear in the index of `attributes`.
    train_labels, test_labels : ndarray of shape (rows,)
        The classes as positions.
    features, labels, ids : ndarray
        Every row's features, its class's position, and its own id or else its number from 1.
    train_rows, test_rows : ndarray
        Positions in `features`.
    groups : ndarray of int, or None
        Every row's group, such as its subject. No seeded split or validation fold divides one.
    seed : int
        Draws the validation folds, and whatever part of the split the files left open.
    attributes : DataFrame
        The side information, one row a class.
    class_names, seen : tuple of str, and ndarray of bool
        Each class's name, and whether it has training rows.
    standardize : bool
        Whether an Explorer scales the features. Pass it on to `BZSLClassifier`.
    account, notices : tuple of str
        What was read and left out, and what the reader assumed or repaired.
    files : tuple of Path
        Every file that was read.
    examples, encoder : optional
        For photos and texts: `.text(row)` and `.thumbnail(row, size)`, and the `.name` and
        `.revision` of the model that made the features.
    shares_space : bool
        Whether the side information came from that model too.

    Examples
    --------
    >>> from bzsl_core import load_dataset
    >>> load_dataset("digits")
    Dataset('digits': 8 seen and 2 unseen classes, 1145 training and 652 test rows, 64 features)
    """

    features: Floats  # (N, F); splits of one data set share this array
    labels: Ints  # (N,) class indices
    attributes: pd.DataFrame  # (C, A), indexed by class
    train_rows: Ints
    test_rows: Ints
    validation_classes: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    groups: Ints | None = None  # (N,) numbered from 0
    seed: int = 0
    #: Seen classes that the user put first in a class's meta-class, all by name.
    members: dict[str, tuple[str, ...]] = field(default_factory=dict)
    attribute_name: str = "attributes"
    other_attributes: dict[str, pd.DataFrame] = field(default_factory=dict)  # same classes
    feature_names: tuple[str, ...] | None = None
    standardize: bool = False  # whether models scale each feature by its training deviation
    name: str = "arrays"
    credit: str = ""
    simulated: bool = False
    image_shape: tuple[int, int] | None = None  # set when a row's features are a picture
    notices: tuple[str, ...] = ()  # what the reader assumed or repaired
    choices: tuple[str, ...] = ()  # a short phrase for each data option that shaped it
    files: tuple[Path, ...] = ()  # every file that was read
    row_ids: NDArray[Any] | None = None  # (N,) where the rows have ids of their own; see `ids`
    examples: Examples | None = None  # the photo or text behind each row of `features`
    encoder: EncoderRecord | None = None  # the model that made the features of them
    descriptions: tuple[str, ...] | None = None  # one text a class
    shared_space_tables: frozenset[str] = frozenset()  # by name; see `shares_space`
    left_out: tuple[LeftOut, ...] = ()  # the files, columns and rows that the reader did not use
    encoder_input: str = ""  # what the encoder was given, such as "the texts in 'title'"

    def __post_init__(self) -> None:
        checks.require_two_seen_classes(self.train_counts)
        if len(shared := np.intersect1d(self.train_rows, self.test_rows)):
            raise InputError(
                f"{len(shared)} rows, such as row {shared[0] + 1}, are both training and test "
                "rows. Put each row in one split."
            )

    @classmethod
    def from_arrays(
        cls, X_train: Any, y_train: Any, X_test: Any, y_test: Any, attributes: Any
    ) -> Self:
        """A data set from training and test rows in memory.

        Parameters
        ----------
        X_train, X_test : array or DataFrame of shape (rows, features)
            If both are DataFrames, columns are matched by name, and the indexes become the `ids`.
        y_train, y_test : array of shape (rows,)
            Each row's class, as it appears in the index of `attributes`.
        attributes : DataFrame or array of shape (classes, attributes)
            Indexed by class. Row i of an array is class i.
        """
        table = checks.as_attribute_table(attributes)
        if checks.are_all_alike(table):
            warnings.warn(f"In this table, {checks.ALL_ALIKE}", stacklevel=2)
        names = checks.column_names(X_train)
        train = checks.as_matrix(X_train, "training features")
        test = checks.as_matrix(checks.in_column_order(X_test, names), "test features")
        if train.shape[1] != test.shape[1]:
            raise InputError(
                f"Training rows have {train.shape[1]} features and test rows {test.shape[1]}. "
                "Give both the same features."
            )
        labels = [
            checks.class_indices(y_train, table.index, len(train)),
            checks.class_indices(y_test, table.index, len(test)),
        ]
        ids = None
        if isinstance(X_train, pd.DataFrame) and isinstance(X_test, pd.DataFrame):
            ids = X_train.index.append(X_test.index).to_numpy()
        return cls(
            features=np.concatenate([train, test]),
            labels=np.concatenate(labels),
            attributes=table,
            train_rows=np.arange(len(train)),
            test_rows=len(train) + np.arange(len(test)),
            feature_names=names,
            row_ids=ids,
        )

    @cached_property
    def ids(self) -> NDArray[Any]:
        """(N,) Each row's own id, or else its number from 1, in the order of `features`."""
        return np.arange(1, len(self.features) + 1) if self.row_ids is None else self.row_ids

    @property
    def shares_space(self) -> bool:
        """Whether `attributes` came from the encoder that made the features."""
        return self.attribute_name in self.shared_space_tables

    @property
    def is_described_in_words(self) -> bool:
        """Whether the side information in use is the classes' encoded names or descriptions."""
        return self.encoder is not None and self.attribute_name in ("names", "descriptions")

    @property
    def side_information(self) -> str:
        """What describes the classes, in a plain word: "attributes", "names" or "descriptions"."""
        return self.attribute_name if self.is_described_in_words else "attributes"

    @property
    def account(self) -> tuple[str, ...]:
        """A few sentences on what was read, and on what was left out."""
        n_train, n_test = len(self.train_rows), len(self.test_rows)
        names, groups = np.array([clipped(name, 30) for name in self.class_names], object), []
        for group, members in (("seen", names[self.seen]), ("unseen", names[~self.seen])):
            some = f" ({listed(members.tolist(), 3)})" if len(members) else ""
            groups.append(f"{len(members):,} {group}{some}")
        lines = [
            f"Read {n_train + n_test:,} rows: {n_train:,} for training and {n_test:,} for testing.",
            f"Classes: {' and '.join(groups)}.",
        ]
        if self.encoder_input:
            lines.append(f"The encoder was given {self.encoder_input}.")
        return (*lines, *(each.sentence for each in self.left_out))

    @property
    def X_train(self) -> Floats:
        """The training rows' features."""
        return self.features[self.train_rows]

    @property
    def X_test(self) -> Floats:
        """The test rows' features."""
        return self.features[self.test_rows]

    @property
    def y_train(self) -> Any:
        """The training rows' classes, as they appear in the index of `attributes`."""
        return self.attributes.index.to_numpy()[self.train_labels]

    @property
    def y_test(self) -> Any:
        """The test rows' classes, as they appear in the index of `attributes`."""
        return self.attributes.index.to_numpy()[self.test_labels]

    @cached_property
    def train_labels(self) -> Ints:
        """The training rows' class indices."""
        return self.labels[self.train_rows]

    @cached_property
    def test_labels(self) -> Ints:
        """The test rows' class indices."""
        return self.labels[self.test_rows]

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        """The classes as text, in class order."""
        return tuple(map(str, self.attributes.index))

    @cached_property
    def name_ranks(self) -> Ints:
        """(C,) Each class's place among the sorted names, by which draws and ties go."""
        return name_ranks(self.class_names)

    @cached_property
    def train_counts(self) -> Ints:
        """(C,) The number of training rows of each class."""
        return np.bincount(self.train_labels, minlength=len(self.attributes))

    @cached_property
    def seen(self) -> Bools:
        """(C,) Whether each class has training rows."""
        return self.train_counts > 0

    @cached_property
    def digest(self) -> str:
        """A hash of everything that can change a score. Names and paths play no part."""
        digest = hashlib.sha256(str((self.features.shape, self.standardize)).encode())
        for rows in blocks(len(self.features), 1024):
            digest.update(np.ascontiguousarray(self.features[rows]).data)
        splits = (self.labels, self.train_rows, self.test_rows, self.validation_classes)
        for part in (self.attributes.to_numpy(), *splits):
            digest.update(str(part.shape).encode())
            digest.update(np.asarray(part, dtype=np.float64).tobytes())
        if self.shares_space:
            digest.update(b"shared space")
        if self.groups is not None:
            digest.update(self.groups.astype(np.int64).tobytes())
        if self.members:
            digest.update(repr(sorted(self.members.items())).encode())
        if self.seed:
            digest.update(f"seed {self.seed}".encode())
        return digest.hexdigest()

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {self.seen.sum()} seen and {(~self.seen).sum()} unseen "
            f"classes, {len(self.train_rows)} training and {len(self.test_rows)} test rows, "
            f"{self.features.shape[1]} features)"
        )

    def _repr_html_(self) -> str:
        sentences = (*self.account, *self.notices)
        return as_html(repr(self), *sentences)


def with_attributes(data: Dataset, name: str) -> Dataset:
    """The same rows, described by one of the data set's other tables."""
    tables = {data.attribute_name: data.attributes, **data.other_attributes}
    return replace(data, attributes=tables.pop(name), attribute_name=name, other_attributes=tables)
