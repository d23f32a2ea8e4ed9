"""Draws from the generative model, as κ0 and κ1 change."""

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Params
from bzsl_core.data import World, draw_world, hold_out
from bzsl_core.params import PARAMETERS

from ..figures.chart import Scrub
from ..figures.worlds import hierarchy_chart
from .lesson import Choice, Lesson, Scene, Slider, State, parameter_slider

FAMILIES = np.repeat(np.arange(3), 4)
_ROWS, _M, _SEED = 20, 12, 4
_STOPS = {
    "kappa0": tuple(value for value in PARAMETERS["kappa0"].stops if 0.01 <= value <= 10),
    "kappa1": tuple(value for value in PARAMETERS["kappa1"].stops if 0.1 <= value <= 100),
}


def _controls(state: State) -> list[Choice | Slider]:
    return [
        parameter_slider("kappa0", 0.02, _STOPS["kappa0"]),
        parameter_slider("kappa1", 0.3, _STOPS["kappa1"]),
        Choice("play", "Play along", {name: PARAMETERS[name].symbol for name in _STOPS}, "kappa1"),
    ]


def _world(kappa0: float, kappa1: float) -> World:
    return draw_world(FAMILIES, np.full(len(FAMILIES), _ROWS), 2, kappa0, kappa1, _M, _SEED)


def _as_dataset(world: World) -> Dataset:
    """Each meta-class's last class is unseen, and the attributes name the meta-class."""
    names = [f"{'ABC'[family]}{c % 4 + 1}" for c, family in enumerate(FAMILIES)]
    attributes = pd.DataFrame(np.eye(3)[FAMILIES], names, ["in A", "in B", "in C"])
    is_test = hold_out(world.labels, np.random.default_rng(0)) | (world.labels % 4 == 3)
    return Dataset(
        features=world.rows,
        labels=world.labels,
        attributes=attributes,
        train_rows=np.flatnonzero(~is_test),
        test_rows=np.flatnonzero(is_test),
        name="hierarchy",
        simulated=True,
    )


def _stage(state: State) -> Scene:
    kappas, along = {name: state[name] for name in _STOPS}, state["play"]
    world, values = _world(**kappas), _STOPS[along]
    frames = [_world(**kappas | {along: value}) for value in values]
    scrub = Scrub(PARAMETERS[along].symbol, values, values.index(state[along]))
    widest = _world(*(stops[0] for stops in _STOPS.values()))
    chart = hierarchy_chart(world, FAMILIES, frames, scrub, widest)

    def spread(offsets: np.ndarray) -> float:
        return float(np.sqrt(np.square(offsets).sum(axis=1).mean()))

    facts = {
        "meta": spread(world.meta_means),
        "classes": spread(world.class_means - world.meta_means[FAMILIES]),
        "examples": spread(world.rows - world.class_means[world.labels]),
    }
    params = Params(**kappas, m_ratio=_M / 2, s=1, n_neighbors=3)
    return Scene(chart, facts, _as_dataset(world), params, "meta-classes", scrubbed=along)


LESSON = Lesson("hierarchy", _controls, _stage)
