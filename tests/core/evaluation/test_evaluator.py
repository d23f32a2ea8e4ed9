from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import Explorer, Params
from bzsl_core.data.splits import shot_numbers
from bzsl_core.evaluation import Caches, Evaluator, warm_around
from bzsl_core.evaluation import evaluator as evaluators
from bzsl_core.evaluation.tasks import Task, with_shots
from bzsl_core.inspection.sweeps import sweep
from bzsl_core.solver import table
from tests import oracles
from tests.samples import settings_across_the_sliders, toy


def count_tables(monkeypatch):
    built, decompose = [], table.decompose
    monkeypatch.setattr(table, "decompose", lambda *a: built.append(1) or decompose(*a))
    return built


def test_only_k_builds_a_table(monkeypatch):
    built = count_tables(monkeypatch)
    explorer = Explorer(toy())
    for name in ("kappa0", "kappa1", "m_ratio", "s", "alpha", "beta", "prototype_weight"):
        explorer.evaluate(Params(**{name: 1}))
    assert len(built) == 1
    explorer.evaluate(Params(n_neighbors=3))
    assert len(built) == 2


@pytest.mark.parametrize(("class_size", "tables_at_first"), [(30, 0), (4, 1)])
def test_a_cold_start_on_large_classes_waits_for_no_table(monkeypatch, class_size, tables_at_first):
    built = count_tables(monkeypatch)
    monkeypatch.setattr(evaluators, "_QUICK_TABLE", 0)
    data = toy(sizes=(class_size,) * 20, features=20)
    explorer = Explorer(data, None)
    for params, tables in ((Params(), tables_at_first), (Params(s=5), 1), (Params(s=7), 1)):
        expected = oracles.log_likelihood(data, params)
        np.testing.assert_allclose(explorer.log_likelihood(params), expected, rtol=1e-6)
        assert len(built) == tables


def test_the_table_that_a_cold_start_skipped_is_warmed_with_its_neighbours(monkeypatch):
    monkeypatch.setattr(evaluators, "_QUICK_TABLE", 0)
    evaluator = Evaluator(toy(), starts_directly=True)
    keys = [evaluator.table_key(Params(n_neighbors=k)) for k in (1, 2, 3)]
    evaluator.evaluate(Params())
    assert not any(key in evaluator.caches.fits for key in keys)
    list(warm_around(Task([evaluator]), Params()))
    assert all(key in evaluator.caches.fits for key in keys)


@pytest.mark.parametrize("budget", [0, 60_000, 200_000])
def test_a_small_budget_is_kept_and_changes_no_score(budget):
    data, caches = toy(), Caches(budget)
    for params in settings_across_the_sliders(data, 10):
        found = Evaluator(data, None, caches).scores(params)
        np.testing.assert_allclose(found, oracles.log_likelihood(data, params), rtol=1e-6)
        assert sum(cache.used for cache in vars(caches).values()) <= budget


@pytest.mark.parametrize("covariance_type", ["full", "diag"])
def test_threads_each_get_their_own_setting(covariance_type):
    data = toy(features=40, sizes=(40,) * 6, test_rows=60)
    settings = list(settings_across_the_sliders(data, 48, covariance_type=covariance_type))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(Explorer(data).log_likelihood, settings))
    np.testing.assert_allclose(together, list(map(Explorer(data).log_likelihood, settings)))


def test_families_that_share_principal_axes_each_get_their_own_scores():
    data = toy(features=40)
    explorer = Explorer(data, 8)
    for covariance_type in ("full", "diag"):
        for transform in (None, "sqrt"):
            params = Params(covariance_type=covariance_type, feature_transform=transform)
            by_hand = replace(data, features=oracles.transformed(data.features, transform))
            expected = oracles.log_likelihood(by_hand, params, 8)
            np.testing.assert_allclose(explorer.log_likelihood(params), expected, rtol=1e-6)


def test_callers_cannot_corrupt_the_cache():
    explorer = Explorer(toy())
    explorer.log_likelihood()[:] = 0
    assert explorer.log_likelihood().all()


def test_warming_builds_both_neighbours_one_step_at_a_time():
    evaluator = Evaluator(toy())
    keys = [evaluator.table_key(Params(n_neighbors=k)) for k in (3, 1)]
    evaluator.evaluate(Params())
    steps = warm_around(Task([evaluator]), Params())
    built = [[key in evaluator.caches.fits for key in keys] for _ in steps]
    assert built == [[True, False], [True, True]]


def test_sweeps_and_maps_are_single_evaluations():
    evaluate, base = Explorer(toy()).evaluate, Params(m=30)
    along = Explorer(toy()).task("test").along
    curve = sweep(along, base, "m_ratio", (2, 500))
    assert curve.results == (evaluate(Params(m_ratio=2)), evaluate(Params(m_ratio=500)))
    grid = Explorer(toy()).heat_map(base, "n_neighbors", "kappa1", rows="test")
    assert grid.harmonic.shape == (13, 5)
    cell = evaluate(base.replace(kappa1=grid.up_values[8], n_neighbors=1))
    assert [each[8, 0] for each in grid.scores.values()] == [cell.unseen, cell.seen, cell.harmonic]


@pytest.mark.parametrize("shots", [0, 1, 4])
def test_any_shot_scores_the_same_rows_at_every_point(shots):
    data = toy(test_rows=13)
    numbers = shot_numbers(data)
    assert np.bincount(data.test_labels[numbers > 0]).tolist() == [0] * 6 + [6] * 3
    given = (numbers > 0) & (numbers <= shots)
    examples = {c: data.X_test[given & (data.test_labels == c)] for c in data.test_labels[given]}
    best = oracles.log_likelihood(data, Params(), shots=examples).argmax(axis=1)
    expected = oracles.gzsl_scores(data.test_labels[numbers == 0], best[numbers == 0], data.seen)
    found = with_shots(Evaluator(data), Params(), shots)
    assert (found.unseen, found.seen, found.harmonic) == pytest.approx(expected)


def test_scores_too_large_to_hold_are_computed_once_in_blocks(monkeypatch):
    data, sizes, score = toy(), [], evaluators.scoring.class_scores
    monkeypatch.setattr(evaluators, "BLOCK_BYTES", 20 * 9 * 8)
    monkeypatch.setattr(
        evaluators.scoring, "class_scores", lambda *a: sizes.append(len(a[2])) or score(*a)
    )
    caches = Caches()
    caches.moves.budget = 0
    explorer, expected = Explorer(data, caches=caches), oracles.log_likelihood(data, Params())
    U, _, H = oracles.gzsl_scores(data.test_labels, expected.argmax(axis=1), data.seen)
    among_unseen = 6 + expected[:, 6:].argmax(axis=1)
    assert explorer.evaluate().harmonic == pytest.approx(H)
    assert explorer.predictions().result.unseen == pytest.approx(U)
    only = oracles.gzsl_scores(data.test_labels, among_unseen, data.seen)[0]
    assert explorer.unseen_only() == pytest.approx(only)
    assert sizes == [20, 20, 20, 12]
