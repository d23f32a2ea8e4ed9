"""The examples that best stand for a class."""

import numpy as np

from ..data.dataset import Dataset
from ..support.types import Ints


def typical_rows(data: Dataset, target: int, count: int) -> Ints:
    """Up to `count` rows of class `target`, as positions in `features`, nearest its mean first.

    They are training rows, or test rows for an unseen class. They are only ever shown, so no
    score depends on the choice.
    """
    rows = data.train_rows if data.seen[target] else data.test_rows
    rows = rows[data.labels[rows] == target]
    if not len(rows):
        return rows
    features = data.features[rows]
    distances = np.linalg.norm(features - features.mean(axis=0), axis=1)
    return rows[np.argsort(distances, kind="stable")[:count]]
