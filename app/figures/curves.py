"""U, S and H along a parameter: the paper's Figure 3."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bzsl_core.inspection import Curve
from bzsl_core.metrics import by_letter
from bzsl_core.params import PARAMETERS, as_text

from .chart import CLICKABLE, HARMONIC, NEUTRAL, SCORE_STYLES, Chart, new_figure

_COLUMNS = 4
_MOST_TICKS = 11
_LEGEND = {"U": "U, unseen", "S": "S, seen", "H": "H, harmonic mean"}


def curve_chart(curve: Curve, rows: str, height: int = 400) -> Chart:
    """A curve whose name is no parameter's gets a linear axis with that title."""
    parameter = PARAMETERS.get(curve.name)
    title = f"{parameter.symbol}: {parameter.help}" if parameter else curve.name
    figure = new_figure(
        _traces(curve, "", with_legend=True),
        height,
        xaxis=_axis(curve, title + (" (log)" if parameter and parameter.log else "")),
        yaxis={"title": {"text": f"Accuracy on {rows} rows (%)"}, "range": [0, 100]},
        uirevision=curve.name,
    )
    return Chart(figure, _table(curve), _describe(curve))


def all_curves_chart(curves: Sequence[Curve], rows: str) -> Chart:
    traces, axes = [], {}
    for position, curve in enumerate(curves):
        suffix = str(position + 1) if position else ""
        traces += _traces(curve, suffix, with_legend=not position, size=4)
        axes[f"xaxis{suffix}"] = _axis(curve, _symbol(curve), most_ticks=5)
        title = "" if position % _COLUMNS else f"% on {rows} rows"
        axes[f"yaxis{suffix}"] = {"range": [0, 100], "title": {"text": title}}
    grid = {"rows": -(-len(curves) // _COLUMNS), "columns": _COLUMNS, "pattern": "independent"}
    figure = new_figure(traces, 440, grid=grid | {"ygap": 0.32, "xgap": 0.22}, **axes)
    return Chart(figure, pd.concat(map(_table, curves)), " ".join(map(_describe, curves)))


def _symbol(curve: Curve) -> str:
    return PARAMETERS[curve.name].symbol if curve.name in PARAMETERS else curve.name


def _axis(curve: Curve, title: str, most_ticks: int = _MOST_TICKS) -> dict[str, Any]:
    is_log = curve.name in PARAMETERS and PARAMETERS[curve.name].log
    ticks = list(curve.values)
    if is_log and ticks[-1] / ticks[0] >= 1000:
        ticks = [value for value in ticks if f"{value:e}".startswith("1.0")]
    step = -(-len(ticks) // most_ticks)
    ticks = ticks[:: 5 * -(-step // 5) if len(ticks) > 20 else step]  # Tenths tick at halves.
    return {
        "title": {"text": title, "standoff": 6},
        "type": "log" if is_log else "linear",
        "tickvals": ticks,
        "ticktext": list(map(as_text, ticks)),
    }


def _traces(curve: Curve, axes: str, with_legend: bool, size: int = 7) -> list[dict[str, Any]]:
    traces: list[dict[str, Any]] = [
        {
            "name": _LEGEND[letter],
            "x": curve.values,
            "y": [getattr(result, field) for result in curve.results],
            "customdata": [[curve.name, value] for value in curve.values],
            "meta": CLICKABLE,
            "mode": "lines+markers",
            "line": {"color": color, "dash": dash, "width": 3 if letter == "H" else 2},
            "marker": {"symbol": symbol, "size": size},
            "hovertemplate": f"{letter} = %{{y:.1f}} at %{{x}}<extra></extra>",
        }
        for letter, (field, color, symbol, dash) in SCORE_STYLES.items()
    ]
    if curve.current in curve.values:
        line = {"color": NEUTRAL, "width": 2}
        now = {"x": [curve.current] * 2, "y": [0, 100], "mode": "lines", "line": line}
        traces.append(now | {"name": "Current value", "hoverinfo": "skip"})
    if (best := curve.best) is not None:
        ring = {"symbol": "star-open", "size": 3 * size, "color": HARMONIC, "line": {"width": 2}}
        point = {"x": [curve.values[best]], "y": [curve.results[best].harmonic], "marker": ring}
        traces.append(point | {"name": "Best H", "mode": "markers", "hoverinfo": "skip"})
    shared = {
        "type": "scatter",
        "xaxis": f"x{axes}",
        "yaxis": f"y{axes}",
        "showlegend": with_legend,
    }
    return [trace | shared | {"legendgroup": trace["name"]} for trace in traces]


def _table(curve: Curve) -> pd.DataFrame:
    pairs = zip(curve.values, curve.results, strict=True)
    return pd.DataFrame({"parameter": curve.name, "value": v, **by_letter(r)} for v, r in pairs)


def _describe(curve: Curve) -> str:
    symbol = _symbol(curve)
    text = f"U, S and H along {symbol}"
    if curve.current in curve.values:
        text += f", now {as_text(curve.current)}"
    if (best := curve.best) is None:
        return f"{text}."
    top, where = curve.results[best].harmonic, as_text(curve.values[best])
    return f"{text}. The best H is {top:.1f}, at {symbol} = {where}."
