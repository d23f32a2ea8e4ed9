"""Classes that are known only by their names and descriptions, as for `bzsl start`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ..data import names
from ..support.errors import InputError
from . import limits
from .builders import unused_parts
from .builders.classes import read_side_table, with_own_names
from .examples import list_photos
from .formats import TABLE_SUFFIXES, split_name
from .options import DATA_OPTIONS, Pairs
from .parts import Parts, one_a_line
from .photo_files import is_photo
from .propose import Wanted, preview, proposed
from .roles import IGNORED, PHOTOS, GivenRoles, Part, RoleMap
from .vocabulary import heads_texts, role_by_name

Roles: TypeAlias = Mapping[str, str] | Pairs | None


@dataclass(frozen=True)
class ClassWords:
    """What `read_classes` found."""

    descriptions: dict[str, str]  # by the class's name; several are one a line
    notices: tuple[str, ...] = ()  # the first lists the names
    other_roles: Pairs = ()  # the user's roles that are about some other file


def read_classes(
    source: str | os.PathLike[str] | Iterable[str] | Mapping[str, str | Sequence[str]],
    roles: Roles = None,
    encoding: str | None = None,
) -> ClassWords:
    """The classes of a file, of a list of names, or of a mapping from names to descriptions.

    Of the `roles`, those whose names start with the file's are about it.
    """
    other_roles, notices = DATA_OPTIONS["roles"].normalized(roles), []
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        label, (own, other_roles) = path.name, _parted(path, roles)
        with proposed([path], Wanted("class list"), GivenRoles(own), encoding) as parts:
            pairs = _names_and_descriptions(parts)
            notices = [*parts.notices, *(entry.sentence for entry in unused_parts(parts))]
    else:
        label, pairs = "The list of classes", []
        for name in source:
            given = (source[name] if isinstance(source, Mapping) else "") or ""
            pairs.append((str(name), given if isinstance(given, str) else one_a_line(given)))
    descriptions = dict(pairs)
    limits.require_at_most(len(descriptions), limits.MAX_CLASSES, "classes", label)
    if "none of these" in map(names.loose, descriptions):
        raise InputError(
            f"{label} has a class 'none of these', which is the answer for an example of no "
            "class. Leave it out."
        )
    shown = names.listed([repr(names.clipped(name)) for name in descriptions], 20)
    n_described = sum(map(bool, descriptions.values()))
    read = f"Read {len(descriptions):,} classes, {n_described:,} with descriptions: {shown}."
    return ClassWords(descriptions, (read, *notices), other_roles)


def _names_and_descriptions(parts: Parts) -> list[tuple[str, str]]:
    (item,) = parts.items("class-names")
    if not parts.columns(item):
        listed = parts.vector(item)
        found = names.told_apart(listed.texts(), listed.ids or listed.texts())
        return [(name, "") for name in found if name]
    side = read_side_table(parts, item, ())
    side.rename(with_own_names(side.codes))
    found = side.class_list([]).names
    return list(zip(found, side.descriptions or [""] * len(found), strict=True))


def _parted(path: Path, roles: Roles) -> tuple[Pairs, Pairs]:
    """The roles that are about a file, and the others."""
    pairs: Pairs = DATA_OPTIONS["roles"].normalized(roles)
    own = tuple(pair for pair in pairs if f"{pair[0]}:".startswith((f"{path.name}:", f"{path}:")))
    return own, tuple(pair for pair in pairs if pair not in own)


def preview_classes(path: Path, roles: Roles = None, encoding: str | None = None) -> RoleMap:
    """The roles of the parts of a file of classes, and any open question."""
    return preview([path], Wanted("class list"), GivenRoles(_parted(path, roles)[0]), encoding)


def _preview_unlabelled(path: Path, roles: Roles = None, encoding: str | None = None) -> RoleMap:
    if path.is_dir() or path.suffix.lower() == ".zip" or is_photo(path.name):
        try:
            photos = Part(PHOTOS, "photos", (), f"{len(list_photos(path)):,} files", "photo")
        except InputError as problem:
            return RoleMap(questions=(problem,))
        return RoleMap({PHOTOS: photos})
    wanted = Wanted("new rows", examples=("text", "photo"))
    return preview([path], wanted, GivenRoles(roles), encoding)


def names_among(paths: Sequence[Path]) -> Path | None:
    """Of files that hold classes and unlabelled examples, the one with the classes, if any.

    It is the one that is named so, or else the smallest that has no column headed as examples.
    """

    def likelihood(path: Path) -> tuple[bool, bool, int]:
        return role_by_name(path.stem) == "class-names", not _has_texts(path), -path.stat().st_size

    files = [path for path in paths if split_name(path)[1] in TABLE_SUFFIXES and path.is_file()]
    return max(files, key=likelihood, default=None) if len(paths) > 1 else None


def _holds_only_classes(path: Path) -> bool:
    """Whether a file is a list or table of classes with no other columns."""
    if split_name(path)[1] not in TABLE_SUFFIXES or _has_texts(path):
        return False
    return all(part.role != IGNORED for part in preview_classes(path).parts)


def _has_texts(path: Path) -> bool:
    """Whether a file has a column that is headed as one of texts."""
    parts = _preview_unlabelled(path).parts
    return any(part.kind == "column" and heads_texts(part.address[-1]) for part in parts)


def preview_start(paths: Sequence[Path], roles: Roles, encoding: str | None) -> RoleMap:
    """The roles that `bzsl start` would give to a file of classes, its examples, or both."""
    listed = names_among(paths)
    if len(paths) == 1 and _holds_only_classes(paths[0]):
        listed = paths[0]
    maps = [preview_classes(listed, roles, encoding)] if listed else []
    roles = _parted(listed, roles)[1] if listed else roles
    maps += [_preview_unlabelled(path, roles, encoding) for path in paths if path != listed]
    parts = {address: part for each in maps for address, part in each.by_address.items()}
    return RoleMap(parts, tuple(question for each in maps for question in each.questions))
