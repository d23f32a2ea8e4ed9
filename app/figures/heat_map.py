"""A score over two settings, and the attributes of every class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Params
from bzsl_core.inspection import HeatMap
from bzsl_core.params import PARAMETERS, as_text
from bzsl_core.support import Bools

from .chart import NEUTRAL, SCORE_STYLES, Chart, category_axis, faded, new_figure, plain
from .traces import series

_MOST_TICKS = 14
_MOST_ATTRIBUTES = 400
_MOST_CLASSES = 800
_RING, _OUTLINE = "#b05ce0", "#d6336c"  # They show on every score's colour, on white and on black.

Axis = tuple[str, Sequence[float]]  # a setting's name, and its values


def heat_map_chart(
    record: HeatMap, title: str = "", score: str = "H", params: Params | None = None
) -> Chart:
    """Column j of row i lies at (j, i). A star marks the best cell, and a ring `params`.

    An outline goes round the cells that their paired interval cannot tell from the best.
    """
    title, color = title or f"{score} on {record.rows} rows", SCORE_STYLES[score][1]
    across, up = (record.across, record.across_values), (record.up, record.up_values)
    x_symbol, y_symbol = PARAMETERS[record.across].symbol, PARAMETERS[record.up].symbol
    places = [
        [f"{x_symbol} = {as_text(x)}, {y_symbol} = {as_text(y)}" for x in record.across_values]
        for y in record.up_values
    ]
    tiles = {
        "type": "heatmap",
        "z": (values := record.scores[score]),
        "colorscale": [[0, faded(color, 0.03)], [0.6, faded(color, 0.35)], [1, color]],
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 12},
        "hovertext": places,
        "hovertemplate": "%{hovertext}<br>%{z:.1f}<extra></extra>",
    }
    now = (_position(axis, params or record.params) for axis in (across, up))
    traces, description = [tiles, ring(*now)], f"{title} over {x_symbol} and {y_symbol}."
    if (best := record.best_of(score)) is not None:
        row, column = best
        traces.append(star("Best cell", column, row))
        description += f" The best is {values[best]:.1f}, at {places[row][column]}."
    if (alike := record.like_best(score)).any():
        traces.append(_outline(alike))
        description += f" {alike.sum()} of {alike.size} cells cannot be told from it."
    axes = {"xaxis": _axis(across), "yaxis": _axis(up)}
    figure = new_figure(traces, 420, **axes, showlegend=True, uirevision=record.across + record.up)
    return Chart(figure, lambda: record.to_frame().assign(like_best=alike.ravel()), description)


def _outline(cells: Bools) -> dict[str, Any]:
    """A trace of every edge between a marked cell and another, or the border."""
    padded, gap = np.pad(cells, 1), np.nan
    upright = np.argwhere(np.diff(padded[1:-1], axis=1))  # an edge to the left of each cell
    level = np.argwhere(np.diff(padded[:, 1:-1], axis=0))  # an edge below it
    edges = [[(j, i), (j, i + 1), (gap, gap)] for i, j in upright]
    edges += [[(j, i), (j + 1, i), (gap, gap)] for i, j in level]
    x, y = (np.concatenate(edges) - 0.5).T
    return series("Too close to tell", x, y, _OUTLINE, dash="solid", width=3)


def ring(x: float, y: float) -> dict[str, Any]:
    """The mark of the sliders. It is wider than the star, so both show when they share a cell."""
    trace = series("Sliders", [x], [y], _RING, symbol="circle-open", size=24, width=3)
    return trace | {"cliponaxis": False}


def star(name: str, x: float, y: float) -> dict[str, Any]:
    """The mark of the best point of a chart."""
    trace = series(name, [x], [y], "white", symbol="star", size=13)
    trace["marker"]["line"] = {"color": "#222", "width": 2}
    return trace | {"cliponaxis": False}


def _position(axis: Axis, params: Params) -> float:
    """Where a setting's own value lies on an axis, in cells."""
    name, values = axis
    return float(np.interp(getattr(params, name), values, np.arange(len(values))))


def _axis(axis: Axis) -> dict[str, Any]:
    """An axis of evenly spaced cells, labelled with the setting's values."""
    name, values = axis
    ticks = list(range(0, len(values), 1 if len(values) <= _MOST_TICKS else 5))
    return {
        "title": {"text": PARAMETERS[name].symbol},
        "tickvals": ticks,
        "ticktext": [as_text(values[tick]) for tick in ticks],
        "range": [-0.5, len(values) - 0.5],
        "showgrid": False,
    }


def attributes_chart(attributes: pd.DataFrame) -> Chart:
    """The table of side information, as far as a browser can draw it."""
    shown = attributes.iloc[:_MOST_CLASSES, :_MOST_ATTRIBUTES]
    classes, columns = ([plain(str(name)) for name in names] for names in shown.axes)
    title = "Attribute"
    if shown.shape != attributes.shape:
        title += " (the first {} classes and {} attributes)".format(*shown.shape)
    tiles = {
        "type": "heatmap",
        "z": shown.to_numpy(np.float32),
        "x": columns,
        "y": classes,
        "colorscale": [[0, faded(NEUTRAL, 0.05)], [1, "#7565cc"]],
        "colorbar": {"thickness": 12},
        "hovertemplate": "%{y}, %{x}: %{z:.3~g}<extra></extra>",
    }
    figure = new_figure(
        [tiles],
        520,
        xaxis=category_axis(columns, title),
        yaxis=category_axis(classes, autorange="reversed"),
    )
    description = "Heat map of {} classes by {} attributes.".format(*shown.shape)
    return Chart(figure, shown.reset_index(names="class", allow_duplicates=True), description)
