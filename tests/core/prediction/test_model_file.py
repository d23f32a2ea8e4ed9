import io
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
        (tmp_path / "model.npz").write_bytes(model.to_bytes())
        return load_model(tmp_path / "model.npz")

    return reload


def assert_as_released(answers, expected):
    columns = ["class_1", "probability_1", "class_2", "probability_2"]
    pd.testing.assert_frame_equal(answers.top[columns], expected[columns], rtol=1e-8)


def assert_same_answers(found, expected):
    pd.testing.assert_frame_equal(
        *(model.classify(DATA.X_test).to_frame() for model in (found, expected))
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
    assert list(map(type, loaded.classes_)) == list(map(type, model.classes_))
    assert list(loaded.predict(DATA.X_test)) == list(model.predict(DATA.X_test))
    truth = attributes.index[DATA.test_labels].astype(str)
    if isinstance(loaded.classes_[0], str):
        assert loaded.score(DATA.X_test, truth) == model.score(DATA.X_test, truth)


def test_a_label_that_a_file_cannot_hold_is_refused(tmp_path):
    attributes = DATA.attributes.set_axis(pd.Index([frozenset({n}) for n in range(9)]))
    model = BZSLClassifier(attributes)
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


@pytest.mark.parametrize(
    ("sizes", "basis"), [((20, 20), "on seen classes alone"), ((2, 1), "not calibrated")]
)
def test_two_seen_classes_can_be_saved(reloaded, sizes, basis):
    data, params = toy(sizes=sizes), Params(n_neighbors=1)
    model = reloaded(Explorer(data).fit(params))
    expected = Explorer(data).log_likelihood(params)
    np.testing.assert_allclose(model.log_likelihood(data.X_test), expected, atol=1e-3)
    assert basis in model.notices[0]
    assert hasattr(model, "predict_proba") == (basis != "not calibrated")
    with pytest.raises(InputError, match="needs a guarantee"):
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
    table = model.predict_table(rows[list(names[::-1])])
    pd.testing.assert_frame_equal(table, model.predict_table(DATA.X_test).set_axis(rows.index))


def test_version_1_still_opens():
    model = load_model(VERSION_1)
    expected = oracles.log_likelihood(DATA, Params(kappa1=2, ties="order"), 6) / model.temperature_
    np.testing.assert_allclose(model.predict_proba(DATA.X_test), softmax(expected, axis=1))
    assert tuple(model.classes_) == DATA.class_names


@pytest.mark.parametrize("name", ["full", "diag", "corrected"])
def test_released_files_give_the_answers_that_they_gave(reloaded, name):
    rows = toy(sizes=(12,) * 6, features=4, test_rows=6).X_test[::6]
    rows = np.vstack([rows, rows[0] + 50])
    expected = pd.read_csv(RELEASED / f"model_{name}_answers.csv")
    model = load_model(RELEASED / f"model_{name}.npz")
    for each in (model, reloaded(model)):
        assert_as_released(each.classify(rows, 2), expected)


@pytest.mark.parametrize("name", ["tied", "edited"])
def test_files_of_version_2_give_the_answers_that_they_gave(reloaded, name):
    rows = np.load(RELEASED / "model_v2_rows.npy")
    expected = pd.read_csv(RELEASED / f"model_v2_{name}_answers.csv", keep_default_na=False)
    model = load_model(RELEASED / f"model_v2_{name}.npz")
    for each in (model, reloaded(model)):
        assert_as_released(each.classify(rows, 2), expected)


ANSWERS_3 = pd.read_csv(RELEASED / "model_v3_answers.csv")


@pytest.mark.parametrize("name", ANSWERS_3["model"].unique())
def test_files_of_version_3_give_the_answers_and_keep_the_guarantee(reloaded, name):
    rows = np.load(RELEASED / f"model_v{2 if name == 'from_v2' else 3}_rows.npy")
    expected = ANSWERS_3.query("model == @name").reset_index(drop=True)
    if name == "tied":  # Rounding chose between these two, which have the same attributes.
        expected["class_2"] = expected["class_2"].replace("kind a", "kind b")
    model = load_model(RELEASED / f"model_v3_{name}.npz")
    for each in (model, reloaded(model)):
        answers = each.classify(rows, 2, each.guaranteed and each.guaranteed.error_rate)
        assert_as_released(answers, expected)
        assert list(answers.details.get("decision", [])) == list(expected["decision"].dropna())


def test_rounding_does_not_accept_the_row_that_set_a_released_threshold():
    path = RELEASED / "model_v3_guaranteed.npz"
    (stored,) = (values for key, values in np.load(path).items() if key.endswith("thresholds"))
    assert (load_model(path).guaranteed.thresholds >= stored + 1e-9).all()


def test_swapped_members_are_saved(reloaded):
    swapped = EXPLORER.with_members({"kind h": ["kind a", "kind b"]})
    found = reloaded(swapped.fit()).add_class("new", [0, 0, 0]).log_likelihood(DATA.X_test)
    np.testing.assert_allclose(found[:, :-1], swapped.log_likelihood(Params()), atol=1e-3)


@pytest.mark.parametrize("kind", ["full", "eszsl"])
def test_other_rows_with_the_same_scatters_give_the_same_file(kind):
    data = toy(sizes=(6,) * 8, features=8)
    # This turns each class's centred rows into quite other ones, and keeps its mean and scatter.
    away = np.array([1, -2, 3, -1, 2, -3]) / np.sqrt(28)
    turned = (np.eye(6) - 2 * np.outer(away, away)) @ data.X_train.reshape(8, 6, 8)
    models = [
        BZSLClassifier(data.attributes, covariance_type=kind, n_components=None).fit(
            X, data.y_train
        )
        for X in (data.X_train, turned.reshape(48, 8))
    ]
    ours, theirs = (np.load(io.BytesIO(model.to_bytes())) for model in models)
    assert list(ours["scatter_rows"][:8]) == [5] * 8
    np.testing.assert_allclose(abs(ours["scatters"]), abs(theirs["scatters"]), atol=1e-8)
    assert models[0].disclosure == ""


def test_saving_says_which_rows_the_file_holds(tmp_path):
    model = Explorer(toy(sizes=(9, 9, 2, 1, 9))).fit().label(np.ones((1, 5)), "kind a")
    with pytest.warns(UserWarning, match=r"one or two \(kind c, kind d\).*after fitting \(1\)"):
        model.save(tmp_path / "model.npz")


def test_rows_that_could_all_be_guessed_get_no_checksum():
    data = replace(DATA, features=DATA.features.round())
    assert "checksums" not in np.load(io.BytesIO(Explorer(data).fit().to_bytes()))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 5}, "version 5.*Upgrade"), ({"means": np.ones(3)}, "cannot be read")],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, change, message):
    np.savez(tmp_path / "model.npz", **dict(np.load(VERSION_1)) | change)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.npz")
