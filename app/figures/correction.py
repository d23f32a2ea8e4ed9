"""The bias that the prior correction removes, and the seen–unseen curve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bzsl_core.calibration import CorrectionStudy, SeenUnseenCurve
from bzsl_core.metrics import Result

from .chart import HARMONIC, NEUTRAL, SCORE_STYLES, Chart, faded, new_figure, plain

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
    line = {"color": NEUTRAL, "dash": "dash"}
    traces = [{"x": [0, top], "y": [0, top], "mode": "lines", "line": line, "name": "No bias"}]
    for group, color, symbol, _ in (SCORE_STYLES["S"], SCORE_STYLES["U"]):
        rows = table["group"] == group
        traces.append(
            {
                "name": group.title(),
                "x": target[rows],
                "y": model[rows],
                "text": [plain(name) for name in names[rows]],
                "mode": "markers",
                "marker": {"color": faded(color, 0.8), "symbol": symbol, "size": 9},
                "hovertemplate": "%{text}<br>Pᵗ %{x:.2f}%, Pᵐ %{y:.2f}%<extra></extra>",
            }
        )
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
    traces = [
        {
            "name": "Every penalty",
            "x": drawn["U"].to_numpy(),
            "y": drawn["S"].to_numpy(),
            "mode": "lines",
            "fill": "tozeroy",
            "fillcolor": faded(NEUTRAL, 0.12),
            "line": {"color": NEUTRAL},
        },
        *(
            {
                "name": name,
                "x": [result.unseen],
                "y": [result.seen],
                "mode": "markers",
                "marker": {"symbol": symbol, "size": 14, "color": faded(HARMONIC, 0.75)},
            }
            for (name, result), symbol in zip(points.items(), _POINT_SYMBOLS, strict=False)
        ),
    ]
    figure = new_figure(
        [trace | {"hovertemplate": "U %{x:.1f}, S %{y:.1f}<extra></extra>"} for trace in traces],
        380,
        xaxis={"title": {"text": "U, unseen accuracy (%)"}, "range": [0, 100]},
        yaxis={"title": {"text": "S, seen accuracy (%)"}, "range": [0, 100]},
    )
    marked = pd.DataFrame({"point": name, "U": r.unseen, "S": r.seen} for name, r in points.items())
    scores = " ".join(f"{name}: H {result.harmonic:.1f}." for name, result in points.items())
    description = f"The area under the seen–unseen curve (AUSUC) is {curve.area:.3f}. {scores}"
    return Chart(figure, pd.concat([table, marked]), description)
