"""How much a labelled example of an unseen class should count.

In the paper's update, n examples move a class's mean n/(n + κ̃) of the way toward theirs. But a
search with no shots leaves κ̃ almost free, and at a small κ̃ one noisy example replaces a good
guess, so that labelling lowers H. A label therefore counts as w examples, with w chosen by trying
a few labels on validation.
"""

import numpy as np

from ..data.splits import SEED, rank_within_class
from ..evaluation.evaluator import Evaluator
from ..families.registry import effective
from ..families.scoring import class_scores, pools_of
from ..metrics.scores import score_predictions
from ..model.predictives import form_predictives
from ..params.fields import Params
from .edits import with_rows

_PRIOR_WORTH = (4, 8, 2, 16, 1)  # κ̃/w, in labels. Of equals, the first wins.
_LABELS_A_CLASS = (1, 2, 0, 3)  # dealt to the unseen classes in turn
_MOST_ROWS = 2000


def fit_label_weight(fold: Evaluator, params: Params) -> float:
    """The w that gives a validation fold's other rows the highest H."""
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
