"""Examples to classify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..support.errors import InputError
from ..support.types import Floats, Ints
from .examples import ChosenExamples, Examples


@dataclass(frozen=True, eq=False, repr=False)
class Pile:
    """New rows, photos or texts, as the features that a model takes."""

    features: Floats  # (N, F)
    extra: pd.DataFrame  # the user's other columns, indexed by the rows' ids
    examples: Examples | None = None  # the photo or text behind each row
    notices: tuple[str, ...] = ()  # what the reader assumed or skipped
    labels: tuple[str, ...] | None = None  # each row's class as written, if that was asked for

    @classmethod
    def empty(cls, n_features: int) -> "Pile":
        """A pile of no rows."""
        return cls(np.zeros((0, n_features)), pd.DataFrame())

    @property
    def ids(self) -> pd.Index:
        """Each row's own id, or else its number."""
        return self.extra.index

    def take(self, positions: Sequence[int] | Ints) -> "Pile":
        """Some of the rows."""
        rows = np.asarray(positions, dtype=np.intp)
        examples = None if self.examples is None else ChosenExamples(self.examples, rows)
        labels = self.labels and tuple(self.labels[row] for row in rows.tolist())
        return Pile(self.features[rows], self.extra.iloc[rows], examples, labels=labels)

    def sample(self, count: int, seed: int = 0) -> "Pile":
        """Up to `count` rows drawn at random, in random order: those to label for a guarantee."""
        return self.take(self.shuffled(count, seed))

    def shuffled(self, count: int, seed: int = 0) -> Ints:
        """The positions of `sample`'s rows. A larger sample starts with the smaller one."""
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(f"The sample's size is {count!r}. Use a whole number of at least 1.")
        return np.random.default_rng(seed).permutation(len(self))[:count]

    def to_label(self, feature_names: Sequence[str] | None = None) -> pd.DataFrame:
        """The examples as a table with an empty `class` column, for a person to fill in."""
        table = pd.DataFrame({"id": self.ids, "class": ""})
        if self.examples is not None:
            cells = [self.examples.text(row) for row in range(len(self))]
            return table.assign(**{self.examples.kind: cells})
        numbered = [f"feature {n + 1}" for n in range(self.features.shape[1])]
        features = pd.DataFrame(
            self.features, columns=numbered if feature_names is None else feature_names
        )
        return pd.concat([table, features], axis=1)

    def __len__(self) -> int:
        """N."""
        return len(self.features)

    def __repr__(self) -> str:
        """The pile's size."""
        return f"Pile({len(self)} rows, {self.features.shape[1]} features)"
