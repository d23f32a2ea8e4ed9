"""Why the words that describe a class matter more than the sliders."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.inspection import Curve

from ..figures.chart import Chart
from ..figures.curves import curve_chart
from .controls import Choice, Control, parameter_slider
from .lesson import Lesson, State, built_in, explorer_of

_WORDS = {"shuffled": "Shuffled names", "names": "Their names", "descriptions": "Descriptions"}
_BASE = Params(kappa0=5, kappa1=1, s=4)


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


@cache
def _sweep(words: str) -> Curve:
    """The validation scores along κ1, with one kind of words."""
    return explorer_of(_described_by(words)).sweep(_BASE, "kappa1", rows="validation")


class Names(Lesson):
    """The intents' scores along κ1, as their classes are worded badly, plainly or well."""

    name, tab, shaping, rows = "names", "Names", ("words",), "validation"

    @staticmethod
    def controls(state: State) -> list[Control]:
        """The classes' words, and κ1."""
        return [
            Choice("words", "The classes are given", _WORDS, "shuffled"),
            parameter_slider("kappa1", _BASE.kappa1),
        ]

    @property
    def data(self) -> Dataset:
        """The intents, in the chosen words."""
        return _described_by(self.state["words"])

    @property
    def params(self) -> Params:
        """The slider's κ1."""
        return _BASE.replace(kappa1=self.state["kappa1"])

    def chart(self) -> Chart:
        """The curves along κ1."""
        return curve_chart(replace(_sweep(self.state["words"]), current=self.state["kappa1"]))

    def facts(self) -> Mapping[str, Any]:
        """For each kind of words: the scores at the slider, and the best H along it."""
        facts: dict[str, Any] = {}
        for words in _WORDS:
            curve = _sweep(words)
            facts[words] = curve.results[curve.values.index(self.state["kappa1"])]
            facts[f"best_{words}"] = max(result.harmonic for result in curve.results)
        return facts

    def destination(self) -> tuple[str, Mapping[str, str]]:
        """The same curves, beside some real sentences."""
        return "explore", {"along": "kappa1"}
