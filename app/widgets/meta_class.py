"""The meta-class figure and its list of classes, which two pages show."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bzsl_core import Dataset, Params
from bzsl_core.families import effective
from bzsl_core.inspection import MetaClass

from ..figures.chart import Chart
from ..figures.meta_class import meta_class_chart
from ..state.view import View
from . import controls
from .chart import show_chart
from .examples import Hover, hover_data
from .live import live_params

NO_META_CLASSES = "This model is a baseline, and has no meta-classes."
#: The built-in sets' clearest classes. The last is for the validation task of `intents`.
_FIRST_CHOICES = ("blue whale", "R", "weather_query", "transport_ticket")


def choose_class(data: Dataset, label: str, **style: Any) -> str:
    """A list of the classes, unseen ones first."""
    names = data.class_names
    order = np.argsort(data.seen, kind="stable").tolist()
    options = {names[c]: names[c] + ("" if data.seen[c] else " (unseen)") for c in order}
    default = next((name for name in _FIRST_CHOICES if name in options), None)
    return controls.select(label, "class", options, default, **style)


def shown_rows(record: MetaClass, reveal: bool) -> dict[int, str]:
    """The class of each example in the figure, by its row."""
    return dict.fromkeys(record.data.test_rows.tolist(), "")


def fit_provenance(view: View) -> str:
    """For what the model of all training rows shows, whichever rows are being scored."""
    return str(view.explorer.provenance(view.params, origin=view.setting.origin))


def show_meta_class(
    view: View,
    name: str,
    reveal: bool,
    on_click: Callable[[int], object] | None = None,
    *,
    fill: int,
    all_rows: bool = False,
    rows: str = "test",
    **style: Any,
) -> None:
    """One class's figure, which follows the sliders.

    `all_rows` and `rows` go to `Explorer.meta_class`, and `style` to `meta_class_chart`.
    """
    explorer, examples, now = view.explorer, view.data.examples, view.params

    def record_at(params: Params) -> MetaClass:
        """The class's meta-class at any setting."""
        return explorer.meta_class(params, name, rows=rows)

    def chart_at(params: Params, along: str) -> Chart:
        """The figure at any setting."""
        return meta_class_chart(record_at(params), reveal, **style)

    def tooltip(row: Any) -> Hover | None:
        """The photo or text of an example in the figure."""
        if examples is None or row not in list(shown_rows(record_at(now), reveal)):
            return None
        return hover_data(examples, [row])[0]

    show_chart(
        "meta-class",
        live_params(view, chart_at, also=(name, all_rows, rows, reveal, style), key=effective),
        fit_provenance(view) if rows == "test" else view.provenance(),
        on_click,
        tooltip=None if examples is None else tooltip,
        fill=fill,
    )
