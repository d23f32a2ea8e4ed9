"""Why U peaks at a middling κ1 and hardly depends on κ0."""

from collections.abc import Mapping
from typing import Any

from bzsl_core import Dataset, Params
from bzsl_core.params import PARAMETERS

from ..figures.chart import Chart
from ..figures.curves import curve_chart, point_chart
from .controls import Choice, Control, parameter_slider
from .lesson import Lesson, State, explorer_of

_KAPPAS = {name: PARAMETERS[name].symbol for name in ("kappa1", "kappa0")}


def members_weight(data: Dataset, params: Params) -> float:
    """Σ n·κ1/(n + κ1) over K members, each with the n rows of the average class on validation."""
    fold = explorer_of(data).task("validation").folds[0].data
    n = len(fold.train_rows) / fold.seen.sum()
    return params.n_neighbors * n * params.kappa1 / (n + params.kappa1)


class Kappa(Lesson):
    """The intents' scores along each κ: first one point at a time, and then whole."""

    name, tab, rows = "kappa", "Why κ1 matters", "validation"
    source, base = "intents", Params(s=4)

    @staticmethod
    def controls(state: State) -> list[Control]:
        return [
            Choice("along", "Along", _KAPPAS, "kappa1"),
            Choice("show", "Show", {"point": "This point", "curves": "The curves"}, "point"),
            parameter_slider("kappa1", 10),
            parameter_slider("kappa0", 0.05),
        ]

    def chart(self) -> Chart:
        """The curves, or only their point at the slider."""
        curve = self.curve(self.state["along"])
        return curve_chart(curve) if self.state["show"] == "curves" else point_chart(curve)

    def facts(self) -> Mapping[str, Any]:
        """U now, its peak along κ1, the members' weight, and U's range over the κ0 far below it."""
        by_kappa1, by_kappa0 = (self.curve(k).to_frame().set_index("value")["U"] for k in _KAPPAS)
        weight = members_weight(self.data, self.params)
        small = by_kappa0.loc[: max(weight / 20, 2 * by_kappa0.index[0])]
        return {
            "now": by_kappa1[self.state["kappa1"]],
            "peak": by_kappa1.max(),
            "where": by_kappa1.idxmax(),
            "weight": float(f"{weight:.2g}"),
            "small": small.index[-1],
            "swing": small.max() - small.min(),
        }

    @property
    def destination(self) -> tuple[str, Mapping[str, str]]:
        return "explore", {"along": self.state["along"]}
