"""The meta-class figure and its list of classes, which two pages show."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.inspection import MetaClass

from ..figures.chart import Chart
from ..figures.meta_class import meta_class_chart
from ..state.view import View
from . import controls
from .chart import show_chart
from .examples import Hover, hover_data
from .live import following_params

NO_META_CLASSES = "This model is a baseline, and has no meta-classes."
_SHOWPIECES = ("blue whale", "R")


def choose_class(data: Dataset, label: str, **style: Any) -> str:
    """A list of the classes, unseen ones first."""
    names = data.class_names
    order = np.argsort(data.seen, kind="stable").tolist()
    options = {names[c]: names[c] + ("" if data.seen[c] else " (unseen)") for c in order}
    default = next((name for name in _SHOWPIECES if name in options), None)
    return controls.select(label, "class", options, default, **style)


def shown_rows(record: MetaClass, reveal: bool) -> dict[int, str]:
    """The class of each example in the figure, by its row."""
    return {
        row: record.class_names[c]
        for c, cloud in record.plane.clouds.items()
        if record.seen[c] or reveal
        for row in cloud.rows.tolist()
    }


def fit_provenance(view: View) -> str:
    """For what the model of all training rows shows, whichever rows are being scored."""
    return str(view.explorer.provenance(view.params, origin=view.setting.origin))


def show_meta_class(
    view: View,
    record: MetaClass,
    reveal: bool,
    on_click: Callable[[int], object],
    *,
    fill: int,
    all_rows: bool = False,
    **style: Any,
) -> None:
    """The figure, which follows the sliders. `style` goes to `meta_class_chart`."""
    explorer, examples, rows = view.explorer, view.data.examples, list(shown_rows(record, reveal))

    def chart_at(params: Params, along: str) -> Chart:
        """The figure at another setting."""
        found = explorer.meta_class(params, record.name, all_rows=all_rows)
        return meta_class_chart(found, reveal, **style)

    def tooltip(row: Any) -> Hover | None:
        """The photo or text of an example in the figure."""
        return hover_data(examples, [row])[0] if examples is not None and row in rows else None

    show_chart(
        "meta-class",
        meta_class_chart(record, reveal, **style),
        fit_provenance(view),
        on_click,
        live=following_params(view, chart_at, also=(reveal, style)),
        tooltip=None if examples is None else tooltip,
        fill=fill,
    )
