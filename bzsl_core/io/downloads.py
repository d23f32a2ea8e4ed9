"""Download a data set from its makers into the user's cache."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..support.errors import InputError
from ..support.files import cache_folder, make_folder
from ..support.types import Progress, no_progress
from . import banking77, limits
from .builders import build_data_set
from .propose import Wanted, proposed
from .scan import FEATURES_FILE, SPLITS_FILE

ORIGIN = "https://datasets.d2.mpi-inf.mpg.de/xian/"
RETRIES = 2

#: Each benchmark of Xian et al.: its archive, and its folder inside.
_BENCHMARKS = {
    **{
        name: ("xlsa17.zip", f"xlsa17/data/{name.upper()}")
        for name in ("awa1", "awa2", "cub", "sun", "apy")
    },
    "flo": ("cvpr18xian.zip", "cvpr18xian/data/FLO"),
}
#: The names that `fetch` takes.
DOWNLOADS = (*_BENCHMARKS, "banking77")


def installed_folder(name: str) -> Path:
    """Where a fetched data set is kept."""
    return cache_folder() / "data" / name


def is_installed(name: str) -> bool:
    """Whether this is the name of a data set that has been fetched."""
    return name in DOWNLOADS and installed_folder(name).is_dir()


def installed() -> list[str]:
    """The names of the data sets that have been fetched."""
    return list(filter(is_installed, DOWNLOADS))


def fetch(name: str, mirror: str | None = None, progress: Progress = no_progress) -> Path:
    """Install a data set, whole or not at all, and return its folder.

    `mirror` is the address of a folder that holds the same files as the makers' server. Downloads
    are kept: for the other sets in an archive, and for a second try if unpacking fails.
    """
    if name not in DOWNLOADS:
        raise InputError(f"There is no benchmark {name!r}. Choose from: {', '.join(DOWNLOADS)}.")
    if is_installed(name):
        return installed_folder(name)
    mirror, archives = mirror or os.environ.get("BZSL_MIRROR"), cache_folder() / "archives"
    if name == "banking77":
        for file, checksum in banking77.CHECKSUMS.items():
            _download(banking77.ORIGIN, mirror, archives / name / file, checksum, progress)
        with _staged(installed_folder(name)) as folder:
            banking77.write_tables(archives / name, folder)
    else:
        file, inner = _BENCHMARKS[name]
        is_new = not (archives / file).exists()
        if is_new:
            _download(ORIGIN, mirror, archives / file, None, progress)
        with _staged(installed_folder(name)) as folder:
            _unpack(archives / file, inner, folder, is_new)
    return installed_folder(name)


def _by_hand(origin: str, path: Path) -> str:
    return (
        f"Try again, set a mirror, or download {origin}{path.name} yourself and put it at {path}."
    )


def _download(
    origin: str, mirror: str | None, path: Path, sha256: str | None, progress: Progress
) -> None:
    """Fetch a file unless it is there with the right checksum. A failed transfer is tried again."""
    import pooch

    folder_url = f"{(mirror or origin).rstrip('/')}/"
    pooch.get_logger().setLevel("WARNING")

    def downloader(*arguments: Any) -> None:  # Each try is metered afresh.
        pooch.HTTPDownloader(_Meter(progress), chunk_size=2**20, timeout=30)(*arguments)

    registry = pooch.Pooch(path.parent, folder_url, {path.name: sha256}, retry_if_failed=RETRIES)
    try:
        registry.fetch(path.name, downloader=downloader)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        response = getattr(error, "response", None)
        if response is not None:
            reason = f"HTTP {response.status_code}"
        elif "hash" in str(error):
            reason = "its checksum is not the makers'"
        else:
            reason = getattr(error, "strerror", None) or type(error).__name__
        raise InputError(
            f"Could not download {folder_url}{path.name} ({reason}). {_by_hand(origin, path)}"
        ) from error


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `target` only if all goes well."""
    try:
        for left in make_folder(target.parent).glob(f".{target.name}-*"):
            shutil.rmtree(left, ignore_errors=True)  # A fetch that was killed left it.
        with TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as staging:
            folder = make_folder(Path(staging) / target.name)
            yield folder
            if not target.exists():
                folder.rename(target)
    except OSError as error:
        raise InputError(
            f"Cannot unpack into {target.parent}: {error.strerror or error}. The download is kept: "
            "make room, or set BZSL_CACHE_DIR, and fetch again."
        ) from error


def _unpack(archive: Path, inner: str, folder: Path, is_new: bool) -> None:
    """Copy a benchmark's two files out of its archive. Only a damaged new download is deleted."""
    files = [folder / FEATURES_FILE, folder / SPLITS_FILE]
    try:
        with zipfile.ZipFile(archive) as opened:
            # Only these two names are written, so no member's path is ever followed.
            for file in files:
                member = opened.getinfo(f"{inner}/{file.name}")
                limits.check_archive([member], archive.name)
                with opened.open(member) as source, file.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        if is_new:
            archive.unlink()
        raise InputError(f"{archive.name} is damaged. {_by_hand(ORIGIN, archive)}") from error
    except KeyError:
        raise InputError(
            f"{archive.name} has no folder {inner}. {_by_hand(ORIGIN, archive)}"
        ) from None
    with proposed(files, Wanted()) as parts:
        build_data_set(parts)


@dataclass
class _Meter:
    """The part of tqdm's interface that pooch calls, passed on to a Progress. It counts bytes."""

    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(min(1.0, self.done / self.total) if self.total else 0.0)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress(1.0)
