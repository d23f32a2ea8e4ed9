"""The landscape of settings for print: which matter, the strongest pair, and U against S."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import HeatMap, Landscape
from bzsl_core.metrics import Result
from bzsl_core.params import PARAMETERS

from ..figures.chart import HARMONIC, NEUTRAL
from .style import new_page, scaled

_PANEL_HEIGHT, _PANEL_WIDTH = 1.7, 2.2  # inches
_REPORTED: dict[str, Any] = {"marker": "o", "color": "#b05ce0", "mfc": "none", "clip_on": False}


def landscape_figure(
    landscape: Landscape, pair: HeatMap | None, now: Result, provenance: Provenance, width: float
) -> Figure:
    """Its panels side by side, or in a narrow figure one under another. `width` is in inches."""
    count = 2 if pair is None else 3
    shape = (1, count) if width >= count * scaled(_PANEL_WIDTH) else (count, 1)
    figure = new_page(width, shape[0] * scaled(_PANEL_HEIGHT), provenance)
    first, *middle, last = figure.subplots(*shape)
    shares = landscape.importance()
    symbols = [PARAMETERS[name].symbol for name in shares.index]
    first.barh(symbols, shares["total"], color=(HARMONIC, 0.35), label="With others")
    first.barh(symbols, shares["alone"], color=HARMONIC, label="Alone")
    first.set(xlabel="Share of H's variance (%)", ylim=(len(symbols) - 0.5, -0.5))
    first.legend(loc="lower right", fontsize=scaled(6))
    if pair is not None:
        _draw_pair(middle[0], pair)
    dots = landscape.to_frame()[["U", "S"]].round().drop_duplicates()
    frontier = landscape.frontier()
    last.plot(dots["U"], dots["S"], ".", color=(NEUTRAL, 0.4), ms=scaled(2), mew=0)
    last.plot(frontier["U"], frontier["S"], color=HARMONIC, linewidth=scaled(1))
    last.plot(now.unseen, now.seen, ms=scaled(7), **_REPORTED)
    last.set(xlabel="U, unseen (%)", ylabel="S, seen (%)", xlim=(0, None), ylim=(0, 100))
    return figure


def _draw_pair(axes: Axes, pair: HeatMap) -> None:
    """H over two settings, with a dot in each cell that cannot be told from the best."""
    sides = ((axes.xaxis, pair.across, pair.across_values), (axes.yaxis, pair.up, pair.up_values))
    shades, reported = LinearSegmentedColormap.from_list("H", ["white", HARMONIC]), []
    cells = [np.arange(len(values)) for *_, values in sides]
    tiles = axes.pcolormesh(*cells, pair.harmonic, cmap=shades, edgecolor="face", linewidth=0.1)
    bar = axes.figure.colorbar(tiles, label="H")
    bar.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
    axes.plot(*np.nonzero(pair.like_best("H"))[::-1], ".", color="#222222", ms=scaled(2))
    for (axis, name, values), places in zip(sides, cells, strict=True):
        axis.set_ticks(places[::2], [f"{value:g}" for value in values[::2]])
        axis.set_label_text(PARAMETERS[name].symbol)
        reported.append(np.interp(getattr(pair.params, name), values, places))
    axes.plot(reported[0], reported[1], ms=scaled(7), **_REPORTED)
