"""Make a FittedModel from a data set and a setting."""

import numpy as np

from ..calibration.terms import fit_terms
from ..data.splits import validation_tasks, with_all_rows_for_training
from ..evaluation.evaluator import Evaluator
from ..evaluation.tasks import Validation
from ..families.scoring import class_scores
from ..params.fields import Params, is_corrected
from ..support.errors import InputError
from ..support.types import Floats
from .model import FittedModel

_FAR_QUANTILE = 0.01
_MOST_REFERENCE_ROWS = 1000


def build_model(
    evaluator: Evaluator,
    params: Params,
    provenance: str,
    with_correction: bool = False,
    all_rows: bool = False,
) -> FittedModel:
    """T comes from validation. A correction is refitted, with its T, on all the test rows."""
    data = evaluator.data
    if with_correction and (all_rows or not is_corrected(params) or not len(data.test_rows)):
        raise InputError(
            "A saved correction needs α or β, and test rows that the model was not trained on. "
            "Set α or β and keep the test rows out of training, or save without the correction."
        )
    validation = Validation(data, evaluator.n_components, evaluator.caches)
    temperature = params.temperature
    adjustment: Floats = np.zeros(len(data.seen))
    if with_correction:
        scores = evaluator.scores(params)
        terms = fit_terms(scores, data.test_labels, data.seen, temperature, params.target_prior)
        temperature, adjustment = terms.temperature, terms.adjustment(params.alpha, params.beta)
    if all_rows:
        evaluator = Evaluator(with_all_rows_for_training(data), evaluator.n_components)
    return FittedModel(
        classes=data.class_names,
        statistics=evaluator.fit(params).statistics,
        params=params if with_correction else params.replace(alpha=0, beta=0),
        feature_names=data.feature_names,
        temperature=temperature or validation.temperature(params),
        adjustment=adjustment,
        far_below=float(np.quantile(_typical_scores(evaluator, params), _FAR_QUANTILE)),
        provenance=provenance,
    )


def _typical_scores(evaluator: Evaluator, params: Params) -> Floats:
    """The best log-likelihoods of rows that are new to a model of the same dimension.

    Training rows score too well to set the bar, and test rows may not exist. So the validation
    task's model scores its held-out rows, and the difference in units is measured on rows that
    both models were trained on.
    """
    statistics = evaluator.fit(params).statistics
    task = validation_tasks(evaluator.data)[0]
    n_components = None if statistics.space.basis is None else statistics.space.basis.shape[1]
    fold = Evaluator(task, n_components).fit(params).statistics
    smaller = params.replace(n_neighbors=min(params.n_neighbors, int(task.seen.sum()) - 1))

    def thinned(rows: Floats) -> Floats:
        return rows[:: -(-len(rows) // _MOST_REFERENCE_ROWS)]

    shared, held_out = thinned(task.X_train), thinned(task.X_test)
    in_fold = class_scores(fold, smaller, fold.space.transform(np.vstack([shared, held_out])))
    in_final = class_scores(statistics, params, statistics.space.transform(shared))
    best = in_fold.max(axis=1)
    return best[len(shared) :] + np.median(in_final.max(axis=1) - best[: len(shared)])
