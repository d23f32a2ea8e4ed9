"""The estimator and the Explorer against the literal oracle."""

from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import BZSLClassifier, Explorer, Params, load_dataset
from bzsl_core.evaluation import Caches, Evaluator
from bzsl_core.families.mixture import RIDGE
from bzsl_core.params import changed_fields
from bzsl_core.solver import move
from tests import oracles
from tests.samples import settings_across_the_sliders, toy


def with_constant_features():
    data = toy()
    return replace(data, features=np.insert(data.features, [0, 3], [7.1, 0], axis=1))


def letters():
    data = load_dataset("letters")
    return replace(data, test_rows=data.test_rows[:150])


CASES = {
    "plain": (toy, None),
    "large classes": (letters, None),
    "one-row classes": (lambda: toy(sizes=(1, 1, 15, 2, 20, 1)), None),
    "constant features": (with_constant_features, None),
    "duplicate attributes": (lambda: toy(attributes=np.tile(np.eye(3), (3, 1))), None),
    "more features than rows": (lambda: toy(features=200), 15),
    "pools below full rank": (lambda: toy(sizes=(6,) * 18, features=40), None),
}


def estimated(data, params, n_components=None):
    options = changed_fields(params)
    model = BZSLClassifier(data.attributes, n_components=n_components, **options)
    return model.fit(data.X_train, data.y_train).log_likelihood(data.X_test)


@pytest.mark.parametrize("covariance_type", ["full", "diag"])
@pytest.mark.parametrize("case", CASES)
def test_across_the_sliders(case, covariance_type):
    make, n_components = CASES[case]
    data = make()
    explorer = Explorer(data, n_components)
    for params in settings_across_the_sliders(data, 16, covariance_type=covariance_type):
        expected = oracles.log_likelihood(data, params, n_components)
        np.testing.assert_allclose(estimated(data, params, n_components), expected, rtol=1e-8)
        np.testing.assert_allclose(explorer.log_likelihood(params), expected, 1e-6, 0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("budget", "way"),
    [(2**30, (True, True)), (20 * 2**20, (True, False)), (2**22, (False, None))],
    ids=["table", "spectra only", "direct"],
)
def test_float32_stays_within_tolerance(budget, way):
    data = toy(sizes=(20, 150, 60, 1, 90, 300, 40, 25), features=120, test_rows=1500)
    evaluator = Evaluator(data, None, Caches(budget))
    assert evaluator.fit(Params()).rows.dtype == np.float32
    table = evaluator.table(Params())
    assert (table is not None, table and table.terms is not None) == way
    some = replace(data, test_rows=data.test_rows[::100])
    for params in settings_across_the_sliders(data, 16):
        expected = oracles.log_likelihood(some, params)
        np.testing.assert_allclose(evaluator.scores(params)[::100], expected, 1e-6, 0.02)


def test_real_features_stay_within_tolerance(real):
    data = real("animals39")
    explorer, some = Explorer(data, 500), replace(data, test_rows=data.test_rows[::25])
    for params in settings_across_the_sliders(data, 4, n_neighbors=2):
        expected = oracles.log_likelihood(some, params, 500)
        np.testing.assert_allclose(explorer.log_likelihood(params)[::25], expected, 1e-6, 0.02)


def test_a_drag_of_m_and_s_on_real_features_stays_within_tolerance(real):
    data = real("animals39")
    explorer, some = Explorer(data, 500), replace(data, test_rows=data.test_rows[::25])
    for m_ratio, s in [(50, 3), (5, 3), (1, 20), (1000, 0.1)]:
        params = Params(m_ratio=m_ratio, s=s)
        found = explorer.log_likelihood(params)[::25]
        np.testing.assert_allclose(found, oracles.log_likelihood(some, params, 500), 1e-6, 0.02)


@pytest.mark.parametrize("options", [{"m": 7, "s": 1e3}, {"m": 1e9}, {"m": 40.5}])
def test_an_explicit_m_even_outside_the_tables_range(options):
    data, params = toy(), Params(**options)
    expected = oracles.log_likelihood(data, params)
    np.testing.assert_allclose(Explorer(data, None).log_likelihood(params), expected, 1e-6, 0.02)


@pytest.mark.parametrize("distance", [1e3, 1e12, 1e60])
@pytest.mark.parametrize("b0", [None, 0.5])
def test_the_diagonal_model_far_in_the_tails(distance, b0):
    data = toy(features=300)
    features = data.features.copy()
    features[data.test_rows[::2]] *= distance
    data, params = replace(data, features=features), Params(covariance_type="diag", b0=b0, a0=3)
    expected = oracles.log_likelihood(data, params)
    np.testing.assert_allclose(estimated(data, params), expected, rtol=1e-8)


def test_the_float32_diagonal_kernel_in_the_tails():
    data = toy(features=600, test_rows=450)
    features = data.features.copy()
    features[data.test_rows[::100]] *= 1e7
    data, params = replace(data, features=features), Params(covariance_type="diag")
    evaluator = Evaluator(data)
    assert evaluator.fit(params).rows.dtype == np.float32
    expected = oracles.log_likelihood(replace(data, test_rows=data.test_rows[::50]), params)
    np.testing.assert_allclose(evaluator.scores(params)[::50], expected, 1e-5, 0.02)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("covariance_type", ["full", "diag"])
def test_prototypes(kernel, covariance_type):
    data = toy()
    params = Params(prototype_weight=0.7, prototype_kernel=kernel, covariance_type=covariance_type)
    expected = oracles.log_likelihood(data, params)
    np.testing.assert_allclose(estimated(data, params), expected, rtol=1e-8)
    np.testing.assert_allclose(Explorer(data, None).log_likelihood(params), expected, 1e-6)


def test_v1_is_gaussians_and_their_mixtures():
    data, params = toy(), Params(ablation="v1", n_neighbors=3)
    expected = oracles.mixture_log_likelihood(data, 3, RIDGE)
    np.testing.assert_allclose(estimated(data, params), expected, rtol=1e-8)


def test_v2_is_the_model_at_a_tiny_kappa1():
    expected = oracles.log_likelihood(toy(), Params(kappa1=0.001))
    np.testing.assert_allclose(estimated(toy(), Params(ablation="v2")), expected, rtol=1e-8)


@pytest.mark.parametrize("covariance_type", ["full", "diag"])
def test_without_meta_classes_each_class_hangs_from_the_global_prior(covariance_type):
    data, params = toy(), Params(ablation="flat", covariance_type=covariance_type, kappa0=2)
    expected = oracles.log_likelihood(data, params)
    for scores in (estimated(data, params), Explorer(data, None).log_likelihood(params)):
        np.testing.assert_allclose(scores, expected, rtol=1e-8)
        assert np.ptp(scores[:, ~data.seen], axis=1).max() < 1e-9
    assert not scores[:, ~data.seen].argmax(axis=1).any()  # The first by name wins the tie.


@pytest.mark.parametrize("rho", [0, 0.6])
def test_moves_that_reuse_kept_products(monkeypatch, rho):
    made, multiply = [], move.multiply_out
    monkeypatch.setattr(move, "multiply_out", lambda *a: made.append(1) or multiply(*a))
    data = toy(sizes=(9, 30, 1, 14, 60, 25), features=40)
    explorer = Explorer(data, None)
    for kappa0, kappa1 in [(1, 10), (0.001, 1000), (1000, 0.001), (3, 0.2)]:
        params = Params(kappa0=kappa0, kappa1=kappa1, prototype_weight=rho, m_ratio=2)
        expected = oracles.log_likelihood(data, params)
        np.testing.assert_allclose(explorer.log_likelihood(params), expected, rtol=1e-8)
    assert len(made) == 1


@pytest.mark.parametrize("sizes", [(9, 30, 1, 14, 60, 25), (6,) * 18])
@pytest.mark.parametrize("rho", [0, 0.6])
def test_moves_of_m_and_s_reuse_products_until_another_slider_moves(monkeypatch, rho, sizes):
    made, multiply = [], move.multiply_out
    monkeypatch.setattr(move, "multiply_out", lambda *a: made.append(1) or multiply(*a))
    monkeypatch.setattr(move, "_COST_OF_A_READ", 0)
    data = toy(sizes=sizes, features=40)
    explorer, base = Explorer(data, None), Params(prototype_weight=rho)
    others = [{}, {"kappa0": 30}, {"kappa1": 0.2}, {"prototype_weight": 1}]
    for number, changes in enumerate(others, 1):
        for m_ratio, s in [(50, 3), (1, 20), (1000, 0.1), (2, 1)]:
            params = base.replace(m_ratio=m_ratio, s=s, **changes)
            expected = oracles.log_likelihood(data, params)
            np.testing.assert_allclose(explorer.log_likelihood(params), expected, rtol=1e-8)
        assert len(made) == number


@pytest.mark.parametrize("n_rows", [1, 9, 10])
def test_a_few_rows_score_as_many_do(n_rows):
    data = toy(sizes=(9, 30, 1, 14, 60, 25), features=40)
    data = replace(data, test_rows=data.test_rows[:n_rows])
    expected = oracles.log_likelihood(data, Params())
    np.testing.assert_allclose(estimated(data, Params()), expected, rtol=1e-8)


def test_a_features_unit_changes_no_prediction():
    data = toy()
    rescaled = replace(data, features=data.features * [1e-7, 1, 1, 1e6, 1])
    assert Explorer(rescaled).evaluate() == Explorer(data).evaluate()
