"""The generalized zero-shot scores, and their bootstrap intervals.

Scores are in percent, and NaN where no row stands behind them. The bootstrap resamples rows within
each class, or whole groups where rows have them; one group alone gives no interval. So an interval
covers the luck of the scored rows, not that of the choice of classes or of the training rows.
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
    counts = np.bincount(2 * labels + (labels == predictions), minlength=2 * n_classes)
    wrong, right = counts.reshape(n_classes, 2).T
    return percent(right, right + wrong)


def row_weights(labels: Ints, seen: Bools) -> Floats:
    """(N,) each row's part in U or S: 1 / (its class's rows × its group's classes with rows)."""
    counts = np.bincount(labels, minlength=len(seen))
    group_sizes = np.where(seen, np.count_nonzero(counts[seen]), np.count_nonzero(counts[~seen]))
    return 1 / (counts * group_sizes)[labels]


def mean_of_known(values: Floats) -> float:
    """The mean of the values that are not NaN, or NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def score_predictions(labels: Ints, predictions: Ints, seen: Bools) -> Result:
    """Score (N,) class indices against the truth; `seen` is (C,)."""
    accuracy = class_accuracy(labels, predictions, len(seen))
    on_unseen, on_seen = mean_of_known(accuracy[~seen]), mean_of_known(accuracy[seen])
    n_right = int(np.count_nonzero(labels == predictions))
    per_row = 100 * (n_right / len(labels)) if len(labels) else math.nan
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
    groups: Ints | None = None  # (N,) where rows come in groups, such as a subject's


@dataclass(frozen=True, repr=False)
class Predictions(Record):
    """A model's answers on the test rows, which are one fold, or on each fold of validation.

    Attributes
    ----------
    folds : tuple of FoldPredictions
        Each has the rows' `labels` and `predicted` classes, as positions.
    result : Result
        Each score's mean over the folds.
    """

    folds: tuple[FoldPredictions, ...]

    @classmethod
    def of(cls, labels: Ints, predicted: Ints, seen: Bools, groups: Ints | None = None) -> Self:
        """The answers on a single fold."""
        return cls((FoldPredictions(labels, predicted, seen, groups),))

    @property
    def result(self) -> Result:
        """Each score's mean over the folds."""
        return mean_result([score_predictions(f.labels, f.predicted, f.seen) for f in self.folds])

    def intervals(self) -> Intervals:
        """95% bootstrap intervals in percent: the two ends under each of "U", "S" and "H"."""
        return _ends(resampled_scores([self])[0])

    def change_from(self, before: "Predictions") -> Intervals:
        """95% intervals of these scores less those of `before`, on the same resampled rows."""
        earlier, later = resampled_scores([before, self])
        return _ends(later - earlier)

    def to_frame(self) -> pd.DataFrame:
        """One row for each of U, S and H: its value, and the ends of its 95% interval."""
        scores = by_letter(self.result)
        rows = [(letter, scores[letter], *ends) for letter, ends in self.intervals().items()]
        return pd.DataFrame(rows, columns=["score", "value", "low", "high"])

    def _headline(self) -> str:
        n_rows = sum(len(fold.labels) for fold in self.folds)
        return f"{n_rows:,} rows; {scores_in_words(self.result, len(self.folds))}"


def resampled_scores(answers: Sequence[Predictions]) -> Floats:
    """(M, 3, resamples): U, S and H of M models' answers on the same resampled rows."""
    rng = np.random.default_rng(0)
    by_fold = zip(*(each.folds for each in answers), strict=True)
    return np.mean([_resampled(folds, rng) for folds in by_fold], axis=0)


def _resampled(answers: Sequence[FoldPredictions], rng: np.random.Generator) -> Floats:
    """(M, 3, resamples): U, S and H of M sets of answers on one fold."""
    labels, seen, groups = answers[0].labels, answers[0].seen, answers[0].groups
    is_right = np.array([each.predicted == labels for each in answers])
    if groups is not None:
        kinds, groups = np.unique(groups, return_inverse=True)
        if len(kinds) < 2:
            return np.full((len(answers), 3, RESAMPLES), np.nan)
        draws = rng.multinomial(len(kinds), np.full(len(kinds), 1 / len(kinds)), RESAMPLES).T

    sums, n_classes = np.zeros((2, len(answers), RESAMPLES)), np.zeros((2, 1, RESAMPLES))
    # Classes are taken as their first rows come, so that their numbering changes no draw.
    for label, rows in pd.Series(labels).groupby(labels, sort=False).indices.items():
        # Rows with the same outcomes can stand in for each other, so only their counts are drawn.
        if groups is None:
            outcomes, counts = _tally(is_right[:, rows])
            weights = rng.multinomial(len(rows), counts / len(rows), RESAMPLES).T
        else:
            outcomes, counts = _tally(np.vstack([groups[rows], is_right[:, rows]]))
            outcomes, weights = outcomes[1:], counts[:, None] * draws[outcomes[0]]
        drawn = weights.sum(axis=0)
        sums[int(seen[label])] += outcomes.astype(float) @ weights / np.maximum(drawn, 1)
        n_classes[int(seen[label])] += drawn > 0
    unseen, on_seen = percent(sums, n_classes)
    return np.stack([unseen, on_seen, harmonic_mean(unseen, on_seen)], axis=1)


def _tally(outcomes: Ints | Bools) -> tuple[Ints | Bools, Ints]:
    """The distinct columns of (M, n) outcomes, and how often each occurs."""
    columns = np.ascontiguousarray(outcomes.T)
    as_bytes = columns.view(f"V{columns[0].nbytes}").ravel()  # Far quicker than `axis=1`.
    _, first, counts = np.unique(as_bytes, return_index=True, return_counts=True)
    return outcomes[:, first], counts


def interval_ends(resampled: Floats) -> Floats:
    """(2, …): the 95% percentile intervals along the last axis, of the resamples with a score."""
    is_unknown = np.asarray(np.isnan(resampled).all(axis=-1))
    known = np.where(is_unknown[..., None], 0, resampled)
    ends = np.nanpercentile(known, [50 - LEVEL / 2, 50 + LEVEL / 2], axis=-1)
    return np.where(is_unknown, np.nan, ends)


def _ends(resampled: Floats) -> Intervals:
    """The intervals of (3, resamples) scores."""
    return dict(zip("USH", zip(*interval_ends(resampled).tolist(), strict=True), strict=True))
