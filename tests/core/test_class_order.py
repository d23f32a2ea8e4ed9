"""No order of the classes changes a score, a choice or an answer."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.data.splits import complete_split, further_tasks, validation_tasks
from bzsl_core.families import FAMILIES
from tests.samples import toy


def full_of_ties(seed):
    """Three binary attributes for twelve classes: equal distances, and equal classes."""
    attributes = np.random.default_rng(seed).integers(0, 2, (12, 3)).astype(float)
    return toy((12, 9, 14, 7, 11, 8, 13), unseen=5, features=3, seed=seed, attributes=attributes)


def shuffled(data, seed):
    attributes = data.attributes.sample(frac=1, random_state=seed)
    return Dataset.from_arrays(data.X_train, data.y_train, data.X_test, data.y_test, attributes)


def answers(explorer, params):
    return [explorer.data.class_names[c] for c in explorer.predictions(params).folds[0].predicted]


@pytest.mark.parametrize("family", FAMILIES.values(), ids=lambda family: family.label)
@pytest.mark.parametrize("seed", range(3))
def test_every_family_answers_and_scores_alike(family, seed):
    data = full_of_ties(seed)
    first, second = Explorer(data, None), Explorer(shuffled(data, seed), None)
    base = Params(covariance_type=family.covariance_type, ablation=family.ablation, kappa1=1)
    changes = [{}, {"n_neighbors": 1}, {"prototype_weight": 1}, {"unseen_bias": 0.3}, {"beta": 1}]
    for params in (base.replace(**change) for change in changes):
        assert answers(first, params) == answers(second, params)
        assert astuple(first.validate(params)) == pytest.approx(astuple(second.validate(params)))
        assert first.unseen_only(params) == pytest.approx(second.unseen_only(params))
        for ends in zip(
            *(e.predictions(params).intervals().values() for e in (first, second)), strict=True
        ):
            assert ends[0] == pytest.approx(ends[1])


@pytest.mark.parametrize("switches", [{}, {"extended": True, "transductive": True}])
def test_a_search_makes_the_same_choice(switches):
    data = full_of_ties(0)
    first, second = (Explorer(each, None).tune(**switches) for each in (data, shuffled(data, 1)))
    assert first.params == second.params
    assert first.best.result.harmonic == pytest.approx(second.best.result.harmonic)


def test_an_edited_table_is_matched_by_class():
    explorer = Explorer(toy())
    edited = explorer.with_attributes(explorer.data.attributes[::-1])
    assert edited.data.attributes.equals(explorer.data.attributes)


def test_the_authors_rule_goes_by_position():
    data, params = full_of_ties(0), Params(ties="order", kappa1=1)
    assert answers(Explorer(data), params) != answers(Explorer(shuffled(data, 1)), params)


def test_a_seed_draws_the_same_classes_and_rows_in_any_order():
    names, labels = [f"kind {c}" for c in "abcdefghij"], np.repeat(range(10), range(3, 13))
    forward = complete_split(labels, names, None, None, seed=4)
    backward = complete_split(9 - labels, names[::-1], None, None, seed=4)
    np.testing.assert_array_equal(forward.test_rows, backward.test_rows)


@pytest.mark.parametrize("tasks", [validation_tasks, further_tasks])
def test_the_seed_redraws_the_folds(tasks):
    data = full_of_ties(0)
    other = replace(data, seed=1)
    assert [t.seen.tolist() for t in tasks(data)] != [t.seen.tolist() for t in tasks(other)]
