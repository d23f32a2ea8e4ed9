"""The terms of the prior correction (Algorithm 1 of PC-GZSL), and the temperature it needs.

    corrected = ℓ/T + α·log(Pᵗ(y) / Pᵐ(y)) + β·log P(𝒴)

Pᵗ is the target prior, Pᵐ the mean of softmax(ℓ/T), and P(𝒴) the target's mass on y's group,
seen or unseen. T is our addition: in 500 dimensions softmax(ℓ) is one-hot, and α and β do nothing.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq

from ..params.fields import PARAMETERS
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints

_SMALLEST_PRIOR = 1e-12
_SMALLEST_EXPONENT = -60.0  # Lower ones add nothing, and subnormal floats are slow.


@dataclass(frozen=True)
class CorrectionTerms:
    temperature: float
    target_prior: Floats  # (C,) Pᵗ
    model_prior: Floats  # (C,) Pᵐ
    group_prior: Floats  # (C,) P(𝒴)

    def adjustment(self, alpha: float, beta: float) -> Floats:
        """(C,): what is added to ℓ/T."""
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
    target: str | tuple[float, ...] = "observed",
) -> CorrectionTerms:
    """Fit on (N, C) finite scores of labelled calibration rows. T is fitted unless given."""
    target_prior = _target_prior(labels, len(seen), target)
    group_prior = np.where(seen, target_prior[seen].sum(), target_prior[~seen].sum())
    if not len(labels):
        return CorrectionTerms(temperature or 1.0, target_prior, target_prior, group_prior)
    if temperature is None:
        temperature = fit_temperature(scores, labels)
    weights = _unnormalized(_gaps(scores), temperature)
    model_prior = weights @ (1 / weights.sum(axis=0)) / len(labels)
    model_prior = np.maximum(model_prior.astype(np.float64), _SMALLEST_PRIOR)
    return CorrectionTerms(temperature, target_prior, model_prior, group_prior)


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """The T that minimises the log loss of softmax(ℓ/T), which is convex in 1/T."""
    gaps = _gaps(scores)
    true_gap = gaps[labels, np.arange(len(labels))].mean(dtype=np.float64)
    low, high = np.log(PARAMETERS["temperature"].limits)
    if true_gap == 0:
        # With no mistake the loss falls all the way to T = 0, so the rows say nothing about T.
        return 1.0
    buffer = np.empty_like(gaps)

    @cache
    def slope(log_temperature: float) -> float:
        """Zero where the expected gap equals the true class's. Logs make it nearly linear."""
        weights = _unnormalized(gaps, float(np.exp(log_temperature)), buffer)
        expected = np.einsum("cn,cn->n", weights, gaps) / weights.sum(axis=0)
        return float(np.log(expected.mean(dtype=np.float64) / true_gap + 1e-300))

    # The answer is of the order of the true class's gap, so widen a bracket from there.
    left = right = float(np.clip(np.log(-true_gap), low, high))
    while slope(left) > 0 and left > low:
        left, right = max(low, left - 1.5), left
    while slope(right) < 0 and right < high:
        left, right = right, min(high, right + 1.5)
    if slope(left) * slope(right) >= 0:
        return float(np.exp(left if slope(left) >= 0 else right))
    return float(np.exp(brentq(slope, left, right, xtol=1e-5)))


def _gaps(scores: Floats) -> Floats:
    """(C, N): each score less its row's best."""
    return np.subtract(scores.T, scores.max(axis=1), order="C")


def _unnormalized(gaps: Floats, temperature: float, out: Floats | None = None) -> Floats:
    exponents = np.multiply(gaps, 1 / temperature, out=out)
    np.maximum(exponents, _SMALLEST_EXPONENT, out=exponents)
    return np.exp(exponents, out=exponents)


def _target_prior(labels: Ints, n_classes: int, target: str | tuple[float, ...]) -> Floats:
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
