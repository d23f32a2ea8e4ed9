"""One class's picture and the list of classes, which two pages show."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from bzsl_core import Params
from bzsl_core.inspection import MetaClass, locate

from ..figures.chart import Chart
from ..figures.meta_class import meta_class_chart
from ..state.session import Session
from ..state.view import View
from ..viewer.overview import scored_classes
from . import controls
from .chart import show_chart
from .examples import Hover, hover_data
from .live import live_params

NO_META_CLASSES = "This model is a baseline, and has no meta-classes."
#: The link's key for the open tab of the Meta-classes page.
TAB = "meta_tab"
#: The built-in sets' clearest classes. The last is for the validation task of `intents`.
_FIRST_CHOICES = ("blue whale", "R", "weather_query", "transport_ticket")


def choose_class(view: View, label: str, **style: Any) -> str:
    """A list of the classes that are scored."""
    return controls.select(label, "class", *class_options(view), **style)


def class_options(view: View) -> tuple[dict[str, str], str | None]:
    """Each scored class's label, those that act as unseen first; and a clear one to open on."""
    first = view.explorer.task(view.rows).folds[0].data
    unseen = set(compress(first.class_names, ~first.seen))
    clear = next((name for name in _FIRST_CHOICES if name in unseen), None)
    return scored_classes(view.explorer, view.rows), clear


def open_class(session: Session, name: str, row: int | None = None) -> None:
    """Make the Meta-classes page show this class, and explain this row."""
    session.put(TAB, "class")
    session.put("class", name)
    session.put("example", None if row is None else str(row))


def fold_provenance(view: View, fold: int) -> str:
    """The view's provenance, for a chart of one fold."""
    return view.provenance() + (f" This chart is of fold {fold + 1}." if view.on_validation else "")


def shown_rows(record: MetaClass) -> dict[int, str]:
    """The class of each of the record's rows, by its position in the features; its own first."""
    data, decisions = record.data, record.decisions
    order = np.argsort(decisions.labels != record.contours.target, kind="stable")
    rows, labels = data.test_rows[decisions.positions[order]], decisions.labels[order]
    return {row: data.class_names[c] for row, c in zip(rows.tolist(), labels, strict=True)}


def show_meta_class(
    view: View,
    name: str,
    on_click: Callable[[int], object],
    *,
    fill: int,
    plane: str = "pca",
    draw: Callable[..., Chart] | None = None,
    **style: Any,
) -> None:
    """One class's picture, or with `draw` its leads, following the sliders. `style` goes to it."""
    explorer, rows, examples = view.explorer, view.rows, view.data.examples
    # The rivals' plane moves with every setting, so it is held until the slider is let go.
    held: dict[str, Any] = {"plane": plane, "axes_at": view.params} if plane == "rivals" else {}
    folds = explorer.task(rows).folds

    def chart_at(params: Params, along: str) -> Chart:
        record = explorer.meta_class(params, name, rows=rows, **held)
        return (draw or meta_class_chart)(record, **style)

    def tooltip(row: Any) -> Hover | None:
        is_scored = isinstance(row, int) and any(row in fold.data.test_rows for fold in folds)
        return hover_data(examples, [row])[0] if examples is not None and is_scored else None

    live = live_params(view, chart_at, also=(name, held, style), is_kept=True)
    tooltips, chart = None if examples is None else tooltip, "leads" if draw else "meta-class"
    provenance = fold_provenance(view, locate(explorer.task(rows), name)[0])
    show_chart(chart, live, provenance, on_click, tooltip=tooltips, fill=fill)
