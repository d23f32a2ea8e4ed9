"""The records behind the contour figure and the explanation."""

import numpy as np
import pytest
from scipy.special import softmax

from bzsl_core import Params
from bzsl_core.evaluation.evaluator import Evaluator
from bzsl_core.families import FAMILIES, densities_of
from bzsl_core.inspection import membership_of, model_notices
from bzsl_core.inspection.explanation import explain
from bzsl_core.inspection.plane import Ellipse, contours_of, plane_of
from tests import oracles
from tests.samples import toy

EVERY_MODEL = [
    Params(covariance_type=kind, ablation=ablation)
    for (kind, ablation), family in FAMILIES.items()
    if not family.is_baseline
]


@pytest.mark.parametrize("params", EVERY_MODEL, ids=lambda p: f"{p.covariance_type}-{p.ablation}")
def test_an_explanation_adds_up_to_the_score(params):
    data, params = toy(), params.replace(alpha=1, beta=0.5)
    evaluator = Evaluator(data)
    fit = evaluator.cross_fit(params)
    scores = evaluator.scores(params) + fit.offsets(1, 0.5)[fit.second_fold.astype(int)]
    for position in range(0, len(data.test_rows), 7):
        found = explain(evaluator, params, data.test_rows[position])
        parts = found.volume + found.distance + found.correction
        np.testing.assert_allclose(parts, scores[position, found.classes])
        assert found.classes[0] == evaluator.predict(params)[position]
        assert found.margin == pytest.approx(parts[0] - scores[position, found.rival])


def test_volume_is_the_peak_and_the_stated_move_flips_the_decision():
    data, params = toy(), Params()
    evaluator = Evaluator(data)
    statistics = evaluator.fit(params).statistics
    densities, expected = densities_of(statistics, params), oracles.log_likelihood(data, params)
    flips = 0
    for position, x in enumerate(statistics.space.transform(data.X_test)):
        found = explain(evaluator, params, data.test_rows[position])
        np.testing.assert_allclose(found.total, expected[position, found.classes])
        assert (found.distance < 0).all()
        way = found.way_to_rival
        for share, winner in [(1, 0)] if way is None else [(way - 0.01, 0), (way + 0.01, 1)]:
            moved = x + share * (densities.means[[found.rival]] - x)
            assert densities.scores(moved)[0, [found.classes[0], found.rival]].argmax() == winner
            flips += winner
    assert flips > 30


@pytest.mark.parametrize(
    "params", EVERY_MODEL[:3] + EVERY_MODEL[4:5], ids=["full", "diag", "tied", "v1"]
)
def test_an_ellipse_has_the_moments_of_the_density(params):
    evaluator = Evaluator(toy(features=2))
    plane = plane_of(evaluator, params, 7)
    found = contours_of(evaluator, params, 7, plane).meta_class
    grid = np.stack(np.meshgrid(*[np.linspace(-25, 25, 400)] * 2), axis=-1).reshape(-1, 2)
    weights = softmax(densities_of(evaluator.fit(params).statistics, params).scores(grid)[:, 7])
    points = grid @ plane.directions
    np.testing.assert_allclose(found.center, weights @ points, atol=1e-3)
    np.testing.assert_allclose(
        found.covariance, np.cov(points.T, aweights=weights, ddof=0), 0, 1e-3
    )


def test_an_outline_is_at_two_deviations():
    covariance = np.array([[4, 1.5], [1.5, 1]])
    offsets = Ellipse(np.ones(2), covariance).outline() - 1
    np.testing.assert_allclose(np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1), 4)


def test_the_meta_class_moves_to_the_prototype_on_fixed_axes():
    evaluator, half = Evaluator(toy()), Params(prototype_weight=0.5, kappa1=1, s=9)
    plane = plane_of(evaluator, half, 7)
    np.testing.assert_array_equal(plane.bounds, plane_of(evaluator, Params(), 7).bounds)
    found = contours_of(evaluator, half, 7, plane)
    np.testing.assert_allclose(found.meta_class.center, (found.origin + found.prototype) / 2)
    assert not np.allclose(found.origin, found.prototype)


def test_weights_follow_equation_3_and_ties_are_told():
    attributes = np.array([[0.0], [1], [5], [9], [0.3], [0.4]])
    evaluator = Evaluator(toy(sizes=(10, 30, 10, 10), unseen=2, attributes=attributes))
    first, second = (membership_of(evaluator, Params(), c) for c in (4, 5))
    assert first.sources["source"].tolist() == ["kind a", "kind b", "(global prior)"]
    np.testing.assert_allclose(first.sources["weight"], np.array([5, 7.5, 1]) / 0.135)
    assert "kind c replaces kind b" in second.tie
    assert "Ties were broken for kind f" in model_notices(evaluator, Params())[0]
