import copy
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax

from bzsl_core import BZSLClassifier, Explorer, InputError, Params
from bzsl_core.prediction import NONE_OF_THESE, ClassCounts, Trust
from bzsl_core.prediction.confidence import (
    Evidence,
    evidence_of,
    top_log_odds,
    with_top_probability,
)
from tests.samples import toy

DATA = toy(sizes=(60,) * 12, unseen=4, features=12, test_rows=30)
MODEL = Explorer(DATA).fit(Params(covariance_type="tied", prototype_weight=1, unseen_bias=0.05))


def simulated(n, seed):
    """Seen answers claim too much, and unseen answers too little."""
    rng = np.random.default_rng(seed)
    log_odds, unseen = rng.normal(1, 2, n), rng.random(n) < 0.5
    chance = expit(np.where(unseen, log_odds + 1, log_odds - 1))
    rank = np.where(rng.random(n) < chance, 0, rng.geometric(0.5, n))
    return Evidence(log_odds, rank, unseen, rng.random(n) < 0.5, np.ones(n)), chance


def trust_in(evidence, share=0.5, rescales=True):
    return Trust(evidence, (None, None), share, rescales)


def test_each_group_of_answers_gets_its_true_probability():
    (evidence, _), (new, chance) = simulated(20_000, 0), simulated(500, 1)
    found = trust_in(evidence).confidence(new.log_odds, new.answered_unseen)
    np.testing.assert_allclose(found, chance, atol=0.03)
    assert max(trust_in(evidence).calibration_error.values()) < 2
    assert min(trust_in(evidence, rescales=False).calibration_error.values()) > 10


def test_setting_the_top_probability_keeps_every_rank():
    rng = np.random.default_rng(0)
    logits, top = rng.normal(0, 3, (300, 6)), rng.uniform(0.01, 0.999, 300)
    found = with_top_probability(logits, top)
    np.testing.assert_array_equal(np.argsort(found), np.argsort(logits))
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_allclose(found.max(axis=1), np.maximum(top, 1 / 6), atol=1e-5)
    unchanged = with_top_probability(logits, expit(top_log_odds(logits)))
    np.testing.assert_allclose(unchanged, softmax(logits, axis=1))


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_new_answers_miss_at_about_the_rate_asked_for(rate):
    (evidence, _), (new, _) = simulated(40_000, 0), simulated(40_000, 1)
    lengths = trust_in(evidence).list_lengths(new.log_odds, new.answered_unseen, rate)
    missed = new.rank >= lengths
    assert missed[(lengths == 1) & new.answered_unseen].mean() == pytest.approx(rate, rel=0.2)
    assert missed[lengths > 1].mean() < 1.2 * rate
    assert (trust_in(evidence).at(rate)["error"].dropna() <= 100 * rate).all()


def test_a_few_lucky_rows_accept_nothing():
    flags = np.zeros(10, dtype=bool)
    evidence = Evidence(np.arange(10.0), np.zeros(10, dtype=int), flags, flags, np.ones(10))
    assert not trust_in(evidence).list_lengths(np.array([20.0]), flags[:1], 0.05).any()
    assert "only 10 answers of seen classes" in trust_in(evidence).notices[0]
    assert set(trust_in(evidence).to_frame()["group"]) == {"all", "seen"}


def test_the_curve_answers_the_surest_first():
    logits = np.array([[3.0, 0], [0, 2], [1, 0], [0, 0.5]])
    evidence = evidence_of([(logits, np.array([0, 1, 1, 0]), np.array([True, False]))])
    curves = dict(list(trust_in(evidence, rescales=False).to_frame().groupby("group")))
    np.testing.assert_allclose(curves["all"]["answered"], [25, 50, 75, 100])
    np.testing.assert_allclose(curves["all"]["accuracy"], [100, 100, 200 / 3, 50])
    np.testing.assert_allclose(curves["unseen"]["probability"], expit([2, 0.5]))


def test_the_models_curve_ends_at_the_mean_of_its_validation_u_and_s():
    result = Explorer(DATA).validate(MODEL._predictor.params)
    curve = MODEL.trust.to_frame().query("group == 'all'")
    assert curve["accuracy"].iloc[-1] == pytest.approx((result.unseen + result.seen) / 2)


def test_expecting_more_unseen_rows_moves_trust_to_unseen_answers():
    few, many = (copy.copy(MODEL).expect(s).predict_table(DATA.X_test) for s in (0.1, 0.9))
    assert list(few["class_1"]) == list(many["class_1"])
    gain = (many["probability_1"] - few["probability_1"]).groupby(few["group_1"]).mean()
    assert gain["seen"] < 0 < gain["unseen"]


def test_the_unseen_share_of_a_pile_is_estimated_from_its_answers():
    truth = np.arange(20) < 10
    answered = np.array([True] * 7 + [False] * 12 + [True])
    trust = trust_in(Evidence(np.ones(20), np.zeros(20, dtype=int), answered, truth, np.ones(20)))
    assert trust.estimated_unseen_share(0.25 * 0.7 + 0.75 * 0.1) == pytest.approx(0.25)
    weak = trust_in(replace(trust.evidence, answered_unseen=np.arange(20) < 3))
    assert weak.estimated_unseen_share(0.1) is None


def test_each_decision_has_its_answer():
    rows = np.vstack([DATA.X_test, DATA.X_test[:1] + 50])
    table = MODEL.classify(rows, 5, error_rate=0.1).to_frame()
    np.testing.assert_allclose(table["doubt"], 1 - MODEL.predict_proba(rows).max(axis=1))
    assert set(table["decision"]) == {"accept", "shortlist", "reject"}
    assert table["answer"].iloc[-1] == NONE_OF_THESE
    for _, row in table.iterrows():
        ranked, named = [row[f"class_{k}"] for k in range(1, 6)], row["answer"].split(" | ")
        if row["decision"] == "reject":
            assert row["answer"] == (NONE_OF_THESE if row["none_of_these"] else "")
        else:
            assert named == ranked[: len(named)]
            assert (len(named) == 1) == (row["decision"] == "accept")


@pytest.mark.parametrize("rate", [0, 5, float("nan"), "5%"])
def test_an_error_rate_is_a_fraction(rate):
    with pytest.raises(InputError, match="between 0 and 1"):
        MODEL.classify(DATA.X_test, error_rate=rate)


def test_counts_of_batches_add_up():
    first, second, whole = (
        MODEL.classify(rows).counts for rows in (DATA.X_test[:9], DATA.X_test[9:], DATA.X_test)
    )
    table = (first + second).to_frame()
    np.testing.assert_allclose(table["confidence"], whole.to_frame()["confidence"])
    np.testing.assert_allclose(table["expected"], MODEL.predict_proba(DATA.X_test).sum(axis=0))
    predicted = MODEL.predict(DATA.X_test)
    assert list(table["answers"]) == [np.sum(predicted == c) for c in table["class"]]


def test_the_counts_of_classes_that_cannot_be_told_apart_are_flagged():
    model = BZSLClassifier(DATA.attributes, covariance_type="tied", prototype_weight=1)
    rows = DATA.X_test[model.fit(DATA.X_train, DATA.y_train).predict(DATA.X_test) == "kind p"]
    answers = model.add_class("double", DATA.attributes.iloc[-1]).classify(np.tile(rows, (5, 1)))
    warnings = answers.counts.to_frame().set_index("class")["warning"]
    assert set(warnings[warnings != ""].index) >= {"kind p", "double"}
    assert "kind p" in answers.notices[0]


def test_a_count_is_doubted_where_the_probabilities_disagree_with_it():
    answers, expected, right = np.zeros((3, 16))
    answers[:5], expected[:5] = [100, 100, 20, 100, 2], [100, 50, 60, 90, 1]
    right[:5] = answers[:5] * [0.9, 0.5, 0.9, 0.4, 0.5]
    warnings = ClassCounts(MODEL._predictor, answers, expected, right).to_frame()["warning"]
    doubts = ["probably too high", "probably too low", "most answers probably wrong"]
    assert list(warnings) == ["", *doubts, *[""] * 12]
