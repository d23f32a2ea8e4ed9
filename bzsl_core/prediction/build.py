"""Making a Predictor: from training rows, calibrated on validation, or from names and a pile."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..calibration.correction import fit_terms
from ..data.dataset import Dataset
from ..data.examples import EncoderRecord
from ..data.pile import Pile, content_keys
from ..data.splits import draw_split, rank_within_class, with_all_rows_for_training
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import ZERO_SHOT
from ..evaluation.tasks import Validation
from ..families.registry import effective
from ..families.scoring import class_scores, pools_of, scorer_of
from ..metrics import score_predictions
from ..model.predictives import form_predictives
from ..params import Params, is_corrected
from ..support.errors import InputError
from .confidence import evidence_of
from .edits import with_rows
from .from_names import MOST_PILE_ROWS, NAMED_PARAMS, SOFTNESS, named_space, named_statistics
from .novelty import Directions, fit_rule
from .predictor import Calibration, Predictor, can_adapt, sorted_order, transductive

_GUESSABLE_BITS = 40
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
    calibrate: bool = True,
) -> Predictor:
    """The model of a split's training rows at a setting, calibrated on validation.

    A prior correction is refitted, with its temperature, on all the test rows.
    """
    data = evaluator.data
    if is_corrected(params) and not with_correction:
        raise InputError(
            "α and β are fitted on the test rows' labels, so a model that keeps them is not "
            "strictly zero-shot. Pass with_correction=True for that, or set both to 0."
        )
    if with_correction and (all_rows or not is_corrected(params) or not len(data.test_rows)):
        raise InputError(
            "A saved correction needs α or β, and test rows that the model was not trained on. "
            "Set α or β and keep the test rows out of training, or save without the correction."
        )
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
        checksums=_checksums(final.data),
        plain=Calibration(params.temperature or 1.0),
        is_calibrated=params.temperature is not None,
    )
    if not calibrate:
        return predictor
    try:
        validation = Validation(data, evaluator.n_components, evaluator.caches)
        validation.labelled_scores(_inductive(params))
    except InputError:
        return _without_validation(predictor, evaluator)
    return _validated(predictor, validation, evaluator)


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
    # They stay with the model, and must not pass for notices on a later pile.
    notices = [f"In starting the model: {notice}" for notice in pile.notices]
    if len(pile) < _FEW_ROWS_A_CLASS * n_classes:
        notices.append(
            f"{len(pile):,} examples are few for {n_classes} classes. A class that the pile lacks "
            "can drift onto another's examples."
        )
    rows = (pile if len(pile) <= MOST_PILE_ROWS else pile.sample(MOST_PILE_ROWS)).features
    rows, names = rows.astype(np.float32), names.take(sorted_order(names.index))
    drawn = "" if len(rows) == len(pile) else f", drawn at random from {len(pile):,}"
    sentences = [
        f"Started from {n_classes} class names and {len(rows):,} unlabelled examples{drawn}.",
        encoder.caveat if encoder else "",
        ZERO_SHOT,
        "Transductive: the model learned from those examples, without labels.",
    ]
    return Predictor(
        trained=named_statistics(named_space(rows), names.to_numpy(), rows),
        params=NAMED_PARAMS,
        attributes=names,
        plain=Calibration(SOFTNESS),
        is_calibrated=False,
        encoder=encoder,
        class_words="names" if encoder else None,
        origin=" ".join(filter(None, sentences)),
        notices=tuple(notices),
        pile=rows,
    )


def _inductive(params: Params) -> Params:
    """The setting without adaptation, at which a model scores until it is told to adapt."""
    return params.replace(adapt_steps=0)


def _checksums(data: Dataset) -> NDArray[np.uint32] | None:
    """The last 32 bits of each training row's keys, by which a guarantee can leave it out.

    Rows that have few possible values get none. Trying them all would find the rows, and new rows
    repeat them anyway.
    """
    rows, bits = Pile.of(data.X_train, feature_names=data.feature_names), 0.0
    for column in rows.features.T:
        if len(steps := np.diff(np.unique(column).astype(np.float64))):
            bits += np.log2(1 + steps.sum() / steps.min())
        if bits > _GUESSABLE_BITS:
            keys = [rows.keys]
            with suppress(InputError):  # Photos may have moved since they were encoded.
                keys += [content_keys(data.examples, data.train_rows)] if data.examples else []
            return np.unique(np.concatenate(keys).astype(np.uint32))
    return None


def _validated(predictor: Predictor, validation: Validation, evaluator: Evaluator) -> Predictor:
    """The predictor with all that the validation task can tell."""
    params, adapted, novelty = _inductive(predictor.params), None, None
    if can_adapt(params):
        adapted = _calibration(validation, evaluator, transductive(predictor.params))
    if predictor.directions.means is not None:  # A baseline guesses no class's mean.
        valid = validation.nearest_valid(params)
        folds = [(Directions(f.fit(valid).statistics, valid), f.data) for f in validation.folds]
        novelty = fit_rule(predictor.directions, folds)
    plain = _calibration(validation, evaluator, params)
    return replace(predictor, plain=plain, adapted=adapted, novelty=novelty, is_calibrated=True)


def _without_validation(predictor: Predictor, evaluator: Evaluator) -> Predictor:
    """For data with too few seen classes or rows to let any class act as unseen."""
    data, params = evaluator.data, _inductive(predictor.params)
    rows, labels = data.train_rows, data.name_ranks[data.train_labels]
    groups = None if data.groups is None else data.groups[rows]
    rng = np.random.default_rng(data.seed)
    notice = "There are too few seen classes or rows for a validation task, so"
    if is_corrected(params):
        return replace(predictor, plain=_corrected(evaluator, params), is_calibrated=True)
    try:
        kept, held = draw_split(labels, np.zeros(len(rows), dtype=bool), rng, groups)
        split = replace(data, train_rows=rows[kept], test_rows=rows[held])
        scored = Evaluator(split, evaluator.n_components).labelled_scores(params)
    except InputError:  # With a row or two a class, none can be spared.
        return replace(predictor, notices=(f"{notice} the model is not calibrated.",))
    terms = fit_terms(scored.scores, scored.labels, data.seen, params.temperature)
    notices = (f"{notice} probabilities are calibrated on seen classes alone.",)
    return replace(
        predictor, plain=Calibration(terms.temperature), is_calibrated=True, notices=notices
    )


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
        weight = _label_weight(validation.folds[0], validation.nearest_valid(params))
    return replace(calibration, evidence=evidence_of(rows), label_weight=weight)


def _corrected(evaluator: Evaluator, params: Params) -> Calibration:
    """The prior correction, fitted on all of a split's test rows."""
    data, scores = evaluator.data, evaluator.scores(params)
    terms = fit_terms(scores, data.test_labels, data.seen, params.temperature, params.target_prior)
    return Calibration(terms.temperature, terms.adjustment(params.alpha, params.beta))


def _label_weight(fold: Evaluator, params: Params) -> float:
    """How many examples a label of an unseen class counts as: the w with the best H in a fold.

    In the paper's update, n examples move a class's mean n/(n + κ̃) of the way toward theirs. But a
    search with no shots leaves κ̃ almost free, and at a small κ̃ one noisy example replaces a good
    guess, so that labelling lowers H.
    """
    data, statistics = fold.data, fold.statistics(params)
    rng = np.random.default_rng(data.seed)
    labels, by_name = data.test_labels, np.argsort(data.name_ranks)
    unseen = by_name[~data.seen[by_name]]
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
