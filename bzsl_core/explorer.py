"""The public face of the fast path."""

import warnings
from functools import cached_property

import numpy as np

from .data.dataset import Dataset
from .evaluation.evaluator import DEFAULT_BUDGET, Caches, Evaluator
from .evaluation.validation import Validation
from .metrics.scores import Result
from .params.fields import DEFAULTS, Params
from .support.errors import InputError
from .support.types import Components, Floats


class Explorer:
    """Scores a data set's test rows at many settings without refitting. Safe across threads.

    `n_components` is the PCA dimension: a number, "auto", or None for no PCA. The caches hold at
    most `memory_budget` bytes; a setting whose table would not fit is scored directly.
    """

    def __init__(
        self,
        data: Dataset,
        n_components: Components = "auto",
        *,
        memory_budget: int = DEFAULT_BUDGET,
    ) -> None:
        if not isinstance(data, Dataset):
            raise InputError("Explorer needs a Dataset: use load_dataset or Dataset.from_arrays.")
        if not memory_budget >= 0:
            raise InputError(f"memory_budget is {memory_budget!r}. Give a number of bytes.")
        self._evaluator = Evaluator(data, n_components)
        self._evaluator.caches = Caches(int(memory_budget))

    def evaluate(self, params: Params = DEFAULTS) -> Result:
        """U, S, H and A in percent, NaN where no test row stands behind a score.

        With α or β set, the correction is cross-fitted on the test labels, so the result is not
        strictly zero-shot.
        """
        self._prepare(params)
        return self._evaluator.evaluate(params)

    def validate(self, params: Params = DEFAULTS) -> Result:
        """The same scores on the validation task, which holds no test row. Choose settings here."""
        return self._validation.evaluate(params)

    def log_likelihood(self, params: Params = DEFAULTS) -> Floats:
        """(test rows, classes), before any correction."""
        self._prepare(params)
        return self._evaluator.scores(params).astype(np.float64)

    @cached_property
    def _validation(self) -> Validation:
        evaluator = self._evaluator
        return Validation(evaluator.data, evaluator.n_components, evaluator.caches)

    def _prepare(self, params: Params) -> None:
        if warning := self._evaluator.fit(params).statistics.space.warning:
            warnings.warn(warning, stacklevel=3)
        self._evaluator.start_at(params)
