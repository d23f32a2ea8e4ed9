"""Bias toward seen classes, and what α, β and the temperature do about it."""

from dataclasses import replace
from functools import cache

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.data import rank_within_class
from bzsl_core.inspection import sweep
from bzsl_core.params import PARAMETERS

from ..figures.curves import curve_chart
from .lesson import Choice, Lesson, Scene, Slider, State, built_in, evaluator_of, parameter_slider

_BASE = Params(kappa1=30, m_ratio=500, s=7)
_SHARES = (20, 35, 50, 65, 80)


def _controls(state: State) -> list[Choice | Slider]:
    return [
        parameter_slider("alpha", 0),
        parameter_slider("beta", 0),
        Slider("share", "Unseen examples (% of the rows)", _SHARES, 80),
        Choice("temperature", "Temperature", {"fitted": "Fitted", "1": "T = 1"}, "fitted"),
    ]


@cache
def _with_unseen_share(percent: float) -> Dataset:
    """The digits, with test rows of the larger group dropped evenly until the share is met."""
    data = built_in("digits")
    labels, is_seen = data.test_labels, data.seen[data.test_labels]
    odds = percent / (100 - percent) * is_seen.sum() / (~is_seen).sum()
    kept = np.where(is_seen, min(1, 1 / odds), min(1, odds)) * np.bincount(labels)[labels]
    ranks = rank_within_class(labels, np.random.default_rng(0))
    return replace(data, test_rows=data.test_rows[ranks < kept.round()])


def _stage(state: State) -> Scene:
    data = _with_unseen_share(state["share"])
    temperature = None if state["temperature"] == "fitted" else 1
    params = _BASE.replace(alpha=state["alpha"], beta=state["beta"], temperature=temperature)
    evaluator = evaluator_of(data)
    curve = sweep(evaluator.evaluate, params, "beta", PARAMETERS["beta"].stops)
    terms = evaluator.cross_fit(params).terms
    facts = {
        "share": 100 * np.mean(~data.seen[data.test_labels]),
        "believed": 100 * np.mean([fold.model_prior[~data.seen].sum() for fold in terms]),
        "before": evaluator.evaluate(_BASE).harmonic,
        "after": evaluator.evaluate(params).harmonic,
        "temperature": np.mean([fold.temperature for fold in terms]),
    }
    chart = curve_chart(curve, "test")
    return Scene(chart, facts, data, params, "correction", unseen_labels=True)


LESSON = Lesson("bias", _controls, _stage)
