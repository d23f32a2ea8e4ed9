"""Every model side by side, each tuned on validation and then scored once on the test rows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from ..data.dataset import Dataset, with_attributes
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import describe_data
from ..families.registry import describe
from ..metrics.predictions import Predictions
from ..metrics.scores import unseen_only_accuracy
from ..support.errors import InputError
from ..support.types import Floats, Ints, Progress
from .class_splits import class_splits
from .comparison_record import ClassSplit, Comparison, Row
from .lineup import EXTENDED, Contender
from .plan import Plan, Trial
from .store import SearchStore
from .supplied import matched


@dataclass(frozen=True)
class Contest:
    """What to compare, and on which splits. `Explorer.compare` describes each field."""

    contenders: Sequence[Contender]
    supplied: Mapping[str, Any] = field(default_factory=dict)
    splits: int | None = None
    seen_only: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        """Refuse what cannot be compared."""
        if not self.contenders and not self.supplied:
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
        into.n_models = len(self.contenders) + len(supplied)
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
            for row in _tuned_rows(split, self.contenders, caches, overall):
                deliver(replace(row, split=number))
        for row in supplied:
            deliver(row)
        return into


def _tuned_rows(
    data: Dataset, models: Sequence[Contender], caches: Caches, progress: Progress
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
