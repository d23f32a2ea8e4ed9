"""Why one example got its class."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from ..evaluation.evaluator import Evaluator
from ..families.registry import densities_of
from ..params.fields import Params, is_corrected
from ..support.types import Floats, Ints

_TOP = 5


@dataclass(frozen=True)
class Explanation:
    """The top classes, and the true one, best first. In nats, volume + distance + correction
    is the score that the decision is made on.

    volume      The log-density at the class's centre: a tight class starts higher.
    distance    What the example loses by lying away from that centre.
    correction  What α and β add, times T.
    """

    true_class: int
    classes: Ints
    volume: Floats
    distance: Floats
    correction: Floats
    rival: int  # the true class if it lost, and else the runner-up
    margin: float  # by which the rival lost
    way_to_rival: float | None  # the share of the way to the rival's centre at which it wins

    @property
    def total(self) -> Floats:
        return self.volume + self.distance + self.correction


def explain(evaluator: Evaluator, params: Params, row: int) -> Explanation:
    """`row` is a position in the data set's features: a test row or a training row."""
    data, statistics = evaluator.data, evaluator.fit(params).statistics
    x, true_class = statistics.space.transform(data.features[[row]]), int(data.labels[row])
    position = np.flatnonzero(data.test_rows == row)
    if len(position):
        scores = evaluator.scores(params)[position[0]].astype(np.float64)
    else:
        scores = densities_of(statistics, params).log_density(x)[0]
    offsets = np.zeros_like(scores)
    if is_corrected(params):
        correction = evaluator.cross_fit(params)
        fold = int(correction.second_fold[position].any())
        offsets = correction.offsets(params.alpha, params.beta)[fold]

    order = np.argsort(-(scores + offsets), kind="stable")
    classes = order[(np.arange(len(order)) < _TOP) | (order == true_class)]
    densities = densities_of(statistics, params, classes)
    volume = np.diag(densities.log_density(densities.means))
    rival = int(order[1]) if order[0] == true_class else true_class
    pair = np.array([order[0], rival])
    duel = densities_of(statistics, params, pair)

    def lead(share: float) -> float:
        totals = duel.log_density(x + share * (duel.means[1] - x))[0] + offsets[pair]
        return float(totals[0] - totals[1])

    way = float(brentq(lead, 0, 1, xtol=1e-3)) if lead(0) > 0 > lead(1) else None
    margin = -float(np.diff((scores + offsets)[pair])[0])
    distance = scores[classes] - volume
    return Explanation(true_class, classes, volume, distance, offsets[classes], rival, margin, way)
