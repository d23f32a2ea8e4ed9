"""Cross-fitting: each half of the rows is corrected with terms fitted on the other half."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.types import Bools, Floats, Ints
from .decide import decide
from .softmax import SoftmaxRows
from .terms import CorrectionTerms, TargetPrior, terms_of

SEED = 0
THIN_FOLD = 15  # Rows a class, below which the priors are noisy enough to lower H.


def two_folds(labels: Ints) -> Bools:
    """Mark the second of two stratified, seeded folds. One-row classes alternate between them."""
    shuffled = np.random.default_rng(SEED).permutation(len(labels))
    narrow = labels.astype(np.min_scalar_type(labels.max(initial=0)))  # These sort in linear time.
    by_class = shuffled[np.argsort(narrow[shuffled], kind="stable")]
    second = np.zeros(len(labels), dtype=bool)
    second[by_class[1::2]] = True
    return second


def thin_fold_warning(labels: Ints) -> str:
    """A warning if half of these rows are too few to estimate the priors from, or else ""."""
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
    """The correction of one score matrix, whose rows are cut into two folds, or halves.

    `terms[f]` corrects fold f, and was fitted on the other fold.
    """

    second_fold: Bools  # (N,)
    terms: tuple[CorrectionTerms, CorrectionTerms]

    @classmethod
    def fit(
        cls,
        scores: Floats,
        labels: Ints,
        seen: Bools,
        temperature: float | None = None,
        target: TargetPrior = "observed",
    ) -> Self:
        """Fit on (N, C) finite scores and their (N,) true classes. T is fitted unless given."""
        rows, second = SoftmaxRows.of(scores), two_folds(labels)
        for_first, for_second = (
            terms_of(rows[other], labels[other], seen, temperature, target)
            for other in (second, ~second)
        )
        return cls(second, (for_first, for_second))

    def offsets(self, alpha: float, beta: float) -> Floats:
        """(2, C): what is added to each fold's scores, in their own units."""
        return np.array([terms.offsets(alpha, beta) for terms in self.terms])

    def predict(self, scores: Floats, alpha: float, beta: float) -> Ints:
        """(N,) corrected classes, for the (N, C) scores that this was fitted on."""
        return decide(scores, self.offsets(alpha, beta), self.second_fold)
