"""The link of one browser tab: how it follows the address bar, and moves between data sets."""

from collections.abc import Callable, Mapping

from bzsl_core import Dataset, InputError
from bzsl_core.support import Progress, no_progress

from ..hosting.drawer import RecordFolder
from ..hosting.host import Host
from ..hosting.workspace import Workspace
from .link import (
    DATA_KEYS,
    FORMAT_VERSION,
    SETTING_KEYS,
    Link,
    changed,
    is_about_lessons,
    pin_links,
    with_pins,
)
from .sources import LESSON_PREFIX, Sources, uploads_of


class Navigation:
    """Holds the link, which says all that is on screen, and keeps each data set's last one.

    A link that is followed means what it says, whatever is kept. It replaces the kept one only
    once the visitor changes something, or leaves for other data. Pins go only when removed.
    """

    def __init__(
        self, host: Host, visitor: str, lesson_data: Callable[[str], Dataset] | None = None
    ) -> None:
        self.host = host
        self.sources = Sources(host, visitor, lesson_data)
        self.problems: list[str] = []  # to show once
        self.tab_keys: set[str] = set()  # The open tabs stay open on other data.
        self.link: Link = self.kept_link(host.served_name)
        self.displaced: Link | None = None  # the visitor's own choices, after `open_afresh`
        self._in_address_bar: Link = {}
        self._edited = False  # since the address bar was last written
        self._is_unkept = False  # whether an edit has yet to reach the store
        self._holds_choices = False  # whether a followed link did more than name a data set
        self._workspace: Workspace | None = None

    def follow(self, query: Mapping[str, str]) -> None:
        """Adopt the address bar's query, if it is a pasted link or a step back.

        A change of page empties the query, and one that arrives with an edit is older than it.
        """
        is_first_visit = not (query or self._in_address_bar) and self._is_new(self.link["data"])
        if is_first_visit and self.host.served.data.seen.sum() > 2:
            self.link["rows"] = "validation"  # A newcomer's first moves should not tune on test.
        if not query or query == self._in_address_bar or self._edited:
            return
        link = {"data": self.host.served_name, **query}
        kept_pins = pin_links(self.kept_link(link["data"]))
        self.link = with_pins(link, [*pin_links(link), *kept_pins])
        self._holds_choices = any(key in query for key in (*DATA_KEYS, *SETTING_KEYS))

    def hold(self) -> None:
        """Ignore the next query. It comes with a run that the visitor did not ask for."""
        self._edited = True

    def address(self) -> Link:
        """The query to put in the address bar. What was edited is kept."""
        if self._is_unkept:
            self._keep()
        self._in_address_bar = {"v": str(FORMAT_VERSION)} | self.link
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

    @property
    def saved(self) -> RecordFolder:
        """The drawer of the open data set."""
        name = self.link["data"]
        return self.sources.drawer(name, self._label(name))

    @property
    def saved_everywhere(self) -> RecordFolder:
        """The drawer for what belongs to no data set."""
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
                self.sources.drawer(name).delete()
                raise

    def is_loaded(self) -> bool:
        """Whether `workspace` will return at once."""
        held = self._workspace
        return held is not None and held.request == self.sources.request(self.link)

    def workspace(self, progress: Progress = no_progress) -> Workspace:
        """The link's data. Holding on to it spares a reload when the host's cache has no room."""
        if self._workspace is None or not self.is_loaded():
            self._workspace = self.sources.open(self.link, progress)
        return self._workspace

    def kept_link(self, name: str) -> Link:
        """The link with which a data set was last left, without side information since deleted."""
        link: Link = {"data": name, **self.sources.drawer(name).get("link", {})}
        if not all(map(self.sources.files, uploads_of({"tables": link.get("tables", "")}))):
            link = changed(link, {"tables": None, "attributes": None})
        return link

    def link_to(self, name: str, **keys: str | None) -> Link:
        """The link that takes up a data set where it was left, with `keys` set or removed."""
        own = self.link if name == self.link["data"] else self.kept_link(name)
        # Someone who is keeping their eyes off the test rows is not shown a new set's.
        if self.link.get("rows") == "validation" and self._is_new(name):
            own = own | {"rows": "validation"}
        travelling = {key: value for key, value in self.link.items() if self._travels(key)}
        return changed(own | travelling, keys)

    def open_data(self, name: str, **keys: str | None) -> None:
        """Go back to a data set's own split, setting and pins."""
        link = self.link_to(name, **keys)
        try:
            self.switch(link)
        except InputError as error:
            # Files that have since been edited may no longer suit the kept options.
            plain = changed(link, dict.fromkeys(set(DATA_KEYS) - set(keys)))
            if plain == link:
                raise
            self.switch(plain)
            self.problems.append(f"The data was opened without its kept options. {error}")

    def open_afresh(self, name: str, **keys: str) -> None:
        """Open a data set with its files' own split and its opening setting. Its pins stay."""
        link = self.link_to(name)
        kept = {key: link[key] for key in link if key in ("data", "pins") or self._travels(key)}
        displaced = self.displaced if self.displaced and self.displaced["data"] == name else None
        self.switch(kept | keys)
        was_chosen = link.keys() & DATA_KEYS or link.get("origin") in ("validation", "test")
        self.displaced = link if was_chosen else displaced

    def take_back(self) -> None:
        """Return to the split and setting that `open_afresh` displaced, with the present pins."""
        if self.displaced:
            self.switch(with_pins(self.displaced, pin_links(self.link)))
            self.displaced = None

    def change_data(self, **options: str | None) -> None:
        """Read the open data set under other options, and change nothing else."""
        self.switch(changed(self.link, options))

    def switch(self, link: Link) -> None:
        """Go to a link. If its data does not load, what was open stays open."""
        workspace = self.sources.open(link)
        if self._is_unkept or (self._holds_choices and self._workspace is not None):
            self._keep()
        self.link, self._workspace, self._edited = link, workspace, True
        self._keep()

    def forget(self, drawer: RecordFolder) -> None:
        """Delete a drawer. If the link rests on it, go to the served data."""
        names = [self.link["data"], *uploads_of(self.link)]
        is_open = any(self.sources.drawer(name).folder == drawer.folder for name in names)
        drawer.delete()
        if is_open:
            travelling = {key: value for key, value in self.link.items() if self._travels(key)}
            self.link = self.kept_link(self.host.served_name) | travelling
            self._edited, self._is_unkept, self._holds_choices = True, False, False

    def _is_new(self, name: str) -> bool:
        """Whether no link is kept for this data set."""
        return self.sources.drawer(name).get("link") is None

    def _travels(self, key: str) -> bool:
        """Whether a key goes along to other data, instead of being kept with this set."""
        return is_about_lessons(key) or key in self.tab_keys

    def _label(self, name: str) -> str:
        """What to call a data set that is not in this browser's list."""
        if about := self.sources.drawer(name).get("about"):
            return about["label"]
        if self._workspace and self._workspace.request.paths == (name,):
            return self._workspace.data.name
        return name

    def _keep(self) -> None:
        """Write the link to its data set's drawer. A failure is told, and stops nothing."""
        name, self._is_unkept = self.link["data"], False
        if not self.sources.has(name) or self.missing_uploads():
            return
        own = {k: v for k, v in self.link.items() if k != "data" and not self._travels(k)}
        try:
            self.saved.put("link", own)
            self.sources.list_as_opened(name)
        except InputError as error:
            self.problems.append(f"This view is now kept only in the address bar. {error}")
