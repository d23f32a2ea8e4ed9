"""From what the user named to a Draft: a built-in or fetched set, or paths."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TypeAlias

from ..data import names
from ..support.errors import InputError
from . import banking77, downloads, layout
from .assembly import assemble, read_side_file
from .builtin import BUILT_IN
from .draft import Draft
from .examples import Photos
from .roles import Reading

Source: TypeAlias = str | os.PathLike[str]

KNOWN_PREFIX = "bzsl:"


def read_source(
    sources: Sequence[Source], side_files: Mapping[str, Path], chosen: str | None, reading: Reading
) -> Draft:
    """The data set, with the side information in `side_files` added under those names."""
    if not sources or not str(sources[0]).strip():
        raise InputError(f"No data set was named. Give a path, or one of: {', '.join(BUILT_IN)}.")
    name = _known_name(sources)
    if name and _is_local(Path(sources[0]), reading):
        name = None
    if name in BUILT_IN:
        draft = BUILT_IN[name]()
        draft.notices = reading.notices
    else:
        paths = [downloads.installed_folder(name)] if name else list(map(_existing_path, sources))
        draft = _read_paths(paths, reading, next(iter(side_files.values()), None), chosen)
        if name == "banking77":
            draft.details["credit"] = banking77.CREDIT
        name = name or paths[0].resolve().name
    draft.details["name"] = name
    for table_name, path in side_files.items():
        if table_name in draft.attributes:
            if path.resolve() in map(Path.resolve, reading.files):
                continue
            own_name = names.unused(f"{table_name} (of the data set)", side_files)
            tables = draft.attributes.items()
            draft.attributes = {own_name if n == table_name else n: table for n, table in tables}
        draft.attributes[table_name] = read_side_file(path, reading, draft.classes)
        draft.files.append(path)
    return draft


def known_source(name: str) -> str:
    """How to name a built-in or fetched set here: with `bzsl:` if a folder has its name."""
    return KNOWN_PREFIX + name if Path(name).is_dir() else name


def _is_local(folder: Path, reading: Reading) -> bool:
    """Whether a folder with the name of a built-in or fetched set is a data set itself.

    It may just as well hold results, such as the models that were tuned on that set.
    """
    if not folder.is_dir():
        return False
    if not layout.is_named_as_data(folder):
        try:
            _read_paths([folder], deepcopy(reading), None, None)
        except InputError:
            reading.notices.append(
                f"The folder {folder} here does not load as a data set, so bzsl's own set of that "
                f"name was read. For the folder, write .{os.sep}{folder}."
            )
            return False
    reading.notices.append(
        f"{folder} is a folder here, and was read. For bzsl's own data set of that name, write "
        f"{KNOWN_PREFIX}{folder}."
    )
    return True


def _known_name(sources: Sequence[Source]) -> str | None:
    """The built-in or fetched set that has the given name, if any."""
    given = sources[0].lower() if len(sources) == 1 and isinstance(sources[0], str) else ""
    name = given.removeprefix(KNOWN_PREFIX)
    return name if name in (*BUILT_IN, *downloads.installed()) else None


def _existing_path(source: Source) -> Path:
    """A path that the user gave, with `~` spelled out."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110  pathlib raises on an overlong name.
        remedy = f"Check the path, or use a built-in set: {', '.join(BUILT_IN)}."
        if (name := str(source).lower()) in downloads.DOWNLOADS:
            remedy = f"Download it first, with `bzsl fetch {name}`."
        raise InputError(f"There is no file or folder at {path}. {remedy}")
    return path


def _read_paths(
    paths: Sequence[Path], reading: Reading, side_file: Path | None, chosen: str | None
) -> Draft:
    """The data set behind some paths. Nothing in the result refers to a temporary folder."""
    with layout.opened(paths) as source:
        draft = assemble(source, reading, side_file, chosen)
        draft.files = [source.origin(file) for file in draft.files]
        if isinstance(photos := draft.examples, Photos):
            for folder, archive in source.unpacked.items():
                if photos.root.is_relative_to(folder):
                    photos = draft.examples = photos.inside(archive, folder)
            is_zip = photos.root.is_file()
            folder = photos.root / photos.start
            draft.files += [photos.root] if is_zip else [folder / name for name in photos.names]
    return draft
