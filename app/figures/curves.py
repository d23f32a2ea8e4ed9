"""U, S and H along a parameter: the paper's Figure 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core.inspection import Curve
from bzsl_core.params import PARAMETERS, as_text

from .chart import CLICKABLE, HARMONIC, NEUTRAL, SCORE_STYLES, Chart, faded, new_figure

_COLUMNS = 4
_MOST_TICKS = 11
_MARGIN = 0.05  # at each end of the x axis, as a share of its length
_LEGEND = {"U": "U, unseen", "S": "S, seen", "H": "H"}


def curve_chart(curve: Curve, rows: str = "", height: int = 400) -> Chart:
    """One curve. If its name is no parameter's, it gets a linear axis with that title."""
    parameter = PARAMETERS.get(curve.name)
    title = f"{parameter.symbol}: {parameter.help}" if parameter else curve.name
    figure = new_figure(
        _traces(curve, "", with_legend=True),
        height,
        xaxis=_axis(curve, title + _marks(curve)),
        yaxis={"title": {"text": f"% right on {rows or curve.rows} rows"}, "range": [0, 100]},
        uirevision=curve.name,
    )
    return Chart(figure, curve.to_frame, _describe(curve))


def all_curves_chart(curves: Sequence[Curve], rows: str = "") -> Chart:
    """One small panel a curve."""
    traces, axes = [], {}
    for position, curve in enumerate(curves):
        suffix = str(position + 1) if position else ""
        traces += _traces(curve, suffix, with_legend=not position, size=4)
        axes[f"xaxis{suffix}"] = _axis(curve, _symbol(curve) + _marks(curve), most_ticks=5)
        title = "" if position % _COLUMNS else f"% on {rows or curve.rows} rows"
        axes[f"yaxis{suffix}"] = {"range": [0, 100], "title": {"text": title}}
    columns = min(_COLUMNS, len(curves))
    grid = {"rows": -(-len(curves) // columns), "columns": columns, "pattern": "independent"}
    figure = new_figure(traces, 440, grid=grid | {"ygap": 0.32, "xgap": 0.22}, **axes)
    figure["layout"]["legend"]["y"] = 1.03  # It runs over the second panel, whose ticks lie below.
    description = " ".join(map(_describe, curves))
    return Chart(figure, lambda: pd.concat(map(Curve.to_frame, curves)), description)


def _marks(curve: Curve) -> str:
    """A second line for the axis, if any setting along it is marked. The current one may not be."""
    if (found := curve.provenance) is None:
        return ""
    applies = {"not strictly zero-shot": found.unseen_labels, "transductive": found.adapted}
    marks = ", ".join(words for words, is_so in applies.items() if is_so)
    return marks and f"<br>({marks})"


def _symbol(curve: Curve) -> str:
    """The symbol of the curve's parameter, or else its name."""
    return PARAMETERS[curve.name].symbol if curve.name in PARAMETERS else curve.name


def _axis(curve: Curve, title: str, most_ticks: int = _MOST_TICKS) -> dict[str, Any]:
    """The x axis, with ticks at round stops."""
    is_log = curve.name in PARAMETERS and PARAMETERS[curve.name].log
    ticks = list(curve.values)
    if is_log and ticks[-1] / ticks[0] >= 1000:
        ticks = [value for value in ticks if f"{value:e}".startswith("1.0")]
    step = -(-len(ticks) // most_ticks)
    ticks = ticks[:: 5 * -(-step // 5) if len(ticks) > 20 else step]  # Tenths tick at halves.
    # A range that fitted itself to the markers would twitch as the star comes near an end.
    places = np.log10(curve.values) if is_log else np.array(curve.values, float)
    margin = _MARGIN * (np.ptp(places) or 1)
    return {
        "title": {"text": title, "standoff": 6},
        "type": "log" if is_log else "linear",
        "range": [float(places.min() - margin), float(places.max() + margin)],
        "tickvals": ticks,
        "ticktext": list(map(as_text, ticks)),
    }


def _traces(curve: Curve, axes: str, with_legend: bool, size: int = 7) -> list[dict[str, Any]]:
    """The three lines, the current value and the best H, on the axes with this suffix."""
    traces: list[dict[str, Any]] = [
        {
            "name": _LEGEND[letter],
            "x": curve.values,
            "y": [getattr(result, field) for result in curve.results],
            "customdata": [[curve.name, value] for value in curve.values],
            "meta": CLICKABLE,
            "mode": "lines+markers",
            "line": {"color": color, "dash": dash, "width": 3 if letter == "H" else 2},
            "marker": {"symbol": symbol, "size": size, "color": color},
            "hovertemplate": f"{letter} = %{{y:.1f}} at %{{x}}<extra></extra>",
        }
        for letter, (field, color, symbol, dash) in SCORE_STYLES.items()
    ]
    # These two are there even when empty, so that a move changes no legend.
    now = [curve.current] * 2 if curve.current in curve.values else []
    line = {"x": now, "y": [0, 100], "mode": "lines", "line": {"color": NEUTRAL, "width": 2}}
    best = [] if curve.best is None else [curve.best]
    star = {
        "x": [curve.values[position] for position in best],
        "y": [curve.results[position].harmonic for position in best],
        "mode": "markers",
        "marker": {
            "symbol": "star-open",
            "size": 3 * size,
            "color": HARMONIC,
            "line": {"width": 2},
        },
    }
    traces.append(line | {"name": "Now", "hoverinfo": "skip"})
    traces.append(star | {"name": "Best H", "hoverinfo": "skip"})
    traces += _bands(curve)
    shared = {
        "type": "scatter",
        "xaxis": f"x{axes}",
        "yaxis": f"y{axes}",
        "showlegend": with_legend,
    }
    return [shared | {"legendgroup": trace["name"]} | trace for trace in traces]


def _bands(curve: Curve) -> list[dict[str, Any]]:
    """Each score's bootstrap interval, if the curve has them."""
    if not curve.intervals:
        return []
    bands = []
    for letter, (_, color, _, _) in SCORE_STYLES.items():
        lows, highs = zip(*(ends[letter] for ends in curve.intervals), strict=True)
        outline = {"x": [*curve.values, *curve.values[::-1]], "y": [*lows, *highs[::-1]]}
        style = {"mode": "none", "fill": "toself", "fillcolor": faded(color, 0.15)}
        bands.append(
            outline | style | {"name": _LEGEND[letter], "showlegend": False, "hoverinfo": "skip"}
        )
    return bands


def _describe(curve: Curve) -> str:
    symbol = _symbol(curve)
    text = f"U, S and H along {symbol}"
    if curve.current in curve.values:
        text += f", now {as_text(curve.current)}"
    if (best := curve.best) is None:
        return f"{text}."
    top, where = curve.results[best].harmonic, as_text(curve.values[best])
    return f"{text}. The best H is {top:.1f}, at {symbol} = {where}."
