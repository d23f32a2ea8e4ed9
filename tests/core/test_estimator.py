import inspect
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bzsl_core import BZSLClassifier, Explorer, InputError, Params, load_model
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
    theirs, ours = explorer.fit(Params(**options)), fitted(**options)
    expected = explorer.log_likelihood(Params(**options))
    np.testing.assert_allclose(ours.log_likelihood(DATA.X_test), expected, atol=1e-3)
    again = clone(theirs).fit(DATA.X_train, DATA.y_train)
    for model in (ours, again):
        np.testing.assert_allclose(
            model.predict_proba(DATA.X_test), theirs.predict_proba(DATA.X_test), atol=1e-6
        )


def test_a_plain_fit_claims_about_what_it_delivers(built_in):
    data = built_in("intents")
    model = BZSLClassifier(data.attributes, n_components=100).fit(data.X_train, data.y_train)
    claimed = model.predict_proba(data.X_test).max(axis=1).mean()
    assert claimed == pytest.approx(model.score(data.X_test, data.y_test), abs=0.1)


def test_a_model_that_was_not_calibrated_offers_no_probabilities(tmp_path):
    assert not hasattr(BZSLClassifier(DATA.attributes, calibrate=False), "predict_proba")
    fitted(calibrate=False).save(tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    assert not hasattr(model, "predict_proba")
    answers = model.classify(DATA.X_test, 1)
    assert list(answers.top) == ["class_1", "group_1", "none_of_these"]
    assert list(answers.counts.to_frame()) == ["class", "group", "answers"]
    assert "probability" not in model.queue(DATA.X_test)


def test_columns_are_sorted_however_the_model_was_made(built_in, tmp_path):
    data = built_in("animals")
    Explorer(data).fit().save(tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    assert list(model.classes_) == sorted(data.class_names) != list(data.class_names)
    assert log_loss(data.y_test, model.predict_proba(data.X_test)) == pytest.approx(1, abs=0.05)
    assert model.score(data.X_test, data.y_test) == np.mean(
        model.predict(data.X_test) == data.y_test
    )


def test_a_file_is_read_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("bzsl_core.prediction.reading._ROWS_AT_ONCE", 10)
    np.save(tmp_path / "rows.npy", DATA.X_test[:25])
    piles = list(fitted().read_batches(tmp_path / "rows.npy"))
    assert list(map(len, piles)) == [10, 10, 5]
    np.testing.assert_allclose(np.vstack([pile.features for pile in piles]), DATA.X_test[:25])


def test_alpha_is_kept_or_refused():
    with pytest.raises(InputError, match="with_correction=True"):
        Explorer(DATA).fit(Params(alpha=1))
    assert "α = 1" in Explorer(DATA).fit(Params(alpha=1), with_correction=True).provenance


@pytest.mark.parametrize("kind", ["full", "diag", "tied", "eszsl"])
@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_the_classes_changes_an_answer(kind, seed, tmp_path):
    rng = np.random.default_rng(seed)
    attributes = rng.integers(0, 2, (14, 4)) * 3.0  # Many distances are equal.
    attributes[-3:] = attributes[-1]
    data = toy(sizes=(25,) * 9, unseen=5, attributes=attributes)
    tables = []
    for order in (np.arange(14), rng.permutation(14)):
        shuffled = replace(
            data, attributes=data.attributes.iloc[order], labels=np.argsort(order)[data.labels]
        )
        model = Explorer(shuffled).fit(Params(covariance_type=kind))
        model.save(tmp_path / "model.npz")
        model = load_model(tmp_path / "model.npz").label(data.X_test[-2:], data.y_test[-2:])
        tables.append(model.add_class("new", attributes[0]).classify(data.X_test).to_frame())
    pd.testing.assert_frame_equal(*tables, atol=1e-6)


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
