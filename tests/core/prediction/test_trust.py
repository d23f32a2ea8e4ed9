import copy
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax

from bzsl_core import BZSLClassifier, Explorer, InputError, Params
from bzsl_core.prediction import NONE_OF_THESE, Trust
from bzsl_core.prediction.answers import ClassCounts
from bzsl_core.prediction.confidence import (
    Evidence,
    fit_shift,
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
    right = rng.random(n) < chance
    return Evidence(log_odds, right, unseen, rng.random(n) < 0.5, np.ones(n), 0 * right), chance


def trust_in(evidence, share=0.5, rescales=True):
    return Trust(evidence, None, share, rescales)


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


def test_the_shift_has_the_least_penalised_log_loss():
    evidence, _ = simulated(50, 0)
    signs = np.where(evidence.right, -1, 1)
    best = minimize_scalar(
        lambda b: np.logaddexp(0, signs * (evidence.log_odds + b)).sum() + b**2 / 2
    )
    assert fit_shift(evidence.log_odds, evidence.right, np.ones(50)) == pytest.approx(best.x, 1e-5)


def test_a_few_answers_are_called_rough():
    assert "so their probabilities are rough" in trust_in(simulated(20, 0)[0]).notices[0]


def test_the_evidence_has_the_validation_h():
    result = Explorer(DATA).validate(MODEL._predictor.params)
    assert MODEL.trust.evidence.harmonic == pytest.approx(result.harmonic)


def test_expecting_more_unseen_rows_moves_trust_to_unseen_answers():
    few, many = (copy.copy(MODEL).expect(s).predict_table(DATA.X_test) for s in (0.1, 0.9))
    assert list(few["class_1"]) == list(many["class_1"])
    gain = (many["probability_1"] - few["probability_1"]).groupby(few["group_1"]).mean()
    assert gain["seen"] < 0 < gain["unseen"]


def test_the_unseen_share_of_a_pile_is_estimated_from_its_answers():
    truth = np.arange(20) < 10
    answered = np.array([True] * 7 + [False] * 12 + [True])
    trust = trust_in(
        Evidence(np.ones(20), np.ones(20, dtype=bool), answered, truth, np.ones(20), 0 * truth)
    )
    assert trust.estimated_unseen_share(0.25 * 0.7 + 0.75 * 0.1) == pytest.approx(0.25)
    weak = trust_in(replace(trust.evidence, answered_unseen=np.arange(20) < 3))
    assert weak.estimated_unseen_share(0.1) is None


def test_each_decision_has_its_answer():
    rows = np.vstack([DATA.X_test, DATA.X_test[:1] + 50])
    model = copy.copy(MODEL)
    model.guarantee(DATA.X_test, DATA.y_test, 0.8)
    table = model.classify(rows, 5, error_rate=0.8).to_frame()
    np.testing.assert_allclose(table["doubt"], 1 - MODEL.predict_proba(rows).max(axis=1))
    assert set(table["decision"]) == {"accept", "reject"}
    assert table["answer"].iloc[-1] == NONE_OF_THESE
    rejected = np.where(table["none_of_these"], NONE_OF_THESE, "")
    expected = np.where(table["decision"] == "accept", table["class_1"], rejected)
    assert list(table["answer"]) == list(expected)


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
