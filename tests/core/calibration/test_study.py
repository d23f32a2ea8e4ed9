from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

from bzsl_core import Explorer, Params
from bzsl_core.calibration.cross_fit import CrossFit, thin_fold_warning, two_folds
from bzsl_core.calibration.stacking import (
    best_gamma,
    cross_fitted_stacking,
    seen_unseen_curve,
    stacked_result,
)
from bzsl_core.calibration.study import ablation_tables, search_strengths
from bzsl_core.calibration.terms import fit_temperature
from bzsl_core.selection.comparison import scored_test_rows
from tests import oracles
from tests.samples import toy


def scored_toy(seed=0):
    data = toy(test_rows=21, seed=seed)
    return scored_test_rows(data, Explorer(data).log_likelihood())


def cross_fit(scored):
    return CrossFit.fit(scored.scores, scored.labels, scored.seen)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_is_algorithm_1(seed):
    scored = scored_toy(seed)
    fit = cross_fit(scored)
    found = search_strengths(scored, fit)
    for fold, own in enumerate((~fit.second_fold, fit.second_fold)):
        T = fit.terms[fold].temperature
        best, predict = oracles.algorithm_1(
            scored.scores[~own], scored.labels[~own], scored.seen, T
        )
        assert found.choices[fold] == pytest.approx(best)
        np.testing.assert_array_equal(found.predictions[own], predict(scored.scores[own]))


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_the_temperature_minimises_log_loss(scale):
    scored = scored_toy()
    scores, rows = scored.scores * scale, np.arange(len(scored.labels))
    T = fit_temperature(scores, scored.labels)
    losses = [
        -log_softmax(scores / (T * f), axis=1)[rows, scored.labels].mean() for f in (0.99, 1, 1.01)
    ]
    assert np.argmin(losses) == 1


def test_no_row_is_corrected_by_terms_that_saw_it():
    scored = scored_toy()
    second = two_folds(scored.labels)
    assert set(np.bincount(scored.labels[second])) <= {10, 11}
    changed = replace(scored, scores=np.where(second[:, None], -scored.scores, scored.scores))
    before, after = cross_fit(scored).offsets(1, 1), cross_fit(changed).offsets(1, 1)
    np.testing.assert_array_equal(before[1], after[1])
    assert not np.allclose(before[0], after[0])


def test_ablations_switch_the_terms():
    data, scored = toy(test_rows=21), scored_toy()
    terms, halves = ablation_tables(scored, cross_fit(scored), 1.5, 1)
    strengths = [(0, 0), (1.5, 0), (0, 1), (1.5, 1)]
    expected = [Explorer(data).evaluate(Params(alpha=a, beta=b)) for a, b in strengths]
    assert list(terms.values()) == expected
    assert (halves["None"], halves["log Pᵗ/Pᵐ"]) == (expected[0], expected[1])


@pytest.mark.parametrize("decimals", [0, 8])
def test_ausuc_and_gamma_match_a_brute_force_sweep(decimals):
    scored = scored_toy()
    scored = replace(scored, scores=scored.scores.round(decimals))
    scores, seen = scored.scores, scored.seen
    margins = np.unique(scores[:, seen].max(axis=1) - scores[:, ~seen].max(axis=1))
    gammas = [margins[0] - 1, *(margins[1:] + margins[:-1]) / 2, margins[-1] + 1]
    U, S, H = np.transpose(
        [
            oracles.gzsl_scores(scored.labels, (scores - g * seen).argmax(axis=1), seen)
            for g in gammas
        ]
    )
    curve = seen_unseen_curve(scored)
    assert curve.area == pytest.approx(np.trapezoid(S, U) / 1e4)
    if decimals:
        assert stacked_result(scored, best_gamma([curve])[0]).harmonic == pytest.approx(H.max())


def test_cross_fitted_stacking_undoes_a_bias():
    scored = scored_toy()
    biased, folds = (
        replace(scored, scores=scored.scores + 100 * scored.seen),
        two_folds(scored.labels),
    )
    assert stacked_result(biased, 0).unseen == 0
    assert cross_fitted_stacking(biased, folds) == cross_fitted_stacking(scored, folds)


def test_thin_folds_warn():
    assert "about 5 rows" in thin_fold_warning(np.repeat(range(4), 10))
    assert not thin_fold_warning(np.repeat(range(4), 40))


@pytest.mark.parametrize(("name", "floor"), [("animals39", 42), ("birds100", 50)])
def test_the_search_on_real_features(real, name, floor):
    explorer, params = Explorer(real(name), 500), Params(m=25_000, n_neighbors=3)
    scored = scored_test_rows(real(name), explorer.log_likelihood(params))
    assert search_strengths(scored, cross_fit(scored)).result.harmonic >= floor
    assert explorer.evaluate(params.replace(alpha=1, beta=1)).harmonic >= 38
