"""The Evaluator: one split's scores, answers and results at any setting.

Each stage is cached on only what it depends on:

    feature space             the training rows, the feature transform, the PCA dimension
    class statistics          + the family's form, the attributes
    fast path's table         + K, the tie rule
    scores                    + every other setting that the family reads
    correction terms          + T, the target prior
    predictions and result    + α, β

`Evaluator._route` alone decides how a setting is scored.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..calibration.correction import CrossFit
from ..calibration.scores import LabelledScores, decide
from ..data.dataset import Dataset
from ..families import scoring
from ..families.registry import Setting, resolve
from ..metrics import FoldPredictions, Result, score_predictions
from ..model import fitting
from ..model.meta_classes import MetaClasses, Neighbors
from ..model.space import FeatureSpace, checked_components
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.cache import size_in_bytes
from ..support.parallel import blocks
from ..support.types import Components, Floats, Ints
from .caches import Caches, bytes_needed, content_key, serial_number

Value = TypeVar("Value")
Array = TypeVar("Array", bound=np.ndarray)

_QUICK_TABLE = 2e9  # multiplications
BLOCK_BYTES = 2**27  # of scores
_SETTINGS_AT_ONCE = 50  # as many as a landscape has at one λ


class Route(Enum):
    """A way to score a setting. All give the same answers, but for rounding."""

    BLOCKS = auto()  # directly, a few rows at a time, keeping only each row's best classes
    DIRECT = auto()  # the family's scorer, on all rows
    TABLE = auto()  # every score, from the fast path's table
    SCREEN = auto()  # only each row's best class, from the table


@dataclass(frozen=True)
class FittedSplit:
    """The class statistics of a split's training rows, and its test rows in the model's space."""

    statistics: ClassStatistics
    rows: Floats  # (N, D) in the model's space, in float32 where that is safe and pays


class Evaluator:
    """The scorer of one split: it fits on a data set's training rows, and scores its test rows.

    It holds no state but its caches, so threads can share it. The arrays that it returns are
    shared with the caches, and read-only.

    With `starts_directly`, the first setting at a K does not wait for a slow table. With `within`,
    an evaluator whose training rows hold all of this split's rows, its PCA is used here too.
    """

    def __init__(
        self,
        data: Dataset,
        n_components: Components = "auto",
        caches: Caches | None = None,
        *,
        starts_directly: bool = False,
        within: "Evaluator | None" = None,
    ) -> None:
        self.data = data
        self.n_components = checked_components(n_components)
        self.caches = caches or Caches()
        self._starts_directly, self._within = starts_directly, within
        self._groups = None if data.groups is None else data.groups[data.test_rows]
        features = (serial_number(data.features), data.standardize, within and within._key)
        self._training_key: Hashable = (features, content_key(data.train_rows))
        rest = content_key(data.labels, data.test_rows, data.attributes.to_numpy(), data.name_ranks)
        names = hash((data.feature_names, *self._chosen_members.items()))
        self._key: Hashable = (self._training_key, rest, names, self.n_components)

    def evaluate(self, params: Params) -> Result:
        """The result on the test rows: U, S, H and A."""
        labels, seen = self.data.test_labels, self.data.seen
        return self.caches.results.get(
            self._result_key(resolve(params)),
            lambda: score_predictions(labels, self.predict(params), seen),
        )

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order. Those of one table share their work."""
        for batch in blocks(len(settings), _SETTINGS_AT_ONCE):
            by_table = defaultdict(list)
            for setting in map(resolve, settings[batch]):
                if self._result_key(setting) not in self.caches.results:
                    by_table[setting.table_key].append(setting)
            for together in (group for group in by_table.values() if len(group) > 1):
                if not self._is_too_large(together[0]):
                    self.table(together[0].model)
                self._screen([each for each in together if self._route(each) is Route.SCREEN])
            yield from map(self.evaluate, settings[batch])

    def predict(self, params: Params) -> Ints:
        """(N,) class indices, after the cross-fitted correction if it is on."""
        setting = resolve(params)

        def find() -> Ints:
            if setting.correction:
                return self.cross_fit(params).predict(self.scores(params), *setting.correction[:2])
            route = self._route(setting)
            if route is Route.BLOCKS:
                return self._winners_by_blocks(setting)[0]
            screened = self._screen([setting]) if route is Route.SCREEN else []
            return screened[0] if screened else decide(self.scores(params))

        return self.caches.predictions.get(self._result_key(setting), lambda: _read_only(find()))

    def predictions(self, params: Params) -> FoldPredictions:
        """`predict`, with the rows' labels and groups."""
        data = self.data
        return FoldPredictions(data.test_labels, self.predict(params), data.seen, self._groups)

    def unseen_only(self, params: Params) -> float:
        """U when seen classes do not compete."""
        setting = resolve(params)
        if self._route(setting) is Route.BLOCKS:
            predictions = self._winners_by_blocks(setting)[1]
        else:
            predictions = self._best_unseen(self.scores(params), params)
        return score_predictions(self.data.test_labels, predictions, self.data.seen).unseen

    def cross_fit(self, params: Params) -> CrossFit:
        """The prior correction's terms for each half of the rows."""
        key = ("correction", resolve(params).model, params.temperature, params.target_prior)
        labels = self.data.test_labels
        return self.remember(key, lambda: self.correction_of(self.scores(params), labels, params))

    def correction_of(self, scores: Floats, labels: Ints, params: Params) -> CrossFit:
        """The cross-fitted correction of any (N, C) scores of this split's classes."""
        calibration = (params.temperature, params.target_prior)
        return CrossFit.fit(scores, labels, self.data.seen, *calibration, self._order(params))

    def is_quick(self, params: Params) -> bool:
        """Whether this setting can be scored without first fitting, or building a slow table."""
        setting = resolve(params)
        if self._result_key(setting) in self.caches.results:
            return True
        is_fitted = (self._key, setting.fit_key) in self.caches.fits
        return is_fitted and not self.awaits_slow_table(params)

    def labelled_scores(self, params: Params) -> LabelledScores:
        """`scores`, with the rows' labels and the classes' names."""
        data = self.data
        known = (data.test_labels, data.seen, data.class_names)
        return LabelledScores(self.scores(params), *known, groups=self._groups)

    def scores(self, params: Params) -> Floats:
        """(N, C) scores of the test rows, before any correction."""
        setting = resolve(resolve(params).model)
        return self.remember(("scores", setting.model), lambda: _read_only(self._score(setting)))

    def statistics(self, params: Params) -> ClassStatistics:
        """The class statistics, adapted to the test rows if the setting is transductive."""
        fit, model = self.fit(params), resolve(params).model
        if not model.adapt_steps:
            return fit.statistics
        unlabelled = self.remember(
            ("unlabelled", model),
            lambda: scoring.adapted(fit.statistics, model, fit.rows).unlabelled,
        )
        return fit.statistics.with_unlabelled(unlabelled)

    def fit(self, params: Params) -> FittedSplit:
        """The class statistics of the training rows, and the test rows in their space."""
        setting = resolve(params)
        return self.caches.fits.get((self._key, setting.fit_key), lambda: self._fit(setting))

    def meta_classes(self, params: Params) -> MetaClasses:
        """Every class's meta-class."""
        return scoring.meta_classes_of(self.fit(params).statistics, params)

    def table(self, params: Params) -> Any:
        """The fast path's table for this K; None if there is no fast path or it is over budget."""
        if (fast_path := resolve(params).family.fast_path) is None:
            return None
        fit = self.fit(params)

        def build() -> Any:
            """Build it within a budget that cannot push out the statistics it is used with."""
            budget = self.caches.fits.budget - size_in_bytes(fit) - 2**16
            # Old tables go first, or they and the new one would pass the budget together.
            self.caches.fits.make_room(
                min(budget, bytes_needed(self.data) * fit.rows.itemsize // 4)
            )
            pools = scoring.pools_of(fit.statistics, params)
            return fast_path.build(fit.statistics, pools, fit.rows, budget)

        return self.caches.fits.get(self.table_key(params), build)

    def table_key(self, params: Params) -> Hashable:
        """The key of that table in `caches.fits`."""
        return (self._key, resolve(params).table_key)

    def awaits_slow_table(self, params: Params) -> bool:
        """Whether this setting's table is not built, and would take a while."""
        if resolve(params).family.fast_path is None or self.table_key(params) in self.caches.fits:
            return False
        fit = self.fit(params)
        return len(self.data.seen) * fit.rows.size * fit.statistics.dimension >= _QUICK_TABLE

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Cache something that is derived from this split at this PCA dimension."""
        return self.caches.scores.get((self._key, key), compute)

    def _route(self, setting: Setting) -> Route:
        """The quickest way to a setting's answers."""
        model = setting.model
        if self._is_too_large(setting):
            return Route.BLOCKS
        if self._is_first_at_slow_table(setting) or self.table(model) is None:
            return Route.DIRECT
        has_scores = (self._key, ("scores", model)) in self.caches.scores
        if has_scores or setting.correction or model.unseen_bias or model.adapt_steps:
            return Route.TABLE
        return Route.SCREEN

    def _is_too_large(self, setting: Setting) -> bool:
        """Whether the matrix of all scores is too large to be worth holding."""
        rows = self.fit(setting.model).rows
        size = len(rows) * len(self.data.seen) * rows.itemsize
        return size > max(BLOCK_BYTES, self.caches.moves.budget)

    def _is_first_at_slow_table(self, setting: Setting) -> bool:
        """Whether no other setting has wanted this table, which costs more than scoring one."""
        fast_path, model = setting.family.fast_path, setting.model.replace(unseen_bias=0)
        if not (fast_path and self._starts_directly and self.awaits_slow_table(model)):
            return False
        statistics = self.fit(model).statistics
        is_first = self.caches.results.get((self.table_key(model), "first"), lambda: model) == model
        pools = scoring.pools_of(statistics, model)
        return is_first and fast_path.is_slow_to_build(statistics, pools)

    def _score(self, setting: Setting) -> Floats:
        """(N, C) scores. A table that does not cover the setting leaves it to the scorer."""
        model, fast_path = setting.model, setting.family.fast_path
        statistics = self.statistics(model)
        if model.unseen_bias and not model.adapt_steps:  # A move of γ only adds to known scores.
            unbiased = self.scores(model.replace(unseen_bias=0))
            return scoring.finished(unbiased.copy(order="K"), statistics, model)
        if fast_path and self._route(setting) in (Route.TABLE, Route.SCREEN):
            found = fast_path.score(self.table(model), statistics, model, self.caches.moves)
            if found is not None:
                return scoring.finished(found, statistics, model)
        return scoring.class_scores(statistics, model, self.fit(model).rows)

    def _screen(self, settings: Sequence[Setting]) -> list[Ints]:
        """Cache and return the (N,) best classes at the settings of one table that screen well."""
        if not settings or (fast_path := settings[0].family.fast_path) is None:
            return []
        models, answers = [each.model for each in settings], []
        statistics, table = self.fit(models[0]).statistics, self.table(models[0])
        for model, found in fast_path.winners(table, statistics, models, self.caches.moves).items():
            answers.append(_read_only(scoring.without_twins(found, statistics, model)))
            self.caches.predictions.put(self._result_key(resolve(model)), answers[-1])
        return answers

    def _winners_by_blocks(self, setting: Setting) -> Ints:
        """(2, N): each row's best class, and its best unseen class, from a few rows at a time."""

        def find() -> Ints:
            rows, statistics = self.fit(setting.model).rows, self.statistics(setting.model)
            winners = np.empty((2, len(rows)), np.int32)
            block_rows = max(1, BLOCK_BYTES // (len(self.data.seen) * rows.itemsize))
            for block in blocks(len(rows), block_rows):
                scores = scoring.class_scores(statistics, setting.model, rows[block])
                winners[:, block] = decide(scores), self._best_unseen(scores, setting.model)
            return winners

        return self.remember(("winners", setting.model), find)

    def _best_unseen(self, scores: Floats, params: Params) -> Ints:
        """(N,): each row's best class when the seen classes are out of the running."""
        return decide(scores, np.where(self.data.seen, -np.inf, 0), order=self._order(params))

    def _order(self, params: Params) -> Ints:
        """(C,): the classes in the order in which the tie rule takes them."""
        return np.argsort(self.fit(params).statistics.neighbors.precedence(params.ties))

    @cached_property
    def _chosen_members(self) -> dict[int, tuple[int, ...]]:
        """`data.members` as positions, less the classes that this split lacks or has not seen."""
        data = self.data
        places = {name: c for c, name in enumerate(data.class_names)}
        return {
            places[name]: tuple(places[each] for each in members if data.seen[places[each]])
            for name, members in data.members.items()
            if name in places
        }

    def _result_key(self, setting: Setting) -> Hashable:
        """The cache key of a setting's predictions and result."""
        return (self._key, setting.model, setting.correction)

    def _fit(self, setting: Setting) -> FittedSplit:
        """Fit the class statistics, in a feature space that other families and attributes share."""
        data, form = self.data, setting.family.form
        space, train, test = self._mapped_within(setting) if self._within else self._mapped(setting)
        neighbors = Neighbors(
            data.attributes.to_numpy(), data.seen, 0, data.name_ranks, self._chosen_members
        )
        statistics = fitting.statistics_in(
            space, train, data.train_labels, neighbors, form, data.feature_names
        )
        whitener = statistics.space.whitener
        rows = test if whitener is None else test @ whitener
        return FittedSplit(statistics, fitting.in_working_precision(statistics, rows))

    def _mapped(self, setting: Setting) -> tuple[FeatureSpace, Floats, Floats]:
        """The feature space before whitening, and the training and the test rows in it."""
        data, form, fits = self.data, setting.family.form, self.caches.fits
        transform, n_features = setting.model.feature_transform, data.features.shape[1]
        kept = fitting.dimension_to_keep(data.train_counts, n_features, form, self.n_components)
        space_key = (self._training_key, kept, transform)
        space = fits.get(
            space_key, lambda: fitting.fit_space(data.X_train, kept, data.standardize, transform)
        )
        if form.raw and not data.standardize:
            space = replace(space, center=np.zeros_like(space.center))

        def map_rows() -> tuple[Floats, Floats]:
            return space.transform(data.X_train), space.transform(data.X_test)

        # Projecting on principal axes is slow enough to keep for the next family or attributes.
        rows_key = (space_key, content_key(data.test_rows))
        return space, *(fits.get(rows_key, map_rows) if kept else map_rows())

    def _mapped_within(self, setting: Setting) -> tuple[FeatureSpace, Floats, Floats]:
        """The same, from the leading axes of the wider split's PCA.

        It keeps as many as these training rows allow, since the best s depends on their ratio.
        """
        data, wider, form = self.data, self._within, setting.family.form
        assert wider is not None
        space, rows, _ = wider._mapped(setting)
        n_features = data.features.shape[1]
        kept = fitting.dimension_to_keep(data.train_counts, n_features, form, self.n_components)
        if space.basis is None and kept is not None:  # Only this split has too few rows for all.
            return self._mapped(setting)
        if space.basis is not None:
            space, rows = replace(space, basis=space.basis[:, :kept]), rows[:, :kept]
        places = np.empty(len(data.features), np.intp)
        places[wider.data.train_rows] = np.arange(len(rows))
        return space, rows[places[data.train_rows]], rows[places[data.test_rows]]


def _read_only(array: Array) -> Array:
    """The same array, which callers can no longer change."""
    array.flags.writeable = False
    return array
