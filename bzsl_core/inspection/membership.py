"""What one class's meta-class is made of."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..evaluation.evaluator import Evaluator
from ..families.registry import effective, family_of
from ..families.scoring import pools_of
from ..model.predictives import form_predictives
from ..params.fields import Params

_MOST_SHARED = 8


@dataclass(frozen=True)
class Membership:
    """The sources of a meta-class's mean, what its members share, and any tie that it lost."""

    names: list[str]  # of the sources
    distances: list[float]  # in attributes; NaN for a source that is not a class
    weights: list[float]  # shares of the meta-class's mean
    shared_attributes: list[str]
    tie: str

    @property
    def sources(self) -> pd.DataFrame:
        """One row a source: its name, its distance, and its weight in percent."""
        percent = 100 * np.array(self.weights)
        return pd.DataFrame({"source": self.names, "distance": self.distances, "weight": percent})


def membership_of(evaluator: Evaluator, params: Params, target: int) -> Membership:
    """The weights are those of equation 3, scaled down by ρ and by any unlabelled rows."""
    statistics, names = evaluator.statistics(params), evaluator.data.class_names
    meta_classes, used = evaluator.meta_classes(params), effective(params)
    members = meta_classes.members[target]
    sources = [names[c] for c in members]
    distances = statistics.neighbors.distances(target, members).tolist()
    weights = [1 / max(1, len(members))] * len(members)
    if "kappa0" in family_of(params).parameters:
        pools = pools_of(statistics, used, np.array([target]))
        predictives, rho = form_predictives(statistics, pools, used), used.prototype_weight
        in_order = predictives.member_weights[0, np.searchsorted(pools.members[0], members)]
        weights = [(1 - rho) * weight for weight in (*in_order, predictives.global_weights[0])]
        sources.append("(global prior)")
        if rho:
            sources.append("(prototype)")
            weights.append(rho)
        if statistics.unlabelled and (kept := predictives.prior_shares[0]) < 1:
            sources.append("(unlabelled rows)")
            weights = [*(kept * weight for weight in weights), 1 - kept]
    distances += [np.nan for _ in sources[len(members) :]]

    tie = ""
    if target in meta_classes.displaced:
        lost = names[statistics.neighbors.nearest(np.array([target]), len(members))[0, -1]]
        tie = (
            f"Tie broken: {names[meta_classes.displaced[target]]} has the same nearest classes and "
            f"chose first, so here {names[members[-1]]} replaces {lost}."
        )
    elif target in meta_classes.twins:
        tie = f"It shares its meta-class with {names[meta_classes.twins[target]]}."
    shared = _shared_by(evaluator.data, [target, *members])
    return Membership(sources, distances, weights, shared, tie)


def _shared_by(data: Dataset, classes: list[int]) -> list[str]:
    """The attributes on which all these classes are above average, most distinctive first."""
    if data.is_described_in_words:
        return []  # An embedding's dimensions mean nothing one by one.
    attributes = data.attributes
    values = attributes.to_numpy()
    lift = (values[classes].min(axis=0) - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    lift[np.ptp(values, axis=0) == 0] = 0
    order = np.argsort(-lift, kind="stable")[:_MOST_SHARED]
    return [str(attributes.columns[column]) for column in order if lift[column] > 0]
