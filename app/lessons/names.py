"""Why the words that describe a class matter more than the sliders."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params

from ..figures.chart import Chart
from ..figures.curves import curve_chart
from .controls import Choice, Control, parameter_slider
from .lesson import Lesson, State, built_in

_WORDS = {"shuffled": "Shuffled names", "names": "Their names", "descriptions": "Descriptions"}


@cache
def _described_by(words: str) -> Dataset:
    """The intents, with one kind of words as their side information."""
    data = built_in("intents")
    if words == "names":
        return data
    if words == "descriptions":
        table, choice = data.other_attributes[words], "side information: descriptions"
        data = replace(data, attribute_name=words)
    else:
        order = np.random.default_rng(0).permutation(len(data.attributes))
        table = data.attributes.iloc[order].set_axis(data.attributes.index)
        choice = "names shuffled among the classes"
    return replace(data, attributes=table, other_attributes={}, choices=(*data.choices, choice))


class Names(Lesson):
    """The intents' scores along κ1, as their classes are worded badly, plainly or well."""

    name, tab, shaping, rows = "names", "Names", ("words",), "validation"
    base, opens = Params(kappa0=5, s=4), ("explore", {"along": "kappa1"})

    @staticmethod
    def controls(state: State) -> list[Control]:
        return [
            Choice("words", "The classes are given", _WORDS, "shuffled"),
            parameter_slider("kappa1", 1),
        ]

    @property
    def data(self) -> Dataset:
        return _described_by(self.state["words"])

    def chart(self) -> Chart:
        return curve_chart(self.curve("kappa1"))

    def facts(self) -> Mapping[str, Any]:
        """For each kind of words: the scores at the slider, and the best H along it."""
        facts: dict[str, Any] = {}
        for words in _WORDS:
            curve = self.scene(words=words).curve("kappa1")
            facts[words] = curve.results[curve.values.index(self.state["kappa1"])]
            facts[f"best_{words}"] = max(result.harmonic for result in curve.results)
        return facts
