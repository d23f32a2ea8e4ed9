"""Whether a link's word on where its setting was chosen can be believed.

An address can be edited, and the word would survive the edit. So the dashboard writes beside it a
checksum of the setting, the word and the data. This catches slips; it is no signature.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from bzsl_core import Dataset, Explorer
from bzsl_core.data import benchmark_of

from .link import Link, Setting, setting_link

#: These claim nothing to a setting's credit, so no edit can make them too generous.
_ADMISSIONS = ("given", "test", "lesson")


def checked_link(setting: Setting, data: Dataset) -> Link:
    """The keys that hold a setting, with the checksum that vouches for its origin on this data."""
    link = setting_link(setting)
    if setting.origin in _ADMISSIONS:
        return link
    content = json.dumps([link, data.digest], sort_keys=True)
    return link | {"check": hashlib.sha256(content.encode()).hexdigest()[:8]}


def verified(setting: Setting, link: Mapping[str, str], data: Dataset, opening: Setting) -> Setting:
    """The setting that was read from `link`, as "given" unless its origin holds on this data."""
    if setting.origin in _ADMISSIONS or setting == opening:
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
