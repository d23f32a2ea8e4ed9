"""`fit_training` from pieces of a file: one pass for the PCA, and one for the classes."""

from collections.abc import Sequence

import numpy as np

from ..data.checks import require_two_seen_classes
from ..model import space as spaces
from ..model.meta_classes import Neighbors
from ..model.space import FeatureSpace
from ..model.statistics import ClassStatistics, whitened
from ..support.types import Components, Floats, Ints, Progress, no_progress
from .moments import Form, Moments
from .runners import Runner
from .shards import Piece


def fit_streamed(
    pieces: Sequence[Piece],
    counts: Ints,
    n_features: int,
    attributes: Floats,
    covariance_type: str,
    n_components: Components,
    runner: Runner,
    progress: Progress = no_progress,
) -> ClassStatistics:
    """`counts` holds each class's number of training rows."""
    require_two_seen_classes(counts)
    spare_rows = int(counts.sum() - np.count_nonzero(counts))
    spaces.require_variation(spare_rows > 0)
    kept = spaces.components_to_keep(n_components, covariance_type, n_features, spare_rows)
    space = _fit_space(pieces, kept, runner, lambda share: progress(share / 2))

    form: Form = "diagonal" if covariance_type == "diag" else "root"
    classes: dict[int, Moments] = {}
    for done, part in enumerate(runner.map(_class_moments, (space, form), pieces), 1):
        classes |= {c: classes[c].merged(new) if c in classes else new for c, new in part.items()}
        progress((1 + done / len(pieces)) / 2)

    means = np.zeros((len(counts), space.dimension))
    means[list(classes)] = [moments.mean for moments in classes.values()]
    empty = np.zeros(space.dimension if form == "diagonal" else (0, space.dimension))
    scatters = [classes[c].scatter if c in classes else empty for c in range(len(counts))]
    neighbors = Neighbors(attributes, counts > 0)
    statistics = ClassStatistics(covariance_type, space, neighbors, counts, means, scatters)
    if covariance_type == "diag":
        spaces.require_variation(statistics.mean_variance > 0)
        return statistics
    return whitened(statistics)


def _fit_space(
    pieces: Sequence[Piece], kept: int | None, runner: Runner, progress: Progress
) -> FeatureSpace:
    form: Form = "matrix" if kept else "diagonal"
    parts = runner.map(_moments, form, pieces)
    total = next(parts)
    for done, part in enumerate(parts, 2):
        total = total.merged(part)
        progress(done / len(pieces))
    basis = spaces.principal_axes(total.scatter, kept) if kept else None
    return FeatureSpace(total.mean, np.ones_like(total.mean), basis)


def _moments(form: Form, piece: Piece) -> Moments:
    return Moments.of(piece.read()[0], form)


def _class_moments(shared: tuple[FeatureSpace, Form], piece: Piece) -> dict[int, Moments]:
    (space, form), (features, labels) = shared, piece.read()
    rows = space.transform(features)
    return {c: Moments.of(rows[labels == c], form) for c in np.unique(labels).tolist()}
