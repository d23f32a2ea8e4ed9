"""H over two parameters, and the attributes of every class."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Params
from bzsl_core.params import PARAMETERS, as_text
from bzsl_core.support import Floats

from .chart import CLICKABLE, HARMONIC, NEUTRAL, Chart, category_axis, faded, new_figure, plain

_MOST_TICKS = 14
_MOST_ATTRIBUTES = 400
_MOST_CLASSES = 800

Axis = tuple[str, Sequence[float]]  # a parameter's name, and its values


def harmonic_chart(across: Axis, up: Axis, harmonic: Floats, params: Params, title: str) -> Chart:
    """`harmonic` is (values up, values across). A click reports the two values."""
    (x_name, xs), (y_name, ys) = across, up
    cells = list(product(range(len(ys)), range(len(xs))))
    table = pd.DataFrame(
        [(xs[j], ys[i], harmonic[i, j]) for i, j in cells], columns=[x_name, y_name, "H"]
    )
    x_symbol, y_symbol = PARAMETERS[x_name].symbol, PARAMETERS[y_name].symbol
    now = [np.interp(getattr(params, name), vs, np.arange(len(vs))) for name, vs in (across, up)]
    # Of equal cells take the nearest, so that a parameter with no effect is not sent to its end.
    merit = np.nan_to_num(harmonic)
    i, j = max(cells, key=lambda cell: (merit[cell], -math.dist(cell[::-1], now)))
    traces: list[dict[str, Any]] = [
        {
            "type": "heatmap",
            "z": harmonic,
            "colorscale": [[0, faded(HARMONIC, 0.03)], [0.6, faded(HARMONIC, 0.35)], [1, HARMONIC]],
            "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 12},
            "hoverinfo": "skip",
        },
        {
            # Plotly reports no click on a heat map, so invisible marks lie on top.
            "type": "scatter",
            "mode": "markers",
            "meta": CLICKABLE,
            "x": [column for _, column in cells],
            "y": [row for row, _ in cells],
            "customdata": table.to_numpy().tolist(),
            "marker": {"opacity": 0, "color": HARMONIC},
            "showlegend": False,
            "hovertemplate": f"{x_symbol} = %{{customdata[0]}}, {y_symbol} = %{{customdata[1]}}"
            "<br>%{customdata[2]:.1f}<extra></extra>",
        },
        _mark("Best cell", j, i, "star"),
        _mark("Sliders", float(now[0]), float(now[1]), "circle"),
    ]
    figure = new_figure(
        traces, 380, xaxis=_axis(across), yaxis=_axis(up), hoverdistance=-1,
        uirevision=x_name + y_name,
    )  # fmt: skip
    best = f"{harmonic[i, j]:.1f}, at {x_symbol} = {as_text(xs[j])}, {y_symbol} = {as_text(ys[i])}"
    return Chart(figure, table, f"{title} over {x_symbol} and {y_symbol}. The best is {best}.")


def _mark(name: str, x: float, y: float, symbol: str) -> dict[str, Any]:
    marker = {"symbol": symbol, "size": 13, "color": "white", "line": {"color": "#222", "width": 2}}
    trace = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "cliponaxis": False}
    return trace | {"name": name, "x": [x], "y": [y], "marker": marker}


def _axis(axis: Axis) -> dict[str, Any]:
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
