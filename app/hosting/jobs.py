"""Heavy work runs one job at a time, so that sliders stay quick for everyone else."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from bzsl_core import InputError
from bzsl_core.support import Progress

MAX_JOBS = 100


class _StoppedError(Exception):
    """Raised inside a job, through its Progress."""


@dataclass(eq=False)
class Job:
    """`output` is what the work adds to as it goes, so a stopped job keeps what it had."""

    label: str
    subject: Hashable  # what the output is about
    output: Any = None
    share: float = 0.0
    error: str = ""
    stopped: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def progress(self, share: float) -> None:
        if self.stopped:
            raise _StoppedError
        self.share = share


class JobQueue:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="bzsl-job")
        self._lock = threading.Lock()
        self._jobs: list[Job] = []

    def submit(self, job: Job, work: Callable[[Progress], object]) -> None:
        with self._lock:
            if len(self._jobs) >= MAX_JOBS:
                raise InputError(f"{MAX_JOBS} jobs are already waiting. Try again later.")
            self._jobs.append(job)
            self._pool.submit(self._run, job, work)

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            return self._jobs.index(job) if job in self._jobs else 0

    def stop(self, job: Job) -> None:
        """A running job ends at its next step, and a waiting one at once."""
        job.stopped = True
        if self.ahead_of(job):
            self._end(job)

    def stop_all(self) -> None:
        for job in list(self._jobs):
            self.stop(job)

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        try:
            job.progress(0)
            work(job.progress)
        except _StoppedError:
            pass
        except InputError as error:
            job.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("%s failed", job.label)
            job.error = f"{job.label} failed. The server's log has the details."
        finally:
            self._end(job)

    def _end(self, job: Job) -> None:
        with self._lock:
            if job in self._jobs:
                self._jobs.remove(job)
        job.ended.set()
