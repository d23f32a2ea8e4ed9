from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.special import softmax

from bzsl_core import Explorer, Params
from bzsl_core.calibration import CorrectionStudy, LabelledScores, beta_warning
from bzsl_core.calibration.correction import thin_fold_warning, two_folds
from tests import oracles
from tests.samples import toy

DATA = toy(test_rows=21)


def scored_rows(data, params=None, n_components="auto"):
    scores = Explorer(data, n_components).log_likelihood(params or Params())
    return LabelledScores(scores, data.test_labels, data.seen, data.class_names)


@pytest.fixture(scope="module")
def on_test():
    return CorrectionStudy.fit([scored_rows(DATA)])


@pytest.fixture(scope="module")
def on_validation():
    return Explorer(DATA).correction(rows="validation")


@pytest.mark.parametrize("seed", range(2))
def test_the_search_is_algorithm_1(seed):
    scored = scored_rows(toy(test_rows=21, seed=seed))
    study, second = CorrectionStudy.fit([scored]), two_folds(scored.labels)
    found = study.search()
    table = found.to_frame()
    for half, own in enumerate((~second, second)):
        best, predict = oracles.algorithm_1(
            scored.scores[~own], scored.labels[~own], scored.seen, study.temperatures[half]
        )
        assert found.choices[half] == pytest.approx(best)
        assert table[own][["alpha", "beta"]].drop_duplicates().to_numpy().tolist() == [list(best)]
        assert "α = {:g}, β = {:g}".format(*best) in found.describe()
        expected = np.array(scored.class_names)[predict(scored.scores[own])]
        assert table["corrected"][own].tolist() == expected.tolist()


def test_no_row_is_corrected_by_terms_that_saw_it(on_test):
    (scored,) = on_test.folds
    second = two_folds(scored.labels)
    assert set(np.bincount(scored.labels[second])) <= {10, 11}
    changed = replace(scored, scores=np.where(second[:, None], -scored.scores, scored.scores))
    before = on_test.fits[0].offsets(1, 1)
    after = CorrectionStudy.fit([changed]).fits[0].offsets(1, 1)
    np.testing.assert_array_equal(before[1], after[1])
    assert not np.allclose(before[0], after[0])


def test_on_validation_every_answer_is_a_mean_over_all_folds(on_validation):
    def validated(alpha, beta):
        return Explorer(DATA).validate(Params(alpha=alpha, beta=beta))

    assert len(on_validation.folds) == 3
    corrected = on_validation.at(1, 0.5)
    assert (corrected.before.result, corrected.result) == (validated(0, 0), validated(1, 0.5))
    expected = [[validated(alpha, beta).harmonic for alpha in (0, 1)] for beta in (-1, 0, 1)]
    np.testing.assert_allclose(on_validation.strength_map((0, 1), (-1, 0, 1)), expected)
    terms, _ = on_validation.ablations(1.5, 1)
    assert list(terms.values()) == [validated(a, b) for b in (0, 1) for a in (0, 1.5)]
    assert on_validation.stacked(0) == validated(0, 0)

    table = corrected.to_frame()
    right = (table["class"] == table["corrected"]).groupby(table["fold"]).mean()
    assert 100 * right.mean() == pytest.approx(corrected.result.accuracy)
    assert on_validation.to_frame().groupby("fold")["model %"].sum().tolist() == pytest.approx(
        [100] * 3
    )


def test_each_fold_is_searched_on_its_own(on_validation):
    shares = []
    found = on_validation.search(shares.append)
    alone = [CorrectionStudy.fit([scored]).search() for scored in on_validation.folds]
    assert found.choices == [pair for one in alone for pair in one.choices]
    assert found.result.harmonic == pytest.approx(np.mean([one.result.harmonic for one in alone]))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_an_explorer_searches_once_for_a_setting_whatever_its_strengths():
    explorer = Explorer(DATA)

    def searches(params, rows="test"):
        shares = []
        explorer.correction(params, rows).search(shares.append)
        return bool(shares)

    assert searches(Params())
    assert not searches(Params(alpha=1))
    assert searches(Params(target_prior="uniform"))
    assert searches(Params(), "validation")


def test_the_parts_of_the_ratio(on_test):
    (scored,), alpha = on_test.folds, 1.5
    second = two_folds(scored.labels)
    target, model = np.empty((2, len(second)), int)
    for T, own in zip(on_test.temperatures, (~second, second), strict=True):
        counts = np.bincount(scored.labels[~own]) + 1
        prior = softmax(scored.scores[~own] / T, axis=1).mean(axis=0)
        target[own] = (scored.scores[own] / T + alpha * np.log(counts)).argmax(axis=1)
        model[own] = (scored.scores[own] / T - alpha * np.log(prior)).argmax(axis=1)
    terms, parts = on_test.ablations(alpha, 1)
    assert (parts["log Pᵗ"], parts["−log Pᵐ"]) == (scored.result(target), scored.result(model))
    assert (parts["None"], parts["log Pᵗ/Pᵐ"]) == (terms["Neither"], terms["log Pᵗ/Pᵐ"])


@pytest.mark.parametrize("decimals", [0, 8])
@pytest.mark.parametrize("rows", ["on_test", "on_validation"])
def test_the_curve_and_the_best_penalty_match_a_brute_force_sweep(request, rows, decimals):
    folds = request.getfixturevalue(rows).folds
    folds = [replace(fold, scores=fold.scores.round(decimals)) for fold in folds]
    gaps = [f.scores[:, f.seen].max(axis=1) - f.scores[:, ~f.seen].max(axis=1) for f in folds]
    margins = np.unique(np.concatenate(gaps))
    penalties = [margins[0] - 1, *(margins[1:] + margins[:-1]) / 2, margins[-1] + 1]

    def sweep(fold):
        predicted = [(fold.scores - penalty * fold.seen).argmax(axis=1) for penalty in penalties]
        return [oracles.gzsl_scores(fold.labels, found, fold.seen) for found in predicted]

    U, S, H = np.mean([sweep(fold) for fold in folds], axis=0).T
    study = CorrectionStudy.fit(folds)
    assert study.curve().area == pytest.approx(np.trapezoid(S, U) / 1e4)
    if decimals:
        assert study.stacked(study.best_penalty()).harmonic == pytest.approx(H.max())


def test_cross_fitted_stacking_undoes_a_bias(on_test):
    (scored,) = on_test.folds
    biased = CorrectionStudy.fit([replace(scored, scores=scored.scores + 100 * scored.seen)])
    assert biased.stacked(0).unseen == 0
    assert astuple(biased.stacked()) == pytest.approx(astuple(on_test.stacked()))


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_the_classes_changes_a_correction(seed):
    scored = scored_rows(toy(test_rows=9, seed=seed))  # An odd count, so the halves alternate.
    scored = replace(scored, scores=scored.scores.round())  # Rounded, so that scores tie.
    order = np.random.default_rng(seed).permutation(len(scored.seen))
    names = tuple(scored.class_names[c] for c in order)
    labels = np.argsort(order)[scored.labels]
    shuffled = LabelledScores(scored.scores[:, order], labels, scored.seen[order], names)
    first, second = (CorrectionStudy.fit([each]) for each in (scored, shuffled))
    assert first.search().to_frame().equals(second.search().to_frame())
    assert first.at(0, 1).to_frame().equals(second.at(0, 1).to_frame())
    assert astuple(first.stacked()) == pytest.approx(astuple(second.stacked()))
    assert first.curve().area == pytest.approx(second.curve().area)


def test_thin_folds_warn():
    assert "about 5 rows" in thin_fold_warning(np.repeat(range(4), 10))
    assert not thin_fold_warning(np.repeat(range(4), 40))


def test_a_beta_that_would_not_carry_over_is_warned_of(built_in):
    warning = beta_warning(built_in("letters"))
    assert "on validation and 24% on test, so it acts in opposite directions" in warning
    # A third of the classes are unseen in both tasks, so under a uniform prior β acts alike.
    assert beta_warning(DATA, "uniform") == ""
    assert "with different force" in beta_warning(DATA, (9.0,) * 6 + (1.0,) * 3)
    assert beta_warning(toy(test_rows=0)) == ""


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("animals39", 42), ("birds100", 50)])
def test_the_search_on_real_features(real, name, floor):
    study = CorrectionStudy.fit([scored_rows(real(name), Params(m=25_000, n_neighbors=3), 500)])
    assert study.search().result.harmonic >= floor
    assert study.at(1, 1).result.harmonic >= 38
