"""The landscape of settings: which of them matter, and which only trade U for S."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from bzsl_core.inspection import Curve, Landscape
from bzsl_core.params import PARAMETERS

from .chart import CLICKABLE, HARMONIC, NEUTRAL, Chart, faded, hatched, new_figure
from .heat_map import ring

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
    bars = [
        ("Alone", symbols, shares["alone"], {"color": HARMONIC}),
        ("With others", symbols, shares["total"] - shares["alone"], hatched(HARMONIC, "/")),
        ("A pair together", both, pairs["share"], {"color": NEUTRAL}),
    ]
    hover = "%{y}: %{x:.1f}%<extra>%{fullData.name}</extra>"
    traces = [
        {"type": "bar", "orientation": "h", "name": name, "y": labels, "x": values.tolist()}
        | {"marker": marker, "hovertemplate": hover}
        for name, labels, values, marker in bars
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
    dots = table[["U", "S"]].round(1).drop_duplicates()
    settings = frontier[list(landscape.axes)].to_dict("records")
    traces: list[dict[str, Any]] = [
        _points("Every setting", dots, "markers", {"size": 3, "color": faded(NEUTRAL, 0.35)})
        | {"hoverinfo": "skip"},
        _points("Frontier", frontier, "lines+markers", {"size": 5, "color": HARMONIC}, settings)
        | {"meta": CLICKABLE, "customdata": settings},
    ]
    for curve, (color, symbol) in zip(curves, cycle(_PATHS), strict=False):
        name, marker = PARAMETERS[curve.name].symbol, {"size": 7, "color": color, "symbol": symbol}
        stops = [{curve.name: value} for value in curve.values]
        traces.append(_points(f"Along {name}", curve.to_frame(), "lines+markers", marker, stops))
    if curves and curves[0].current in curves[0].values:
        now = curves[0].results[curves[0].values.index(curves[0].current)]
        traces.append(ring(now.unseen, now.seen))
    axes = {
        axis: {
            "title": {"text": f"{words} accuracy on {landscape.rows} rows (%)"},
            "range": [0, 100],
        }
        for axis, words in (("xaxis", "U, unseen"), ("yaxis", "S, seen"))
    }
    axes["xaxis"]["range"] = [0, min(100, 10 + dots["U"].max())]
    description = (
        f"S against U at {len(table):,} settings, {len(frontier)} of them on the frontier."
    )
    figure = new_figure(traces, 440, **axes)
    return Chart(
        figure, lambda: table.assign(frontier=table.index.isin(frontier.index)), description
    )


def _points(
    name: str, scores: pd.DataFrame, mode: str, marker: dict[str, Any], settings: Sequence[Any] = ()
) -> dict[str, Any]:
    """A trace of S against U, whose points name their `settings` under the pointer."""
    texts = [
        ", ".join(f"{PARAMETERS[field].symbol} = {value:g}" for field, value in setting.items())
        for setting in settings
    ]
    trace = {"type": "scatter", "mode": mode, "name": name, "marker": marker}
    trace |= {
        "x": scores["U"].tolist(),
        "y": scores["S"].tolist(),
        "line": {"color": marker["color"]},
    }
    hover = "%{hovertext}<br>U %{x:.1f}, S %{y:.1f}<extra></extra>"
    return trace | ({"hovertext": texts, "hovertemplate": hover} if texts else {})
