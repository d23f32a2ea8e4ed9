"""The records behind the confusion matrix and the explanation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from bzsl_core import Explorer, Params
from bzsl_core.calibration.correction import two_folds
from bzsl_core.data import validation_tasks
from bzsl_core.evaluation.evaluator import Evaluator
from bzsl_core.families import FAMILIES, densities_of
from bzsl_core.inspection.explanation import explain
from tests import oracles
from tests.samples import toy

EVERY_MODEL = [
    Params(covariance_type=kind, ablation=ablation)
    for (kind, ablation), family in FAMILIES.items()
    if not family.is_baseline
]


@pytest.mark.parametrize("params", EVERY_MODEL, ids=lambda p: f"{p.covariance_type}-{p.ablation}")
def test_an_explanation_names_the_winner_and_its_margin(params):
    data = toy()
    explorer = Explorer(data)
    scores = explorer.log_likelihood(params)
    for position in range(0, len(data.test_rows), 19):
        found = explorer.explain(params, data.test_rows[position])
        assert found.to_frame()["class"][0] == data.class_names[scores[position].argmax()]
        assert found.margin == pytest.approx(scores[position].max() - scores[position, found.rival])


def test_the_parts_of_an_explanation_are_those_of_the_equations():
    data = toy()
    params = Params(covariance_type="tied", unseen_bias=0.3, alpha=1, beta=0.5, temperature=2)
    biased, _ = oracles.tied_scores(data, params)
    plain, _ = oracles.tied_scores(data, params.replace(unseen_bias=0))
    halves = two_folds(data.test_labels)
    for position in (0, 31, 70):
        other = halves != halves[position]
        target = (np.bincount(data.test_labels[other], minlength=9) + 1) / (other.sum() + 9)
        group = np.where(data.seen, target[data.seen].sum(), target[~data.seen].sum())
        model = softmax(biased[other] / 2, axis=1).mean(axis=0)
        added = (biased - plain)[position] + 2 * (np.log(target / model) + 0.5 * np.log(group))
        found = Explorer(data).explain(params, data.test_rows[position])
        np.testing.assert_allclose(found.volume, 0, atol=1e-9)
        np.testing.assert_allclose(found.distance, plain[position, found.classes])
        np.testing.assert_allclose(found.correction, added[found.classes])


@pytest.mark.parametrize("rows", ["test", "validation"])
def test_a_confusion_rests_on_the_rows_of_its_scores(rows):
    data = toy(sizes=(12, 30, 15, 7, 11, 10, 25))
    expected = []
    for task in [data] if rows == "test" else validation_tasks(data):
        best = oracles.log_likelihood(task, Params()).argmax(axis=1)
        expected.append(oracles.gzsl_scores(task.test_labels, best, task.seen))
    U, S, H = np.mean(expected, axis=0)
    found = Explorer(data, None).confusion(Params(), rows)
    assert found.groups()["Right"].tolist() == pytest.approx([S, U])
    assert found.result.harmonic == pytest.approx(H)
    assert found.classes().query("group == 'unseen'")["accuracy"].mean() == pytest.approx(U)
    names = [found.class_names[c].removesuffix(" (as unseen)") for c in found.labels]
    assert names == [data.class_names[c] for c in data.labels[found.positions]]


def test_curves_and_heat_maps_break_a_tie_alike():
    explorer, params = Explorer(toy()), Params(covariance_type="tied", s=5, m_ratio=30)
    curve = explorer.sweep(params, "s")
    assert curve.values[curve.best] == 5
    heat_map = explorer.heat_map(params, "m_ratio", "s")
    assert heat_map.up_values[heat_map.best[0]] in (4, 5, 6)


def test_an_edited_table_scores_as_a_fresh_run_on_it():
    data = toy()
    explorer, edited = Explorer(data), data.attributes.copy()
    explorer.evaluate()
    edited.iloc[7] = edited.iloc[1] + 0.1
    expected = oracles.log_likelihood(replace(data, attributes=edited), Params())
    np.testing.assert_allclose(explorer.with_attributes(edited).log_likelihood(), expected, 1e-8)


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
