"""`Explorer`, which answers every question that a page or a command asks about one data set."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from .calibration.scores import LabelledScores
from .calibration.study import CorrectionStudy
from .data import checks
from .data.dataset import Dataset
from .data.names import positions, suggestion
from .estimator import BZSLClassifier
from .evaluation.caches import DEFAULT_BUDGET, Caches
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import Provenance, describe_data
from .evaluation.tasks import Task, Validation, shots_curve
from .evaluation.warm import Warmer
from .families.registry import is_transductive
from .inspection import sweeps
from .inspection.attributes import deciding_attributes, lookalikes
from .inspection.confusion import Confusion, confusion_of
from .inspection.explanation import Explanation, explain
from .inspection.meta_class import MetaClass, contours_of, membership_of, plane_of
from .inspection.summary import Summary, summary_of
from .inspection.sweeps import Curve, HeatMap
from .io.score_files import read_scores
from .metrics import Predictions, Result
from .params import DEFAULTS, Params, moved
from .prediction.build import build_predictor
from .scale.cluster import ClusterValidation, runner_at
from .selection.comparison import Contest
from .selection.comparison_record import Comparison, Row
from .selection.lineup import chosen, contenders
from .selection.plan import Plan, Search
from .selection.store import SearchStore
from .selection.tuning import Validator
from .support.errors import InputError
from .support.types import Components, Floats, Progress, no_progress

#: Which rows to score: "test", or "validation", which holds no test row.
Rows: TypeAlias = Literal["test", "validation"] | str


class Explorer:
    """Answers questions about one data set at any setting, without refitting. Safe across threads.

    `n_components` is the PCA dimension: a number, "auto", or None for no PCA. The caches hold at
    most `memory_budget` bytes, or are the `caches` given, which several explorers can share.

    Calls that help to choose a setting score the validation task by default, and calls that report
    on one score the test rows.
    """

    def __init__(
        self,
        data: Dataset,
        n_components: Components = "auto",
        *,
        memory_budget: int = DEFAULT_BUDGET,
        caches: Caches | None = None,
    ) -> None:
        if not isinstance(data, Dataset):
            raise InputError("Explorer needs a Dataset: use load_dataset or Dataset.from_arrays.")
        if not memory_budget >= 0:
            raise InputError(f"memory_budget is {memory_budget!r}. Give a number of bytes.")
        self._test = Evaluator(data, n_components, caches or Caches(int(memory_budget)))
        self.data = data
        self.n_components = self._test.n_components
        self._origins: dict[tuple[Params, Components], str] = {}

    def with_components(self, n_components: Components) -> Self:
        """An explorer of the same data at another PCA dimension, on the same caches."""
        other = type(self)(self.data, n_components, caches=self._test.caches)
        other._origins = self._origins
        return other

    def with_attributes(self, attributes: Any) -> Self:
        """An explorer of the same rows with an edited attribute table, on the same caches."""
        table = checks.as_attribute_table(attributes)
        if len(table) != len(self.data.attributes):
            raise InputError(
                f"The attributes have {len(table)} rows, and the data {len(self.data.seen)} "
                "classes. Give one row a class, in the same order."
            )
        edited = replace(
            self.data,
            attributes=table.set_axis(self.data.attributes.index),
            choices=(*self.data.choices, "attributes edited"),
        )
        return type(self)(edited, self.n_components, caches=self._test.caches)

    def evaluate(self, params: Params = DEFAULTS, rows: Rows = "test") -> Result:
        """U, S, H and A in percent, NaN where no row stands behind a score.

        With α or β set, the correction is cross-fitted on the rows' labels, so the result is not
        strictly zero-shot.
        """
        return self._ready(params, rows).evaluate(params)

    def validate(self, params: Params = DEFAULTS) -> Result:
        """The same scores on the validation task. Choose settings here."""
        return self.evaluate(params, "validation")

    def log_likelihood(self, params: Params = DEFAULTS) -> Floats:
        """(test rows, classes) scores, before any correction."""
        return self.scores(params)[0].scores.astype(np.float64)

    def scores(self, params: Params = DEFAULTS, rows: Rows = "test") -> list[LabelledScores]:
        """Each fold's read-only scores before any correction, with the rows' labels."""
        return self._ready(params, rows).labelled_scores(params)

    def predictions(self, params: Params = DEFAULTS, rows: Rows = "test") -> Predictions:
        """Each fold's answers, which give intervals and paired differences."""
        return self._ready(params, rows).predictions(params)

    def unseen_only(self, params: Params = DEFAULTS, rows: Rows = "test") -> float:
        """Classic zero-shot accuracy: U when seen classes do not compete."""
        return self._ready(params, rows).unseen_only(params)

    def summary(self, params: Params = DEFAULTS, rows: Rows = "test") -> Summary:
        """The sizes behind the scores, and the notices and warnings of the fit."""
        judges_adapting = is_transductive(params) and self.data.seen.sum() > 2
        return summary_of(self.task(rows), params, self._validation if judges_adapting else None)

    def provenance(
        self,
        params: Params = DEFAULTS,
        rows: Rows | None = None,
        *,
        origin: str | None = None,
        unseen_labels: bool = False,
    ) -> Provenance:
        """How a result came about. A setting that `tune` chose here is known as such."""
        unknown = "defaults" if params == DEFAULTS else "given"
        origin = origin or self._origins.get((params, self.n_components), unknown)
        scored_on = ""
        if rows is not None:
            task = self.task(rows)
            dimension = task.folds[0].fit(params).statistics.dimension
            folds = f" (means over {len(task.folds)} folds)" if len(task.folds) > 1 else ""
            scored_on = f"Scored on {rows} rows{folds}, D = {dimension}."
        data = describe_data(self.data)
        return Provenance(data, params, origin, self.data.simulated, unseen_labels, scored_on)

    def stops(self, params: Params, name: str, rows: Rows = "test") -> tuple[float, ...]:
        """A slider's positions on these rows, with the setting's own value among them."""
        return sweeps.stops(name, self.task(rows).fewest_seen, getattr(params, name, None))

    def is_quick(self, params: Params = DEFAULTS, rows: Rows = "test") -> bool:
        """Whether a setting can be scored at once, with no fit or slow table to wait for."""
        return self.task(rows).is_quick(params)

    def unseen_share(self, rows: Rows = "test") -> float | None:
        """The fraction of these rows that are of unseen classes, or None if there are no rows."""
        if rows == "validation" and self.data.seen.sum() < 3:
            return None
        splits = [fold.data for fold in self.task(rows).folds]
        is_unseen = np.concatenate([~data.seen[data.test_labels] for data in splits])
        return float(is_unseen.mean()) if len(is_unseen) else None

    def warm_around(self, params: Params, rows: Rows, warmer: Warmer) -> None:
        """Have `warmer` build, while idle, the tables that the next moves are likely to need."""
        task = self.task(rows)
        warmer.warm_around(task.folds[0], task.nearest_valid(params))

    def task(self, rows: Rows) -> Task:
        """The folds behind the scores on these rows."""
        if rows not in ("test", "validation"):
            raise InputError(f"rows is {rows!r}. Use 'test' or 'validation'.")
        return Task([self._test]) if rows == "test" else self._validation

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
        return explain(task.folds[fold or 0], task.nearest_valid(params), row, provenance)

    def correction(self, params: Params = DEFAULTS, rows: Rows = "test") -> CorrectionStudy:
        """The prior correction of a setting's scores, at any α and β or at searched ones.

        It takes its temperature and target prior from `params`, and not its α and β.
        """
        task, params = self._ready(params, rows), params.replace(alpha=0, beta=0)
        fits = tuple(fold.cross_fit(task.nearest_valid(params)) for fold in task.folds)

        def remember(key: Hashable, compute: Callable[[], Any]) -> Any:
            """Cache one of the study's answers, under this setting."""
            return self._test.remember(("correction", rows, params, key), compute)

        provenance = self.provenance(params, rows, unseen_labels=True)
        return CorrectionStudy(tuple(task.labelled_scores(params)), fits, remember, provenance)

    def tune(
        self,
        base: Params = DEFAULTS,
        *,
        prototypes: bool = False,
        extended: bool = False,
        transductive: bool = False,
        search_pca: bool = False,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        into: Search | None = None,
    ) -> Search:
        """Search on validation, or reuse the stored result of the same search.

        `base` chooses the family and the tie rule. `scheduler` is the address of a Dask cluster.
        A Search passed as `into` keeps the trials made before `progress` or Ctrl-C stops the work.
        """
        plan = Plan(base, self.n_components, prototypes, search_pca, extended, transductive)
        search = into or Search()
        try:
            with runner_at(scheduler) as runner:
                on_cluster: Validator = partial(ClusterValidation, runner)
                validate = Validation if runner.is_local else on_cluster
                SearchStore().tuned(self.data, plan, self._test.caches, progress, search, validate)
        finally:
            if search.trials:
                self._origins[search.params, search.n_components] = search.origin
                search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def stored_search(self, base: Params = DEFAULTS, **switches: bool) -> Search | None:
        """What `tune` gives for these switches, if it has finished before."""
        plan = Plan(base, self.n_components, without=(), **switches)
        if search := SearchStore().load(self.data, plan):
            search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def compare(
        self,
        models: str | Sequence[str] | None = None,
        *,
        ties: str = DEFAULTS.ties,
        ablation: bool = False,
        transductive: bool = False,
        scores: Mapping[str, Any] | None = None,
        splits: int | None = None,
        seen_only: bool = False,
        seed: int = 0,
        progress: Progress = no_progress,
        on_row: Callable[[Row], None] | None = None,
        into: Comparison | None = None,
    ) -> Comparison:
        """Tune models on validation, and score each once on the test rows.

        models        Short names, such as ["full", "extended", "eszsl"]; by default the usual ones.
        ablation      Adds the extended search with each of its additions left out in turn.
        transductive  Adds the extended search, adapted to the unlabelled test rows.
        scores        By name, other models' scores for the test rows: files, or DataFrames with
                      the rows' ids as the index and the classes as the columns.
        splits        Redraws the unseen classes this many times, by `seed`, and tunes in each.
        seen_only     Draws them from the training rows alone, so that no test row is read.
        on_row, into  Each row is put into `into` and given to `on_row` as it finishes, so work
                      that `progress` or Ctrl-C stops loses none.
        """
        offered = contenders(self.data, self.n_components, ties)
        supplied = {
            name: read_scores(Path(given))[0] if isinstance(given, str | PathLike) else given
            for name, given in (scores or {}).items()
        }
        contest = Contest(
            chosen(offered, models, ablation, transductive), supplied, splits, seen_only, seed
        )
        return contest.run(self.data, into or Comparison(), self._test.caches, progress, on_row)

    def fit(
        self,
        params: Params = DEFAULTS,
        *,
        with_correction: bool = False,
        all_rows: bool = False,
        origin: str | None = None,
    ) -> BZSLClassifier:
        """The model for new rows, with its probabilities calibrated on validation.

        `with_correction` keeps α and β, refitted on all test rows. `all_rows` trains on the test
        rows too.
        """
        if not with_correction:
            params = params.replace(alpha=0, beta=0)
        trains_on_unseen = all_rows and not self.data.seen[self.data.test_labels].all()
        provenance = self.provenance(params, origin=origin, unseen_labels=trains_on_unseen)
        # The model adapts only when it is told to, and then says so itself.
        note = str(replace(provenance, params=params.replace(adapt_steps=0)))
        return BZSLClassifier.from_predictor(
            build_predictor(self._test, params, note, with_correction, all_rows),
            n_components=self.n_components,
            standardize=self.data.standardize,
            calibrate=True,
        )

    @cached_property
    def _validation(self) -> Validation:
        """Made on first use, since data with two seen classes has none."""
        return Validation(self.data, self.n_components, self._test.caches)

    def _ready(self, params: Params, rows: Rows) -> Task:
        """The task, with the test rows' first scores had the quickest way.

        Validation always uses the tables, so that a slider gives the very scores of a search.
        """
        if rows == "test":
            if warning := self._test.fit(params).statistics.space.warning:
                warnings.warn(warning, stacklevel=3)
            self._test.start_at(params)
        return self.task(rows)

    def _position(self, name: Any) -> int:
        """A class's position, by its name."""
        names = self.data.class_names
        position = int(positions([str(name)], names)[0])
        if position < 0:
            raise InputError(f"There is no class {name!r}.{suggestion(str(name), names)}")
        return position
