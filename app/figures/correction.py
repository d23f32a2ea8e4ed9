"""The bias that the prior correction removes, and the seen–unseen curve."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bzsl_core.calibration import CrossFit, SeenUnseenCurve
from bzsl_core.metrics import Result
from bzsl_core.support import Bools

from .chart import HARMONIC, NEUTRAL, SCORE_STYLES, Chart, faded, new_figure, plain

_MOST_CURVE_POINTS = 3000
_POINT_SYMBOLS = ("circle", "diamond", "star")


def priors_chart(fit: CrossFit, names: Sequence[str], seen: Bools) -> Chart:
    """Pᵐ against Pᵗ, each averaged over the two folds."""
    target = 100 * np.mean([terms.target_prior for terms in fit.terms], axis=0)
    model = 100 * np.mean([terms.model_prior for terms in fit.terms], axis=0)
    groups = np.where(seen, "seen", "unseen")
    table = pd.DataFrame({"class": names, "group": groups, "target %": target, "model %": model})
    top = 1.08 * max(target.max(), model.max())
    line = {"color": NEUTRAL, "dash": "dash"}
    traces = [{"x": [0, top], "y": [0, top], "mode": "lines", "line": line, "name": "No bias"}]
    for group, color, symbol, _ in (SCORE_STYLES["S"], SCORE_STYLES["U"]):
        rows = groups == group
        traces.append(
            {
                "name": f"{group.capitalize()}: Pᵗ {target[rows].sum():.0f}%, "
                f"Pᵐ {model[rows].sum():.0f}% in all",
                "x": target[rows],
                "y": model[rows],
                "text": [plain(name) for name in table["class"][rows]],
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
    description = (
        f"The model gives seen classes {model[seen].sum():.0f}% of its probability, against a "
        f"target of {target[seen].sum():.0f}%."
    )
    return Chart(figure, table, description)


def stacking_chart(curve: SeenUnseenCurve, points: Mapping[str, Result]) -> Chart:
    table = pd.DataFrame(
        {"point": "curve", "γ from": [-np.inf, *curve.margins], "U": curve.unseen, "S": curve.seen}
    ).drop_duplicates(["U", "S"])
    drawn = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_CURVE_POINTS).astype(int))]
    traces = [
        {
            "name": f"Every γ (AUSUC {curve.area:.3f})",
            "x": drawn["U"].to_numpy(),
            "y": drawn["S"].to_numpy(),
            "mode": "lines",
            "fill": "tozeroy",
            "fillcolor": faded(NEUTRAL, 0.12),
            "line": {"color": NEUTRAL},
        },
        *(
            {
                "name": f"{name}: H {result.harmonic:.1f}",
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
    description = f"The seen–unseen curve, with an area of {curve.area:.3f}."
    return Chart(figure, pd.concat([table, marked]), description)
