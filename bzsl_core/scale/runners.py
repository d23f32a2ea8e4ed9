"""Where independent tasks run: in this process, or on Dask's distributed scheduler."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from ..support.errors import InputError
from ..support.parallel import blas_on_all_cores

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Runner:
    """Runs tasks one after another, in this process."""

    is_local = True

    def map(
        self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Sequence[Task]
    ) -> Iterator[Outcome]:
        """work(shared, task) for each task. Outcomes keep the tasks' order on any runner, so
        that sums of floats do too."""
        return (work(shared, task) for task in tasks)


class DaskRunner(Runner):
    """Runs tasks on a cluster's workers."""

    is_local = False

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: tuple[object, Any] | None = None

    def map(
        self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Sequence[Task]
    ) -> Iterator[Outcome]:
        """Submit every task at once, and yield the outcomes in order."""
        held = self._send(shared)
        pending = deque(
            self._client.submit(_on_all_cores, work, held, task, pure=False) for task in tasks
        )
        while pending:
            yield pending.popleft().result()

    def _send(self, shared: object) -> Any:
        """As a task, not by scattering: the scheduler can then restore it when workers die."""
        if self._sent is None or self._sent[0] is not shared:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent = shared, self._client.submit(_Parcel(shared), pure=False)
        return self._sent[1]


def _on_all_cores(work: Callable[[Shared, Task], Outcome], shared: Shared, task: Task) -> Outcome:
    """One task on a worker, with all of that worker's cores."""
    with blas_on_all_cores():
        return work(shared, task)


class _Parcel:
    """Keeps Dask from taking a value apart in search of futures."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __call__(self) -> object:
        return self._value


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
            yield DaskRunner(client)
        except (distributed.KilledWorker, distributed.client.CancelledError) as error:
            raise InputError(
                f"The cluster lost its work ({type(error).__name__}). Check that the scheduler "
                "runs and that workers have enough memory, then run the same command again."
            ) from None
