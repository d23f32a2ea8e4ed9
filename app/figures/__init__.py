"""The dashboard's charts for a notebook: a record of `Explorer` in, a Plotly figure out.

Each figure stands under its record's marks, and holds its provenance in `layout.meta`.

The functions here are public. The modules beside them hold the charts that pages draw, and are not.
"""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from bzsl_core import InputError
from bzsl_core.calibration import CorrectionStudy
from bzsl_core.data import suggestion
from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import (
    ClassMap,
    Confusion,
    Curve,
    Diagnosis,
    Explanation,
    HeatMap,
    Landscape,
    MetaClass,
)
from bzsl_core.selection import Comparison, Search

# Some functions below share a name with one of these modules. Python binds a module's name only
# when it first loads it, which is here, so the functions keep the names.
from .chart import Chart, plain
from .class_map import class_map_chart
from .comparison import comparison_chart
from .confusion import matrix_chart
from .correction import priors_chart, stacking_chart
from .curves import all_curves_chart, curve_chart
from .diagnosis import diagnosis_chart
from .explanation import explanation_chart
from .heat_map import heat_map_chart
from .landscape import importance_chart, trade_chart
from .meta_class import leads_chart, meta_class_chart, with_leads
from .search import search_chart

__all__ = [
    "class_map",
    "comparison",
    "confusion",
    "contours",
    "curves",
    "diagnosis",
    "explanation",
    "heat_map",
    "importance",
    "priors",
    "search",
    "seen_unseen",
    "trade",
]

_AXIS = {
    "gridcolor": "#ebebeb",
    "zeroline": False,
    "automargin": True,
    "ticklabelstandoff": 3,
    "title": {"standoff": 8},
}
#: Dark on white whatever the notebook's theme, so that a saved image is fit to print.
_TEMPLATE = {
    "layout": {
        "font": {"color": "#222", "family": "Helvetica, Arial, sans-serif", "size": 13},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "legend": {"bgcolor": "rgba(0,0,0,0)"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_MARKS_HEIGHT = 26  # pixels


def contours(meta_class: MetaClass, *, reveal: bool = True) -> go.Figure:
    """A class among its members and rivals, after the paper's Figure 1, beside its rows' leads.

    Parameters
    ----------
    meta_class : MetaClass
        From `Explorer.meta_class`.
    reveal : bool
        Whether to draw the scored rows, and the rivals and accuracy that come from them.

    Examples
    --------
    >>> from bzsl_app import figures
    >>> from bzsl_core import Explorer, Params, load_dataset
    >>> explorer = Explorer(load_dataset("animals"))
    >>> figure = figures.contours(explorer.meta_class(Params(), "blue whale"))
    >>> figure.layout.title.text
    'Simulated data'
    """
    _check(meta_class, MetaClass, "meta_class")
    chart = meta_class_chart(meta_class, reveal)
    if reveal and meta_class.n_rows:
        chart = with_leads(chart, leads_chart(meta_class))
    return _finished(chart, meta_class.provenance)


def diagnosis(record: Diagnosis) -> go.Figure:
    """Where U is lost, from the `record` of `Explorer.diagnose`."""
    _check(record, Diagnosis, "diagnose")
    return _finished(diagnosis_chart(record), record.provenance)


def class_map(record: ClassMap, *, find: str | None = None) -> go.Figure:
    """The map in the `record` of `Explorer.class_map`. The class named by `find` stands out."""
    _check(record, ClassMap, "class_map")
    if find is not None and find not in record.class_names:
        raise InputError(f"There is no class {find!r}.{suggestion(str(find), record.class_names)}")
    return _finished(class_map_chart(record, find), record.provenance)


def curves(curve: Curve, *more: Curve) -> go.Figure:
    """U, S and H along a `curve` from `Explorer.sweep` or `any_shot`: the paper's Figure 3.

    Any `more` curves on the same rows each get a panel of their own.
    """
    panels = [curve, *more]
    for panel in panels:
        _check(panel, Curve, "sweep")
    if len({panel.rows for panel in panels}) > 1:
        raise InputError("These curves mix test and validation rows. Draw each kind on its own.")
    chart = all_curves_chart(panels) if more else curve_chart(curve)
    return _finished(chart, *(panel.provenance for panel in panels))


def confusion(record: Confusion) -> go.Figure:
    """The matrix in the `record` of `Explorer.confusion`, with seen classes first."""
    _check(record, Confusion, "confusion")
    return _finished(matrix_chart(record), record.provenance)


def explanation(record: Explanation) -> go.Figure:
    """The parts of the top scores in the `record` of `Explorer.explain`, less the winner's."""
    _check(record, Explanation, "explain")
    return _finished(explanation_chart(record), record.provenance)


def heat_map(record: HeatMap, *, score: str = "H") -> go.Figure:
    """The `score` "U", "S" or "H" over two settings, from the `record` of `Explorer.heat_map`."""
    _check(record, HeatMap, "heat_map")
    return _finished(heat_map_chart(record, score=score), record.provenance)


def importance(landscape: Landscape) -> go.Figure:
    """Which settings and pairs matter, in a `landscape` from `Explorer.landscape`."""
    _check(landscape, Landscape, "landscape")
    return _finished(importance_chart(landscape), landscape.provenance)


def trade(landscape: Landscape, *curves: Curve) -> go.Figure:
    """S against U at every setting of a `landscape`, with any `curves` from `Explorer.sweep`."""
    _check(landscape, Landscape, "landscape")
    for curve in curves:
        _check(curve, Curve, "sweep")
    provenances = (curve.provenance for curve in curves)
    return _finished(trade_chart(landscape, curves), landscape.provenance, *provenances)


def search(record: Search) -> go.Figure:
    """Each trial's H on validation, in the order tried, from the `record` of `Explorer.tune`."""
    _check(record, Search, "tune")
    return _finished(search_chart(record), record.provenance)


def comparison(record: Comparison, *, against: str | None = None) -> go.Figure:
    """Each model's H in the `record` of `Explorer.compare`, and its gain `against` another."""
    _check(record, Comparison, "compare")
    return _marked(comparison_chart(record, against), record.provenance, record.marks)


def priors(study: CorrectionStudy) -> go.Figure:
    """Each class's model prior against its target prior, in a `study` of `Explorer.correction`."""
    _check(study, CorrectionStudy, "correction")
    return _finished(priors_chart(study), study.provenance)


def seen_unseen(study: CorrectionStudy) -> go.Figure:
    """S against U at every penalty on the seen classes, in a `study` of `Explorer.correction`."""
    _check(study, CorrectionStudy, "correction")
    if (curve := study.curve()) is None:
        raise InputError("The curve needs rows of seen and of unseen classes. Try validation rows.")
    marked = {"Uncorrected": study.at(0, 0).result}
    return _finished(stacking_chart(curve, marked), study.provenance)


def _check(record: object, kind: type, method: str) -> None:
    """Refuse anything but the record that a figure draws, and say where to get it."""
    if not isinstance(record, kind):
        raise InputError(
            f"This figure draws a {kind.__name__}, not a {type(record).__name__}. "
            f"Give it what Explorer.{method} returns."
        )


def _finished(chart: Chart, *provenances: object) -> go.Figure:
    """The chart under the marks of its records."""
    known = [provenance for provenance in provenances if isinstance(provenance, Provenance)]
    source = " ".join(dict.fromkeys(map(str, known)))
    return _marked(chart, source, (mark for provenance in known for mark in provenance.marks))


def _marked(chart: Chart, source: str, marks: Iterable[str]) -> go.Figure:
    """The chart in its own template, under these marks. `layout.meta` holds its source."""
    layout: dict[str, Any] = chart.spec["layout"] | {"template": _TEMPLATE}
    layout["meta"] = {"provenance": source}
    if marks := dict.fromkeys(marks):
        layout["title"] = {
            "text": plain(" · ".join(marks)),
            "font": {"size": 13, "color": "#8a4b00", "weight": "bold"},
            "x": 0,
            "xref": "paper",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8},
        }
        layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + _MARKS_HEIGHT}
        layout["height"] += _MARKS_HEIGHT
    return go.Figure({"data": chart.spec["data"], "layout": layout})
