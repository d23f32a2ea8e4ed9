"""Questions about the prior correction of one score matrix, all answered by cross-fitting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..metrics.scores import Result, score_predictions
from ..support.types import Bools, Floats, Ints, Progress, no_progress
from .cross_fit import CrossFit, take_rows
from .decide import decide

#: Algorithm 1's values of α, and of β.
STRENGTHS = tuple(tenth / 10 for tenth in range(20))


@dataclass(frozen=True)
class LabelledScores:
    """Any model's finite scores for labelled rows."""

    scores: Floats  # (N, C)
    labels: Ints
    seen: Bools
    class_names: tuple[str, ...]

    def result(self, predictions: Ints) -> Result:
        return score_predictions(self.labels, predictions, self.seen)


@dataclass(frozen=True)
class StrengthSearch:
    """`choices[f]` is the (α, β) that corrected fold f, and was chosen on the other fold."""

    choices: tuple[tuple[float, float], ...]
    predictions: Ints
    result: Result


def search_strengths(
    scored: LabelledScores, fit: CrossFit, progress: Progress = no_progress
) -> StrengthSearch:
    """Algorithm 1's search. Of equally good pairs the first wins, so the weakest correction."""
    pairs = list(product(STRENGTHS, STRENGTHS))
    choices = []
    for fold, other in enumerate((fit.second_fold, ~fit.second_fold)):
        scores, labels = take_rows(scored.scores, other), scored.labels[other]
        merits = []
        for pair in pairs:
            predictions = decide(scores, fit.terms[fold].offsets(*pair))
            merits.append(_merit(score_predictions(labels, predictions, scored.seen)))
            progress((fold + len(merits) / len(pairs)) / 2)
        choices.append(pairs[int(np.argmax(merits))])
    offsets = np.array([t.offsets(*pair) for t, pair in zip(fit.terms, choices, strict=True)])
    predictions = decide(scored.scores, offsets, fit.second_fold)
    return StrengthSearch(tuple(choices), predictions, scored.result(predictions))


def _merit(result: Result) -> float:
    """H, or the mean per-class accuracy where the rows are all of one group."""
    known = (result.harmonic, result.seen, result.unseen, 0.0)
    return round(next(score for score in known if not math.isnan(score)), 9)


def strength_map(
    scored: LabelledScores,
    fit: CrossFit,
    alphas: Sequence[float],
    betas: Sequence[float],
    progress: Progress = no_progress,
) -> Floats:
    """(βs, αs): H over all rows. Its best cell saw every label, so it is exploratory."""
    rows = []
    for beta in betas:
        rows.append([_merit(scored.result(fit.predict(scored.scores, a, beta))) for a in alphas])
        progress(len(rows) / len(betas))
    return np.array(rows)


def ablation_tables(
    scored: LabelledScores, fit: CrossFit, alpha: float, beta: float
) -> tuple[dict[str, Result], dict[str, Result]]:
    """The supplement's Table 1 (each term on and off) and Table 2 (the halves of the ratio)."""

    def result(offsets: Floats) -> Result:
        return scored.result(decide(scored.scores, offsets, fit.second_fold))

    none, ratio = result(fit.offsets(0, 0)), result(fit.offsets(alpha, 0))
    target = np.array([alpha * t.temperature * np.log(t.target_prior) for t in fit.terms])
    model = np.array([alpha * t.temperature * np.log(t.model_prior) for t in fit.terms])
    terms = {
        "Neither": none,
        "log Pᵗ/Pᵐ": ratio,
        "log P(𝒴)": result(fit.offsets(0, beta)),
        "Both": result(fit.offsets(alpha, beta)),
    }
    halves = {"None": none, "log Pᵗ": result(target), "−log Pᵐ": result(-model), "log Pᵗ/Pᵐ": ratio}
    return terms, halves
