"""Choosing the correction's strengths, α and β, for one score matrix."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from ..metrics import Result
from ..support.types import Floats, Progress, no_progress
from .cross_fit import CrossFit
from .decide import decide
from .scores import LabelledScores

#: Algorithm 1's values of α, and of β.
STRENGTHS = tuple(tenth / 10 for tenth in range(20))


def merit(result: Result) -> float:
    """What the search maximises: H, or the mean class accuracy where the rows are of one group.

    It is rounded, so that settings which differ only by the order of a sum count as equal.
    """
    for score in (result.harmonic, result.seen, result.unseen):
        if not math.isnan(score):
            return round(score, 9)
    return 0.0


def best_strengths(
    scored: LabelledScores, fit: CrossFit, progress: Progress = no_progress
) -> Floats:
    """(2, 2): Algorithm 1's (α, β) for each half of the rows, chosen on the other half.

    Of equally good pairs the first wins, which is the weakest correction.
    """
    pairs = list(product(STRENGTHS, STRENGTHS))
    choices = []
    for half, other in enumerate((fit.second_fold, ~fit.second_fold)):
        rows, merits = scored.subset(other), []
        for pair in pairs:
            predictions = decide(rows.scores, fit.terms[half].offsets(*pair))
            merits.append(merit(rows.result(predictions)))
            progress((half + len(merits) / len(pairs)) / 2)
        choices.append(pairs[int(np.argmax(merits))])
    return np.array(choices)


def merit_map(
    scored: LabelledScores,
    fit: CrossFit,
    alphas: Sequence[float],
    betas: Sequence[float],
    progress: Progress = no_progress,
) -> Floats:
    """(βs, αs): the merit of every pair, over all rows."""
    merits = np.empty((len(betas), len(alphas)))
    for row, beta in enumerate(betas):
        for column, alpha in enumerate(alphas):
            merits[row, column] = merit(scored.result(fit.predict(scored.scores, alpha, beta)))
        progress((row + 1) / len(betas))
    return merits
