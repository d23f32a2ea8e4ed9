"""A speed ratio means something only if both sides compute the same thing."""

import numpy as np
import pytest

from benchmarks.measure import direct_refit
from bzsl_core import Params
from tests import oracles
from tests.samples import toy


@pytest.mark.parametrize("covariance_type", ["full", "diag"])
def test_the_direct_refit_is_the_model(covariance_type):
    params = Params(covariance_type=covariance_type)
    np.testing.assert_allclose(direct_refit(toy(), params), oracles.log_likelihood(toy(), params))
