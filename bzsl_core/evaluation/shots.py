"""Any-shot learning: scores as each unseen class gets labelled examples."""

import numpy as np

from ..calibration.cross_fit import CrossFit
from ..calibration.decide import decide
from ..data.splits import MAX_SHOTS, shot_numbers
from ..families.registry import densities_of
from ..metrics.scores import Result, score_predictions
from ..params.fields import Params, is_corrected
from ..support.errors import InputError
from .evaluator import Evaluator


def evaluate_with_shots(evaluator: Evaluator, params: Params, shots: int) -> Result:
    """The whole pool is left out of scoring at any number of shots, so results are comparable.

    A class that has shots still counts in U.
    """
    if not 0 <= shots <= MAX_SHOTS:
        raise InputError(f"The number of shots is {shots}. Use 0 to {MAX_SHOTS}.")
    key = evaluator.key("shots", params, shots)
    return evaluator.caches.results.get(key, lambda: _evaluate(evaluator, params, shots))


def _evaluate(evaluator: Evaluator, params: Params, shots: int) -> Result:
    data, fit = evaluator.data, evaluator.fit(params)
    numbers = shot_numbers(data)
    scored, given = numbers == 0, (numbers > 0) & (numbers <= shots)
    scores, labels = evaluator.scores(params)[scored], data.test_labels[scored]
    if given.any():
        rows = fit.statistics.space.transform(data.features[data.test_rows[given]])
        statistics = fit.statistics.with_shots(rows, data.test_labels[given])
        updated = np.unique(data.test_labels[given])
        scores[:, updated] = densities_of(statistics, params, updated).log_density(fit.rows[scored])
    predictions = decide(scores)
    if is_corrected(params):
        correction = CrossFit.fit(
            scores, labels, data.seen, params.temperature, params.target_prior
        )
        predictions = correction.predict(scores, params.alpha, params.beta)
    return score_predictions(labels, predictions, data.seen)
