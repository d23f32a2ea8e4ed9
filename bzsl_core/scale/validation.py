"""Scores of many settings, computed by a cluster's workers."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Validation
from ..metrics.scores import Result, mean_result
from ..params.fields import Params
from ..support.types import Components
from .runners import Runner

#: A PCA dimension, a validation fold (None for the test rows), and settings that share a table.
Batch = tuple[Components, int | None, list[Params]]


class ClusterValidation(Validation):
    """One task for each fold and K, since that is what a distance table serves."""

    def __init__(
        self, runner: Runner, data: Dataset, n_components: Components, caches: Caches
    ) -> None:
        super().__init__(data, n_components, caches)
        self._runner, self._data, self._n_components = runner, data, n_components

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order, from the workers."""
        adapted = map(self.adapted, settings)
        groups = [list(group) for _, group in groupby(adapted, lambda p: p.n_neighbors)]
        folds = range(len(self.folds))
        batches: list[Batch] = [(self._n_components, f, group) for group in groups for f in folds]
        outcomes = self._runner.map(evaluate_batch, self._data, batches)
        for _ in groups:
            yield from map(mean_result, zip(*(next(outcomes) for _ in folds), strict=True))


@cache
def _worker_caches() -> Caches:
    """Those that a worker's tasks share."""
    return Caches()


def evaluate_batch(data: Dataset, batch: Batch) -> list[Result]:
    """One task: the results of some settings on one fold."""
    n_components, fold, settings = batch
    task = data if fold is None else validation_tasks(data)[fold]
    return list(map(Evaluator(task, n_components, _worker_caches()).evaluate, settings))
