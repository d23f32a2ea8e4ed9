"""Small figures that each make one lesson's point."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bzsl_core.metrics import Result
from bzsl_core.support import Bools, Floats

from .chart import HARMONIC, NEUTRAL, SEEN, UNSEEN, Chart, category_axis, faded, new_figure, plain


def neighbors_chart(names: Sequence[str], distances: Floats, is_member: Bools) -> Chart:
    labels = list(map(plain, names))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": distances,
        "y": labels,
        "text": np.where(is_member, "in the meta-class", "").tolist(),
        "marker": {"color": np.where(is_member, SEEN, faded(NEUTRAL, 0.5)).tolist()},
        "hovertemplate": "%{y}: %{x:.2f}<extra></extra>",
    }
    figure = new_figure(
        [bars],
        xaxis={"title": {"text": "Distance from the description"}, "range": [0, 4.5]},
        yaxis=category_axis(labels, "Nearest seen classes", autorange="reversed"),
    )
    table = pd.DataFrame({"class": names, "distance": distances, "member": is_member})
    return Chart(figure, table, f"The nearest seen classes, in order: {', '.join(names)}.")


def summaries_chart(result: Result) -> Chart:
    scores = {
        "U, unseen": (result.unseen, UNSEEN),
        "S, seen": (result.seen, SEEN),
        "Per row": (result.accuracy, NEUTRAL),
        "Mean of U and S": ((result.unseen + result.seen) / 2, NEUTRAL),
        "H": (result.harmonic, HARMONIC),
    }
    values, colors = zip(*scores.values(), strict=True)
    bars = {"type": "bar", "x": list(scores), "y": values, "marker": {"color": colors}}
    figure = new_figure(
        [bars | {"texttemplate": "%{y:.1f}", "textposition": "outside", "hoverinfo": "skip"}],
        yaxis={"title": {"text": "Accuracy on test rows (%)"}, "range": [0, 100]},
    )
    description = " ".join(f"{name}: {value:.1f}." for name, (value, _) in scores.items())
    return Chart(figure, pd.DataFrame({"score": list(scores), "percent": values}), description)


def optimism_chart(table: pd.DataFrame) -> Chart:
    """The table has the columns `tuned on`, `settings`, `reported` and `fresh`."""
    traces = [
        {
            "name": f"Tuned on {way}: {name}",
            "x": rows["settings"].tolist(),
            "y": rows[column].tolist(),
            "mode": "lines+markers",
            "line": {"color": "#cc79a7" if way == "test" else HARMONIC, "dash": dash},
            "marker": {"symbol": "x" if way == "test" else "circle", "size": 8},
            "hovertemplate": "%{y:.1f}",
        }
        for way, rows in table.groupby("tuned on")
        for column, name, dash in (
            ("reported", "reported", "solid"),
            ("fresh", "fresh rows", "dot"),
        )
    ]
    ticks = table["settings"].unique().tolist()
    figure = new_figure(
        traces,
        xaxis={"title": {"text": "Settings tried (log scale)"}, "type": "log", "tickvals": ticks},
        yaxis={"title": {"text": "H of the setting kept"}, "range": [20, 60]},
    )
    return Chart(figure, table, "Reported H and H on fresh rows, against the settings tried.")
