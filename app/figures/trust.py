"""How well a model's probabilities are calibrated, as measured on validation."""

from typing import Any

from bzsl_core.prediction import Trust

from .chart import NEUTRAL, SEEN, UNSEEN, Chart, new_figure

#: By the group of the class that was answered: its colour, dash and marker.
_STYLES = {"unseen": (UNSEEN, "dash", "triangle-up"), "seen": (SEEN, "dot", "square")}


def reliability_chart(trust: Trust) -> Chart:
    """How often answers are right, against the probability that they claim."""
    table, guide = trust.reliability(), {"color": NEUTRAL, "width": 1}
    traces: list[dict[str, Any]] = [
        {"name": "Calibrated", "mode": "lines", "x": [0, 100], "y": [0, 100], "line": guide}
    ]
    for group, own in table.groupby("group"):
        color, dash, symbol = _STYLES[str(group)]
        traces.append(
            {
                "name": f"{group} answers".capitalize(),
                "mode": "lines+markers",
                "x": own["claimed"].tolist(),
                "y": own["right"].tolist(),
                "line": {"color": color, "dash": dash},
                "marker": {"symbol": symbol},
                "hovertemplate": "%{y:.1f}% right at %{x:.0f}%<extra></extra>",
            }
        )
    figure = new_figure(
        [{"type": "scatter"} | trace for trace in traces],
        340,
        xaxis={"title": {"text": "Probability claimed (%)"}, "range": [-2, 102]},
        yaxis={"title": {"text": "Right (%)"}, "range": [-2, 102]},
    )
    return Chart(figure, table, "How often answers on validation are right, by their probability.")
