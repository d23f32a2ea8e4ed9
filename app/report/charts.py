"""The dashboard's charts for print: matplotlib draws the same paths, points and words as Plotly.

It takes a chart made of `figures.traces`, with fixed ranges and margins. Lengths there are pixels.
"""

import html
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from bzsl_core.evaluation import Provenance

from ..figures.chart import Chart, Spec
from .style import DASHES, POINTS_IN_INCH, new_page, scaled

_PIXELS_IN_INCH = 132  # so that type of 12 pixels is about 6 points in a column
_TYPE_SCALE = 0.86  # DejaVu Sans is wider than the faces that labels are planned for.
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "x": "X", "star": "*"}


def pixels_in(inches: float) -> int:
    """The width or height to plan a chart for."""
    return round(inches * _PIXELS_IN_INCH / scaled(1))


def chart_figure(chart: Chart, provenance: Provenance, width: float, below: float = 0) -> Figure:
    """The chart at this width, over `below` inches of room and the line of its marks."""
    layout, inch = chart.spec["layout"], pixels_in(width) / width
    figure = new_page(width, layout["height"] / inch + below, provenance)
    figure.set_layout_engine("none")
    left, right, top, bottom = (layout["margin"][side] / inch for side in "lrtb")
    height, page = layout["height"] / inch - top - bottom, figure.get_figheight()
    plots = {}
    for number in (number for number in ("", "2") if f"yaxis{number}" in layout):
        low, high = layout[f"yaxis{number}"].get("domain", (0, 1))
        box = (left, page - top - (1 - low) * height, width - left - right, (high - low) * height)
        plots[f"y{number}"] = axes = figure.add_axes(tuple(np.divide(box, [width, page] * 2)))
        _draw_axes(axes, layout, number)
    for order, trace in enumerate(chart.spec["data"]):
        _draw_trace(plots[trace.get("yaxis", "y")], trace, 2 + order / len(chart.spec["data"]))
    for note in layout.get("annotations", []):
        _draw_note(plots["y"], note, layout["yaxis"].get("domain", (0, 1))[1])
    if keys := [_key(trace) for trace in chart.spec["data"] if trace["showlegend"]]:
        plots["y"].legend(
            handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(keys),
            fontsize=_points(10), handlelength=1.2, handletextpad=0.3, columnspacing=0.8,
        )  # fmt: skip
    return figure


def _points(pixels: Any) -> Any:
    """A length in points."""
    return scaled(1) * np.asarray(pixels) * POINTS_IN_INCH / _PIXELS_IN_INCH


def _color(color: str) -> Any:
    """A "#rrggbb" or "rgba(…)" colour, for matplotlib."""
    if color.startswith("rgba"):
        return tuple(np.array(color[5:-1].split(","), float) / [255, 255, 255, 1])
    return color


def _text(text: str) -> str:
    """The plain lines of a text that was written for Plotly."""
    return html.unescape(text.replace("<br>", "\n"))


def _draw_axes(axes: Axes, layout: Spec, number: str) -> None:
    """The ranges, ticks and titles of one plot."""
    across, up = layout[f"xaxis{number}"], layout[f"yaxis{number}"]
    axes.set(xlim=across["range"], ylim=up["range"])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=_points(10))
    for axis, given in ((axes.xaxis, across), (axes.yaxis, up)):
        ticks = given.get("tickvals", [])
        axis.set_ticks(ticks, [_text(str(each)) for each in given.get("ticktext", ticks)])
        axis.set_label_text(_text(given.get("title", {}).get("text", "")), size=_points(10))
        if given.get("showgrid", True):
            axis.grid(color="#ebebeb", linewidth=_points(1))


def _draw_trace(axes: Axes, trace: Spec, zorder: float) -> None:
    """A trace's inside, line, markers and texts."""
    points, mode = np.column_stack([trace["x"], trace["y"]]), trace["mode"]
    if "fill" in trace:
        is_gap = np.isnan(points[:, 0])
        codes = np.where(np.append(True, is_gap[:-1]), Path.MOVETO, Path.LINETO)[~is_gap]
        path, color = Path(points[~is_gap], codes), _color(trace["fillcolor"])
        axes.add_artist(PathPatch(path, facecolor=color, linewidth=0, zorder=zorder))
    if "lines" in mode:
        axes.plot(*points.T, zorder=zorder, **_line(trace))
    if "markers" in mode:
        _draw_markers(axes, points, trace["marker"], zorder)
    is_below = trace.get("textposition") == "bottom center"
    for point, text in zip(points, trace["text"], strict=True) if "text" in mode else ():
        shift = -_points(trace["marker"]["size"] / 1.6 + 1) if is_below else 0
        place = {"ha": "center", "va": "top" if is_below else "center_baseline"}
        _write(axes, text, trace["textfont"], xy=point, xytext=(0, shift), **place)


def _line(trace: Spec) -> dict[str, Any]:
    """The style of a trace's line."""
    color, width, dash = (trace["line"][name] for name in ("color", "width", "dash"))
    return {"color": _color(color), "lw": _points(width), "ls": DASHES[dash]}


def _draw_markers(axes: Axes, points: np.ndarray, marker: Spec, zorder: float) -> None:
    """Points, whose symbol and colour can each be one for all, or one each."""
    symbols = np.broadcast_to(marker["symbol"], len(points))
    if "colorscale" in marker:
        shades = LinearSegmentedColormap.from_list("", list(map(tuple, marker["colorscale"])))
        colors = list(shades(np.divide(marker["color"], marker["cmax"])))
    else:
        colors = list(map(_color, np.broadcast_to(marker["color"], len(points))))
    for symbol in np.unique(symbols):
        chosen = np.flatnonzero(symbols == symbol)
        fills, is_open = [colors[at] for at in chosen], symbol.endswith("-open")
        axes.scatter(
            points[chosen, 0],
            points[chosen, 1],
            s=_points(marker["size"] * (1.3 if symbol == "star" else 1)) ** 2,
            marker=_MARKERS[symbol.removesuffix("-open")],
            facecolors="none" if is_open else fills,
            edgecolors=fills if is_open else "white",
            linewidths=_points(1 if is_open else marker["line"]["width"]),
            alpha=marker.get("opacity"),
            zorder=zorder,
        )


def _draw_note(axes: Axes, note: Spec, top: float) -> None:
    """An annotation. `top` is where the first plot ends, as a share of the height of all."""
    is_on_paper = note.get("xref") == "paper"
    _write(
        axes,
        note["text"],
        note["font"],
        xy=(note["x"], note["y"] / top if is_on_paper else note["y"]),
        xycoords="axes fraction" if is_on_paper else "data",
        xytext=(0, _points(note.get("yshift", 0))),
        ha=note["xanchor"],
        va=note["yanchor"].replace("middle", "center"),
    )


def _write(axes: Axes, text: str, font: Spec, **place: Any) -> None:
    """A text, with a white rim if it has a halo."""
    rim = [withStroke(linewidth=_points(3), foreground="white")] if "shadow" in font else []
    axes.annotate(
        _text(text),
        textcoords="offset points",
        size=_TYPE_SCALE * _points(font["size"]),
        color=font.get("color"),
        weight=font.get("weight"),
        path_effects=rim,
        zorder=5,
        **place,
    )


def _key(trace: Spec) -> Line2D:
    """A trace's entry in the legend."""
    if "lines" in trace["mode"]:
        return Line2D([], [], label=trace["name"], **_line(trace))
    marker = trace["marker"]
    style = {"marker": _MARKERS[marker["symbol"]], "ms": _points(7), "color": marker["color"]}
    return Line2D([], [], label=trace["name"], linestyle="", **style)
