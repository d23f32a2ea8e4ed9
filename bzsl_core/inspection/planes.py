"""The planes in which a meta-class is drawn: principal axes, and the plane of its rivals.

A Student-t projects to a Student-t, so each predictive has an exact covariance in any plane.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..evaluation.evaluator import Evaluator
from ..families.registry import effective, family_of
from ..families.scoring import densities_of
from ..model.space import principal_axes_of_rows
from ..model.statistics import ClassStatistics
from ..params import Params
from ..support.types import Floats

_CLASSES_IN_PCA = 6
_MARGIN = 0.04  # as a share of the extent
_DEVIATIONS = 1.5
_OUTLYING = 0.01  # of a class's rows, on each side, may fall outside the bounds
_RIDGE = 1e-12  # of a covariance's trace, since a plane can be flat in one direction


@dataclass(frozen=True)
class Ellipse:
    """A mean and a covariance in the plane."""

    center: Floats  # (2,)
    covariance: Floats  # (2, 2)

    def outline(self, points: int = 49) -> Floats:
        """(points, 2), at two standard deviations, which holds about 86% of a Gaussian."""
        # The symmetric root varies smoothly with the covariance, so animations do not spin.
        # That of a 2 × 2 matrix Σ is (Σ + p·I)/√(trace + 2p), where p² is its determinant.
        (var_x, cov), (_, var_y) = self.covariance.tolist()
        p = math.sqrt(max(var_x * var_y - cov**2, 0))
        root = np.array([[var_x + p, cov], [cov, var_y + p]])
        root /= math.sqrt(var_x + var_y + 2 * p) or 1
        return self.center + 2 * _circle(points) @ root

    def log_density(self, points: Floats) -> Floats:
        """(n,): the Gaussian's log-density at (n, 2) points, less the constant that all share."""
        covariance = self.covariance + _RIDGE * (np.trace(self.covariance) or 1) * np.eye(2)
        offsets = points - self.center
        squared = np.vecdot(offsets @ np.linalg.inv(covariance), offsets)
        return -(squared + np.log(np.linalg.det(covariance))) / 2


@cache
def _circle(points: int) -> Floats:
    """(points, 2): the unit circle, closed."""
    angles = np.linspace(0, 2 * np.pi, points)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class Plane:
    """Two axes in the model's space, and the part of their plane that is worth drawing."""

    directions: Floats  # (D, 2)
    bounds: Floats  # (2, 2): lowest and highest corner
    variance_shares: Floats | None = None  # (2,) percent, of principal axes


def principal_plane(evaluator: Evaluator, params: Params, target: int) -> Plane:
    """The paper's plane: the first two principal components of the seen classes near `target`.

    They are those of the training rows before whitening, where variance has its usual sense. Rivals
    change with the sliders and so take no part: only K can move this plane.
    """
    data, statistics = evaluator.data, evaluator.fit(params).statistics
    nearest = statistics.neighbors.nearest(np.array([target]), _CLASSES_IN_PCA)[0].tolist()
    members = evaluator.meta_classes(params).members[target].tolist()
    near, space = tuple(sorted({target, *nearest, *members})), statistics.space

    def fit() -> Plane:
        """The axes, with bounds that hold the class's rows and the centre of any rival."""
        unwhitener = space.unwhitener()
        rows = space.transform(data.features[data.train_rows[np.isin(data.train_labels, near)]])
        rows = rows if unwhitener is None else rows @ unwhitener
        rows -= rows.mean(axis=0)
        axes = principal_axes_of_rows(rows, 2)
        axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        shares = 100 * np.square(rows @ axes).sum(axis=0) / max(np.square(rows).sum(), 1e-300)
        directions = axes if unwhitener is None else unwhitener @ axes
        bounds = _bounds(evaluator, params, target, statistics.means[data.seen], directions)
        return Plane(directions, bounds, shares)

    return evaluator.remember(("plane", statistics.form, space.row_transform, target, near), fit)


def rivals_plane(evaluator: Evaluator, params: Params, classes: list[int]) -> Plane:
    """The plane through the predictive means of a class and two rivals, after whitening.

    The first axis runs from the class to its main rival, and the other rival lies above it.
    """
    statistics = evaluator.statistics(params)
    means = densities_of(statistics, params, np.array(classes)).means
    scale = whitening_scale(statistics, params)
    axes, triangle = np.linalg.qr(((means[1:] - means[0]) * scale).T)
    axes = np.pad(axes * np.copysign(1, triangle.diagonal()), ((0, 0), (0, 2 - axes.shape[1])))
    directions = scale[:, None] * axes
    return Plane(directions, _bounds(evaluator, params, classes[0], means, directions))


def whitening_scale(statistics: ClassStatistics, params: Params) -> Floats:
    """(D,): what scales the model's space so that a typical class is round."""
    precision = family_of(params).precision
    if precision is None:
        return np.ones(statistics.dimension)
    return np.sqrt(precision(statistics, effective(params)))


def _bounds(
    evaluator: Evaluator, params: Params, target: int, centers: Floats, directions: Floats
) -> Floats:
    """(2, 2): corners around a typical class at each of (n, D) centres, and a class's rows."""
    fit = evaluator.fit(params)
    reach = _DEVIATIONS * np.linalg.norm(directions, axis=0) * fit.statistics.mean_variance**0.5
    points = np.vstack([centers @ directions - reach, centers @ directions + reach])
    rows = fit.rows[evaluator.data.test_labels == target] @ directions
    if len(rows):
        ends = np.quantile(rows, [_OUTLYING, 1 - _OUTLYING], axis=0, method="nearest")
        points = np.vstack([points, ends])
    margin = _MARGIN * np.ptp(points, axis=0)
    margin[margin == 0] = 1
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
