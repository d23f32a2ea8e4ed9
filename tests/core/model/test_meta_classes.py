import numpy as np
import pytest

from bzsl_core import Explorer, InputError, Params
from bzsl_core.model.meta_classes import Neighbors
from tests import oracles
from tests.samples import toy


@pytest.mark.parametrize("seed", range(20))
def test_ties_follow_the_literal_rule(seed):
    rng = np.random.default_rng(seed)
    attributes, seen = rng.integers(2, size=(20, 3)).astype(float), rng.permutation(20) < 6
    for K in range(1, 6):
        found = Neighbors(attributes, seen).meta_classes(K, "order").members
        assert found.tolist() == oracles.meta_classes(attributes, seen, K, "order")


def test_the_closest_class_chooses_first_and_leftovers_are_reported():
    attributes, seen = np.array([[0.0], [10], [2], [1], [3]]), np.arange(5) < 2
    by_order, by_distance = (
        Neighbors(attributes, seen).meta_classes(1, rule) for rule in ("order", "closest")
    )
    assert (by_order.displaced, by_order.twins) == ({3: 2}, {4: 2})
    assert (by_distance.displaced, by_distance.twins) == ({2: 3}, {4: 3})


@pytest.mark.parametrize(
    ("name", "target", "members"),
    [("animals", "blue whale", {"killer whale", "humpback whale"}), ("letters", "R", {"P", "B"})],
)
def test_the_showpieces(built_in, name, target, members):
    assert members_of(built_in(name), target) == members


def test_the_real_blue_whale(real):
    assert members_of(real("animals39"), "blue whale") == {"killer whale", "humpback whale"}


def members_of(data, target):
    found = Neighbors(data.attributes.to_numpy(), data.seen).meta_classes(2, "order")
    return {data.class_names[c] for c in found.members[data.class_names.index(target)]}


@pytest.mark.parametrize("K", [1, 70])
def test_more_seen_classes_than_are_kept_ranked(K):
    attributes = np.random.default_rng(0).integers(2, size=(160, 2)).astype(float)
    attributes[90:] = 0
    seen = np.arange(160) < 90
    found = Neighbors(attributes, seen).meta_classes(K, "order").members
    assert found.tolist() == oracles.meta_classes(attributes, seen, K, "order")


@pytest.mark.parametrize("outlier", [0, 1e9])
def test_the_ranking_is_that_of_exact_distances_with_ties_in_class_order(outlier):
    attributes = np.random.default_rng(0).integers(3, size=(150, 4)) + 1e6
    attributes[7] += outlier
    seen = np.arange(150) % 5 > 0
    squared = np.square(attributes[:, None] - attributes[seen]).sum(axis=2)
    squared[np.flatnonzero(seen), np.arange(seen.sum())] = np.inf
    expected = np.flatnonzero(seen)[np.argsort(squared, axis=1, kind="stable")[:, :64]]
    found = Neighbors(attributes, seen).nearest(np.arange(len(seen)), 64)
    np.testing.assert_array_equal(np.delete(found, 7, axis=0), np.delete(expected, 7, axis=0))


@pytest.mark.parametrize("seed", range(5))
def test_by_default_names_decide_what_is_equal(seed):
    rng = np.random.default_rng(seed)
    attributes, seen = rng.integers(0, 2, (20, 4)).astype(float), np.arange(20) % 3 > 0
    ranks = rng.permutation(20)
    for K in (1, 2, 4):
        found = Neighbors(attributes, seen, name_ranks=ranks).meta_classes(K, "closest").members
        assert found.tolist() == oracles.meta_classes(attributes, seen, K, "closest", ranks)


def test_chosen_members_come_first_and_change_no_other_class():
    explorer, params = Explorer(toy(), None), Params(n_neighbors=2)
    before = explorer.task("test").folds[0].meta_classes(params).members
    other = next(c for c in range(6) if c not in before[7])
    swapped = explorer.with_members({"Kind H": [explorer.data.class_names[other]]})
    after = swapped.task("test").folds[0].meta_classes(params).members
    assert after[7].tolist() == [other, before[7, 0]]
    np.testing.assert_array_equal(np.delete(after, 7, 0), np.delete(before, 7, 0))
    changed = ~np.isclose(swapped.log_likelihood(params), explorer.log_likelihood(params))
    assert np.flatnonzero(changed.any(axis=0)).tolist() == [7]
    assert swapped.provenance(params).marks == ("What-if",)
    with pytest.raises(InputError, match="'kind g' cannot be a member for 'kind h'"):
        explorer.with_members({"kind h": ["kind g"]})
