"""What a report holds: each figure and table, with its caption."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from bzsl_core import Explorer, Params
from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import sliders_of
from bzsl_core.metrics import LEVEL
from bzsl_core.support import Progress

from ..export.tables import score_columns
from ..figures.meta_class_layout import MetaClassLayout
from .confusion import confusion_figure
from .curves import curves_figure
from .exhibit import Exhibit
from .meta_class import meta_class_figure
from .style import images_of, paper_style

_LONGEST_FILE_NAME = 40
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

    def exhibits(self, classes: Sequence[str], progress: Progress) -> list[Exhibit]:
        """All of them, in the page's order, with a Figure 1 for each of `classes`."""
        with paper_style(self.width):
            return [
                self._scores(),
                *(self._meta_class(name, place) for place, name in enumerate(classes, start=1)),
                *self._curves(progress),
                *self._confusion(),
            ]

    def _scores(self) -> Exhibit:
        """U, S, H and A on each kind of rows that the data has."""
        kinds = ["test", "validation"] if self.explorer.data.seen.sum() > 2 else ["test"]
        table = []
        for rows in kinds:
            answers = self.explorer.predictions(self.params, rows)
            cells = score_columns(answers.result, answers.intervals())
            table.append({"Rows": rows.capitalize(), **cells})
        caption = (
            "In percent. U and S are the mean accuracy of the unseen and of the seen classes, H is "
            "their harmonic mean, and A is the accuracy over rows. An interval covers the luck of "
            "the scored rows, not that of the choice of classes."
        )
        return Exhibit("scores", "Scores", caption, self.provenance, pd.DataFrame(table))

    def _meta_class(self, name: str, place: int) -> Exhibit:
        """Figure 1 for one class. Its place keeps the files of like names apart."""
        record = self.explorer.meta_class(self.params, name)
        layout, figure = (
            MetaClassLayout(record),
            meta_class_figure(record, self.explorer.data, self.width),
        )
        caption = f"{layout.description} {layout.caption}"
        if record.contours.prototype is not None:
            caption += " The cross is its prototype, predicted from its attributes."
        if len(figure.axes) > 1:
            caption += " Each photo is the one nearest its class's mean."
        words = re.findall(r"[a-z0-9]+", name.lower())
        file = "-".join(["meta-class", str(place), *words])[:_LONGEST_FILE_NAME]
        title = f"The meta-class of {record.name}"
        return Exhibit(file, title, caption, record.provenance, layout.table(), images_of(figure))

    def _curves(self, progress: Progress) -> list[Exhibit]:
        """Figure 3, with a panel for each of the model's main settings, if it has any."""
        names = [name for name in sliders_of(self.params) if name not in ("alpha", "beta")]
        if self.params.prototype_weight:
            names.append("prototype_weight")
        curves = []
        for done, name in enumerate(names):

            def overall(share: float, done: int = done) -> None:
                """One curve's progress, as a share of them all."""
                progress((done + share) / len(names))

            sweep = self.explorer.sweep
            curves.append(
                sweep(self.params, name, rows=self.rows, intervals=True, progress=overall)
            )
        if not curves:
            return []
        caption = (
            f"U, S and H on {self.rows} rows along each setting, with the others held. Bands are "
            f"{LEVEL}% bootstrap intervals, and the upright line is the value that is reported."
        )
        if self.rows == "test":
            caption += " A value picked from these curves would be chosen on test rows."
        table = pd.concat(curve.to_frame() for curve in curves)
        images = images_of(curves_figure(curves, self.provenance, self.width))
        return [Exhibit("curves", "Sensitivity", caption, self.provenance, table, images)]

    def _confusion(self) -> list[Exhibit]:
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
        return [
            Exhibit("confusion", "Confusion matrix", matrix, provenance, cells, images),
            Exhibit("outcomes", "Where the rows go", shares, provenance, groups),
            Exhibit("errors", "The largest errors", largest, provenance, pairs),
        ]
