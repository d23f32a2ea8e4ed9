"""A model's answers on labelled rows, and how sure their scores are.

Intervals come from the bootstrap. Rows are resampled within each class, so an interval covers the
luck of the scored rows, not that of the choice of classes or of the training rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.types import Bools, Floats, Ints
from .scores import Result, harmonic_mean, mean_result, percent, score_predictions

RESAMPLES = 2000
LEVEL = 95
_DRAWS_AT_ONCE = 2**20

#: The two ends of an interval, for each of "U", "S" and "H".
Intervals = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class FoldPredictions:
    """The answers on one split's rows. Classes are given by their positions."""

    labels: Ints  # (N,)
    predicted: Ints  # (N,)
    seen: Bools  # (C,)


@dataclass(frozen=True)
class Predictions:
    """The answers on the test rows (one fold), or on each fold of the validation task."""

    folds: tuple[FoldPredictions, ...]

    @classmethod
    def of(cls, labels: Ints, predicted: Ints, seen: Bools) -> Self:
        """Those of a single fold."""
        return cls((FoldPredictions(labels, predicted, seen),))

    @property
    def result(self) -> Result:
        """Each score's mean over the folds."""
        return mean_result([score_predictions(f.labels, f.predicted, f.seen) for f in self.folds])

    def intervals(self) -> Intervals:
        """95% intervals of U, S and H."""
        return _ends(self._resampled_with(self)[0])

    def change_from(self, before: "Predictions") -> Intervals:
        """95% intervals of these scores less those of `before`, on the same resampled rows."""
        earlier, later = before._resampled_with(self)
        return _ends(later - earlier)

    def _resampled_with(self, other: "Predictions") -> Floats:
        """(2, 3, resamples): U, S and H of these answers and the other's, averaged over folds."""
        rng = np.random.default_rng(0)
        pairs = zip(self.folds, other.folds, strict=True)
        return np.mean([_resampled(first, second, rng) for first, second in pairs], axis=0)


def _resampled(first: FoldPredictions, second: FoldPredictions, rng: np.random.Generator) -> Floats:
    """(2, 3, resamples): U, S and H of two sets of answers.

    A row has one of four outcomes (neither is right, the first, the second, or both), so a class's
    resample is one multinomial draw.
    """
    labels = first.labels
    outcomes = (first.predicted == labels) + 2 * (second.predicted == labels)
    tallies = np.bincount(4 * labels + outcomes, minlength=4 * len(first.seen)).reshape(-1, 4)
    has_rows = tallies.any(axis=1)
    tallies, seen = tallies[has_rows], first.seen[has_rows]
    sizes = tallies.sum(axis=1)

    scores = np.full((2, 3, RESAMPLES), np.nan)
    n_batches = 1 + RESAMPLES * len(sizes) // _DRAWS_AT_ONCE
    for batch in np.array_split(np.arange(RESAMPLES), n_batches):
        drawn = rng.multinomial(sizes, tallies / sizes[:, None], (len(batch), len(sizes)))
        accuracy = percent(np.stack([drawn[..., 1], drawn[..., 2]]) + drawn[..., 3], sizes)
        for score, group in enumerate((~seen, seen)):
            if group.any():
                scores[:, score, batch] = accuracy[..., group].mean(axis=-1)
    scores[:, 2] = harmonic_mean(scores[:, 0], scores[:, 1])
    return scores


def _ends(resampled: Floats) -> Intervals:
    """The percentile intervals of (3, resamples) scores."""
    low, high = np.percentile(resampled, [50 - LEVEL / 2, 50 + LEVEL / 2], axis=1).tolist()
    return dict(zip("USH", zip(low, high, strict=True), strict=True))
