import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bzsl_core import BZSLClassifier, Explorer, InputError, Params
from tests import oracles
from tests.samples import toy

DATA = toy()


def fitted(**options):
    return BZSLClassifier(DATA.attributes, **options).fit(DATA.X_train, DATA.y_train)


def test_it_takes_every_field_of_params_but_the_corrections():
    arguments = inspect.signature(BZSLClassifier).parameters
    for field in fields(Params):
        if field.name in ("alpha", "beta", "target_prior"):
            assert field.name not in arguments
        else:
            assert arguments[field.name].default == field.default
            assert getattr(BZSLClassifier(None, **{field.name: "given"}), field.name) == "given"


@pytest.mark.parametrize("kind", ["full", "diag", "tied", "eszsl"])
def test_a_calibrated_fit_is_the_explorers_model(kind):
    options = {"covariance_type": kind, "unseen_bias": 0.2, "feature_transform": "sqrt"}
    explorer = Explorer(DATA)
    theirs, ours = explorer.fit(Params(**options)), fitted(calibrate=True, **options)
    expected = explorer.log_likelihood(Params(**options))
    np.testing.assert_allclose(ours.log_likelihood(DATA.X_test), expected, atol=1e-3)
    again = clone(theirs).fit(DATA.X_train, DATA.y_train)
    for model in (ours, again):
        np.testing.assert_allclose(
            model.predict_proba(DATA.X_test), theirs.predict_proba(DATA.X_test), atol=1e-6
        )


def test_a_plain_fit_has_temperature_one():
    model = fitted()
    expected = softmax(oracles.log_likelihood(DATA, Params()), axis=1)
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), expected)
    assert model.trust is None


def test_the_table_keeps_a_data_frames_index():
    rows = pd.DataFrame(DATA.X_test[:3], index=["x", "z", "x"])
    model = fitted()
    table = model.predict_table(rows, 2)
    assert list(table.index) == ["x", "z", "x"]
    assert list(table["class_1"]) == list(model.predict(rows))
    np.testing.assert_allclose(table["probability_2"], np.sort(model.predict_proba(rows))[:, -2])


def test_a_clone_works_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), clone(BZSLClassifier(DATA.attributes, kappa1=2)))
    predictions = pipeline.fit(DATA.X_train, DATA.y_train).predict(DATA.X_test)
    best = oracles.log_likelihood(DATA, Params(kappa1=2)).argmax(axis=1)
    assert list(predictions) == list(DATA.attributes.index[best])


def test_temperature_softens_probabilities():
    sharp, soft = (fitted(temperature=T).predict_proba(DATA.X_test) for T in (1, 10))
    np.testing.assert_allclose(soft, sharp**0.1 / (sharp**0.1).sum(axis=1, keepdims=True))


def test_named_features_are_matched_by_name():
    train, test = (pd.DataFrame(X, columns=list("abcde")) for X in (DATA.X_train, DATA.X_test))
    model = BZSLClassifier(DATA.attributes).fit(train, DATA.y_train)
    assert list(model.feature_names_in_) == list("abcde")
    with pytest.raises(InputError, match="no feature 'e'"):
        model.predict(test[list("abcd")])
    assert list(model.predict(test[list("edcba")])) == list(model.predict(test))


def test_shots_update_only_their_own_class():
    shots = DATA.X_test[DATA.test_labels == 7][:3]
    found = fitted().add_shots(shots, ["kind h"] * 3).log_likelihood(DATA.X_test)
    np.testing.assert_allclose(found, oracles.log_likelihood(DATA, Params(), shots={7: shots}))


def test_too_many_components_for_the_rows_warn():
    data = toy(features=200)
    with pytest.warns(UserWarning, match="H may collapse"):
        BZSLClassifier(data.attributes, n_components=55).fit(data.X_train, data.y_train)


def test_auto_keeps_a_third_of_the_spare_rows():
    data = toy(features=200)
    model = BZSLClassifier(data.attributes).fit(data.X_train, data.y_train)
    assert model.n_components_ == (64 - 6) // 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 6}, "at most 5"),
        ({"m": 6}, "at least 7"),
        ({"kappa0": 0}, "kappa0 is 0"),
        ({"s": float("nan")}, "s is nan"),
        ({"n_components": -1}, "PCA dimension"),
        ({"covariance_type": "diag", "ablation": "v1"}, "full covariance"),
    ],
)
def test_bad_settings_name_their_remedy(options, message):
    with pytest.raises(InputError, match=message):
        fitted(**options)


def test_bad_rows_name_their_place():
    rows = DATA.X_train
    rows[4, 2] = np.nan
    with pytest.raises(InputError, match="row 5, column 3"):
        BZSLClassifier(DATA.attributes).fit(rows, DATA.y_train)
    with pytest.raises(InputError, match="no class 'kind a', which the labels use 12 times"):
        BZSLClassifier(DATA.attributes[1:]).fit(DATA.X_train, DATA.y_train)
