"""Models side by side: each one's H with its interval, and its paired gain over another."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from bzsl_core.selection import Comparison

from ..export.tables import score_text
from .chart import HARMONIC, NEUTRAL, Chart, faded, new_figure, plain
from .traces import note, series

_ROW_HEIGHT, _FRAME_HEIGHT = 44, 130  # pixels
_HOVER = "%{hovertext}: %{x:.1f}"


def comparison_chart(
    comparison: Comparison, against: str | None = None, rename: Callable[[str], str] = str
) -> Chart:
    """One line a model. Over repeated splits, each split is a small dot beside the mean.

    A model's name stands above its line, and not on an axis, so that a phone has room for both.
    """
    numbers = comparison.to_frame(against)
    table = numbers.assign(**{name: numbers[name].map(rename) for name in ("Model", "Gain over")})
    has_gains = bool(table["H gain"].notna().any())
    traces = [_each_split(comparison)] if comparison.redrawn else []
    name = "Mean" if comparison.redrawn else "H"
    traces.append(_estimates(table, "H", f"{name}, with its interval", "circle"))
    rows = "redrawn splits" if comparison.redrawn else "test rows"
    layout: dict[str, Any] = {
        "xaxis": {"title": {"text": f"H on {rows} (%)"}, "domain": [0, 0.56 if has_gains else 1]},
        "yaxis": {
            "range": [len(table) - 0.65, -0.7],
            "fixedrange": True,
            "tickvals": [line + 0.35 for line in range(len(table))],  # A rule under each model.
            "showticklabels": False,
            "ticks": "",
        },
        "annotations": [
            note(plain(label), (0, line), (0, 0), size=13) | {"xref": "paper", "yshift": 4}
            for line, label in enumerate(table["Model"])
        ],
    }
    if has_gains:
        references = filter(None, dict.fromkeys(table["Gain over"]))
        for reference, symbol in zip(references, ("diamond", "square-open"), strict=False):
            lines = table[table["Gain over"] == reference]
            title = f"Gain over {plain(reference)}"
            traces.append(_estimates(lines, "H gain", title, symbol) | {"xaxis": "x2"})
        layout["xaxis2"] = {
            "title": {"text": "Paired gain in H"},
            "domain": [0.62, 1],
            "anchor": "y",
            "rangemode": "tozero",
            "showgrid": False,
            "zeroline": True,
            "zerolinecolor": NEUTRAL,
        }
    height = _FRAME_HEIGHT + _ROW_HEIGHT * len(table)
    figure = new_figure(traces, height, showlegend=True, uirevision=str(len(table)), **layout)
    pairs = zip(table["Model"], table["H"], strict=True)
    scores = "; ".join(f"{label} {score_text(score)}" for label, score in pairs)
    return Chart(figure, numbers, f"H of each model on {rows}: {scores}.")


def _estimates(table: pd.DataFrame, column: str, name: str, symbol: str) -> dict[str, Any]:
    """A marker and an error bar for each row of the table, on the line that its index names."""
    values = table[column]
    trace = series(name, values, table.index, HARMONIC, _HOVER, symbol=symbol, size=10)
    above, below = table[f"{column} high"] - values, values - table[f"{column} low"]
    lengths = {"array": above.fillna(0).tolist(), "arrayminus": below.fillna(0).tolist()}
    errors = lengths | {"color": HARMONIC, "width": 3}
    return trace | {"error_x": errors, "hovertext": table["Model"].map(plain).tolist()}


def _each_split(comparison: Comparison) -> dict[str, Any]:
    """A dot for every model on every split."""
    dots = [(line, row) for line, rows in enumerate(comparison.by_model.values()) for row in rows]
    x, y = [row.result.harmonic for _, row in dots], [line + 0.19 for line, _ in dots]
    trace = series("One split", x, y, faded(NEUTRAL, 0.75), _HOVER, symbol="circle", size=6)
    return trace | {"hovertext": [f"Split {row.split + 1}" for _, row in dots]}
