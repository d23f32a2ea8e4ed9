"""Why each class fails, and the map of them all."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from bzsl_core import Explorer, InputError, Params
from bzsl_core.data import validation_tasks
from tests import oracles
from tests.samples import toy
from tests.test_docs import run_page

REMEDIES = ["without_seen", "best_members", "best_blend", "own_mean"]


def literal_diagnosis(data, p, scores):
    """The paper's model with full covariances, in the features' own space, a class at a time."""
    X, y, seen = data.X_train, data.train_labels, np.flatnonzero(data.seen)
    D, n = X.shape[1], data.train_counts
    means = {c: X[y == c].mean(axis=0) for c in seen}
    scatters = {c: (n[c] - 1) * np.cov(X[y == c].T) for c in seen}
    pooled = np.mean([scatters[c] / (n[c] - 1) for c in seen], axis=0)
    whiten, mu0 = np.linalg.inv(np.linalg.cholesky(pooled)), np.mean([*means.values()], axis=0)
    w, m = n * p.kappa1 / (n + p.kappa1), p.m_ratio * D

    def mean_of(members):
        total = sum(w[i] * means[i] for i in members) + p.kappa0 * mu0
        return total / (w[members].sum() + p.kappa0)

    def with_best_members(own):
        chosen = []
        for _ in range(p.n_neighbors):
            left = [i for i in seen if i not in chosen]
            misses = [np.linalg.norm(whiten @ (mean_of([*chosen, i]) - own)) for i in left]
            chosen.append(left[np.argmin(misses)])
        return mean_of(chosen)

    def blend(own):
        first, *others = means.values()
        span = (np.array(others) - first).T
        return first + span @ np.linalg.lstsq(whiten @ span, whiten @ (own - first))[0]

    table = {}
    for c in np.flatnonzero(~data.seen):
        members = Explorer(data).class_map(p, "test").members[c]
        kappa = 1 / (1 / (w[members].sum() + p.kappa0) + 1 / p.kappa1)
        dof = m - D + 1 + (n[members] - 1).sum()
        shape = pooled * (m - D - 1) / p.s + sum(scatters[i] for i in members)
        density = stats.multivariate_t(np.zeros(D), shape * (kappa + 1) / (kappa * dof), dof)
        rows, own = data.X_test[data.test_labels == c], scores[data.test_labels == c]
        np.testing.assert_allclose(density.logpdf(rows - mean_of(members)), own[:, c], atol=0.05)
        others, is_odd = np.delete(own, c, axis=1).max(axis=1), np.arange(len(rows)) % 2 == 1
        found = [own.argmax(axis=1) == c, np.where(data.seen, -np.inf, own).argmax(axis=1) == c]
        for place in (with_best_members, blend, lambda mean: mean):
            even, odd = place(rows[~is_odd].mean(axis=0)), place(rows[is_odd].mean(axis=0))
            found.append(density.logpdf(rows - np.where(is_odd[:, None], even, odd)) > others)
        table[data.class_names[c]] = 100 * np.mean(found, axis=1)
    return pd.DataFrame(table, ["accuracy", *REMEDIES]).T


def numbers(diagnosis):
    return diagnosis.to_frame().set_index("class")[["accuracy", *REMEDIES]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rows", ["test", "validation"])
def test_the_diagnosis_is_the_literal_one(seed, rows):
    data = toy(sizes=(22, 19, 25, 17, 21, 20, 18), features=8, test_rows=25, seed=seed)
    params = Params(kappa0=2, kappa1=3, m_ratio=5, s=1, ties="order")
    splits = [data] if rows == "test" else validation_tasks(data)
    expected = pd.concat(
        literal_diagnosis(split, params, oracles.log_likelihood(split, params)) for split in splits
    )
    found = Explorer(data, None).diagnose(params, rows)
    np.testing.assert_allclose(numbers(found).loc[expected.index], expected)
    assert len(numbers(found)) == len(expected)
    assert found.means()["accuracy"] == pytest.approx(Explorer(data).evaluate(params, rows).unseen)
    assert "Not strictly zero-shot" in found.provenance.marks


@pytest.mark.slow
@pytest.mark.parametrize("name", ["intents", "animals39", "birds100"])
def test_on_real_data_the_diagnosis_is_the_literal_one(name, request):
    data = request.getfixturevalue("built_in" if name == "intents" else "real")(name)
    reduced = PCA(60, random_state=0).fit(data.X_train).transform(data.features).astype(float)
    data = replace(data, features=reduced, feature_names=None)
    explorer = Explorer(data)
    expected = literal_diagnosis(data, Params(), explorer.log_likelihood())
    found = numbers(explorer.diagnose(rows="test")).loc[expected.index]
    # Single precision may tip one row of one class.
    assert np.count_nonzero(~np.isclose(found, expected)) <= 1


def misdescribed():
    """Class g's rows lie between a and b, but its third attribute says c and d."""
    attributes = np.array(
        [[0, 0, 0], [4, 0, 0], [0, 4, 9], [4, 4, 9], [9, 9, 0], [9, 0, 9], [2, 0, 0]]
    )
    data = toy(sizes=(30,) * 6, unseen=1, test_rows=30, attributes=3.0 * attributes)
    table = data.attributes.copy()
    table.iloc[6, 2] = 27
    return Explorer(replace(data, attributes=table))


def test_a_misdescribed_class_is_told_its_best_members_and_what_misled_it():
    explorer, params = misdescribed(), Params(kappa0=0.01, s=1)
    found = explorer.diagnose(params, "test")
    (row,), advice = found.to_frame().to_dict("records"), found.advice["kind g"]
    assert row["verdict"] == "Wrong members: swap one"
    assert sorted(advice.best_members) == ["kind a", "kind b"]
    assert advice.misleading == ["trait 2 (27, where the best have 0)"]
    swapped = explorer.with_members({"kind g": advice.best_members}).evaluate(params).unseen
    assert row["accuracy"] == 0
    assert swapped == pytest.approx(row["best_members"], abs=10)


def test_a_word_shared_only_with_wrong_members_is_named(built_in):
    found = Explorer(built_in("intents")).diagnose(rows="test", name="iot coffee")
    assert found.advice["iot_coffee"].misleading == ["iot"]


def test_with_the_correction_and_the_bias_on_a_remedy_keeps_both():
    data = toy(test_rows=20)
    plain = Params(covariance_type="tied")
    for favouring in (plain.replace(unseen_bias=1), plain.replace(beta=-3, temperature=5)):
        before, after = (Explorer(data).diagnose(p, "test").means() for p in (plain, favouring))
        assert after["accuracy"] == pytest.approx(Explorer(data).evaluate(favouring).unseen)
        assert after["own_mean"] > before["own_mean"]


def test_a_class_of_one_row_and_a_baseline_get_a_word():
    explorer = Explorer(toy(test_rows=1))
    table = explorer.diagnose(Params(kappa1=1000, s=30), "test").to_frame()
    assert table["own_mean"].isna().all()
    assert table["verdict"][0] == "One row is too few to tell"
    for ask in (explorer.diagnose, explorer.class_map):
        with pytest.raises(InputError, match="is a baseline"):
            ask(Params(covariance_type="eszsl"))


def test_the_map_holds_the_models_members_accuracy_and_errors(built_in):
    explorer, params = Explorer(built_in("letters")), Params(kappa1=1, n_neighbors=3)
    table = explorer.class_map(params, "test").to_frame().set_index("class")
    confusion = explorer.confusion(params)
    accuracy = confusion.classes().set_index("class")["accuracy"]
    np.testing.assert_allclose(table["accuracy"], accuracy[table.index])
    cells = confusion.to_frame().query("true == 'R' and predicted != 'R'").iloc[0]
    assert table.loc["R", ["taken_for", "taken"]].tolist() == [cells["predicted"], cells["percent"]]
    assert table.loc["R", "members"] == ", ".join(explorer.meta_class(params, "R").members)
    for name, row in table.query("group == 'unseen'").iterrows():
        tie = explorer.meta_class(params, name).tie
        assert f"{row['lost_tie_to']} has the same" in tie if row["lost_tie_to"] else not tie


def test_no_two_classes_share_a_place_members_are_near_and_no_slider_moves_one(built_in):
    explorer = Explorer(built_in("intents"))
    record = explorer.class_map(Params(), "test")
    places = record.places
    assert len(np.unique(places, axis=0)) == len(places)
    to_members = [
        np.linalg.norm(places[own] - places[c], axis=1) for c, own in record.members.items()
    ]
    assert np.mean(to_members) < np.linalg.norm(places[:, None] - places, axis=2).mean() / 2.5
    other = Explorer(explorer.data).class_map(Params(covariance_type="tied", n_neighbors=4), "test")
    np.testing.assert_array_equal(other.places, places)


@pytest.mark.parametrize("rows", ["test", "validation"])
def test_no_order_of_the_classes_changes_a_record(built_in, rows):
    data = built_in("digits")  # Its attributes are 0 or 1, so many distances are equal.
    order = np.random.default_rng(0).permutation(len(data.seen))
    shuffled = replace(
        data,
        labels=np.argsort(order)[data.labels],
        attributes=data.attributes.iloc[order],
        other_attributes={},
    )

    def tables(explorer):
        diagnosis = explorer.diagnose(Params(), rows)
        yield pd.DataFrame(diagnosis.advice).sort_index(axis=1)
        yield from (diagnosis.to_frame(), explorer.lookalikes())
        yield explorer.class_map(Params(), rows).to_frame()
        yield explorer.confusion(Params(), rows).to_frame()
        for name in diagnosis.to_frame()["class"]:
            for plane in ("pca", "rivals"):
                record = explorer.meta_class(Params(), name, rows=rows, plane=plane)
                yield record.points().assign(rivals=str(record.rivals), agreement=record.agreement)

    for found, expected in zip(tables(Explorer(shuffled)), tables(Explorer(data)), strict=True):
        pd.testing.assert_frame_equal(found, expected)


def test_scores_too_large_to_hold_give_the_same_diagnosis_and_no_map(monkeypatch):
    params = Params(unseen_bias=0.1, beta=1)
    expected = Explorer(toy()).diagnose(params, "test").to_frame()
    monkeypatch.setattr("bzsl_core.inspection.rivals.BLOCK_BYTES", 0)
    monkeypatch.setattr("bzsl_core.inspection.class_map._MOST_CLASSES", 8)
    pd.testing.assert_frame_equal(Explorer(toy()).diagnose(params, "test").to_frame(), expected)
    with pytest.raises(InputError, match="up to 8 classes, and there are 9"):
        Explorer(toy()).class_map(params, "test")


def test_the_manuals_example_runs_and_its_swap_helps():
    names = run_page("meta-classes.md")
    swapped, explorer = (names[each].evaluate(names["params"]) for each in ("swapped", "explorer"))
    assert swapped.unseen > explorer.unseen
