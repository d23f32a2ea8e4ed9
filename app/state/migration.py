"""Brings links of version 1 up to date.

Version 1 opened on Test, broke ties by the order of the classes, and drew seeded unseen classes
by their position. Its links left those defaults out, so here they are written in. That takes the
data, so an old link, kept or followed, holds `v=1` until its data is loaded.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bzsl_core import Dataset
from bzsl_core.io import DATA_OPTIONS

from ..hosting.host import Workspace
from .link import SETTING_KEYS, Link, changed, checksum, has_drawn_unseen

_OPENING_KEYS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors")
_OPENINGS = {
    "intents": "5 10 50 4 2",
    "letters": "0.05 1 500 7 5",
    "digits": "300 1 5 2 5",
    "animals": "0.001 3 500 7 3",
}


def is_old(link: Mapping[str, str]) -> bool:
    """Whether a link or a pin is of version 1. Links that set a homework did not say so."""
    return link.get("v", "1" if "homework" in link else "") == "1"


def upgraded_link(link: Link, workspace: Workspace) -> Link:
    """The link that shows today what an old one showed. `workspace` is its data as read today."""
    data, defaults = workspace.data, Link()
    if "homework" not in link and not data.seen[data.test_labels].all():
        defaults["rows"] = "test"
    if has_drawn_unseen(data):
        rng = np.random.default_rng(workspace.request.seed)
        drawn = sorted(rng.choice(len(data.seen), (~data.seen).sum(), replace=False))
        if data.seen[drawn].any():
            defaults["unseen"] = DATA_OPTIONS["unseen"].as_text(data.class_names[c] for c in drawn)
    rest = changed(link, dict.fromkeys(["v", "homework", *SETTING_KEYS]))
    return defaults | rest | upgraded_setting(link, workspace)


def upgraded_setting(link: Link, workspace: Workspace) -> Link:
    """An old link's or pin's setting, with today's checksum if its origin held."""
    data, setting = workspace.data, {key: link[key] for key in SETTING_KEYS if key in link}
    opening = _opening(data) if workspace.is_built_in else {"origin": "defaults"}
    if "check" in setting:
        holds = setting["check"] == checksum(setting, replace(data, seed=0))
    else:  # The first links had no checksum.
        holds = setting.get("origin") == "validation" or setting.items() <= opening.items()
    setting = (
        opening | {"ties": "order", "origin": "given" if setting else opening["origin"]} | setting
    )
    return changed(setting, {"check": checksum(setting, data) if holds else None})


def _opening(data: Dataset) -> Link:
    """The setting at which a built-in set opened."""
    values = dict(zip(_OPENING_KEYS, _OPENINGS[data.name].split(), strict=True))
    return values | {"alpha": "0", "beta": "0", "origin": "search"}
