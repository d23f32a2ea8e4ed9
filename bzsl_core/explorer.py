"""`Explorer`, which answers every question that a page or a command asks about one data set."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from .calibration.score_files import read_scores
from .calibration.scores import LabelledScores
from .calibration.study import CorrectionStudy
from .data import checks
from .data.dataset import Dataset
from .evaluation.caches import DEFAULT_BUDGET, Caches
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import EDITED, Provenance
from .evaluation.tasks import Task, Validation, shots_curve
from .families.registry import is_transductive
from .inspection import landscape as landscapes
from .inspection import sweeps
from .inspection.attributes import deciding_attributes, lookalikes
from .inspection.class_map import ClassMap, class_map_of
from .inspection.confusion import Confusion, confusion_of
from .inspection.diagnosis import Diagnosis, diagnosis_of
from .inspection.explanation import Explanation, explain
from .inspection.landscape import Landscape
from .inspection.meta_class import MetaClass, inspect_class
from .inspection.rivals import locate
from .inspection.summary import Summary, summary_of
from .inspection.sweeps import Curve, HeatMap
from .metrics import Predictions, Result
from .params import DEFAULTS, Params, moved
from .prediction.build import build_predictor
from .selection.candidates import candidates_for, chosen
from .selection.comparison import Comparison, ComparisonRun, Row
from .selection.plan import Plan, Search
from .selection.store import load_search, tune_once
from .selection.tuning import Validator
from .support.errors import InputError
from .support.types import Components, Floats, Progress, no_progress

if TYPE_CHECKING:
    from .estimator import BZSLClassifier

#: Which rows to score: "test", or "validation", which holds no test row.
Rows: TypeAlias = Literal["test", "validation"] | str


class Explorer:
    """The scores, curves and figures' records of one data set, at any setting.

    It caches what settings share, so a new setting needs no refit, and it is safe across threads.

    Its methods share three arguments. `params` is the setting, a `Params`. `rows` is "test" or
    "validation", which holds no test row and whose scores are means over folds: calls that help to
    choose a setting default to validation, and calls that report on one to test. `progress` is told
    the share done, from 0 to 1, and may raise to stop the work.

    Parameters
    ----------
    data : Dataset
        From `load_dataset` or `Dataset.from_arrays`.
    n_components : int, "auto" or None
        The dimension that principal component analysis (PCA) keeps. "auto" suits it to the data,
        and None means no PCA.
    memory_budget : int
        The most bytes that the caches hold.
    caches : Caches, optional
        Caches to share with other explorers, in place of new ones.

    Examples
    --------
    >>> from bzsl_core import Explorer, load_dataset
    >>> explorer = Explorer(load_dataset("animals"))
    >>> search = explorer.tune()  # on validation
    >>> result = explorer.evaluate(search.params)  # on the test rows, once
    >>> result.harmonic > explorer.evaluate().harmonic
    True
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
        # Validation always uses the tables, so that a slider gives the very scores of a search.
        caches = caches or Caches(int(memory_budget))
        self._test = Evaluator(data, n_components, caches, starts_directly=True)
        self.data = data
        self.n_components = self._test.n_components
        self._origins: dict[tuple[Params, Components], str] = {}

    def __repr__(self) -> str:
        return f"Explorer({self.data!r}, n_components={self.n_components!r})"

    def with_components(self, n_components: Components) -> Self:
        """An explorer of the same data at another `n_components`, on the same caches."""
        other = type(self)(self.data, n_components, caches=self._test.caches)
        other._origins = self._origins
        return other

    def with_attributes(self, attributes: Any) -> Self:
        """An explorer of the same rows with an edited attribute table, on the same caches.

        Parameters
        ----------
        attributes : DataFrame or array of shape (classes, attributes)
            One row a class: indexed by class, or else in the order of `data.attributes`.
        """
        table, classes = checks.as_attribute_table(attributes), self.data.attributes.index
        if isinstance(attributes, pd.DataFrame) and set(table.index) == set(classes):
            table = table.loc[classes]
        if len(table) != len(self.data.attributes):
            raise InputError(
                f"The attributes have {len(table)} rows, and the data {len(self.data.seen)} "
                "classes. Give one row a class, in the same order."
            )
        edited = replace(
            self.data,
            attributes=table.set_axis(classes),
            choices=(*self.data.choices, EDITED),
        )
        return type(self)(edited, self.n_components, caches=self._test.caches)

    def with_members(self, members: Mapping[Any, Sequence[Any]]) -> Self:
        """An explorer in which some classes have other members, as a what-if on the same caches.

        Parameters
        ----------
        members : mapping
            For a class's name, the seen classes to put first in its meta-class. K still sets its
            size: the first K are taken, or the class's own members fill the places that are left.
            No other class changes.
        """
        names, chosen, task = self.data.class_names, dict(self.data.members), self.task("test")
        for name, given in members.items():
            target = locate(task, name)[1]
            wanted = [locate(task, c)[1] for c in np.atleast_1d(np.asarray(given, object))]
            if unfit := [names[c] for c in wanted if c == target or not self.data.seen[c]]:
                raise InputError(
                    f"{unfit[0]!r} cannot be a member for {names[target]!r}. "
                    "Name seen classes, other than the class itself."
                )
            chosen[names[target]] = tuple(names[c] for c in dict.fromkeys(wanted))
        edited = replace(self.data, members={name: own for name, own in chosen.items() if own})
        return type(self)(edited, self.n_components, caches=self._test.caches)

    def evaluate(self, params: Params = DEFAULTS, rows: Rows = "test") -> Result:
        """The scores of a setting: `.unseen`, `.seen`, `.harmonic` and `.accuracy`, in percent.

        A score is NaN where no row stands behind it. With α or β set, the correction is
        cross-fitted on the rows' labels, so the result is not strictly zero-shot.
        """
        return self._ready(params, rows).evaluate(params)

    def validate(self, params: Params = DEFAULTS) -> Result:
        """The scores of a setting on the validation task, which is where to choose one.

        Some seen classes act as unseen there, and no test row is read. Each score is its own mean
        over the folds, so with several folds H is usually below the harmonic mean of U and S.
        """
        return self.evaluate(params, "validation")

    def log_likelihood(self, params: Params = DEFAULTS) -> Floats:
        """(test rows, classes): scores before any correction, in `data.class_names` order."""
        return self.scores(params)[0].scores.astype(np.float64)

    def scores(self, params: Params = DEFAULTS, rows: Rows = "test") -> list[LabelledScores]:
        """Each fold's read-only score matrix before any correction, with the rows' labels."""
        return self._ready(params, rows).labelled_scores(params)

    def predictions(self, params: Params = DEFAULTS, rows: Rows = "test") -> Predictions:
        """Each row's answer, with `.result`, `.intervals()` and paired `.change_from(other)`."""
        return self._ready(params, rows).predictions(params)

    def unseen_only(self, params: Params = DEFAULTS, rows: Rows = "test") -> float:
        """Classic zero-shot accuracy, in percent: U when seen classes do not compete."""
        return self._ready(params, rows).unseen_only(params)

    def summary(self, params: Params = DEFAULTS, rows: Rows = "test") -> Summary:
        """The sizes behind a setting's scores, and the notices and warnings of its fit."""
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
        """How a result came about. `str` of it is a caption, and `.marks` are its warnings.

        Parameters
        ----------
        origin : str, optional
            Where the setting came from, such as "validation" or "test" for one chosen there by
            hand. A setting that `tune` chose here is known as such.
        unseen_labels : bool
            Whether labels of unseen classes were used, other than by α and β.
        """
        unknown = "defaults" if params == DEFAULTS else "given"
        origin = origin or self._origins.get((params, self.n_components), unknown)
        scored_on = ""
        if rows is not None:
            task = self.task(rows)
            dimension = task.folds[0].fit(task.nearest_valid(params)).statistics.dimension
            folds = f" (means over {len(task.folds)} folds)" if len(task.folds) > 1 else ""
            scored_on = f"Scored on {rows} rows{folds}, D = {dimension}."
        provenance = Provenance.of(self.data, params, origin)
        return replace(provenance, unseen_labels=unseen_labels, scored_on=scored_on)

    def stops(self, params: Params, name: str, rows: Rows = "test") -> tuple[float, ...]:
        """The positions of the slider for the field `name`, with its own value among them."""
        return sweeps.stops(name, self.task(rows).fewest_seen, getattr(params, name, None))

    def is_quick(self, params: Params = DEFAULTS, rows: Rows = "test") -> bool:
        """Whether a setting can be scored at once, with no fit or slow table to wait for."""
        return self.task(rows).is_quick(params)

    def unseen_share(self, rows: Rows = "test") -> float | None:
        """The fraction of the scored rows that are of unseen classes; None without rows."""
        if rows == "validation" and self.data.seen.sum() < 3:
            return None
        splits = [fold.data for fold in self.task(rows).folds]
        is_unseen = np.concatenate([~data.seen[data.test_labels] for data in splits])
        return float(is_unseen.mean()) if len(is_unseen) else None

    def task(self, rows: Rows) -> Task:
        """The folds behind the scores. Each has the `.data` that it is trained and scored on."""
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
        """The scores along one setting, with the others held.

        Parameters
        ----------
        name : str
            A field of `Params` that has a slider.
        values : sequence of float, optional
            By default the slider's stops.
        intervals : bool
            Whether to add 95% bootstrap intervals.
        """
        task, stops = self.task(rows), self.stops(params, name, rows)
        values = stops if values is None else values
        curve = sweeps.sweep(task.along, params, name, values, progress)
        settings = [moved(params, name, value) for value in values]
        return replace(
            curve,
            rows=rows,
            provenance=self.provenance(params, rows).covering(settings),
            intervals=tuple(task.predictions(each).intervals() for each in settings if intervals),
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
        """U, S and H over two settings, at up to 13 stops of each.

        Parameters
        ----------
        across, up : str
            Two fields of `Params` that have sliders.
        """
        if across == up:
            raise InputError(f"Both axes are {up}. Name two different settings.")
        task, provenance = self.task(rows), self.provenance(params, rows)
        return sweeps.heat_map(task, params, across, up, rows, provenance, progress)

    def landscape(
        self,
        params: Params = DEFAULTS,
        rows: Rows = "validation",
        *,
        progress: Progress = no_progress,
        into: Landscape | None = None,
    ) -> Landscape:
        """U, S and H on a full grid of the family's main settings, and which of them matter.

        The setting's other fields are held. What is scored is stored on disk, so the same call
        reuses it, and goes on from where it was stopped.

        Parameters
        ----------
        into : Landscape, optional
            A record to fill, which can be read while it grows.
        """
        landscape = self.stored_landscape(params, rows, into)
        landscapes.fill(landscape, self.task(rows), progress)
        return landscape

    def stored_landscape(
        self, params: Params = DEFAULTS, rows: Rows = "validation", into: Landscape | None = None
    ) -> Landscape:
        """As much of `landscape` as is stored, which may be nothing, `into` a record if given."""
        landscape = into or Landscape()
        landscape.rows, landscape.provenance = rows, self.provenance(params)
        return landscapes.resume(landscape, params, self.data, self.task(rows))

    def any_shot(
        self, params: Params = DEFAULTS, rows: Rows = "test", progress: Progress = no_progress
    ) -> Curve:
        """The scores as each unseen class gets 0, 1, 2… labelled examples, up to 10.

        The examples come from the scored rows, and are left out of scoring at every count. The
        result is not strictly zero-shot.
        """
        results = shots_curve(self.task(rows), params, progress)
        name, counts = "Labelled examples of each unseen class", tuple(range(len(results)))
        provenance = self.provenance(params, rows, unseen_labels=True)
        return Curve(name, counts, tuple(results), np.nan, rows, provenance)

    def confusion(self, params: Params = DEFAULTS, rows: Rows = "test") -> Confusion:
        """Where the predictions go: by group, by class and by pair of classes."""
        return confusion_of(self._ready(params, rows), params, rows, self.provenance(params, rows))

    def meta_class(
        self,
        params: Params,
        name: Any,
        *,
        rows: Rows = "test",
        plane: str = "pca",
        axes_at: Params | None = None,
    ) -> MetaClass:
        """What a class's meta-class is built from, its rivals, and its picture in a plane.

        Parameters
        ----------
        name : str
            A class. Letter case and spacing need not match.
        rows : {"test", "validation"}
            With "validation" it is the model of the first fold in which the class acts as unseen,
            and no test row is read. Only the data set's seen classes are there.
        plane : {"pca", "rivals"}
            The paper's principal axes, or the plane through the class and its two main rivals.
        axes_at : Params, optional
            Another setting, whose plane to keep, so that the two pictures can be compared.
        """
        task, provenance = self._ready(params, rows), self.provenance(params, rows)
        return inspect_class(task, params, name, plane, axes_at, rows, provenance)

    def diagnose(
        self, params: Params = DEFAULTS, rows: Rows = "validation", *, name: Any = None
    ) -> Diagnosis:
        """Why each unseen class fails, or the class `name` alone, and what would help.

        It reads the labels of the scored rows, so it is a diagnosis and never a score.
        """
        provenance = self.provenance(params, rows, unseen_labels=True)
        return diagnosis_of(self._ready(params, rows), params, name, rows, provenance)

    def class_map(
        self, params: Params = DEFAULTS, rows: Rows = "validation", *, fold: int = 0
    ) -> ClassMap:
        """Which seen classes build which unseen ones, each one's accuracy, and the main confusions.

        On validation it is the model of one `fold`, counted from 0.
        """
        provenance = self.provenance(params, rows)
        return class_map_of(self._ready(params, rows), params, fold, rows, provenance)

    def deciding_attributes(self, params: Params, name: Any) -> pd.DataFrame:
        """The attributes that chose the members of the class `name` over the next nearest classes.

        The table has one row an attribute, most telling first: its value in the class, its means in
        the members and the runners-up, and its `pull` toward the members.
        """
        target = locate(self.task("test"), name)[1]
        members = self._test.meta_classes(params).members[target].tolist()
        neighbors = self._test.fit(params).statistics.neighbors
        count = 2 * len(members) + 1
        nearest = neighbors.nearest(np.array([target]), count, params.ties)[0].tolist()
        runners_up = [c for c in nearest if c != target and c not in members][: len(members)]
        return deciding_attributes(self.data, target, members, runners_up)

    def lookalikes(self, count: int = 8) -> pd.DataFrame:
        """Up to `count` unseen classes, each with the class whose attributes are most alike."""
        return lookalikes(self.data, count)

    def explain(self, params: Params, row: int, *, fold: int | None = None) -> Explanation:
        """Why one row gets its class: the top classes' scores in parts, and the winner's margin.

        Parameters
        ----------
        row : int
            The row's position in `data.features`.
        fold : int, optional
            The fold of the validation task whose model classifies it, from 0. By default it is the
            model of all training rows.
        """
        task = self.task("test" if fold is None else "validation")
        provenance = self.provenance(params)
        return explain(task.folds[fold or 0], task.nearest_valid(params), row, provenance)

    def correction(self, params: Params = DEFAULTS, rows: Rows = "test") -> CorrectionStudy:
        """The prior correction of a setting's scores, with `.at(alpha, beta)` and `.search()`.

        The setting's temperature and target prior are used, and its α and β are not. It is
        cross-fitted on the rows' labels, so it is not strictly zero-shot.
        """
        task, params = self._ready(params, rows), params.replace(alpha=0, beta=0)
        fits = tuple(fold.cross_fit(task.nearest_valid(params)) for fold in task.folds)

        def remember(key: Hashable, compute: Callable[[], Any]) -> Any:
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
        unseen_only: bool = False,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        into: Search | None = None,
    ) -> Search:
        """Search on validation, and choose among the leading settings on further folds of classes.

        No test row is read. A finished search is stored on disk, and the same call reuses it.

        Parameters
        ----------
        base : Params
            Chooses the family, the ablation, the tie rule and b0. Its other fields play no part.
        prototypes : bool
            Also search the prototypes, which are our extension.
        extended : bool
            Search all our extensions: the tied family, prototypes, the unseen bias, the feature
            transform and a shared space.
        transductive : bool
            Then search how to adapt to unlabelled rows.
        search_pca : bool
            Also search the PCA dimension. Score the result on
            `with_components(search.n_components)`.
        unseen_only : bool
            Search for U when seen classes do not compete, and not for H. That is the goal anyway
            where only unseen classes have test rows.
        scheduler : str, optional
            The address of a Dask scheduler to run on.
        into : Search, optional
            A record to fill, which keeps the trials made before `progress` or Ctrl-C stops the
            work.
        """
        from .scale import ClusterValidation, runner_at  # It is slow to import.

        plan = Plan(base, self.n_components, prototypes, search_pca, extended, transductive)
        plan, search = replace(plan, unseen_only=unseen_only), into or Search()
        try:
            with runner_at(scheduler) as runner:
                on_cluster: Validator = partial(ClusterValidation, runner)
                validate = Validation if runner.is_local else on_cluster
                tune_once(self.data, plan, self._test.caches, progress, search, validate)
        finally:
            if search.trials:
                self._origins[search.params, search.n_components] = search.origin
                search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def stored_search(self, base: Params = DEFAULTS, **switches: bool) -> Search | None:
        """The stored result of `tune(base, **switches)`, or None if it has never finished."""
        plan = Plan(base, self.n_components, without=(), **switches)
        if search := load_search(self.data, plan):
            search.provenance = self.provenance(search.params, origin=search.origin)
        return search

    def compare(
        self,
        models: str | Sequence[str] | None = None,
        *,
        ties: str = DEFAULTS.ties,
        ablation: bool = False,
        transductive: bool = False,
        methods: Mapping[str, Any] | None = None,
        scores: Mapping[str, Any] | None = None,
        prior_correction: bool = False,
        splits: int | None = None,
        seen_only: bool = False,
        seed: int = 0,
        progress: Progress = no_progress,
        on_row: Callable[[Row], None] | None = None,
        into: Comparison | None = None,
    ) -> Comparison:
        """Tune several models on validation, and score each once on the test rows.

        Parameters
        ----------
        models : str or sequence of str, optional
            Short names, such as ["full", "extended", "eszsl"]; by default the usual ones.
            The baselines "dap", "dap-stacking" and "logistic" run only if named.
        ties : {"order", "closest"}
            The tie rule of every model.
        ablation : bool
            Add the extended search with each of its additions left out in turn.
        transductive : bool
            Add the extended search, adapted to the unlabelled test rows.
        methods : mapping, optional
            By name, `(estimator, grid)` or its "file.py:name". The estimator has an `attributes`
            parameter, `fit(X, y)`, `classes_` and `decision_function`. Each gets a row without
            calibrated stacking and one with it.
        scores : mapping, optional
            By name, other models' scores for the test rows: a file, a DataFrame with the rows' ids
            as its index and the classes as its columns, or a correction such as
            `correction(params).search()`.
        prior_correction : bool
            Add, for each of `scores`, a row corrected by Algorithm 1's search. It is not strictly
            zero-shot, and is marked so.
        splits : int, optional
            Redraw the unseen classes this many times, and tune in each.
        seen_only : bool
            Draw those splits from the training rows alone, so that no test row is read.
        seed : int
            The seed of those draws.
        on_row : callable, optional
            Given each row as it finishes.
        into : Comparison, optional
            A record to fill, which keeps the rows finished before `progress` or Ctrl-C stops the
            work.
        """
        methods = methods or {}
        offered = candidates_for(self.data, self.n_components, ties, methods)
        supplied = {
            name: read_scores(Path(given))[0] if isinstance(given, str | PathLike) else given
            for name, given in (scores or {}).items()
        }
        candidates = chosen(offered, models, ablation, transductive)
        run = ComparisonRun(
            candidates, supplied, splits, seen_only, seed, prior_correction, methods
        )
        return run.run(self.data, into or Comparison(), self._test.caches, progress, on_row)

    def fit(
        self,
        params: Params = DEFAULTS,
        *,
        with_correction: bool = False,
        all_rows: bool = False,
        origin: str | None = None,
    ) -> "BZSLClassifier":
        """The model for new rows, with its probabilities calibrated on validation.

        Parameters
        ----------
        with_correction : bool
            Keep α and β, refitted on all test rows. Without it, a setting that has them is refused.
        all_rows : bool
            Train on the test rows too.
        origin : str, optional
            Where the setting came from, such as "validation" or "test" for one chosen there by
            hand. A setting that `tune` chose here is known as such.
        """
        from .estimator import BZSLClassifier  # It brings scikit-learn, which is slow to import.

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
        """The validation task. It is made on first use, since two seen classes allow none."""
        return Validation(self.data, self.n_components, self._test.caches)

    def _ready(self, params: Params, rows: Rows) -> Task:
        """The task, after a warning if the test rows' model has too few rows for its PCA."""
        if rows == "test" and (warning := self._test.fit(params).statistics.space.warning):
            warnings.warn(warning, stacklevel=3)
        return self.task(rows)
