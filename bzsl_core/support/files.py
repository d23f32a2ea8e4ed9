"""Where bzsl keeps files, and how it writes them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from .errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("BZSL_CACHE_DIR") or user_cache_path("bzsl"))


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None
    return folder


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` only if all goes well."""
    temporary = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from None
    finally:
        if temporary.exists():
            temporary.unlink()


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises on a damaged file into a message about that file."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Check the path.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty. Save or download it again.")
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read as {kind} ({str(error)[:200]}). It may be truncated or "
            "in another format: save or download it again."
        ) from error
