"""What one class's meta-class is made of."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.names import listed
from ..evaluation.evaluator import Evaluator
from ..families.registry import effective, family_of
from ..model.predictives import form_pools, form_predictives
from ..params.fields import Params

_MOST_SHARED = 8


@dataclass(frozen=True)
class Membership:
    sources: pd.DataFrame  # source, attribute distance, and percent of the meta-class's mean
    shared_attributes: list[str]
    tie: str


def membership_of(evaluator: Evaluator, params: Params, target: int) -> Membership:
    statistics, names = evaluator.fit(params).statistics, evaluator.data.class_names
    meta_classes, used = evaluator.meta_classes(params), effective(params)
    members = meta_classes.members[target]
    sources = [names[c] for c in members]
    distances = statistics.neighbors.distances(target, members).tolist()
    weights = [1 / max(1, len(members))] * len(members)
    if "kappa0" in family_of(params).parameters:
        pools = form_pools(statistics, used, np.array([target]))
        predictives, rho = form_predictives(statistics, pools, used), used.prototype_weight
        in_order = predictives.member_weights[0, np.searchsorted(pools.members[0], members)]
        weights = [(1 - rho) * weight for weight in (*in_order, predictives.global_weights[0])]
        sources.append("(global prior)")
        if rho:
            sources.append("(prototype)")
            weights.append(rho)
    distances += [np.nan] * (len(sources) - len(distances))
    table = pd.DataFrame(
        {"source": sources, "distance": distances, "weight": 100 * np.array(weights)}
    )

    tie = ""
    if target in meta_classes.displaced:
        lost = names[statistics.neighbors.ranking[target, len(members) - 1]]
        tie = (
            f"Tie broken: {names[meta_classes.displaced[target]]} has the same nearest classes and "
            f"chose first, so here {names[members[-1]]} replaces {lost}."
        )
    elif target in meta_classes.twins:
        tie = f"It shares its meta-class with {names[meta_classes.twins[target]]}."
    return Membership(table, shared_attributes(evaluator.data.attributes, [target, *members]), tie)


def shared_attributes(attributes: pd.DataFrame, classes: list[int]) -> list[str]:
    """The attributes on which all these classes are above average, most distinctive first."""
    values = attributes.to_numpy()
    lift = (values[classes].min(axis=0) - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    lift[np.ptp(values, axis=0) == 0] = 0
    order = np.argsort(-lift, kind="stable")[:_MOST_SHARED]
    return [str(attributes.columns[column]) for column in order if lift[column] > 0]


def model_notices(evaluator: Evaluator, params: Params) -> list[str]:
    """What fitting dropped, and what the tie rule did."""
    space, names = evaluator.fit(params).statistics.space, evaluator.data.class_names
    meta_classes = evaluator.meta_classes(params)
    notices = [*space.notices, *filter(None, [space.warning])]
    if displaced := [names[c] for c in meta_classes.displaced]:
        rule = "class order, so the scores depend on it" if params.ties == "order" else "distance"
        notices.append(f"Ties were broken for {listed(displaced, 6)}, by {rule}.")
    if meta_classes.twins and not effective(params).prototype_weight:
        pairs = [f"{names[twin]} = {names[first]}" for twin, first in meta_classes.twins.items()]
        notices.append(f"With one meta-class, these cannot be told apart: {listed(pairs, 6)}.")
    return notices
