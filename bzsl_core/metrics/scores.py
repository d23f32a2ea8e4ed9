"""The GZSL scores. They are in percent, and NaN where no row stands behind them."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import TypeVar

import numpy as np

from ..support.types import Bools, Floats, Ints

_TINY = 1e-300  # Changes no sum but that of two zeros.

Score = TypeVar("Score", float, Floats)


@dataclass(frozen=True)
class Result:
    """Mean per-class accuracy on unseen (U) and seen (S) classes, their harmonic mean (H), and
    per-row accuracy (A)."""

    unseen: float
    seen: float
    harmonic: float
    accuracy: float


def by_letter(result: Result) -> dict[str, float]:
    """The scores under the keys U, S, H and A."""
    return dict(zip("USHA", astuple(result), strict=True))


def json_scores(result: Result) -> dict[str, float | None]:
    """`by_letter`, with None for NaN."""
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
