"""A family that is added in one file, and that the rest of bzsl picks up."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from bzsl_core import Explorer, Params, load_model
from bzsl_core.families import FAMILIES, Family, register
from bzsl_core.model.predictives import form_predictives
from bzsl_core.model.statistics import DIAGONAL
from bzsl_core.params import PARAMETERS
from tests.samples import toy


class CityBlock:
    def __init__(self, statistics, pools, params):
        self._means = form_predictives(statistics, pools, params).means

    def scores(self, rows):
        return -cdist(rows, self._means, "cityblock")


@pytest.fixture
def base(monkeypatch):
    monkeypatch.setitem(FAMILIES, ("city block", None), None)
    monkeypatch.setitem(PARAMETERS, "covariance_type", PARAMETERS["covariance_type"])
    register(
        Family(
            label="City block",
            covariance_type="city block",
            form=DIAGONAL,
            parameters=("kappa1", "n_neighbors"),
            scorer=CityBlock,
        )
    )
    return Params(covariance_type="city block")


def test_it_is_searched_saved_and_loaded(base, tmp_path):
    data = toy()
    explorer = Explorer(data)
    search = explorer.tune(base)
    assert list(search.to_frame().columns[:2]) == ["kappa1", "n_neighbors"]
    explorer.fit(search.params).save(tmp_path / "model.npz")
    found = load_model(tmp_path / "model.npz").predict_proba(data.X_test).argmax(axis=1)
    np.testing.assert_array_equal(found, explorer.log_likelihood(search.params).argmax(axis=1))


@pytest.mark.slow
def test_it_is_compared(base):
    explorer = Explorer(toy(sizes=(12,) * 4, unseen=2))
    table = explorer.compare().to_frame().set_index("Model")
    assert table.loc["City block", "H"] == explorer.evaluate(explorer.tune(base).params).harmonic
