from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from bzsl_core import BZSLClassifier, Explorer, InputError, Params, PriorCorrection, load_model
from bzsl_core.families.registry import FAMILIES
from tests import oracles
from tests.samples import toy

DATA = toy(sizes=(40,) * 6, features=8)
EXPLORER = Explorer(DATA, 6)
#: Written by format version 1. Never regenerate these.
RELEASED = Path(__file__).parents[2] / "released"
#: From DATA, at kappa1 = 2 and 6 components.
VERSION_1 = RELEASED / "model_v1.npz"


@pytest.fixture
def reloaded(tmp_path):
    def reload(model):
        model.save(tmp_path / "model.npz")
        return load_model(tmp_path / "model.npz")

    return reload


def assert_same_answers(found, expected):
    pd.testing.assert_frame_equal(
        *(model.classify(DATA.X_test, error_rate=0.3).to_frame() for model in (found, expected))
    )


@pytest.mark.parametrize(("kind", "ablation"), [key for key in FAMILIES if key[0] != "nearest"])
def test_every_family_comes_back_as_it_was(reloaded, kind, ablation):
    params = Params(
        covariance_type=kind, ablation=ablation, prototype_weight=0.5, feature_transform="l2"
    )
    model = EXPLORER.fit(params)
    loaded = reloaded(model)
    assert_same_answers(loaded, model)
    expected = EXPLORER.log_likelihood(params)
    np.testing.assert_allclose(loaded.log_likelihood(DATA.X_test), expected, atol=1e-3)
    assert loaded.temperature_ == EXPLORER.task("validation").temperature(params)


def test_edits_are_saved_and_can_still_be_undone(reloaded):
    model = EXPLORER.fit(Params(covariance_type="tied", unseen_bias=0.2))
    model.adapt(DATA.X_test).add_class("new", [0, 1, 2]).expect(0.3)
    model.label(DATA.X_test[:2], ["new", "kind a"]).add_shots(DATA.X_test[-1:], ["kind i"])
    loaded = reloaded(model)
    assert (loaded.history, loaded.provenance) == (model.history, model.provenance)
    while model.history:
        assert_same_answers(loaded, model)
        loaded.undo(), model.undo()
    assert_same_answers(loaded, model)


@pytest.mark.parametrize("classes", [range(9), np.arange(9) / 2, [str(n) for n in range(9)]])
def test_labels_keep_their_type(reloaded, classes):
    attributes = DATA.attributes.set_axis(classes)
    model = BZSLClassifier(attributes).fit(DATA.X_train, attributes.index[DATA.train_labels])
    loaded = reloaded(model)
    assert list(map(type, loaded.classes)) == list(map(type, model.classes))
    assert list(loaded.predict(DATA.X_test)["class_1"]) == list(model.predict(DATA.X_test))
    truth = attributes.index[DATA.test_labels].astype(str)
    if isinstance(loaded.classes[0], str):
        assert loaded.score(DATA.X_test, truth) == model.score(DATA.X_test, truth)


def test_a_label_that_a_file_cannot_hold_is_refused(tmp_path):
    attributes = DATA.attributes.set_axis(pd.Index([frozenset({n}) for n in range(9)]))
    model = BZSLClassifier(attributes, sort_classes=False)
    model.fit(DATA.X_train, attributes.index[DATA.train_labels])
    with pytest.raises(InputError, match="text or with numbers"):
        model.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


def test_a_given_temperature_is_used_as_it_is(reloaded):
    expected = softmax(EXPLORER.log_likelihood(Params()) / 3, axis=1)
    found = reloaded(EXPLORER.fit(Params(temperature=3))).predict_proba(DATA.X_test)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_saved_correction_is_refitted_on_all_rows(reloaded):
    scores = EXPLORER.log_likelihood(Params())
    correction = PriorCorrection(alpha=1, beta=1, unseen=~DATA.seen).fit(scores, DATA.test_labels)
    model = reloaded(EXPLORER.fit(Params(alpha=1, beta=1), with_correction=True))
    expected = softmax(correction.transform(scores), axis=1)
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), expected, atol=1e-6)


def test_far_rows_are_flagged(reloaded):
    model = reloaded(EXPLORER.fit())
    assert model.predict(DATA.X_test)["far_from_all"].mean() < 0.1
    assert model.predict(DATA.X_test + 50)["far_from_all"].all()


@pytest.mark.parametrize(
    ("sizes", "basis"), [((20, 20), "on seen classes alone"), ((2, 1), "not calibrated")]
)
def test_two_seen_classes_can_be_saved(reloaded, sizes, basis):
    data, params = toy(sizes=sizes), Params(n_neighbors=1)
    model = reloaded(Explorer(data).fit(params))
    expected = Explorer(data).log_likelihood(params)
    np.testing.assert_allclose(model.log_likelihood(data.X_test), expected, atol=1e-3)
    assert basis in model.notices[0]
    with pytest.raises(InputError, match="three seen classes"):
        model.classify(data.X_test, error_rate=0.1)


def test_a_model_of_all_rows_has_no_unseen_class_to_expect(reloaded):
    model = reloaded(EXPLORER.fit(all_rows=True))
    assert model.seen_.all()
    assert model.trust.unseen_share == 0
    assert "Not strictly zero-shot" in model.provenance


def test_named_features_are_remembered(reloaded):
    names = tuple("abcdefgh")
    model = reloaded(Explorer(replace(DATA, feature_names=names)).fit())
    rows = pd.DataFrame(DATA.X_test, columns=names, index=range(5, 5 + len(DATA.X_test)))
    table = model.predict(rows[list(names[::-1])])
    pd.testing.assert_frame_equal(table, model.predict(DATA.X_test).set_axis(rows.index))


def test_version_1_still_opens():
    model = load_model(VERSION_1)
    expected = oracles.log_likelihood(DATA, Params(kappa1=2), 6) / model.temperature_
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), softmax(expected, axis=1))
    assert model.classes == DATA.class_names


@pytest.mark.parametrize("name", ["full", "diag", "corrected"])
def test_released_files_give_the_answers_that_they_gave(reloaded, name):
    rows = toy(sizes=(12,) * 6, features=4, test_rows=6).X_test[::6]
    rows = np.vstack([rows, rows[0] + 50])
    expected = pd.read_csv(RELEASED / f"model_{name}_answers.csv")
    model = load_model(RELEASED / f"model_{name}.npz")
    for each in (model, reloaded(model)):
        pd.testing.assert_frame_equal(each.predict(rows, 2), expected, rtol=1e-9)


@pytest.mark.parametrize("name", ["tied", "edited"])
def test_files_of_version_2_give_the_answers_that_they_gave(reloaded, name):
    rows = np.load(RELEASED / "model_v2_rows.npy")
    expected = pd.read_csv(RELEASED / f"model_v2_{name}_answers.csv", keep_default_na=False)
    model = load_model(RELEASED / f"model_v2_{name}.npz")
    for each in (model, reloaded(model)):
        found = each.classify(rows, 2, 0.2).to_frame()
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 4}, "version 4.*Upgrade"), ({"means": np.ones(3)}, "cannot be read")],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, change, message):
    np.savez(tmp_path / "model.npz", **dict(np.load(VERSION_1)) | change)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.npz")
