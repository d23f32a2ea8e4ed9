"""Any-shot learning: scores as each unseen class gets labelled examples."""

import numpy as np

from ..calibration.cross_fit import CrossFit
from ..calibration.decide import decide
from ..data.splits import MAX_SHOTS, shot_numbers
from ..families.scoring import class_scores
from ..metrics.scores import Result, mean_result, score_predictions
from ..params.fields import Params, is_corrected
from ..support.errors import InputError
from ..support.types import Progress
from .evaluator import Evaluator
from .tasks import Task


def evaluate_with_shots(evaluator: Evaluator, params: Params, shots: int) -> Result:
    """The whole pool is left out of scoring at any number of shots, so results are comparable.

    A class that has shots still counts in U.
    """
    if not 0 <= shots <= MAX_SHOTS:
        raise InputError(f"The number of shots is {shots}. Use 0 to {MAX_SHOTS}.")
    return evaluator.remember(("shots", params, shots), lambda: _evaluate(evaluator, params, shots))


def shots_curve(task: Task, params: Params, progress: Progress) -> list[Result]:
    """The results at 0, 1, 2… shots, as far as every fold's pool allows."""
    most = min(int(shot_numbers(fold.data).max(initial=0)) for fold in task.folds)
    params, results = task.adapted(params), []
    for shots in range(most + 1):
        results.append(mean_result([evaluate_with_shots(f, params, shots) for f in task.folds]))
        progress(len(results) / (most + 1))
    return results


def _evaluate(evaluator: Evaluator, params: Params, shots: int) -> Result:
    """Rescore only the classes that get shots, since no other predictive changes."""
    data, fit = evaluator.data, evaluator.fit(params)
    numbers = shot_numbers(data)
    scored, given = numbers == 0, (numbers > 0) & (numbers <= shots)
    scores, labels = evaluator.scores(params)[scored], data.test_labels[scored]
    if given.any():
        rows = fit.statistics.space.transform(data.features[data.test_rows[given]])
        statistics = evaluator.statistics(params).with_shots(rows, data.test_labels[given])
        updated = np.unique(data.test_labels[given])
        scores[:, updated] = class_scores(statistics, params, fit.rows[scored], updated)
    predictions = decide(scores)
    if is_corrected(params):
        correction = CrossFit.fit(
            scores, labels, data.seen, params.temperature, params.target_prior
        )
        predictions = correction.predict(scores, params.alpha, params.beta)
    return score_predictions(labels, predictions, data.seen)
