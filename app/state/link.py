"""The query of a URL, as settings and data options. docs/dashboard.md lists its keys."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from bzsl_core import InputError, Params
from bzsl_core.evaluation import ORIGINS
from bzsl_core.io import DATA_OPTIONS
from bzsl_core.model import parse_components
from bzsl_core.params import PARAMETERS, as_text, changed_fields, parse_target_prior
from bzsl_core.support import Components

Link: TypeAlias = dict[str, str]

FORMAT_VERSION = 1
SETTING_KEYS = (*PARAMETERS, "target_prior", "pca", "origin", "check")
DATA_KEYS = ("tables", *DATA_OPTIONS)
#: Written even at their defaults, so that a link does not depend on a set's opening settings.
_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")


@dataclass(frozen=True)
class Setting:
    """All that decides a score besides the data, and where it was chosen."""

    params: Params
    n_components: Components = "auto"
    origin: str = "given"  # a key of ORIGINS


def setting_link(setting: Setting) -> Link:
    """The keys that hold a setting exactly."""
    params = setting.params
    fields = {name: getattr(params, name) for name in _SLIDERS} | changed_fields(params)
    if setting.n_components != "auto":
        fields["pca"] = setting.n_components or 0
    return {name: as_text(value) for name, value in fields.items()} | {"origin": setting.origin}


def read_setting(link: Mapping[str, str], opening: Setting) -> tuple[Setting, list[str]]:
    """The setting, with the origin that it claims, and a message for each value left unread."""
    parsers: dict[str, Callable[[str], Any]] = {name: p.parse for name, p in PARAMETERS.items()}
    parsers |= {"target_prior": parse_target_prior, "pca": parse_components}
    values, problems = {}, []
    for name in (name for name in parsers if name in link):
        try:
            values[name] = parsers[name](link[name])
        except InputError as error:
            problems.append(f"One value in the link was ignored: {error}")
    origin = link.get("origin") if values else opening.origin
    n_components = values.pop("pca", opening.n_components)
    params = opening.params.replace(**values)
    known = origin if origin is not None and origin in ORIGINS and not problems else "given"
    return Setting(params, n_components, known), problems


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
