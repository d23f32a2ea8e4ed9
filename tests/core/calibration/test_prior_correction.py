import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from bzsl_core import InputError, PriorCorrection

PROBABILITIES = np.array([[1, 0, 0], [0.2, 0.8, 0], [0.6, 0.4, 0], [0, 1, 0]])
LABELS = [0, 1, 1, 0]


def test_it_recovers_a_known_shift():
    rng, skew = np.random.default_rng(0), np.array([0.7, 0.2, 0.1])

    def draw(prior):
        labels = rng.choice(3, 20_000, p=prior)
        return 0.7 * np.eye(3)[labels] + rng.normal(size=(len(labels), 3)), labels

    model = LogisticRegression().fit(*draw(skew))
    (X, y), (fresh, truth) = draw(None), draw(None)
    correction = PriorCorrection(temperature=1).fit(model.predict_proba(X), y)
    shift, expected = correction.adjustment_, -np.log(skew)
    # Pᵐ is measured on the target's rows, which pulls it a little toward the target.
    np.testing.assert_allclose(shift - shift.mean(), expected - expected.mean(), atol=0.2)
    corrected = np.mean(correction.predict(model.predict_proba(fresh)) == truth)
    assert corrected == pytest.approx(np.mean(fresh.argmax(axis=1) == truth), abs=0.01)
    assert corrected > model.score(fresh, truth) + 0.08


def test_zero_probabilities_and_an_absent_class_stay_finite():
    correction = PriorCorrection(beta=1, unseen=[2]).fit(PROBABILITIES, LABELS)
    assert np.isfinite(correction.transform(PROBABILITIES)).all()
    np.testing.assert_allclose(correction.target_prior_, [3 / 7, 3 / 7, 1 / 7])


def test_columns_are_matched_by_name():
    scores = pd.DataFrame(PROBABILITIES, columns=list("abc"))
    correction = PriorCorrection().fit(scores, list("abba"))
    np.testing.assert_array_equal(
        correction.transform(scores[list("cab")]), correction.transform(scores)
    )
    with pytest.raises(InputError, match="Column 'c' is in only one"):
        correction.transform(scores[list("ab")])
    with pytest.raises(InputError, match="2 columns, but the correction was fitted on 3"):
        correction.transform(np.full((1, 2), 0.5))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_non_finite_score_names_its_place(value):
    with pytest.raises(InputError, match="row 2, column 1"):
        PriorCorrection().fit([[0, 1], [value, 2]], [0, 1])
