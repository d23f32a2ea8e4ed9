"""The files that a visitor is about to open, and how they are to be read."""

import filecmp
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path

from bzsl_core.io import DATA_OPTIONS, Request, RoleMap

from ..hosting.store import plain_name
from .link import Link, changed
from .sources import Sources

#: The options that decide whether files can be read at all.
READING_KEYS = ("roles", "encoding", "fill_gaps", "encoder", "prefix", "caption", "long_texts")

_ROLES = DATA_OPTIONS["roles"]


def without_part(roles: Mapping[str, str], part: str) -> dict[str, str]:
    """Roles, without that of a part and those of the parts inside it."""
    return {name: role for name, role in roles.items() if not f"{name}:".startswith(f"{part}:")}


class PendingData:
    """A data set that is not open yet. It is kept, so a refusal or a reload loses nothing."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._previewed: tuple[Request, RoleMap] | None = None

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

    @property
    def roles(self) -> dict[str, str]:
        """The roles that the visitor has set, by the parts' names."""
        return dict(_ROLES.parse(self.options.get("roles", "{}")))

    @property
    def origin(self) -> str | None:
        """The open upload of which these files are another version, if any."""
        origin = self._state().get("origin")
        return origin if origin and origin != self.name and self._sources.has(origin) else None

    @property
    def replaces(self) -> str | None:
        """The upload whose place these files take when they are opened, if any.

        By default a set is replaced if one of its files is kept: all new files under the same
        names may well be another data set.
        """
        if not self.origin:
            return None
        old = self._sources.files(self.origin)
        is_kept = any(filecmp.cmp(a, b, shallow=False) for a in old for b in self.files)
        return self.origin if self._state().get("replaces", str(int(is_kept))) == "1" else None

    def set_replacing(self, is_on: bool) -> None:
        """Say whether these files replace their `origin`."""
        self._save(self._state() | {"replaces": str(int(is_on))})

    def add_files(self, files: Mapping[str, bytes], open_link: Link | None = None) -> None:
        """Add uploads. One with the name of an earlier file takes its place.

        If there is no draft, and the open upload has such a file, its other files are kept too.
        """
        added = {plain_name(name): content for name, content in files.items()}
        if open_link and not self.name:
            held = {path.name for path in self._sources.files(open_link["data"])}
            if added.keys() <= held:
                self.use(open_link)
        replaced = [path.name for path in self.files if path.name in added]
        self._use_files({path.name: path.read_bytes() for path in self.files} | added)
        if replaced and self.roles and self.preview().problem:
            self._drop_outdated_roles(replaced)

    def _drop_outdated_roles(self, files: list[str]) -> None:
        """Drop the roles set in these files: all if that is enough, or else those of no part."""
        roles, parts = self.roles, {part.name for part in self.preview().parts}
        self.set_roles(others := reduce(without_part, files, roles))
        if self.preview().problem:
            self.set_roles({n: role for n, role in roles.items() if n in others or n in parts})

    def remove_file(self, name: str) -> None:
        """Take one file out, with the roles that were set in it."""
        rest = {path.name: path.read_bytes() for path in self.files if path.name != name}
        if not rest:
            self.discard()
            return
        self.set_roles(without_part(self.roles, name))
        self._use_files(rest)

    def use_path(self, text: str) -> None:
        """Make a file or folder on this machine the draft. It is read afresh."""
        self._move_to(self._sources.add_path(text))

    def use(self, link: Link) -> None:
        """Make the data of a link the draft, to be read in another way."""
        self.discard()
        origin = {"origin": link["data"]} if self._sources.files(link["data"]) else {}
        given = self._sources.request(link).keywords().items()
        options = {key: DATA_OPTIONS[key].as_text(v) for key, v in given if key in READING_KEYS}
        self._save({"data": link["data"]} | origin | options)

    def set_option(self, key: str, text: str | None) -> None:
        """Set one of `READING_KEYS`, or with None unset it."""
        self._save(changed(self._state(), {key: text}))

    def set_roles(self, roles: Mapping[str, str]) -> None:
        """Set these roles, and no others."""
        self.set_option("roles", _ROLES.as_text(roles.items()) if roles else None)

    def preview(self) -> RoleMap:
        """The role of every file, sheet, array and column, and any open question."""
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
        freed = self._sources.records(str(self.name)).size if self._is_disposable() else 0
        self._move_to(self._sources.add_files(files, freed=freed))

    def _move_to(self, name: str) -> None:
        """Go on with other data. If that has been open before, it is read as it was then."""
        self._previewed = None
        if name == self.name:
            return
        kept = self._sources.kept_link(name) or {}
        known = {key: text for key, text in kept.items() if key in READING_KEYS}
        options = {key: text for key, text in self._state().items() if key != "data"}
        if self.name and not (self.files and self._sources.files(name)):
            for key in ("roles", "origin", "replaces"):  # They are about other files.
                options.pop(key, None)
        self._release()
        self._save({"data": name} | known | options)

    def _is_disposable(self) -> bool:
        """Whether nothing but the draft needs its data."""
        return self.name is not None and not self._sources.is_in_use(self.name)

    def _release(self) -> None:
        """Delete the draft's data, if nothing else needs it."""
        self._previewed = None
        if self.name and self._is_disposable():
            self._sources.records(self.name).delete()

    def _state(self) -> Link:
        """The draft as a link."""
        return self._sources.browser_facts("draft").get("link", {})

    def _save(self, state: Link) -> None:
        self._sources.browser_facts("draft").put("link", state)
