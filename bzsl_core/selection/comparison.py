"""Models side by side, each tuned on validation and then scored once on the test rows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..calibration import SEED, Corrected, CorrectionStudy
from ..data.dataset import Dataset, with_attributes
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import NOT_ZERO_SHOT, ZERO_SHOT, Provenance
from ..families.registry import describe, is_transductive
from ..metrics import LEVEL, Intervals, Predictions, Result, by_letter
from ..params import DEFAULTS, PARAMETERS, Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Components, Ints, Progress
from .candidates import EXTENDED, LOGISTIC, Candidate
from .class_splits import class_splits
from .methods import Method, MethodError, MethodSearch, in_words
from .plan import Plan, Trial
from .store import tune_once
from .supplied import matched

_UNKNOWN = (math.nan, math.nan)
_STACKED = "γ = {:.3g} added to the unseen classes' scores"


@dataclass(frozen=True, eq=False)
class ClassSplit:
    """One division of the classes into seen and unseen, with its test rows' true classes."""

    labels: Ints  # (N,)
    seen: Bools  # (C,)
    unseen_names: tuple[str, ...]
    groups: Ints | None = None  # (N,)

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """That of a data set's test rows."""
        groups = None if data.groups is None else data.groups[data.test_rows]
        unseen = sorted(compress(data.class_names, ~data.seen))
        return cls(data.test_labels, data.seen, tuple(unseen), groups)

    def predictions(self, right: Bools) -> Predictions:
        """Answers that are right where (N,) `right` says, which is all that a score depends on."""
        return Predictions.of(self.labels, np.where(right, self.labels, -1), self.seen, self.groups)


@dataclass(frozen=True, eq=False)
class Row:
    """One model's scores on one split of the classes, in percent."""

    name: str  # short, as `Explorer.compare` takes it
    label: str  # for a table
    result: Result  # on the test rows
    intervals: Intervals  # the bootstrap's; empty if there are no test rows
    settings: str  # what the search chose, in a line
    right: Bools = field(repr=False)  # (N,) whether each test row got its class
    unseen_only: float = math.nan  # U when seen classes do not compete; NaN for corrected scores
    validation_h: float = math.nan  # of the choice; NaN for supplied scores
    params: Params | None = field(default=None, repr=False)  # if `evaluate` can repeat the choice
    n_components: Components = "auto"  # the PCA dimension that was asked of it
    dimension: int | None = None  # D, the number of dimensions that it kept, if that is known
    against: str | None = None  # for an ablation, the short name of the whole model
    is_supplied: bool = False  # whether these are another model's scores
    is_corrected: bool = False  # whether their prior was corrected
    error: str = ""  # why a method has no scores, if it failed
    split: int = 0  # its place in `Comparison.splits`

    @property
    def marks(self) -> tuple[str, ...]:
        """The short warnings that a reader needs before comparing this row with another."""
        applies = {
            "Failed": self.error,
            "Supplied scores": self.is_supplied,
            "Not strictly zero-shot": self.is_corrected,
            "Transductive": self.params and is_transductive(self.params),
        }
        return tuple(mark for mark, is_so in applies.items() if is_so)


@dataclass(repr=False, eq=False)
class Comparison(Record):
    """The scores of several models on the same rows, as `Explorer.compare` returns them.

    It grows as it runs, so a stopped one has the rows that were done. On the data set's own split,
    an interval is the bootstrap's, and covers the luck of the test rows. On redrawn splits, scores
    are means, and an interval is Student's t over the splits: it covers the luck of the draw of
    classes, within this data set.
    """

    rows: list[Row] = field(default_factory=list)  # one for each model on each split
    splits: list[ClassSplit] = field(default_factory=list)  # the data set's own, or redrawn ones
    n_models: int = 0  # the number of rows that each split is to have
    data: str = ""  # a sentence on the data set and its options
    data_marks: tuple[str, ...] = ()  # those of any result on that data, such as "Simulated data"
    redrawn: bool = False  # whether the splits were drawn afresh
    seen_only: bool = False  # whether that was from the training rows alone
    seed: int = 0  # of those draws
    ties: str = DEFAULTS.ties  # the tie rule of every model that has meta-classes
    _paired: dict[tuple[Row, Row], tuple[float, float]] = field(default_factory=dict, init=False)

    @property
    def finished(self) -> bool:
        """Whether every model has been scored on every split."""
        return 0 < len(self.rows) == self.n_models * len(self.splits)

    @property
    def by_model(self) -> dict[str, list[Row]]:
        """Each model's rows, by its short name, on the splits that all the models have."""
        n_whole = max(1, len(self.rows) // max(1, self.n_models))
        models: dict[str, list[Row]] = {}
        for row in self.rows:
            if row.split < n_whole:
                models.setdefault(row.name, []).append(row)
        return models

    @property
    def errors(self) -> list[str]:
        """A message for each method that failed. Its scores are NaN."""
        return list(dict.fromkeys(row.error for row in self.rows if row.error))

    @property
    def marks(self) -> tuple[str, ...]:
        """The short warnings that hold for the table as a whole."""
        applies = {
            "Stopped early": not self.finished,
            "A method failed": bool(self.errors),
            **dict.fromkeys(self.data_marks, True),
            "Corrected rows are not strictly zero-shot": any(row.is_corrected for row in self.rows),
        }
        return tuple(mark for mark, is_so in applies.items() if is_so)

    @property
    def conditions(self) -> str:
        """Sentences on all that was fixed before tuning: the data, PCA and the tie rule."""
        tuned = [rows for rows in self.by_model.values() if not rows[0].is_supplied]
        if not tuned:
            return self.data
        asked = [rows[0].n_components for rows in tuned if rows[0].n_components != "auto"]
        fixed = f"PCA = {(asked[0] or 'none') if asked else 'auto'}"
        if self.ties != DEFAULTS.ties:
            fixed += f", {PARAMETERS['ties'].symbol} = {self.ties}"
        return " ".join(filter(None, [self.data, f"{fixed}.", _dimensions_kept(tuned)]))

    @property
    def provenance(self) -> str:
        """A paragraph for a caption: the conditions, the rows scored, and what is not zero-shot."""
        sentences = [self.conditions, self._scored_on(), *self.errors]
        if not self.finished:
            planned = self.n_models * len(self.splits)
            sentences.insert(0, f"Stopped early, after {len(self.rows)} of {planned} rows.")
        for row, *_ in self.by_model.values():
            if row.is_corrected:
                sentences.append(f"{row.label}: {row.settings}. {NOT_ZERO_SHOT}")
            elif row.is_supplied:
                sentences.append(f"{row.label}: supplied scores, of whose making nothing is known.")
            elif "Transductive" in row.marks:
                sentences.append(f"{row.label} adapted to the test rows, without their labels.")
        return " ".join(sentences)

    def to_frame(self, against: str | None = None) -> pd.DataFrame:
        """The comparison as a table, with one row a model.

        It has the scores and settings, then intervals as `X low` and `X high`. `H gain` is paired
        by test row, or by split. `D` is the number of dimensions kept.

        Parameters
        ----------
        against : str, optional
            The short name of the model that gains are measured from. By default that is the first
            model, and for an ablation the extended search.
        """
        models = self.by_model
        if against is not None and against not in models:
            raise InputError(
                f"This comparison has no {against!r}. Use one of: {', '.join(models)}."
            )
        table = []
        for rows in models.values():
            own = rows[0].against if rows[0].against in models else None
            others = models[against or own or next(iter(models))]
            table.append(self._scores(rows) | self._gain(rows, others))
            marks = ", ".join(dict.fromkeys(mark for row in rows for mark in row.marks))
            table[-1] |= {"Marks": marks, "Name": rows[0].name, "D": _dimension_of(rows)}
        return pd.DataFrame(table)

    def by_split(self) -> pd.DataFrame:
        """One row for each model on each split: its scores, settings and unseen classes."""
        return pd.DataFrame(
            {"Split": row.split + 1, "Model": row.label, **_numbers(row), "Settings": row.settings}
            | {"Unseen classes": ", ".join(self.splits[row.split].unseen_names), "Name": row.name}
            | {"D": _dimension_of([row])}
            for row in self.rows
        )

    def joined(self, other: "Comparison") -> Self:
        """This comparison with the rows of another, which was made on the same test rows."""
        both = replace(self, rows=self.rows + other.rows, n_models=self.n_models + other.n_models)
        both._paired = self._paired
        return both

    def _headline(self) -> str:
        rows = f"{len(self.splits)} redrawn splits" if self.redrawn else "the test rows"
        marks = f" [{'; '.join(self.marks)}]" if self.marks else ""
        return f"{len(self.by_model)} models on {rows}{marks}" + "".join(
            f"\n{error}" for error in self.errors
        )

    def _summary(self) -> pd.DataFrame:
        return self.to_frame().filter(["Model", "U", "S", "H", "A", "H gain", "D", "Marks"])

    def _scored_on(self) -> str:
        """Sentences on the rows behind the scores, and on the labels that were used."""
        if self.rows and all(row.is_supplied for row in self.rows):
            return "Test scores."
        if any(row.is_supplied for row in self.rows):
            return (
                "Test scores. Each model that is not supplied was tuned on validation, and fitted "
                "with no labels of unseen classes."
            )
        if not self.redrawn:
            return f"Test scores; each row tuned on validation. {ZERO_SHOT}"
        count = max(map(len, self.by_model.values()), default=0)
        draws = "One draw" if count == 1 else f"Means over {count} draws"
        source = "the seen classes' training rows alone" if self.seen_only else "all labelled rows"
        return (
            f"{draws} of the unseen classes (seed {self.seed}), from {source}; each model tuned "
            f"on validation inside each draw. {ZERO_SHOT}"
        )

    def _scores(self, rows: Sequence[Row]) -> dict[str, Any]:
        """A model's cells, up to its intervals."""
        numbers = pd.DataFrame(map(_numbers, rows))
        cells = {"Model": rows[0].label, **numbers.mean(skipna=False).to_dict()}
        cells["Settings"] = "tuned in each split" if len(rows) > 1 else rows[0].settings
        for letter in "USH":
            ends = rows[0].intervals.get(letter, _UNKNOWN)
            if self.redrawn:
                ends = _interval_of_mean(numbers[letter].tolist(), lowest=0)
            cells[f"{letter} low"], cells[f"{letter} high"] = ends
        if self.redrawn:
            cells |= {"H sd": numbers["H"].std(skipna=False), "Splits": len(rows)}
        return cells

    def _gain(self, rows: Sequence[Row], others: Sequence[Row]) -> dict[str, Any]:
        """A model's paired difference in H from another. From itself, there is none."""
        pairs = zip(rows, others, strict=True)
        gains = [row.result.harmonic - other.result.harmonic for row, other in pairs]
        if rows is others:
            gains, ends = [math.nan], _UNKNOWN
        elif self.redrawn:
            ends = _interval_of_mean(gains, lowest=-100)
        else:
            ends = self._paired_by_row(rows[0], others[0])
        cells = {"H gain": float(np.mean(gains)), "H gain low": ends[0], "H gain high": ends[1]}
        return cells | {"Gain over": "" if rows is others else others[0].label}

    def _paired_by_row(self, row: Row, other: Row) -> tuple[float, float]:
        """The bootstrap interval of a difference in H. It is kept, as a table needs many."""
        if not (row.intervals and other.intervals):
            return _UNKNOWN
        if (row, other) not in self._paired:
            after, before = (self.splits[0].predictions(each.right) for each in (row, other))
            self._paired[row, other] = after.change_from(before)["H"]
        return self._paired[row, other]


def _numbers(row: Row) -> dict[str, float]:
    others = {"Unseen only": row.unseen_only, "Validation H": row.validation_h}
    return by_letter(row.result) | others


def _dimension_of(rows: Sequence[Row]) -> str:
    """A model's D, as a range if it differs between splits, or "" if it is not known."""
    kept = [row.dimension for row in rows if row.dimension]
    if not kept:
        return ""
    return str(kept[0]) if min(kept) == max(kept) else f"{min(kept)} to {max(kept)}"


def _dimensions_kept(models: Sequence[Sequence[Row]]) -> str:
    """A sentence that gives each model's D, naming only the models that differ from the most."""
    labels: dict[str, list[str]] = {}
    for rows in models:
        labels.setdefault(_dimension_of(rows), []).append(rows[0].label)
    usual = max(labels, key=lambda kept: len(labels[kept]))
    others = [f"{kept} for {', '.join(labels[kept])}" for kept in labels if kept != usual]
    exceptions = f" ({'; '.join(others)})" if others else ""
    return f"Dimensions kept: D = {usual}{exceptions}." if usual else ""


def _interval_of_mean(values: Sequence[float], lowest: float) -> tuple[float, float]:
    """mean ± t·sd/√n, with Student's t on n − 1 degrees of freedom. One value gives none.

    With few values t reaches past what the mean can be, so the ends are cut at `lowest` and 100.
    """
    if len(values) < 2:
        return _UNKNOWN
    error = np.std(values, ddof=1) / math.sqrt(len(values))
    reach = stdtrit(len(values) - 1, 0.5 + LEVEL / 200) * error
    low, high = np.clip(np.mean(values) + np.array([-reach, reach]), lowest, 100).tolist()
    return low, high


@dataclass(frozen=True)
class ComparisonRun:
    """What to compare, and on which splits. `Explorer.compare` describes each field."""

    candidates: Sequence[Candidate]
    supplied: Mapping[str, Any] = field(default_factory=dict)
    splits: int | None = None
    seen_only: bool = False
    seed: int = 0
    prior_correction: bool = False
    methods: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.candidates and not self.supplied:
            raise InputError("There is nothing to compare. Choose at least one model.")
        if self.prior_correction and not self.supplied:
            raise InputError(
                "The prior correction of a comparison is for supplied scores. Give a file of "
                "scores, or leave it out."
            )
        if self.supplied and self.redraws:
            raise InputError(
                "Supplied scores belong to the data set's own test rows, so they cannot be "
                "compared on redrawn splits. Leave out one or the other."
            )

    @property
    def redraws(self) -> bool:
        """Whether the unseen classes are drawn afresh."""
        return self.splits is not None or self.seen_only

    def run(
        self,
        data: Dataset,
        into: Comparison,
        caches: Caches,
        progress: Progress,
        on_row: Callable[[Row], None] | None,
    ) -> Comparison:
        """Fill a comparison in, row by row. Bad input is refused before any search starts."""
        supplied, methods = list(self._supplied_rows(data)), self._methods()
        splits = [data]
        if self.redraws:
            count = 1 if self.splits is None else self.splits
            splits = class_splits(data, count, self.seen_only, self.seed)
        into.rows, into.splits = [], list(map(ClassSplit.of, splits))
        into.n_models = len(self.candidates) + len(supplied)
        provenance = Provenance.of(data, DEFAULTS)
        into.data, into.data_marks = provenance.data, provenance.marks
        into.redrawn, into.seen_only, into.seed = self.redraws, self.seen_only, self.seed
        into.ties = next((each.plan.base.ties for each in self.candidates if each.plan), into.ties)

        def overall(share: float) -> None:
            progress((len(into.rows) + share) / (into.n_models * len(splits)))

        def deliver(row: Row) -> None:
            """Keep the row before anybody is told, since they may stop the work."""
            into.rows.append(row)
            if on_row:
                on_row(row)
            overall(0)

        for number, split in enumerate(splits):
            searches = {name: MethodSearch(method, split) for name, method in methods.items()}
            for candidate in self.candidates:
                if candidate.plan:
                    row = _tuned_row(split, candidate, candidate.plan, caches, overall)
                else:
                    row = _method_row(split, candidate, searches[candidate.method], overall)
                deliver(replace(row, split=number))
        for row in supplied:
            deliver(row)
        return into

    def _methods(self) -> dict[str, Method]:
        """The methods behind the candidates that have no plan: the caller's, or baselines."""
        names = dict.fromkeys(each.method for each in self.candidates if each.method)
        if not names:
            return {}
        from .baselines import BASELINES  # scikit-learn is slow to import.

        given = BASELINES | dict(self.methods)
        return {name: Method.of(name, given[name]) for name in names}

    def _supplied_rows(self, data: Dataset) -> Iterator[Row]:
        """A row for each supplied model, followed by its corrected row if that was asked for."""
        for name, given in self.supplied.items():
            try:
                scored, order, by = matched(data, given)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            if not isinstance(given, Corrected):
                right, label = scored.decide() == scored.labels, f"{name} (supplied)"
                known = {"unseen_only": scored.unseen_only, "is_supplied": True}
                yield _row(data, f"supplied-{name}", label, right[order], by, **known)
                given = self.prior_correction and CorrectionStudy.fit([scored]).search()
            if given:
                right = given.after.folds[0].predicted == scored.labels
                names = f"corrected-{name}", f"{name} (supplied, corrected)"
                how = f"{given.describe()}; cross-fitted on two folds, seed {SEED}"
                yield _row(data, *names, right[order], how, is_supplied=True, is_corrected=True)


def _tuned_row(
    data: Dataset, model: Candidate, plan: Plan, caches: Caches, progress: Progress
) -> Row:
    """Tune a model on one split's validation task, and score its choice on the test rows."""
    variant = with_attributes(data, model.attributes) if model.attributes else data
    best = tune_once(variant, plan, caches, progress).best
    evaluator, params = Evaluator(variant, best.n_components, caches), best.params
    right = evaluator.predict(params) == data.test_labels
    return replace(
        _row(data, model.name, model.label, right, _settings(best, plan)),
        unseen_only=evaluator.unseen_only(params),
        validation_h=best.result.harmonic,
        params=None if model.attributes else params,
        n_components=best.n_components,
        dimension=evaluator.fit(params).statistics.dimension,
        against=EXTENDED if model.is_ablation else None,
    )


def _method_row(data: Dataset, model: Candidate, search: MethodSearch, progress: Progress) -> Row:
    """Tune a method, and score its choice on the test rows. If it fails, the row says why."""
    try:
        setting, gamma, validation_h, scored = search.best(model.stacking, progress)
    except MethodError as error:
        row = _row(data, model.name, model.label, np.zeros(len(data.test_rows), bool), "failed")
        return replace(row, result=Result(*_UNKNOWN, *_UNKNOWN), intervals={}, error=str(error))
    settings = ", ".join(filter(None, [in_words(setting), _STACKED.format(gamma) if gamma else ""]))
    right = scored.decide(-gamma * data.seen) == data.test_labels
    return replace(
        _row(data, model.name, model.label, right, settings or "none"),
        unseen_only=math.nan if model.name == LOGISTIC else scored.unseen_only,
        validation_h=validation_h,
        dimension=data.features.shape[1],
    )


def _settings(best: Trial, plan: Plan) -> str:
    """What a search chose, in a line. Stacking's γ is in units of the scores, so it says so."""
    params = best.params
    parts = [f"{params.covariance_type} covariance"] if plan.extended else []
    if plan.stacking and params.unseen_bias:
        parts += [describe(params.replace(unseen_bias=0)), _STACKED.format(params.unseen_bias)]
    else:
        parts.append(describe(params))
    if best.n_components != "auto":
        parts.append(f"PCA = {best.n_components or 'none'}")
    return ", ".join(filter(None, parts)) or "none"


def _row(data: Dataset, name: str, label: str, right: Bools, settings: str, **more: Any) -> Row:
    """The row of a model that is right on the test rows that (N,) `right` marks."""
    predictions = ClassSplit.of(data).predictions(right)
    intervals = predictions.intervals() if len(right) else {}
    return Row(name, label, predictions.result, intervals, settings, right, **more)
