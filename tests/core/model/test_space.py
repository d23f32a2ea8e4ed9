"""Principal axes against a singular value decomposition."""

import numpy as np
import pytest

from bzsl_core.model.space import principal_axes_of_rows


@pytest.mark.parametrize("shape", [(300, 150), (150, 300), (40, 2), (40, 1), (2, 9)])
@pytest.mark.parametrize("count", [1, 20, 500])
def test_principal_axes_are_the_leading_singular_vectors(shape, count):
    rows = np.random.default_rng(0).normal(size=shape) * np.geomspace(1, 30, shape[1])
    rows -= rows.mean(axis=0)
    expected = np.linalg.svd(rows)[2][: min(count, np.linalg.matrix_rank(rows))]
    overlap = expected @ principal_axes_of_rows(rows, count)
    np.testing.assert_allclose(np.abs(overlap), np.eye(len(expected)), atol=1e-9)


def test_axes_of_equal_variance_are_still_orthonormal():
    axes = principal_axes_of_rows(np.vstack([np.eye(90), -np.eye(90)]), 60)
    np.testing.assert_allclose(axes.T @ axes, np.eye(60), atol=1e-12)
