"""`fit_statistics` from pieces of a file: one pass for the PCA, and one for the classes.

A form that keeps no scatters takes a third pass, for their mean Σ̄.
"""

from collections.abc import Sequence

import numpy as np

from ..families.registry import effective, family_of
from ..model import fitting
from ..model import space as spaces
from ..model.forms import ScatterForm
from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace
from ..model.statistics import ClassStatistics
from ..model.transforms import transformed
from ..params.fields import Params
from ..support.errors import InputError
from ..support.types import Components, Floats, Ints, Progress, no_progress
from .moments import MomentForm, Moments
from .runners import Runner
from .shards import Piece


def fit_streamed(
    pieces: Sequence[Piece],
    counts: Ints,
    n_features: int,
    attributes: Floats,
    params: Params,
    n_components: Components,
    runner: Runner,
    progress: Progress = no_progress,
) -> ClassStatistics:
    """The statistics that the family of `params` needs. `counts` holds each class's rows."""
    family = family_of(params)
    if family.form.raw:
        raise InputError(f"{family.label} is not streamed. Use the full, diagonal or tied model.")
    form, n_passes = family.form, 3 if family.form.scatter == "none" else 2
    done = 0

    def count_piece() -> None:
        """Report one more piece of all the passes."""
        nonlocal done
        done += 1
        progress(done / (n_passes * len(pieces)))

    kept = fitting.dimension_to_keep(counts, n_features, form, n_components)
    transform, total = effective(params).feature_transform, None
    for part in runner.map(_moments, ("matrix" if kept else "none", transform), pieces):
        total = total.merged(part) if total else part
        count_piece()
    assert total is not None
    basis = spaces.principal_axes(total.scatter, kept) if kept else None
    space = FeatureSpace(total.mean, np.ones_like(total.mean), basis, row_transform=transform)

    classes: dict[int, Moments] = {}
    for parts in runner.map(_class_moments, (space, form.scatter), pieces):
        classes |= {c: classes[c].merged(new) if c in classes else new for c, new in parts.items()}
        count_piece()
    means = np.zeros((len(counts), space.dimension))
    means[list(classes)] = [moments.mean for moments in classes.values()]
    empty = np.zeros(space.dimension if form.scatter == "diagonal" else (0, space.dimension))
    scatters = [classes[c].scatter if c in classes else empty for c in range(len(counts))]
    neighbors = Neighbors(attributes, counts > 0)
    statistics = ClassStatistics(form, space, neighbors, counts, means, scatters)
    if not form.whitens:
        return fitting.require_variance(statistics)

    if form.scatter == "root":
        return fitting.whitened(statistics, fitting.mean_covariance(statistics))
    covariance = np.zeros((space.dimension, space.dimension))
    for share in runner.map(_share_of_covariance, statistics, pieces):
        covariance += share
        count_piece()
    return fitting.whitened(statistics, covariance)


def _moments(shared: tuple[MomentForm, str | None], piece: Piece) -> Moments:
    """Those of all a piece's rows, after the feature transform."""
    form, transform = shared
    return Moments.of(transformed(piece.read()[0], transform), form)


def _share_of_covariance(statistics: ClassStatistics, piece: Piece) -> Floats:
    """(D, D): what a piece's rows add to Σ̄."""
    features, labels = piece.read()
    rows = statistics.space.transform(features)
    return fitting.share_of_covariance(rows, labels, statistics.counts, statistics.means)


def _class_moments(shared: tuple[FeatureSpace, ScatterForm], piece: Piece) -> dict[int, Moments]:
    """Those of each class in a piece, in the model's space."""
    (space, form), (features, labels) = shared, piece.read()
    rows = space.transform(features)
    return {c: Moments.of(rows[labels == c], form) for c in np.unique(labels).tolist()}
