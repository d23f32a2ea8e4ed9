"""Scoring with any family, directly, and what all share: twins, the unseen bias and adaptation.

Adaptation, our extension, learns from unlabelled rows (the transductive setting). Each step shares
every row out among all classes, by its squared distances d² to their means:

    r = softmax(−(d² − γ·V·[the class's guessed share]) / (τ·V))

An unseen class's prior mean p then moves to (κu·p + Σ r·x) / (κu + Σ r), and its bias fades by
κu / (κu + Σ r). Seen classes stay where they are. V is `class_spread`.
"""

import numpy as np
from scipy.special import softmax

from ..model.meta_classes import MetaClasses
from ..model.predictives import Pools, form_pools, form_predictives
from ..model.prototypes import prototype_settings
from ..model.statistics import ClassStatistics, SoftCounts
from ..params import Params
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Floats, Ints
from .family import Densities, Scorer
from .registry import effective, family_of, resolve

_SCORES_AT_ONCE = 2**22
_HAIR = {4: 1e-6, 8: 1e-12}  # of a score, by the bytes in a float: several times its last bit
_NEGLIGIBLE = -60.0  # Lower exponents add nothing, and subnormal floats are slow.


def meta_classes_of(statistics: ClassStatistics, params: Params) -> MetaClasses:
    """Every class's meta-class at this setting."""
    return statistics.neighbors.meta_classes(resolve(params).n_members, params.ties)


def pools_of(
    statistics: ClassStatistics, params: Params, classes: Ints | None = None, own_rows: bool = True
) -> Pools:
    """The pools of all classes, or of some, at this setting. See `form_pools` for `own_rows`."""
    return form_pools(statistics, meta_classes_of(statistics, params), classes, own_rows)


def scorer_of(
    statistics: ClassStatistics, params: Params, classes: Ints | None = None, own_rows: bool = True
) -> Scorer:
    """The family's scorer for all classes, or some, without the unseen bias."""
    pools = pools_of(statistics, params, classes, own_rows)
    return family_of(params).scorer(statistics, pools, effective(params))


def densities_of(
    statistics: ClassStatistics, params: Params, classes: Ints | None = None, own_rows: bool = True
) -> Densities:
    """The family's scorer, if it gives each class a centre and a shape; else an InputError."""
    scorer = scorer_of(statistics, params, classes, own_rows)
    if not isinstance(scorer, Densities):
        raise InputError(
            f"{family_of(params).label} gives classes no centre or shape, so there is nothing to "
            "draw or explain. Choose the full, diagonal or tied model."
        )
    return scorer


def class_scores(
    statistics: ClassStatistics, params: Params, rows: Floats, classes: Ints | None = None
) -> Floats:
    """(N, C) scores of (N, D) rows in the model's space, for all classes or for some."""
    if not len(rows):  # A scorer would first factor every class's covariance.
        return np.empty((0, len(statistics.counts if classes is None else classes)), rows.dtype)
    return finished(
        scorer_of(statistics, params, classes).scores(rows), statistics, params, classes
    )


def finished(
    scores: Floats, statistics: ClassStatistics, params: Params, classes: Ints | None = None
) -> Floats:
    """Raw (N, C) scores, changed in place: the unseen bias is added, and twins are put in order.

    A twin is set a hair below the class that it copies, so that any argmax follows the tie rule.
    """
    if effective(params).unseen_bias:
        scores += unseen_bias(statistics, params, classes)
    for twin, winner in twins(statistics, params).items() if classes is None else ():
        scores[:, twin] = scores[:, winner] - _HAIR[scores.itemsize] * (1 + abs(scores[:, winner]))
    return scores


def twins(statistics: ClassStatistics, params: Params) -> dict[int, int]:
    """Each class that scores like another by construction, mapped to the one that wins the tie.

    Rounding, and so the order of the classes, must not decide between them.
    """
    family, params = family_of(params), effective(params)
    rho = params.prototype_weight
    prototypes = (rho > 0, rho < 1, prototype_settings(params))
    key = (family, params.n_neighbors, params.ties, prototypes, not params.unseen_bias)
    if key not in statistics.known_twins:
        sources = family.sources(statistics, pools_of(statistics, params), params).tolist()
        is_lifted = (~statistics.neighbors.seen & bool(params.unseen_bias)).tolist()
        order = np.argsort(statistics.neighbors.precedence(params.ties)).tolist()
        first: dict[tuple[int, ...], int] = {}
        winners = {c: first.setdefault((is_lifted[c], *sources[c]), c) for c in order}
        statistics.known_twins[key] = {c: winner for c, winner in winners.items() if c != winner}
    return statistics.known_twins[key]


def without_twins(winners: Ints, statistics: ClassStatistics, params: Params) -> Ints:
    """A fast path's (N,) best classes, as the argmax of `finished` scores would give them."""
    found, answers = twins(statistics, params), np.arange(len(statistics.counts), dtype=np.int32)
    answers[list(found)] = list(found.values())
    return answers[winners]


def whitening_scale(statistics: ClassStatistics, params: Params) -> Floats:
    """(D,): what scales the model's space so that a typical class is round."""
    precision = family_of(params).precision
    if precision is None:
        return np.ones(statistics.dimension)
    return np.sqrt(precision(statistics, effective(params)))


def class_spread(statistics: ClassStatistics, params: Params) -> float | None:
    """V, the summed variance of the seen classes' means, in units of a typical class's variance."""
    precision = family_of(params).precision
    if precision is None:
        return None
    return float(statistics.between_variances @ precision(statistics, effective(params)))


def bias_unit(statistics: ClassStatistics, params: Params) -> float:
    """What γ = 1 adds to an unseen class's score: V/2, which takes V off its squared distance."""
    spread = class_spread(statistics, params)
    return 1.0 if spread is None else spread / 2


def unseen_bias(statistics: ClassStatistics, params: Params, classes: Ints | None = None) -> Floats:
    """(C,): what γ adds to each class's score.

    The bias makes up for a mean that was guessed, so it fades as a class gets rows of its own.
    """
    params = effective(params)
    chosen = slice(None) if classes is None else classes
    guessed = np.where(statistics.neighbors.seen[chosen], 0.0, 1.0)
    has_shots = statistics.counts[~statistics.neighbors.seen].any()
    if has_shots or statistics.unlabelled:
        pools = pools_of(statistics, params, classes)
        guessed *= form_predictives(statistics, pools, params).guessed_share
    return params.unseen_bias * bias_unit(statistics, params) * guessed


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
