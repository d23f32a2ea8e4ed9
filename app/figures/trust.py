"""How far a model's answers can be trusted, as measured on validation."""

from typing import Any

import pandas as pd

from bzsl_core.prediction import Trust

from .chart import HARMONIC, NEUTRAL, SEEN, UNSEEN, Chart, new_figure

#: By the group of the class that was answered: its name, colour, dash and marker.
_STYLES = {
    "unseen": ("Unseen answers", UNSEEN, "dash", "triangle-up"),
    "seen": ("Seen answers", SEEN, "dot", "square"),
    "all": ("All answers", HARMONIC, "solid", "circle"),
}
_HEIGHT = 340


def coverage_chart(trust: Trust, error_rate: float | None = None) -> Chart:
    """Accuracy against the share of examples answered, the surest first."""
    table = trust.to_frame()
    traces = _by_group(table, "answered", "accuracy", "lines")
    if error_rate is not None:
        traces.append(_guide("Asked for", [0, 100], [100 * (1 - error_rate)] * 2))
    figure = new_figure(
        traces,
        _HEIGHT,
        xaxis=_percent_axis("Examples answered, surest first (%)"),
        yaxis=_percent_axis("Right, of those answered (%)"),
    )
    return Chart(figure, table, "Accuracy on validation against the share of examples answered.")


def reliability_chart(trust: Trust) -> Chart:
    """How often answers are right, against the probability that they claim."""
    table = trust.reliability()
    traces = _by_group(table, "claimed", "right", "lines+markers")
    figure = new_figure(
        [*traces, _guide("Calibrated", [0, 100], [0, 100])],
        _HEIGHT,
        xaxis=_percent_axis("Probability claimed (%)"),
        yaxis=_percent_axis("Right (%)"),
    )
    return Chart(figure, table, "How often answers on validation are right, by their probability.")


def _by_group(table: pd.DataFrame, x: str, y: str, mode: str) -> list[dict[str, Any]]:
    """One line for each group of answers in the table."""
    traces = []
    for group, (name, color, dash, symbol) in _STYLES.items():
        own = table[table["group"] == group]
        if len(own):
            line = {"line": {"color": color, "dash": dash}, "marker": {"symbol": symbol}}
            points = {"x": own[x].tolist(), "y": own[y].tolist()}
            hover = "%{y:.1f}% right at %{x:.0f}%<extra></extra>"
            traces.append(
                {"type": "scatter", "name": name, "mode": mode, "hovertemplate": hover}
                | points
                | line
            )
    return traces


def _guide(name: str, x: list[float], y: list[float]) -> dict[str, Any]:
    """A thin grey line to judge the others by."""
    line = {"color": NEUTRAL, "width": 1}
    return {"type": "scatter", "name": name, "mode": "lines", "x": x, "y": y, "line": line}


def _percent_axis(title: str) -> dict[str, Any]:
    """From 0 to 100, with room for a marker at either end."""
    return {"title": {"text": title}, "range": [-2, 102]}
