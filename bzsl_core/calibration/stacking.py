"""Calibrated stacking (Chao et al. 2016): subtract one penalty from every seen class's score.

Its authors call the penalty γ, and so does this module. It is in the units of the scores, and is
not a setting of the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics import harmonic_mean, row_weights
from ..support.types import Bools, Floats
from .scores import LabelledScores


@dataclass(frozen=True)
class SeenUnseenCurve:
    """Every (U, S) that some γ gives. Point i holds from margins[i − 1] to margins[i].

    A row's margin is its best seen score less its best unseen one.
    """

    margins: Floats  # (M,) ascending
    unseen: Floats  # (M + 1,)
    seen: Floats  # (M + 1,)

    @property
    def area(self) -> float:
        """The area under the seen–unseen curve (AUSUC), from 0 to 1."""
        return float(np.trapezoid(self.seen, self.unseen)) / 100**2

    def at(self, gammas: Floats) -> Floats:
        """(2, G): U and S at each of G penalties."""
        points = np.searchsorted(self.margins, gammas)
        return np.array([self.unseen[points], self.seen[points]])


def seen_unseen_curve(scored: LabelledScores) -> SeenUnseenCurve | None:
    """The seen–unseen curve of some scores, or None unless both groups have rows.

    It is exact, from one sort: a row changes group when γ passes its margin.
    """
    labels, seen, rows = scored.labels, scored.seen, np.arange(len(scored.labels))
    is_seen = seen[labels]
    if is_seen.all() or not is_seen.any():
        return None
    best_seen = scored.decide(np.where(seen, 0, -np.inf))
    best_unseen = scored.decide(np.where(seen, -np.inf, 0))
    gaps = scored.scores[rows, best_seen].astype(np.float64) - scored.scores[rows, best_unseen]
    margins, steps = np.unique(gaps, return_inverse=True)

    worth = 100 * row_weights(labels, seen)
    gained = np.bincount(steps, worth * (best_unseen == labels))
    lost = np.bincount(steps, worth * (best_seen == labels))
    return SeenUnseenCurve(
        margins, np.append(0, gained.cumsum()), np.append(lost[::-1].cumsum()[::-1], 0)
    )


def mean_curve(curves: Sequence[SeenUnseenCurve]) -> SeenUnseenCurve:
    """The curve of U and S, each a mean over folds, when all folds take the same γ."""
    margins = _all_margins(curves)
    unseen, seen = np.mean([curve.at(np.append(margins, np.inf)) for curve in curves], axis=0)
    return SeenUnseenCurve(margins, unseen, seen)


def _all_margins(curves: Sequence[SeenUnseenCurve]) -> Floats:
    """Every γ at which any of the curves takes a step, ascending."""
    return np.unique(np.concatenate([curve.margins for curve in curves]))


def best_gamma(curves: Sequence[SeenUnseenCurve]) -> tuple[float, float]:
    """The γ with the best mean H over folds, midway between two margins, and that H."""
    margins = _all_margins(curves)
    gammas = np.append(0.0, (margins[:-1] + margins[1:]) / 2)
    harmonic = np.mean([harmonic_mean(*curve.at(gammas)) for curve in curves], axis=0)
    return float(gammas[harmonic.argmax()]), float(harmonic.max())


def cross_fitted_gammas(scored: LabelledScores, second_fold: Bools) -> list[float]:
    """Where there is no validation task, the γ of each half of the rows: the other half's best."""
    curves = (seen_unseen_curve(scored.subset(other)) for other in (second_fold, ~second_fold))
    return [best_gamma([curve])[0] if curve else 0.0 for curve in curves]
