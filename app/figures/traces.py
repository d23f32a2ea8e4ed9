"""Plotly traces and labels of paths, points and words, of the kinds that a drag can paint."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bzsl_core.support import Floats

from .chart import faded
from .ellipses import xy

#: A rim in the page's colour, made of shadows, keeps a label readable on top of anything.
HALO = ", ".join(f"{x}px {y}px 1px var(--bzsl-background, white)" for x in (-1, 1) for y in (-1, 1))
#: An axis whose unit means nothing to a reader.
BARE = {"showticklabels": False, "showgrid": False, "zeroline": False}
_X_ANCHORS = {0: "left", 0.5: "center", 1: "right"}
_Y_ANCHORS = {0: "bottom", 0.5: "middle", 1: "top"}


def scatter(points: Floats) -> dict[str, Any]:
    """A trace of (n, 2) points, with no tooltip and no entry in the legend."""
    return xy(points) | {"type": "scatter", "hoverinfo": "skip", "showlegend": False}


def line(
    path: Floats, color: str, width: float, dash: str = "solid", fill: float = 0
) -> dict[str, Any]:
    """A path. `fill` is the opacity of its inside."""
    inside = {"fill": "toself", "fillcolor": faded(color, fill)} if fill else {}
    style = {"mode": "lines", "line": {"color": color, "width": width, "dash": dash}}
    return scatter(path) | style | inside


def box(x: Sequence[float], y: Sequence[float], color: str, opacity: float) -> dict[str, Any]:
    """A filled rectangle between two values of x and two of y."""
    corners = np.column_stack([np.repeat(x, 2), [*y, *y[::-1]]])
    return line(corners, color, 0, fill=opacity)


def dots(points: Floats, symbol: str, size: float, color: str, rim: float = 0) -> dict[str, Any]:
    """Points. A white `rim` makes them stand out from others."""
    edge = {"color": "white", "width": rim}
    marker = {"symbol": symbol, "size": size, "color": color, "line": edge}
    return scatter(points) | {"mode": "markers", "marker": marker}


def names(points: Floats, texts: list[str]) -> dict[str, Any]:
    """A short name on each point."""
    return scatter(points) | {
        "mode": "text",
        "text": texts,
        "textfont": {"size": 17, "weight": "bold"},
    }


def note(
    text: str, at: Sequence[float] | Floats, pin: Sequence[float] | Floats, **font: Any
) -> dict[str, Any]:
    """An annotation at a point. `pin` is where that lies in the text: (0, 0) is its lower left."""
    across = _X_ANCHORS[pin[0]]
    place = {
        "x": float(f"{at[0]:.4g}"),
        "y": float(f"{at[1]:.4g}"),
        "xanchor": across,
        "yanchor": _Y_ANCHORS[pin[1]],
    }
    return place | {"text": text, "font": font, "align": across, "showarrow": False}


def margin_note(text: str, pixels: float, **font: Any) -> dict[str, Any]:
    """An annotation this far above the plot's left end, or below it if `pixels` is negative."""
    at, pin = ((0, 1), (0, 0)) if pixels > 0 else ((0, 0), (0, 1))
    return note(text, at, pin, **font) | {"xref": "paper", "yref": "paper", "yshift": pixels}


def key(name: str) -> dict[str, Any]:
    """What gives a trace an entry in the legend."""
    return {"name": name, "showlegend": True}


def feature_axes(bounds: Floats) -> dict[str, Any]:
    """Fixed axes for two features, between a lowest and a highest corner."""
    return {
        f"{axis}axis": {"title": {"text": f"Feature {d + 1}"}, "range": bounds[:, d].tolist()}
        for d, axis in enumerate("xy")
    }
