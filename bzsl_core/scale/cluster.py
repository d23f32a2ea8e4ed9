"""Running independent tasks in this process, or on the workers of a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import Any, TypeVar

from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Validation
from ..metrics import Result, mean_result
from ..params import Params
from ..support.errors import InputError
from ..support.parallel import blas_on_all_cores
from ..support.types import Components

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Runner:
    """Runs tasks on the workers of a Dask `client`, or with none in this process."""

    def __init__(self, client: Any = None) -> None:
        self._client, self.is_local = client, client is None
        self._sent: tuple[object, Any] | None = None

    def map(
        self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Sequence[Task]
    ) -> Iterator[Outcome]:
        """work(shared, task) for each task, always in order, so that sums of floats agree."""
        if self.is_local:
            yield from (work(shared, task) for task in tasks)
            return
        held = self._send(shared)
        pending = deque(
            self._client.submit(_on_all_cores, work, held, task, pure=False) for task in tasks
        )
        while pending:
            yield pending.popleft().result()

    def _send(self, shared: object) -> Any:
        """Send a value as a task, which unlike scattered data is restored when workers die."""
        if self._sent is None or self._sent[0] is not shared:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                # Dask would take an argument apart, in search of futures.
                self._sent = shared, self._client.submit(lambda: shared, pure=False)
        return self._sent[1]


def _on_all_cores(work: Callable[[Shared, Task], Outcome], shared: Shared, task: Task) -> Outcome:
    """One task on a worker, with all of that worker's cores."""
    with blas_on_all_cores():
        return work(shared, task)


@contextmanager
def runner_at(address: str | None) -> Iterator[Runner]:
    """The local runner if there is no scheduler's address."""
    if address is None:
        yield Runner()
        return
    try:
        import distributed
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install the extra from bzsl's folder: pip install '.[dask]'"
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from None
        try:
            yield Runner(client)
        except (distributed.KilledWorker, distributed.client.CancelledError) as error:
            raise InputError(
                f"The cluster lost its work ({type(error).__name__}). Check that the scheduler "
                "runs and that workers have enough memory, then run the same command again."
            ) from None


#: A PCA dimension, a validation fold, and settings that share a table.
Batch = tuple[Components, int, list[Params]]


class ClusterValidation(Validation):
    """The validation task on a cluster, with one Dask task for each fold and K."""

    def __init__(
        self, runner: Runner, data: Dataset, n_components: Components, caches: Caches
    ) -> None:
        super().__init__(data, n_components, caches)
        self._runner, self._data, self._n_components = runner, data, n_components

    def evaluate_each(self, settings: Sequence[Params]) -> Iterator[Result]:
        """The results of many settings, in their order, from the workers."""
        valid = map(self.nearest_valid, settings)
        groups = [list(group) for _, group in groupby(valid, lambda p: p.n_neighbors)]
        folds = range(len(self.folds))
        batches: list[Batch] = [(self._n_components, f, group) for group in groups for f in folds]
        outcomes = self._runner.map(evaluate_batch, self._data, batches)
        for _ in groups:
            yield from map(mean_result, zip(*(next(outcomes) for _ in folds), strict=True))


@cache
def _worker_caches() -> Caches:
    """The caches that a worker's tasks share."""
    return Caches()


def evaluate_batch(data: Dataset, batch: Batch) -> list[Result]:
    """One task: the results of some settings on one fold."""
    n_components, fold, settings = batch
    task = validation_tasks(data)[fold]
    return list(map(Evaluator(task, n_components, _worker_caches()).evaluate, settings))
