"""The calls of `Explorer` that score one setting."""

import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from ..calibration.scores import LabelledScores
from ..data import checks
from ..data.dataset import Dataset
from ..evaluation.caches import DEFAULT_BUDGET, Caches
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance, describe_data
from ..evaluation.tasks import Task, Validation
from ..evaluation.warm import Warmer
from ..families.registry import is_transductive
from ..inspection import sweeps
from ..inspection.summary import Summary, summary_of
from ..metrics.predictions import Predictions
from ..metrics.scores import Result
from ..params.fields import DEFAULTS, Params
from ..support.errors import InputError
from ..support.types import Components, Floats

#: Which rows to score: "test", or "validation", which holds no test row.
Rows: TypeAlias = Literal["test", "validation"] | str


class Scoring:
    """A data set, its caches, and its scores. See `Explorer` for the arguments."""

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
        warmer.warm_around(task.folds[0], task.adapted(params))

    def task(self, rows: Rows) -> Task:
        """The folds behind the scores on these rows."""
        if rows not in ("test", "validation"):
            raise InputError(f"rows is {rows!r}. Use 'test' or 'validation'.")
        return Task([self._test]) if rows == "test" else self._validation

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
