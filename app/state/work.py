"""A visitor's jobs, which outlive the tab that started them. What they finish can be kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from bzsl_core import InputError
from bzsl_core.support import Progress

from ..hosting.drawer import RecordFolder
from ..hosting.jobs import Codec, Job, JobQueue


@dataclass(frozen=True)
class Work:
    """One visitor's part of the queue: a job of each kind at most."""

    queue: JobQueue
    visitor: str

    def latest(self, kind: str) -> Job | None:
        """The last job of this kind, whatever its subject."""
        return self.queue.latest((self.visitor, kind))

    def forget(self, kind: str) -> None:
        """Stop the job of this kind, and let go of it."""
        self.queue.forget((self.visitor, kind))

    def start(self, kind: str, job: Job, work: Callable[[Progress], object]) -> None:
        """Queue `work`, in place of the last job of this kind."""
        self.queue.submit(job, work, (self.visitor, kind))


def keeping(
    work: Callable[[Progress], object], kind: str, job: Job, codec: Codec, drawer: RecordFolder
) -> Callable[[Progress], None]:
    """`work`, which then puts the job's output in the drawer."""

    def work_and_keep(progress: Progress) -> None:
        work(progress)
        try:
            drawer.put(_name(kind, job.subject), [job.label, codec.to_json(job.output)])
        except InputError as error:
            job.warning = f"{job.label} is finished, but will not outlast the server. {error}"

    return work_and_keep


def kept_job(kind: str, subject: Hashable, codec: Codec, drawer: RecordFolder) -> Job | None:
    """A finished job with the output that `keeping` put in the drawer, if it did."""
    if (kept := drawer.get(_name(kind, subject))) is None:
        return None
    label, output = kept
    job = Job(label, subject, codec.from_json(output), share=1.0)
    job.ended.set()
    return job


def _name(kind: str, subject: Hashable) -> str:
    """The name in a drawer of a job's output."""
    return f"job {kind} {subject!r}"
