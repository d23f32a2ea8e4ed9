from dataclasses import replace

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from bzsl_core import Explorer, Params
from tests.samples import toy


@pytest.mark.parametrize("budget", [2**30, 0], ids=["table", "direct"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("features", [5, 100])
def test_the_closed_form(features, standardize, budget):
    data = replace(toy(features=features), standardize=standardize)
    scaler = StandardScaler(with_mean=standardize, with_std=standardize).fit(data.X_train)
    X, A = scaler.transform(data.X_train), data.attributes.to_numpy()
    Y, S = np.eye(6)[data.train_labels], A[data.seen]
    V = np.linalg.inv(X.T @ X + 3 * np.eye(features)) @ X.T @ Y @ S
    V = V @ np.linalg.inv(S.T @ S + 0.5 * np.eye(3))
    params = Params(covariance_type="eszsl", feature_ridge=3, attribute_ridge=0.5)
    found = Explorer(data, memory_budget=budget).log_likelihood(params)
    np.testing.assert_allclose(found, scaler.transform(data.X_test) @ V @ A.T, atol=1e-9)
