"""Download a benchmark from its makers (Xian et al.) into the user's cache."""

import os
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch

from ..support.errors import InputError
from ..support.files import cache_folder, make_folder, reading
from ..support.types import Progress, no_progress
from . import limits
from .xlsa17 import FEATURES_FILE, SPLITS_FILE, read_xlsa17

ORIGIN = "https://datasets.d2.mpi-inf.mpg.de/xian/"

#: Each benchmark's archive, and its folder inside.
DOWNLOADS = {
    **{
        name: ("xlsa17.zip", f"xlsa17/data/{name.upper()}")
        for name in ("awa1", "awa2", "cub", "sun", "apy")
    },
    "flo": ("cvpr18xian.zip", "cvpr18xian/data/FLO"),
}


def installed_folder(name: str) -> Path:
    return cache_folder() / "data" / name


def installed() -> list[str]:
    return [name for name in DOWNLOADS if installed_folder(name).is_dir()]


def fetch(name: str, mirror: str | None = None, progress: Progress = no_progress) -> Path:
    """Install a benchmark, whole or not at all. The archive is kept for the others in it."""
    if name not in DOWNLOADS:
        raise InputError(f"There is no benchmark {name!r}. Choose from: {', '.join(DOWNLOADS)}.")
    if name in installed():
        return installed_folder(name)
    file, inner = DOWNLOADS[name]
    archive = cache_folder() / "archives" / file
    url = f"{(mirror or os.environ.get('BZSL_MIRROR') or ORIGIN).rstrip('/')}/{file}"
    by_hand = (
        f"Try again, set a mirror, or download {ORIGIN}{file} yourself and put it at {archive}."
    )
    is_new = not archive.exists()
    if is_new:
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(_Meter(progress), chunk_size=2**20, timeout=30)
        try:
            pooch.retrieve(url, None, file, archive.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            reason = getattr(error, "response", None)
            detail = type(error).__name__ if reason is None else f"HTTP {reason.status_code}"
            raise InputError(f"Could not download {url} ({detail}). {by_hand}") from error
    try:
        _install(archive, inner, installed_folder(name))
    except (InputError, OSError) as error:
        if is_new:
            archive.unlink()
        raise InputError(f"{error} {by_hand}") from error
    return installed_folder(name)


def _install(archive: Path, inner: str, target: Path) -> None:
    with TemporaryDirectory(dir=make_folder(target.parent)) as staging:
        folder = Path(staging) / target.name
        folder.mkdir()
        with reading(archive, "the benchmark's archive"), zipfile.ZipFile(archive) as opened:
            # Only these two names are written, so no member's path is ever followed.
            for file in (FEATURES_FILE, SPLITS_FILE):
                member = opened.getinfo(f"{inner}/{file}")
                limits.check_archive([member], archive.name)
                with opened.open(member) as source, (folder / file).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
        read_xlsa17(folder / FEATURES_FILE, folder / SPLITS_FILE)
        if not target.exists():
            folder.rename(target)


class _Meter:
    """The part of tqdm's interface that pooch calls, passed on to a Progress."""

    def __init__(self, progress: Progress) -> None:
        self.total = 0
        self._done = 0
        self._progress = progress

    def update(self, count: int) -> None:
        self._done += count
        self._progress(min(1.0, self._done / self.total) if self.total else 0.0)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self._progress(1.0)
