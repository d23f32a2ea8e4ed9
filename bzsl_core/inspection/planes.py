"""The planes in which a meta-class is drawn: principal axes, and the plane of its rivals.

A Student-t projects to a Student-t, so each predictive has an exact covariance in any plane.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from ..evaluation.evaluator import Evaluator, FittedSplit
from ..families.scoring import densities_of, whitening_scale
from ..model.space import principal_axes_of_rows
from ..params import Params
from ..support.types import Floats

_LIKELY_RIVALS = 3
_MARGIN, _WIDENING = 0.05, 0.15  # as shares of the extent
_DEVIATIONS = 2
_OUTLYING = 0.01  # of a class's rows, on each side, may fall outside the bounds
_RIDGE = 1e-12  # of a covariance's trace, since a plane can be flat in one direction


@dataclass(frozen=True)
class Ellipse:
    """A mean and a covariance in the plane."""

    center: Floats  # (2,)
    covariance: Floats  # (2, 2)

    def outline(self, points: int = 37) -> Floats:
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

    def holding(self, points: Floats) -> Self:
        """The same, widened to hold (n, 2) points. It grows by steps, so that it seldom moves."""
        (low, high), step = self.bounds, _WIDENING * np.ptp(self.bounds, axis=0)
        beyond = np.maximum(0, [low - points.min(axis=0), points.max(axis=0) - high])
        steps = np.where(beyond > 0, np.ceil(beyond / step + 0.5), 0)
        return replace(self, bounds=self.bounds + [[-1], [1]] * steps * step)


def principal_plane(evaluator: Evaluator, params: Params, target: int, near: list[int]) -> Plane:
    """The paper's plane: the first two principal components of a class and its neighbours.

    Those are the seen classes `near` it in attributes, and the few whose means are nearest to its
    rows. They stand in for its rivals, which change with the sliders: only K can move this plane.
    """
    data, fit = evaluator.data, evaluator.fit(params)
    statistics, space = fit.statistics, fit.statistics.space

    def fitted() -> Plane:
        """PCA of the rows before whitening, where variance has its usual sense."""
        own, classes = fit.rows[data.test_labels == target], {target, *near}
        if len(own):
            distances = np.linalg.norm(statistics.means - own.mean(axis=0), axis=1)
            order = np.lexsort((data.name_ranks, distances))
            classes.update(order[data.seen[order]][:_LIKELY_RIVALS].tolist())
        training = data.train_rows[np.isin(data.train_labels, list(classes))]
        rows = np.vstack([space.transform(data.features[training]), own])
        unwhitener = space.unwhitener()
        rows = rows if unwhitener is None else rows @ unwhitener
        rows -= rows.mean(axis=0)
        axes = principal_axes_of_rows(rows, 2)
        axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        shares = 100 * np.square(rows @ axes).sum(axis=0) / max(np.square(rows).sum(), 1e-300)
        directions = axes if unwhitener is None else unwhitener @ axes
        centers = statistics.means[[c for c in classes if data.seen[c]]]
        return Plane(directions, _bounds(fit, own, centers, directions), shares)

    key = ("plane", statistics.form, space.row_transform, target, frozenset(near))
    return evaluator.remember(key, fitted)


def rivals_plane(
    evaluator: Evaluator, params: Params, classes: list[int], near: list[int]
) -> Plane:
    """The plane through the predictive means of a class and two rivals, after whitening.

    The first axis runs from the class to its main rival, and the other rival lies above it. The
    bounds also hold the seen classes `near` it.
    """
    fit, statistics = evaluator.fit(params), evaluator.statistics(params)
    means = densities_of(statistics, params, np.array(classes)).means
    scale = whitening_scale(statistics, params)
    axes, triangle = np.linalg.qr(((means[1:] - means[0]) * scale).T)
    axes = np.pad(axes * np.copysign(1, triangle.diagonal()), ((0, 0), (0, 2 - axes.shape[1])))
    directions, own = scale[:, None] * axes, fit.rows[evaluator.data.test_labels == classes[0]]
    centers = np.vstack([means, statistics.means[near]])
    return Plane(directions, _bounds(fit, own, centers, directions))


def _bounds(fit: FittedSplit, own: Floats, centers: Floats, directions: Floats) -> Floats:
    """(2, 2): corners around a class's rows, μ0, and a typical class at each of (n, D) centres."""
    statistics, rows, centers = fit.statistics, own @ directions, centers @ directions
    reach = _DEVIATIONS * np.linalg.norm(directions, axis=0) * statistics.mean_variance**0.5
    points = np.vstack([centers - reach, centers + reach, statistics.global_mean @ directions])
    if len(rows):
        ends = np.quantile(rows, [_OUTLYING, 1 - _OUTLYING], axis=0, method="nearest")
        points = np.vstack([points, ends])
    margin = _MARGIN * np.ptp(points, axis=0)
    margin[margin == 0] = 1
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
