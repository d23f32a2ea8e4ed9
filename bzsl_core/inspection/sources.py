"""What a meta-class is built from: the sources of its mean, and what the tie rule did."""

from typing import NamedTuple

import numpy as np

from ..evaluation.evaluator import Evaluator
from ..families.registry import effective, family_of
from ..families.scoring import pools_of
from ..model.predictives import form_predictives
from ..params import Params
from ..support.errors import InputError
from ..support.types import Floats


class Source(NamedTuple):
    """One term of a meta-class's mean, which is Σ weight·mean over its sources."""

    name: str
    weight: float
    mean: Floats  # (D,)
    distance: float = np.nan  # in attributes, if it is a class

    @property
    def share(self) -> str:
        """The weight as a percentage, which is 0% only if there is none."""
        return "<1%" if 0 < self.weight <= 0.005 else f"{self.weight:.0%}"


def require_meta_classes(params: Params) -> None:
    """Refuse a baseline."""
    if family_of(params).is_baseline:
        raise InputError(
            f"{family_of(params).label} is a baseline, with no meta-classes. Choose the full, "
            "diagonal or tied model."
        )


def sources_of(evaluator: Evaluator, params: Params, target: int) -> list[Source]:
    """The members and then the rest, with equation 3's weights scaled by ρ and unlabelled rows."""
    statistics, used = evaluator.statistics(params), effective(params)
    members = evaluator.meta_classes(params).members[target]
    weights, rest = np.full(len(members), 1 / max(1, len(members))), []
    if "kappa0" in family_of(params).parameters:
        pools = pools_of(statistics, used, np.array([target]))
        predictives, rho = form_predictives(statistics, pools, used), used.prototype_weight
        kept = predictives.prior_shares[0]
        pooled = dict(zip(pools.members[0], predictives.member_weights[0], strict=True))
        weights = kept * (1 - rho) * np.array([pooled[c] for c in members])
        prior_weight = kept * (1 - rho) * predictives.global_weights[0]
        rest.append(Source("(global prior)", prior_weight, statistics.global_mean))
        if rho:
            prototype = statistics.prototypes.predict(used)[target]
            rest.append(Source("(prototype)", kept * rho, prototype))
        if (drawn := statistics.unlabelled) and kept < 1:
            mean = drawn.sums[target] / drawn.counts[target]
            rest.append(Source("(unlabelled rows)", 1 - kept, mean))
    names = [evaluator.data.class_names[c] for c in members]
    distances = statistics.neighbors.distances(target, members)
    return [*map(Source, names, weights, statistics.means[members], distances), *rest]


def tie_in_words(evaluator: Evaluator, params: Params, target: int) -> str:
    """What the tie rule did to a class, or ""."""
    names, meta_classes = evaluator.data.class_names, evaluator.meta_classes(params)
    if target in meta_classes.twins:
        return f"It shares its meta-class with {names[meta_classes.twins[target]]}."
    if target not in meta_classes.displaced:
        return ""
    members, neighbors = meta_classes.members[target], evaluator.fit(params).statistics.neighbors
    lost = neighbors.nearest(np.array([target]), len(members), params.ties)[0, -1]
    return (
        f"Tie broken: {names[meta_classes.displaced[target]]} has the same nearest classes and "
        f"chose first, so here {names[members[-1]]} replaces {names[lost]}."
    )
