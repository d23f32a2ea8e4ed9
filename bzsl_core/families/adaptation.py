"""Learning from unlabelled rows (the transductive setting), our extension.

Each step shares every row out among all classes, by its squared distances d² to their means:

    r = softmax(−(d² − γ·V·[the class's guessed share]) / (τ·V))

An unseen class's prior mean p then moves to (κu·p + Σ r·x) / (κu + Σ r), and its bias fades by
κu / (κu + Σ r). Seen classes stay where they are. V is `class_spread`.
"""

import numpy as np
from scipy.special import softmax

from ..model.predictives import form_predictives
from ..model.statistics import ClassStatistics, SoftCounts
from ..params.fields import Params
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Floats
from .registry import effective, family_of
from .scoring import class_spread, pools_of

_SCORES_AT_ONCE = 2**22
_NEGLIGIBLE = -60.0  # Lower exponents add nothing, and subnormal floats are slow.


def adapted(statistics: ClassStatistics, params: Params, rows: Floats) -> ClassStatistics:
    """The statistics after `params.adapt_steps` steps on (N, D) unlabelled rows, from none."""
    statistics = statistics.with_unlabelled(None)
    for _ in range(params.adapt_steps):
        statistics = statistics.with_unlabelled(soft_counts(statistics, params, rows))
    return statistics


def soft_counts(statistics: ClassStatistics, params: Params, rows: Floats) -> SoftCounts:
    """One step on (N, D) rows. The counts and sums of several batches of rows add up."""
    family, params = family_of(params), effective(params)
    if family.precision is None:
        raise InputError(
            f"{family.label} cannot learn from unlabelled rows. "
            "Choose the full, diagonal or tied model."
        )
    predictives = form_predictives(statistics, pools_of(statistics, params), params)
    means, unseen = predictives.means, ~statistics.neighbors.seen
    spread = class_spread(statistics, params) or 1.0
    bias = params.unseen_bias * spread * predictives.guessed_share * unseen
    # d² = |x|² − 2·x·μ + |μ|², and the first term is the same for every class.
    weighted = means * family.precision(statistics, params)
    softness = params.adapt_softness * spread
    slopes = (2 * weighted / softness).astype(rows.dtype)
    intercepts = (bias - np.einsum("cd,cd->c", weighted, means)) / softness

    counts, sums = np.zeros(len(means)), np.zeros_like(means)
    for block in blocks(len(rows), max(1, _SCORES_AT_ONCE // len(means))):
        logits = slopes @ rows[block].T
        logits += intercepts[:, None]
        logits -= logits.max(axis=0)
        shares = softmax(np.maximum(logits, _NEGLIGIBLE), axis=0)[unseen]
        counts[unseen] += shares.sum(axis=1)
        sums[unseen] += shares @ rows[block]
    return SoftCounts(counts, sums)
