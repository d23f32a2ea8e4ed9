"""The calls of `Explorer` that return records to look at."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..calibration.study import CorrectionStudy
from ..data.names import positions, suggestion
from ..evaluation.shots import shots_curve
from ..inspection import sweeps
from ..inspection.attributes import deciding_attributes, lookalikes
from ..inspection.confusion import Confusion, confusion_of
from ..inspection.explanation import Explanation, explain
from ..inspection.membership import membership_of
from ..inspection.meta_class import MetaClass
from ..inspection.plane import contours_of, plane_of
from ..inspection.sweeps import Curve, HeatMap
from ..params.fields import DEFAULTS, Params, moved
from ..support.errors import InputError
from ..support.types import Progress, no_progress
from .scoring import Rows, Scoring


class Inspecting(Scoring):
    """Curves, confusion, meta-classes, explanations and the prior correction."""

    def sweep(
        self,
        params: Params,
        name: str,
        values: Sequence[float] | None = None,
        *,
        rows: Rows = "validation",
        intervals: bool = False,
        progress: Progress = no_progress,
    ) -> Curve:
        """The scores along one setting, by default at its slider's stops."""
        task, stops = self.task(rows), self.stops(params, name, rows)
        values = stops if values is None else values
        curve = sweeps.sweep(task.along, params, name, values, progress)
        settings = [moved(params, name, value) for value in values] if intervals else []
        return replace(
            curve,
            rows=rows,
            provenance=self.provenance(params, rows, unseen_labels=name in ("alpha", "beta")),
            intervals=tuple(task.predictions(setting).intervals() for setting in settings),
        )

    def heat_map(
        self,
        params: Params,
        across: str,
        up: str,
        *,
        rows: Rows = "validation",
        progress: Progress = no_progress,
    ) -> HeatMap:
        """H over two settings, at up to 13 stops of each."""
        if across == up:
            raise InputError(f"Both axes are {up}. Name two different settings.")
        task = self.task(rows)
        ups, acrosses = (sweeps.coarse(sweeps.stops(n, task.fewest_seen)) for n in (up, across))
        harmonic = sweeps.harmonic_map(task.along, params, {up: ups, across: acrosses}, progress)
        corrects = bool({across, up} & {"alpha", "beta"})
        provenance = self.provenance(params, rows, unseen_labels=corrects)
        return HeatMap(across, acrosses, up, ups, harmonic, params, rows, provenance)

    def any_shot(
        self, params: Params = DEFAULTS, rows: Rows = "test", progress: Progress = no_progress
    ) -> Curve:
        """The scores as each unseen class gets 0, 1, 2… labelled examples."""
        results = shots_curve(self.task(rows), params, progress)
        name, counts = "Labelled examples of each unseen class", tuple(range(len(results)))
        provenance = self.provenance(params, rows, unseen_labels=True)
        return Curve(name, counts, tuple(results), np.nan, rows, provenance)

    def confusion(self, params: Params = DEFAULTS, rows: Rows = "test") -> Confusion:
        """Where the predictions go: by group, by class and by pair."""
        return confusion_of(self._ready(params, rows), params, rows, self.provenance(params, rows))

    def meta_class(self, params: Params, name: Any, *, all_rows: bool = False) -> MetaClass:
        """A class's meta-class, in the plane of the classes shown or of `all_rows` of training."""
        names, target = self.data.class_names, self._position(name)
        plane = plane_of(self._test, params, target, all_rows)
        return MetaClass(
            plane,
            contours_of(self._test, params, target, plane),
            membership_of(self._test, params, target),
            names,
            self.data.seen,
            self.data.ids,
            self.provenance(params),
        )

    def deciding_attributes(self, params: Params, name: Any) -> pd.DataFrame:
        """The attributes that chose a class's members over the next nearest, most telling first."""
        target = self._position(name)
        members = self._test.meta_classes(params).members[target].tolist()
        neighbors = self._test.fit(params).statistics.neighbors
        nearest = neighbors.nearest(np.array([target]), 2 * len(members) + 1)[0].tolist()
        runners_up = [c for c in nearest if c != target and c not in members][: len(members)]
        return deciding_attributes(self.data, target, members, runners_up)

    def lookalikes(self, count: int = 8) -> pd.DataFrame:
        """The pairs of classes that the attributes tell apart least well."""
        return lookalikes(self.data, count)

    def explain(self, params: Params, row: int, *, fold: int | None = None) -> Explanation:
        """Why one row, by its place in `data.features`, gets its class.

        With `fold`, it is that fold of the validation task that classifies it.
        """
        task = self.task("test" if fold is None else "validation")
        provenance = self.provenance(params)
        return explain(task.folds[fold or 0], task.adapted(params), row, provenance)

    def correction(self, params: Params = DEFAULTS, rows: Rows = "test") -> CorrectionStudy:
        """The prior correction of a setting's scores, at any α and β or at searched ones.

        It takes its temperature and target prior from `params`, and not its α and β.
        """
        task, params = self._ready(params, rows), params.replace(alpha=0, beta=0)
        fits = tuple(fold.cross_fit(task.adapted(params)) for fold in task.folds)

        def remember(key: Hashable, compute: Callable[[], Any]) -> Any:
            """Cache one of the study's answers, under this setting."""
            return self._test.remember(("correction", rows, params, key), compute)

        provenance = self.provenance(params, rows, unseen_labels=True)
        return CorrectionStudy(tuple(task.labelled_scores(params)), fits, remember, provenance)

    def _position(self, name: Any) -> int:
        """A class's position, by its name."""
        names = self.data.class_names
        position = int(positions([str(name)], names)[0])
        if position < 0:
            raise InputError(f"There is no class {name!r}.{suggestion(str(name), names)}")
        return position
