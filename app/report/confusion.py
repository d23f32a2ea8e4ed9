"""The confusion matrix for print, with seen classes first."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure

from bzsl_core.data import clipped
from bzsl_core.inspection import Confusion

from ..figures.chart import GROUP_COLORS
from .style import POINTS_IN_INCH, new_page, scaled

_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_LONGEST_NAME = 18
_SMALLEST_TYPE, _USUAL_TYPE = 3.8, 6  # points
_MATRIX_SHARE = 0.72  # of the width, beside names of a usual length


def confusion_figure(record: Confusion, width: float) -> Figure:
    """Each cell's share of its true class. Names and numbers are shown where they can be read."""
    order = np.argsort(~record.seen, kind="stable")
    places, n_seen = np.argsort(order), int(record.seen.sum())
    cell_size = _MATRIX_SHARE * width * POINTS_IN_INCH / len(order)
    figure = new_page(width, width + scaled(0.3), record.provenance)
    panels = figure.subplot_mosaic([["matrix"] * 2, ["seen", "unseen"]], height_ratios=[40, 1])
    axes, true = panels["matrix"], record.cells["true"].to_numpy()
    centers = places[record.cells[["predicted", "true"]].to_numpy()]
    percent = record.cells["percent"].to_numpy()
    for group, color in GROUP_COLORS.items():
        rows = record.seen[true] == (group == "seen")
        shades = LinearSegmentedColormap.from_list(group, ["white", color])
        # The square root keeps small errors visible.
        tiles = PolyCollection(
            list(centers[rows, None] + _SQUARE), array=percent[rows], cmap=shades,
            norm=PowerNorm(0.5, 0, 100), linewidths=0,
        )  # fmt: skip
        axes.add_collection(tiles)
        bar = figure.colorbar(tiles, panels[group], orientation="horizontal", ticks=[0, 5, 25, 100])
        bar.set_label(f"% of each {group} class", fontsize=scaled(_USUAL_TYPE))
        bar.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
    if (type_size := min(scaled(_USUAL_TYPE), 0.55 * cell_size)) >= _SMALLEST_TYPE:
        for (x, y), share in zip(centers[percent >= 0.5], percent[percent >= 0.5], strict=True):
            axes.text(x, y, f"{share:.0f}", fontsize=type_size, ha="center", va="center_baseline")
    _draw_axes(axes, [record.class_names[c] for c in order], n_seen, cell_size)
    return figure


def _draw_axes(axes: Axes, names: list[str], n_seen: int, cell_size: float) -> None:
    """The classes' names if they fit, and the lines that part seen from unseen classes."""
    end, edge = len(names) - 0.5, n_seen - 0.5
    axes.set(xlim=(-0.5, end), ylim=(end, -0.5), xlabel="Predicted class", ylabel="True class")
    axes.axhline(edge, color="#444444", linewidth=scaled(0.5))
    axes.axvline(edge, color="#444444", linewidth=scaled(0.5))
    axes.spines[:].set_visible(True)
    axes.tick_params(length=0)
    if (type_size := min(scaled(_USUAL_TYPE), 0.9 * cell_size)) < _SMALLEST_TYPE:
        middles = [(edge - 0.5) / 2, (edge + end) / 2]
        axes.set_xticks(middles, ["seen", "unseen"])
        axes.set_yticks(middles, ["seen", "unseen"], rotation=90, va="center")
        return
    short = [clipped(name, _LONGEST_NAME) for name in names]
    turn = 90 if max(map(len, short)) > 2 else 0
    axes.set_xticks(range(len(names)), short, fontsize=type_size, rotation=turn)
    axes.set_yticks(range(len(names)), short, fontsize=type_size)
    for label in (*axes.get_xticklabels()[n_seen:], *axes.get_yticklabels()[n_seen:]):
        label.set_color("#a85a00")
