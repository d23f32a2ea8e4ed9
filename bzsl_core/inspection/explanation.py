"""Why one example got its class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance
from ..families.family import Densities
from ..families.scoring import densities_of, unseen_bias
from ..model.statistics import ClassStatistics
from ..params import Params, is_corrected
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Floats, Ints

_TOP = 5


@dataclass(frozen=True, repr=False)
class Explanation(Record):
    """Why one row gets its class: the scores of the top classes and of the true one, in parts.

    In nats, volume + distance + correction is the score that the decision is made on.
    """

    true_class: int | None  # None for a new row that has no label
    classes: Ints  # positions in `class_names`, best first
    volume: Floats  # the log-density at each class's centre. A tight class starts higher.
    distance: Floats  # what the row loses by lying away from that centre
    correction: Floats  # what α and β add, times T, and what the unseen bias γ adds
    rival: int  # the true class if it lost, and else the runner-up
    margin: float  # by which the rival lost
    way_to_rival: float | None  # the share of the way to the rival's centre at which it wins
    class_names: tuple[str, ...]
    row: int  # its place in the data set's features, or in its pile
    row_id: object
    is_training_row: bool
    provenance: Provenance | None

    @property
    def total(self) -> Floats:
        """The score of each of `classes`."""
        return self.volume + self.distance + self.correction

    def to_frame(self) -> pd.DataFrame:
        """One row a class, best first: the three parts of its score, and their total."""
        parts = {
            name: getattr(self, name) for name in ("volume", "distance", "correction", "total")
        }
        return pd.DataFrame({"class": [self.class_names[c] for c in self.classes], **parts})

    def _headline(self) -> str:
        winner, rival = self.class_names[self.classes[0]], self.class_names[self.rival]
        lead = f"row {self.row_id} goes to {winner}, {self.margin:.3g} nats ahead of {rival}"
        if self.true_class is None:
            return lead
        return f"{lead}; its true class is {self.class_names[self.true_class]}"


@dataclass(frozen=True)
class ScoredRow:
    """One example, ready to be explained."""

    x: Floats  # (1, D) in the model's space
    scores: Floats  # (C,) log-densities
    offsets: Floats  # (C,) what is added to them
    true_class: int | None
    row: int
    row_id: object
    is_training_row: bool = False


def explain(
    evaluator: Evaluator, params: Params, row: int, provenance: Provenance | None = None
) -> Explanation:
    """The explanation of a test or training row, by its position in the data set's features."""
    data, statistics = evaluator.data, evaluator.statistics(params)
    if not (isinstance(row, int | np.integer) and 0 <= row < len(data.labels)):
        raise InputError(f"row is {row!r}. Use a whole number from 0 to {len(data.labels) - 1}.")
    x, true_class = statistics.space.transform(data.features[[row]]), int(data.labels[row])
    position = np.flatnonzero(data.test_rows == row)
    offsets = unseen_bias(statistics, params)
    if len(position):
        scores = evaluator.scores(params)[position[0]] - offsets
    else:
        scores = densities_of(statistics, params).scores(x)[0]
    if is_corrected(params):
        correction = evaluator.cross_fit(params)
        fold = int(correction.second_fold[position].any())
        offsets += correction.offsets(params.alpha, params.beta)[fold]

    is_training_row = bool(np.isin(row, data.train_rows))
    scored = ScoredRow(x, scores, offsets, true_class, int(row), data.ids[row], is_training_row)
    return explanation_of(statistics, params, scored, data.class_names, provenance)


def explanation_of(
    statistics: ClassStatistics,
    params: Params,
    scored: ScoredRow,
    class_names: tuple[str, ...],
    provenance: Provenance | None = None,
) -> Explanation:
    """Split a row's scores into their parts."""
    true_class, offsets = scored.true_class, scored.offsets
    totals = scored.scores + offsets
    order = np.argsort(-totals, kind="stable")
    classes = order[(np.arange(len(order)) < _TOP) | (order == true_class)]
    densities = densities_of(statistics, params, classes)
    volume = np.diag(densities.scores(densities.means))
    winner = int(order[0])
    rival = int(order[1]) if true_class is None or winner == true_class else true_class
    pair = np.array([winner, rival])
    return Explanation(
        true_class=true_class,
        classes=classes,
        volume=volume,
        distance=scored.scores[classes] - volume,
        correction=offsets[classes],
        rival=rival,
        margin=float(totals[winner] - totals[rival]),
        way_to_rival=_way_to_rival(densities_of(statistics, params, pair), offsets[pair], scored.x),
        class_names=class_names,
        row=scored.row,
        row_id=scored.row_id,
        is_training_row=scored.is_training_row,
        provenance=provenance,
    )


def _way_to_rival(pair: Densities, offsets: Floats, x: Floats) -> float | None:
    """The share of the way from x to the second class's centre at which that class overtakes."""
    from scipy.optimize import brentq  # It is slow to import, and predicting does not need it.

    def lead(share: float) -> float:
        """The first class's score less the second's, this far along."""
        totals = pair.scores(x + share * (pair.means[1] - x))[0] + offsets
        return float(totals[0] - totals[1])

    return float(brentq(lead, 0, 1, xtol=1e-3)) if lead(0) > 0 > lead(1) else None
