"""The interface of a model family: the settings it reads, how it scores, and its fast path."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..model.predictives import Pools
from ..model.statistics import ClassStatistics, Form
from ..params import Params
from ..support.cache import ByteCache
from ..support.types import Floats, Ints

META_CLASSES = ("n_neighbors", "ties")
PROTOTYPES = ("prototype_weight", "prototype_kernel", "prototype_ridge", "shared_weight")
ADAPTATION = ("adapt_steps", "adapt_kappa", "adapt_softness")
#: Our additions, which any family that is built on the paper's predictives can take.
EXTENSIONS = (*PROTOTYPES, "unseen_bias", "feature_transform", *ADAPTATION)
#: The paper's ablation V2.
V2 = {"kappa1": 0.001}


class Scorer(Protocol):
    """Scores rows of the model's space against the classes of some Pools."""

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C). The highest score wins."""


@runtime_checkable
class Densities(Scorer, Protocol):
    """A Scorer whose scores are log-densities. These can be drawn and explained."""

    means: Floats  # (C, D)

    def projected_covariance(self, position: int, directions: Floats) -> Floats:
        """(P, P): the covariance of x·directions in one class, for (D, P) directions."""


@dataclass(frozen=True)
class FastPath:
    """A table for one set of rows and one K, from which any other setting is scored quickly."""

    #: (statistics, pools, rows, byte budget) → the table, or None if it is over budget.
    build: Callable[[ClassStatistics, Pools, Floats, int], Any]
    #: (table, statistics, params, cache) → (N, C) scores, or None outside the table's range.
    #: The cache is for whatever else it wants to keep between calls.
    score: Callable[[Any, ClassStatistics, Params, ByteCache], Floats | None]
    #: (table, statistics, settings, cache) → the (N,) best classes, at whichever of the settings
    #: it can find them sooner than all their scores.
    winners: Callable[[Any, ClassStatistics, Sequence[Params], ByteCache], dict[Params, Ints]] = (
        lambda table, statistics, settings, cache: {}
    )
    #: Whether building takes much longer than scoring one setting directly.
    is_slow_to_build: Callable[[ClassStatistics, Pools], bool] = lambda statistics, pools: False


def fingerprints(vectors: Floats) -> Ints:
    """(C, 2): two numbers for each of (C, D) vectors, which only rounding-level changes keep."""
    projected = vectors @ np.cos(np.outer(np.arange(1, vectors.shape[1] + 1), (1, np.e)))
    return np.rint(projected / (np.abs(projected).max() or 1) * 1e9).astype(np.intp)


def predictive_sources(statistics: ClassStatistics, pools: Pools, params: Params) -> Ints:
    """(C, any): what each predictive is built from: its own rows, its prototype and its members."""
    rho = params.prototype_weight
    columns = [np.where(pools.counts > 0, pools.classes, -1)]
    if rho:
        columns.append(fingerprints(statistics.prototypes.predict(params)))
    if rho < 1 or statistics.form.scatter != "none":
        columns.append(pools.members)
    return np.column_stack(columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class Family:
    """One kind of model. `register` makes it known to the search, the comparison and saving."""

    label: str
    covariance_type: str  # with `ablation`, the values in Params that choose it
    ablation: str | None = None
    form: Form  # the class statistics that it needs
    parameters: tuple[str, ...]  # the fields of Params that it reads
    scorer: Callable[[ClassStatistics, Pools, Params], Scorer]
    #: One row of numbers a class. Classes with equal rows score alike, and the tie rule decides.
    sources: Callable[[ClassStatistics, Pools, Params], Ints] = predictive_sources
    fast_path: FastPath | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)  # settings that it overrides
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # further values to search
    #: The (D,) diagonal of a typical class's inverse covariance. It sets the unit of γ, and the
    #: distance by which unlabelled rows are shared out. Without it, γ is in units of the scores.
    precision: Callable[[ClassStatistics, Params], Floats] | None = None
    is_baseline: bool = False  # whether it is there to be compared with, and has no meta-classes
    needs_shared_space: bool = False  # whether class vectors must come from the rows' encoder
