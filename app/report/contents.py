"""What a report holds: each figure and table, with its caption."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pandas as pd

from bzsl_core import Explorer, InputError, Params
from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import sliders_of
from bzsl_core.metrics import LEVEL
from bzsl_core.support import Progress

from ..export.tables import score_columns
from ..figures.chart import Chart
from ..figures.class_map import class_map_chart
from ..figures.diagnosis import HEADINGS, diagnosis_chart
from ..figures.meta_class import describe, leads_chart, meta_class_chart
from .charts import chart_figure, pixels_in
from .confusion import confusion_figure
from .curves import curves_figure
from .exhibit import Exhibit
from .landscape import landscape_figure
from .meta_class import meta_class_figure
from .style import images_of, paper_style

_LONGEST_FILE_NAME = 29
_MAP_COLUMN, _PAGE_WIDTH = 0.55, 7  # inches
_MOST_ERRORS = 10


@dataclass(frozen=True)
class Contents:
    """The exhibits of one setting, scored on `rows`, at a width in inches."""

    explorer: Explorer
    params: Params
    rows: str
    width: float

    @property
    def provenance(self) -> Provenance:
        """That of the scores."""
        return self.explorer.provenance(self.params, self.rows)

    def exhibits(self, classes: Sequence[str], progress: Progress) -> Iterator[Exhibit]:
        """All of them, in the page's order, with a Figure 1 for each of `classes`."""
        with paper_style(self.width):
            yield self._scores()
            with suppress(InputError):  # There are too many classes for a map.
                yield self._map()
            yield from self._diagnosis()
            for place, name in enumerate(classes, start=1):
                yield from self._meta_class(name, place)
            yield from self._curves()
            yield from self._landscape(progress)
            yield from self._confusion()

    def _scores(self) -> Exhibit:
        """U, S, H and A on each kind of rows that the data has, each with its own model's D."""
        explorer, table = self.explorer, []
        for rows in ["test", "validation"] if explorer.data.seen.sum() > 2 else ["test"]:
            answers = explorer.predictions(self.params, rows)
            cells = score_columns(answers.result, answers.intervals())
            dimension = explorer.summary(self.params, rows).dimension
            table.append({"Rows": rows.capitalize(), **cells, "D": dimension})
        caption = (
            "In percent. U and S are the mean accuracy of the unseen and of the seen classes, H is "
            "their harmonic mean, and A is the accuracy over rows. An interval covers the luck of "
            "the scored rows, not that of the choice of classes. Validation gives its folds' means."
        )
        provenance = explorer.provenance(self.params)
        return Exhibit("scores", "Scores", caption, provenance, pd.DataFrame(table))

    def _map(self) -> Exhibit:
        """Every class. The figure grows to a page's width if their names need it."""
        record = self.explorer.class_map(self.params, self.rows)
        width = max(self.width, min(_PAGE_WIDTH, _MAP_COLUMN * (record.places[:, 0].max() + 1)))
        chart = class_map_chart(record, width=pixels_in(width))
        caption = (
            "Classes with similar side information lie close together. Blue lines join each unseen "
            f"class to its members, and its number is its accuracy on {self.rows} rows. Arrows "
            "show the largest confusions. A dotted line joins two classes with one nearest set."
        )
        return _drawn("map", "The map of the classes", caption, record.provenance, chart, width)

    def _diagnosis(self) -> Iterator[Exhibit]:
        """Where U is lost, and each unseen class's row."""
        record = self.explorer.diagnose(self.params, self.rows)
        table, provenance = record.to_frame().rename(columns=HEADINGS), record.provenance
        caption = (
            f"Accuracy on {self.rows} rows, in percent, after each remedy is applied to one unseen "
            "class at a time. It reads their labels, so it is a diagnosis and not a score."
        )
        if len(table):
            chart = diagnosis_chart(record)
            yield _drawn("remedies", "Where U is lost", caption, provenance, chart, self.width)
            yield Exhibit("diagnosis", "Why each class fails", caption, provenance, table)

    def _meta_class(self, name: str, place: int) -> Iterator[Exhibit]:
        """Figure 1 for one class, and its leads. Its place keeps the files of like names apart."""
        is_scored = name in self.explorer.task(self.rows).folds[0].data.class_names
        rows, examples = self.rows if is_scored else "test", self.explorer.data.examples
        record = self.explorer.meta_class(self.params, name, rows=rows)
        images, provenance = images_of(meta_class_figure(record, self.width)), record.provenance
        caption = (
            f"{describe(record)} Ellipses are the model's predictive distributions, at two "
            "standard deviations, and each arrow is as thick as its source's weight."
        )
        if examples is not None and examples.kind == "photo":
            caption += " Each photo is the one nearest its class's mean."
        file = "-".join([str(place), *re.findall(r"[a-z0-9]+", name.lower())])[:_LONGEST_FILE_NAME]
        title, table = f"The meta-class of {name}", meta_class_chart(record).table
        yield Exhibit(f"meta-class-{file}", title, caption, provenance, table, images)
        caption = (
            "Each row's score for its own class, less that of the best seen class and of the best "
            "other unseen class. A row is right exactly when both are positive."
        )
        if record.n_rows:
            title, leads = f"The two leads of {name}", leads_chart(record, height=360)
            yield _drawn(f"leads-{file}", title, caption, provenance, leads, self.width)

    def _curves(self) -> Iterator[Exhibit]:
        """Figure 3, with a panel for each of the model's main settings, if it has any."""
        names = [name for name in sliders_of(self.params) if name not in ("alpha", "beta")]
        if self.params.prototype_weight:
            names.append("prototype_weight")
        if not names:
            return
        sweep = partial(self.explorer.sweep, self.params, rows=self.rows, intervals=True)
        curves = list(map(sweep, names))
        caption = (
            f"U, S and H on {self.rows} rows along each setting, with the others held. Bands are "
            f"{LEVEL}% bootstrap intervals, and the upright line is the value that is reported."
        )
        if self.rows == "test":
            caption += " A value picked from these curves would be chosen on test rows."
        table = pd.concat(curve.to_frame() for curve in curves)
        images = images_of(curves_figure(curves, self.provenance, self.width))
        yield Exhibit("curves", "Sensitivity", caption, self.provenance, table, images)

    def _landscape(self, progress: Progress) -> Iterator[Exhibit]:
        """Which settings matter. It invites a choice, so it is on validation if there is one."""
        explorer, params = self.explorer, self.params
        rows = "validation" if explorer.data.seen.sum() > 2 else self.rows
        landscape = explorer.landscape(params, rows, progress=progress)
        pairs, provenance = landscape.interactions().dropna(), landscape.provenance
        if landscape.importance().dropna().empty or provenance is None:
            return
        pair = explorer.heat_map(params, *pairs.iloc[0, :2], rows=rows) if len(pairs) else None
        caption = (
            f"{landscape.size:,} settings on {rows} rows. {landscape.findings} A ring marks the "
            "setting that is reported, and the line is the frontier of S against U."
        )
        if pair is not None:
            caption += " A dot marks a cell whose paired interval cannot tell it from the best."
        now = explorer.evaluate(params, rows)
        images = images_of(landscape_figure(landscape, pair, now, provenance, self.width))
        title = "The landscape of settings"
        yield Exhibit("landscape", title, caption, provenance, landscape.to_frame(), images)

    def _confusion(self) -> Iterator[Exhibit]:
        """The matrix, and as tables where each group's rows go and the largest errors."""
        record, provenance = self.explorer.confusion(self.params, self.rows), self.provenance
        cells, images = record.to_frame(), images_of(confusion_figure(record, self.width))
        matrix = (
            f"The percentage of each class's {self.rows} rows given to each class. Lines part the "
            "seen classes, which come first, from the unseen ones."
        )
        groups = record.groups().rename(index=str.capitalize).reset_index(names="Classes")
        groups.columns = ["Classes", "Right", "Other seen", "Other unseen"]
        shares = "The percentage of rows with each outcome. Every class counts equally."
        errors = cells[cells["true"] != cells["predicted"]].head(_MOST_ERRORS)
        pairs = pd.DataFrame(
            {
                "True": errors["true"] + " (" + errors["true group"] + ")",
                "Taken for": errors["predicted"] + " (" + errors["predicted group"] + ")",
                "%": errors["percent"],
            }
        )
        largest = "As a percentage of the true class's rows."
        yield Exhibit("confusion", "Confusion matrix", matrix, provenance, cells, images)
        yield Exhibit("outcomes", "Where the rows go", shares, provenance, groups)
        yield Exhibit("errors", "The largest errors", largest, provenance, pairs)


def _drawn(
    name: str, title: str, caption: str, provenance: Provenance, chart: Chart, width: float
) -> Exhibit:
    """One of the dashboard's charts, at this width in inches."""
    images = images_of(chart_figure(chart, provenance, width))
    return Exhibit(name, title, caption, provenance, chart.table, images)
