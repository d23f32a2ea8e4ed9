"""The kernels' own logarithm and exponential, against NumPy's in float64."""

import numpy as np

from bzsl_core.support.compiled import below_log1p, exp, log1p

VALUES = np.append(np.geomspace(1e-30, 1e30, 2000), np.linspace(0, 4, 2000))


def test_the_logarithm():
    values = VALUES.astype(np.float32)
    np.testing.assert_allclose(list(map(log1p, values)), np.log1p(values, dtype=float), rtol=3e-7)


def test_the_cheap_logarithm_is_below_the_true_one_and_close_to_it():
    found, true = np.array(list(map(below_log1p, VALUES))), np.log1p(VALUES)
    assert (found <= true * (1 + 1e-7)).all()
    np.testing.assert_allclose(found[VALUES < 1], true[VALUES < 1], rtol=3e-4)


def test_the_exponential():
    values = np.linspace(-60, 0, 4001).astype(np.float32)
    np.testing.assert_allclose(list(map(exp, values)), np.exp(values, dtype=float), rtol=4e-6)
    assert exp(-1.5) == np.exp(-1.5)
