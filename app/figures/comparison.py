"""Models side by side: each one's H with its interval, and its paired gain over another."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from bzsl_core.selection import Comparison

from ..export.tables import score_text
from .chart import HARMONIC, NEUTRAL, Chart, faded, new_figure, plain

_ROW_HEIGHT, _FRAME_HEIGHT = 44, 130  # pixels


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
        "annotations": [_label(line, label) for line, label in enumerate(table["Model"])],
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
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": values.tolist(),
        "y": table.index.tolist(),
        "error_x": {
            "array": (table[f"{column} high"] - values).fillna(0).tolist(),
            "arrayminus": (values - table[f"{column} low"]).fillna(0).tolist(),
            "color": HARMONIC,
            "width": 3,
        },
        "marker": {"symbol": symbol, "size": 10, "color": HARMONIC},
        "hovertext": table["Model"].map(plain).tolist(),
        "hovertemplate": "%{hovertext}: %{x:.1f}<extra></extra>",
    }


def _each_split(comparison: Comparison) -> dict[str, Any]:
    """A dot for every model on every split."""
    dots = [(line, row) for line, rows in enumerate(comparison.by_model.values()) for row in rows]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "One split",
        "x": [row.result.harmonic for _, row in dots],
        "y": [line + 0.19 for line, _ in dots],
        "marker": {"size": 6, "color": faded(NEUTRAL, 0.75)},
        "hovertext": [f"Split {row.split + 1}" for _, row in dots],
        "hovertemplate": "%{hovertext}: %{x:.1f}<extra></extra>",
    }


def _label(line: int, text: str) -> dict[str, Any]:
    """A model's name, at the left above its line."""
    place = {"xref": "paper", "x": 0, "xanchor": "left", "y": line, "yanchor": "bottom"}
    return place | {"text": plain(text), "yshift": 4, "showarrow": False, "font": {"size": 13}}
