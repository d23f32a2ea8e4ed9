"""Skipping the classes that cannot win a row, against the literal oracle's argmax."""

from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import Explorer, Params
from bzsl_core.evaluation import Evaluator
from bzsl_core.model.predictives import form_predictives
from bzsl_core.solver import screen
from bzsl_core.solver.screen import Reference
from tests import oracles
from tests.samples import settings_across_the_sliders, toy

CASES = {
    "full rank": lambda: toy(sizes=(9, 30, 1, 14, 60, 25), features=40, test_rows=40),
    "below full rank": lambda: toy(sizes=(6,) * 18, features=40, test_rows=20),
    "one-row classes": lambda: toy(sizes=(1, 1, 1, 90, 1, 80), features=40, test_rows=40),
}


@pytest.fixture
def screened(monkeypatch):
    """The settings of each pass of the screen."""
    passes, winners = [], screen._winners
    monkeypatch.setattr(screen, "_winners", lambda *a: passes.append(a[3]) or winners(*a))
    return passes


def assert_literal(evaluator, settings):
    list(evaluator.evaluate_each(settings))
    for params in settings:
        expected = oracles.log_likelihood(evaluator.data, params).argmax(axis=1)
        np.testing.assert_array_equal(evaluator.predict(params), expected)


@pytest.mark.parametrize("rho", [0, 0.6])
@pytest.mark.parametrize("case", CASES)
def test_the_winners_are_the_oracles_however_wide_the_bounds(monkeypatch, screened, case, rho):
    monkeypatch.setattr(screen, "_WIDEST_ERROR", np.inf)
    data = CASES[case]()
    settings = settings_across_the_sliders(data, 12, n_neighbors=2, prototype_weight=rho)
    assert_literal(Evaluator(data, None), list(settings))
    assert list(map(len, screened)) == [12]


@pytest.mark.parametrize("case", CASES)
def test_the_bounds_hold_for_every_row_and_class(monkeypatch, case):
    monkeypatch.setattr(screen, "_WIDEST_ERROR", np.inf)
    evaluator = Evaluator(CASES[case](), None)
    fit, table = evaluator.fit(Params()), evaluator.table(Params())
    settings = settings_across_the_sliders(evaluator.data, 12, n_neighbors=2)
    group = [form_predictives(fit.statistics, table.pools, params) for params in settings]
    reference = Reference.of(table, group[0].offset_basis())
    _, bounded = reference.bounded(table, group)
    for s, predictives in enumerate(group):
        for c, anchor in enumerate(table.pools.anchors):
            root = np.vstack([fit.statistics.scatters[i] for i in table.pools.contributors(c)])
            B = root.T @ root + predictives.scale * np.eye(len(anchor))
            solved = np.linalg.solve(B, (fit.rows - anchor).T).T
            q, b = (solved * (fit.rows - anchor)).sum(axis=1), solved @ predictives.offsets[c]
            rough = bounded.rough_weights[c, s] @ reference.products.with_rows[c]
            rough -= bounded.rough_at_anchor[c, s]
            assert (abs(b - rough) <= bounded.errors[c, s] * np.sqrt(q) + 1e-12).all()


def test_a_curve_is_one_pass_that_leaves_out_the_stops_with_wide_bounds(screened):
    data = CASES["full rank"]()
    curve = Explorer(data, None).sweep(Params(), "m_ratio", rows="test")
    (ratios,) = ([each.params.m_ratio for each in settings] for settings in screened)
    assert ratios == list(curve.values[-len(ratios) :])
    assert 1 not in ratios
    assert 50 in ratios
    for ratio, result in zip(curve.values, curve.results, strict=True):
        best = oracles.log_likelihood(data, Params(m_ratio=ratio)).argmax(axis=1)
        expected = oracles.gzsl_scores(data.test_labels, best, data.seen)
        assert (result.unseen, result.seen, result.harmonic) == pytest.approx(expected)


def test_lone_moves_are_screened_along_s_but_not_along_kappa_or_the_ridge(screened):
    evaluator = Evaluator(CASES["full rank"](), None)
    moves = [Params(s=s) for s in (1, 2, 3)] + [Params(kappa1=kappa) for kappa in (1, 2)]
    moves += [Params(prototype_weight=0.5, prototype_ridge=ridge) for ridge in (1, 3)]
    for params in moves:
        assert_literal(evaluator, [params])
    assert [settings[0].params for settings in screened] == moves[1:3]


@pytest.mark.parametrize("ties", ["order", "closest"])
def test_of_classes_that_share_a_predictive_the_first_wins(screened, ties):
    attributes = np.array([[0.0], [5], [9], [2], [1.5], [1], [0.9], [0.5], [0.1]])
    data = toy(sizes=(40,) * 3, unseen=6, features=40, attributes=attributes, test_rows=30)
    evaluator, dense = Evaluator(data, None), Evaluator(data, None)
    settings = [Params(s=s, ties=ties) for s in (1, 3)]
    list(evaluator.evaluate_each(settings))
    assert len(screened) == 1
    assert evaluator.meta_classes(settings[0]).twins
    for params in settings:
        np.testing.assert_array_equal(
            evaluator.predict(params), dense.scores(params).argmax(axis=1)
        )


@pytest.mark.parametrize("more", [{"unseen_bias": 0.5}, {"alpha": 1}, {"adapt_steps": 2}])
def test_a_setting_that_changes_the_scores_afterwards_is_not_screened(screened, more):
    explorer = Explorer(CASES["full rank"](), None)
    explorer.sweep(Params(**more), "s", (1, 3), rows="test")
    assert screened == []


@pytest.mark.slow
def test_in_float32_a_winner_is_within_rounding_of_the_best(screened):
    data = toy(sizes=(20, 150, 60, 1, 90, 300, 40, 25), features=120, test_rows=1500)
    evaluator, some = Evaluator(data, None), replace(data, test_rows=data.test_rows[::7])
    settings = list(settings_across_the_sliders(data, 16, n_neighbors=2))
    list(evaluator.evaluate_each(settings))
    assert evaluator.fit(Params()).rows.dtype == np.float32
    assert len(screened[0]) > 4
    for params in settings:
        expected = oracles.log_likelihood(some, params)
        chosen = np.take_along_axis(expected, evaluator.predict(params)[::7, None], axis=1)
        np.testing.assert_allclose(chosen[:, 0], expected.max(axis=1), 1e-6, 0.02)


@pytest.mark.parametrize("rho", [0, 0.6])
@pytest.mark.parametrize("case", CASES)
def test_many_settings_at_one_scale_are_one_batch_with_the_oracles_winners(monkeypatch, case, rho):
    batches, batch = [], screen.winners_at_one_scale
    monkeypatch.setattr(screen, "winners_at_one_scale", lambda *a: batches.append(a) or batch(*a))
    kappas = (0.001, 0.3, 10, 1000)
    settings = [Params(kappa0=a, kappa1=b, prototype_weight=rho) for a in kappas for b in kappas]
    assert_literal(Evaluator(CASES[case](), None), settings)
    assert [len(arguments[1]) for arguments in batches] == [16]
