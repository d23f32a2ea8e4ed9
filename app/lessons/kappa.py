"""Why U peaks at a middling κ1 and hardly depends on κ0."""

from bzsl_core.inspection import sweep
from bzsl_core.io import opening_params
from bzsl_core.params import DEFAULTS, PARAMETERS

from ..figures.curves import curve_chart
from .lesson import Choice, Lesson, Scene, Slider, State, built_in, evaluator_of, parameter_slider

_KAPPAS = {name: PARAMETERS[name].symbol for name in ("kappa1", "kappa0")}


def _controls(state: State) -> list[Choice | Slider]:
    return [
        Choice("along", "Curves along", _KAPPAS, "kappa1"),
        parameter_slider("kappa1", 1),
        parameter_slider("kappa0", 0.05),
    ]


def _stage(state: State) -> Scene:
    data, along = built_in("letters"), state["along"]
    params = (opening_params("letters") or DEFAULTS).replace(**{k: state[k] for k in _KAPPAS})
    evaluate = evaluator_of(data).evaluate
    curves = {name: sweep(evaluate, params, name, PARAMETERS[name].stops) for name in _KAPPAS}
    by_kappa1, by_kappa0 = (
        {value: result.unseen for value, result in zip(curve.values, curve.results, strict=True)}
        for curve in curves.values()
    )
    below_one = [unseen for kappa0, unseen in by_kappa0.items() if kappa0 <= 1]
    facts = {
        "now": evaluate(params).unseen,
        "peak": max(by_kappa1.values()),
        "where": max(by_kappa1, key=by_kappa1.__getitem__),
        "swing": max(below_one) - min(below_one),
    }
    chart = curve_chart(curves[along], "test")
    return Scene(chart, facts, data, params, "explore", {"along": along})


LESSON = Lesson("kappa", _controls, _stage)
