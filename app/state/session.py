"""What one visitor has open, and every way of changing it. No Streamlit here."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

from bzsl_core import InputError
from bzsl_core.families import FAMILIES
from bzsl_core.inspection import moved
from bzsl_core.io import Request
from bzsl_core.support import Progress

from ..hosting.host import Host
from ..hosting.jobs import Job
from ..hosting.workspace import Workspace
from .link import (
    DATA_KEYS,
    FORMAT_VERSION,
    SETTING_KEYS,
    Link,
    Setting,
    read_setting,
    setting_link,
    with_options,
)
from .uploads import PREFIX, Uploads


class Session:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.link: Link = {"data": host.served_name}
        self.uploads = Uploads()
        self.problems: list[str] = []  # to show once
        self.kept: dict[str, Any] = {}  # what pages hold that has no place in a link
        self._in_address_bar: Link = {}
        self._edited = False
        self._workspace: Workspace | None = None
        self._jobs: dict[str, Job] = {}

    def follow(self, query: Mapping[str, str]) -> None:
        """Adopt a pasted link or a step back. A change of page empties the query, and a query
        that arrives with an edit is older than it."""
        if query and query != self._in_address_bar and not self._edited:
            self.link = {"data": self.host.served_name, **query}

    def address(self) -> Link:
        """The query to put in the address bar."""
        self._in_address_bar = {"v": str(FORMAT_VERSION)} | self.link
        self._edited = False
        return self._in_address_bar

    def put(self, key: str, value: str | None) -> None:
        self._edited = True
        if value is None:
            self.link.pop(key, None)
        else:
            self.link[key] = value

    def upload(self, files: Mapping[str, bytes]) -> str:
        self.uploads.trim(_upload_keys(self.link))
        return self.uploads.add(files)

    def missing_uploads(self) -> list[str]:
        return [key for key in _upload_keys(self.link) if key not in self.uploads.paths]

    def is_loaded(self) -> bool:
        return self._workspace is not None and self._workspace.request == self._request(self.link)

    def workspace(self) -> Workspace:
        return self._open(self.link)

    def open_data(self, name: str, **options: str) -> None:
        """Start afresh on a data set. If it does not load, the one that was open stays open."""
        self._switch({"data": name, **options})

    def change_data(self, **options: str | None) -> None:
        """Keep the data set and the sliders, under other options."""
        kept = (*DATA_KEYS, *SETTING_KEYS)
        link = {key: self.link[key] for key in kept if key in self.link} | options
        if link.get("origin") == "search":
            link["origin"] = "given"  # The search ran on the data as it was.
        self._switch({key: value for key, value in link.items() if value is not None})

    def _switch(self, link: Link) -> None:
        self._open(link)
        self.link, self._edited = link, True

    def _open(self, link: Link) -> Workspace:
        request = self._request(link)
        # Holding on to it spares a reload when the host's cache has no room for it.
        if self._workspace is None or self._workspace.request != request or link is not self.link:
            self._workspace = self.host.open(request)
            if link["data"] in self.uploads.paths:
                self.uploads.opened[link["data"]] = None
        return self._workspace

    def _request(self, link: Link) -> Request:
        if link.get("v", str(FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError("This link was made by a newer bzsl. Upgrade, or choose a data set.")
        name, offered, own = link["data"], self.host.offered, self.uploads.paths
        if name not in offered and name not in own:
            raise InputError(
                f"The link is for the data set {name[:80]!r}, which this server does not offer. "
                "Start bzsl on that data, or choose another set."
            )
        request = offered.get(name) or Request(own[name])
        tables = [path for key in link.get("tables", "").split(",") for path in own.get(key, ())]
        return with_options(replace(request, tables=(*request.tables, *tables)), link)

    def opening(self) -> Setting:
        params, origin = self.workspace().opening
        return Setting(params, "auto", origin)

    def setting(self) -> Setting:
        setting, problems = read_setting(self.link, self.opening())
        self.problems += problems
        self._write(setting)
        return setting

    def apply(self, setting: Setting) -> None:
        self._edited = True
        self._write(setting)

    def _write(self, setting: Setting) -> None:
        rest = {key: value for key, value in self.link.items() if key not in SETTING_KEYS}
        self.link = rest | setting_link(setting)

    @property
    def on_validation(self) -> bool:
        data = self.workspace().data
        has_no_test = data.seen[data.test_labels].all() and data.seen.sum() > 2
        return self.link.get("rows", "validation" if has_no_test else "test") == "validation"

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

    def job(self, kind: str, subject: Hashable) -> Job | None:
        job = self._jobs.get(kind)
        return job if job and job.subject == subject else None

    def start(self, kind: str, job: Job, work: Callable[[Progress], object]) -> None:
        """A visitor has one job of each kind, so a new one stops the last."""
        if earlier := self._jobs.get(kind):
            self.host.jobs.stop(earlier)
        self.host.jobs.submit(job, work)
        self._jobs[kind] = job


def _upload_keys(link: Link) -> list[str]:
    keys = [link["data"], *link.get("tables", "").split(",")]
    return [key for key in keys if key.startswith(PREFIX)]
