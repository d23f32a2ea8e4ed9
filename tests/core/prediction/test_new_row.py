import numpy as np
import pandas as pd
import pytest

from bzsl_core import Explorer, InputError, Params, load_model
from tests.samples import toy

DATA = toy()
ROWS = pd.DataFrame(DATA.X_test[:3], index=list("xyz"))


@pytest.mark.parametrize("kind", ["full", "diag", "tied"])
def test_a_loaded_model_explains_a_row_as_the_explorer_does(tmp_path, kind):
    explorer, params = Explorer(DATA), Params(covariance_type=kind, unseen_bias=0.2)
    explorer.fit(params).save(tmp_path / "model.npz")
    found = load_model(tmp_path / "model.npz").explain(ROWS, 2)
    expected = explorer.explain(params, int(DATA.test_rows[2]))
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame()[:5], atol=1e-3)
    assert (found.true_class, found.rival, found.row_id) == (None, found.classes[1], "z")


def test_a_labelled_row_is_explained_against_its_label():
    model = Explorer(DATA).fit().label(ROWS[:1], ["kind i"])
    assert model.explain(ROWS).true_class == 8
    with pytest.raises(InputError, match="from 0 to 2"):
        model.explain(ROWS, 3)


def test_the_plane_keeps_the_tied_models_margins_between_the_best_three():
    model = Explorer(DATA).fit(Params(covariance_type="tied"))
    placement, scores = model.place(ROWS, 1), model.log_likelihood(ROWS)[1]
    assert list(placement.ellipses) == list(np.argsort(-scores)[:5])
    best = list(placement.ellipses)[:3]
    drawn = [-np.square(placement.point - placement.ellipses[c].center).sum() / 2 for c in best]
    np.testing.assert_allclose(np.diff(drawn), np.diff(scores[best]))
    np.testing.assert_allclose(placement.ellipses[best[0]].covariance, np.eye(2), atol=1e-9)
    assert list(placement.to_frame()["name"][:2]) == ["y", DATA.class_names[best[0]]]


def test_one_feature_can_be_placed():
    data = toy(features=1)
    placement = Explorer(data).fit().place(data.X_test)
    assert (placement.bounds[0] < placement.point).all()
    assert (placement.point < placement.bounds[1]).all()


def test_a_model_without_densities_has_nothing_to_place():
    with pytest.raises(InputError, match="no centre or shape"):
        Explorer(DATA).fit(Params(covariance_type="eszsl")).place(ROWS)
