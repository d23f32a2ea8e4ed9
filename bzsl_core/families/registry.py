"""The models, and which parameters each one reads.

Sliders, searches and cache keys all ask here, so a new model is one entry and one Densities class.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from ..model.predictives import Pools, form_pools
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.errors import InputError
from ..support.types import Floats, Ints
from .diagonal import DiagonalDensities
from .full import FullDensities
from .mixture import MixtureDensities

V2_KAPPA1 = 0.001


class Densities(Protocol):
    """One density for each of some classes, in the space of a Training."""

    means: Floats  # (C, D)

    def log_density(self, rows: Floats) -> Floats:
        """(N, D) → (N, C)."""

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """The covariance of x·directions, for (D, P) directions."""


@dataclass(frozen=True)
class Model:
    label: str
    densities: Callable[[ClassStatistics, Pools, Params], Densities]
    parameters: tuple[str, ...]  # the fields of Params that it reads
    fixed: Mapping[str, float] = field(default_factory=dict)


_WISHART = ("m_ratio", "m", "s")
_GAMMA = ("a0", "b0", "s")
_META = ("n_neighbors", "ties")
_PROTOTYPES = ("prototype_weight", "prototype_kernel", "prototype_ridge")
_FLAT = {"n_neighbors": 0, "prototype_weight": 0}
_V2 = {"kappa1": V2_KAPPA1}

#: By covariance type and ablation.
FAMILIES: dict[tuple[str, str | None], Model] = {
    ("full", None): Model(
        "UBZSL", FullDensities, ("kappa0", "kappa1", *_WISHART, *_META, *_PROTOTYPES)
    ),
    ("diag", None): Model(
        "CBZSL", DiagonalDensities, ("kappa0", "kappa1", *_GAMMA, *_META, *_PROTOTYPES)
    ),
    ("full", "flat"): Model("UBZSL, no meta-classes", FullDensities, ("kappa0", *_WISHART), _FLAT),
    ("full", "v1"): Model("UBZSL V1, no priors", MixtureDensities, _META),
    ("full", "v2"): Model(
        "UBZSL V2, κ1 ≪ 1", FullDensities, ("kappa0", *_WISHART, *_META, *_PROTOTYPES), _V2
    ),
    ("diag", "flat"): Model(
        "CBZSL, no meta-classes", DiagonalDensities, ("kappa0", *_GAMMA), _FLAT
    ),
    ("diag", "v2"): Model(
        "CBZSL V2, κ1 ≪ 1", DiagonalDensities, ("kappa0", *_GAMMA, *_META, *_PROTOTYPES), _V2
    ),
}


def family_of(params: Params) -> Model:
    if (params.covariance_type, params.ablation) not in FAMILIES:
        raise InputError(
            f"The {params.ablation} ablation has no form for covariance type "
            f"{params.covariance_type!r}. Use the full covariance."
        )
    return FAMILIES[params.covariance_type, params.ablation]


@lru_cache(maxsize=64)
def effective(params: Params) -> Params:
    """What the model really sees: its fixed values in place, and all that it ignores at default.

    Two settings with the same log-likelihoods come out equal, so this is also their cache key.
    """
    model = family_of(params)
    values = {name: getattr(params, name) for name in model.parameters}
    if not values.get("prototype_weight"):
        values = {name: value for name, value in values.items() if name not in _PROTOTYPES}
    result = Params(covariance_type=params.covariance_type, ablation=params.ablation, **values)
    for name, value in model.fixed.items():
        # Past the checks on purpose: K = 0 is not a value that users may ask for.
        object.__setattr__(result, name, value)
    return result


def densities_of(
    statistics: ClassStatistics, params: Params, classes: Ints | None = None, own_rows: bool = True
) -> Densities:
    """The densities of all classes, or of some."""
    params = effective(params)
    pools = form_pools(statistics, params, classes, own_rows)
    return family_of(params).densities(statistics, pools, params)


def class_scores(statistics: ClassStatistics, params: Params, rows: Floats) -> Floats:
    """(N, C) log-likelihoods of rows in the model's space, computed directly."""
    return with_twins_equal(densities_of(statistics, params).log_density(rows), statistics, params)


def with_twins_equal(scores: Floats, statistics: ClassStatistics, params: Params) -> Floats:
    """Rounding must not decide between unseen classes that share one predictive."""
    params = effective(params)
    if not params.prototype_weight:
        twins = statistics.neighbors.meta_classes(params.n_neighbors, params.ties).twins
        for twin, original in twins.items():
            if not statistics.counts[twin] and not statistics.counts[original]:
                scores[:, twin] = scores[:, original]
    return scores
