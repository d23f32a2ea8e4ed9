"""Examples to classify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.examples import ChosenExamples, Examples
from ..support.types import Floats, Ints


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

    def __len__(self) -> int:
        """N."""
        return len(self.features)

    def __repr__(self) -> str:
        """The pile's size."""
        return f"Pile({len(self)} rows, {self.features.shape[1]} features)"
