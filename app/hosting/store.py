"""Where visitors' work is kept between reloads and restarts, and how much of it.

v1/own/DRAWER/                 on one's own machine
v1/visitors/VISITOR/DRAWER/    on a shared server. VISITOR is a hash of the visitor's cookie.
"""

import os
import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from platformdirs import user_data_path

from bzsl_core import InputError

from .drawer import FORMAT_VERSION, RecordFolder, remove_if_abandoned, short_hash, size_of

MB = 2**20
_DAY_SECONDS = 24 * 3600


def data_folder() -> Path:
    """The folder for kept work: BZSL_DATA_DIR, or else the user's data folder."""
    return Path(os.environ.get("BZSL_DATA_DIR") or user_data_path("bzsl")).absolute()


@dataclass(frozen=True)
class Quota:
    """What a shared server keeps for one visitor and for all, and how long after a last visit."""

    visitor_mb: float = 500
    total_mb: float = 10_000
    days: int = 7


@dataclass(frozen=True)
class UserStore:
    """All that one visitor keeps."""

    store: "Store"
    folder: Path

    def drawer(self, name: str, about: object = None) -> RecordFolder:
        """The drawer of this name. It takes no room until something is put in it."""
        return self._drawer_at(self.folder / short_hash(name), about)

    def drawers(self) -> list[RecordFolder]:
        """Every drawer that holds something."""
        return [self._drawer_at(folder) for folder in sorted(self.folder.glob("[!.]*"))]

    @property
    def size(self) -> int:
        """In bytes."""
        return size_of(self.folder.rglob("*"))

    def _drawer_at(self, folder: Path, about: object = None) -> RecordFolder:
        """A drawer whose writes count against this shelf."""
        return RecordFolder(folder, partial(self.store.room, self.folder), about)


class Store:
    """Without a quota, everyone shares one shelf: the machine is the user's own."""

    def __init__(self, folder: Path, quota: Quota | None) -> None:
        self.folder = folder / f"v{FORMAT_VERSION}" / ("visitors" if quota else "own")
        self.quota = quota
        self._lock = threading.Lock()
        self._reserved: Counter[Path] = Counter()  # for writes in progress
        self._used: dict[Path, int] = {}
        for shelf in self._shelves():
            for leftover in shelf.folder.glob(".*"):
                remove_if_abandoned(leftover)
            for drawer in shelf.drawers():
                drawer.tidy()
            self._used[shelf.folder] = shelf.size
        self._expire()

    def shelf(self, visitor: str) -> UserStore:
        """The shelf of a visitor who has just arrived."""
        if not self.quota:
            return UserStore(self, self.folder)
        self._expire()
        folder = self.folder / short_hash(visitor)
        with suppress(OSError):
            os.utime(folder)
        return UserStore(self, folder)

    @contextmanager
    def room(self, shelf: Path, size: int) -> Iterator[None]:
        """Hold room on a shelf for `size` more bytes while they are written."""
        size = max(size, 0)
        with self._lock:
            self._require_room(shelf, size)
            self._reserved[shelf] += size
        try:
            # Other accounts on the machine have no business with uploads.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            shelf.mkdir(exist_ok=True)
            os.utime(shelf)
            yield
        except OSError as error:
            remedy = f"Free some space in {self.folder}, or set BZSL_DATA_DIR to another folder."
            if self.quota:
                remedy = "Tell whoever runs this server."
            raise InputError(f"Cannot keep your work: {error.strerror}. {remedy}") from None
        finally:
            used = UserStore(self, shelf).size if self.quota else 0
            with self._lock:
                self._reserved -= Counter({shelf: size})
                self._used[shelf] = used

    def _require_room(self, shelf: Path, size: int) -> None:
        """Raise InputError if `size` more bytes would pass either quota."""
        if not self.quota or not size:
            return
        own = self._used.get(shelf, 0) + self._reserved[shelf]
        if own + size > self.quota.visitor_mb * MB:
            raise InputError(
                f"This server keeps {self.quota.visitor_mb:,g} MB for each visitor. You have "
                f"{own / MB:,.1f} MB, and this needs {size / MB:,.1f} MB more. Delete something "
                "under Data, Kept work, or run bzsl on your own machine."
            )
        if sum(self._used.values()) + self._reserved.total() + size > self.quota.total_mb * MB:
            raise InputError(
                f"The {self.quota.total_mb:,g} MB that this server keeps for all its visitors has "
                "no room for this. Delete something under Data, Kept work, or tell whoever runs it."
            )

    def _shelves(self) -> list[UserStore]:
        """Every shelf on the disk."""
        folders = self.folder.glob("*") if self.quota else [self.folder]
        return [UserStore(self, folder) for folder in folders]

    def _expire(self) -> None:
        """Delete the work of visitors who have not been back in time."""
        if not self.quota:
            return
        oldest = time.time() - self.quota.days * _DAY_SECONDS
        for shelf in self._shelves():
            with suppress(OSError):
                if shelf.folder.stat().st_mtime < oldest:
                    shutil.rmtree(shelf.folder)
                    with self._lock:
                        self._used.pop(shelf.folder, None)
