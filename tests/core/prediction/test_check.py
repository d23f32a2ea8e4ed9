import copy

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from bzsl_core import Explorer, InputError, Params, load_dataset, load_model
from bzsl_core.prediction import NONE_OF_THESE
from bzsl_core.prediction.guarantee import SHARES, guarantee_of

DATA = load_dataset("intents")
X, Y = DATA.X_test, DATA.y_test
PARAMS = Params(covariance_type="tied", prototype_weight=1, shared_weight=0.25, unseen_bias=0.2)
EXPLORER = Explorer(DATA, 100)
A, B, C = DATA.class_names[:3]


@pytest.fixture(scope="module")
def fitted():
    return EXPLORER.fit(PARAMS)


@pytest.fixture
def model(fitted):
    return copy.copy(fitted)


def test_the_test_rows_get_the_explorers_scores(model):
    found, expected = model.check(X, Y), EXPLORER.predictions(PARAMS)
    assert found.result == expected.result
    assert found.unseen_only == EXPLORER.unseen_only(PARAMS)
    intervals = found.intervals()
    exact = binomtest(int(np.sum(model.predict(X) == Y)), len(Y)).proportion_ci()
    assert intervals.pop("A") == pytest.approx((100 * exact.low, 100 * exact.high))
    assert intervals == expected.intervals()


def test_precision_recall_and_confusions_are_scikit_learns(model):
    rows = Y != B
    found, answers, classes = model.check(X[rows], Y[rows]), model.predict(X[rows]), model.classes_
    precision, recall, _, support = precision_recall_fscore_support(
        Y[rows], answers, labels=classes, zero_division=np.nan
    )
    expected = np.column_stack([100 * precision, 100 * recall, support])
    np.testing.assert_allclose(found.to_frame()[["precision", "recall", "rows"]], expected)
    matrix = pd.DataFrame(confusion_matrix(Y[rows], answers, labels=classes), classes, classes)
    assert [matrix.loc[a, b] for a, b, _ in found.confused.to_numpy()] == [*found.confused["rows"]]
    assert found.confused["rows"].is_monotonic_decreasing
    assert found.confused["rows"].sum() == np.sum(answers != Y[rows])


def test_a_label_that_was_made_wrong_is_the_first_suspect(model):
    scores, labels = model.log_likelihood(X), Y.copy()
    row = np.ptp(scores, axis=1).argmax()
    labels[row] = model.classes_[scores[row].argmin()]
    assert model.check(X, labels).suspects.index[0] == row


def test_rows_that_cannot_be_scored_are_left_out_and_named(model):
    labels = ["kind z", "kind z", None, NONE_OF_THESE, Y[4], Y[5].upper(), *Y[6:]]
    found = model.label(X[4:5], Y[4:5]).check(X, labels)
    assert found.result == model.check(X[5:], Y[5:]).result
    for words in (
        "'kind z' (2)",
        "with them (1): 4.",
        "no label (1): 2.",
        'none of these" (1)',
    ):
        assert words in " ".join(found.notices)
    with pytest.raises(InputError, match="No label is a class of this model"):
        model.check(X[:2], ["x", "y"])
    with pytest.raises(InputError, match="No labelled row is left"):
        model.check(X[4:5], Y[4:5])


def test_the_rate_is_counted_for_seen_and_unseen_answers_apart(model):
    model.guarantee(X[::2], Y[::2], 0.2)
    table = model.classify(X, error_rate=0.2).to_frame()
    accepted = table[table["decision"] == "accept"]
    wrong = (accepted["class_1"] != Y[accepted.index]).groupby(accepted["group_1"])
    errors = model.check(X, Y, 0.2).errors.set_index("answers")
    assert list(errors["wrong"]) == [wrong.sum().sum(), *wrong.sum()]
    np.testing.assert_allclose(errors["error"][1:], 100 * wrong.mean())
    assert list(errors["held"]) == list(errors["error"] <= 20)


def test_a_rate_that_is_not_guaranteed_is_refused_with_the_way_to_one(model):
    for ask in (lambda: model.classify(X, error_rate=0.2), lambda: model.check(X, Y, 0.2)):
        with pytest.raises(InputError, match=r"needs a guarantee.*--draw 300"):
            ask()


def test_a_blank_label_counts_as_wrong(model):
    is_right = model.predict(X) == Y
    with_blanks = model.guarantee(X, np.where(is_right, Y, None), 0.15)
    np.testing.assert_array_equal(with_blanks.wrong, model.guarantee(X, Y, 0.15).wrong)
    assert f"no label ({np.sum(~is_right)}) count as wrong" in with_blanks.notices[-1]


def test_a_row_given_twice_counts_once_and_is_wrong_if_any_copy_is(model):
    rows = np.flatnonzero(model.predict(X) == Y)[:30]
    found = model.guarantee(X[np.tile(rows, 10)], Y[np.tile(rows, 10)], 0.05)
    assert (found.n_labels, found.holds, found.wrong.sum()) == (30, False, 0)
    found = model.guarantee(X[np.tile(rows, 2)], [*Y[rows], *["other"] * 30])
    np.testing.assert_array_equal(found.wrong, found.accepted)


def test_taught_rows_are_known_again_after_other_rounding(model):
    model.label(X[:50], Y[:50])
    again = X[:60] * (1 + 1e-6 * np.random.default_rng(0).normal(size=X[:60].shape))
    assert model.guarantee(again, Y[:60]).n_labels == 10
    assert len(model.label(again[:5], A)._predictor.shots.classes) == 50


def test_training_rows_are_neither_drawn_nor_counted(model):
    rows, labels = np.vstack([DATA.X_train[:200], X[:40]]), [*DATA.y_train[:200], *Y[:40]]
    assert sorted(model.draw(rows).ids) == list(range(200, 240))
    assert model.guarantee(rows, labels).n_labels == 40
    assert "200 of these rows are training rows" in model.check(rows, labels).notices[-1]


def test_a_draw_after_corrections_is_a_new_one_without_the_taught_rows(model):
    first = model.draw(X, 100).ids
    second = model.label(X[first[:20]], Y[first[:20]]).draw(X, 100).ids
    assert not second.isin(first[:20]).any()
    assert second.isin(first).sum() < 25


def test_other_examples_change_no_examples_place_in_the_draw(model):
    whole, part = model.draw(X, 100).ids, model.draw(X[:500], 100).ids
    assert list(whole[whole < 500]) == list(part[: np.sum(whole < 500)])


def test_the_bounds_are_exact_binomial_ones():
    rng = np.random.default_rng(0)
    odds, wrong = rng.normal(size=200), rng.random(200) < 0.1
    found = guarantee_of(odds, wrong, odds > 1, 0.2)
    for share, bound in zip(SHARES, found.bounds, strict=True):
        surest = np.argsort(-odds)[: round(200 * share)]
        test = binomtest(int(wrong[surest].sum()), len(surest), alternative="less")
        assert bound == pytest.approx(test.proportion_ci(1 - 0.1 / 5).high)


def test_a_guarantee_is_seldom_broken_where_every_threshold_is_just_too_wrong():
    rng = np.random.default_rng(0)
    draws = ((rng.normal(size=300), rng.random(300) < 0.101) for _ in range(500))
    assert np.mean([guarantee_of(odds, wrong, wrong, 0.1).holds for odds, wrong in draws]) < 0.1


def test_the_labels_said_to_be_needed_are_enough_and_no_more():
    def of(n):
        return guarantee_of(-np.arange(n), np.arange(n) % 20 == 9, np.zeros(n, dtype=bool), 0.1)

    needed = of(60).labels_needed
    assert f"about {needed} more" in of(60).verdict
    assert of(60 + needed + 20).holds
    assert not of(60 + needed // 2).holds
    hopeless = guarantee_of(np.arange(50.0), np.ones(50, dtype=bool), np.ones(50, dtype=bool), 0.1)
    assert (hopeless.labels_needed, hopeless.share) == (None, 0)


def test_a_guarantee_is_saved_and_accepts_the_share_that_it_says(model, tmp_path):
    found, different = model.guarantee(X, Y, 0.3), model.draw(X, len(X))
    model.save(tmp_path / "model.npz")
    for each in (model, load_model(tmp_path / "model.npz")):
        answers = each.classify(different, error_rate=0.3)
        assert np.mean(answers.details["decision"] == "accept") == found.share > 0
        assert "guaranteed with 90% confidence" in answers.notices[0]
        assert each.guaranteed.verdict in answers.provenance
    for answers in (model.classify(X), model.classify(X, only=[A, B])):
        assert "guarantee" not in " ".join([answers.provenance, *answers.notices, repr(answers)])
    with pytest.raises(InputError, match="cannot guarantee an error rate of 1%"):
        model.classify(X, error_rate=0.01)
    with pytest.raises(InputError, match="among all the classes"):
        model.classify(X, error_rate=0.3, only=[A, B])


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.label(X[:1], Y[:1]),
        lambda model: model.add_class("new", DATA.attributes.mean()),
        lambda model: model.adapt(X),
        lambda model: model.expect(0.3),
    ],
)
def test_any_edit_ends_the_guarantee_until_it_is_undone(model, edit):
    model.guarantee(X, Y, 0.3)
    assert edit(model).guaranteed is None
    assert "has ended" in model.notices[-1]
    with pytest.raises(InputError, match="An edit has ended"):
        model.classify(X, error_rate=0.3)
    assert model.undo().guaranteed.holds


def test_a_guarantee_that_fails_changes_nothing_and_unknown_labels_count_as_errors(model):
    assert not model.guarantee(X[:10], Y[:10], 0.05).holds
    labels = np.where(np.arange(len(Y)) % 2, Y, "other")
    assert not model.guarantee(X, labels, 0.3).holds
    assert model.history == []


def test_only_some_classes_renormalises_their_probabilities(model):
    only = [C, A.upper(), DATA.class_names[-1]]
    columns = [list(model.classes_).index(name) for name in (A, C, only[-1])]
    expected = model.predict_proba(X)[:, columns]
    expected /= expected.sum(axis=1, keepdims=True)
    table = model.classify(X, 5, only=only).to_frame()
    np.testing.assert_allclose(table.filter(like="probability"), -np.sort(-expected))
    best = list(model.classes_[columns][expected.argmax(axis=1)])
    assert list(table["class_1"]) == list(model.predict(X, only=only)) == best
    far = model.predict_table(1e4 * X[:20], 2, only=only[:2])
    np.testing.assert_allclose(far.filter(like="probability").sum(axis=1), 1)
    assert set(model.classify(X, only=A).top["probability_1"]) == {1}
    with pytest.raises(InputError, match="no class 'kind zz'"):
        model.predict(X, only=["kind zz"])
    with pytest.raises(InputError, match="at least one"):
        model.predict(X, only=[])
