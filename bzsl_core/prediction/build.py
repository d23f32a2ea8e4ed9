"""Making a Predictor: from training rows, calibrated on validation, or from names and a pile."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..calibration.correction import fit_terms
from ..data.dataset import Dataset
from ..data.examples import EncoderRecord
from ..data.pile import Pile
from ..data.splits import (
    SEED,
    hold_out,
    rank_within_class,
    validation_tasks,
    with_all_rows_for_training,
)
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import ZERO_SHOT
from ..evaluation.tasks import Task, Validation
from ..families.registry import effective
from ..families.scoring import class_scores, pools_of, scorer_of
from ..metrics import score_predictions
from ..model.predictives import form_predictives
from ..params import Params, is_corrected
from ..support.errors import InputError
from ..support.types import Floats
from .confidence import evidence_of
from .edits import with_rows
from .from_names import MOST_PILE_ROWS, named_params, named_space, named_statistics
from .novelty import Directions, FoldFits, NoveltyRules, fit_rules
from .predictor import Calibration, Predictor, can_adapt, transductive

_FAR_QUANTILE = 0.01
_MOST_REFERENCE_ROWS = 1000
_PRIOR_WORTH = (4, 8, 2, 16, 1)  # κ̃/w, in labels. Of equals, the first wins.
_LABELS_A_CLASS = (1, 2, 0, 3)  # dealt to the unseen classes in turn
_MOST_ROWS = 2000
_SMALLEST_PILE = 10
_FEW_ROWS_A_CLASS = 5


def build_predictor(
    evaluator: Evaluator,
    params: Params,
    provenance: str,
    with_correction: bool = False,
    all_rows: bool = False,
) -> Predictor:
    """The model of a split's training rows at a setting, calibrated on validation.

    A prior correction is refitted, with its temperature, on all the test rows.
    """
    data = evaluator.data
    if with_correction and (all_rows or not is_corrected(params) or not len(data.test_rows)):
        raise InputError(
            "A saved correction needs α or β, and test rows that the model was not trained on. "
            "Set α or β and keep the test rows out of training, or save without the correction."
        )
    if not with_correction:
        params = params.replace(alpha=0, beta=0)
    final = evaluator
    if all_rows:
        final = Evaluator(with_all_rows_for_training(data), evaluator.n_components)
    statistics = final.fit(params).statistics
    scorer_of(statistics, params)  # A K or m that does not suit the data fails here.
    predictor = Predictor(
        trained=statistics,
        params=params,
        attributes=data.attributes,
        feature_names=data.feature_names,
        encoder=data.encoder,
        class_words=data.attribute_name if data.is_described_in_words else None,
        origin=provenance,
    )
    try:
        validation = Validation(data, evaluator.n_components, evaluator.caches)
        validation.labelled_scores(_inductive(params))
    except InputError:
        return _without_validation(predictor, evaluator, final)
    return _validated(predictor, validation, evaluator, final)


def start_predictor(names: pd.DataFrame, pile: Pile, encoder: EncoderRecord | None) -> Predictor:
    """The model of (C, F) class vectors and an unlabelled pile in the same space."""
    n_classes, n_features = names.shape
    if n_classes < 2:
        raise InputError(f"There are {n_classes} class names. Give at least two.")
    if n_features != pile.features.shape[1]:
        raise InputError(
            f"The classes have {n_features} features and the examples {pile.features.shape[1]}, so "
            "they do not share a space. Encode both with one encoder."
        )
    if len(pile) < _SMALLEST_PILE or not np.ptp(pile.features, axis=0).any():
        raise InputError(
            f"The pile has too few different examples to learn from ({len(pile)} in all). Give at "
            f"least {_SMALLEST_PILE}, and if possible some tens of each class."
        )
    notices = [
        "This model started from names: its probabilities are not calibrated, it has an error rate "
        'only by a guarantee, and it answers "none of these" only after labels that say so.'
    ]
    notices += pile.notices
    if len(pile) < _FEW_ROWS_A_CLASS * n_classes:
        notices.append(
            f"{len(pile):,} examples are few for {n_classes} classes. A class that the pile lacks "
            "can drift onto another's examples."
        )
    rows = (pile if len(pile) <= MOST_PILE_ROWS else pile.sample(MOST_PILE_ROWS)).features
    rows, params = rows.astype(np.float32), named_params()
    drawn = "" if len(rows) == len(pile) else f", drawn at random from {len(pile):,}"
    sentences = [
        f"Started from {n_classes} class names and {len(rows):,} unlabelled examples{drawn}.",
        encoder.caveat if encoder else "",
        ZERO_SHOT,
        "Transductive: the model learned from those examples, without labels.",
    ]
    return Predictor(
        trained=named_statistics(named_space(rows), names.to_numpy(), rows),
        params=params,
        attributes=names,
        plain=Calibration(params.temperature or 1.0),
        encoder=encoder,
        class_words="names" if encoder else None,
        origin=" ".join(filter(None, sentences)),
        notices=tuple(notices),
        pile=rows,
    )


def _inductive(params: Params) -> Params:
    """The setting without adaptation, at which a model scores until it is told to adapt."""
    return params.replace(adapt_steps=0)


def _validated(
    predictor: Predictor, validation: Validation, evaluator: Evaluator, final: Evaluator
) -> Predictor:
    """The predictor with all that the validation task can tell."""
    params, adapted = _inductive(predictor.params), None
    if can_adapt(params):
        adapted = _calibration(validation, evaluator, transductive(predictor.params))
    return replace(
        predictor,
        plain=_calibration(validation, evaluator, params),
        adapted=adapted,
        novelty=_novelty(validation, predictor),
        far_below=_far_below(final, validation_tasks(final.data)[0], params),
    )


def _without_validation(predictor: Predictor, evaluator: Evaluator, final: Evaluator) -> Predictor:
    """For data with too few seen classes or rows to let any class act as unseen."""
    data, params = evaluator.data, _inductive(predictor.params)
    held = hold_out(data.train_labels, np.random.default_rng(SEED))
    split = replace(data, train_rows=data.train_rows[~held], test_rows=data.train_rows[held])
    far_below, basis = None, "Probabilities are not calibrated"
    temperature = params.temperature or 1.0
    try:
        held_out = Task([Evaluator(split, evaluator.n_components)]).labelled_scores(params)[0]
        far_below = _far_below(final, split, params)
    except InputError:
        pass  # With a row or two a class, none can be spared.
    else:
        basis = "Probabilities are calibrated on seen classes alone"
        terms = fit_terms(held_out.scores, held_out.labels, data.seen, params.temperature)
        temperature = terms.temperature
    notice = (
        f"There are too few seen classes or rows for a validation task. {basis}, and no error "
        "rate can be chosen."
    )
    plain = _corrected(evaluator, params) if is_corrected(params) else Calibration(temperature)
    return replace(predictor, plain=plain, far_below=far_below, notices=(notice,))


def _calibration(validation: Validation, evaluator: Evaluator, params: Params) -> Calibration:
    """The logits of this setting, and how the same recipe did on validation."""
    folds = validation.labelled_scores(params)
    if is_corrected(params):
        calibration, setting = _corrected(evaluator, params), validation.nearest_valid(params)
        in_folds = [_corrected(fold, setting) for fold in validation.folds]
        logits = [
            fold.scores / own.temperature + own.adjustment
            for fold, own in zip(folds, in_folds, strict=True)
        ]
    else:
        calibration = Calibration(params.temperature or validation.temperature(params))
        logits = [fold.scores.astype(np.float64) / calibration.temperature for fold in folds]
    rows = [(own, fold.labels, fold.seen) for own, fold in zip(logits, folds, strict=True)]
    weight = 1.0
    if can_adapt(params):  # Only such families move a mean part of the way.
        weight = fit_label_weight(validation.folds[0], validation.nearest_valid(params))
    return replace(calibration, evidence=evidence_of(rows), label_weight=weight)


def _corrected(evaluator: Evaluator, params: Params) -> Calibration:
    """The prior correction, fitted on all of a split's test rows."""
    data, scores = evaluator.data, evaluator.scores(params)
    terms = fit_terms(scores, data.test_labels, data.seen, params.temperature, params.target_prior)
    return Calibration(terms.temperature, terms.adjustment(params.alpha, params.beta))


def _thinned(data: Dataset, rows: np.ndarray) -> Floats:
    """The features of at most _MOST_REFERENCE_ROWS of some rows, evenly spaced."""
    return data.features[rows[:: -(-len(rows) // _MOST_REFERENCE_ROWS)]]


def _scores(evaluator: Evaluator, params: Params, features: Floats) -> Floats:
    """(N, C) scores of (N, F) rows, by what a split's training rows give."""
    statistics = evaluator.fit(params).statistics
    return class_scores(statistics, params, statistics.space.transform(features))


def _novelty(validation: Validation, predictor: Predictor) -> NoveltyRules:
    """The rules for "none of these". A baseline gets none, since it guesses no class's mean."""
    if predictor.directions.means is None:
        return None, None
    params, folds = validation.nearest_valid(_inductive(predictor.params)), []
    for fold in validation.folds:
        data, own = fold.data, Directions(fold.fit(params).statistics, params)
        # A fold may have another dimension. Rows that both models were trained on give the ratio.
        shared = _thinned(data, data.train_rows)
        final, in_fold = (d.fits(shared).max(axis=1).mean() for d in (predictor.directions, own))
        fits = own.fits(data.X_test) * (final / in_fold if min(final, in_fold) > 0 else 1)
        folds.append(FoldFits(fits, fold.scores(params), data.test_labels, data.seen))
    return fit_rules(folds, float(np.mean(~predictor.seen)))


def _far_below(final: Evaluator, task: Dataset, params: Params) -> float:
    """The best score that 99% of rows reach when they are new to a model of the same dimension.

    Training rows score too well to set the bar, and test rows may not exist. So the model of a
    `task` inside the training rows scores its held-out rows, and the difference in units is
    measured on rows that both models were trained on.
    """
    basis = final.fit(params).statistics.space.basis
    fold = Evaluator(task, None if basis is None else basis.shape[1], final.caches)
    smaller = params.replace(n_neighbors=min(params.n_neighbors, int(task.seen.sum()) - 1))
    shared, held_out = _thinned(task, task.train_rows), _thinned(task, task.test_rows)
    best = _scores(fold, smaller, np.vstack([shared, held_out])).max(axis=1)
    shift = np.median(_scores(final, params, shared).max(axis=1) - best[: len(shared)])
    return float(np.quantile(best[len(shared) :] + shift, _FAR_QUANTILE))


def fit_label_weight(fold: Evaluator, params: Params) -> float:
    """How many examples a label of an unseen class counts as: the w with the best H in a fold.

    In the paper's update, n examples move a class's mean n/(n + κ̃) of the way toward theirs. But a
    search with no shots leaves κ̃ almost free, and at a small κ̃ one noisy example replaces a good
    guess, so that labelling lowers H.
    """
    data, statistics, rng = fold.data, fold.statistics(params), np.random.default_rng(SEED)
    labels, unseen = data.test_labels, np.flatnonzero(~data.seen)
    quota = np.zeros(len(data.seen), dtype=np.intp)
    quota[unseen] = np.resize(_LABELS_A_CLASS, len(unseen))
    quota = np.minimum(quota, np.bincount(labels, minlength=len(quota)) // 2)
    given = rank_within_class(labels, rng) < quota[labels]
    if not given.any():
        return 1.0
    scored, taught = rng.permutation(np.flatnonzero(~given))[:_MOST_ROWS], np.flatnonzero(quota)
    shots = statistics.space.transform(data.features[data.test_rows[given]])
    rows, scores = fold.fit(params).rows[scored], fold.scores(params)[scored]

    def harmonic(weight: float) -> float:
        """H once the labels are taken at this weight. Only their own classes' scores change."""
        updated = with_rows(statistics, shots, labels[given], weight)
        scores[:, taught] = class_scores(updated, params, rows, taught)
        return score_predictions(labels[scored], scores.argmax(axis=1), data.seen).harmonic

    # With no rows of its own, a class's inflation is 1 + 1/κ̃.
    pools = pools_of(statistics, params, unseen)
    strength = 1 / np.median(form_predictives(statistics, pools, effective(params)).inflation - 1)
    return max((float(strength) / worth for worth in _PRIOR_WORTH), key=harmonic)
