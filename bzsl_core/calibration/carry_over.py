"""Whether a β that suits the validation rows would suit the test rows.

β adds β·log P(𝒴) to a score. Only the difference between the two groups counts, which is
β·log(p / (1 − p)) in favour of unseen classes, where p is their share of the target prior.
Validation holds out whole classes, so its p can be far from the test rows', and even on the other
side of ½.
"""

from itertools import compress

import numpy as np
from scipy.special import logit

from ..data.dataset import Dataset
from ..data.splits import validation_tasks
from .terms import TargetPrior, target_prior_of

_FEWEST_SEEN_CLASSES = 3  # for there to be a validation task
_TOLERATED_LOG_ODDS = 0.25  # as between 50% and 56%


def beta_warning(data: Dataset, target: TargetPrior = "observed") -> str:
    """A warning for whoever chooses β on validation, or "" if it acts alike on the test rows."""
    if data.seen.sum() < _FEWEST_SEEN_CLASSES or data.seen[data.test_labels].all():
        return ""
    on_test = _unseen_share(data, target)
    if not isinstance(target, str):
        target = tuple(compress(target, data.seen))
    on_validation = np.mean([_unseen_share(task, target) for task in validation_tasks(data)])
    odds = logit([on_validation, on_test])
    if abs(odds[0] - odds[1]) <= _TOLERATED_LOG_ODDS:
        return ""
    effect = "in opposite directions" if odds[0] * odds[1] < 0 else "with different force"
    return (
        "A β chosen on validation does not carry over to the test rows. Unseen classes have "
        f"{on_validation:.0%} of the prior on validation and {on_test:.0%} on test, so it acts "
        f"{effect}."
    )


def _unseen_share(data: Dataset, target: TargetPrior) -> float:
    """The unseen classes' share of the target prior, on the rows that `data` is scored on."""
    return float(target_prior_of(data.test_labels, len(data.seen), target)[~data.seen].sum())
