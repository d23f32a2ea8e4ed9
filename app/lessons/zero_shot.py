"""Recognising a blue whale from its description."""

from dataclasses import replace

import numpy as np

from bzsl_core import Params

from ..figures.lessons import neighbors_chart
from .lesson import Lesson, Picks, Scene, State, built_in, evaluator_of

_WHALE = "blue whale"
_PARAMS = Params(kappa1=3)
_CLASSES_SHOWN = 8


def _controls(state: State) -> list[Picks]:
    traits = built_in("animals").attributes.loc[_WHALE]
    return [
        Picks("traits", "A blue whale is…", list(traits.index), tuple(traits.index[traits > 0]))
    ]


def _stage(state: State) -> Scene:
    data = built_in("animals")
    attributes = data.attributes.copy()
    attributes.loc[_WHALE] = attributes.columns.isin(state["traits"]).astype(float)
    if not attributes.equals(data.attributes):
        data = replace(data, attributes=attributes)
    evaluator, names = evaluator_of(data), data.class_names
    whale, neighbors = names.index(_WHALE), evaluator.fit(_PARAMS).statistics.neighbors
    nearest = neighbors.ranking[whale, :_CLASSES_SHOWN]
    members = evaluator.meta_classes(_PARAMS).members[whale]
    distances = neighbors.distances(whale, nearest)
    chart = neighbors_chart([names[c] for c in nearest], distances, np.isin(nearest, members))
    scores = evaluator.scores(_PARAMS)[data.test_labels == whale]
    found = np.where(data.seen, -np.inf, scores).argmax(axis=1) == whale
    facts = {"members": " and ".join(names[c] for c in members), "found": 100 * found.mean()}
    return Scene(chart, facts, data, _PARAMS, "meta-classes", {"class": _WHALE})


LESSON = Lesson("zero-shot", _controls, _stage)
