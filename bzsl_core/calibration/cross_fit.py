"""Cross-fitting: each half of the rows is corrected with terms fitted on the other half."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.types import Bools, Floats, Ints
from .decide import decide
from .terms import CorrectionTerms, fit_terms

SEED = 0
THIN_FOLD = 15  # Rows a class, below which the priors are noisy enough to lower H.


def two_folds(labels: Ints) -> Bools:
    """Mark the second of two stratified, seeded folds. One-row classes alternate between them."""
    shuffled = np.random.default_rng(SEED).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    second = np.zeros(len(labels), dtype=bool)
    second[by_class[1::2]] = True
    return second


def thin_fold_warning(labels: Ints) -> str:
    counts = np.bincount(labels)
    per_fold = np.median(counts[counts > 0]) / 2 if len(labels) else 0
    if per_fold >= THIN_FOLD:
        return ""
    return (
        f"A fold holds only about {per_fold:.0f} rows of a typical class, so the estimated priors "
        "are noisy and the correction can lower H. A smaller α is safer."
    )


@dataclass(frozen=True)
class CrossFit:
    """`terms[f]` corrects fold f, and was fitted on the other fold."""

    second_fold: Bools
    terms: tuple[CorrectionTerms, CorrectionTerms]

    @classmethod
    def fit(
        cls,
        scores: Floats,
        labels: Ints,
        seen: Bools,
        temperature: float | None = None,
        target: str | tuple[float, ...] = "observed",
    ) -> Self:
        second = two_folds(labels)
        for_first, for_second = (
            fit_terms(take_rows(scores, other), labels[other], seen, temperature, target)
            for other in (second, ~second)
        )
        return cls(second, (for_first, for_second))

    def offsets(self, alpha: float, beta: float) -> Floats:
        """(2, C), in the units of the scores."""
        return np.array([terms.offsets(alpha, beta) for terms in self.terms])

    def predict(self, scores: Floats, alpha: float, beta: float) -> Ints:
        return decide(scores, self.offsets(alpha, beta), self.second_fold)


def take_rows(scores: Floats, rows: Bools) -> Floats:
    """scores[rows], with each class's scores still contiguous."""
    return scores.T.take(np.flatnonzero(rows), axis=1).T
