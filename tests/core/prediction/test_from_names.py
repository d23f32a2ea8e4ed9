import copy

import numpy as np
import pytest

from bzsl_core import BZSLClassifier, InputError, load_model


@pytest.fixture(scope="module")
def data(built_in):
    return built_in("intents")


@pytest.fixture(scope="module")
def started(data):
    return BZSLClassifier.start(data.attributes, data.X_test)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def test_with_no_labels_it_is_the_literal_method(data, started):
    rows, names = unit(data.X_test.astype(float)), unit(data.attributes.to_numpy())
    rows, names = unit(rows - rows.mean(axis=0)), unit(names - names.mean(axis=0))
    directions = names
    for _ in range(10):
        shares = np.exp(rows @ directions.T / 0.04)
        shares /= shares.sum(axis=1, keepdims=True)
        directions = np.array(
            [unit(5 * a + r @ rows) for a, r in zip(names, shares.T, strict=True)]
        )
    expected = data.attributes.index[(rows @ directions.T).argmax(axis=1)]
    assert list(started.predict(data.X_test)) == list(expected)
    nearest = (data.X_test @ data.attributes.to_numpy().T).argmax(axis=1)
    assert np.mean(expected == data.y_test) > np.mean(nearest == data.test_labels) + 0.05


def test_it_claims_no_calibration(data, started):
    assert started.trust is None
    assert not started.seen_.any()
    assert "Transductive" in started.provenance
    assert not hasattr(started, "predict_proba")
    with pytest.raises(InputError, match="Label a random sample"):
        started.classify(data.X_test, error_rate=0.1)
    with pytest.raises(InputError, match="start again"):
        copy.copy(started).adapt(data.X_test)


def test_it_learns_from_the_queue_and_is_saved_undone_and_guaranteed(data, started, tmp_path):
    X, y, model = data.X_test, data.y_test, copy.copy(started)
    rows = model.queue(X, 100)["position"]
    with pytest.warns(UserWarning, match=r"labelled after fitting \(100\), and .* the pile"):
        model.label(X[rows], y[rows]).save(tmp_path / "model.npz")
    loaded, others = load_model(tmp_path / "model.npz"), np.delete(np.arange(len(X)), rows)
    np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))
    assert loaded.check(X, y).result.unseen > started.check(X[others], y[others]).result.unseen + 3
    assert loaded.explain(X, 0).classes[0] == loaded.decision_function(X[:1]).argmax()
    assert len(loaded.place(X, 0).ellipses) == 5
    assert loaded.guarantee(X[::3], y[::3], 0.2).holds
    assert loaded.classify(X, error_rate=0.2).guarantee.holds
    np.testing.assert_array_equal(
        loaded.undo().undo().decision_function(X), started.decision_function(X)
    )


def test_an_added_class_is_the_class_that_start_would_give(data, started):
    model = BZSLClassifier.start(data.attributes[:-1], data.X_test)
    model.add_class(data.attributes.index[-1], data.attributes.iloc[-1])
    np.testing.assert_allclose(*(each.log_likelihood(data.X_test) for each in (model, started)))


def test_no_order_of_the_names_changes_an_answer(data, started):
    backwards = BZSLClassifier.start(data.attributes[::-1], data.X_test)
    np.testing.assert_array_equal(*(m.log_likelihood(data.X_test) for m in (backwards, started)))


def test_too_little_to_start_from_is_refused(data):
    for names, pile, message in [
        (data.attributes[:1], data.X_test, "at least two"),
        (data.attributes, data.X_test[:9], "at least 10"),
        (data.attributes, np.tile(data.X_test[0], (20, 1)), "too few different"),
        (data.attributes, data.X_test[:, :5], "do not share a space"),
        (["a", "b"], data.X_test, "names are words"),
    ]:
        with pytest.raises(InputError, match=message):
            BZSLClassifier.start(names, pile)
