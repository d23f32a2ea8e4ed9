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
from .data.names import positions, suggestion
from .evaluation.caches import DEFAULT_BUDGET, Caches
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import Provenance, describe_data
from .evaluation.tasks import Task, Validation, shots_curve
from .families.registry import is_transductive
from .inspection import sweeps
from .inspection.attributes import deciding_attributes, lookalikes
from .inspection.confusion import Confusion, confusion_of
from .inspection.explanation import Explanation, explain
from .inspection.meta_class import MetaClass, meta_class_of
from .inspection.summary import Summary, summary_of
from .inspection.sweeps import Curve, HeatMap
from .metrics import Predictions, Result
from .params import DEFAULTS, STRENGTHS, Params, moved
from .prediction.build import build_predictor
from .selection.candidates import candidates_for, chosen
from .selection.comparison import Comparison, ComparisonRun, Row
from .selection.plan import Plan, Search
from .selection.store import SearchStore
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
    Calls that help to choose a setting score the validation task by default, and calls that report
    on one score the test rows.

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
        self._test = Evaluator(data, n_components, caches or Caches(int(memory_budget)))
        self.data = data
        self.n_components = self._test.n_components
        self._origins: dict[tuple[Params, Components], str] = {}

    def __repr__(self) -> str:
        return f"Explorer({self.data!r}, n_components={self.n_components!r})"

    def with_components(self, n_components: Components) -> Self:
        """An explorer of the same data at another PCA dimension, on the same caches.

        Parameters
        ----------
        n_components : int, "auto" or None
            The dimension that principal component analysis (PCA) keeps. "auto" suits it to the
            data, and None means no PCA.

        Returns
        -------
        Explorer

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.with_components(8).summary().dimension
        8
        """
        other = type(self)(self.data, n_components, caches=self._test.caches)
        other._origins = self._origins
        return other

    def with_attributes(self, attributes: Any) -> Self:
        """An explorer of the same rows with an edited attribute table, on the same caches.

        Parameters
        ----------
        attributes : DataFrame or array of shape (classes, attributes)
            One row a class, in the order of `data.attributes`.

        Returns
        -------
        Explorer

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("animals"))
        >>> edited = explorer.data.attributes.copy()
        >>> edited.loc["blue whale"] = edited.loc["zebra"]
        >>> explorer.with_attributes(edited).lookalikes(1).iloc[0, :2].tolist()
        ['blue whale', 'zebra']
        """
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
        """The scores U, S, H and A of a setting.

        With α or β set, the correction is cross-fitted on the rows' labels, so the result is not
        strictly zero-shot.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        Result
            `.unseen`, `.seen`, `.harmonic` and `.accuracy`, in percent. A score is NaN where no row
            stands behind it.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> result = explorer.evaluate(Params(s=1))
        >>> round(result.unseen), round(result.seen), round(result.harmonic)
        (45, 92, 60)
        """
        return self._ready(params, rows).evaluate(params)

    def validate(self, params: Params = DEFAULTS) -> Result:
        """The scores of a setting on the validation task, which is where to choose one.

        Some seen classes act as unseen there, and no test row is read. Each score is its own mean
        over the folds, so with several folds H is usually below the harmonic mean of U and S.

        Parameters
        ----------
        params : Params
            The setting.

        Returns
        -------
        Result
            As for `evaluate`.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> settings = [Params(s=1), Params(s=3), Params(s=10)]
        >>> max(settings, key=lambda params: explorer.validate(params).harmonic).s
        3.0
        """
        return self.evaluate(params, "validation")

    def log_likelihood(self, params: Params = DEFAULTS) -> Floats:
        """Each class's score for each test row, before any correction.

        Parameters
        ----------
        params : Params
            The setting.

        Returns
        -------
        ndarray of shape (test rows, classes)
            Columns are in the order of `data.class_names`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.log_likelihood().shape
        (652, 10)
        """
        return self.scores(params)[0].scores.astype(np.float64)

    def scores(self, params: Params = DEFAULTS, rows: Rows = "test") -> list[LabelledScores]:
        """Each fold's score matrix before any correction, with the rows' labels.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        list of LabelledScores
            One a fold, with read-only `.scores`, and `.labels`, `.seen` and `.class_names`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> [fold.scores.shape for fold in explorer.scores(rows="validation")]
        [(459, 8), (455, 8), (456, 8)]
        """
        return self._ready(params, rows).labelled_scores(params)

    def predictions(self, params: Params = DEFAULTS, rows: Rows = "test") -> Predictions:
        """Each row's answer, from which come intervals and paired differences.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        Predictions
            With `.result`, `.intervals()` and `.change_from(other)`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> low, high = explorer.predictions().intervals()["H"]
        >>> low < explorer.evaluate().harmonic < high
        True
        """
        return self._ready(params, rows).predictions(params)

    def unseen_only(self, params: Params = DEFAULTS, rows: Rows = "test") -> float:
        """Classic zero-shot accuracy: U when seen classes do not compete.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        float
            In percent.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.unseen_only() >= explorer.evaluate().unseen
        True
        """
        return self._ready(params, rows).unseen_only(params)

    def summary(self, params: Params = DEFAULTS, rows: Rows = "test") -> Summary:
        """The sizes behind a setting's scores, and the notices and warnings of its fit.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        Summary
            With `.n_folds`, `.n_seen`, `.n_unseen`, `.n_rows`, `.dimension`, `.notices` and
            `.warnings`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> summary = explorer.summary()
        >>> summary.n_seen, summary.n_unseen
        (8, 2)
        """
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
        """How a result came about: the data, the setting and its origin, and the labels used.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}, optional
            The rows that were scored, if any.
        origin : str, optional
            Where the setting came from, such as "validation" or "test" for one chosen there by
            hand. A setting that `tune` chose here is known as such.
        unseen_labels : bool
            Whether labels of unseen classes were used, other than by α and β.

        Returns
        -------
        Provenance
            `str` of it is a caption, and `.marks` are its short warnings.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("animals"))
        >>> explorer.provenance(Params(alpha=1)).marks
        ('Simulated data', 'Not strictly zero-shot')
        """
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
        """A slider's positions, with the setting's own value among them.

        Parameters
        ----------
        params : Params
            The setting.
        name : str
            A field of `Params` that has a slider.
        rows : {"test", "validation"}
            The rows to score, whose seen classes limit K.

        Returns
        -------
        tuple of float

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.stops(Params(), "n_neighbors")
        (1, 2, 3, 4, 5, 6, 7)
        """
        return sweeps.stops(name, self.task(rows).fewest_seen, getattr(params, name, None))

    def is_quick(self, params: Params = DEFAULTS, rows: Rows = "test") -> bool:
        """Whether a setting can be scored at once, with no fit or slow table to wait for.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        bool

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.is_quick()
        False
        >>> result = explorer.evaluate()
        >>> explorer.is_quick(Params(s=5))
        True
        """
        return self.task(rows).is_quick(params)

    def unseen_share(self, rows: Rows = "test") -> float | None:
        """The fraction of the scored rows that belong to unseen classes.

        Parameters
        ----------
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        float or None
            None if there are no such rows to score.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> round(explorer.unseen_share(), 2)
        0.56
        """
        if rows == "validation" and self.data.seen.sum() < 3:
            return None
        splits = [fold.data for fold in self.task(rows).folds]
        is_unseen = np.concatenate([~data.seen[data.test_labels] for data in splits])
        return float(is_unseen.mean()) if len(is_unseen) else None

    def task(self, rows: Rows) -> Task:
        """The folds behind the scores on some rows.

        Parameters
        ----------
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        Task
            Each of its `.folds` has the `.data` that it is trained and scored on.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> len(explorer.task("test").folds), len(explorer.task("validation").folds)
        (1, 3)
        """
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
        params : Params
            The setting.
        name : str
            A field of `Params` that has a slider.
        values : sequence of float, optional
            By default the slider's stops.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.
        intervals : bool
            Whether to add 95% bootstrap intervals.
        progress : callable, optional
            Told the share done, from 0 to 1. It may raise to stop the work.

        Returns
        -------
        Curve
            With `.values`, `.results`, and `.best`, the position of the best H.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> curve = explorer.sweep(Params(), "s", [1, 3, 10])
        >>> curve.values[curve.best]
        3
        """
        task, stops = self.task(rows), self.stops(params, name, rows)
        values = stops if values is None else values
        curve = sweeps.sweep(task.along, params, name, values, progress)
        settings = [moved(params, name, value) for value in values] if intervals else []
        return replace(
            curve,
            rows=rows,
            provenance=self.provenance(params, rows, unseen_labels=name in STRENGTHS),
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
        """H over two settings, at up to 13 stops of each.

        Parameters
        ----------
        params : Params
            The settings that are held.
        across, up : str
            Two fields of `Params` that have sliders.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.
        progress : callable, optional
            Told the share done, from 0 to 1. It may raise to stop the work.

        Returns
        -------
        HeatMap
            With `.harmonic`, of shape (up, across), and `.best`, a row and a column.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.heat_map(Params(), across="kappa1", up="n_neighbors").harmonic.shape
        (5, 13)
        """
        if across == up:
            raise InputError(f"Both axes are {up}. Name two different settings.")
        task = self.task(rows)
        ups, acrosses = (sweeps.coarse(sweeps.stops(n, task.fewest_seen)) for n in (up, across))
        harmonic = sweeps.harmonic_map(task.along, params, {up: ups, across: acrosses}, progress)
        corrects = across in STRENGTHS or up in STRENGTHS
        provenance = self.provenance(params, rows, unseen_labels=corrects)
        return HeatMap(across, acrosses, up, ups, harmonic, params, rows, provenance)

    def any_shot(
        self, params: Params = DEFAULTS, rows: Rows = "test", progress: Progress = no_progress
    ) -> Curve:
        """The scores as each unseen class gets 0, 1, 2… labelled examples, up to 10.

        The examples come from the scored rows, and are left out of scoring at every count. The
        result is not strictly zero-shot.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.
        progress : callable, optional
            Told the share done, from 0 to 1. It may raise to stop the work.

        Returns
        -------
        Curve
            Its `.values` are the numbers of examples.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> curve = explorer.any_shot()
        >>> curve.results[-1].unseen > curve.results[0].unseen
        True
        """
        results = shots_curve(self.task(rows), params, progress)
        name, counts = "Labelled examples of each unseen class", tuple(range(len(results)))
        provenance = self.provenance(params, rows, unseen_labels=True)
        return Curve(name, counts, tuple(results), np.nan, rows, provenance)

    def confusion(self, params: Params = DEFAULTS, rows: Rows = "test") -> Confusion:
        """Where the predictions go: by group, by class and by pair of classes.

        Parameters
        ----------
        params : Params
            The setting.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        Confusion
            With `.groups()` and `.classes()`, and each row's `.ids`, `.labels` and `.predicted`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.confusion().groups()["Right"].round().to_dict()
        {'seen': 88.0, 'unseen': 54.0}
        """
        return confusion_of(self._ready(params, rows), params, rows, self.provenance(params, rows))

    def meta_class(
        self, params: Params, name: Any, *, all_rows: bool = False, rows: Rows = "test"
    ) -> MetaClass:
        """What a class's meta-class is built from, and its picture in a plane.

        Parameters
        ----------
        params : Params
            The setting.
        name : str
            A class. Letter case and spacing need not match.
        all_rows : bool
            Whether the plane is that of all training rows, and not of the classes shown.
        rows : {"test", "validation"}
            Where an unseen class's examples come from. With "validation" it is the model of the
            first fold, in which some seen classes act as unseen, and no test row is read.

        Returns
        -------
        MetaClass
            Its table holds the sources of the meta-class's mean. `figures.contours` draws it.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("animals"))
        >>> explorer.meta_class(Params(), "blue whale").to_frame()["source"].tolist()
        ['humpback whale', 'killer whale', '(global prior)']
        """
        task = self.task(rows)
        fold, provenance = task.folds[0], self.provenance(params)
        target = _position(fold.data, name)
        return meta_class_of(fold, task.nearest_valid(params), target, all_rows, provenance, rows)

    def deciding_attributes(self, params: Params, name: Any) -> pd.DataFrame:
        """The attributes that chose a class's members over the next nearest seen classes.

        Parameters
        ----------
        params : Params
            The setting.
        name : str
            A class. Letter case and spacing need not match.

        Returns
        -------
        DataFrame
            One row an attribute, most telling first: its value in the class, its means in the
            members and the runners-up, and its `pull` toward the members.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("animals"))
        >>> explorer.deciding_attributes(Params(), "blue whale").columns.tolist()
        ['attribute', 'class', 'members', 'runners-up', 'pull']
        """
        target = _position(self.data, name)
        members = self._test.meta_classes(params).members[target].tolist()
        neighbors = self._test.fit(params).statistics.neighbors
        nearest = neighbors.nearest(np.array([target]), 2 * len(members) + 1)[0].tolist()
        runners_up = [c for c in nearest if c != target and c not in members][: len(members)]
        return deciding_attributes(self.data, target, members, runners_up)

    def lookalikes(self, count: int = 8) -> pd.DataFrame:
        """The pairs of classes that the attributes tell apart least well.

        Parameters
        ----------
        count : int
            The most pairs to give.

        Returns
        -------
        DataFrame
            One row an unseen class and its nearest class, closest first.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.lookalikes()[["unseen class", "nearest"]].to_numpy().tolist()
        [['3', '9'], ['6', '5']]
        """
        return lookalikes(self.data, count)

    def explain(self, params: Params, row: int, *, fold: int | None = None) -> Explanation:
        """Why one row gets its class.

        Parameters
        ----------
        params : Params
            The setting.
        row : int
            The row's position in `data.features`.
        fold : int, optional
            The fold of the validation task whose model classifies it, from 0. By default it is the
            model of all training rows.

        Returns
        -------
        Explanation
            The top classes' scores in parts, and the `.margin` by which the winner won.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explanation = explorer.explain(Params(), explorer.data.test_rows[0])
        >>> explanation.to_frame().columns.tolist()
        ['class', 'volume', 'distance', 'correction', 'total']
        """
        task = self.task("test" if fold is None else "validation")
        provenance = self.provenance(params)
        return explain(task.folds[fold or 0], task.nearest_valid(params), row, provenance)

    def correction(self, params: Params = DEFAULTS, rows: Rows = "test") -> CorrectionStudy:
        """The prior correction of a setting's scores, at any α and β or at searched ones.

        It is cross-fitted on the rows' labels, so it is not strictly zero-shot.

        Parameters
        ----------
        params : Params
            The setting. Its temperature and target prior are used, and its α and β are not.
        rows : {"test", "validation"}
            The rows to score. Validation holds no test row, and its scores are means over folds.

        Returns
        -------
        CorrectionStudy
            With `.at(alpha, beta)` and `.search()`.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> explorer.correction().at(1, 0).result == explorer.evaluate(Params(alpha=1))
        True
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
        """Search for the setting with the best H on validation.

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
        scheduler : str, optional
            The address of a Dask scheduler to run on.
        progress : callable, optional
            Told the share done, from 0 to 1. It may raise to stop the work.
        into : Search, optional
            A record to fill, which keeps the trials made before `progress` or Ctrl-C stops the
            work.

        Returns
        -------
        Search
            `.params` and `.n_components` are the choice, and `.to_frame()` lists every trial.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("animals"))
        >>> search = explorer.tune(Params(covariance_type="tied"))
        >>> search.finished, search.params.covariance_type
        (True, 'tied')
        >>> result = explorer.evaluate(search.params)  # on the test rows, once
        >>> model = explorer.fit(search.params)
        """
        from .scale import ClusterValidation, runner_at  # It is slow to import.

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
        """The stored result of a search, without running one.

        Parameters
        ----------
        base : Params
            Chooses the family, the ablation, the tie rule and b0. Its other fields play no part.
        **switches : bool
            `prototypes`, `extended`, `transductive` or `search_pca`, as for `tune`.

        Returns
        -------
        Search or None
            None unless that search has finished before.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> search = explorer.tune(Params(ablation="v1"))
        >>> explorer.stored_search(Params(ablation="v1")).params == search.params
        True
        """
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
        progress : callable, optional
            Told the share done, from 0 to 1. It may raise to stop the work.
        on_row : callable, optional
            Given each row as it finishes.
        into : Comparison, optional
            A record to fill, which keeps the rows finished before `progress` or Ctrl-C stops the
            work.

        Returns
        -------
        Comparison
            With `.rows`, `.to_frame()`, `.by_split()` and `.finished`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> comparison = explorer.compare(["v1", "eszsl"])
        >>> comparison.finished, len(comparison.rows)
        (True, 2)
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
        params : Params
            The setting.
        with_correction : bool
            Keep α and β, refitted on all test rows. Otherwise they are dropped.
        all_rows : bool
            Train on the test rows too.
        origin : str, optional
            Where the setting came from, such as "validation" or "test" for one chosen there by
            hand. A setting that `tune` chose here is known as such.

        Returns
        -------
        BZSLClassifier
            Fitted, and ready for `predict` and `save`.

        Examples
        --------
        >>> from bzsl_core import Explorer, Params, load_dataset
        >>> explorer = Explorer(load_dataset("digits"))
        >>> model = explorer.fit(Params(s=1))
        >>> model.predict_proba(explorer.data.X_test[:3]).shape
        (3, 10)
        """
        from .estimator import BZSLClassifier  # It brings scikit-learn, which is slow to import.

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
        """The validation task. It is made on first use, since two seen classes allow none."""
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


def _position(data: Dataset, name: Any) -> int:
    """A class's position, by its name."""
    names = data.class_names
    position = int(positions([str(name)], names)[0])
    if position < 0:
        raise InputError(f"There is no class {name!r}.{suggestion(str(name), names)}")
    return position
