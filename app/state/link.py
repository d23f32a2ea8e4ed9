"""The query of a URL, as settings and data options. docs/dashboard.md lists its keys."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from bzsl_core import InputError, Params
from bzsl_core.io import Request
from bzsl_core.model import parse_components
from bzsl_core.params import PARAMETERS, as_text, changed_fields, parse_target_prior
from bzsl_core.support import Components

from ..export.provenance import ORIGINS

Link: TypeAlias = dict[str, str]

FORMAT_VERSION = 1
SETTING_KEYS = (*PARAMETERS, "target_prior", "pca", "origin")
#: Written even at their defaults, so that a link does not depend on a set's opening settings.
_SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")


@dataclass(frozen=True)
class Setting:
    params: Params
    n_components: Components = "auto"
    origin: str = "given"  # a key of ORIGINS


def setting_link(setting: Setting) -> Link:
    params = setting.params
    fields = {name: getattr(params, name) for name in _SLIDERS} | changed_fields(params)
    if setting.n_components != "auto":
        fields["pca"] = setting.n_components or 0
    return {name: as_text(value) for name, value in fields.items()} | {"origin": setting.origin}


def read_setting(link: Mapping[str, str], opening: Setting) -> tuple[Setting, list[str]]:
    """The setting, and a message for each value that had to be left at the opening's."""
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


def _names(text: str) -> tuple[str, ...]:
    names = json.loads(text)
    if not isinstance(names, list):
        raise ValueError(text)
    return tuple(map(str, names))


def _flag(text: str) -> bool:
    return bool(("0", "1").index(text))


_DATA_OPTIONS: dict[str, Callable[[str], Any]] = {
    "attributes": str,
    "normalize": lambda text: None if text == "none" else text,
    "unseen": _names,
    "standardize": _flag,
    "fill_gaps": _flag,
    "seed": int,
    "sample": float,
}
DATA_KEYS = ("data", "tables", *_DATA_OPTIONS)


def with_options(request: Request, link: Mapping[str, str]) -> Request:
    for name in (name for name in _DATA_OPTIONS if name in link):
        try:
            request = replace(request, **{name: _DATA_OPTIONS[name](link[name])})
        except (ValueError, RecursionError):
            raise InputError(
                f"The link gives {name} as {link[name][:60]!r}. Correct it, or choose a data set."
            ) from None
    return request


def read_pins(link: Mapping[str, str], opening: Setting) -> list[Setting]:
    try:
        pins = [{k: str(v) for k, v in pin.items()} for pin in json.loads(link.get("pins", "[]"))]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return []
    return [read_setting(pin, opening)[0] for pin in pins]


def pins_text(pins: list[Setting]) -> str | None:
    return json.dumps(list(map(setting_link, pins)), separators=(",", ":")) if pins else None
