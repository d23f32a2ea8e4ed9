"""The class means of a model that starts from class names and an unlabelled pile.

Rows and names come from one encoder. Both are made unit, centred on their own mean, and made unit
again. Each class is then a direction, first its name's, and ten times over

    r = softmax(cosine / 0.04)
    direction ∝ 5·name + 5·Σ labelled rows + u·Σ r·row

The pile's weight u = 1 / (1 + labels a class / 3) fades as labels arrive, so that the directions
end as the labelled rows' means. Last, some gradient steps on the labelled rows' log loss part the
classes that lie close together. The constants for labels were chosen on training rows of two sets
of texts. The result is the tied model with a spherical covariance.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace, transformed
from ..model.statistics import POOLED, ClassStatistics
from ..params import Params
from ..support.types import Floats, Ints
from .edits import Edit, NewClass, encode_alike, joined, shots_in_force

MOST_PILE_ROWS = 10_000  # The model keeps them, to share them out again after each label.
SOFTNESS = 0.04
_STEPS = 10
_NAME_WEIGHT = _LABEL_WEIGHT = 5  # in unlabelled rows
_HALVING_LABELS = 3
_GRADIENT_STEPS, _GRADIENT_SOFTNESS = 40, 0.06
#: The setting that scores the directions as they are: κ1 near 0 leaves meta-classes no pull.
NAMED_PARAMS = Params(covariance_type="tied", feature_transform="l2", kappa1=1e-6, n_neighbors=1)


def named_space(pile: Floats) -> FeatureSpace:
    """The space of a (N, F) pile: unit rows, centred, and scaled to a mean length of 1."""
    rows = transformed(pile, "l2")
    center, ones = rows.mean(axis=0), np.ones(pile.shape[1])
    radius = np.linalg.norm(rows - center, axis=1).mean()
    return FeatureSpace(center, radius * ones, row_transform="l2", sphere=ones)


def named_statistics(
    space: FeatureSpace, names: Floats, pile: Floats, edits: Sequence[Edit] = ()
) -> ClassStatistics:
    """The statistics from (C, F) name vectors, a (N, F) pile, and any added classes and labels."""
    names = np.vstack([names, *(edit.attributes for edit in edits if isinstance(edit, NewClass))])
    labelled = pile[:0]
    labels: Ints = np.zeros(0, dtype=np.intp)
    if shots := joined(shots_in_force(edits)):
        pile = pile[~encode_alike(pile, shots.features).any(axis=1)]
        labelled, labels = shots.features[shots.classes >= 0], shots.classes[shots.classes >= 0]
    unit_names = _unit(names)
    directions = class_directions(
        _unit(unit_names - unit_names.mean(axis=0)),
        _unit(space.transform(pile)),
        _unit(space.transform(labelled)),
        labels,
    )
    # Each mean rests on its name at least, so to the tied family every class has rows.
    counts = _NAME_WEIGHT + np.bincount(labels, minlength=len(names))
    no_scatters = [np.zeros((0, space.dimension))] * len(names)
    neighbors = Neighbors(names, counts > 0)
    return ClassStatistics(POOLED, space, neighbors, counts, directions, no_scatters)


def class_directions(names: Floats, pile: Floats, labelled: Floats, labels: Ints) -> Floats:
    """(C, F) unit directions by the module's formulas, from centred unit names and rows."""
    is_own = labels[:, None] == np.arange(len(names))
    known = _NAME_WEIGHT * names + _LABEL_WEIGHT * is_own.T @ labelled
    pile_weight = 1 / (1 + len(labels) / len(names) / _HALVING_LABELS)
    sums = known
    for _ in range(_STEPS):
        shares = softmax(pile @ _unit(sums).T / SOFTNESS, axis=1)
        sums = known + pile_weight * shares.T @ pile
    for _ in range(_GRADIENT_STEPS):
        shares = softmax(labelled @ _unit(sums).T / _GRADIENT_SOFTNESS, axis=1)
        sums = sums + (is_own - shares).T @ labelled
    return _unit(sums)


def _unit(rows: Floats) -> Floats:
    """(N, F) rows at unit length."""
    return transformed(rows, "l2")
