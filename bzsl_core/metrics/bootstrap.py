"""Bootstrap intervals for U, S and H, and paired ones for a difference.

Rows are resampled within each class, so an interval covers the luck of the test rows, not that of
the choice of classes or of the training rows.
"""

import numpy as np

from ..support.types import Bools, Floats, Ints
from .scores import percent

RESAMPLES = 2000
LEVEL = 95

Intervals = dict[str, tuple[float, float]]


def score_intervals(labels: Ints, predictions: Ints, seen: Bools) -> Intervals:
    return _intervals(_resampled_scores(labels, predictions, predictions, seen)[0])


def difference_intervals(labels: Ints, before: Ints, after: Ints, seen: Bools) -> Intervals:
    """For `after` less `before`, both scored on the same resampled rows."""
    first, second = _resampled_scores(labels, before, after, seen)
    return _intervals(second - first)


def _resampled_scores(labels: Ints, first: Ints, second: Ints, seen: Bools) -> Floats:
    """(2, 3, resamples). A row has one of four outcomes, so a class's resample is multinomial."""
    outcomes = (first == labels) + 2 * (second == labels)
    tallies = np.bincount(4 * labels + outcomes, minlength=4 * len(seen)).reshape(-1, 4)
    present = tallies.any(axis=1)
    tallies, seen = tallies[present], seen[present]
    sizes = tallies.sum(axis=1)
    rng = np.random.default_rng(0)
    drawn = rng.multinomial(sizes, tallies / sizes[:, None], (RESAMPLES, len(sizes)))
    accuracy = percent(np.stack([drawn[..., 1], drawn[..., 2]]) + drawn[..., 3], sizes)
    on_unseen, on_seen = (
        accuracy[..., group].mean(axis=-1) if group.any() else np.full((2, RESAMPLES), np.nan)
        for group in (~seen, seen)
    )
    harmonic = 2 * on_unseen * on_seen / np.maximum(on_unseen + on_seen, 1e-300)
    return np.stack([on_unseen, on_seen, harmonic], axis=1)


def _intervals(resampled: Floats) -> Intervals:
    low, high = np.percentile(resampled, [50 - LEVEL / 2, 50 + LEVEL / 2], axis=1).tolist()
    return dict(zip("USH", zip(low, high, strict=True), strict=True))
