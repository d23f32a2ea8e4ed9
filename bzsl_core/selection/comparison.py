"""Models side by side, each tuned on validation and then scored once on the test rows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..data.dataset import Dataset, with_attributes
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import ZERO_SHOT, describe_data
from ..families.registry import describe, is_transductive
from ..metrics.predictions import LEVEL, Intervals, Predictions
from ..metrics.scores import Result, by_letter, unseen_only_accuracy
from ..params.fields import Params
from ..support.errors import InputError
from ..support.types import Bools, Components, Floats, Ints, Progress
from .candidates import EXTENDED, Candidate
from .class_splits import class_splits
from .plan import Plan, Trial
from .store import SearchStore
from .supplied import matched

_UNKNOWN = (math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class ClassSplit:
    """The rows that models are scored on."""

    labels: Ints  # (N,)
    seen: Bools  # (C,)
    unseen_names: tuple[str, ...]

    def predictions(self, right: Bools) -> Predictions:
        """Answers that are right where (N,) `right` says, which is all that a score depends on."""
        return Predictions.of(self.labels, np.where(right, self.labels, -1), self.seen)


@dataclass(frozen=True, eq=False, kw_only=True)
class Row:
    """One model on one split: tuned on its validation task, then scored once on its test rows."""

    name: str  # the model's short name
    label: str
    result: Result
    intervals: Intervals  # of U, S and H, by the bootstrap; empty if there are no test rows
    unseen_only: float
    validation_h: float
    settings: str
    right: Bools = field(repr=False)  # (N,) whether each test row got its class
    params: Params | None = None  # None for supplied scores, and for other side information
    n_components: Components = "auto"
    against: str | None = None  # for an ablation, the model that it is a part of
    is_supplied: bool = False  # whether these are somebody else's scores
    split: int = 0  # its place in `Comparison.splits`

    @property
    def marks(self) -> tuple[str, ...]:
        """What a reader must know before comparing this row with another."""
        if self.is_supplied:
            return ("Supplied scores",)
        return ("Transductive",) if self.params and is_transductive(self.params) else ()


@dataclass(repr=False, eq=False)
class Comparison:
    """Models side by side. It grows as it runs, so a stopped one has the rows that were done.

    On the data set's own split, an interval is the bootstrap's, and covers the luck of the test
    rows. On redrawn splits, scores are means, and an interval is Student's t over the splits: it
    covers the luck of the draw of classes, within this data set.
    """

    rows: list[Row] = field(default_factory=list)
    splits: list[ClassSplit] = field(default_factory=list)
    n_models: int = 0  # the rows that each split is to have
    data: str = ""  # from `describe_data`
    simulated: bool = False
    redrawn: bool = False  # whether the splits were drawn, and are not the data set's own
    seen_only: bool = False  # whether they were drawn from the training rows alone
    seed: int = 0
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
    def marks(self) -> tuple[str, ...]:
        """What a reader must know about the table as a whole."""
        applies = {"Stopped early": not self.finished, "Simulated data": self.simulated}
        return tuple(mark for mark, is_so in applies.items() if is_so)

    @property
    def provenance(self) -> str:
        """A paragraph for a caption: the data, the rows scored, and whatever is not zero-shot."""
        sentences = [self.data, self._scored_on(), ZERO_SHOT]
        if not self.finished:
            planned = self.n_models * len(self.splits)
            sentences.insert(0, f"Stopped early, after {len(self.rows)} of {planned} rows.")
        for row, *_ in self.by_model.values():
            if row.is_supplied:
                sentences.append(f"{row.label}: supplied scores, of whose making nothing is known.")
            elif row.marks:
                sentences.append(f"{row.label} adapted to the test rows, without their labels.")
        return " ".join(sentences)

    def to_frame(self, against: str | None = None) -> pd.DataFrame:
        """One row a model: its scores and settings, then intervals as `X low` and `X high`.

        `H gain` is its H less that of the model `against`, paired by row or by split. That is the
        first model by default, and the extended search for its ablations.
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
            table[-1] |= {"Marks": ", ".join(rows[0].marks), "Name": rows[0].name}
        return pd.DataFrame(table)

    def by_split(self) -> pd.DataFrame:
        """One row for each model on each split, with the classes that were unseen there."""
        return pd.DataFrame(
            {"Split": row.split + 1, "Model": row.label, **_numbers(row), "Settings": row.settings}
            | {"Unseen classes": ", ".join(self.splits[row.split].unseen_names), "Name": row.name}
            for row in self.rows
        )

    def joined(self, other: "Comparison") -> Self:
        """This comparison with the rows of another, which was made on the same test rows."""
        both = replace(self, rows=self.rows + other.rows, n_models=self.n_models + other.n_models)
        both._paired = self._paired
        return both

    def __repr__(self) -> str:
        """The size of the comparison, without its rows."""
        return f"Comparison({len(self.rows)} rows, finished={self.finished})"

    def _scored_on(self) -> str:
        """A sentence on the rows behind the scores."""
        if not self.redrawn:
            return "Test scores; each row tuned on validation."
        count = max(map(len, self.by_model.values()), default=0)
        draws = "One draw" if count == 1 else f"Means over {count} draws"
        source = "the seen classes' training rows alone" if self.seen_only else "all labelled rows"
        return (
            f"{draws} of the unseen classes (seed {self.seed}), from {source}; each model tuned "
            "on validation inside each draw."
        )

    def _scores(self, rows: Sequence[Row]) -> dict[str, Any]:
        """A model's cells, up to its intervals."""
        numbers = pd.DataFrame(map(_numbers, rows))
        cells = {"Model": rows[0].label, **numbers.mean().to_dict()}
        cells["Settings"] = "tuned in each split" if len(rows) > 1 else rows[0].settings
        for letter in "USH":
            ends = rows[0].intervals.get(letter, _UNKNOWN)
            if self.redrawn:
                # With few splits, t reaches past what a percentage can be.
                low, high = np.clip(_interval_of_mean(numbers[letter].tolist()), 0, 100)
                ends = float(low), float(high)
            cells[f"{letter} low"], cells[f"{letter} high"] = ends
        if self.redrawn:
            cells |= {"H sd": numbers["H"].std(), "Splits": len(rows)}
        return cells

    def _gain(self, rows: Sequence[Row], others: Sequence[Row]) -> dict[str, Any]:
        """A model's paired difference in H from another. From itself, there is none."""
        pairs = zip(rows, others, strict=True)
        gains = [row.result.harmonic - other.result.harmonic for row, other in pairs]
        if rows is others:
            gains, ends = [math.nan], _UNKNOWN
        elif self.redrawn:
            ends = _interval_of_mean(gains)
        else:
            ends = self._paired_by_row(rows[0], others[0])
        cells = {"H gain": float(np.mean(gains)), "H gain low": ends[0], "H gain high": ends[1]}
        return cells | {"Gain over": "" if rows is others else others[0].label}

    def _paired_by_row(self, row: Row, other: Row) -> tuple[float, float]:
        """The bootstrap interval of a difference in H. It is kept, as a table needs many."""
        if not row.intervals:
            return _UNKNOWN
        if (row, other) not in self._paired:
            after, before = (self.splits[0].predictions(each.right) for each in (row, other))
            self._paired[row, other] = after.change_from(before)["H"]
        return self._paired[row, other]


def _numbers(row: Row) -> dict[str, float]:
    """A row's scores, by their columns' names."""
    others = {"Unseen only": row.unseen_only, "Validation H": row.validation_h}
    return by_letter(row.result) | others


def _interval_of_mean(values: Sequence[float]) -> tuple[float, float]:
    """mean ± t·sd/√n, with Student's t on n − 1 degrees of freedom. One value gives none."""
    if len(values) < 2:
        return _UNKNOWN
    error = np.std(values, ddof=1) / math.sqrt(len(values))
    reach = float(stdtrit(len(values) - 1, 0.5 + LEVEL / 200) * error)
    return float(np.mean(values)) - reach, float(np.mean(values)) + reach


@dataclass(frozen=True)
class ComparisonRun:
    """What to compare, and on which splits. `Explorer.compare` describes each field."""

    candidates: Sequence[Candidate]
    supplied: Mapping[str, Any] = field(default_factory=dict)
    splits: int | None = None
    seen_only: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        """Refuse what cannot be compared."""
        if not self.candidates and not self.supplied:
            raise InputError("There is nothing to compare. Choose at least one model.")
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
        supplied = [_supplied_row(data, name, scores) for name, scores in self.supplied.items()]
        splits = [data]
        if self.redraws:
            count = 1 if self.splits is None else self.splits
            splits = class_splits(data, count, self.seen_only, self.seed)
        into.rows, into.splits = [], list(map(_scored_rows, splits))
        into.n_models = len(self.candidates) + len(supplied)
        into.data, into.simulated = describe_data(data), data.simulated
        into.redrawn, into.seen_only, into.seed = self.redraws, self.seen_only, self.seed

        def overall(share: float) -> None:
            """The progress of the row in hand, as a share of all the rows."""
            progress((len(into.rows) + share) / (into.n_models * len(splits)))

        def deliver(row: Row) -> None:
            """Keep the row before anybody is told, since they may stop the work."""
            into.rows.append(row)
            if on_row:
                on_row(row)
            overall(0)

        for number, split in enumerate(splits):
            for row in _tuned_rows(split, self.candidates, caches, overall):
                deliver(replace(row, split=number))
        for row in supplied:
            deliver(row)
        return into


def _tuned_rows(
    data: Dataset, models: Sequence[Candidate], caches: Caches, progress: Progress
) -> Iterator[Row]:
    """Tune and score models on one split, one at a time. `progress` is that of each in turn."""
    for model in models:
        variant = with_attributes(data, model.attributes) if model.attributes else data
        best = SearchStore().tuned(variant, model.plan, caches, progress).best
        evaluator = Evaluator(variant, best.n_components, caches)
        yield Row(
            name=model.name,
            label=model.label,
            validation_h=best.result.harmonic,
            settings=_settings(best, model.plan),
            params=None if model.attributes else best.params,
            n_components=best.n_components,
            against=EXTENDED if model.is_ablation else None,
            **_scored(data, evaluator.scores(best.params), evaluator.predict(best.params)),
        )


def _settings(best: Trial, plan: Plan) -> str:
    """What a search chose, in a line. Stacking's γ is in units of the scores, so it says so."""
    params = best.params
    parts = [f"{params.covariance_type} covariance"] if plan.extended else []
    if plan.stacking and params.unseen_bias:
        parts.append(describe(params.replace(unseen_bias=0)))
        parts.append(f"γ = {params.unseen_bias:.3g} added to the unseen classes' scores")
    else:
        parts.append(describe(params))
    if best.n_components != "auto":
        parts.append(f"PCA = {best.n_components or 'none'}")
    return ", ".join(filter(None, parts)) or "none"


def _supplied_row(data: Dataset, name: str, scores: Any) -> Row:
    """The row of somebody else's scores for the test rows."""
    try:
        found = matched(data, scores)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return Row(
        name=f"supplied-{name}",
        label=f"{name} (supplied)",
        validation_h=math.nan,
        settings=found.by,
        is_supplied=True,
        **_scored(data, found.scores, found.scores.argmax(axis=1)),
    )


def _scored(data: Dataset, scores: Floats, predicted: Ints) -> dict[str, Any]:
    """The fields of a Row that follow from (N, C) scores and (N,) answers on the test rows."""
    labels = data.test_labels
    predictions = Predictions.of(labels, predicted, data.seen)
    return {
        "result": predictions.result,
        "intervals": predictions.intervals() if len(labels) else {},
        "unseen_only": unseen_only_accuracy(scores, labels, data.seen),
        "right": predicted == labels,
    }


def _scored_rows(data: Dataset) -> ClassSplit:
    """What a comparison keeps of a split."""
    return ClassSplit(data.test_labels, data.seen, tuple(compress(data.class_names, ~data.seen)))


Contest = ComparisonRun  # MOVED: bzsl_core.selection.comparison.ComparisonRun
