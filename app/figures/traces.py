"""Plotly traces and labels of paths, points, bars and words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bzsl_core.support import Floats

from .chart import faded
from .ellipses import xy

#: A rim in the page's colour, made of shadows, keeps a label readable on top of anything.
HALO = ", ".join(f"{x}px {y}px 1px var(--bzsl-background, white)" for x in (-1, 1) for y in (-1, 1))
#: An axis whose unit means nothing to a reader.
BARE = {"showticklabels": False, "showgrid": False, "zeroline": False}
#: What keeps a trace out of the legend, and leaves the pointer to whatever lies under it.
UNLISTED = {"hoverinfo": "skip", "showlegend": False}
_X_ANCHORS = {0: "left", 0.5: "center", 1: "right"}
_Y_ANCHORS = {0: "bottom", 0.5: "middle", 1: "top"}


def series(
    name: str, x: ArrayLike, y: ArrayLike, color: str, hover: str = "", **style: Any
) -> dict[str, Any]:
    """Exact values, with a name for the legend and, as `hover`, a template for their tooltips.

    A `dash` in `style` joins them by a line, and a `symbol` marks each at a `size`. `width` is that
    of the line, or of an open symbol's outline.
    """
    trace = _trace("scatter", name, x, y, hover)
    if "dash" in style:
        trace["line"] = {"color": color, "dash": style["dash"], "width": style.get("width", 2)}
    if "symbol" in style:
        trace["marker"] = {"color": color, "symbol": style["symbol"], "size": style["size"]}
        if style["symbol"].endswith("-open"):
            trace["marker"]["line"] = {"width": style.get("width", 1)}
    return trace | {"mode": "+".join(f"{part}s" for part in ("line", "marker") if part in trace)}


def bars(
    name: str, x: ArrayLike, y: ArrayLike, marker: dict[str, Any], hover: str = "", way: str = "h"
) -> dict[str, Any]:
    """Bars that lie ("h") or stand ("v")."""
    return _trace("bar", name, x, y, hover) | {"orientation": way, "marker": marker}


def _trace(kind: str, name: str, x: ArrayLike, y: ArrayLike, hover: str) -> dict[str, Any]:
    values = {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist()}
    tooltip = {"hovertemplate": f"{hover}<extra></extra>"} if hover else {"hoverinfo": "skip"}
    return {"type": kind, "name": name, **values, **tooltip}


def scatter(points: Floats) -> dict[str, Any]:
    """A trace of (n, 2) points, with no tooltip and no entry in the legend."""
    return xy(points) | {"type": "scatter"} | UNLISTED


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
    font = {"size": 17, "weight": "bold"}
    return scatter(points) | {"mode": "text", "text": texts, "textfont": font}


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
