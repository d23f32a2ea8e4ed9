"""The files that a visitor is about to open, and how they are to be read."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bzsl_core.io import DATA_OPTIONS, Preview, Request

from ..hosting.store import plain_name, size_of
from .link import Link, changed
from .sources import Sources

#: The options that decide whether files can be read at all.
READING_KEYS = ("roles", "encoding", "fill_gaps", "encoder")

_ROLES = DATA_OPTIONS["roles"]


class Draft:
    """A data set that is not open yet. It is kept, so a refusal or a reload loses nothing."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._previewed: tuple[Request, Preview] | None = None

    @property
    def name(self) -> str | None:
        """What a link would call it, or None if there is no draft."""
        name = self._state().get("data")
        return name if name and self._sources.has(name) else None

    @property
    def options(self) -> Link:
        """Those of `READING_KEYS` that are set, as a link has them."""
        return {key: text for key, text in self._state().items() if key in READING_KEYS}

    @property
    def files(self) -> tuple[Path, ...]:
        """The uploaded files, if it is an upload."""
        return self._sources.files(self.name) if self.name else ()

    def add_files(self, files: Mapping[str, bytes]) -> None:
        """Add uploads. One with the name of an earlier file takes its place."""
        added = {plain_name(name): content for name, content in files.items()}
        self._use_files({path.name: path.read_bytes() for path in self.files} | added)

    def remove_file(self, name: str) -> None:
        """Take one file out, with the roles that were set in it."""
        rest = {path.name: path.read_bytes() for path in self.files if path.name != name}
        if not rest:
            self.discard()
            return
        self.set_role(name, None)
        self._use_files(rest)

    def use_path(self, text: str) -> None:
        """Make a file or folder on this machine the draft. It is read afresh."""
        self._move_to(self._sources.add_path(text))

    def use(self, link: Link) -> None:
        """Make the data of a link the draft, to be read in another way."""
        self.discard()
        self._save({"data": link["data"]} | _reading_options(self._sources.request(link)))

    def set_option(self, key: str, text: str | None) -> None:
        """Set one of `READING_KEYS`, or with None unset it."""
        self._save(changed(self._state(), {key: text}))

    def set_role(self, part: str, role: str | None) -> None:
        """Set a part's role. The parts inside it go back to the roles that bzsl proposes."""
        pairs = _ROLES.parse(self.options.get("roles", "{}"))
        roles = [pair for pair in pairs if not f"{pair[0]}:".startswith(f"{part}:")]
        if role is not None:
            roles.append((part, role))
        self.set_option("roles", _ROLES.as_text(roles) if roles else None)

    def preview(self) -> Preview:
        """The role of every file, sheet, array and column, and what would refuse them."""
        request = self._sources.request(self._state())
        request = replace(request, encoder=None)  # It plays no part, so a change costs nothing.
        if self._previewed is None or self._previewed[0] != request:
            self._previewed = (request, request.preview())
        return self._previewed[1]

    def discard(self) -> None:
        """End the draft. Its files are deleted, unless they have been opened or were there."""
        self._release()
        self._save({})

    def _use_files(self, files: Mapping[str, bytes]) -> None:
        """Make exactly these files the draft."""
        freed = size_of(self.files) if self._is_disposable() else 0
        self._move_to(self._sources.add_files(files, freed=freed))

    def _move_to(self, name: str) -> None:
        """Go on with other data. If that has been open before, it is read as it was then."""
        self._previewed = None
        if name == self.name:
            return
        drawer = self._sources.drawer(name)
        known = {key: text for key, text in drawer.get("link", {}).items() if key in READING_KEYS}
        options = self.options
        if self.name and not (self.files and self._sources.files(name)):
            options.pop("roles", None)  # They name parts of other files.
        self._release()
        self._save({"data": name} | known | options)

    def _is_disposable(self) -> bool:
        """Whether nothing but the draft needs its data."""
        return self.name is not None and not self._sources.is_in_use(self.name)

    def _release(self) -> None:
        """Delete the draft's data, if nothing else needs it."""
        self._previewed = None
        if self.name and self._is_disposable():
            self._sources.drawer(self.name).delete()

    def _state(self) -> Link:
        """The draft as a link."""
        return self._sources.of_browser("draft", {})

    def _save(self, state: Link) -> None:
        """Keep the draft."""
        self._sources.keep_for_browser("draft", state)


def _reading_options(request: Request) -> Link:
    """A request's reading options that are not at their defaults, as a link has them."""
    values = {key: getattr(request, key) for key in READING_KEYS}
    return {
        key: DATA_OPTIONS[key].as_text(value)
        for key, value in values.items()
        if value != DATA_OPTIONS[key].default
    }
