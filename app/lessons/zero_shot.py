"""Recognising a blue whale from its description."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Params

from ..figures.chart import Chart
from ..figures.lessons import neighbors_chart
from .controls import Control, Picks
from .lesson import Lesson, State, built_in

_WHALE = "blue whale"
_CAT = ("large", "furry", "paws", "hunter", "whiskers", "legs")
_CLASSES_SHOWN = 8


@cache
def _traits() -> pd.DataFrame:
    """The animals' table, with two more traits that part the sea from the land.

    Without them an orangutan, which has few traits of any kind, is as near a blue whale as a
    dolphin is.
    """
    table = built_in("animals").attributes
    return table.assign(blubber=table["aquatic"], legs=1 - table["aquatic"])


class ZeroShot(Lesson):
    """The simulated animals, with a description of the blue whale that can be edited."""

    name, tab, shaping = "zero-shot", "Zero-shot", ("traits",)
    base = Params(kappa0=0.01, kappa1=3)  # with two neighbours, as in the paper's Figure 1
    opens = "meta-classes", {"meta_tab": "class", "class": _WHALE}

    @staticmethod
    def controls(state: State) -> list[Control]:
        table = _traits()
        own, zebra = (tuple(table.columns[table.loc[name] > 0]) for name in (_WHALE, "zebra"))
        prepared = {"As it is": own, "As a cat": _CAT, "As a zebra": zebra}
        return [Picks("traits", "The traits of a blue whale", list(table.columns), own, prepared)]

    @cached_property
    def data(self) -> Dataset:
        """The animals, with the whale as it is described."""
        table = _traits().copy()
        table.loc[_WHALE] = table.columns.isin(self.state["traits"]).astype(float)
        return replace(built_in("animals"), attributes=table, name="animals of lesson 1")

    def chart(self) -> Chart:
        """The seen classes whose descriptions are nearest."""
        table = self.data.attributes
        squared = np.square(table[self.data.seen] - table.loc[_WHALE]).sum(axis=1)
        members = self.explorer.meta_class(self.params, _WHALE).members
        return neighbors_chart(np.sqrt(squared).nsmallest(_CLASSES_SHOWN), members)

    def facts(self) -> Mapping[str, Any]:
        """The members, and the share of real blue whales found among the unseen classes."""
        data, whale = self.data, self.data.class_names.index(_WHALE)
        scores = self.explorer.log_likelihood(self.params)[data.test_labels == whale]
        found = np.where(data.seen, -np.inf, scores).argmax(axis=1) == whale
        members = self.explorer.meta_class(self.params, _WHALE).members
        return {"members": " and ".join(members), "found": 100 * found.mean()}
