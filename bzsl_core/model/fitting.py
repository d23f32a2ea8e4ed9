"""From training rows to class statistics: transform, scale, reduce, summarise and whiten."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.checks import require_two_seen_classes
from ..support.parallel import blocks, for_each
from ..support.types import Components, Floats, Ints
from . import space as spaces
from .meta_classes import Neighbors
from .space import FeatureSpace, center_and_scale, transformed
from .statistics import ClassStatistics, Form, class_moments

_ROWS_AT_ONCE = 4096
_FLOAT64_WORK = 2e7  # classes × rows × dimensions that are still quick in float64
# float32 loses a row's place in its class once classes are this many variances apart.
_FLOAT32_SEPARATION = 30.0
_FLOAT32_RANGE = (1e-10, 1e10)


def dimension_to_keep(
    counts: Ints, n_features: int, form: Form, n_components: Components
) -> int | None:
    """The PCA dimension for classes with (C,) `counts` rows, or None to skip PCA."""
    require_two_seen_classes(counts)
    if form.raw:
        return None
    spaces.require_variation(_spare_rows(counts) > 0)
    return spaces.components_to_keep(n_components, form.whitens, n_features, _spare_rows(counts))


def fit_space(
    features: Floats, kept: int | None, standardize: bool, transform: str | None
) -> FeatureSpace:
    """The centre, the scale and the `kept` principal axes of (N, F) rows."""
    rows = transformed(features, transform)
    center, scale = center_and_scale(rows, standardize)
    basis = None
    if kept is not None:
        centered = rows - center
        if standardize:
            centered /= scale
        basis = spaces.principal_axes_of_rows(centered, kept)
    return FeatureSpace(center, scale, basis, row_transform=transform)


def statistics_in(
    space: FeatureSpace,
    rows: Floats,
    labels: Ints,
    neighbors: Neighbors,
    form: Form,
    feature_names: Sequence[str] | None = None,
) -> ClassStatistics:
    """The class statistics of (N, P) training rows, which `space` has mapped."""
    counts, means, scatters = class_moments(rows, labels, len(neighbors.seen), form.scatter)
    statistics = ClassStatistics(form, space, neighbors, counts, means, scatters)
    if not form.whitens:
        return require_variance(statistics)
    if form.scatter == "root":
        return whitened(statistics, mean_covariance(statistics), feature_names)
    covariance = np.zeros((space.dimension, space.dimension))
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        covariance += share_of_covariance(rows[block], labels[block], counts, means)
    return whitened(statistics, covariance, feature_names)


def _covariance_weights(counts: Ints) -> Floats:
    """(C,): each scatter's weight in Σ̄, the mean of S/(n − 1) over the classes with n > 1."""
    return 1 / (np.maximum(counts - 1, 1) * np.count_nonzero(counts > 1))


def mean_covariance(statistics: ClassStatistics) -> Floats:
    """(D, D): Σ̄, from the roots of the scatters."""
    covariance = np.zeros((statistics.dimension, statistics.dimension))
    scales, roots = np.sqrt(_covariance_weights(statistics.counts)), statistics.scatters
    classes_at_once = max(1, _ROWS_AT_ONCE // max(map(len, roots)))
    for classes in blocks(len(roots), classes_at_once):
        root = np.vstack([scales[c] * roots[c] for c in range(classes.start, classes.stop)])
        covariance += root.T @ root
    return covariance


def share_of_covariance(rows: Floats, labels: Ints, counts: Ints, means: Floats) -> Floats:
    """(D, D): what some rows add to Σ̄."""
    deviations = rows - means[labels]
    deviations *= np.sqrt(_covariance_weights(counts))[labels, None]
    return deviations.T @ deviations


def require_variance(statistics: ClassStatistics) -> ClassStatistics:
    """The same statistics, unless they are diagonal scatters that are all zero."""
    if statistics.form.scatter == "diagonal":
        spaces.require_variation(statistics.mean_variance > 0)
    return statistics


def whitened(
    statistics: ClassStatistics, covariance: Floats, feature_names: Sequence[str] | None = None
) -> ClassStatistics:
    """The statistics in the space where their mean class `covariance` Σ̄ is the identity."""
    space, magnitude = statistics.space, np.abs(statistics.means).max(axis=0)
    whitener, log_jacobian, constant = spaces.whitening(covariance, magnitude)
    sphere = None
    if statistics.form.scatter == "none":
        whitener, sphere = spaces.along_axes_of_sphere(whitener, covariance)
    named = constant if space.basis is None else []
    notices = [spaces.dropped_columns_notice(named, feature_names)] if named else []
    if whitener.shape[1] < statistics.dimension - len(named):
        notices.append(
            f"Kept {whitener.shape[1]} of {statistics.dimension} dimensions: "
            "in the others no seen class varies."
        )
    space = replace(
        space,
        whitener=whitener,
        sphere=sphere,
        log_jacobian=log_jacobian,
        notices=tuple(notices),
        warning=spaces.crowding_warning(whitener.shape[1], _spare_rows(statistics.counts)),
    )
    scatters = list(statistics.scatters)

    def whiten(classes: slice) -> None:
        scatters[classes] = [root @ whitener for root in scatters[classes]]

    for_each(whiten, blocks(len(scatters), 1 + len(scatters) // 16))
    return replace(statistics, space=space, means=statistics.means @ whitener, scatters=scatters)


def in_working_precision(statistics: ClassStatistics, rows: Floats) -> Floats:
    """(N, D) rows of the model's space, in float32 where that is safe and pays."""
    if statistics.form.raw or len(statistics.counts) * rows.size <= _FLOAT64_WORK:
        return rows
    farthest_mean = np.square(statistics.means[statistics.counts > 0]).mean(axis=1).max()
    are_close = farthest_mean / statistics.mean_variance < _FLOAT32_SEPARATION
    in_range = _FLOAT32_RANGE[0] < max(rows.max(), -rows.min()) < _FLOAT32_RANGE[1]
    return rows.astype(np.float32) if in_range and are_close else rows


def _spare_rows(counts: Ints) -> int:
    """N − C, the highest rank that Σ̄ can have."""
    return int(counts.sum() - np.count_nonzero(counts))
