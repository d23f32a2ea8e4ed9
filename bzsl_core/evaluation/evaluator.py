"""One data set's scores at any setting, each stage cached on only what it depends on.

training statistics   PCA dimension, covariance type
distance table        + K, tie rule
distances q           + λ, from m and s
log-likelihoods       + κ0, κ1, ρ
correction terms      + T, target prior
result                + α, β
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ..calibration.cross_fit import CrossFit
from ..calibration.decide import decide
from ..data.dataset import Dataset
from ..families.full import FullDensities
from ..families.registry import class_scores, effective, family_of, with_twins_equal
from ..metrics.scores import Result, score_predictions
from ..model.meta_classes import MetaClasses
from ..model.predictives import form_pools, wishart_prior
from ..model.space import checked_components
from ..model.statistics import ClassStatistics, fit_statistics, in_working_precision
from ..params.fields import Params, is_corrected
from ..solver.move import scores_from_table
from ..solver.resolvent import SCALE_RANGE
from ..solver.spectra import ranks
from ..solver.table import DistanceTable, build_table
from ..support.cache import ByteCache, size_in_bytes
from ..support.types import Components, Floats, Ints

DEFAULT_BUDGET = 1500 * 2**20
_QUICK_TABLE = 2e9  # multiplications
_NEARLY_FULL_RANK = 0.75


class Caches:
    """One memory budget, split so that a sweep's many scores never push a table out."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.scores = ByteCache(min(budget // 8, 128 * 2**20))
        self.results = ByteCache(min(budget // 32, 32 * 2**20))
        self.fits = ByteCache(budget - self.scores.budget - self.results.budget)


@dataclass(frozen=True)
class Fit:
    statistics: ClassStatistics
    rows: Floats  # the test rows in the model's space, in float32 where that is safe and pays


class Evaluator:
    """Holds no state but its caches, so it is cheap to make and safe to share between threads.

    The arrays that it returns are shared with the caches, and read-only.
    """

    def __init__(
        self, data: Dataset, n_components: Components = "auto", caches: Caches | None = None
    ) -> None:
        self.data = data
        self.n_components = checked_components(n_components)
        self.caches = caches or Caches()
        # Private caches need no digest, and hashing a large data set takes a while.
        content = (data.digest, hash(data.feature_names)) if caches else None
        self._identity = (content, self.n_components)

    def evaluate(self, params: Params) -> Result:
        return self.caches.results.get(
            self._result_key(params),
            lambda: score_predictions(self.data.test_labels, self.predict(params), self.data.seen),
        )

    def start_at(self, params: Params) -> None:
        """Have a cold start's scores ready sooner than their table could be.

        Where classes have more rows than dimensions, the table costs about a refit, and scoring
        one setting directly half of that. Only the first call for a data set does anything.
        """

        def score_directly() -> None:
            if self.awaits_slow_table(params) and self._has_large_classes(params):
                key = self.key("scores", effective(params))
                self.caches.scores.get(key, lambda: _read_only(self._score_directly(params)))

        self.caches.results.get(self.key("started"), score_directly)

    def awaits_slow_table(self, params: Params) -> bool:
        """Whether this setting's table is not built, and would take a while."""
        if family_of(params).densities is not FullDensities:
            return False
        fit = self.fit(params)
        work = len(self.data.seen) * fit.rows.size * fit.statistics.dimension
        return work >= _QUICK_TABLE and self.table_key(params) not in self.caches.fits

    def has_result(self, params: Params) -> bool:
        return self._result_key(params) in self.caches.results

    def predict(self, params: Params) -> Ints:
        """(N,) class indices, after the cross-fitted correction if it is on."""
        if is_corrected(params):
            return self.cross_fit(params).predict(self.scores(params), params.alpha, params.beta)
        return decide(self.scores(params))

    def cross_fit(self, params: Params) -> CrossFit:
        calibration = (params.temperature, params.target_prior)
        labels, seen = self.data.test_labels, self.data.seen
        return self.caches.scores.get(
            self.key("correction", effective(params), *calibration),
            lambda: CrossFit.fit(self.scores(params), labels, seen, *calibration),
        )

    def scores(self, params: Params) -> Floats:
        """(N, C) log-likelihoods of the test rows, before any correction."""
        key = self.key("scores", effective(params))
        return self.caches.scores.get(key, lambda: self._score(params))

    def fit(self, params: Params) -> Fit:
        kind = params.covariance_type
        return self.caches.fits.get(self.key("fit", kind), lambda: self._fit(kind))

    def meta_classes(self, params: Params) -> MetaClasses:
        params = effective(params)
        return self.fit(params).statistics.neighbors.meta_classes(params.n_neighbors, params.ties)

    def table_key(self, params: Params) -> Hashable:
        params = effective(params)
        has_table = family_of(params).densities is FullDensities
        return self.key("table", has_table, params.n_neighbors, params.ties)

    def table(
        self, params: Params, pause: Callable[[], None] = lambda: None
    ) -> DistanceTable | None:
        """The table for this K; None if the model has no use for one or it is over budget."""
        if family_of(params).densities is not FullDensities:
            return None
        fit = self.fit(params)

        def build() -> DistanceTable | None:
            pools = form_pools(fit.statistics, effective(params))
            # The table must not push out the statistics that it is used with.
            budget = self.caches.fits.budget - size_in_bytes(fit) - 2**16
            return build_table(fit.statistics, pools, fit.rows, budget, pause)

        return self.caches.fits.get(self.table_key(params), build)

    def key(self, *parts: Hashable) -> Hashable:
        """A cache key for something derived from this data set at this PCA dimension."""
        return (self._identity, *parts)

    def _result_key(self, params: Params) -> Hashable:
        correction = (params.alpha, params.beta, params.temperature, params.target_prior)
        return self.key(effective(params), is_corrected(params) and correction)

    def _fit(self, covariance_type: str) -> Fit:
        data = self.data
        statistics = fit_statistics(
            data.X_train,
            data.train_labels,
            data.attributes.to_numpy(),
            covariance_type,
            self.n_components,
            data.standardize,
            data.feature_names,
        )
        return Fit(
            statistics, in_working_precision(statistics, statistics.space.transform(data.X_test))
        )

    def _has_large_classes(self, params: Params) -> bool:
        statistics = self.fit(params).statistics
        mean_rank = ranks(statistics, form_pools(statistics, effective(params))).mean()
        return bool(mean_rank > _NEARLY_FULL_RANK * statistics.dimension)

    def _score(self, params: Params) -> Floats:
        scores = self._score_from_table(params)
        return _read_only(self._score_directly(params) if scores is None else scores)

    def _score_directly(self, params: Params) -> Floats:
        fit = self.fit(params)
        return class_scores(fit.statistics, params, fit.rows)

    def _score_from_table(self, params: Params) -> Floats | None:
        table = self.table(params)
        if table is None:
            return None
        fit = self.fit(params)
        scale, _ = wishart_prior(params, fit.statistics.dimension)
        if not SCALE_RANGE[0] <= scale <= SCALE_RANGE[1]:
            return None
        key = (self.table_key(params), scale)
        distances = self.caches.scores.get(key, lambda: table.distances(scale))
        scores = scores_from_table(fit.statistics, table, distances, effective(params))
        return with_twins_equal(scores, fit.statistics, params)


def _read_only(scores: Floats) -> Floats:
    scores.flags.writeable = False
    return scores
