"""Small figures that each make one lesson's point."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bzsl_core.inspection import Curve
from bzsl_core.metrics import Result

from .chart import (
    HARMONIC,
    NEUTRAL,
    SCORE_STYLES,
    SEEN,
    UNSEEN,
    Chart,
    category_axis,
    faded,
    new_figure,
    plain,
)
from .curves import curve_chart

_SUMMARIES = {
    "U, unseen": UNSEEN,
    "S, seen": SEEN,
    "Per row": NEUTRAL,
    "Plain mean": NEUTRAL,
    "H": HARMONIC,
}
#: The colour and the symbol of each way of tuning.
_WAYS = {"test": ("#cc79a7", "x"), "validation": (HARMONIC, "circle")}


def neighbors_chart(distances: pd.Series, members: Collection[str]) -> Chart:
    """A bar for each class's distance from a description, with the meta-class's members marked."""
    labels, is_member = list(map(plain, distances.index)), distances.index.isin(members)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": distances.tolist(),
        "y": labels,
        "text": np.where(is_member, "in the meta-class", "").tolist(),
        "marker": {"color": np.where(is_member, SEEN, faded(NEUTRAL, 0.5)).tolist()},
        "hovertemplate": "%{y}: %{x:.2f}<extra></extra>",
    }
    figure = new_figure(
        [bars],
        340,
        xaxis={"title": {"text": "Distance from the description"}, "range": [0, 4.7]},
        yaxis=category_axis(labels, "Nearest seen classes", autorange="reversed"),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
    table = distances.rename_axis("class").reset_index(name="distance").assign(member=is_member)
    return Chart(figure, table, f"The nearest seen classes: {', '.join(distances.index)}.")


def summaries_chart(unseen: float, result: Result | None) -> Chart:
    """U, and with a result of the generalized task also S and three summaries of the two."""
    values = [unseen]
    if result is not None:
        values += [result.seen, result.accuracy, (unseen + result.seen) / 2, result.harmonic]
    scores = dict(zip(_SUMMARIES, values, strict=False))
    colors = [_SUMMARIES[name] for name in scores]
    bars = {"type": "bar", "y": values, "marker": {"color": colors}, "width": 0.7}
    numbers = {
        "type": "scatter",
        "mode": "text",
        "y": [value + 5 for value in values],
        "text": [f"{value:.1f}" for value in values],
        "textfont": {"size": 17},
    }
    figure = new_figure(
        [trace | {"x": list(scores), "hoverinfo": "skip"} for trace in (bars, numbers)],
        showlegend=False,
        xaxis=category_axis(list(scores), range=[-0.5, len(_SUMMARIES) - 0.5]),
        yaxis={"title": {"text": "Accuracy on test rows (%)"}, "range": [0, 100]},
    )
    description = " ".join(f"{name}: {value:.1f}." for name, value in scores.items())
    return Chart(figure, pd.DataFrame({"score": list(scores), "percent": values}), description)


def veiled_curve_chart(curve: Curve) -> Chart:
    """The axes of a curve along a log slider, with only the scores at its current value."""
    table = curve.to_frame()
    table = table[table["value"] == curve.current]
    (now,) = table.to_dict("records")
    points = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{letter}, {field}" if letter != "H" else letter,
            "x": [curve.current],
            "y": [now[letter]],
            "marker": {"symbol": symbol, "size": 15, "color": color},
            "hovertemplate": f"{letter} = %{{y:.1f}}<extra></extra>",
            "cliponaxis": False,
        }
        for letter, (field, color, symbol, _) in SCORE_STYLES.items()
    ]
    layout = curve_chart(curve).spec["layout"]
    ends = np.log10([curve.values[0] / 2, curve.values[-1] * 2]).tolist()
    layout |= {"xaxis": layout["xaxis"] | {"range": ends}, "uirevision": f"veiled {curve.name}"}
    description = "U is {U:.1f}, S is {S:.1f} and H is {H:.1f}.".format(**now)
    return Chart({"data": points, "layout": layout}, table, description)


def optimism_chart(table: pd.DataFrame, most_tried: int) -> Chart:
    """Reported and true H, up to this many settings tried.

    The table has the columns `tuned on`, `settings`, `reported` and `fresh`.
    """
    ticks, shown = table["settings"].unique().tolist(), table[table["settings"] <= most_tried]
    traces = []
    for way, rows in shown.groupby("tuned on"):
        color, symbol = _WAYS[way]
        for column, dash, face in (("reported", "solid", ""), ("fresh", "dot", "-open")):
            traces.append(
                {
                    "type": "scatter",
                    "name": f"Tuned on {way}: {column}",
                    "x": rows["settings"].tolist(),
                    "y": rows[column].tolist(),
                    "mode": "lines+markers",
                    "line": {"color": color, "dash": dash},
                    "marker": {"symbol": symbol + face, "size": 9, "color": color},
                    "hovertemplate": "%{y:.1f}",
                }
            )
    ends = np.log10([ticks[0] / 1.3, ticks[-1] * 1.3]).tolist()
    title = {"text": "Settings tried (log scale)"}
    figure = new_figure(
        traces,
        xaxis={"title": title, "type": "log", "tickvals": ticks, "range": ends},
        yaxis={"title": {"text": "H of the setting kept"}, "range": [10, 55]},
    )
    return Chart(figure, shown, "Reported H and H on fresh rows, against the settings tried.")
