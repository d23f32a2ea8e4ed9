"""A short separable expansion of 1/(λ + e), with a known relative error.

For any node e_j and pole λ_j,

    1/(λ + e) = (λ_j + e_j) / ((λ + e_j)(e + λ_j))  +  ρ_j(e)·σ_j(λ) / (λ + e)

with ρ_j = (e − e_j)/(e + λ_j) and σ_j = (λ − λ_j)/(λ + e_j). Applying this again to the remainder
gives Σ_j f_j(λ)·g_j(e), whose *relative* error is exactly Πρ_j(e)·Πσ_j(λ). Each node and pole is
put where its product is largest so far. Since the nodes come from the eigenvalues that really
occur, a narrow spectrum needs few terms.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.types import Floats

#: The λ that the expansion covers: every slider position, for up to 100,000 dimensions.
SCALE_RANGE = (0.04, 1e9)


@dataclass(frozen=True)
class Resolvent:
    """The nodes and poles of one expansion."""

    nodes: Floats  # e_j; the first is the smallest eigenvalue
    poles: Floats  # λ_j
    norms: Floats  # keep Πρ near 1 and Πσ near the error, inside float32's range

    @classmethod
    def fit(cls, eigenvalues: Floats, tolerance: float) -> Self:
        """An expansion whose relative error on these eigenvalues is within `tolerance`."""
        spectrum, scales = np.unique(eigenvalues), np.geomspace(*SCALE_RANGE, 4000)
        in_e, in_scale = np.ones_like(spectrum), np.ones_like(scales)
        terms = []
        while np.abs(in_scale).max() > tolerance:
            node, pole = spectrum[np.abs(in_e).argmax()], scales[np.abs(in_scale).argmax()]
            in_e *= (spectrum - node) / (spectrum + pole)
            norm = np.abs(in_e).max()
            in_e /= norm or 1
            in_scale *= norm * (scales - pole) / (scales + node)
            terms.append((node, pole, norm or 1))
        return cls(*np.array(terms).T)

    def __len__(self) -> int:
        return len(self.nodes)

    def of_scale(self, scales: float | Floats) -> Floats:
        """f(λ), of shape (terms,) for one λ and (L, terms) for L of them."""
        column = np.asarray(scales)[..., None]
        f = (self.poles + self.nodes) / (column + self.nodes)
        steps = self.norms * (column - self.poles) / (column + self.nodes)
        f[..., 1:] *= np.cumprod(steps[..., :-1], axis=-1)
        return f

    def of_eigenvalues(self, eigenvalues: Floats) -> Floats:
        """g(e), of shape (terms, eigenvalues)."""
        shifted = eigenvalues + self.poles[:, None]
        steps = (eigenvalues - self.nodes[:, None]) / shifted / self.norms[:, None]
        return np.cumprod([np.ones_like(eigenvalues), *steps[:-1]], axis=0) / shifted
