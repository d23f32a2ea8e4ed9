"""The landscape of settings: which of them matter, and which only trade U for S."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from bzsl_core.inspection import Curve, Landscape
from bzsl_core.params import PARAMETERS

from .chart import CLICKABLE, HARMONIC, NEUTRAL, Chart, faded, hatched, new_figure
from .heat_map import ring
from .traces import bars, series

_MOST_PAIRS = 3
#: Each slider's path has its own colour and marker. None of the colours is U's, S's or H's.
_PATHS = (
    ("#cc79a7", "circle"),
    ("#7565cc", "square"),
    ("#a6761d", "diamond"),
    ("#d6336c", "triangle-up"),
    ("#17a2b8", "x"),
)


def pair_name(first: str, second: str) -> str:
    """Two settings' symbols, such as "s × κ1"."""
    return f"{PARAMETERS[first].symbol} × {PARAMETERS[second].symbol}"


def importance_chart(landscape: Landscape) -> Chart:
    """A bar for each setting's share of H's variance, and below them one for each leading pair."""
    shares, pairs = landscape.importance(), landscape.interactions().head(_MOST_PAIRS)
    if not landscape.finished:  # A setting that has had only one value so far has no share yet.
        shares = shares[shares["total"] > 0]
    symbols = [PARAMETERS[name].symbol for name in shares.index]
    both = list(map(pair_name, pairs["first"], pairs["second"]))
    hover, others = "%{y}, %{fullData.name}: %{x:.1f}%", shares["total"] - shares["alone"]
    traces = [
        bars("Alone", shares["alone"], symbols, {"color": HARMONIC}, hover),
        bars("With others", others, symbols, hatched(HARMONIC, "/"), hover),
        bars("A pair together", pairs["share"], both, {"color": NEUTRAL}, hover),
    ]
    figure = new_figure(
        traces,
        380,
        barmode="stack",
        xaxis={"title": {"text": "Share of H's variance (%)"}, "rangemode": "tozero"},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )
    table = pd.concat([shares.set_axis(symbols), pairs[["share"]].set_axis(both)])
    return Chart(figure, table.reset_index(names="setting"), landscape.findings)


def trade_chart(landscape: Landscape, curves: Sequence[Curve] = ()) -> Chart:
    """S against U at every setting, with their frontier.

    Each curve is one slider's path through the current setting. A point of the frontier has its
    setting as customdata.
    """
    table, frontier = landscape.to_frame(), landscape.frontier()
    dots, faint = table[["U", "S"]].round(1).drop_duplicates(), faded(NEUTRAL, 0.35)
    settings = frontier[list(landscape.axes)].to_dict("records")
    traces = [
        series("Every setting", dots["U"], dots["S"], faint, symbol="circle", size=3),
        _path("Frontier", frontier, settings, HARMONIC, symbol="circle", size=5)
        | {"meta": CLICKABLE, "customdata": settings},
    ]
    for curve, (color, symbol) in zip(curves, cycle(_PATHS), strict=False):
        name = f"Along {PARAMETERS[curve.name].symbol}"
        stops = [{curve.name: value} for value in curve.values]
        traces.append(_path(name, curve.to_frame(), stops, color, symbol=symbol, size=7))
    if curves and curves[0].current in curves[0].values:
        now = curves[0].results[curves[0].values.index(curves[0].current)]
        traces.append(ring(now.unseen, now.seen))
    title, end = f"accuracy on {landscape.rows} rows (%)", min(100, 10 + dots["U"].max())
    figure = new_figure(
        traces,
        440,
        xaxis={"title": {"text": f"U, unseen {title}"}, "range": [0, end]},
        yaxis={"title": {"text": f"S, seen {title}"}, "range": [0, 100]},
    )
    description = f"S against U at {len(table):,} settings, {len(frontier)} on the frontier."
    is_on_it = table.index.isin(frontier.index)
    return Chart(figure, lambda: table.assign(frontier=is_on_it), description)


def _path(
    name: str, scores: pd.DataFrame, settings: Sequence[Any], color: str, **style: Any
) -> dict[str, Any]:
    """A line of S against U, whose points name their `settings` under the pointer."""
    texts = [
        ", ".join(f"{PARAMETERS[field].symbol} = {value:g}" for field, value in setting.items())
        for setting in settings
    ]
    hover = "%{hovertext}<br>U %{x:.1f}, S %{y:.1f}"
    trace = series(name, scores["U"], scores["S"], color, hover, dash="solid", **style)
    return trace | {"hovertext": texts}
