"""What one browser tab has open, and every way of changing it. No Streamlit here."""

import json
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from bzsl_core import Dataset, InputError
from bzsl_core.families import FAMILIES
from bzsl_core.params import moved
from bzsl_core.support import Progress, no_progress

from ..hosting.host import Host, Workspace
from ..hosting.jobs import Job, VisitorJobs
from ..hosting.store import Records
from .changed_data import with_same_unseen, with_suiting_options
from .draft import READING_KEYS, PendingData
from .link import (
    DATA_KEYS,
    FORMAT_VERSION,
    SETTING_KEYS,
    Link,
    Setting,
    changed,
    checked_link,
    is_about_lessons,
    link_rows,
    pin_links,
    read_setting,
    verified,
)
from .migration import is_old, upgraded_link, upgraded_setting
from .sources import LESSON_PREFIX, Sources, uploads_of

Value = TypeVar("Value")


class Session:
    """One browser tab: its link, which says all that is on screen, and what goes with that link.

    Each data set's last link is kept. A link that is followed means what it says, whatever is
    kept, and replaces the kept one only once the visitor changes something or leaves for other
    data. A tab writes only the keys that it has changed, and each pin is a row of its own, so an
    older tab erases none of a newer one's work.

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
        self.host = host
        self.sources = Sources(host, visitor, lesson_data)
        self.problems: list[str] = []  # to show once
        self.tab_keys: set[str] = set()  # The open tabs stay open on other data.
        self.link: Link = self.kept_link(host.served_name)
        self._kept_rows = self._link_rows_in_store()  # as this tab last saw them
        self._linked_pins: list[Link] = []  # those of a followed link, until they are kept
        self._in_address_bar: Link = {}
        self._edited = False  # since the address bar was last written
        self._is_unkept = False  # whether an edit has yet to reach the store
        self._holds_choices = False  # whether a followed link did more than name a data set
        self._workspace: Workspace | None = None
        self._states: dict[type, Any] = {}
        self._remembered: dict[str, tuple[object, Any]] = {}
        self.jobs = VisitorJobs(host.jobs, visitor, lambda: self.saved)
        self.draft = PendingData(self.sources)

    # What pages hold in memory, until the tab is reloaded

    def state(self, kind: type[Value]) -> Value:
        """This tab's one instance of a class, in which a page remembers things between runs."""
        if kind not in self._states:
            self._states[kind] = kind()
        return self._states[kind]

    def remembered(self, name: str, inputs: object, compute: Callable[[], Value]) -> Value:
        """The last result of this name, which is computed again only when `inputs` change."""
        if name not in self._remembered or self._remembered[name][0] != inputs:
            self._remembered[name] = (inputs, compute())
        return self._remembered[name][1]

    # The address bar

    def follow(self, query: Mapping[str, str]) -> None:
        """Adopt the address bar's query, if it is a pasted link or a step back.

        A change of page empties the query, and one that arrives with an edit is older than it.
        """
        if not query or query == self._in_address_bar or self._edited:
            return
        version = {"v": "1"} if is_old(query) else {}
        self.link = {"data": self.host.served_name, **changed(query, {"pins": None})} | version
        if self.link.get("v") == str(FORMAT_VERSION):
            del self.link["v"]
        self._kept_rows = self._link_rows_in_store()
        self._linked_pins = [pin | version for pin in pin_links(query)]
        self._holds_choices = any(key in query for key in (*DATA_KEYS, *SETTING_KEYS, "pins"))

    def hold(self) -> None:
        """Ignore the next query. It comes with a run that the visitor did not ask for."""
        self._edited = True

    def address(self) -> Link:
        """The query to put in the address bar. What was edited is kept."""
        if self._is_unkept:
            self._keep()
        self._in_address_bar = {"v": str(FORMAT_VERSION)} | self.link
        if pins := self._pin_links():
            self._in_address_bar["pins"] = json.dumps(pins, separators=(",", ":"))
        self._edited = False
        return self._in_address_bar

    def put(self, key: str, value: str | None) -> None:
        """Set one key of the link, or with None remove it."""
        self._edited = True
        self._is_unkept |= not self._travels(key)
        if value is None:
            self.link.pop(key, None)
        else:
            self.link[key] = value

    # The open data set

    @property
    def saved(self) -> Records:
        """The kept records of the open data set."""
        name = self.link["data"]
        return self.sources.records(name, self._label(name))

    @property
    def saved_everywhere(self) -> Records:
        """The kept records that belong to no data set."""
        return self.sources.general

    @property
    def lesson_spec(self) -> str | None:
        """What `lessons.lesson_data` rebuilds the open data from, if it is a lesson's."""
        name = self.link["data"]
        return name.removeprefix(LESSON_PREFIX) if name.startswith(LESSON_PREFIX) else None

    def data_sets(self) -> dict[str, str]:
        """The label of each data set to choose from, by name. The link's own is always there."""
        labels, name = self.sources.listed(), self.link["data"]
        if name not in labels:
            labels[name] = self._label(name) if self.sources.has(name) else "Choose a data set"
        return labels

    def missing_uploads(self) -> list[str]:
        """The uploads that the link names and this visitor does not have."""
        return [name for name in uploads_of(self.link) if not self.sources.files(name)]

    def supply(self, name: str, files: Mapping[str, bytes]) -> None:
        """Give the link one of its missing uploads. If it then fails to load, ask again."""
        self.sources.add_files(files, name)
        if not self.missing_uploads():
            try:
                self.switch(self.link)
            except InputError:
                self.sources.records(name).delete()
                raise

    def is_loaded(self) -> bool:
        """Whether `workspace` will return at once."""
        held = self._workspace
        is_held = held is not None and held.request == self.sources.request(self.link)
        return is_held and not is_old(self.link)

    def workspace(self, progress: Progress = no_progress) -> Workspace:
        """The link's data. Holding on to it spares a reload when the host's cache has no room."""
        if self._workspace is None or not self.is_loaded():
            self.link, self._workspace = self._load(self.link, progress)
        return self._workspace

    def _load(self, link: Link, progress: Progress = no_progress) -> tuple[Link, Workspace]:
        """A link in today's version, and its data."""
        load = partial(self.sources.open, progress=progress)
        if is_old(link):
            link = upgraded_link(link, load, self.sources.records(link["data"]))
        return link, load(link)

    def kept_link(self, name: str) -> Link:
        """The link with which a data set was last left, without side information since deleted."""
        link: Link = {"data": name, **(self.sources.kept_link(name) or {})}
        if not all(map(self.sources.files, uploads_of({"tables": link.get("tables", "")}))):
            link = changed(link, {"tables": None, "attributes": None})
        return link

    def link_to(self, name: str, /, **keys: str | None) -> Link:
        """The link that takes up a data set where it was left, with `keys` set or removed."""
        own = self.link if name == self.link["data"] else self.kept_link(name)
        travelling = {key: value for key, value in self.link.items() if self._travels(key)}
        return changed(own | travelling, keys)

    def open_data(self, name: str, **keys: str | None) -> None:
        """Go back to a data set's own split, setting and pins."""
        self._open(self.link_to(name, **keys), keys)

    def _open(self, link: Link, keys: Iterable[str]) -> None:
        """Go to a kept link, without those of its data options but `keys` that no longer suit."""
        try:
            self.switch(link)
        except InputError as error:
            doubtful = [key for key in DATA_KEYS if key in link and key not in keys]
            self.switch(with_suiting_options(link, doubtful, self.sources.open))
            self.problems.append(f"What no longer suits the data was left out. {error}")

    def open_afresh(self, name: str | None, **keys: str) -> None:
        """Make room for an example: a data set's own split and opening setting, with its pins.

        With None, the open data set stays as it is split. The visitor's own choices are kept for
        `take_back`.
        """
        link = self.link_to(name) if name else self._load(self.link)[0]
        staying = ["data", "edits", *(["rows", *DATA_KEYS] if name is None else [])]
        fresh = {key: link[key] for key in link if key in staying or self._travels(key)}
        self.switch(fresh | keys)
        setting = read_setting(link, self.opening())[0]
        # While an offer stands, the setting is an earlier example's unless it was moved since.
        is_own = setting.origin in ("validation", "test") or not (
            self.saved.get("displaced") or setting.origin == "lesson" or setting == self.opening()
        )
        if is_own or link.keys() & DATA_KEYS - fresh.keys():
            self.saved.put("displaced", link)

    @property
    def can_take_back(self) -> bool:
        """Whether an example stands in place of the visitor's own choices on the open data."""
        own, keys = self.saved.get("displaced"), (*DATA_KEYS, *SETTING_KEYS)
        return own is not None and any(own.get(key) != self.link.get(key) for key in keys)

    def take_back(self) -> None:
        """Return to the split and setting that `open_afresh` displaced."""
        if own := self.saved.get("displaced"):
            self.switch(own | {"data": self.link["data"]})
            self.keep_example()

    def keep_example(self) -> None:
        """Let go of what `open_afresh` displaced."""
        self.saved.remove("displaced")

    def change_data(self, **options: str | None) -> None:
        """Read the open data set under other options, and change nothing else."""
        self.switch(changed(self.link, options))

    def switch(self, link: Link) -> None:
        """Go to a link. If its data does not load, what was open stays open."""
        link, workspace = self._load(link)
        if self._is_unkept or (self._holds_choices and self._workspace is not None):
            self._keep()
        self._go_to(link)
        self._workspace = workspace
        self._keep()

    def _go_to(self, link: Link) -> None:
        is_other_data, self.link, self._edited = link["data"] != self.link["data"], link, True
        if is_other_data:
            self._kept_rows, self._linked_pins = self._link_rows_in_store(), []

    def forget(self, records: Records) -> None:
        """Delete kept records. If the link rests on them, go to the served data."""
        names = [self.link["data"], *uploads_of(self.link)]
        is_open = any(self.sources.records(name) == records for name in names)
        records.delete()
        if is_open:
            travelling = {key: value for key, value in self.link.items() if self._travels(key)}
            self._kept_rows, self._linked_pins = {}, []
            self._go_to(self.kept_link(self.host.served_name) | travelling)
            self._is_unkept = self._holds_choices = False

    def open_draft(self) -> None:
        """Open the draft: at once, or as a job if it has photos or texts to encode."""
        name, options = self.draft.name, self.draft.options
        if name is None:
            return
        keys = {key: options.get(key) for key in READING_KEYS} | {"data_tab": "overview"}
        if self.draft.preview().examples:
            self.load_in_background(name, **keys)
        else:
            self._open_pending(name, keys)

    def _open_pending(self, name: str, keys: dict[str, str | None]) -> None:
        """Open the draft. If it replaces files of a data set, it takes that set's place."""
        old = self.draft.replaces
        # Files that have been open before have work of their own, so then both sets stay.
        if old and self.sources.kept_link(name) is None:
            link, before = self._load(self.link_to(old))
            successor = changed(link, keys | {"data": name})
            with suppress(InputError):  # `_open` finds the option that is to blame.
                successor = with_same_unseen(successor, before.data, self.sources.open)
            self._open(successor, keys)
            self.sources.hand_over(old, name)
        else:
            self.open_data(name, **keys)
        self.draft.discard()

    def load_in_background(self, name: str, **keys: str | None) -> None:
        """Start a job that loads what `open_data` would. Only this may download a model."""
        link = self.link_to(name, **keys | {"unseen": None})  # They may name a class that has gone.
        self.sources.request(link)  # A bad link is refused before it waits in the queue.
        job = Job("Reading and encoding", name, keys)
        self.jobs.start("load", job, lambda progress: self.sources.open(link, progress, True))

    def finish_loading(self) -> Job | None:
        """Open what has finished loading. Returns the job, though an ended one only once."""
        job = self.jobs.latest("load")
        if job and job.ended.is_set():
            self.jobs.forget("load")
            if job.finished and self.draft.name == job.subject:
                self._open_pending(str(job.subject), job.output)
            elif job.finished:
                name, keys = str(job.subject), job.output
                link = self.link_to(name, **keys)
                if "new_classes" in keys and name == self.link["data"]:
                    link = with_same_unseen(link, self.workspace().data, self.sources.open)
                self._open(link, keys)
        return job

    # The setting

    def opening(self) -> Setting:
        """The setting at which the open data set starts."""
        params, origin = self.workspace().opening
        return Setting(params, "auto", origin)

    def setting(self) -> Setting:
        """The link's setting. The link is put right where it was wrong or left something out."""
        self.workspace()  # This brings an old link up to date.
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

    @property
    def on_validation(self) -> bool:
        """Whether scores are on the validation rows, as they are by default where there are any."""
        default = "validation" if self.workspace().data.seen.sum() > 2 else "test"
        return self.link.get("rows", default) == "validation"

    # Pins

    def pins(self) -> list[Setting]:
        """The pinned settings, each with an origin that holds on the open data."""
        return list(dict.fromkeys(self._read(pin)[0] for pin in self._pin_links()))

    def removed_pins(self) -> list[Setting]:
        """Those that `pin` would bring back, the last removed last."""
        removed, pins = self.saved.facts("pins").removed().values(), self.pins()
        return [pin for pin in dict.fromkeys(self._read(p)[0] for p in removed) if pin not in pins]

    def pin(self, setting: Setting) -> None:
        """Pin a setting. One that was removed returns to its place."""
        pins, link = self.saved.facts("pins"), checked_link(setting, self.workspace().data)
        pins.put(next(iter(self._pin_keys(setting)), json.dumps(link)), link)

    def unpin(self, setting: Setting) -> None:
        """Remove a pin, if it is there."""
        for key in self._pin_keys(setting):
            self.saved.facts("pins").remove(key)

    def _pin_links(self) -> list[Link]:
        kept = list(self.saved.facts("pins").all().values())
        return kept + [pin for pin in self._linked_pins if pin not in kept]

    def _pin_keys(self, setting: Setting) -> list[str]:
        """The keys of the rows that hold this setting, once a followed link's pins are kept."""
        self._keep()
        self._edited, pins = True, self.saved.facts("pins")
        rows = pins.all() | pins.removed()
        return [key for key, pin in rows.items() if self._read(pin)[0] == setting]

    # Reading and keeping the link

    def _read(self, link: Link) -> tuple[Setting, list[str]]:
        """A link's setting with a verified origin, and a message for each value left unread."""
        opening = self.opening()
        if is_old(link):
            link = upgraded_setting(link, self.workspace())
        setting, problems = read_setting(link, opening)
        return verified(setting, link, self.workspace().data, opening), problems

    def _write(self, setting: Setting) -> None:
        keys = checked_link(setting, self.workspace().data)
        self.link = changed(self.link, dict.fromkeys(SETTING_KEYS)) | keys

    def _link_rows_in_store(self) -> dict[str, Link]:
        return self.sources.records(self.link["data"]).facts("link").all()

    def _travels(self, key: str) -> bool:
        """Whether a key goes along to other data, instead of being kept with this set."""
        return is_about_lessons(key) or key in self.tab_keys

    def _label(self, name: str) -> str:
        """What to call a data set that is not in this browser's list."""
        if about := self.sources.records(name).get("about"):
            return about["label"]
        if self._workspace and self._workspace.request.paths == (name,):
            return self._workspace.data.name
        return name

    def _keep(self) -> None:
        """Write what this tab has changed in the link. A failure is told, and stops nothing."""
        name, self._is_unkept = self.link["data"], False
        if not self.sources.has(name) or self.missing_uploads():
            return
        own = {k: v for k, v in self.link.items() if k != "data" and not self._travels(k)}
        rows, saved = link_rows(own), self.saved
        try:
            with saved.transaction():
                for key in self._kept_rows.keys() - rows.keys():
                    saved.facts("link").delete(key)
                for key, row in rows.items():
                    if row != self._kept_rows.get(key):
                        saved.facts("link").put(key, row)
                for pin in self._linked_pins:
                    if pin not in saved.facts("pins").all().values():
                        saved.facts("pins").put(json.dumps(pin), pin)
                self.sources.list_as_opened(name)
            self._kept_rows, self._linked_pins = rows, []
        except InputError as error:
            self.problems.append(f"This view is now kept only in the address bar. {error}")
