"""From prior to predictive, in a world that really has two dimensions."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.support import Ints

from ..figures.chart import Chart
from ..figures.lessons import regions_chart
from .controls import Control, Slider, parameter_slider
from .flatland import NEW, contours_in_features, flat_data, with_grid
from .lesson import Lesson, State, explorer_of

#: Each class's centre, and the angle of its long axis in degrees.
_CLASSES = {
    "A": (-6.0, 2.4, 60),
    "B": (0.6, 3.6, 150),
    "C": (-4.2, -3.0, 130),
    "D": (1.6, -2.6, 10),
    "E": (5.4, 1.0, 110),
    NEW: (-2.7, 3.6, 0),
}
_BOUNDS = np.array([[-9.0, -6.5], [9.0, 7.0]])
_GRID = (135, 180)


@cache
def _world() -> Dataset:
    """Long, thin classes with few training rows, so that the prior has a visible say."""
    shapes = np.array([(*place, 1.1, 0.35) for place in _CLASSES.values()])
    attributes = pd.DataFrame(shapes[:, :2].round(), list(_CLASSES), ["east", "north"])
    return flat_data("two dimensions", attributes, shapes, training_rows=8)


@cache
def _grid_explorer() -> Explorer:
    """An explorer whose test rows cover the plot."""
    return explorer_of(with_grid(_world(), _BOUNDS, _GRID))


class Predictive(Lesson):
    """Decision regions of five seen classes and one unseen."""

    name, tab, shaping = "predictive", "Prior to predictive", ()
    base = Params(kappa0=0.1, kappa1=1)
    opens = "meta-classes", {"meta_tab": "class"}

    @staticmethod
    def controls(state: State) -> list[Control]:
        """The three settings that decide the ellipses' shape, size and place."""
        weight = "**m/D** How much the prior counts against the data"
        return [
            Slider("m_ratio", weight, (2, 3, 5, 10, 20, 50, 100, 300, 1000), 3, play=True),
            parameter_slider("s", 1, (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10), play=True),
            parameter_slider("n_neighbors", 2, (1, 2, 3, 4), play=True),
        ]

    @property
    def data(self) -> Dataset:
        return _world()

    def _winners(self) -> Ints:
        """The class that wins at each point of the grid."""
        return _grid_explorer().predictions(self.params).folds[0].predicted.reshape(_GRID)

    def chart(self) -> Chart:
        flat = contours_in_features(self.explorer, self.params.replace(ablation="flat", kappa0=1))
        contours = contours_in_features(self.explorer, self.params)
        return regions_chart(self.data, self._winners(), contours, flat.meta_class, _BOUNDS)

    def facts(self) -> Mapping[str, Any]:
        """The scores, the unseen class's members, and its share of the plot."""
        contours = contours_in_features(self.explorer, self.params)
        return vars(self.explorer.evaluate(self.params)) | {
            "members": ", ".join(self.data.class_names[c] for c in contours.members),
            "area": 100 * np.mean(self._winners() == contours.target),
        }
