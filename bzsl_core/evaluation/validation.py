"""Scores on the validation task, which holds no test row."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ..calibration.terms import fit_temperature
from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..metrics.scores import Result, mean_result
from ..params.fields import Params, max_neighbors
from ..support.types import Components
from .evaluator import Caches, Evaluator


class Validation:
    """One Evaluator for each fold of classes. PCA and every statistic are refitted in each."""

    def __init__(
        self, data: Dataset, n_components: Components = "auto", caches: Caches | None = None
    ) -> None:
        caches = caches or Caches()
        self.folds = [Evaluator(task, n_components, caches) for task in validation_tasks(data)]
        self._seen = data.seen
        self._fewest_seen = min(int(fold.data.seen.sum()) for fold in self.folds)
        self.max_neighbors = max_neighbors(self._fewest_seen)

    def adapted(self, params: Params) -> Params:
        """The nearest setting that fits the validation task, which has fewer classes."""
        target = params.target_prior
        if isinstance(target, tuple) and len(target) == len(self._seen):
            params = params.replace(target_prior=tuple(compress(target, self._seen)))
        if params.n_neighbors < self._fewest_seen:
            return params
        return params.replace(n_neighbors=self._fewest_seen - 1)

    def evaluate(self, params: Params) -> Result:
        """Each score's mean over the folds."""
        return mean_result([fold.evaluate(self.adapted(params)) for fold in self.folds])

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        return map(self.evaluate, settings)

    def temperature(self, params: Params) -> float:
        """The T at which probabilities are best calibrated on the validation rows."""
        scores = ((fold.scores(self.adapted(params)), fold.data.test_labels) for fold in self.folds)
        return float(np.exp(np.mean([np.log(fit_temperature(*pair)) for pair in scores])))
