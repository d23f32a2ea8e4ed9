"""Why the best s depends on κ1."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from bzsl_core import Params
from bzsl_core.inspection import HeatMap

from ..figures.chart import Chart
from ..figures.curves import curve_chart
from ..figures.heat_map import heat_map_chart
from .controls import Choice, Control, parameter_slider
from .kappa import members_weight
from .lesson import Lesson, State

_KAPPA1 = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_WIDE, _NARROW = 0.01, 1  # the two κ1 that the answer compares


class Together(Lesson):
    """The intents' scores along s at each κ1, and then over both."""

    name, tab, rows = "together", "s and κ1", "validation"
    #: With these, every class has the prior's covariance and κ1 moves no mean, as in the formula.
    source, base = "intents", Params(kappa0=0.001, m_ratio=1000)
    opens = "tune", {"tune": "landscape", "pair": "s,kappa1"}

    @staticmethod
    def controls(state: State) -> list[Control]:
        return [
            Choice("show", "Show", {"curves": "Along s", "map": "Both at once"}, "curves"),
            parameter_slider("kappa1", _NARROW, _KAPPA1, play=True),
            parameter_slider("s", 0.5),
        ]

    def chart(self) -> Chart:
        if self.state["show"] == "map":
            return heat_map_chart(_map(), params=self.params)
        return curve_chart(self.curve("s"))

    def facts(self) -> Mapping[str, Any]:
        """The best s at two κ1, what it costs to swap them, and the present price of width."""
        curves = (self.scene(kappa1=kappa1).curve("s") for kappa1 in (_WIDE, _NARROW))
        wide, narrow = (curve.to_frame().set_index("value")["H"] for curve in curves)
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


@cache
def _map() -> HeatMap:
    """H over both settings."""
    return Together.scene().explorer.heat_map(Together.base, "s", "kappa1")
