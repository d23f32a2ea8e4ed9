"""One visitor's files, in a folder of their own that goes when their session does."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp

from bzsl_core import InputError

PREFIX = "upload-"
_KEPT = 6


class Uploads:
    """Files are known by a hash of their content, which is all that a link says about them."""

    def __init__(self) -> None:
        self._root: TemporaryDirectory[str] | None = None
        self.paths: dict[str, tuple[Path, ...]] = {}
        self.opened: dict[str, None] = {}  # the keys that loaded as data sets, in order

    def add(self, files: Mapping[str, bytes]) -> str:
        self._root = self._root or TemporaryDirectory(prefix="bzsl-")
        folder = Path(mkdtemp(dir=self._root.name))
        # A name comes from the browser, so any folders in it are dropped.
        paths = tuple(folder / PureWindowsPath(name).name for name in files)
        for path, (name, content) in zip(paths, files.items(), strict=True):
            try:
                path.write_bytes(content)
            except (OSError, ValueError):
                shutil.rmtree(folder)
                raise InputError(f"Cannot store {name[:80]!r}. Give it a plainer name.") from None
        digests = sorted(hashlib.sha256(content).digest() for content in files.values())
        key = PREFIX + hashlib.sha256(b"".join(digests)).hexdigest()[:16]
        self._delete_files(key)
        self.paths[key] = tuple(sorted(paths, key=lambda path: "attr" in path.name.lower()))
        return key

    def _delete_files(self, key: str) -> None:
        if paths := self.paths.pop(key, None):
            shutil.rmtree(paths[0].parent, ignore_errors=True)

    def trim(self, in_use: Collection[str]) -> None:
        for key in [key for key in self.paths if key not in in_use][:-_KEPT]:
            self._delete_files(key)
            self.opened.pop(key, None)

    def label(self, key: str) -> str:
        return " + ".join(path.name for path in self.paths[key])
