"""The data that one visitor can name in a link, and where the work on each set is kept.

letters          a set that the server offers to everyone
upload-HASH      uploaded files, by a hash of their content, which is all that a link tells
path-HASH        a file or folder on one's own machine, by a hash of its path
lesson:SPEC      data that a lesson rebuilds
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bzsl_core import Dataset, InputError
from bzsl_core.data import unused
from bzsl_core.encoders import SUGGESTED, is_downloaded
from bzsl_core.io import Request
from bzsl_core.support import Progress, no_progress

from ..hosting.host import Host, Workspace, named_set
from ..hosting.store import Facts, Records, content_hash, plain_name, short_hash
from .link import FORMAT_VERSION, Link

UPLOAD_PREFIX = "upload-"
PATH_PREFIX = "path-"
LESSON_PREFIX = "lesson:"

#: These could bring out what the server was told to ignore, or have it encode everything again.
_REREADING_KEYS = {"roles", "text_column", "encoder", "prefix", "caption", "long_texts"}


@dataclass(frozen=True)
class Kept:
    """One entry in the list of kept work."""

    name: str  # as a link's `data` gives it
    label: str
    records: Records


def upload_name(files: Mapping[str, bytes]) -> str:
    """The name in a link of files with this content."""
    return UPLOAD_PREFIX + content_hash(files)


def uploads_of(link: Mapping[str, str]) -> list[str]:
    """The uploads that a link needs: its data, then its side information."""
    names = [link.get("data", ""), *link.get("tables", "").split(",")]
    return [name for name in names if name.startswith(UPLOAD_PREFIX)]


class Sources:
    """One visitor's data sets. `lesson_data` rebuilds a lesson's data from its SPEC."""

    def __init__(
        self, host: Host, visitor: str, lesson_data: Callable[[str], Dataset] | None = None
    ) -> None:
        self._host = host
        self._lesson_data = lesson_data
        self.owner = host.store.arrive(visitor)
        self.general = self.records("", "Files that belong to no data set")
        self._browsers = self._records("/browsers")
        self.browser = short_hash(visitor)

    def browser_facts(self, kind: str) -> Facts:
        """Rows that are this browser's alone, even on a machine where all share their work."""
        return self._browsers.facts(f"{self.browser} {kind}")

    def kept_link(self, name: str) -> Link | None:
        """The link with which a data set was last left, if it has been open."""
        rows = self.records(name).facts("link").all().values()
        return {key: value for row in rows for key, value in row.items()} if rows else None

    def records(self, name: str, label: str = "") -> Records:
        """Where the work on a data set is kept. The first write lists it under `label`."""
        identity, request = name, self._host.offer(name)
        if request is not None and request != named_set(name):
            # Tomorrow's server may offer other files, or other options, under the same name.
            paths = [str(Path(path).absolute()) for path in (*request.paths, *request.tables)]
            keywords = request.keywords()
            if isinstance(keywords.get("attributes"), list):  # The others are among the paths.
                keywords["attributes"] = keywords["attributes"][0]
            identity = json.dumps([paths, keywords])
        return self._records(identity, {"name": name, "label": label or name})

    def kept(self) -> list[Kept]:
        """Every data set and upload about which something is kept, by label."""
        found = [(each, each.get("about")) for each in self._host.store.subjects(self.owner)]
        entries = [Kept(about["name"], about["label"], each) for each, about in found if about]
        return sorted(entries, key=lambda entry: entry.label.casefold())

    def listed(self) -> dict[str, str]:
        """Labels by name: what the server offers, then what this browser has opened."""
        labels = {name: name for name in self._host.offered}
        for name in self.browser_facts("opened").all():
            if about := self.records(name).get("about"):
                labels[name] = unused(about["label"], labels.values())
        return labels

    def list_as_opened(self, name: str) -> None:
        """Add an upload or a path to this browser's list."""
        opened = self.browser_facts("opened")
        if name.startswith((UPLOAD_PREFIX, PATH_PREFIX)) and not opened.get(name):
            opened.put(name, True)

    def add_files(self, files: Mapping[str, bytes], name: str = "", freed: int = 0) -> str:
        """Keep uploaded files and return their name, which is `name` if a link has given one.

        Files that are kept are never changed, since a data set may be open on them. So the same
        content under other file names is another upload.
        """
        file_names = sorted(map(plain_name, files))
        name = name or upload_name(files)
        if sorted(path.name for path in self.files(name)) not in ([], file_names):
            name += f"-{short_hash(repr(file_names))[:6]}"
        if not self.files(name):
            in_order = sorted(files, key=lambda file: "attr" in file.lower())
            records = self.records(name, " + ".join(map(plain_name, in_order)))
            records.put_files("source", {file: files[file] for file in in_order}, freed)
        return name

    def hand_over(self, old: str, new: str) -> None:
        """Give one upload the work that is kept on another, which then goes."""
        records = self.records(old)
        for key in records.facts("link").all():  # The new one has its own link by now.
            records.facts("link").delete(key)
        self.records(new).copy_from(records)
        if not self._is_side_information(old):
            records.delete()

    def files(self, name: str) -> tuple[Path, ...]:
        """The files of an upload, or none if this visitor does not have it."""
        return self._records(name).files("source")

    def add_path(self, text: str) -> str:
        """Keep the place of a file or folder on this machine, and return its name."""
        self._host.require_local("open paths")
        try:
            path = Path(text).expanduser().resolve(strict=True) if text else None
        except (OSError, ValueError, RuntimeError):
            path = None
        if path is None:
            raise InputError(f"There is no file or folder at {text[:200]!r}. Check the path.")
        name = PATH_PREFIX + short_hash(str(path))[:16]
        self.records(name, path.name or str(path)).put("path", str(path))
        return name

    def has(self, name: str) -> bool:
        """Whether a link of this visitor's can name this data."""
        return self._plain_request(name) is not None

    def is_in_use(self, name: str) -> bool:
        """Whether this data has been open, or a kept link names it as side information."""
        is_open = name in self._host.offered or self.kept_link(name) is not None
        return is_open or self._is_side_information(name)

    def _is_side_information(self, name: str) -> bool:
        tables = (entry.records.facts("link").get("tables", {}) for entry in self.kept())
        return any(name in uploads_of(row) for row in tables)

    def encoders(self, kind: str) -> list[str]:
        """The encoders to offer for "photo" or "text". A visitor gets those that are here."""
        if not self._host.is_local:
            return list(filter(is_downloaded, SUGGESTED[kind]))
        return list(dict.fromkeys([*SUGGESTED[kind], *self._typed_encoders()]))

    def allow_encoder(self, name: str) -> None:
        """Let links name an encoder that the user has typed, which may be a folder."""
        if not self._is_allowed_encoder(name):
            self._host.require_local("name other encoders")
            self._browsers.facts("encoders").put(name, True)

    def request(self, link: Link) -> Request:
        """What to load for a link. A link reaches no file but those that `name` stands for."""
        if link.get("v", "1") not in ("1", str(FORMAT_VERSION)):
            raise InputError("This link was made by a newer bzsl. Upgrade, or choose a data set.")
        name = link["data"]
        request = self._plain_request(name)
        if request is None:
            raise InputError(
                f"The link is for the data set {name[:80]!r}, which this server does not offer. "
                "Start bzsl on that data, or choose another set."
            )
        if name.startswith(LESSON_PREFIX):
            return request
        if self._host.offer(name) and link.keys() & _REREADING_KEYS:
            self._host.require_local("change how the served files are read")
        if encoder := link.get("encoder"):
            if not self._is_allowed_encoder(encoder):
                raise InputError(
                    f"A link cannot choose the encoder {encoder[:80]!r}. Choose one on the Data "
                    "page."
                )
            request = replace(request, encoder=encoder)
        uploads = filter(None, link.get("tables", "").split(","))
        tables = [path for upload in uploads for path in self.files(upload)]
        return replace(request, tables=(*request.tables, *tables)).with_link(link)

    def open(
        self, link: Link, progress: Progress = no_progress, may_download: bool = False
    ) -> Workspace:
        """The loaded data of a link."""
        name, request = link["data"], self.request(link)

        def load() -> Dataset:
            if self._lesson_data and name.startswith(LESSON_PREFIX):
                return self._lesson_data(name.removeprefix(LESSON_PREFIX))
            # What is uploaded may come from anyone, so it may name nothing outside itself.
            confined = name.startswith(UPLOAD_PREFIX)
            return request.load(progress, may_download and self._host.is_local, confined)

        return self._host.open(request, load)

    def shown_path(self, path: object) -> str:
        """A path as this visitor may see it: whole only if it is their own and means something."""
        is_theirs = self._host.is_local and self._host.store.folder not in Path(str(path)).parents
        return str(path) if is_theirs else Path(str(path)).name

    def _records(self, identity: str, about: object = None) -> Records:
        return Records(self._host.store, self.owner, short_hash(identity), about)

    def _is_allowed_encoder(self, name: str) -> bool:
        """Whether a link may name this encoder. No link ever starts its download."""
        suggested = [each for names in SUGGESTED.values() for each in names]
        return name in (*suggested, self._host.served.request.encoder, *self._typed_encoders())

    def _typed_encoders(self) -> list[str]:
        return list(self._browsers.facts("encoders").all())

    def _plain_request(self, name: str) -> Request | None:
        """The request for a data set without a link's options, if there is such a set."""
        if offered := self._host.offer(name):
            return offered
        if name.startswith(LESSON_PREFIX):
            return Request((name,)) if self._lesson_data else None
        if path := self._records(name).get("path"):
            return Request((path,))
        return Request(files) if (files := self.files(name)) else None
