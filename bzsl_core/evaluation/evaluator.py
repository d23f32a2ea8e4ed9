"""The Evaluator: one split's scores, answers and results at any setting.

Each stage is cached on only what it depends on:

    feature space             the training rows, the feature transform, the PCA dimension
    class statistics          + the family's form, the attributes
    fast path's table         + K, the tie rule
    scores                    + every other setting that the family reads
    correction terms          + T, the target prior
    predictions and result    + α, β
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..calibration.correction import CrossFit
from ..calibration.scores import LabelledScores, decide
from ..data.dataset import Dataset
from ..families import scoring
from ..families.registry import effective, family_of, is_transductive, meta_class_size
from ..metrics import Result, score_predictions
from ..model import fitting
from ..model.meta_classes import MetaClasses
from ..model.space import checked_components
from ..model.statistics import ClassStatistics
from ..params import Params, is_corrected
from ..support.cache import size_in_bytes
from ..support.parallel import blocks
from ..support.types import Components, Floats, Ints
from .caches import Caches, content_key, serial_number

Value = TypeVar("Value")
Array = TypeVar("Array", bound=np.ndarray)

_QUICK_TABLE = 2e9  # multiplications
BLOCK_BYTES = 2**27  # of scores
_SETTINGS_AT_ONCE = 32


@dataclass(frozen=True)
class FittedSplit:
    """The class statistics of a split's training rows, and its test rows in the model's space."""

    statistics: ClassStatistics
    rows: Floats  # (N, D) in the model's space, in float32 where that is safe and pays


class Evaluator:
    """The scorer of one split: it fits on a data set's training rows, and scores its test rows.

    It holds no state but its caches, so threads can share it. The arrays that it returns are
    shared with the caches, and read-only.
    """

    def __init__(
        self, data: Dataset, n_components: Components = "auto", caches: Caches | None = None
    ) -> None:
        self.data = data
        self.n_components = checked_components(n_components)
        self.caches = caches or Caches()
        features = (serial_number(data.features), data.standardize)
        self._training_key = (features, content_key(data.train_rows))
        rest = content_key(data.labels, data.test_rows, data.attributes.to_numpy())
        self._key = (self._training_key, rest, hash(data.feature_names), self.n_components)

    def evaluate(self, params: Params) -> Result:
        """The result on the test rows: U, S, H and A."""
        labels, seen = self.data.test_labels, self.data.seen
        return self.caches.results.get(
            self._result_key(params), lambda: score_predictions(labels, self.predict(params), seen)
        )

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order. Neighbours on a curve share their work."""
        for batch in blocks(len(settings), _SETTINGS_AT_ONCE):
            by_table = defaultdict(list)
            for params in settings[batch]:
                if self._result_key(params) not in self.caches.results:
                    by_table[self.table_key(params)].append(params)
            for together in by_table.values():
                if len(together) > 1:
                    for params, winners in self._winners_alone(together).items():
                        self.caches.predictions.put(self._result_key(params), winners)
            yield from map(self.evaluate, settings[batch])

    def predict(self, params: Params) -> Ints:
        """(N,) class indices, after the cross-fitted correction if it is on."""
        key = self._result_key(params)
        return self.caches.predictions.get(key, lambda: _read_only(self._predict(params)))

    def unseen_only(self, params: Params) -> float:
        """U when seen classes do not compete."""
        if self._is_too_large(params):
            predictions = self._winners_by_blocks(params)[1]
        else:
            predictions = decide(self.scores(params), self._barring_seen)
        return score_predictions(self.data.test_labels, predictions, self.data.seen).unseen

    def cross_fit(self, params: Params) -> CrossFit:
        """The prior correction's terms for each half of the rows."""
        calibration = (params.temperature, params.target_prior)
        labels, seen = self.data.test_labels, self.data.seen
        return self.remember(
            ("correction", effective(params), *calibration),
            lambda: CrossFit.fit(self.scores(params), labels, seen, *calibration),
        )

    def is_quick(self, params: Params) -> bool:
        """Whether this setting can be scored without first fitting, or building a slow table."""
        if self._result_key(params) in self.caches.results:
            return True
        return self._fit_key(params) in self.caches.fits and not self.awaits_slow_table(params)

    def labelled_scores(self, params: Params) -> LabelledScores:
        """`scores`, with the rows' labels and the classes' names."""
        data = self.data
        return LabelledScores(self.scores(params), data.test_labels, data.seen, data.class_names)

    def scores(self, params: Params) -> Floats:
        """(N, C) scores of the test rows, before any correction."""
        params = effective(params)
        return self.remember(("scores", params), lambda: _read_only(self._score(params)))

    def statistics(self, params: Params) -> ClassStatistics:
        """The class statistics, adapted to the test rows if the setting is transductive."""
        fit = self.fit(params)
        if not is_transductive(params):
            return fit.statistics
        unlabelled = self.remember(
            ("unlabelled", effective(params)),
            lambda: scoring.adapted(fit.statistics, params, fit.rows).unlabelled,
        )
        return fit.statistics.with_unlabelled(unlabelled)

    def fit(self, params: Params) -> FittedSplit:
        """The class statistics of the training rows, and the test rows in their space."""
        return self.caches.fits.get(self._fit_key(params), lambda: self._fit(params))

    def meta_classes(self, params: Params) -> MetaClasses:
        """Every class's meta-class."""
        return scoring.meta_classes_of(self.fit(params).statistics, params)

    def table(self, params: Params) -> Any:
        """The fast path's table for this K; None if there is no fast path or it is over budget."""
        fast_path = family_of(params).fast_path
        if fast_path is None:
            return None
        fit = self.fit(params)

        def build() -> Any:
            """Build it within a budget that cannot push out the statistics it is used with."""
            budget = self.caches.fits.budget - size_in_bytes(fit) - 2**16
            pools = scoring.pools_of(fit.statistics, params)
            return fast_path.build(fit.statistics, pools, fit.rows, budget)

        return self.caches.fits.get(self.table_key(params), build)

    def table_key(self, params: Params) -> Hashable:
        """The key of that table in `caches.fits`."""
        meta_classes = (meta_class_size(params), effective(params).ties)
        return (self._fit_key(params), family_of(params).fast_path, meta_classes)

    def start_at(self, params: Params) -> None:
        """Score the first setting at a K directly, if that is quicker than building its table.

        Only the first call for a table does anything.
        """

        def score_directly() -> None:
            """Put the scores where `scores` will find them."""
            fast_path, fit = family_of(params).fast_path, self.fit(params)
            if (
                fast_path is None
                or self._is_too_large(params)
                or not self.awaits_slow_table(params)
            ):
                return
            if fast_path.is_slow_to_build(fit.statistics, scoring.pools_of(fit.statistics, params)):
                scores = scoring.class_scores(self.statistics(params), params, fit.rows)
                self.remember(("scores", effective(params)), lambda: _read_only(scores))

        self.caches.results.get((self.table_key(params), "started"), score_directly)

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Cache something that is derived from this split at this PCA dimension."""
        return self.caches.scores.get((self._key, key), compute)

    def awaits_slow_table(self, params: Params) -> bool:
        """Whether this setting's table is not built, and would take a while."""
        if family_of(params).fast_path is None:
            return False
        fit = self.fit(params)
        work = len(self.data.seen) * fit.rows.size * fit.statistics.dimension
        return work >= _QUICK_TABLE and self.table_key(params) not in self.caches.fits

    def _predict(self, params: Params) -> Ints:
        """(N,) class indices, by the quickest way that this setting allows."""
        if is_corrected(params):
            return self.cross_fit(params).predict(self.scores(params), params.alpha, params.beta)
        if self._is_too_large(params):
            return self._winners_by_blocks(params)[0]
        winners = self._winners_alone([params])
        return winners.popitem()[1] if winners else decide(self.scores(params))

    def _winners_alone(self, settings: Sequence[Params]) -> dict[Params, Ints]:
        """The (N,) classes at those settings of one table that can do without their scores."""
        first = settings[0]
        fast_path = family_of(first).fast_path
        wanted = [effective(params) for params in settings if self._needs_no_scores(params)]
        if not (wanted and fast_path) or (table := self.table(first)) is None:
            return {}
        statistics = self.fit(first).statistics
        found = fast_path.winners(table, statistics, wanted, self.caches.moves)
        return {
            params: _read_only(scoring.first_of_twins(winners, statistics, params))
            for params, winners in found.items()
        }

    def _needs_no_scores(self, params: Params) -> bool:
        """Whether the fast path's own best classes are the answer, and no scores are at hand."""
        used = effective(params)
        if is_corrected(params) or used.unseen_bias or used.adapt_steps:
            return False
        return not (self._has_scores(params) or self._is_too_large(params))

    def _winners_by_blocks(self, params: Params) -> Ints:
        """(2, N): each row's best class, and its best unseen class, from a few rows at a time."""

        def find() -> Ints:
            """One pass over the scores."""
            rows, statistics = self.fit(params).rows, self.statistics(params)
            winners = np.empty((2, len(rows)), np.int32)
            block_rows = max(1, BLOCK_BYTES // (len(self.data.seen) * rows.itemsize))
            for block in blocks(len(rows), block_rows):
                scores = scoring.class_scores(statistics, params, rows[block])
                winners[:, block] = decide(scores), decide(scores, self._barring_seen)
            return winners

        return self.remember(("winners", effective(params)), find)

    @property
    def _barring_seen(self) -> Floats:
        """(C,): the offsets that take the seen classes out of the running."""
        return np.where(self.data.seen, -np.inf, 0)

    def _result_key(self, params: Params) -> Hashable:
        """The cache key of a setting's predictions and result."""
        if not is_corrected(params):
            return (self._key, effective(params))
        correction = (params.alpha, params.beta, params.temperature, params.target_prior)
        return (self._key, effective(params), correction)

    def _has_scores(self, params: Params) -> bool:
        """Whether `scores` would find this setting's in the cache."""
        return (self._key, ("scores", effective(params))) in self.caches.scores

    def _is_too_large(self, params: Params) -> bool:
        """Whether the matrix of all scores is too large to be worth holding."""
        rows = self.fit(params).rows
        size = len(rows) * len(self.data.seen) * rows.itemsize
        return size > max(BLOCK_BYTES, self.caches.moves.budget)

    def _fit_key(self, params: Params) -> Hashable:
        """The cache key of the class statistics."""
        return (self._key, family_of(params).form, effective(params).feature_transform)

    def _fit(self, params: Params) -> FittedSplit:
        """Fit the class statistics, in a feature space that other families and attributes share."""
        data, form, fits = self.data, family_of(params).form, self.caches.fits
        transform, n_features = effective(params).feature_transform, data.features.shape[1]
        kept = fitting.dimension_to_keep(data.train_counts, n_features, form, self.n_components)
        space = fits.get(
            (self._training_key, kept, transform),
            lambda: fitting.fit_space(data.X_train, kept, data.standardize, transform),
        )
        if form.raw and not data.standardize:
            space = replace(space, center=np.zeros_like(space.center))

        def map_rows() -> tuple[Floats, Floats]:
            """The training and the test rows in that space."""
            return space.transform(data.X_train), space.transform(data.X_test)

        # Projecting on principal axes is slow enough to keep for the next family.
        train, test = fits.get((self._key, kept, transform), map_rows) if kept else map_rows()
        statistics = fitting.statistics_in(
            space, train, data.train_labels, data.attributes.to_numpy(), form, data.feature_names
        )
        whitener = statistics.space.whitener
        rows = test if whitener is None else test @ whitener
        return FittedSplit(statistics, fitting.in_working_precision(statistics, rows))

    def _score(self, params: Params) -> Floats:
        """(N, C) scores: from the table if there is one that covers this setting, else directly."""
        statistics = self.statistics(params)
        if params.unseen_bias and not is_transductive(params):
            scores = self.scores(params.replace(unseen_bias=0))
            return scores + scoring.unseen_bias(statistics, params).astype(scores.dtype)
        fast_path = family_of(params).fast_path
        if fast_path is not None and (table := self.table(params)) is not None:
            found = fast_path.score(table, statistics, params, self.caches.moves)
            if found is not None:
                return scoring.finished(found, statistics, params)
        return scoring.class_scores(statistics, params, self.fit(params).rows)


def _read_only(array: Array) -> Array:
    """The same array, which callers can no longer change."""
    array.flags.writeable = False
    return array
