"""Jobs: heavy work that runs one piece at a time, so that sliders stay quick for everyone."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from bzsl_core import InputError
from bzsl_core.support import Progress

from .scheduler import SCHEDULER
from .store import Records

MAX_JOBS = 100
_REMEMBERED_VISITORS = 500
_SECONDS_TO_JUDGE_PACE = 2


class _StoppedError(Exception):
    """Raised inside a job, through its Progress."""


@dataclass(frozen=True)
class Codec:
    """How a job's output becomes a JSON value to keep, and how it comes back."""

    to_json: Callable[[Any], Any]
    from_json: Callable[[Any], Any]


@dataclass(eq=False)
class Job:
    """A piece of heavy work. It adds to `output` as it goes, so a stopped job keeps what it had."""

    label: str
    subject: Hashable  # what the output is about
    output: Any = None
    share: float = 0.0
    error: str = ""
    refusal: InputError | None = None  # the cause of `error`, if it was bad input
    warning: str = ""
    stopped: bool = False
    gives_way: bool = False  # whether it starts unasked and can go on later, so others stop it
    ended: threading.Event = field(default_factory=threading.Event)
    _first_step: tuple[float, float] | None = None  # its time and share

    @property
    def finished(self) -> bool:
        """Whether it ran to its end, with no stop and no error."""
        return self.ended.is_set() and not self.stopped and not self.error

    @property
    def seconds_left(self) -> float | None:
        """The time left at the pace since the first step, or None until there is a pace."""
        then, share_then = self._first_step or (0, 1)
        if self.share <= share_then or time.monotonic() < then + _SECONDS_TO_JUDGE_PACE:
            return None
        return (time.monotonic() - then) * (1 - self.share) / (self.share - share_then)

    def progress(self, share: float) -> None:
        """The Progress that the work reports to. It raises once the job is stopped."""
        if self.stopped:
            raise _StoppedError
        if share < self.share or (share > 0 and self._first_step is None):
            self._first_step = (time.monotonic(), share)
        self.share = share


class JobQueue:
    """Runs jobs in turn, and remembers each visitor's, so that a reload finds them again."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="bzsl-job")
        self._lock = threading.Lock()
        self._jobs: list[Job] = []
        self._latest: LRUCache[str, dict[str, Job]] = LRUCache(_REMEMBERED_VISITORS)

    def latest_of(self, visitor: str) -> dict[str, Job]:
        """A visitor's last job of each kind."""
        with self._lock:
            return self._latest.setdefault(visitor, {})

    def submit(self, job: Job, work: Callable[[Progress], object]) -> None:
        """Queue `work`."""
        for other in list(self._jobs):
            if other.gives_way and not job.gives_way:
                self.stop(other)
        with self._lock:
            if len(self._jobs) >= MAX_JOBS:
                raise InputError(f"{MAX_JOBS} jobs are already waiting. Try again later.")
            self._jobs.append(job)
            self._pool.submit(self._run, job, work)

    def ahead_of(self, job: Job) -> int:
        """How many jobs must end before this one starts."""
        with self._lock:
            return self._jobs.index(job) if job in self._jobs else 0

    def stop(self, job: Job) -> None:
        """A running job ends at its next step, and a waiting one at once."""
        if job.ended.is_set():
            return
        job.stopped = True
        if self.ahead_of(job):
            self._end(job)

    def stop_all(self) -> None:
        """Stop every job, so that the server can end."""
        for job in list(self._jobs):
            self.stop(job)

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        """Do the work, and turn whatever it raises into the job's error."""
        try:
            job.progress(0)
            with SCHEDULER.job():
                work(job.progress)
            job.stopped = False  # A Stop that came after the last step stopped nothing.
        except _StoppedError:
            pass
        except InputError as error:
            job.error, job.refusal = str(error), error
        except Exception:
            logging.getLogger(__name__).exception("%s failed", job.label)
            job.error = f"{job.label} failed. The server's log has the details."
        finally:
            self._end(job)

    def _end(self, job: Job) -> None:
        """Take the job out of the queue, and wake those who wait for it."""
        with self._lock:
            if job in self._jobs:
                self._jobs.remove(job)
        job.ended.set()


@dataclass(frozen=True)
class VisitorJobs:
    """One visitor's jobs, at most one of each kind. They outlive the tab that started them.

    `records` gives where finished outputs are kept: that of the open data set.
    """

    queue: JobQueue
    visitor: str
    records: Callable[[], Records]

    def start(
        self, kind: str, job: Job, work: Callable[[Progress], object], keep: Codec | None = None
    ) -> None:
        """Queue `work` in place of the last job of its kind. With `keep`, its result is kept."""
        records = self.records()

        def work_and_keep(progress: Progress) -> None:
            work(progress)
            if keep is None:
                return
            try:
                records.put(_record_name(kind, job.subject), [job.label, keep.to_json(job.output)])
            except InputError as error:
                job.warning = f"{job.label} is finished, but will not outlast the server. {error}"

        self.forget(kind)
        self.queue.submit(job, work_and_keep)
        self.queue.latest_of(self.visitor)[kind] = job

    def latest(self, kind: str) -> Job | None:
        """The last job of this kind that was started, whatever its subject and its state."""
        return self.queue.latest_of(self.visitor).get(kind)

    def last_finished(self, kind: str, subject: Hashable, keep: Codec) -> Job | None:
        """The last job about `subject` that ran to its end, whatever has been started since."""
        job = self.latest(kind)
        if job and job.finished and job.subject == subject:
            return job
        if (kept := self.records().get(_record_name(kind, subject))) is None:
            return None
        label, output = kept
        job = Job(label, subject, keep.from_json(output), share=1.0)
        job.ended.set()
        return job

    def forget(self, kind: str) -> None:
        """Stop the job of this kind, and let go of it."""
        if job := self.queue.latest_of(self.visitor).pop(kind, None):
            self.queue.stop(job)


def _record_name(kind: str, subject: Hashable) -> str:
    return f"job {kind} {subject!r}"
