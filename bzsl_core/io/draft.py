"""What a reader found in a file, and how the user's options make a Dataset of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data import LeftOut, names
from ..data.checks import ALL_ALIKE, are_all_alike
from ..data.dataset import Dataset
from ..data.diagnostics import uninformative_attributes
from ..data.skill import scaled_to_range, with_better_scales
from ..data.splits import complete_split, draw_split
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .errors import gap_error
from .examples import Photos, Texts
from .options import NORMALIZATIONS

_NORMALIZED = {"range": "scaled to their ranges", "l2": "of unit length", "zscore": "z-scored"}


@dataclass
class Draft:
    """Features and attributes may still hold NaN for gaps, and the split may be incomplete."""

    features: Floats
    labels: Ints
    attributes: dict[str, pd.DataFrame]  # by name; the first is the default
    is_test: Bools | None = None
    unseen: Bools | None = None
    validation: Bools | None = None
    groups: Ints | None = None
    are_chosen: bool = False  # whether the user, and not the file, named the unseen classes
    notices: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # further fields of Dataset
    ids: NDArray[Any] | None = None
    examples: Photos | Texts | None = None
    descriptions: list[str] | None = None  # one a class; "" for a class that has none
    #: The same for each file of side information that has descriptions, by its name.
    given_descriptions: dict[str, list[str]] = field(default_factory=dict)
    #: The side information that came as tables, whose attributes may each have a unit of their own.
    tables_with_units: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def classes(self) -> pd.Index:
        """The classes, in their order."""
        return next(iter(self.attributes.values())).index

    def leave_out(self, n_rows: int, sentence: str) -> None:
        """Enter rows that are dropped in the account. Such a loss is a notice too."""
        self.left_out.append(LeftOut("rows", n_rows, sentence))
        self.notices.append(sentence)

    def keep_rows(self, kept: Bools) -> None:
        """Drop the other rows. Those that stay keep their ids and examples."""
        if not kept.all():
            rows = np.flatnonzero(kept)
            self.ids = rows + 1 if self.ids is None else self.ids[rows]
            self.examples = None if self.examples is None else self.examples.take(rows.tolist())
            self.features, self.labels = self.features[kept], self.labels[kept]
            self.is_test = None if self.is_test is None else self.is_test[kept]
            self.groups = None if self.groups is None else self.groups[kept]

    def choose_unseen(self, chosen: Sequence[str], seed: int) -> None:
        """Make these classes the unseen ones, in place of those that the file marks."""
        self.unseen = names.mask_of(chosen, [str(name) for name in self.classes])
        self.are_chosen = True
        which = names.listed([str(name) for name in self.classes[self.unseen]], 6)
        self.choices.append(f"unseen classes chosen: {which or 'none'}")
        if self.is_test is not None:
            # A class that the file kept unseen needs training rows if it is now to be seen.
            trained = np.bincount(self.labels[~self.is_test], minlength=len(self.unseen)) > 0
            now_seen = (~trained & ~self.unseen)[self.labels]
            ranks, rng = names.name_ranks(self.classes.tolist()), np.random.default_rng(seed)
            held = draw_split(ranks[self.labels], self.unseen[self.labels], rng, self.groups)[1]
            self.is_test = np.where(now_seen, held, self.is_test)
            if now_seen.any():
                self.choices.append(f"split by seed {seed}")

    def finish(
        self, attribute_name: str, normalize: str | None, fill_gaps: bool, seed: int
    ) -> Dataset:
        """Complete the split, fill gaps and normalise, and say what was done."""
        classes = [str(name) for name in self.classes]
        split = complete_split(
            self.labels, classes, self.is_test, self.unseen, seed, self.groups, self.are_chosen
        )
        notices, choices = [*self.notices, *split.notices], list(self.choices)
        if unused := len(self.labels) - len(split.train_rows) - len(split.test_rows):
            why = "Why: their class is unseen, and their group is trained on."
            self.left_out.append(LeftOut("rows", unused, f"Left out rows ({unused:,}). {why}"))
        details = dict(self.details)
        tables = self._usable_tables(attribute_name, fill_gaps, notices)
        is_seen = np.isin(np.arange(len(self.classes)), self.labels[split.train_rows])
        notices += uninformative_attributes(tables[attribute_name], is_seen)
        tables = {name: normalized(table, normalize) for name, table in tables.items()}
        if fill_gaps and (gaps := _fill_with_training_means(self.features, split.train_rows)):
            notices.append(f"Filled {gaps} gaps in the features with the training rows' means.")
        if split.used_seed:
            choices.append(f"split by seed {seed}")
        if normalize in _NORMALIZED:
            notices.append(f"The attributes are normalised ({normalize}).")
            choices.append(f"attributes {_NORMALIZED[normalize]}")
        if normalize in ("range", "zscore"):
            # Shifting and stretching each axis takes class vectors out of the features' space.
            details.pop("shared_space_tables", None)
        if details.get("standardize"):
            notices.append(
                "Features are standardised on the training rows, so that their units do not matter."
            )
        to_scale = [name for name in tables if name in self.tables_with_units and not normalize]
        data = Dataset(
            features=self.features,
            labels=self.labels,
            attributes=tables.pop(attribute_name),
            attribute_name=attribute_name,
            other_attributes=tables,
            train_rows=split.train_rows,
            test_rows=split.test_rows,
            validation_classes=self._validation_classes(split.train_rows, notices),
            groups=self.groups,
            seed=int(seed),
            notices=tuple(dict.fromkeys(notices)),
            choices=tuple(dict.fromkeys(choices)),
            files=tuple(dict.fromkeys(self.files)),
            left_out=tuple(dict.fromkeys(self.left_out)),
            row_ids=self.ids,
            examples=self.examples,
            descriptions=None if self.descriptions is None else tuple(self.descriptions),
            **details,
        )
        return with_better_scales(data, to_scale)

    def _usable_tables(
        self, chosen: str, fill_gaps: bool, notices: list[str]
    ) -> dict[str, pd.DataFrame]:
        """The tables that have no gaps left and that vary. The chosen one must be among them."""
        table = self.attributes[chosen]
        if gaps := int(table.isna().sum().sum()):
            row, column = np.argwhere(table.isna().to_numpy())[0]
            if not fill_gaps:
                raise gap_error(
                    f"{chosen} has no value of {table.columns[column]!r} for class "
                    f"{table.index[row]!r}."
                )
            notices.append(f"Filled {gaps} gaps in the attributes with each attribute's mean.")
        tables = {}
        for name, table in self.attributes.items():
            has_gaps = table.isna().to_numpy().any()
            filled = table.fillna(table.mean()).fillna(0) if has_gaps else table
            if (fill_gaps or not has_gaps) and not are_all_alike(filled):
                tables[name] = filled
        if chosen not in tables:
            raise InputError(f"In {chosen}, {ALL_ALIKE}")
        return tables

    def _validation_classes(self, train_rows: Ints, notices: list[str]) -> Ints:
        """The seen classes that are marked for validation, if they leave enough to train on."""
        seen = np.unique(self.labels[train_rows])
        classes = seen[:0] if self.validation is None else seen[self.validation[seen]]
        if len(classes) and len(seen) - len(classes) < 2:
            notices.append(
                "The validation classes leave fewer than two others to train on, so seeded folds "
                "of classes are used instead."
            )
            return seen[:0]
        return classes


def left_out(
    kind: Literal["files", "columns", "rows", "lines"], what: str, which: Sequence[str], why: str
) -> LeftOut:
    """An entry of the account. `what` is a plural, and `why` a clause about one of them."""
    shown = names.listed([*(names.clipped(name, 80) for name in which[:5]), *which[5:]], 5)
    return LeftOut(kind, len(which), f"Left out {what} ({len(which):,}): {shown}. Why: {why}.")


def normalized(table: pd.DataFrame, how: str | None) -> pd.DataFrame:
    """Give each class's row unit length ("l2"), or each attribute unit range or variance."""
    if how in (None, "none"):
        return table
    if how == "range":
        return scaled_to_range(table)
    if how == "l2":
        return table.div(np.sqrt(np.square(table).sum(axis=1)).replace(0, 1), axis=0)
    if how == "zscore":
        return (table - table.mean()) / table.std(ddof=0).where(table.nunique() > 1, 1)
    raise InputError(f"normalize is {how!r}. Use one of: {', '.join(NORMALIZATIONS)}.")


def _fill_with_training_means(features: Floats, train_rows: Ints) -> int:
    """Fill gaps in place, and return how many there were."""
    gaps = np.isnan(features)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = features[train_rows, column][~gaps[train_rows, column]]
        features[gaps[:, column], column] = known.mean() if len(known) else 0
    return int(gaps.sum())
