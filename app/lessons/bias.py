"""Bias toward seen classes, and what α, β and the temperature do about it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.data import rank_within_class

from ..figures.chart import Chart
from ..figures.curves import curve_chart
from .controls import Choice, Control, Slider, parameter_slider
from .lesson import Lesson, State, built_in, explorer_of

_BASE = Params(kappa1=30, m_ratio=500, s=7)


@cache
def _with_unseen_share(percent: float) -> Dataset:
    """The digits, with test rows of the larger group dropped evenly until the share is met."""
    data = built_in("digits")
    labels, is_seen = data.test_labels, data.seen[data.test_labels]
    odds = percent / (100 - percent) * is_seen.sum() / (~is_seen).sum()
    kept = np.where(is_seen, min(1, 1 / odds), min(1, odds)) * np.bincount(labels)[labels]
    ranks = rank_within_class(labels, np.random.default_rng(0))
    name = f"digits, {percent:g}% unseen"
    return replace(data, test_rows=data.test_rows[ranks < kept.round()], name=name)


@cache
def _uncorrected(percent: float, params: Params) -> dict[str, float]:
    """The facts that hold at any α and β: the bias, the temperature, and H with no correction."""
    explorer = explorer_of(_with_unseen_share(percent))
    study = explorer.correction(params)
    priors = study.to_frame().set_index("group")
    return {
        "share": 100 * study.unseen_share,
        "believed": priors.loc["unseen", "model %"].sum(),
        "before": explorer.evaluate(params).harmonic,
        "temperature": float(np.mean(study.temperatures)),
    }


class Bias(Lesson):
    """The prior correction on digits, as the share of unseen rows changes."""

    name, tab, shaping, unseen_labels = "bias", "Bias", ("share",), True
    opens = "correction", {}

    @staticmethod
    def controls(state: State) -> list[Control]:
        return [
            Choice("temperature", "Temperature", {"fitted": "Fitted", "1": "T = 1"}, "fitted"),
            Slider("share", "Unseen examples (% of the rows)", (20, 35, 50, 65, 80), 80),
            parameter_slider("alpha", 0),
            parameter_slider("beta", 0),
        ]

    @property
    def data(self) -> Dataset:
        return _with_unseen_share(self.state["share"])

    @property
    def params(self) -> Params:
        """A setting that leans toward the seen classes, with the chosen correction."""
        temperature = None if self.state["temperature"] == "fitted" else 1
        alpha, beta = self.state["alpha"], self.state["beta"]
        return _BASE.replace(alpha=alpha, beta=beta, temperature=temperature)

    def chart(self) -> Chart:
        return curve_chart(self.curve("beta"))

    def facts(self) -> Mapping[str, Any]:
        """The bias, and H before and after the correction."""
        before = _uncorrected(self.state["share"], self.params.replace(alpha=0, beta=0))
        return before | {"after": self.explorer.evaluate(self.params).harmonic}
