"""Why an average of neighbours cannot leave their hull, and two ways out."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Params
from bzsl_core.inspection import Contours

from ..figures.chart import Chart
from ..figures.lessons import hull_chart, is_in_hull
from .controls import Control, Slider, parameter_slider
from .flatland import NEW, contours_in_features, flat_data
from .lesson import Lesson, State

#: Each class's attributes, size and speed. The unseen class has more of both than any other.
_ATTRIBUTES = {
    "A": (1, 1),
    "B": (1, 3),
    "C": (2, 2),
    "D": (3, 1),
    "E": (2, 4),
    "F": (4, 2),
    NEW: (5, 5),
}
#: Features follow the attributes, but for something of its own in each class.
_STEP = 2.0
_QUIRKS = [(0.2, -0.3), (-0.3, 0.1), (0.3, 0.3), (-0.1, -0.3), (0, 0.2), (0.2, 0), (1.6, -1.4)]
_BOUNDS = np.array([[0.0, 0.0], [14.0, 12.5]])


@cache
def _world() -> Dataset:
    """Round classes, of which the unseen one lies beyond all the others."""
    attributes = pd.DataFrame(_ATTRIBUTES, ["size", "speed"], dtype=float).T
    centers = _STEP * attributes.to_numpy() + _QUIRKS
    shapes = np.array([(*center, 0, 0.55, 0.55) for center in centers])
    return flat_data("beyond the hull", attributes, shapes, training_rows=20)


class Hull(Lesson):
    """An unseen class that no average of seen classes can reach."""

    name, tab, shaping = "hull", "Beyond the hull", ()
    #: A linear kernel, since a prototype from the RBF kernel falls back toward the mean.
    base = Params(
        kappa0=0.01, kappa1=3, s=1, prototype_kernel="linear", prototype_ridge=0.01, adapt_kappa=3
    )
    opens = "meta-classes", {"meta_tab": "class"}

    @staticmethod
    def controls(state: State) -> list[Control]:
        steps = "**Steps** Rounds of learning from unlabelled rows"
        return [
            parameter_slider("n_neighbors", 3, (1, 2, 3, 4, 5), play=True),
            parameter_slider("prototype_weight", 0, play=True),
            Slider("adapt_steps", steps, (0, 1, 2, 3), 0, play=True),
        ]

    @property
    def data(self) -> Dataset:
        return _world()

    @cached_property
    def _contours(self) -> Contours:
        """The meta-class, on the features' axes."""
        return contours_in_features(self.explorer, self.params)

    def chart(self) -> Chart:
        return hull_chart(self.data, self._contours, _BOUNDS)

    def facts(self) -> Mapping[str, Any]:
        """Where the meta-class is, and how far that is from the real examples' mean."""
        center = self._contours.meta_class.center
        real = self.data.X_test[self.data.y_test == NEW].mean(axis=0)
        return {
            "where": "inside" if is_in_hull(self.data, center) else "outside",
            "miss": np.linalg.norm(center - real),
        }
