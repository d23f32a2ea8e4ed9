"""The terms of the prior correction (Algorithm 1 of PC-GZSL), and the temperature it needs.

    corrected = ℓ/T + α·log(Pᵗ(y) / Pᵐ(y)) + β·log P(𝒴)

Pᵗ is the target prior, Pᵐ the mean of softmax(ℓ/T), and P(𝒴) the target's mass on y's group,
seen or unseen. T is our addition: in 500 dimensions softmax(ℓ) is one-hot, and α and β do nothing.
"""

from dataclasses import dataclass

import numpy as np

from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .softmax import SoftmaxRows
from .temperature import best_temperature

#: "observed" in the labels, "uniform", or one weight a class.
TargetPrior = str | tuple[float, ...]

_SMALLEST_PRIOR = 1e-12


@dataclass(frozen=True)
class CorrectionTerms:
    """All of the correction but its strengths α and β, as fitted on some labelled rows."""

    temperature: float  # T
    target_prior: Floats  # (C,) Pᵗ
    model_prior: Floats  # (C,) Pᵐ
    group_prior: Floats  # (C,) P(𝒴)

    def adjustment(self, alpha: float, beta: float) -> Floats:
        """(C,): α·log(Pᵗ/Pᵐ) + β·log P(𝒴), which is added to ℓ/T."""
        ratio = self.target_prior / self.model_prior
        return alpha * np.log(ratio) + beta * np.log(self.group_prior)

    def offsets(self, alpha: float, beta: float) -> Floats:
        """The same in the units of ℓ, so that α = β = 0 leaves the scores exactly as they are."""
        return self.temperature * self.adjustment(alpha, beta)


def fit_terms(
    scores: Floats,
    labels: Ints,
    seen: Bools,
    temperature: float | None = None,
    target: TargetPrior = "observed",
) -> CorrectionTerms:
    """Fit on (N, C) finite scores and their (N,) true classes. T is fitted unless it is given."""
    return terms_of(SoftmaxRows.of(scores), labels, seen, temperature, target)


def terms_of(
    rows: SoftmaxRows, labels: Ints, seen: Bools, temperature: float | None, target: TargetPrior
) -> CorrectionTerms:
    """`fit_terms` for some rows of a matrix. With no row, Pᵐ is Pᵗ, and α does nothing."""
    target_prior = target_prior_of(labels, len(seen), target)
    group_prior = np.where(seen, target_prior[seen].sum(), target_prior[~seen].sum())
    if not len(labels):
        return CorrectionTerms(temperature or 1.0, target_prior, target_prior, group_prior)
    if temperature is None:
        temperature = best_temperature(rows, labels)
    model_prior = np.maximum(rows.mean_probabilities(temperature), _SMALLEST_PRIOR)
    return CorrectionTerms(temperature, target_prior, model_prior, group_prior)


def target_prior_of(labels: Ints, n_classes: int, target: TargetPrior) -> Floats:
    """(C,) Pᵗ. The observed prior adds one to each class's count, so that none is zero."""
    if target == "observed":
        weights = np.bincount(labels, minlength=n_classes) + 1.0
    else:
        weights = np.ones(n_classes) if target == "uniform" else np.array(target)
    if len(weights) != n_classes:
        raise InputError(
            f"The target prior has {len(weights)} weights for {n_classes} classes. "
            "Give one weight a class, in class order."
        )
    return weights / weights.sum()
