"""Brings links of version 1 up to date.

Version 1 opened on Test, never scaled attributes unasked, broke ties by the order of the classes,
and drew seeded unseen classes by their position. Its links left those defaults out, so here they
are written in. That takes the data, so an old link holds `v=1` until its data is loaded.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from bzsl_core import Dataset
from bzsl_core.data import hold_out
from bzsl_core.io import DATA_OPTIONS
from bzsl_core.params import STRENGTHS

from ..hosting.host import Workspace
from ..hosting.store import Records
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


def upgraded_link(link: Link, load: Callable[[Link], Workspace], saved: Records) -> Link:
    """The link that shows today what an old one showed, with the work in `saved` to suit."""
    workspace, defaults = load(link), Link()
    data, rng = workspace.data, np.random.default_rng(workspace.request.seed)
    if "homework" not in link and not data.seen[data.test_labels].all():
        defaults["rows"] = "test"
    if link.get("scores_of") == "upload":
        defaults |= {f"their.{name}": link[name] for name in STRENGTHS if name in link}
    if data.files and workspace.request.normalize is None:
        is_scaled = load(link | {"normalize": "none"}).data.digest != data.digest
        defaults |= {"normalize": "none"} if is_scaled else {}
    if has_drawn_unseen(data):
        drawn = sorted(rng.choice(len(data.seen), (~data.seen).sum(), replace=False))
        if data.seen[drawn].any():
            defaults["unseen"] = DATA_OPTIONS["unseen"].as_text(data.class_names[c] for c in drawn)
    rest = defaults | changed(link, dict.fromkeys(["v", "homework", *SETTING_KEYS]))
    workspace = load(rest)
    _refile_comparisons(saved, workspace.data, rng)
    if data.feature_names and (corrections := saved.get("corrections")):
        # Labels hold features by position, and a later file may have its columns in another order.
        named = {"columns": data.feature_names}
        saved.put("corrections", [named | c if "label" in c else c for c in corrections])
    return rest | upgraded_setting(link, workspace)


def _refile_comparisons(saved: Records, data: Dataset, rng: np.random.Generator) -> None:
    """Keep comparisons under the data's present digest, which covers the seed and held-out rows."""
    old = unseeded = replace(data, seed=0)
    if any(notice.startswith("No split was given") for notice in data.notices):
        is_test = hold_out(data.labels, rng) | ~data.seen[data.labels]
        old = replace(old, train_rows=np.flatnonzero(~is_test), test_rows=np.flatnonzero(is_test))
    for name, job in saved.facts("options").all().items():
        if name.startswith("job ") and old.digest in name and old.digest != data.digest:
            if old.digest != unseeded.digest:
                job[1]["about"]["data"] += " An earlier bzsl drew the rows that were held out."
            saved.put(name.replace(old.digest, data.digest), job)
            saved.remove(name)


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
    values = dict(zip(_OPENING_KEYS, _OPENINGS[data.name].split(), strict=True))
    return values | {"alpha": "0", "beta": "0", "origin": "search"}
