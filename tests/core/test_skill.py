from dataclasses import replace

import numpy as np
import pytest

from bzsl_core.data import chance_warning
from bzsl_core.data.skill import _RIDGES, _least_errors, skill_of
from bzsl_core.model.prototypes import kernel_matrix
from tests.samples import toy

WORDS = "the side information predicts the class means no better than chance"


def shuffled(data, seed=0):
    order = np.random.default_rng(seed).permutation(len(data.seen))
    return replace(data, attributes=data.attributes.iloc[order].set_axis(data.attributes.index))


def with_seen(data, count):
    kept = np.isin(data.train_labels, np.flatnonzero(data.seen)[:count])
    return replace(data, train_rows=data.train_rows[kept])


def literal_error(attributes, targets, kernel, ridge):
    """One kernel ridge regression, with an intercept, for each class left out."""
    n, error = len(targets), 0
    similarity = kernel_matrix(attributes, np.ones(n, bool), kernel)
    for left_out in range(n):
        rest = np.arange(n) != left_out
        system = np.pad(
            similarity[rest][:, rest] + ridge * np.eye(n - 1), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        solution = np.linalg.solve(system, np.pad(targets[rest], ((0, 1), (0, 0))))
        predicted = np.append(similarity[left_out, rest], 1) @ solution
        error += np.square(targets[left_out] - predicted).sum()
    return error


@pytest.mark.parametrize("shares_space", [False, True])
def test_the_closed_form_equals_refitting_without_each_class(shares_space):
    rng = np.random.default_rng(0)
    attributes = rng.normal(size=(7, 4))
    means = 0.6 * attributes + 0.3 * rng.normal(size=(7, 4))
    orders = np.array([np.arange(7), rng.permutation(7)])
    expected = [
        min(
            literal_error(attributes, means[order] - g * attributes, kernel, ridge)
            for kernel in ("rbf", "linear")
            for ridge in _RIDGES
            for g in (np.linspace(0, 1, 41) if shares_space else [0])
        )
        for order in orders
    ]
    found = _least_errors(attributes, means, attributes if shares_space else None, orders)
    np.testing.assert_allclose(found, expected, rtol=2e-3 if shares_space else 1e-9)


@pytest.mark.parametrize("name", ["letters", "digits", "animals", "intents"])
def test_no_built_in_set_raises_a_false_alarm(built_in, name):
    assert chance_warning(built_in(name)) == ""


@pytest.mark.parametrize("name", ["letters", "animals", "intents"])
def test_rows_out_of_step_with_their_classes_are_noticed(built_in, name):
    warning = chance_warning(shuffled(built_in(name)))
    assert WORDS in warning
    assert "out of step" in warning


@pytest.mark.parametrize("name", ["animals39", "birds100"])
def test_real_attributes_pass_and_their_shuffles_do_not(real, name):
    assert chance_warning(real(name)) == ""
    assert WORDS in chance_warning(shuffled(real(name)))


def test_a_shared_space_is_judged_on_few_classes(built_in):
    data = with_seen(built_in("intents"), 6)
    codes = np.random.default_rng(0).normal(size=data.attributes.shape)
    assert chance_warning(data) == ""
    assert WORDS in chance_warning(replace(data, attributes=data.attributes * 0 + codes))


def test_few_classes_with_attributes_are_not_judged(built_in):
    assert chance_warning(with_seen(shuffled(built_in("animals")), 11)) == ""


def test_test_rows_and_units_play_no_part():
    data = toy(sizes=(9,) * 14)
    features = data.features * [1e6, 1, 1e-6, 1, 1]
    features[data.test_rows] = 0
    assert skill_of(replace(data, features=features)) == pytest.approx(skill_of(data))


@pytest.mark.filterwarnings("error")
def test_degenerate_data_gives_the_warning_and_no_error():
    data = toy(sizes=(1,) * 14)
    assert WORDS in chance_warning(replace(data, features=np.ones_like(data.features)))
    assert WORDS in chance_warning(replace(data, attributes=data.attributes * 0))


@pytest.mark.parametrize("name", ["animals", "intents"])
def test_rows_that_are_off_by_one_are_noticed_though_neighbours_are_alike(built_in, name):
    data = built_in(name)
    late = data.attributes * 0 + np.roll(data.attributes.to_numpy(), 1, axis=0)
    assert WORDS in chance_warning(replace(data, attributes=late))


def test_running_numbers_are_noticed_though_similar_classes_are_listed_together(built_in):
    data = built_in("intents")
    (tens, units), rng = divmod(np.arange(len(data.seen)), 10), np.random.default_rng(0)
    digits = rng.normal(size=(2, 10, data.attributes.shape[1]))
    coded = replace(data, attributes=data.attributes * 0 + digits[0, tens] + digits[1, units] / 3)
    assert skill_of(coded).value > 0.03
    assert WORDS in chance_warning(coded)
