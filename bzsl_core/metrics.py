"""The generalized zero-shot scores, and their bootstrap intervals.

Scores are in percent, and NaN where no row stands behind them. The bootstrap resamples rows within
each class, so an interval covers the luck of the scored rows, not that of the choice of classes or
of the training rows.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from .support.records import Record, as_html
from .support.types import Bools, Floats, Ints

RESAMPLES = 2000
LEVEL = 95
_DRAWS_AT_ONCE = 2**20

#: The two ends of an interval, for each of "U", "S" and "H".
Intervals = dict[str, tuple[float, float]]

_TINY = 1e-300  # Changes no sum but that of two zeros.

Score = TypeVar("Score", float, Floats)


@dataclass(frozen=True)
class Result:
    """The generalized zero-shot scores, in percent.

    On validation each is its own mean over the folds. H is then the mean of the folds' harmonic
    means, which is at most the harmonic mean of `unseen` and `seen`.

    Attributes
    ----------
    unseen, seen : float
        U and S: the mean per-class accuracy on the unseen and on the seen classes.
    harmonic : float
        H = 2·U·S / (U + S).
    accuracy : float
        A: the accuracy over all rows.

    Examples
    --------
    >>> from bzsl_core import Explorer, load_dataset
    >>> explorer = Explorer(load_dataset("digits"))
    >>> explorer.evaluate()
    Result(unseen=..., seen=..., harmonic=..., accuracy=...)
    """

    unseen: float
    seen: float
    harmonic: float
    accuracy: float

    def _repr_html_(self) -> str:
        table = pd.DataFrame([by_letter(self)]).to_html(index=False, float_format="{:.1f}".format)
        return as_html("Result, in percent", table=table)


def by_letter(result: Result) -> dict[str, float]:
    """The scores under the keys U, S, H and A."""
    return dict(zip("USHA", astuple(result), strict=True))


def scores_in_words(result: Result, n_folds: int) -> str:
    """U, S and H in a line, which says so if they are means over folds."""
    scores = f"U {result.unseen:.1f}, S {result.seen:.1f}, H {result.harmonic:.1f}"
    return f"{scores}, each a mean over {n_folds} folds" if n_folds > 1 else scores


def json_scores(result: Result) -> dict[str, float | None]:
    """The scores under the keys U, S, H and A, with None for NaN."""
    return {key: None if math.isnan(score) else score for key, score in by_letter(result).items()}


def harmonic_mean(unseen: Score, seen: Score) -> Score:
    """H = 2·U·S / (U + S), and 0 where both are 0. For numbers or for arrays."""
    return 2 * unseen * seen / (unseen + seen + _TINY)


def best_position(merits: Floats, distances: Floats) -> int | None:
    """Where the merit is highest, in the flattened array; None if no merit is known.

    Of equal merits the one at the least distance wins, so that a setting with no effect is left
    where it is.
    """
    if np.isnan(merits).all():
        return None
    return int(np.where(merits == np.nanmax(merits), distances, np.inf).argmin())


def mean_result(results: Sequence[Result]) -> Result:
    """Each score's mean over folds."""
    if len(results) == 1:
        return results[0]
    return Result(*np.mean([list(vars(result).values()) for result in results], axis=0).tolist())


def percent(right: Floats | Ints, total: Floats | Ints) -> Floats:
    """100·right/total, and NaN where the total is 0."""
    return np.divide(100.0 * right, total, out=np.full(np.shape(right), np.nan), where=total > 0)


def class_accuracy(labels: Ints, predictions: Ints, n_classes: int) -> Floats:
    """(C,): the percentage of each class's rows that are right."""
    right = np.bincount(labels, labels == predictions, n_classes)
    return percent(right, np.bincount(labels, minlength=n_classes))


def mean_of_known(values: Floats) -> float:
    """The mean of the values that are not NaN, or NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def score_predictions(labels: Ints, predictions: Ints, seen: Bools) -> Result:
    """Score (N,) class indices against the truth; `seen` is (C,)."""
    accuracy = class_accuracy(labels, predictions, len(seen))
    on_unseen, on_seen = mean_of_known(accuracy[~seen]), mean_of_known(accuracy[seen])
    per_row = 100 * float(np.mean(labels == predictions)) if len(labels) else math.nan
    return Result(on_unseen, on_seen, harmonic_mean(on_unseen, on_seen), per_row)


def unseen_only_accuracy(scores: Floats, labels: Ints, seen: Bools) -> float:
    """Classic zero-shot accuracy: U when seen classes do not compete. `scores` is (N, C)."""
    predictions = np.where(seen, -np.inf, scores).argmax(axis=1)
    return score_predictions(labels, predictions, seen).unseen


@dataclass(frozen=True)
class FoldPredictions:
    """The answers on one split's rows. Classes are given by their positions."""

    labels: Ints  # (N,)
    predicted: Ints  # (N,)
    seen: Bools  # (C,)


@dataclass(frozen=True, repr=False)
class Predictions(Record):
    """A model's answers on the test rows, which are one fold, or on each fold of validation.

    Attributes
    ----------
    folds : tuple of FoldPredictions
        Each has the rows' `labels` and `predicted` classes, as positions.
    result : Result
        Each score's mean over the folds.

    Examples
    --------
    >>> from bzsl_core import Explorer, load_dataset
    >>> explorer = Explorer(load_dataset("digits"))
    >>> explorer.predictions()
    Predictions: 652 rows; U 54.1, S 88.5, H 67.2
    score value   low  high
        U 54.13 48.91 59.35
        S 88.49 84.92 91.98
        H 67.17 62.88 71.19
    """

    folds: tuple[FoldPredictions, ...]

    @classmethod
    def of(cls, labels: Ints, predicted: Ints, seen: Bools) -> Self:
        """The answers on a single fold."""
        return cls((FoldPredictions(labels, predicted, seen),))

    @property
    def result(self) -> Result:
        """Each score's mean over the folds."""
        return mean_result([score_predictions(f.labels, f.predicted, f.seen) for f in self.folds])

    def intervals(self) -> Intervals:
        """95% bootstrap intervals of U, S and H.

        Returns
        -------
        dict
            The two ends under each of "U", "S" and "H", in percent.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> [round(end) for end in explorer.predictions().intervals()["S"]]
        [85, 92]
        """
        return _ends(self._resampled_with(self)[0])

    def change_from(self, before: "Predictions") -> Intervals:
        """95% intervals of these scores less another model's, on the same resampled rows.

        Parameters
        ----------
        before : Predictions
            The other model's answers on the same rows.

        Returns
        -------
        dict
            The two ends under each of "U", "S" and "H", in percentage points.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> before, after = explorer.predictions(), explorer.predictions(Params(alpha=1))
        >>> low, high = after.change_from(before)["H"]
        >>> low <= after.result.harmonic - before.result.harmonic <= high
        True
        """
        earlier, later = before._resampled_with(self)
        return _ends(later - earlier)

    def _resampled_with(self, other: "Predictions") -> Floats:
        """(2, 3, resamples): U, S and H of these answers and the other's, averaged over folds."""
        rng = np.random.default_rng(0)
        pairs = zip(self.folds, other.folds, strict=True)
        return np.mean([_resampled(first, second, rng) for first, second in pairs], axis=0)

    def to_frame(self) -> pd.DataFrame:
        """One row for each of U, S and H: its value, and the ends of its 95% interval."""
        scores = by_letter(self.result)
        rows = [(letter, scores[letter], *ends) for letter, ends in self.intervals().items()]
        return pd.DataFrame(rows, columns=["score", "value", "low", "high"])

    def _headline(self) -> str:
        n_rows = sum(len(fold.labels) for fold in self.folds)
        return f"{n_rows:,} rows; {scores_in_words(self.result, len(self.folds))}"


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
