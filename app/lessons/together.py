"""Why the best s depends on κ1."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.inspection import Curve, HeatMap

from ..figures.chart import Chart
from ..figures.curves import curve_chart
from ..figures.heat_map import heat_map_chart
from .controls import Choice, Control, parameter_slider
from .kappa import members_weight
from .lesson import Lesson, State, built_in, explorer_of

#: With these, every class has the prior's covariance and κ1 moves no mean, as in the formula.
_BASE = Params(kappa0=0.001, m_ratio=1000)
_KAPPA1 = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_WIDE, _NARROW = 0.01, 1  # the two κ1 that the answer compares


@cache
def _along_s(kappa1: float) -> Curve:
    """The intents' validation curve along s."""
    return explorer_of(built_in("intents")).sweep(_BASE.replace(kappa1=kappa1), "s")


@cache
def _map() -> HeatMap:
    """H over both settings."""
    return explorer_of(built_in("intents")).heat_map(_BASE, "s", "kappa1")


class Together(Lesson):
    """The intents' scores along s at each κ1, and then over both."""

    name, tab, rows = "together", "s and κ1", "validation"

    @staticmethod
    def controls(state: State) -> list[Control]:
        """The figure, and the two settings."""
        return [
            Choice("show", "Show", {"curves": "Along s", "map": "Both at once"}, "curves"),
            parameter_slider("kappa1", _NARROW, _KAPPA1, play=True),
            parameter_slider("s", 0.5),
        ]

    @property
    def data(self) -> Dataset:
        """The intents."""
        return built_in("intents")

    @property
    def params(self) -> Params:
        """The sliders' settings."""
        return _BASE.replace(kappa1=self.state["kappa1"], s=self.state["s"])

    def chart(self) -> Chart:
        """The curves along s, or the map."""
        if self.state["show"] == "map":
            return heat_map_chart(_map(), params=self.params)
        return curve_chart(replace(_along_s(self.state["kappa1"]), current=self.state["s"]))

    def facts(self) -> Mapping[str, Any]:
        """The best s at two κ1, what it costs to swap them, and the present price of width."""
        wide, narrow = (_along_s(k).to_frame().set_index("value")["H"] for k in (_WIDE, _NARROW))
        params, dimension = self.params, self.explorer.summary(self.params, self.rows).dimension
        spread = 1 / params.kappa1 + 1 / (params.kappa0 + members_weight(self.data, params))
        return {
            "narrow_s": narrow.idxmax(),
            "narrow_h": narrow.max(),
            "wide_s": wide.idxmax(),
            "wide_h": wide.max(),
            "kept_h": wide[narrow.idxmax()],
            "dimension": dimension,
            "price": dimension / 2 * np.log1p(spread),
        }

    def destination(self) -> tuple[str, Mapping[str, str]]:
        """The landscape of all the settings."""
        return "tune", {}
