"""Tasks: the folds of rows that a setting is scored on, which are the test rows or validation.

Any-shot learning scores a task again as each unseen class gets labelled examples, or *shots*.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from ..calibration.scores import LabelledScores, decide
from ..calibration.temperature import fit_temperature
from ..data.dataset import Dataset
from ..data.splits import shot_numbers, validation_tasks
from ..families.registry import family_of
from ..families.scoring import class_scores
from ..metrics import Predictions, Result, mean_result, score_predictions
from ..params import Params, is_corrected, max_neighbors
from ..support.cache import size_in_bytes
from ..support.parallel import blocks
from ..support.types import Components, Progress
from .caches import Caches
from .evaluator import Evaluator

_SETTINGS_AT_ONCE = 24
_GROWTH = 1.5  # The table for K + 1 is at most about this much larger than that for K.


class Task:
    """One or more folds of rows to score. Every score is a mean over the folds."""

    def __init__(self, folds: Sequence[Evaluator]) -> None:
        self.folds = list(folds)
        self.fewest_seen = min(int(fold.data.seen.sum()) for fold in self.folds)
        self.max_neighbors = max_neighbors(self.fewest_seen)

    def nearest_valid(self, params: Params) -> Params:
        """The setting that the folds are scored at: `params`, unless they have too few classes."""
        return params

    def evaluate(self, params: Params) -> Result:
        """U, S, H and A, as means over the folds."""
        params = self.nearest_valid(params)
        return mean_result([fold.evaluate(params) for fold in self.folds])

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order.

        Each fold takes several in a row, so that they can share what it has cached.
        """
        for batch in blocks(len(settings), _SETTINGS_AT_ONCE):
            valid = [self.nearest_valid(params) for params in settings[batch]]
            by_fold = [list(fold.evaluate_each(valid)) for fold in self.folds]
            yield from map(mean_result, zip(*by_fold, strict=True))

    def along(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results along a curve, each as soon as all folds have it."""
        valid = [self.nearest_valid(params) for params in settings]
        by_fold = [fold.evaluate_each(valid) for fold in self.folds]
        return map(mean_result, zip(*by_fold, strict=True))

    def predictions(self, params: Params) -> Predictions:
        """Every fold's answers."""
        params = self.nearest_valid(params)
        return Predictions(tuple(fold.predictions(params) for fold in self.folds))

    def labelled_scores(self, params: Params) -> list[LabelledScores]:
        """Every fold's scores, before any correction."""
        return [fold.labelled_scores(self.nearest_valid(params)) for fold in self.folds]

    def unseen_only(self, params: Params) -> float:
        """U when seen classes do not compete."""
        return float(np.mean([fold.unseen_only(self.nearest_valid(params)) for fold in self.folds]))

    def is_quick(self, params: Params) -> bool:
        """Whether this setting can be scored without first fitting, or building a slow table."""
        return all(fold.is_quick(self.nearest_valid(params)) for fold in self.folds)


class Validation(Task):
    """Folds made of training rows alone. PCA and every statistic are refitted in each."""

    def __init__(
        self, data: Dataset, n_components: Components = "auto", caches: Caches | None = None
    ) -> None:
        caches = caches or Caches()
        super().__init__([Evaluator(task, n_components, caches) for task in validation_tasks(data)])
        self._seen = data.seen

    def nearest_valid(self, params: Params) -> Params:
        """The nearest setting that fits the validation task, which has fewer classes."""
        target = params.target_prior
        if isinstance(target, tuple) and len(target) == len(self._seen):
            params = params.replace(target_prior=tuple(compress(target, self._seen)))
        if params.n_neighbors < self.fewest_seen:
            return params
        return params.replace(n_neighbors=self.fewest_seen - 1)

    def temperature(self, params: Params) -> float:
        """The T at which probabilities are best calibrated: the folds' geometric mean."""
        fitted = [fit_temperature(f.scores, f.labels) for f in self.labelled_scores(params)]
        return float(np.exp(np.mean(np.log(fitted))))


def warm_around(task: Task, params: Params) -> Iterator[None]:
    """Build the tables that the next moves are likely to need, and yield after each.

    They are those of the first fold: at K, if a cold start skipped it, and then at K ± 1.
    """
    evaluator, params = task.folds[0], task.nearest_valid(params)
    if evaluator.awaits_slow_table(params):
        evaluator.table(params)
        yield
    for setting in _neighbours_that_fit(evaluator, params):
        if evaluator.table_key(setting) not in evaluator.caches.fits:
            evaluator.table(setting)
            yield


def _neighbours_that_fit(evaluator: Evaluator, params: Params) -> list[Params]:
    """K + 1 and K − 1, as far as there is room for their tables beside that of K."""
    fits = evaluator.caches.fits
    if "n_neighbors" not in family_of(params).parameters or evaluator.table_key(params) not in fits:
        return []
    room = (fits.budget - size_in_bytes(evaluator.fit(params))) / _GROWTH
    spare_tables = int(room // max(1, size_in_bytes(evaluator.table(params)))) - 1
    most = max_neighbors(int(evaluator.data.seen.sum()))
    around = [k for k in (params.n_neighbors + 1, params.n_neighbors - 1) if 1 <= k <= most]
    return [params.replace(n_neighbors=k) for k in around[: max(0, spare_tables)]]


def shots_curve(task: Task, params: Params, progress: Progress) -> list[Result]:
    """The results at 0, 1, 2… shots, as far as every fold's pool allows."""
    most = min(int(shot_numbers(fold.data).max(initial=0)) for fold in task.folds)
    params, results = task.nearest_valid(params), []
    for shots in range(most + 1):
        by_fold = [
            fold.remember(("shots", params, shots), partial(with_shots, fold, params, shots))
            for fold in task.folds
        ]
        results.append(mean_result(by_fold))
        progress(len(results) / (most + 1))
    return results


def with_shots(evaluator: Evaluator, params: Params, shots: int) -> Result:
    """One fold's result once each unseen class has been given this many labelled test rows.

    Every row that could be a shot is left out of scoring at any number of shots, so results are
    comparable. A class that has shots still counts in U, and no other class's predictive changes.
    """
    data, fit = evaluator.data, evaluator.fit(params)
    numbers = shot_numbers(data)
    scored, given = numbers == 0, (numbers > 0) & (numbers <= shots)
    scores, labels = evaluator.scores(params)[scored], data.test_labels[scored]
    if given.any():
        rows = fit.statistics.space.transform(data.features[data.test_rows[given]])
        statistics = evaluator.statistics(params).with_shots(rows, data.test_labels[given])
        updated = np.unique(data.test_labels[given])
        scores[:, updated] = class_scores(statistics, params, fit.rows[scored], updated)
    predictions = decide(scores)
    if is_corrected(params):
        correction = evaluator.correction_of(scores, labels, params)
        predictions = correction.predict(scores, params.alpha, params.beta)
    return score_predictions(labels, predictions, data.seen)
