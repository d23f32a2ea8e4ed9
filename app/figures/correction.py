"""The bias that the prior correction removes, and the seen–unseen curve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bzsl_core.calibration import CorrectionStudy, SeenUnseenCurve
from bzsl_core.metrics import Result

from .chart import HARMONIC, NEUTRAL, SCORE_STYLES, Chart, faded, new_figure, plain
from .traces import series

_MOST_CURVE_POINTS = 3000
_POINT_SYMBOLS = ("circle", "diamond", "star")


def priors_chart(study: CorrectionStudy) -> Chart:
    """Each class's prior under the model, Pᵐ, against its target, Pᵗ: one point a class a fold."""
    table, n_folds = study.to_frame(), len(study.folds)
    target, model = table["target %"].to_numpy(), table["model %"].to_numpy()
    names = table["class"]
    if n_folds > 1:
        names = names + ", fold " + table["fold"].astype(str)
    else:
        table = table.drop(columns="fold")
    top = 1.08 * max(target.max(), model.max())
    traces = [series("No bias", [0, top], [0, top], NEUTRAL, dash="dash")]
    hover = "%{text}<br>Pᵗ %{x:.2f}%, Pᵐ %{y:.2f}%"
    for group, color, symbol, _ in (SCORE_STYLES["S"], SCORE_STYLES["U"]):
        rows, tint = table["group"] == group, faded(color, 0.8)
        trace = series(group.title(), target[rows], model[rows], tint, hover, symbol=symbol, size=9)
        traces.append(trace | {"text": list(map(plain, names[rows]))})
    figure = new_figure(
        traces,
        380,
        xaxis={"title": {"text": "Pᵗ, the target prior (%)"}, "range": [0, top]},
        yaxis={"title": {"text": "Pᵐ, the model's prior (%)"}, "range": [0, top]},
    )
    wanted, given = (prior[table["group"] == "seen"].sum() / n_folds for prior in (target, model))
    description = (
        f"The model gives seen classes {given:.0f}% of its probability, against a target of "
        f"{wanted:.0f}%."
    )
    return Chart(figure, table, description)


def stacking_chart(curve: SeenUnseenCurve, points: Mapping[str, Result]) -> Chart:
    """S against U at every penalty on seen classes, with up to three named results marked."""
    penalties = [-np.inf, *curve.margins]
    table = pd.DataFrame(
        {"point": "curve", "penalty from": penalties, "U": curve.unseen, "S": curve.seen}
    ).drop_duplicates(["U", "S"])
    drawn = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_CURVE_POINTS).astype(int))]
    hover, tint = "U %{x:.1f}, S %{y:.1f}", faded(HARMONIC, 0.75)
    area = {"fill": "tozeroy", "fillcolor": faded(NEUTRAL, 0.12)}
    traces = [series("Every penalty", drawn["U"], drawn["S"], NEUTRAL, hover, dash="solid") | area]
    for (name, at), symbol in zip(points.items(), _POINT_SYMBOLS, strict=False):
        traces.append(series(name, [at.unseen], [at.seen], tint, hover, symbol=symbol, size=14))
    figure = new_figure(
        traces,
        380,
        xaxis={"title": {"text": "U, unseen accuracy (%)"}, "range": [0, 100]},
        yaxis={"title": {"text": "S, seen accuracy (%)"}, "range": [0, 100]},
    )
    marked = pd.DataFrame({"point": name, "U": r.unseen, "S": r.seen} for name, r in points.items())
    scores = " ".join(f"{name}: H {result.harmonic:.1f}." for name, result in points.items())
    description = f"The area under the seen–unseen curve (AUSUC) is {curve.area:.3f}. {scores}"
    return Chart(figure, pd.concat([table, marked]), description)
