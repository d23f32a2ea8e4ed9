"""The query of a URL, as settings and data options. docs/dashboard.md lists its keys.

A link also says where its setting was chosen: its origin. An address can be edited, and that claim
would survive the edit, so a checksum of the setting, the origin and the data stands beside it. The
checksum catches slips; it is no signature.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import benchmark_of
from bzsl_core.evaluation import ORIGINS
from bzsl_core.io import DATA_OPTIONS
from bzsl_core.model import parse_components
from bzsl_core.params import SETTING_NAMES, STRENGTHS, as_text, parse_setting, written_fields
from bzsl_core.support import Components

Link: TypeAlias = dict[str, str]

FORMAT_VERSION = 1
SETTING_KEYS = (*SETTING_NAMES, "pca", "origin", "check")
DATA_KEYS = ("tables", *DATA_OPTIONS)
#: These claim nothing to a setting's credit, so no edit can make them too generous.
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
    if setting.origin in _UNCHECKED_ORIGINS:
        return link
    content = json.dumps([link, data.digest], sort_keys=True)
    return link | {"check": hashlib.sha256(content.encode()).hexdigest()[:8]}


def verified(setting: Setting, link: Mapping[str, str], data: Dataset, opening: Setting) -> Setting:
    """The setting that was read from `link`, as "given" unless its origin holds on this data."""
    if setting.origin in _UNCHECKED_ORIGINS or setting == opening:
        return setting
    if link.get("check") == checked_link(setting, data)["check"]:
        return setting
    # The first links had no checksum, so what can be looked up is looked up.
    if setting.origin == "search":
        holds = _is_a_stored_choice(setting, data)
    elif setting.origin == "published":
        benchmark = benchmark_of(data)
        holds = benchmark is not None and setting == Setting(benchmark.params, 500, "published")
    else:
        holds = setting.origin == "validation" and "check" not in link
    return setting if holds else replace(setting, origin="given")


def _is_a_stored_choice(setting: Setting, data: Dataset) -> bool:
    """Whether a stored search, of a kind that the first links knew, chose this setting."""
    for prototypes, search_pca in product((False, True), repeat=2):
        explorer = Explorer(data, "auto" if search_pca else setting.n_components)
        search = explorer.stored_search(
            setting.params, prototypes=prototypes, search_pca=search_pca
        )
        if search and Setting(search.params, search.n_components, "search") == setting:
            return True
    return False


def changed(link: Link, changes: Mapping[str, str | None]) -> Link:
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


def with_pins(link: Mapping[str, str], pins: Iterable[Link]) -> Link:
    """The link with these pins in place of its own, each of them once."""
    distinct = {repr(sorted(pin.items())): pin for pin in pins}
    rest = {key: value for key, value in link.items() if key != "pins"}
    if not distinct:
        return rest
    return rest | {"pins": json.dumps(list(distinct.values()), separators=(",", ":"))}
