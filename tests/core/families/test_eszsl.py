import numpy as np
import pytest

from bzsl_core.families.eszsl import ESZSL
from tests.samples import toy


@pytest.mark.parametrize("features", [5, 100])
def test_the_closed_form(features):
    data = toy(features=features)
    X, A = data.X_train, data.attributes.to_numpy()
    Y, S = np.eye(6)[data.train_labels], A[data.seen]
    V = np.linalg.inv(X.T @ X + 3 * np.eye(features)) @ X.T @ Y @ S
    V = V @ np.linalg.inv(S.T @ S + 0.5 * np.eye(3))
    np.testing.assert_allclose(ESZSL(data).scores(3, 0.5), data.X_test @ V @ A.T, atol=1e-9)
