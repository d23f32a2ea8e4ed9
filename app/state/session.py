"""What one visitor has open, and every way of changing it. No Streamlit here."""

import secrets
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from bzsl_core import Dataset
from bzsl_core.families import FAMILIES
from bzsl_core.params import moved
from bzsl_core.support import Progress

from ..hosting.host import Host
from ..hosting.jobs import Codec, Job
from .draft import READING_KEYS, Draft
from .link import SETTING_KEYS, Setting, pin_links, read_setting, with_pins
from .navigation import Navigation
from .origin import checked_link, verified
from .work import Work, keeping, kept_job

State = TypeVar("State")


class Session(Navigation):
    """One browser tab: its link, and the setting, pins and jobs that go with it.

    `visitor` is the browser's cookie; without one, nothing that is private can be found again.
    `lesson_data` rebuilds the data of a lesson that a link names.
    """

    def __init__(
        self,
        host: Host,
        visitor: str | None = None,
        lesson_data: Callable[[str], Dataset] | None = None,
    ) -> None:
        visitor = visitor or secrets.token_hex(32)
        super().__init__(host, visitor, lesson_data)
        self.work = Work(host.jobs, visitor)
        self.draft = Draft(self.sources)
        self.kept: dict[str, Any] = {}  # what pages hold in memory, until the tab is reloaded
        self._states: dict[type, Any] = {}

    def state(self, kind: type[State]) -> State:
        """This tab's one instance of a class, in which a page remembers things until a reload."""
        if kind not in self._states:
            self._states[kind] = kind()
        return self._states[kind]

    def open_draft(self) -> None:
        """Open the draft: at once, or as a job if it has photos or texts to encode."""
        name, options = self.draft.name, self.draft.options
        if name is None:
            return
        keys = {key: options.get(key) for key in READING_KEYS} | {"data_tab": "overview"}
        if self.draft.preview().examples:
            self.load_in_background(name, **keys)
        else:
            self.open_data(name, **keys)
            self.draft.discard()

    def load_in_background(self, name: str, **keys: str | None) -> None:
        """Start a job that loads what `open_data` would. Only this may download a model."""
        link = self.link_to(name, **keys)
        self.sources.request(link)  # A bad link is refused before it waits in the queue.
        job = Job("Reading and encoding", name, keys)
        self.work.start("load", job, lambda progress: self.sources.open(link, progress, True))

    def finish_loading(self) -> Job | None:
        """Open what has finished loading. Returns the job, though an ended one only once."""
        job = self.work.latest("load")
        if job and job.ended.is_set():
            self.work.forget("load")
            if job.finished:
                self.open_data(str(job.subject), **job.output)
                if self.draft.name == job.subject:
                    self.draft.discard()
        return job

    def opening(self) -> Setting:
        """The setting at which the open data set starts."""
        params, origin = self.workspace().opening
        return Setting(params, "auto", origin)

    def setting(self) -> Setting:
        """The link's setting. The link is put right where it was wrong or left something out."""
        setting, problems = self._read(self.link)
        self.problems += problems
        self._write(setting)
        return setting

    def apply(self, setting: Setting) -> None:
        """Set the sliders. The caller vouches for the origin, on the open data."""
        self._edited = self._is_unkept = True
        self._write(setting)

    def move(self, name: str, value: Any, rows: str | None = None) -> None:
        """Change one setting by hand, while looking at `rows` (by default, the switch's)."""
        setting = self.setting()
        if name == "pca":
            setting = replace(setting, n_components=value)
        else:
            params = moved(setting.params, name, value)
            if (params.covariance_type, params.ablation) not in FAMILIES:
                params = params.replace(ablation=None)
            setting = replace(setting, params=params)
        rows = rows or ("validation" if self.on_validation else "test")
        # What was learned from the test rows is not forgotten by switching to validation.
        saw_test = setting.origin in ("test", "lesson")
        self.apply(replace(setting, origin="test" if saw_test else rows))

    def pins(self) -> list[Setting]:
        """The pinned settings, each with an origin that holds on the open data."""
        return list(dict.fromkeys(self._read(pin)[0] for pin in pin_links(self.link)))

    def set_pins(self, pins: Iterable[Setting]) -> None:
        """Replace the pins."""
        data = self.workspace().data
        self.put("pins", with_pins({}, (checked_link(pin, data) for pin in pins)).get("pins"))

    @property
    def on_validation(self) -> bool:
        """Whether scores are on the validation rows, as they are by default with no unseen test."""
        if self.in_homework:
            return True
        data = self.workspace().data
        has_no_test = data.seen[data.test_labels].all() and data.seen.sum() > 2
        return self.link.get("rows", "validation" if has_no_test else "test") == "validation"

    @property
    def in_homework(self) -> bool:
        """Whether the link sets a homework that has not been handed in."""
        return "homework" in self.link and self.handed_in() is None

    def hand_in(self) -> None:
        """Record the setting as the answer to the link's homework. Only the first counts."""
        if self.in_homework:
            answer = checked_link(self.setting(), self.workspace().data)
            self.saved.put(f"homework {self.link['homework']}", answer)
            self.put("rows", "validation")

    def handed_in(self) -> Setting | None:
        """The answer to the link's homework, if there is one."""
        if "homework" not in self.link:
            return None
        answer = self.saved.get(f"homework {self.link['homework']}")
        return self._read(answer)[0] if answer else None

    def job(self, kind: str, subject: Hashable, keep: Codec | None = None) -> Job | None:
        """The visitor's job of this kind about `subject`, or with `keep` a kept finished one."""
        job = self.work.latest(kind)
        if job and job.subject == subject:
            return job
        return kept_job(kind, subject, keep, self.saved) if keep else None

    def start(
        self, kind: str, job: Job, work: Callable[[Progress], object], keep: Codec | None = None
    ) -> None:
        """Queue a job in place of the last of its kind. With `keep`, what it finishes is kept."""
        if keep:
            work = keeping(work, kind, job, keep, self.saved)
        self.work.start(kind, job, work)

    def _read(self, link: Mapping[str, str]) -> tuple[Setting, list[str]]:
        """A link's setting with a verified origin, and a message for each value left unread."""
        opening = self.opening()
        setting, problems = read_setting(link, opening)
        return verified(setting, link, self.workspace().data, opening), problems

    def _write(self, setting: Setting) -> None:
        """Put a setting in the link."""
        rest = {key: value for key, value in self.link.items() if key not in SETTING_KEYS}
        self.link = rest | checked_link(setting, self.workspace().data)
