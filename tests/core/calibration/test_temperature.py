import tracemalloc

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import log_softmax, softmax

from bzsl_core.calibration.correction import CrossFit, fit_terms
from bzsl_core.calibration.temperature import SoftmaxRows, fit_temperature


def noisy_scores(n_rows, n_classes, seed=0, dtype=np.float64):
    """Heavy-tailed and far from zero, as log-likelihoods are, and stored as the models do."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    scores = rng.standard_t(8, (n_rows, n_classes)) - 50 * rng.random((n_rows, 1))
    scores[np.arange(n_rows), labels] += rng.uniform(1, 3)
    labels[0] = scores[0].argmin()  # With no mistake there would be no best temperature.
    return np.asfortranarray(scores * 10 ** rng.uniform(-2, 4), dtype), labels


def literal_temperature(scores, labels):
    """Where the derivative of the log loss with respect to 1/T is zero."""
    scores = scores.astype(float)
    true = scores[np.arange(len(labels)), labels]

    def derivative(log_T):
        return np.mean((softmax(scores / np.exp(log_T), axis=1) * scores).sum(axis=1) - true)

    return np.exp(brentq(derivative, np.log(1e-3), np.log(1e6), xtol=1e-10))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(30, 2), (90, 7), (900, 12), (130, 1100)])
def test_the_terms_equal_the_literal_ones(shape, dtype):
    for seed in range(4):
        scores, labels = noisy_scores(*shape, seed, dtype)
        terms = fit_terms(scores, labels, np.arange(shape[1]) > 0)
        assert terms.temperature == pytest.approx(literal_temperature(scores, labels), rel=1e-5)
        expected = softmax(scores.astype(float) / terms.temperature, axis=1).mean(axis=0)
        np.testing.assert_allclose(terms.model_prior, expected, rtol=1e-5)


def test_the_temperature_minimises_log_loss():
    scores, labels = noisy_scores(200, 5)
    T = fit_temperature(scores, labels)
    losses = [
        -log_softmax(scores / (T * factor), axis=1)[np.arange(200), labels].mean()
        for factor in (0.999, 1, 1.001)
    ]
    assert np.argmin(losses) == 1


def test_scores_that_say_nothing_about_the_temperature():
    scores = np.array([[2.0, 0], [0, 1], [3, 0]])
    assert fit_temperature(scores, np.array([0, 1, 0])) == 1  # No mistake.
    assert fit_temperature(scores, np.array([1, 0, 1])) == pytest.approx(1e6)  # Worse than chance.
    assert fit_temperature(scores * 1e-9, np.array([0, 0, 0])) == pytest.approx(1e-3)


def test_each_half_is_fitted_as_a_copy_of_the_other_would_be():
    (scores, labels), seen = noisy_scores(1000, 6), np.arange(6) > 1
    fit = CrossFit.fit(scores, labels, seen)
    for terms, other in zip(fit.terms, (fit.second_fold, ~fit.second_fold), strict=True):
        alone = fit_terms(scores[other], labels[other], seen)
        np.testing.assert_array_equal(terms.offsets(1, 1), alone.offsets(1, 1))


def test_a_fit_takes_under_three_passes_and_copies_no_scores(monkeypatch):
    (scores, labels), seen = noisy_scores(8000, 200), np.arange(200) > 20
    rows_read, mean = [], SoftmaxRows._mean

    def counted(rows, *arguments):
        rows_read.append(len(rows))
        return mean(rows, *arguments)

    CrossFit.fit(scores[:99], labels[:99], seen)  # Compiling takes memory of its own.
    monkeypatch.setattr(SoftmaxRows, "_mean", counted)
    monkeypatch.setattr(
        "bzsl_core.calibration.temperature.for_each", lambda f, xs, *_: list(map(f, xs))
    )
    tracemalloc.start()
    CrossFit.fit(scores, labels, seen)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 2 <= sum(rows_read) / len(labels) < 3
    assert peak < scores.nbytes / 5
