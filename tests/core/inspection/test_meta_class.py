"""One class's record: its sources, its rivals, its planes and its rows' leads."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from bzsl_core import Explorer, InputError, Params
from bzsl_core.families import FAMILIES, densities_of
from bzsl_core.inspection import Ellipse
from tests import oracles
from tests.samples import toy

EVERY_MODEL = [
    Params(covariance_type=kind, ablation=ablation)
    for (kind, ablation), family in FAMILIES.items()
    if not family.is_baseline
]
EXTENDED = [
    Params(alpha=1, beta=2),
    Params(covariance_type="tied", prototype_weight=0.4, unseen_bias=0.3, adapt_steps=2),
]


@pytest.fixture(scope="module")
def explorer():
    return Explorer(toy(test_rows=20))


def unseen_names(data):
    return [name for name, seen in zip(data.class_names, data.seen, strict=True) if not seen]


def check_marks_and_rivals(explorer, params, rows):
    """Against the confusion matrix, which shares no code with the picture."""
    confusion, agreements = explorer.confusion(params, rows), []
    names = np.array([name.removesuffix(" (as unseen)") for name in confusion.class_names])
    for fold, evaluator in enumerate(explorer.task(rows).folds):
        here = confusion.folds == fold
        answers = dict(zip(confusion.ids[here], names[confusion.predicted[here]], strict=True))
        for name in unseen_names(evaluator.data):
            record = explorer.meta_class(params, name, rows=rows, plane="rivals")
            points = record.points()
            assert points["answer"].tolist() == [answers[row] for row in points["id"]]
            leads = points[["lead_seen", "lead_unseen"]].min(axis=1)
            assert ((leads > 0) == (points["answer"] == points["class"]))[leads != 0].all()
            taken = points["answer"][points["class"] == name].value_counts()
            assert record.accuracy == pytest.approx(100 * taken.get(name, 0) / taken.sum())
            if len(wrong := taken.drop(name, errors="ignore")):
                assert set(wrong.index[wrong == wrong.max()]) & set(record.rivals)
            agreements.append(record.agreement)
    return np.mean(agreements)


@pytest.mark.parametrize("params", EVERY_MODEL + EXTENDED, ids=repr)
@pytest.mark.parametrize("rows", ["test", "validation"])
def test_every_point_has_the_models_answer_and_is_right_if_both_leads_are(explorer, params, rows):
    check_marks_and_rivals(explorer, params, rows)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["intents", "animals39", "birds100"])
def test_on_real_data_the_rivals_plane_agrees_with_the_model(name, request):
    data = request.getfixturevalue("built_in" if name == "intents" else "real")(name)
    assert check_marks_and_rivals(Explorer(data), Params(), "test") >= 80


def test_leads_and_rivals_are_those_of_the_equations(explorer):
    data = explorer.data
    scores = oracles.log_likelihood(data, Params())[data.test_labels == 7]
    record = explorer.meta_class(Params(), "kind h")
    own = record.points().query("`class` == 'kind h'")
    np.testing.assert_allclose(own["lead_seen"], scores[:, 7] - scores[:, :6].max(axis=1))
    np.testing.assert_allclose(own["lead_unseen"], scores[:, 7] - scores[:, [6, 8]].max(axis=1))
    scores[:, 7] = -np.inf
    assert record.rivals[0] == data.class_names[np.bincount(scores.argmax(axis=1)).argmax()]


def test_for_the_tied_family_the_rivals_plane_decides_among_its_three_exactly(explorer):
    params = Params(covariance_type="tied", shrinkage=0.4, unseen_bias=0.2)
    record = explorer.meta_class(params, "kind h", plane="rivals")
    scores = oracles.tied_scores(explorer.data, params)[0][record.decisions.positions]
    expected, found = scores[:, list(record.trends)], record.plane_scores(record.coordinates)
    np.testing.assert_allclose(np.diff(found), np.diff(expected), atol=1e-7)


def test_agreement_counts_the_rows_that_the_drawn_ellipses_judge_as_the_model_does(explorer):
    record = explorer.meta_class(Params(), "kind h")
    own, ellipses = record.points().query("`class` == 'kind h'"), record.contours.predictives
    densities = [
        multivariate_normal(each.center, each.covariance).pdf(own[["x", "y"]])
        for each in ellipses.values()
    ]
    in_plane = np.array(list(ellipses))[np.argmax(densities, axis=0)] == 7
    assert record.agreement == pytest.approx(100 * np.mean(in_plane == (own["answer"] == "kind h")))


@pytest.mark.parametrize("params", EVERY_MODEL + EXTENDED, ids=repr)
def test_the_sources_add_up_to_the_meta_class_and_all_lie_in_view(explorer, params):
    for plane in ("pca", "rivals"):
        record = explorer.meta_class(params, "kind h", plane=plane)
        points = np.array([source.mean for source in record.sources]) @ record.plane.directions
        weights = record.to_frame()["weight"] / 100
        assert weights.sum() == pytest.approx(1)
        np.testing.assert_allclose(weights @ points, record.contours.meta_class.center, atol=1e-9)
        points = np.vstack([points, *(e.center for e in record.contours.predictives.values())])
        assert ((record.plane.bounds[0] <= points) & (points <= record.plane.bounds[1])).all()


@pytest.mark.parametrize("plane", ["pca", "rivals"])
def test_the_axes_stay_put_while_a_slider_moves(explorer, plane):
    still = explorer.meta_class(Params(), "kind h", plane=plane)
    moved = explorer.meta_class(Params(kappa0=30), "kind h", plane=plane, axes_at=Params())
    np.testing.assert_array_equal(moved.plane.directions, still.plane.directions)
    assert not np.allclose(moved.contours.meta_class.center, still.contours.meta_class.center)


@pytest.mark.parametrize("params", EVERY_MODEL[:3] + EVERY_MODEL[4:5], ids=repr)
def test_an_ellipse_has_the_moments_of_the_density(params):
    explorer = Explorer(toy(features=2))
    record = explorer.meta_class(params, "kind h")
    statistics = explorer.task("test").folds[0].fit(params).statistics
    grid = np.stack(np.meshgrid(*[np.linspace(-25, 25, 400)] * 2), axis=-1).reshape(-1, 2)
    weights = softmax(densities_of(statistics, params).scores(grid)[:, 7])
    points, found = grid @ record.plane.directions, record.contours.meta_class
    np.testing.assert_allclose(found.center, weights @ points, atol=1e-3)
    covariance = np.cov(points.T, aweights=weights, ddof=0)
    np.testing.assert_allclose(found.covariance, covariance, 0, 1e-3)


def test_an_outline_is_at_two_deviations():
    covariance = np.array([[4, 1.5], [1.5, 1]])
    offsets = Ellipse(np.ones(2), covariance).outline() - 1
    np.testing.assert_allclose(np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1), 4)


def test_weights_follow_equation_3_and_ties_are_told():
    attributes = np.array([[0.0], [1], [5], [9], [0.3], [0.4]])
    explorer = Explorer(toy(sizes=(10, 30, 10, 10), unseen=2, attributes=attributes))
    first, second = (explorer.meta_class(Params(), name) for name in ("kind e", "kind f"))
    assert first.to_frame()["source"].tolist() == ["kind a", "kind b", "(global prior)"]
    np.testing.assert_allclose(first.to_frame()["weight"], np.array([5, 7.5, 1]) / 0.135)
    assert "kind c replaces kind b" in second.tie
    assert "Ties were broken for kind f" in explorer.summary().notices[0]


def test_on_validation_a_class_is_in_the_fold_that_hides_it_with_no_test_row(explorer):
    data, last = explorer.data, explorer.task("validation").folds[-1].data
    name = unseen_names(last)[0]
    record = explorer.meta_class(Params(n_neighbors=5), name, rows="validation")
    assert (record.fold, "validation fold 3" in str(record.provenance)) == (2, True)
    assert np.isin(record.points()["id"], data.ids[data.train_rows]).all()
    assert record.n_rows == data.train_counts[data.class_names.index(name)]
    assert not set(record.members) & set(unseen_names(last))
    with pytest.raises(InputError, match="only the test rows hold it"):
        explorer.meta_class(Params(), "kind h", rows="validation")
