"""From prior to predictive, in a world that really has two dimensions."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Params
from bzsl_core.families import class_scores, densities_of
from bzsl_core.inspection import Ellipse
from bzsl_core.params import PARAMETERS

from ..figures.chart import Scrub
from ..figures.worlds import Regions, regions_chart
from .lesson import Choice, Lesson, Scene, Slider, State, evaluator_of, parameter_slider

#: Each class's centre, and the angle of its long axis in degrees. The last is unseen.
_CLASSES = {
    "A": (-6.0, 2.4, 60),
    "B": (0.6, 3.6, 150),
    "C": (-4.2, -3.0, 130),
    "D": (1.6, -2.6, 10),
    "E": (5.4, 1.0, 110),
    "New": (-2.7, 3.6, 0),
}
_TRAINING_ROWS, _TEST_ROWS = 8, 30
_BOUNDS = np.array([[-9.0, -6.5], [9.0, 7.0]])
_GRID = (180, 135)
_BASE = Params(kappa0=0.1, kappa1=1)
_STOPS = {
    "m_ratio": (2.0, 3.0, 5.0, 10.0, 20.0, 50.0, 100.0, 300.0, 1000.0),
    "s": (0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0),
    "n_neighbors": (1, 2, 3, 4),
}


def _controls(state: State) -> list[Choice | Slider]:
    defaults = {"m_ratio": 3, "s": 1, "n_neighbors": 2}
    return [
        *(parameter_slider(name, defaults[name], stops) for name, stops in _STOPS.items()),
        Choice("play", "Play along", {name: PARAMETERS[name].symbol for name in _STOPS}, "m_ratio"),
    ]


@cache
def _world() -> Dataset:
    rng, table = np.random.default_rng(1), np.array(list(_CLASSES.values()))
    seen = np.arange(len(table) - 1)
    labels = np.append(np.repeat(seen, _TRAINING_ROWS), np.repeat(range(len(table)), _TEST_ROWS))
    along, across = rng.standard_normal((2, len(labels))) * [[1.1], [0.35]]
    turned = (along + 1j * across) * np.exp(1j * np.radians(table[labels, 2]))
    n_training = len(seen) * _TRAINING_ROWS
    return Dataset(
        features=table[labels, :2] + np.column_stack([turned.real, turned.imag]),
        labels=labels,
        attributes=pd.DataFrame(table[:, :2].round(), list(_CLASSES), ["east", "north"]),
        train_rows=np.arange(n_training),
        test_rows=np.arange(n_training, len(labels)),
        name="two dimensions",
        simulated=True,
    )


@lru_cache(maxsize=256)
def regions_at(params: Params) -> Regions:
    statistics = evaluator_of(_world()).fit(params).statistics
    space, back = statistics.space, statistics.space.unwhitener()
    assert back is not None

    def ellipses(params: Params) -> list[Ellipse]:
        densities = densities_of(statistics, params)
        return [
            Ellipse(mean @ back + space.center, densities.projected_covariance(c, back))
            for c, mean in enumerate(densities.means)
        ]

    xs, ys = (np.linspace(_BOUNDS[0, d], _BOUNDS[1, d], _GRID[d]) for d in range(2))
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    winners = class_scores(statistics, params, space.transform(points)).argmax(axis=1)
    global_prior = ellipses(params.replace(ablation="flat", kappa0=1))[-1]
    return Regions(winners.reshape(_GRID[::-1]).astype(np.int8), ellipses(params), global_prior)


def _stage(state: State) -> Scene:
    data, along = _world(), state["play"]
    params = _BASE.replace(**{name: state[name] for name in _STOPS})
    values, regions = _STOPS[along], regions_at(params)
    frames = [regions_at(params.replace(**{along: value})) for value in values]
    scrub = Scrub(PARAMETERS[along].symbol, values, values.index(state[along]))
    members = evaluator_of(data).meta_classes(params).members[-1]
    facts = vars(evaluator_of(data).evaluate(params)) | {
        "members": ", ".join(data.class_names[c] for c in members),
        "area": 100 * np.mean(regions.winners == len(_CLASSES) - 1),
    }
    chart = regions_chart(data, regions, _BOUNDS, frames, scrub)
    return Scene(chart, facts, data, params, "meta-classes", scrubbed=along)


LESSON = Lesson("predictive", _controls, _stage)
