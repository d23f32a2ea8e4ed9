"""Whether a data set fits the fast path's memory, judged before anything is computed."""

import numpy as np

from ..data.dataset import Dataset
from ..model.space import MAX_AUTO_COMPONENTS

_TYPICAL_TERMS = 24
_TYPICAL_POOL = 3  # classes whose scatters one predictive pools
_SHARES = (1.0, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)


def bytes_needed(data: Dataset, share: float = 1.0) -> int:
    """About what the statistics and one distance table take, for this share of the rows."""
    dimension = min(MAX_AUTO_COMPONENTS, data.features.shape[1])
    sizes, n_classes = share * data.train_counts[data.seen], len(data.seen)
    roots = 8 * dimension * np.minimum(sizes, 2 * dimension).sum()
    vectors = 4 * dimension * n_classes * min(dimension, _TYPICAL_POOL * sizes.mean())
    per_row = 4 * (_TYPICAL_TERMS * n_classes + 2 * dimension)
    return int(roots + vectors + per_row * share * len(data.test_rows))


def share_that_fits(data: Dataset, budget: int) -> float:
    """The largest round share of the rows that `budget` bytes can hold."""
    return next((share for share in _SHARES if bytes_needed(data, share) <= budget), _SHARES[-1])
