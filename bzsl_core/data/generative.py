"""Draws from the paper's generative model (equation 1), with μ0 = 0 and E[Σ] = I."""

from dataclasses import dataclass

import numpy as np

from ..support.types import Floats, Ints


@dataclass(frozen=True)
class World:
    """Simulated rows and their classes, drawn from the generative model."""

    meta_means: Floats  # (J, D)
    covariances: Floats  # (J, D, D), shared by a meta-class's classes
    class_means: Floats  # (C, D)
    rows: Floats  # (N, D)
    labels: Ints  # (N,)


def draw_world(
    families: Ints, sizes: Ints, dimension: int, kappa0: float, kappa1: float, m: float, seed: int
) -> World:
    """Class c belongs to meta-class `families[c]` and gets `sizes[c]` rows.

    One seed gives the same underlying noise at every κ, so worlds can be compared.
    """
    from scipy.stats import invwishart  # It is slow to import, and only simulations need it.

    rng = np.random.default_rng(seed)
    n_families = int(families.max()) + 1
    prior = invwishart(m, (m - dimension - 1) * np.eye(dimension))
    covariances = prior.rvs(n_families, random_state=rng).reshape(-1, dimension, dimension)
    factors = np.linalg.cholesky(covariances)

    def noise(owners: Ints) -> Floats:
        standard = rng.standard_normal((len(owners), dimension))
        return np.einsum("nij,nj->ni", factors[owners], standard)

    meta_means = noise(np.arange(n_families)) / np.sqrt(kappa0)
    class_means = meta_means[families] + noise(families) / np.sqrt(kappa1)
    labels = np.repeat(np.arange(len(families)), sizes)
    rows = class_means[labels] + noise(families[labels])
    return World(meta_means, covariances, class_means, rows, labels)
