"""Plotly traces of paths and points that are only looked at."""

from typing import Any

from bzsl_core.support import Floats

from .chart import faded
from .ellipses import xy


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


def key(name: str) -> dict[str, Any]:
    """What gives a trace an entry in the legend."""
    return {"name": name, "showlegend": True}


def feature_axes(bounds: Floats) -> dict[str, Any]:
    """Fixed axes for two features, between a lowest and a highest corner."""
    return {
        f"{axis}axis": {"title": {"text": f"Feature {d + 1}"}, "range": bounds[:, d].tolist()}
        for d, axis in enumerate("xy")
    }
