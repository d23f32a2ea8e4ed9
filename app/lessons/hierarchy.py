"""Draws from the generative model, as κ0 and κ1 change."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Params
from bzsl_core.data import World, draw_world, hold_out
from bzsl_core.params import PARAMETERS
from bzsl_core.support import Floats

from ..figures.chart import Chart
from ..figures.lessons import hierarchy_chart
from .controls import Control, Slider
from .lesson import Lesson, State

_FAMILIES = np.repeat(np.arange(3), 4)  # each class's meta-class
_ROWS, _M, _SEED = 20, 12, 4
_KAPPA0 = tuple(value for value in PARAMETERS["kappa0"].stops if 0.01 <= value <= 10)
_KAPPA1 = tuple(value for value in PARAMETERS["kappa1"].stops if 0.1 <= value <= 100)


@cache
def _world(kappa0: float, kappa1: float) -> World:
    """The same underlying noise, at any κ."""
    return draw_world(_FAMILIES, np.full(len(_FAMILIES), _ROWS), 2, kappa0, kappa1, _M, _SEED)


def _spread(offsets: Floats) -> float:
    """The root mean square length of (n, 2) offsets."""
    return float(np.sqrt(np.square(offsets).sum(axis=1).mean()))


class Hierarchy(Lesson):
    """Three meta-classes of four classes each, in two dimensions."""

    name, tab, shaping = "hierarchy", "The hierarchy", ("kappa0", "kappa1")
    base = Params(m_ratio=_M / 2, s=1, n_neighbors=3)  # that from which the world is drawn
    opens = "meta-classes", {"meta_tab": "map"}

    @staticmethod
    def controls(state: State) -> list[Control]:
        """The two κ. Their usual labels would give the answer away."""
        return [
            Slider("kappa1", "**κ1**", _KAPPA1, 0.3, play=True),
            Slider("kappa0", "**κ0**", _KAPPA0, 0.02, play=True),
        ]

    @property
    def _drawn(self) -> World:
        """The world at the sliders' κ."""
        return _world(self.state["kappa0"], self.state["kappa1"])

    @cached_property
    def data(self) -> Dataset:
        """Each meta-class's last class is unseen, and the attributes name the meta-class."""
        world = self._drawn
        names = [f"{'ABC'[family]}{c % 4 + 1}" for c, family in enumerate(_FAMILIES)]
        is_test = hold_out(world.labels, np.random.default_rng(0)) | (world.labels % 4 == 3)
        return Dataset(
            features=world.rows,
            labels=world.labels,
            attributes=pd.DataFrame(np.eye(3)[_FAMILIES], names, ["in A", "in B", "in C"]),
            train_rows=np.flatnonzero(~is_test),
            test_rows=np.flatnonzero(is_test),
            name="hierarchy, κ0 = {kappa0:g}, κ1 = {kappa1:g}".format(**self.state),
            simulated=True,
        )

    def chart(self) -> Chart:
        """The world, on axes that hold it at its widest."""
        return hierarchy_chart(self._drawn, _FAMILIES, _world(_KAPPA0[0], _KAPPA1[0]))

    def facts(self) -> Mapping[str, Any]:
        """How far each level lies from the one above it."""
        world = self._drawn
        return {
            "meta": _spread(world.meta_means),
            "classes": _spread(world.class_means - world.meta_means[_FAMILIES]),
            "examples": _spread(world.rows - world.class_means[world.labels]),
        }
