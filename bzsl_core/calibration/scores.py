"""Any model's score matrix: its labels, its cleaning, and each row's winning class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..data.names import name_ranks
from ..metrics import FoldPredictions, Result, score_predictions
from ..support.compiled import compiled
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints

_ZERO_BELOW_BEST = 30.0  # nats: a zero probability counts as about 1e-13 of the row's largest
_WIDEST_GAP = 1e12
_SUMS_TO_ONE = 0.05  # Probabilities are often saved with two or three decimals.
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class LabelledScores:
    """Any model's finite scores, as logits or log-likelihoods, for N labelled rows of C classes."""

    scores: Floats  # (N, C)
    labels: Ints  # (N,) each row's true class, as a column of the scores
    seen: Bools  # (C,)
    class_names: tuple[str, ...]
    ids: Any = None  # (N,) array of the rows' own ids, if they have any
    groups: Ints | None = None  # (N,) where rows come in groups, which intervals resample

    @cached_property
    def by_name(self) -> Ints:
        """(C,): the columns, sorted by their classes' names."""
        return np.argsort(name_ranks(self.class_names))

    def decide(self, offsets: Floats | None = None, second_fold: Bools | None = None) -> Ints:
        """(N,) best classes, as `decide` gives them. Of equal scores, the first by name wins."""
        return decide(self.scores, offsets, second_fold, self.by_name)

    @property
    def unseen_only(self) -> float:
        """Classic zero-shot accuracy: U when seen classes do not compete."""
        return self.result(self.decide(np.where(self.seen, -np.inf, 0))).unseen

    def beside(self, predicted: Ints) -> FoldPredictions:
        """(N,) predicted classes, beside the true ones."""
        return FoldPredictions(self.labels, predicted, self.seen, self.groups)

    def result(self, predictions: Ints) -> Result:
        """U, S, H and A of (N,) predicted classes."""
        return score_predictions(self.labels, predictions, self.seen)

    def subset(self, rows: Bools) -> Self:
        """The marked rows' scores and labels, in which each class's scores are contiguous."""
        scores = self.scores.T.take(np.flatnonzero(rows), axis=1).T
        return type(self)(scores, self.labels[rows], self.seen, self.class_names)


def are_probabilities(values: Floats) -> bool:
    """Whether every row of (N, C) values lies in [0, 1] and sums to about 1."""
    in_range = bool(((values >= 0) & (values <= 1)).all())
    return in_range and bool((np.abs(values.sum(axis=1) - 1) < _SUMS_TO_ONE).all())


def as_logits(scores: Any, probabilities: bool | None = None) -> Floats:
    """Finite (N, C) logits. By default, rows in [0, 1] that sum to 1 count as probabilities."""
    try:
        values = np.array(scores, dtype=np.float64, order="F")
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores must all be numbers ({error}).") from None
    if values.ndim != 2 or values.shape[1] < 2 or not len(values):
        raise InputError(
            f"The scores have shape {values.shape}. Give one row an example and one column a class."
        )
    unusable = np.isnan(values) | (values == np.inf)
    if unusable.any():
        row, column = np.argwhere(unusable)[0]
        raise InputError(
            f"The score in row {row + 1}, column {column + 1} is {values[row, column]}. "
            "Replace it with a finite number, or remove the row."
        )
    if probabilities is None:
        probabilities = are_probabilities(values)
    if probabilities:
        if (values < 0).any():
            row, column = np.argwhere(values < 0)[0]
            raise InputError(
                f"The probability in row {row + 1}, column {column + 1} is negative. "
                "If these are logits, say so."
            )
        with np.errstate(divide="ignore"):
            values = np.log(values)
    return _without_impossible(values)


def _without_impossible(values: Floats) -> Floats:
    """Lift each −∞, or a huge number that stands for it, to a finite last place in its row."""
    best = values.max(axis=1, keepdims=True)
    if np.isinf(best).any():
        row = np.flatnonzero(np.isinf(best))[0]
        raise InputError(f"Row {row + 1} gives every class zero probability. Remove the row.")
    impossible = values < best - _WIDEST_GAP
    lowest = np.where(impossible, best, values).min(axis=1, keepdims=True)
    return np.where(impossible, np.minimum(lowest, best - _ZERO_BELOW_BEST), values)


def decide(
    scores: Floats,
    offsets: Floats | None = None,
    second_fold: Bools | None = None,
    order: Ints | None = None,
) -> Ints:
    """argmax(scores + offsets[fold]) for (N, C) scores. The first class in (C,) `order` wins a tie.

    `offsets` is (C,), or (2, C) with `second_fold` marking the rows that take its second row.
    It is fastest when each class's scores are contiguous, as the models return them.
    """
    n_rows, n_classes = scores.shape
    both = np.zeros((2, n_classes), scores.dtype)
    both[:] = 0 if offsets is None else offsets
    folds = np.zeros(n_rows, dtype=np.bool_) if second_fold is None else second_fold
    order = np.arange(n_classes) if order is None else order
    places = np.zeros(n_rows, dtype=np.int32)
    _decide(np.ascontiguousarray(scores.T), both, folds, order, places)
    return order.astype(np.int32)[places]


@compiled()
def _decide(
    by_class: Floats, offsets: Floats, second_fold: Bools, order: Ints, places: Ints
) -> None:
    """Fill in each row's winner's place in `order`. Loops run along the rows, to be vectorised."""
    for first in range(0, len(places), _ROWS_AT_ONCE):
        winner, second = places[first : first + _ROWS_AT_ONCE], second_fold[first:]
        best = np.full(len(winner), -np.inf, by_class.dtype)
        for place in range(len(order)):
            c = order[place]
            scores, in_first, in_second = by_class[c, first:], offsets[0, c], offsets[1, c]
            for n in range(len(winner)):
                score, so_far = scores[n] + (in_second if second[n] else in_first), best[n]
                # Places only rise, so maxima will do. A conditional store is four times slower.
                winner[n] = max(winner[n], np.int32(place if score > so_far else 0))
                best[n] = max(so_far, score)
