"""One split's scores at any setting, each stage cached on only what it depends on.

feature space         the training rows, the feature transform, the PCA dimension
class statistics      + the family's form, the attributes
fast path's table     + K, the tie rule
scores                + every other setting that the family reads
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..calibration.scores import LabelledScores
from ..data.dataset import Dataset
from ..families import scoring
from ..families.adaptation import adapted
from ..families.registry import effective, family_of, is_transductive, meta_class_size
from ..model import fitting
from ..model.meta_classes import MetaClasses
from ..model.space import checked_components
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.cache import size_in_bytes
from ..support.types import Components, Floats
from .caches import Caches, content_key, serial_number

Value = TypeVar("Value")
Array = TypeVar("Array", bound=np.ndarray)

_QUICK_TABLE = 2e9  # multiplications
BLOCK_BYTES = 2**27  # of scores


@dataclass(frozen=True)
class FittedSplit:
    """What a split's training rows give, and its test rows ready to be scored."""

    statistics: ClassStatistics
    rows: Floats  # (N, D) in the model's space, in float32 where that is safe and pays


class SplitScores:
    """Scores a data set's test rows. It holds no state but its caches, so threads can share it.

    The arrays that it returns are shared with the caches, and read-only.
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

    def labelled_scores(self, params: Params) -> LabelledScores:
        """`scores`, with the rows' labels and the classes' names."""
        data = self.data
        return LabelledScores(self.scores(params), data.test_labels, data.seen, data.class_names)

    def scores(self, params: Params) -> Floats:
        """(N, C) scores of the test rows, before any correction."""
        params = effective(params)
        return self.remember(("scores", params), lambda: read_only(self._score(params)))

    def statistics(self, params: Params) -> ClassStatistics:
        """The class statistics, adapted to the test rows if the setting is transductive."""
        fit = self.fit(params)
        if not is_transductive(params):
            return fit.statistics
        unlabelled = self.remember(
            ("unlabelled", effective(params)),
            lambda: adapted(fit.statistics, params, fit.rows).unlabelled,
        )
        return fit.statistics.with_unlabelled(unlabelled)

    def fit(self, params: Params) -> FittedSplit:
        """What the training rows alone give."""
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
            """The table must not push out the statistics that it is used with."""
            budget = self.caches.fits.budget - size_in_bytes(fit) - 2**16
            pools = scoring.pools_of(fit.statistics, params)
            return fast_path.build(fit.statistics, pools, fit.rows, budget)

        return self.caches.fits.get(self.table_key(params), build)

    def table_key(self, params: Params) -> Hashable:
        """The key of that table in `caches.fits`."""
        meta_classes = (meta_class_size(params), effective(params).ties)
        return (self._fit_key(params), family_of(params).fast_path, meta_classes)

    def start_at(self, params: Params) -> None:
        """Have the first scores at a K ready sooner than their table could be.

        Only the first call for a table does anything, and only where the family says that
        scoring one setting directly is the quicker way.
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
                self.remember(("scores", effective(params)), lambda: read_only(scores))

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

    def _has_scores(self, params: Params) -> bool:
        """Whether `scores` would find this setting's in the cache."""
        return (self._key, ("scores", effective(params))) in self.caches.scores

    def _is_too_large(self, params: Params) -> bool:
        """Whether the matrix of all scores is too large to be worth holding."""
        rows = self.fit(params).rows
        size = len(rows) * len(self.data.seen) * rows.itemsize
        return size > max(BLOCK_BYTES, self.caches.moves.budget)

    def _fit_key(self, params: Params) -> Hashable:
        """What the class statistics depend on."""
        return (self._key, family_of(params).form, effective(params).feature_transform)

    def _fit(self, params: Params) -> FittedSplit:
        """Fit the class statistics, in a feature space that other families and attributes share."""
        data, form = self.data, family_of(params).form
        features, transform = data.X_train, effective(params).feature_transform
        kept = fitting.dimension_to_keep(
            data.train_counts, features.shape[1], form, self.n_components
        )
        space = self.caches.fits.get(
            (self._training_key, kept, transform),
            lambda: fitting.fit_space(features, kept, data.standardize, transform),
        )
        statistics = fitting.statistics_in(
            space, features, data.train_labels, data.attributes.to_numpy(), form, data.feature_names
        )
        rows = statistics.space.transform(data.X_test)
        return FittedSplit(statistics, fitting.in_working_precision(statistics, rows))

    def _score(self, params: Params) -> Floats:
        """From the table if there is one that covers this setting, and else directly."""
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


def read_only(array: Array) -> Array:
    """The same array, which callers can no longer change."""
    array.flags.writeable = False
    return array
