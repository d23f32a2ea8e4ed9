"""Why each unseen class fails: its accuracy once one thing is put right, for that class alone.

    without_seen   no seen class competes
    best_members   its meta-class has the K seen classes that bring its mean nearest its rows'
    best_blend     its mean is the nearest point in the affine span of all the seen means
    own_mean       its mean is that of its rows

Each starts from the model as it is, and the class keeps its covariance and its bias. The last three
read the class's labels, so one half of its rows places it and the other is scored, both ways round.
"""

from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import orth

from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..families.registry import effective, family_of
from ..families.scoring import densities_of, unseen_bias, whitening_scale
from ..params import PARAMETERS, Params
from ..support.records import Record
from ..support.types import Floats
from .attributes import misleading
from .rivals import Decisions, locate
from .sources import require_meta_classes, sources_of

#: Each remedy, from the cheapest, with what a large gain from it means.
REMEDIES = {
    "without_seen": "Lost to seen classes",
    "best_members": "Wrong members",
    "best_blend": "No average reaches it",
    "own_mean": "Nothing seen is like it",
}
_COLUMNS = ["class", "accuracy", "rival", *REMEDIES, "verdict"]
_GOOD, _POOR, _SMALL_GAIN = 80, 50, 10  # percent
_NEARLY = 0.8
_NEGLIGIBLE = 1e-9  # of the widest direction in which the seen means spread


class Advice(NamedTuple):
    """What could be done for one unseen class."""

    remedy: str | None  # a key of REMEDIES, unless none would help much
    best_members: list[str]  # those that bring its mean nearest to that of all its rows
    misleading: list[str]  # the attributes or words that put other classes before them


@dataclass(frozen=True, repr=False)
class Diagnosis(Record):
    """Each unseen class's accuracy as it is and after four remedies, and a verdict.

    It reads the labels of the rows that it counts, so it is a diagnosis and never a score.
    """

    table: pd.DataFrame
    advice: dict[str, Advice]  # by class
    rows: str  # "test" or "validation", where the classes are those that act as unseen in a fold
    provenance: Provenance

    def to_frame(self) -> pd.DataFrame:
        """One row an unseen class that has rows, worst first. Accuracies are in percent."""
        return self.table.copy()

    def means(self) -> pd.Series:
        """The mean over the classes of their accuracy, which is U, and of each remedy's."""
        return self.table[["accuracy", *REMEDIES]].astype(float).mean()

    def _headline(self) -> str:
        return (
            f"{len(self.table)} unseen classes on {self.rows} rows, worst first; it reads their "
            "labels, so it is no score"
        )


def diagnosis_of(
    task: Task, params: Params, name: object, rows: str, provenance: Provenance
) -> Diagnosis:
    """The diagnosis of the class `name`, or with None of all. Each is in its first unseen fold."""
    params, names = task.nearest_valid(params), task.folds[0].data.class_names
    require_meta_classes(params)
    found, advice = [], {}
    unseen = compress(names, ~np.all([fold.data.seen for fold in task.folds], axis=0))
    for each in unseen if name is None else [name]:
        fold, c = locate(task, each)
        evaluator = task.folds[fold]
        if evaluator.data.seen[c] or c not in evaluator.data.test_labels:
            continue
        row, advice[names[c]] = evaluator.remember(
            ("diagnosis", params, names, c), partial(_diagnose, evaluator, params, c)
        )
        found.append(row)
    table = pd.DataFrame(found, columns=_COLUMNS)
    table = table.sort_values(["accuracy", "class"], ignore_index=True)
    return Diagnosis(table, advice, rows, provenance)


def _diagnose(evaluator: Evaluator, params: Params, c: int) -> tuple[tuple[object, ...], Advice]:
    """Class c's row of the table, and its advice."""
    names, decisions = evaluator.data.class_names, Decisions.of(evaluator, params, [c])
    rows = evaluator.fit(params).rows[decisions.positions].astype(np.float64)
    placer, is_right = _Placer(evaluator, params, c), decisions.answers == c
    accuracies = [is_right.mean(), (is_right | (decisions.leads()[:, 1] > 0)).mean()]
    if len(rows) < 2:
        accuracies += [np.nan] * 3
    else:
        statistics, half = evaluator.statistics(params), np.arange(len(rows)) % 2
        densities = densities_of(statistics, params, np.array([c]))
        # Moving the class's mean by δ scores as moving its rows by −δ does.
        means = np.array([placer.means(rows[half != each].mean(axis=0)) for each in (0, 1)])
        moved = rows + densities.means - means[half].transpose(1, 0, 2)
        scores = densities.scores(moved.reshape(-1, rows.shape[1])).reshape(3, -1)
        scores += decisions.corrections[:, c] + unseen_bias(statistics, params)[c]
        accuracies += list((scores > decisions.others.max(axis=1)).mean(axis=1))
    percents = 100 * np.array(accuracies)
    remedy, verdict = _verdict(percents, params)
    best = placer.best_members(rows.mean(axis=0))[0]
    neighbors = evaluator.fit(params).statistics.neighbors
    nearest = neighbors.nearest(np.array([c]), max(1, len(best)), params.ties)[0].tolist()
    advice = Advice(remedy, [names[m] for m in best], misleading(evaluator.data, c, nearest, best))
    return (names[c], percents[0], names[decisions.rivals()[0]], *percents[1:], verdict), advice


class _Placer:
    """Where each remedy would put one unseen class's mean, given the mean of some of its rows."""

    def __init__(self, evaluator: Evaluator, params: Params, c: int) -> None:
        statistics, used = evaluator.statistics(params), effective(params)
        by_name = np.argsort(evaluator.data.name_ranks)
        self._seen = by_name[evaluator.data.seen[by_name]]
        self._means, self._center = statistics.means[self._seen], statistics.global_mean
        self._scale = whitening_scale(statistics, params)
        self._size = len(evaluator.meta_classes(params).members[c])
        # Equation 3's weights. A family without priors takes its members' plain mean.
        self._weights, self._kappa0 = np.ones(len(self._seen)), 0.0
        if "kappa0" in family_of(params).parameters:
            self._weights = 1 / (1 / statistics.counts[self._seen] + 1 / used.kappa1)
            self._kappa0 = used.kappa0
        # A prototype and unlabelled rows keep their part of the mean, whatever the members.
        others = sources_of(evaluator, params, c)[self._size + 1 :]
        self._fixed = sum(source.weight * source.mean for source in others)
        self._free = 1 - sum(source.weight for source in others)
        key = ("span", statistics.form, used.feature_transform, self._scale.tobytes())
        spread = (self._means - self._center) * self._scale
        self._span = evaluator.remember(key, lambda: orth(spread.T, _NEGLIGIBLE))

    def means(self, own: Floats) -> Floats:
        """(3, D): the class's mean with the best members, as the best blend, and as `own`."""
        with_members = self._fixed + self._free * self.best_members(own)[1]
        along_span = ((own - self._center) * self._scale) @ self._span
        return np.array([with_members, self._center + self._span @ along_span / self._scale, own])

    def best_members(self, own: Floats) -> tuple[list[int], Floats]:
        """K seen classes, each in turn bringing equation 3's mean nearest `own`; and that mean."""
        chosen: list[int] = []
        total, weight = self._kappa0 * self._center, self._kappa0
        for _ in range(self._size):
            totals = total + self._weights[:, None] * self._means
            misses = totals / (weight + self._weights[:, None]) - own
            distances = np.linalg.norm(misses * self._scale, axis=1)
            distances[chosen] = np.inf
            chosen.append(int(distances.argmin()))
            total, weight = totals[chosen[-1]], weight + self._weights[chosen[-1]]
        return self._seen[chosen].tolist(), total / weight


def _verdict(percents: Floats, params: Params) -> tuple[str | None, str]:
    """The remedy that adds most to those before it, and in words the cause and what would help."""
    reached = np.maximum.accumulate(percents)
    if percents[0] >= _GOOD:
        return None, "It works"
    if np.isnan(reached[-1]):
        return None, "One row is too few to tell"
    if reached[-1] < _POOR:
        return None, "Classes overlap: try other features"
    if reached[-1] - percents[0] < _SMALL_GAIN:
        return None, "Near its limit on these features"
    # Rounding lets the cheaper remedy win between equal steps.
    remedy = list(REMEDIES)[np.diff(reached).round(6).argmax()]
    without_seen, best_members = percents[1:3] - percents[0]
    # A bias costs S, and with few unseen classes it flatters, so a swap that gains as much wins.
    if remedy == "without_seen" and best_members >= _NEARLY * without_seen:
        remedy = "best_members"
    reads = family_of(params).parameters
    biases = [PARAMETERS[name].symbol for name in ("kappa1", "s", "unseen_bias") if name in reads]
    can_raise_rho = "prototype_weight" in reads and params.prototype_weight < 1
    advice = {
        "without_seen": f"try {', '.join(biases) or 'the full model'}",
        "best_members": "swap one",
        "best_blend": "try prototypes (ρ)" if can_raise_rho else "describe it better",
        "own_mean": "label a few",
    }
    return remedy, f"{REMEDIES[remedy]}: {advice[remedy]}"
