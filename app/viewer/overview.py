"""What a notebook and a handout show: the scores, a curve, the confusion and one meta-class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import compress
from typing import Any

import numpy as np

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import positions, suggestion
from bzsl_core.families import family_of
from bzsl_core.params import PARAMETERS, moved

from ..figures.chart import CLICKABLE, Chart
from ..figures.confusion import outcomes_chart
from ..figures.curves import curve_chart
from ..figures.meta_class import meta_class_chart
from ..figures.scores import Scores, marks_of, score_legend
from ..lessons.controls import Slider
from .frames import Prose

_CURVE_HEIGHT, _OUTCOMES_HEIGHT = 280, 180  # with room on a phone for the legend and the title
#: For panel.js to fill. `heading` is the HTML over the meta-class.
SLOTS = """<div class="bzsl-panel">
<div data-slot="scores"></div>
<div data-slot="choices"></div>
<div data-slot="sliders"></div>
<div data-slot="problem" role="alert"></div>
<div class="bzsl-columns">
<div><div data-slot="curves"></div><div data-slot="confusion"></div></div>
<div class="bzsl-picture">{heading}<div data-slot="meta-class"></div></div>
</div>
<div data-slot="provenance"></div><div data-slot="curves-provenance" hidden></div>
</div>"""


def class_named(data: Dataset, name: Any) -> str:
    """A class's name as the data spells it."""
    (position,) = positions([str(name)], data.class_names)
    if position < 0:
        raise InputError(f"There is no class {name!r}.{suggestion(str(name), data.class_names)}")
    return data.class_names[position]


def class_to_draw(explorer: Explorer, rows: str, name: Any) -> str:
    """The same, but None stands for the first class by name that acts as unseen on `rows`."""
    if name is not None:
        return class_named(explorer.data, name)
    data = explorer.task(rows).folds[0].data
    return data.class_names[np.lexsort((data.name_ranks, data.seen))[0]]


def acting_unseen(explorer: Explorer, rows: str) -> list[str]:
    """The classes that are unseen in any fold of these rows."""
    folds = (fold.data for fold in explorer.task(rows).folds)
    return [name for fold in folds for name in compress(fold.class_names, ~fold.seen)]


def scored_classes(explorer: Explorer, rows: str) -> dict[str, str]:
    """The label of each class that these rows hold, with those that act as unseen first."""
    labels = {name: f"{name} (unseen)" for name in acting_unseen(explorer, rows)}
    return labels | {n: n for n in explorer.task(rows).folds[0].data.class_names if n not in labels}


def stops_at_hand(explorer: Explorer, params: Params, name: str, rows: str) -> tuple[float, ...]:
    """A slider's stops that can be scored with no wait: each K has a table to build."""
    stops, now = explorer.stops(params, name, rows), params.n_neighbors
    if name != "n_neighbors":
        return stops
    return tuple(k for k in stops if k == now or explorer.is_quick(moved(params, name, k), rows))


@dataclass(frozen=True)
class Overview:
    """Each display's content at any setting that sliders reach from the `opening` one."""

    explorer: Explorer
    opening: Params
    rows: str
    class_name: str
    origin: str | None = None  # of the opening setting, if the explorer does not know it
    examples: bool = True  # whether the meta-class is drawn among its examples

    def __post_init__(self) -> None:
        """Refuse what cannot be scored."""
        if self.explorer.unseen_share(self.rows) is None:
            other = "test" if self.rows == "validation" else "validation"
            raise InputError(f"This data set has no {self.rows} rows. Score on {other} rows.")

    @property
    def has_meta_class(self) -> bool:
        """Whether the model has meta-classes. A baseline has none."""
        return not family_of(self.opening).is_baseline

    @property
    def legend(self) -> list[dict[str, str]]:
        """What each of the scores is."""
        return score_legend(len(self.explorer.task(self.rows).folds))

    def slider(self, name: str, params: Params) -> Slider:
        """One setting's slider, with its value among the stops."""
        stops = self.explorer.stops(params, name, self.rows)
        return Slider(name, PARAMETERS[name].label, stops, getattr(params, name), play=True)

    def scores(self, params: Params) -> Scores:
        """U, S, H and A, with their marks."""
        result = self.explorer.evaluate(params, self.rows)
        return Scores(result, marks_of(self.explorer, params, self.rows))

    def curve(self, params: Params, along: str, stops: Sequence[float]) -> Chart:
        """The scores at these stops of one slider."""
        curve = self.explorer.sweep(params, along, stops, rows=self.rows)
        return curve_chart(curve, height=_CURVE_HEIGHT)

    def confusion(self, params: Params) -> Chart:
        """Where the rows of seen and of unseen classes go."""
        return outcomes_chart(self.explorer.confusion(params, self.rows), height=_OUTCOMES_HEIGHT)

    def meta_class(self, params: Params) -> Chart:
        """The class among its members and rivals, in the model that is scored.

        Validation lacks the data set's unseen classes, so one of those is drawn with no row.
        """
        is_scored = self.class_name in self.explorer.task(self.rows).folds[0].data.class_names
        rows = self.rows if is_scored else "test"
        record = self.explorer.meta_class(params, self.class_name, rows=rows)
        chart = meta_class_chart(record, reveal=is_scored, compact=True)
        traces = [t for t in chart.spec["data"] if self.examples or t.get("meta") != CLICKABLE]
        return replace(chart, spec=chart.spec | {"data": traces})

    def provenance(self, params: Params, along: str = "") -> Prose:
        """How the result, or the curve `along` a slider, came about; and any reason for doubt."""
        origin = self.explorer.provenance(self.opening, origin=self.origin).origin
        # What was learned from the test rows is not forgotten by moving on validation.
        if params != self.opening and origin not in ("test", "lesson"):
            origin = self.rows
        provenance = self.explorer.provenance(params, self.rows, origin=origin)
        if along:
            stops = self.explorer.stops(params, along, self.rows)
            provenance = provenance.covering([moved(params, along, stop) for stop in stops])
        warnings = self.explorer.summary(params, self.rows).warnings
        return Prose(escape(" ".join([str(provenance), *warnings])))
