"""One split's answers at any setting. They are cached on what its scores depend on, and more:

correction terms          + T, the target prior
predictions and result    + α, β
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ..calibration.cross_fit import CrossFit
from ..calibration.decide import decide
from ..families import scoring
from ..families.registry import effective, family_of
from ..metrics.scores import Result, score_predictions
from ..params.fields import Params, is_corrected
from ..support.parallel import blocks
from ..support.types import Floats, Ints
from .split_scores import BLOCK_BYTES, SplitScores, read_only

_SETTINGS_AT_ONCE = 32


class Evaluator(SplitScores):
    """Turns the scores into classes, and those into U, S, H and A."""

    def evaluate(self, params: Params) -> Result:
        """U, S, H and A."""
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
        return self.caches.predictions.get(key, lambda: read_only(self._predict(params)))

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
            params: read_only(scoring.first_of_twins(winners, statistics, params))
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
        """What a result depends on."""
        if not is_corrected(params):
            return (self._key, effective(params))
        correction = (params.alpha, params.beta, params.temperature, params.target_prior)
        return (self._key, effective(params), correction)
