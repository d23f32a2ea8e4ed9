"""Calibrated stacking (Chao et al. 2016): subtract γ from every seen class's score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..metrics.scores import Result
from ..support.types import Bools, Floats
from .decide import decide
from .study import LabelledScores


@dataclass(frozen=True)
class SeenUnseenCurve:
    """Every (U, S) that some γ gives. Point i holds from margins[i − 1] to margins[i]."""

    margins: Floats  # (M,) ascending
    unseen: Floats  # (M + 1,)
    seen: Floats

    @property
    def area(self) -> float:
        """AUSUC, from 0 to 1."""
        return float(np.trapezoid(self.seen, self.unseen)) / 100**2

    def harmonic(self, gammas: Floats) -> Floats:
        points = np.searchsorted(self.margins, gammas)
        unseen, seen = self.unseen[points], self.seen[points]
        return 2 * unseen * seen / np.maximum(unseen + seen, 1e-300)


def seen_unseen_curve(scored: LabelledScores) -> SeenUnseenCurve | None:
    """Exact, from one sort: a row changes group when γ passes its margin.

    None unless both groups have rows.
    """
    labels, seen, rows = scored.labels, scored.seen, np.arange(len(scored.labels))
    is_seen = seen[labels]
    if is_seen.all() or not is_seen.any():
        return None
    best_seen = decide(scored.scores, np.where(seen, 0, -np.inf))
    best_unseen = decide(scored.scores, np.where(seen, -np.inf, 0))
    gaps = scored.scores[rows, best_seen].astype(np.float64) - scored.scores[rows, best_unseen]
    margins, steps = np.unique(gaps, return_inverse=True)

    counts = np.bincount(labels, minlength=len(seen))
    group_sizes = np.where(is_seen, np.count_nonzero(counts[seen]), np.count_nonzero(counts[~seen]))
    worth = 100 / (counts[labels] * group_sizes)
    gained = np.bincount(steps, worth * (best_unseen == labels))
    lost = np.bincount(steps, worth * (best_seen == labels))
    return SeenUnseenCurve(
        margins, np.append(0, gained.cumsum()), np.append(lost[::-1].cumsum()[::-1], 0)
    )


def best_gamma(curves: Sequence[SeenUnseenCurve]) -> tuple[float, float]:
    """The γ with the best mean H over folds, midway between two margins, and that H."""
    margins = np.unique(np.concatenate([curve.margins for curve in curves]))
    gammas = np.append(0.0, (margins[:-1] + margins[1:]) / 2)
    harmonic = np.mean([curve.harmonic(gammas) for curve in curves], axis=0)
    return float(gammas[harmonic.argmax()]), float(harmonic.max())


def stacked_result(scored: LabelledScores, gamma: float) -> Result:
    return scored.result(decide(scored.scores, -gamma * scored.seen))


def cross_fitted_stacking(scored: LabelledScores, second_fold: Bools) -> Result:
    """For scores that come with no validation task: each fold takes its γ from the other."""
    gammas = []
    for other in (second_fold, ~second_fold):
        half = replace(scored, scores=scored.scores[other], labels=scored.labels[other])
        curve = seen_unseen_curve(half)
        gammas.append(best_gamma([curve])[0] if curve else 0.0)
    return scored.result(decide(scored.scores, -np.outer(gammas, scored.seen), second_fold))
