"""U, S and H along a parameter: the paper's Figure 3."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core.inspection import Curve
from bzsl_core.params import PARAMETERS, as_text

from .chart import CLICKABLE, HARMONIC, NEUTRAL, SCORE_STYLES, Chart, faded, new_figure
from .traces import UNLISTED, series

_COLUMNS = 4
_MOST_TICKS = 11
_MARGIN = 0.05  # at each end of the x axis, as a share of its length
_LEGEND = {"U": "U, unseen", "S": "S, seen", "H": "H"}


def curve_chart(curve: Curve, height: int = 400) -> Chart:
    """One curve. If its name is no parameter's, it gets a linear axis with that title."""
    parameter = PARAMETERS.get(curve.name)
    title = f"{parameter.symbol}: {parameter.help}" if parameter else curve.name
    figure = new_figure(
        _traces(curve),
        height,
        xaxis=_axis(curve, title + _marks(curve)),
        yaxis={"title": {"text": f"% right on {curve.rows} rows"}, "range": [0, 100]},
        uirevision=curve.name,
    )
    return Chart(figure, curve.to_frame, _describe(curve))


def point_chart(curve: Curve) -> Chart:
    """The axes of a curve, with only the scores at its current value."""
    now = curve.results[curve.values.index(curve.current)]
    point = replace(curve, values=(curve.current,), results=(now,))
    marks = _traces(point, size=15)[: len(SCORE_STYLES)]
    alone = {"mode": "markers", "cliponaxis": False}
    spec = curve_chart(curve).spec | {"data": [each | alone for each in marks]}
    description = f"U is {now.unseen:.1f}, S is {now.seen:.1f} and H is {now.harmonic:.1f}."
    return Chart(spec, point.to_frame, description)


def all_curves_chart(curves: Sequence[Curve]) -> Chart:
    """One small panel a curve."""
    traces, axes = [], {}
    for position, curve in enumerate(curves):
        suffix = str(position + 1) if position else ""
        traces += _traces(curve, suffix, size=4)
        axes[f"xaxis{suffix}"] = _axis(curve, _symbol(curve) + _marks(curve), most_ticks=5)
        title = "" if position % _COLUMNS else f"% on {curve.rows} rows"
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


def _traces(curve: Curve, axes: str = "", size: int = 7) -> list[dict[str, Any]]:
    """The three lines, the current value and the best H, on the axes with this suffix."""
    x, traces, bands = curve.values, [], []
    clicks = {"meta": CLICKABLE, "customdata": [[curve.name, value] for value in x]}
    for letter, (field, color, symbol, dash) in SCORE_STYLES.items():
        name, hover = _LEGEND[letter], f"{letter} = %{{y:.1f}} at %{{x}}"
        y = [getattr(result, field) for result in curve.results]
        style = {"symbol": symbol, "size": size, "dash": dash, "width": 3 if letter == "H" else 2}
        traces.append(series(name, x, y, color, hover, **style) | clicks)
        if curve.intervals:
            lows, highs = zip(*(ends[letter] for ends in curve.intervals), strict=True)
            band = series(name, [*x, *x[::-1]], [*lows, *highs[::-1]], color, dash=dash, width=0)
            bands.append(band | {"fill": "toself", "fillcolor": faded(color, 0.15)} | UNLISTED)
    # These two are there even when empty, so that a move changes no legend.
    now = [curve.current] * 2 if curve.current in x else []
    best = [] if curve.best is None else [curve.best]
    top = [x[at] for at in best], [curve.results[at].harmonic for at in best]
    traces.append(series("Now", now, [0, 100], NEUTRAL, dash="solid"))
    traces.append(series("Best H", *top, HARMONIC, symbol="star-open", size=3 * size, width=2))
    shared = {"xaxis": f"x{axes}", "yaxis": f"y{axes}", "showlegend": not axes}
    return [shared | {"legendgroup": trace["name"]} | trace for trace in traces + bands]


def _describe(curve: Curve) -> str:
    symbol = _symbol(curve)
    text = f"U, S and H along {symbol}"
    if curve.current in curve.values:
        text += f", now {as_text(curve.current)}"
    if (best := curve.best) is None:
        return f"{text}."
    top, where = curve.results[best].harmonic, as_text(curve.values[best])
    return f"{text}. The best H is {top:.1f}, at {symbol} = {where}."
