import numpy as np
import pytest

from bzsl_core import Explorer, Params
from tests.samples import toy

#: Four seen classes, then three unseen, of which the last two are the same.
ATTRIBUTES = np.array([[0.0, 0], [0, 1], [3, 0], [9, 9], [0, 0.25], [7, 9], [7, 9]])
EXPLORER = Explorer(toy(sizes=(9,) * 4, attributes=ATTRIBUTES))


def test_the_attribute_that_kept_the_runner_up_out_comes_first():
    found = EXPLORER.deciding_attributes(Params(n_neighbors=1), "kind e")
    assert found["attribute"].tolist() == ["trait 1", "trait 0"]
    assert found["pull"].tolist() == pytest.approx([0.75**2 - 0.25**2, 0])


def test_classes_with_equal_attributes_are_the_closest_pair():
    found = EXPLORER.lookalikes()
    assert found.drop(columns="distance").to_numpy().tolist() == [
        ["kind f", "kind g", "unseen", ""],
        ["kind e", "kind a", "seen", "trait 1"],
    ]
    assert found["distance"].tolist() == pytest.approx([0, 0.25 / 0.75])
