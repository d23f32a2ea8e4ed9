"""Rows that come in groups, such as a subject's, in splits and in intervals."""

from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import Explorer, InputError
from bzsl_core.data.splits import complete_split, further_tasks, validation_tasks
from bzsl_core.metrics import Predictions
from tests.samples import toy

NAMES, UNSEEN = list("abcdef"), np.arange(6) > 3
LABELS = np.repeat(range(6), 50)
GROUPS = {"crossed": np.tile(np.arange(50) // 5, 6), "nested": np.arange(300) // 5}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("layout", "n_unseen_rows"), [("crossed", 10), ("nested", 50)])
def test_a_seeded_split_holds_out_a_fifth_of_the_groups_whole(layout, n_unseen_rows, seed):
    groups = GROUPS[layout]
    split = complete_split(LABELS, NAMES, None, UNSEEN, seed, groups)
    assert not set(groups[split.train_rows]) & set(groups[split.test_rows])
    assert np.bincount(LABELS[split.train_rows]).tolist() == [40] * 4
    assert np.bincount(LABELS[split.test_rows]).tolist() == [10] * 4 + [n_unseen_rows] * 2


def test_no_group_is_on_both_sides_of_a_fold():
    data = toy(sizes=(20,) * 6)
    data = replace(data, groups=np.arange(len(data.labels)) % 5)
    for task in [*validation_tasks(data), *further_tasks(data)]:
        assert not set(data.groups[task.train_rows]) & set(data.groups[task.test_rows])
        assert len(np.unique(task.test_labels)) == 6


def test_a_single_group_cannot_be_split():
    with pytest.raises(InputError, match="No group can be held out"):
        complete_split(LABELS, NAMES, None, UNSEEN, 0, np.zeros(300, int))


def test_one_scored_group_gives_no_interval_and_says_so():
    data = toy()
    groups = np.arange(len(data.labels)) % 5 + 1
    groups[data.test_rows] = 0
    explorer = Explorer(replace(data, groups=groups))
    assert np.isnan(explorer.predictions().intervals()["H"]).all()
    assert "no interval" in " ".join(explorer.summary().notices)
    assert "no interval" not in " ".join(Explorer(data).summary().notices)


def test_intervals_resample_groups():
    groups = GROUPS["crossed"]
    predicted = np.where(groups < 5, LABELS, -1)  # Five subjects are all right, and five all wrong.
    assert Predictions.of(LABELS, predicted, ~UNSEEN).intervals()["S"] == pytest.approx(
        (43, 57), 0.02
    )
    assert Predictions.of(LABELS, predicted, ~UNSEEN, groups).intervals()["S"] == pytest.approx(
        (20, 80)
    )
    assert np.isnan(Predictions.of(LABELS, predicted, ~UNSEEN, 0 * groups).intervals()["S"]).all()
