"""Where bzsl keeps files, and how it writes them: whole or not at all, and never over an input."""

import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from .errors import InputError

AnyPath = str | os.PathLike[str]

#: How the small text starts that a clone holds in place of a large file.
LFS_POINTER = b"version https://git-lfs.github.com/spec/"

_REPLACE_ATTEMPTS, _SECONDS_BETWEEN_ATTEMPTS = 20, 0.1


@dataclass
class _FilesInUse:
    """The files that one command has read, and those that it means to write."""

    inputs: list[AnyPath] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)


_in_use: ContextVar[_FilesInUse] = ContextVar("files_in_use")


def cache_folder() -> Path:
    """The folder for downloads and stored results: BZSL_CACHE_DIR, or else the user's cache."""
    return Path(os.environ.get("BZSL_CACHE_DIR") or user_cache_path("bzsl"))


def make_folder(folder: Path) -> Path:
    """Make `folder` and its parents where they are missing, and return it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None
    return folder


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this, no file given to `protect` can be written over. Every command runs in one."""
    token = _in_use.set(_FilesInUse())
    try:
        yield
    finally:
        _in_use.reset(token)


def protect(inputs: Iterable[AnyPath]) -> None:
    """Note files that were read. Fail if `check_writable` was told of one of them as an output."""
    in_use, new = _in_use.get(_FilesInUse()), list(inputs)
    in_use.inputs += new
    for output in in_use.outputs:
        _refuse_input(output, new)


def check_writable(path: Path | None, inputs: Iterable[AnyPath] = ()) -> None:
    """Fail before the work, not after it, if `path` cannot be written or is an input.

    The inputs are those given here, and within `guarding_inputs` also all that are given to
    `protect`, whether before this call or after it. A `path` of None means no output.
    """
    in_use = _in_use.get(_FilesInUse())
    in_use.inputs.extend(inputs)
    if path is None:
        return
    if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112  pathlib can raise.
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    _refuse_input(path, in_use.inputs)
    _refuse_read_only(path)
    in_use.outputs.append(path)


def _refuse_input(path: Path, inputs: Iterable[AnyPath]) -> None:
    """Fail if `path` is one of `inputs` by any name: a link, a hard link, or in another case."""
    for given in inputs:
        with suppress(OSError):  # What does not exist cannot be lost.
            if path.samefile(given):
                raise InputError(f"{path} is an input of this command. Write to another file.")


def _refuse_read_only(path: Path) -> None:
    """Fail if `path` is a read-only file, which a rename would replace all the same."""
    with suppress(OSError):
        if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Write to another file, or make it writable.")


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` only if all goes well.

    A file that is replaced keeps its permissions, and a symbolic link is written through. A pipe
    or device, which must not be replaced, is yielded itself.
    """
    _refuse_input(path, _in_use.get(_FilesInUse()).inputs)
    _refuse_read_only(path)
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".bzsl-{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        if target.exists():
            temporary.touch(0o600)  # The file may be private, so it is while half written too.
        yield temporary
        with suppress(OSError):  # There may be no older file, or no permissions on this disk.
            shutil.copymode(target, temporary)
            if hasattr(os, "chown"):
                os.chown(temporary, -1, target.stat().st_gid)
        _replace(temporary, target)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _replace(source: Path, target: Path) -> None:
    """Rename over a file. Windows refuses while a reader or a virus scanner has it open."""
    for _ in range(_REPLACE_ATTEMPTS):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
    source.replace(target)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises on a damaged file into a message about that file."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Check the path.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty. Save or download it again.")
    try:
        with path.open("rb") as file:
            if file.read(len(LFS_POINTER)) == LFS_POINTER:
                raise InputError(
                    f"{path.name} is a Git LFS pointer, which only stands for the file. Run "
                    "`git lfs pull` in its repository."
                )
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read as {kind} ({str(error)[:200]}). It may be truncated or "
            "in another format: save or download it again."
        ) from error
