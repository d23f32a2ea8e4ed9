"""The prior correction (Algorithm 1 of PC-GZSL): its terms, and their cross-fitting.

    corrected = ℓ/T + α·log(Pᵗ(y) / Pᵐ(y)) + β·log P(𝒴)

Pᵗ is the target prior, Pᵐ the mean of softmax(ℓ/T), and P(𝒴) the target's mass on y's group,
seen or unseen. T is our addition: in 500 dimensions softmax(ℓ) is one-hot, and α and β do nothing.

Cross-fitting corrects each half of the rows with terms that were fitted on the other half.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import Self

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..support.errors import InputError
from ..support.parallel import for_each
from ..support.types import Bools, Floats, Ints
from .scores import decide
from .temperature import SoftmaxRows, best_temperature

#: "observed" in the labels, "uniform", or one weight a class.
TargetPrior = str | tuple[float, ...]

_SMALLEST_PRIOR = 1e-12
SEED = 0
_THIN_FOLD = 15  # Rows a class, below which the priors are noisy enough to lower H.
_FEWEST_SEEN_CLASSES = 3  # for there to be a validation task
_TOLERATED_LOG_ODDS = 0.25  # as between 50% and 56%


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
        """(C,): the adjustment in the units of ℓ, so that α = β = 0 changes no score at all."""
        return self.temperature * self.adjustment(alpha, beta)


def fit_terms(
    scores: Floats,
    labels: Ints,
    seen: Bools,
    temperature: float | None = None,
    target: TargetPrior = "observed",
) -> CorrectionTerms:
    """The terms for (N, C) finite scores and their (N,) true classes. T is fitted unless given."""
    return _terms_of(SoftmaxRows.of(scores), labels, seen, temperature, target)


def _terms_of(
    rows: SoftmaxRows, labels: Ints, seen: Bools, temperature: float | None, target: TargetPrior
) -> CorrectionTerms:
    """The terms for some rows of a matrix. With no row, Pᵐ is Pᵗ, and α does nothing."""
    target_prior = _target_prior(labels, len(seen), target)
    group_prior = np.where(seen, target_prior[seen].sum(), target_prior[~seen].sum())
    if not len(labels):
        return CorrectionTerms(temperature or 1.0, target_prior, target_prior, group_prior)
    if temperature is None:
        temperature = best_temperature(rows, labels)
    model_prior = np.maximum(rows.mean_probabilities(temperature), _SMALLEST_PRIOR)
    return CorrectionTerms(temperature, target_prior, model_prior, group_prior)


def _target_prior(labels: Ints, n_classes: int, target: TargetPrior) -> Floats:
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


def two_folds(labels: Ints, order: Ints | None = None) -> Bools:
    """Mark the second of two stratified, seeded folds. Classes are dealt out in (C,) `order`."""
    labels = labels if order is None else np.argsort(order)[labels]
    narrow = labels.astype(np.min_scalar_type(labels.max(initial=0)))  # These sort in linear time.
    return _two_folds(narrow.tobytes(), narrow.dtype.str)


@lru_cache(maxsize=8)
def _two_folds(content: bytes, dtype: str) -> Bools:
    """The folds of some labels' bytes, kept because every move of a slider asks again."""
    labels = np.frombuffer(content, dtype)
    shuffled = np.random.default_rng(SEED).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    second = np.zeros(len(labels), dtype=bool)
    second[by_class[1::2]] = True
    second.flags.writeable = False
    return second


def thin_fold_warning(labels: Ints) -> str:
    """A warning if half of these rows are too few to estimate the priors from, or else ""."""
    counts = np.bincount(labels)
    per_fold = np.median(counts[counts > 0]) / 2 if len(labels) else 0
    if per_fold >= _THIN_FOLD:
        return ""
    return (
        f"A fold holds only about {per_fold:.0f} rows of a typical class, so the estimated priors "
        "are noisy and the correction can lower H. A smaller α is safer."
    )


@dataclass(frozen=True)
class CrossFit:
    """The correction of one score matrix, whose rows are cut into two folds, or halves.

    `terms[f]` corrects fold f, and was fitted on the other fold.
    """

    second_fold: Bools  # (N,)
    terms: tuple[CorrectionTerms, CorrectionTerms]
    order: Ints | None  # (C,) the classes sorted by name, which draws the folds and breaks ties

    @classmethod
    def fit(
        cls,
        scores: Floats,
        labels: Ints,
        seen: Bools,
        temperature: float | None = None,
        target: TargetPrior = "observed",
        order: Ints | None = None,
    ) -> Self:
        """Fit on (N, C) finite scores and their (N,) true classes. T is fitted unless given."""
        rows, second = replace(SoftmaxRows.of(scores), callers=2), two_folds(labels, order)
        terms = {}

        def fit_for(half: int) -> None:
            other = np.flatnonzero(second != half)
            terms[half] = _terms_of(rows[other], labels[other], seen, temperature, target)

        # Side by side, since most of a half's passes are too short to share out among threads.
        for_each(fit_for, (0, 1))
        return cls(second, (terms[0], terms[1]), order)

    def offsets(self, alpha: float, beta: float) -> Floats:
        """(2, C): what is added to each fold's scores, in their own units."""
        return np.array([terms.offsets(alpha, beta) for terms in self.terms])

    def predict(self, scores: Floats, alpha: float, beta: float) -> Ints:
        """(N,) corrected classes, for the (N, C) scores that this was fitted on."""
        return decide(scores, self.offsets(alpha, beta), self.second_fold, self.order)


def beta_warning(data: Dataset, target: TargetPrior = "observed") -> str:
    """A warning for whoever chooses β on validation, or "" if it acts alike on the test rows.

    β favours unseen classes by β·log(p / (1 − p)), where p is their share of the target prior.
    Validation holds out whole classes, so its p can be far from the test rows', and even on the
    other side of ½.
    """
    if data.seen.sum() < _FEWEST_SEEN_CLASSES or data.seen[data.test_labels].all():
        return ""
    on_test = _unseen_share(data, target)
    if not isinstance(target, str):
        target = tuple(compress(target, data.seen))
    on_validation = np.mean([_unseen_share(task, target) for task in validation_tasks(data)])
    shares = np.array([on_validation, on_test])
    odds = np.log(shares / (1 - shares))
    if abs(odds[0] - odds[1]) <= _TOLERATED_LOG_ODDS:
        return ""
    effect = "in opposite directions" if odds[0] * odds[1] < 0 else "with different force"
    return (
        "A β chosen on validation does not carry over to the test rows. Unseen classes have "
        f"{on_validation:.0%} of the prior on validation and {on_test:.0%} on test, so it acts "
        f"{effect}."
    )


def _unseen_share(data: Dataset, target: TargetPrior) -> float:
    """The unseen classes' share of the target prior, on the rows that `data` is scored on."""
    return float(_target_prior(data.test_labels, len(data.seen), target)[~data.seen].sum())
