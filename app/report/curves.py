"""The paper's Figure 3 for print: U, S and H along each setting, with confidence bands."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import Curve
from bzsl_core.params import PARAMETERS

from ..figures.chart import SCORE_STYLES
from .style import DASHES, new_page, scaled

_PANEL_WIDTH = 1.6  # inches, at least
_PANEL_SHAPE = 0.68  # height to width
_NAMES = {"U": "U, unseen", "S": "S, seen", "H": "H, harmonic mean"}
_SUBSCRIPTS = str.maketrans("01", "₀₁")


def curves_figure(curves: Sequence[Curve], provenance: Provenance, width: float) -> Figure:
    """One panel for each curve, which must have intervals. `width` is in inches."""
    columns = min(len(curves), max(1, int(width / scaled(_PANEL_WIDTH))))
    rows = math.ceil(len(curves) / columns)
    figure = new_page(width, rows * _PANEL_SHAPE * width / columns + scaled(0.2), provenance)
    cells = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for place, (axes, curve) in enumerate(zip(cells, curves, strict=False)):
        _draw_panel(axes, curve, f"({chr(ord('a') + place)})")
    for axes in cells[len(curves) :]:
        axes.set_axis_off()
    figure.supylabel(f"Accuracy on {curves[0].rows} rows (%)", fontsize=scaled(7))
    keys = cells[0].get_legend_handles_labels()
    if len(cells) > len(curves):
        cells[-1].legend(*keys, loc="center", fontsize=scaled(6.5))
    else:
        size = scaled(5.5)
        figure.legend(*keys, loc="outside upper center", ncols=4, fontsize=size, columnspacing=0.9)
    return figure


def _draw_panel(axes: Axes, curve: Curve, letter: str) -> None:
    """The three scores with their bands, and an upright line at the setting that is reported."""
    table, parameter = curve.to_frame(), PARAMETERS[curve.name]
    for score, (_, color, _, dash) in SCORE_STYLES.items():
        x, low, high = table["value"], table[f"{score} low"], table[f"{score} high"]
        axes.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0)
        axes.plot(x, table[score], DASHES[dash], color=color, lw=scaled(1), label=_NAMES[score])
    axes.axvline(curve.current, color="#555555", lw=scaled(0.5), label="Reported", clip_on=False)
    if parameter.log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=4))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=parameter.whole))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set(ylim=(0, 100), yticks=range(0, 101, 25), xmargin=0)
    axes.set_xlabel(f"{letter} {parameter.symbol.translate(_SUBSCRIPTS)}")
    axes.grid(axis="y", color="#e6e6e6", linewidth=scaled(0.4))
    axes.set_axisbelow(True)
