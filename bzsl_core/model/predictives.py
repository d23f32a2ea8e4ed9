"""The posterior predictives (equations 3 and 5 to 8), for every way of scoring them.

Class c's predictive is a Student-t with

    mean   a − t·δ
    scale  (Σ0 + pooled scatters + r·δδᵀ) · inflation / ν
    ν      the prior's degrees of freedom + evidence

The anchor a is the class's own mean, or its members' plain mean if it has no rows, and
δ = a − μ̄. Neither a nor the pooled scatters depend on κ0, κ1, m, s or ρ, which is what the
Explorer's fast path builds on.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaln, gammaln

from ..params import Params
from ..support.errors import InputError
from ..support.types import Floats, Ints
from .meta_classes import MetaClasses
from .prototypes import prototype_settings
from .statistics import ClassStatistics


@dataclass(frozen=True)
class Pools:
    """For each of some classes, the classes whose rows its predictive pools. Fixed once K is."""

    classes: Ints  # (C,)
    members: Ints  # (C, K), in class order, so that equal sets give equal sums
    counts: Ints  # (C,) the class's own rows, n
    means: Floats  # (all classes, D) x̄

    @cached_property
    def anchors(self) -> Floats:
        """(C, D): a, the class's own mean, or its members' plain mean if it has no rows."""
        members = self.members
        plain = _mix(self.means, members, np.full(members.shape, 1 / max(1, members.shape[1])))
        return np.where(self.counts[:, None] > 0, self.means[self.classes], plain)

    def contributors(self, position: int) -> list[int]:
        """The classes whose scatters are pooled."""
        own = [int(self.classes[position])] if self.counts[position] else []
        return [*self.members[position].tolist(), *own]


@dataclass(frozen=True)
class Predictives:
    """The terms of some classes' predictives at one κ0, κ1 and ρ, in this module's symbols."""

    statistics: ClassStatistics
    pools: Pools
    params: Params
    shrinkage: Floats  # (C,) t = κ̃ / (n + κ̃)
    inflation: Floats  # (C,) 1 + 1 / (n + κ̃)
    evidence: Floats  # (C,) n + Σ (n_i − 1)
    member_weights: Floats  # (C, K) each member's share of μ̄ at ρ = 0
    global_weights: Floats  # (C,) μ0's share
    prior_shares: Floats  # (C,) what unlabelled rows have left of μ̄: κu / (κu + Σ r)

    @property
    def scale(self) -> float:
        """λ in Σ0 = λ·Σ̄."""
        return wishart_prior(self.params, self.statistics.dimension)[0]

    @cached_property
    def offsets(self) -> Floats:
        """(C, D): δ = a − μ̄."""
        statistics, classes, rho = self.statistics, self.pools.classes, self.params.prototype_weight
        local_means = _mix(statistics.means, self.pools.members, (1 - rho) * self.member_weights)
        local_means += np.outer((1 - rho) * self.global_weights, statistics.global_mean)
        if rho:
            local_means += rho * statistics.prototypes.predict(self.params)[classes]
        if statistics.unlabelled:
            local_means += statistics.unlabelled.sums[classes] / self.params.adapt_kappa
            local_means *= self.prior_shares[:, None]
        return np.subtract(self.pools.anchors, local_means, out=local_means)

    @property
    def offsets_key(self) -> Hashable:
        """The settings that δ depends on, for given pools and no unlabelled rows."""
        params = self.params
        return (params.kappa0, params.kappa1, params.prototype_weight, self.offset_basis_key)

    def offset_basis(self) -> Floats:
        """(C, J, D): a less each member's mean, a less μ0, and a less the prototype if ρ > 0.

        Without unlabelled rows, δ is their sum weighted by `offset_coefficients`.
        """
        statistics, anchors = self.statistics, self.pools.anchors
        sources = [statistics.means[members] for members in self.pools.members.T]
        sources.append(np.broadcast_to(statistics.global_mean, anchors.shape))
        if self.params.prototype_weight:
            sources.append(statistics.prototypes.predict(self.params)[self.pools.classes])
        return anchors[:, None] - np.stack(sources, axis=1)

    @property
    def offset_basis_key(self) -> Hashable:
        """The settings that `offset_basis` depends on, for given pools."""
        return prototype_settings(self.params) if self.params.prototype_weight else None

    @cached_property
    def offset_coefficients(self) -> Floats:
        """(C, J): each source's share of μ̄, in the order of `offset_basis`."""
        rho = self.params.prototype_weight
        shares = [(1 - rho) * self.member_weights, (1 - rho) * self.global_weights]
        if rho:
            shares.append(np.full(len(self.global_weights), rho))
        return np.column_stack(shares)

    @property
    def means(self) -> Floats:
        """(C, D): a − t·δ."""
        return self.pools.anchors - self.shrinkage[:, None] * self.offsets

    @property
    def guessed_share(self) -> Floats:
        """(C,): the share of each mean that rests on no row of the class itself."""
        return self.shrinkage * self.prior_shares

    @property
    def offset_weights(self) -> Floats:
        """r = n·t, so that S_μ = r·δδᵀ. It is an outer product, as in the paper."""
        return self.pools.counts * self.shrinkage


def form_pools(
    statistics: ClassStatistics,
    meta_classes: MetaClasses,
    classes: Ints | None = None,
    own_rows: bool = True,
) -> Pools:
    """The pools of all classes, or of some.

    With `own_rows=False` each class is treated as if it had no rows, which leaves its meta-class.
    """
    if classes is None:
        classes = np.arange(len(statistics.counts))
    members = np.sort(meta_classes.members[classes], axis=1)
    return Pools(classes, members, statistics.counts[classes] * own_rows, statistics.means)


def form_predictives(statistics: ClassStatistics, pools: Pools, params: Params) -> Predictives:
    """Equation 3 and the means of equations 7 and 8.

    Member i has the weight w_i = n_i·κ1 / (n_i + κ1). Then κ̄ = Σ w_i + κ0, κ̃ = κ̄·κ1 / (κ̄ + κ1), and

        μ̄ = (1 − ρ)·(Σ w_i·x̄_i + κ0·μ0) / κ̄ + ρ·prototype
    """
    member_counts = statistics.counts[pools.members]
    weights = 1 / (1 / member_counts + 1 / params.kappa1)
    precision = weights.sum(axis=1) + params.kappa0  # κ̄
    member_weights, global_weights = weights / precision[:, None], params.kappa0 / precision
    # With no meta-class layer, a class hangs directly from the global prior.
    strength = 1 / (1 / precision + 1 / params.kappa1) if pools.members.size else precision  # κ̃

    prior_shares = np.ones(len(pools.classes))
    if statistics.unlabelled:
        soft_counts = statistics.unlabelled.counts[pools.classes]
        prior_shares = params.adapt_kappa / (params.adapt_kappa + soft_counts)
    return Predictives(
        statistics=statistics,
        pools=pools,
        params=params,
        shrinkage=strength / (pools.counts + strength),
        inflation=1 + 1 / (pools.counts + strength),
        evidence=(pools.counts + (member_counts - 1).sum(axis=1)).astype(float),
        member_weights=member_weights,
        global_weights=global_weights,
        prior_shares=prior_shares,
    )


def _mix(means: Floats, members: Ints, weights: Floats) -> Floats:
    """(C, D): Σ_k weights[c, k] · means[members[c, k]], without a (C, K, D) array."""
    mixed = np.zeros((len(members), means.shape[1]))
    for kth_members, kth_weights in zip(members.T, weights.T, strict=True):
        term = means[kth_members]
        term *= kth_weights[:, None]
        mixed += term
    return mixed


def wishart_prior(params: Params, dimension: int) -> tuple[float, float]:
    """λ in Σ0 = λ·Σ̄, chosen so that the expected covariance is Σ̄/s, and m − D + 1."""
    m = max(params.m_ratio * dimension, dimension + 2) if params.m is None else params.m
    if m < dimension + 2:
        raise InputError(
            f"m is {m:g}, but the model has D = {dimension} dimensions and needs m ≥ D + 2. "
            f"Use an m of at least {dimension + 2}, or give the ratio m/D instead."
        )
    return (m - dimension - 1) / params.s, m - dimension + 1


def log_normalizer(dof: Floats, inflation: Floats, dimension: int) -> Floats:
    """A predictive's log-density at its mean, but for −½·log|Σ0 + pooled scatters + S_μ|."""
    # betaln keeps the precision that a difference of two huge log-gammas would lose.
    log_gamma_ratio = gammaln(dimension / 2) - betaln(dof / 2, dimension / 2)
    return log_gamma_ratio - dimension / 2 * np.log(np.pi * inflation)
