import numpy as np

from bzsl_core import Dataset
from bzsl_core.inspection.meta_class import typical_rows


def test_typical_rows_lie_nearest_their_class_mean():
    train, test = np.c_[[0.0, 9, 4, 3, 20, 21]], np.c_[[4.0, 50, 58, 53]]
    data = Dataset.from_arrays(train, [0, 0, 0, 0, 1, 1], test, [0, 2, 2, 2], np.eye(4))
    assert typical_rows(data, 0, 3).tolist() == [2, 3, 0]
    assert typical_rows(data, 2, 9).tolist() == [9, 7, 8]
    assert typical_rows(data, 3, 9).tolist() == []
