"""The query of a URL, as settings and data options. docs/kept-work.md lists its keys.

A link also says where its setting was chosen: its origin. An address can be edited, and that claim
would survive the edit, so a checksum of the setting, the origin and the data stands beside it. The
checksum catches slips; it is no signature.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from bzsl_core import Dataset, InputError, Params
from bzsl_core.evaluation import ORIGINS
from bzsl_core.io import DATA_OPTIONS
from bzsl_core.model import parse_components
from bzsl_core.params import SETTING_NAMES, STRENGTHS, as_text, parse_setting, written_fields
from bzsl_core.support import Components

Link: TypeAlias = dict[str, str]

FORMAT_VERSION = 2
SETTING_KEYS = (*SETTING_NAMES, "pca", "origin", "check")
DATA_KEYS = ("tables", *DATA_OPTIONS)
#: These origins need no checksum, since they make no score look better than it is.
_UNCHECKED_ORIGINS = ("given", "test", "lesson")


@dataclass(frozen=True)
class Setting:
    """All that decides a score besides the data, and where it was chosen."""

    params: Params
    n_components: Components = "auto"
    origin: str = "given"  # a key of ORIGINS


def setting_link(setting: Setting) -> Link:
    """The keys that hold a setting exactly."""
    fields = written_fields(setting.params, also=STRENGTHS)
    if setting.n_components != "auto":
        fields["pca"] = setting.n_components or 0
    return {name: as_text(value) for name, value in fields.items()} | {"origin": setting.origin}


def read_setting(link: Mapping[str, str], opening: Setting) -> tuple[Setting, list[str]]:
    """The setting, with the origin that it claims, and a message for each value left unread."""
    values: dict[str, Any] = {}
    problems = []
    for name in (name for name in (*SETTING_NAMES, "pca") if name in link):
        try:
            text = link[name]
            values[name] = parse_components(text) if name == "pca" else parse_setting(name, text)
        except InputError as error:
            problems.append(f"One value in the link was ignored: {error}")
    origin = link.get("origin") if values else opening.origin
    n_components = values.pop("pca", opening.n_components)
    params = opening.params.replace(**values)
    known = origin if origin is not None and origin in ORIGINS and not problems else "given"
    return Setting(params, n_components, known), problems


def checked_link(setting: Setting, data: Dataset) -> Link:
    """The keys that hold a setting, with the checksum that vouches for its origin on this data."""
    link = setting_link(setting)
    return link if setting.origin in _UNCHECKED_ORIGINS else link | {"check": checksum(link, data)}


def checksum(link: Mapping[str, str], data: Dataset) -> str:
    """A hash of a link's setting and origin, as they are written, and of the data."""
    setting = {key: link[key] for key in SETTING_KEYS if key in link and key != "check"}
    content = json.dumps([setting, data.digest], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:8]


def verified(setting: Setting, link: Mapping[str, str], data: Dataset, opening: Setting) -> Setting:
    """The setting that was read from `link`, as "given" unless its origin holds on this data."""
    needs_no_check = setting.origin in _UNCHECKED_ORIGINS or setting == opening
    holds = needs_no_check or link.get("check") == checksum(link, data)
    return setting if holds else replace(setting, origin="given")


def has_drawn_unseen(data: Dataset) -> bool:
    """Whether a seed chose the unseen classes, so that a change of the classes draws others."""
    return any(notice.startswith("No class was marked unseen") for notice in data.notices)


def unseen_names(data: Dataset) -> list[str]:
    """The names of the unseen classes."""
    return [name for name, is_seen in zip(data.class_names, data.seen, strict=True) if not is_seen]


def link_rows(link: Link) -> dict[str, Link]:
    """A link in the pieces that are kept apart: its setting, and each other key."""
    rows = {key: {key: value} for key, value in link.items() if key not in SETTING_KEYS}
    return rows | {"setting": {key: link[key] for key in SETTING_KEYS if key in link}}


def changed(link: Mapping[str, str], changes: Mapping[str, str | None]) -> Link:
    """A link with some keys set, and those that are None removed."""
    return {key: value for key, value in {**link, **changes}.items() if value is not None}


def is_about_lessons(key: str) -> bool:
    """Whether a key holds the open lesson or one of its controls, which no data set owns."""
    return key == "lesson" or "." in key


def pin_links(link: Mapping[str, str]) -> list[Link]:
    """Each pin of a link as a link of its own; none if they cannot be read."""
    try:
        return [{k: str(v) for k, v in pin.items()} for pin in json.loads(link.get("pins", "[]"))]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return []
