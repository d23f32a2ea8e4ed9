"""Cheap bounds on b = (x − a)·u, the costly part of a score (see `move`), at any setting.

At one reference λ0, the product b0 with u0 = B0⁻¹δ comes from kept products. For any gain γ,
Cauchy–Schwarz gives

    |b − γ·b0| ≤ error·√q,    error² = (u − γ·u0)ᵀB(u − γ·u0)

With d0 = δ·u0, the best gain is γ = d0/(d0 + (λ − λ0)·|u0|²), and then error² = d − γ·d0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..model.predictives import Predictives
from ..support.parallel import blocks, for_each
from ..support.types import Floats
from .move import class_terms
from .products import Products, multiply_out
from .table import DistanceTable

_REFERENCE_SCALE = 8  # mean eigenvalues. Errors then stay small from well below it to infinity.
_ROUNDING = 1e-5  # of d. This much is added to error², which is a difference.
_WIDEST_ERROR = 0.3  # of √d. Past this so many classes stay in that scoring all is quicker.
_VALUES_AT_ONCE = 2**18  # of the expansion


class Bounded(NamedTuple):
    """What gives the bounds and the exact scores of C classes at S settings."""

    terms: Floats  # (C, S, 6) ClassTerms
    solved: Floats  # (C, S, D) u
    at_anchor: Floats  # (C, S) a·u
    rough_weights: Floats  # (C, S, J) These and the next turn the kept products into γ·b0.
    rough_at_anchor: Floats  # (C, S)
    errors: Floats  # (C, S)


@dataclass(frozen=True)
class Reference:
    """What is kept of the J vectors v that δ is made of, for one table.

    Expanding 1/(λ + e) in R terms as the table does gives B⁻¹v = Σ f(λ)·g(scatter)·v. So u at any
    λ and κ is a weighted sum of R·J vectors, which are far fewer than the eigenvectors.
    """

    scale: float  # λ0
    products: Products  # at λ0
    lengths: Floats  # (C, J, J) B0⁻¹v·B0⁻¹v
    expansion: Floats  # (C, R·J, D) g(scatter)·v
    with_basis: Floats  # (C, R, J·J) v·g(scatter)·v

    @classmethod
    def of(cls, table: DistanceTable, basis: Floats) -> Self:
        """That of a (C, J, D) basis."""
        spectra, (n_classes, n_vectors, dimension) = table.spectra, basis.shape
        scale = 1 + _REFERENCE_SCALE * float(spectra.values.sum()) / max(1, len(spectra.values))
        solved = spectra.solve(basis, scale)
        expansion = spectra.apply(table.resolvent.of_eigenvalues, basis)
        expansion = expansion.reshape(n_classes, -1, dimension)
        with_basis = expansion @ basis.transpose(0, 2, 1)
        return cls(
            scale,
            multiply_out(table, basis, solved),
            solved.astype(np.float64) @ solved.transpose(0, 2, 1),
            expansion,
            with_basis.reshape(n_classes, -1, n_vectors**2),
        )

    def bounded(
        self, table: DistanceTable, settings: Sequence[Predictives]
    ) -> tuple[list[Predictives], Bounded]:
        """Those of the settings whose bounds are tight enough to be of use, and their bounds."""
        dtype, scales = table.rows.dtype, np.array([each.scale for each in settings])
        f = table.resolvent.of_scale(scales)
        shares = np.stack([each.offset_coefficients for each in settings], axis=1)
        d = np.vecdot(f @ self.with_basis, _outer(shares, shares))
        d0 = np.vecdot(shares @ self.products.with_each_other, shares)
        stiffness = d0 + (scales - self.scale) * np.vecdot(shares @ self.lengths, shares)
        gains = np.divide(d0, stiffness, out=np.zeros_like(d0), where=stiffness > 0)
        errors = np.sqrt(np.abs(d - gains * d0) + _ROUNDING * np.abs(d))
        is_tight = errors.sum(axis=0) <= _WIDEST_ERROR * np.sqrt(np.abs(d)).sum(axis=0)
        tight: list[int] = np.flatnonzero(is_tight).tolist()

        terms = np.empty((len(d), len(tight), 6), dtype)
        for place, s in enumerate(tight):
            terms[:, place] = class_terms(table, settings[s], d[:, s])
        rough_weights = (gains[:, :, None] * shares)[:, tight]
        rough_at_anchor = np.vecdot(rough_weights, self.products.with_anchors[:, None])
        solved, at_anchor = self._solved(table, _outer(f[tight], shares[:, tight]).astype(dtype))
        arrays = (terms, solved, at_anchor, rough_weights, rough_at_anchor, errors[:, tight])
        return [settings[s] for s in tight], Bounded(
            *(np.ascontiguousarray(a, dtype) for a in arrays)
        )

    def _solved(self, table: DistanceTable, weights: Floats) -> tuple[Floats, Floats]:
        """(C, S, D) u and (C, S) a·u, from the (C, S, R·J) weights of the expansion."""
        expansion, anchors = self.expansion, table.pools.anchors
        solved = np.empty((*weights.shape[:2], expansion.shape[2]), weights.dtype)
        at_anchor = np.empty(weights.shape[:2], weights.dtype)

        def solve(some: slice) -> None:
            """Fill in some classes."""
            np.matmul(weights[some], expansion[some], out=solved[some])
            at_anchor[some] = np.vecdot(solved[some], anchors[some, None].astype(weights.dtype))

        for_each(solve, blocks(len(solved), max(1, _VALUES_AT_ONCE // expansion[0].size)))
        return solved, at_anchor


def _outer(first: Floats, second: Floats) -> Floats:
    """(…, m·n): the flattened outer products of (…, m) and (…, n) vectors."""
    products = first[..., :, None] * second[..., None, :]
    return products.reshape(*products.shape[:-2], first.shape[-1] * second.shape[-1])
