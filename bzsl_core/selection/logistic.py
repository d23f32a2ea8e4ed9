"""Logistic regression on the seen classes: the ordinary classifier, as a baseline.

It cannot name an unseen class, so its U and H are 0. Its S shows how much accuracy on the seen
classes a zero-shot model gives up. It is fitted on the rows themselves, which class statistics do
not determine, and so it is not a model family.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import SEED, hold_out
from ..metrics import score_predictions
from ..model.space import center_and_scale
from ..support.types import Floats, Ints, Progress, no_progress

#: The values tried for C, the inverse strength of the L2 penalty, on features of mean variance 1.
C_GRID = (1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0)
_MOST_STEPS = 500


@dataclass(frozen=True)
class LogisticBaseline:
    """The regression that validation chose, and its answers."""

    inverse_strength: float  # C
    validation_seen: float  # S on the held-out training rows
    predicted: Ints  # (N,) for the test rows


def logistic_baseline(data: Dataset, progress: Progress = no_progress) -> LogisticBaseline:
    """Choose C by S on 20% of each class's training rows, then refit on all of them.

    Classes weigh equally in the fit, as they do in S. Of equal values of C the smallest wins.
    """
    rows, labels = data.X_train, data.train_labels
    held = hold_out(labels, np.random.default_rng(SEED))
    scores: list[float] = []
    for inverse_strength in C_GRID:
        progress(len(scores) / (len(C_GRID) + 1))
        found = _answers(rows[~held], labels[~held], rows[held], inverse_strength, data.standardize)
        scores.append(score_predictions(labels[held], found, data.seen).seen)
    best = 0 if math.isnan(scores[0]) else int(np.argmax(scores))
    predicted = _answers(rows, labels, data.X_test, C_GRID[best], data.standardize)
    return LogisticBaseline(C_GRID[best], scores[best], predicted)


def _answers(
    rows: Floats, labels: Ints, new_rows: Floats, inverse_strength: float, standardize: bool
) -> Ints:
    """(M,) classes of (M, F) new rows, by a regression fitted on (N, F) rows."""
    from sklearn.linear_model import LogisticRegression  # It is slow to import, and seldom needed.

    if not len(new_rows):
        return labels[:0]
    center, scale = center_and_scale(rows, standardize)
    # With a mean variance of 1, one grid of C suits features in any unit.
    scale = scale * (((rows - center) / scale).std() or 1)
    model = LogisticRegression(C=inverse_strength, class_weight="balanced", max_iter=_MOST_STEPS)
    model.fit((rows - center) / scale, labels)
    return model.predict((new_rows - center) / scale)
