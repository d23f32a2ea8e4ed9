"""The two sets of rows that a setting is scored on: the test rows, and the validation task."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ..calibration.scores import LabelledScores
from ..calibration.temperature import fit_temperature
from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..metrics.predictions import FoldPredictions, Predictions
from ..metrics.scores import Result, mean_result
from ..params.fields import Params, max_neighbors
from ..support.parallel import blocks
from ..support.types import Components
from .caches import Caches
from .evaluator import Evaluator

_SETTINGS_AT_ONCE = 24


class Task:
    """One or more folds of rows to score. Every score is a mean over the folds."""

    def __init__(self, folds: Sequence[Evaluator]) -> None:
        self.folds = list(folds)
        self.fewest_seen = min(int(fold.data.seen.sum()) for fold in self.folds)
        self.max_neighbors = max_neighbors(self.fewest_seen)

    def adapted(self, params: Params) -> Params:
        """The setting that the folds are scored at."""
        return params

    def evaluate(self, params: Params) -> Result:
        """U, S, H and A."""
        params = self.adapted(params)
        return mean_result([fold.evaluate(params) for fold in self.folds])

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order.

        Each fold takes several in a row, so that they can share what it has cached.
        """
        for batch in blocks(len(settings), _SETTINGS_AT_ONCE):
            adapted = [self.adapted(params) for params in settings[batch]]
            by_fold = [list(fold.evaluate_each(adapted)) for fold in self.folds]
            yield from map(mean_result, zip(*by_fold, strict=True))

    def along(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The same for someone who is waiting: each result comes as soon as all folds have it."""
        adapted = [self.adapted(params) for params in settings]
        by_fold = [fold.evaluate_each(adapted) for fold in self.folds]
        return map(mean_result, zip(*by_fold, strict=True))

    def predictions(self, params: Params) -> Predictions:
        """Every fold's answers."""
        params = self.adapted(params)
        return Predictions(
            tuple(
                FoldPredictions(fold.data.test_labels, fold.predict(params), fold.data.seen)
                for fold in self.folds
            )
        )

    def labelled_scores(self, params: Params) -> list[LabelledScores]:
        """Every fold's scores, before any correction."""
        return [fold.labelled_scores(self.adapted(params)) for fold in self.folds]

    def unseen_only(self, params: Params) -> float:
        """U when seen classes do not compete."""
        return float(np.mean([fold.unseen_only(self.adapted(params)) for fold in self.folds]))

    def is_quick(self, params: Params) -> bool:
        """Whether this setting can be scored without first fitting, or building a slow table."""
        return all(fold.is_quick(self.adapted(params)) for fold in self.folds)


class Validation(Task):
    """Folds made of training rows alone. PCA and every statistic are refitted in each."""

    def __init__(
        self, data: Dataset, n_components: Components = "auto", caches: Caches | None = None
    ) -> None:
        caches = caches or Caches()
        super().__init__([Evaluator(task, n_components, caches) for task in validation_tasks(data)])
        self._seen = data.seen

    def adapted(self, params: Params) -> Params:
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
