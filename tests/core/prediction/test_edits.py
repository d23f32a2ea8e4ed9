import copy
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bzsl_core import BZSLClassifier, Explorer, InputError, Params, harmonic_scorer
from bzsl_core.families import class_scores
from bzsl_core.model.statistics import ClassStatistics, class_moments
from bzsl_core.prediction.predictor import Calibration
from tests.samples import toy

DATA = toy()
X, Y = DATA.X_test, DATA.y_test
FAMILIES = ["full", "diag", "tied"]


def fitted(attributes=DATA.attributes, **options):
    return BZSLClassifier(attributes, calibrate=False, temperature=1, **options).fit(
        DATA.X_train, DATA.y_train
    )


@pytest.mark.parametrize("kind", [*FAMILIES, "eszsl"])
def test_labels_give_what_training_on_them_would_in_the_same_space(kind):
    model = fitted(covariance_type=kind, prototype_weight=0.5, unseen_bias=0.2)
    trained, params = model._predictor.trained, model._predictor.params
    rows = [0, 1, 17, 56, 57, 70]
    for row in rows:
        model.label(X[[row]], Y[[row]])
    mapped = trained.space.transform(np.vstack([DATA.X_train, X[rows]]))
    labels = np.concatenate([DATA.train_labels, DATA.test_labels[rows]])
    moments = class_moments(mapped, labels, 9, trained.form.scatter)
    refitted = ClassStatistics(trained.form, trained.space, trained.neighbors, *moments)
    expected = class_scores(refitted, params, trained.space.transform(X))
    np.testing.assert_allclose(model.log_likelihood(X), expected, atol=1e-8)
    assert list(model.seen_) == list(DATA.seen)


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_label_of_weight_three_is_three_shots(kind):
    model = fitted(covariance_type=kind, unseen_bias=0.2)
    model._fitted = replace(model._fitted, plain=Calibration(label_weight=3))
    shots = copy.copy(model).add_shots(np.tile(X[-2:], (3, 1)), ["kind i"] * 6)
    np.testing.assert_allclose(
        model.label(X[-2:], Y[-2:]).log_likelihood(X), shots.log_likelihood(X)
    )


def test_one_label_a_class_does_not_ruin_a_model_with_a_weak_prior():
    data = toy(sizes=(40,) * 15, unseen=4, features=60, test_rows=40)
    params = Params(
        covariance_type="tied", prototype_weight=1, prototype_kernel="linear", kappa1=0.1
    )
    model, firsts = Explorer(data, None).fit(params), np.arange(15, 19) * 40
    shots = (data.X_test[firsts], data.y_test[firsts])
    before, in_full, weighted = (
        harmonic_scorer(each, np.delete(data.X_test, firsts, 0), np.delete(data.y_test, firsts))
        for each in (model, copy.copy(model).add_shots(*shots), copy.copy(model).label(*shots))
    )
    assert in_full < before / 2
    assert weighted > 0.9 * before


def test_a_row_labelled_again_keeps_its_later_label():
    twice = fitted().label(X[:1], ["kind h"]).label(X[:1], ["kind i"])
    once = fitted().label(X[:1], ["kind i"])
    np.testing.assert_array_equal(twice.log_likelihood(X), once.log_likelihood(X))
    answers = twice.classify(X[:2]).to_frame()
    assert list(answers["labelled"]) == [True, False]
    assert answers["answer"][0] == "kind i"


def test_add_shots_replaces_the_classes_that_it_names_and_refuses_seen_ones():
    twice = fitted().add_shots(X[:3], ["kind h", "kind h", "kind i"]).add_shots(X[3:4], ["kind h"])
    once = fitted().add_shots(X[2:4], ["kind i", "kind h"])
    np.testing.assert_array_equal(twice.log_likelihood(X), once.log_likelihood(X))
    with pytest.raises(InputError, match="'kind a' is seen"):
        once.add_shots(X[:1], ["kind a"])


@pytest.mark.parametrize("kind", FAMILIES)
def test_an_added_class_is_the_class_that_fit_would_give(kind):
    options = {"covariance_type": kind, "prototype_weight": 0.5, "unseen_bias": 0.1}
    model = fitted(DATA.attributes[:-1], **options)
    before = model.log_likelihood(X)
    model.add_class("kind i", DATA.attributes.iloc[-1][::-1])
    np.testing.assert_allclose(model.log_likelihood(X), fitted(**options).log_likelihood(X))
    np.testing.assert_allclose(model.log_likelihood(X)[:, :-1], before)
    pd.testing.assert_frame_equal(model.attributes_, DATA.attributes)


@pytest.mark.parametrize("ties", ["order", "closest"])
def test_an_added_class_takes_no_other_classs_meta_class(ties):
    model = fitted(ties=ties)
    before = model.log_likelihood(X)
    # Midway between a class's two members, it has the best claim to them.
    members = model._predictor.trained.neighbors.meta_classes(2, ties).members
    for c in (6, 7, 8):
        model.add_class(f"rival {c}", DATA.attributes.iloc[members[c]].mean())
    np.testing.assert_allclose(model.log_likelihood(X)[:, :9], before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("kind a", [1, 2, 3]), "already a class"),
        ((" ", [1, 2, 3]), "no name"),
        (("None of these", [1, 2, 3]), 'is "none of these"'),
        (("new", [1, 2]), "2 attributes, and the others 3"),
        (("new", {"trait 0": 1}), "no value for: trait 1, trait 2"),
        (("new", [1, 2, np.nan]), "column 3"),
        (("new", None, "a small bird"), "attributes, not words"),
    ],
)
def test_a_bad_class_is_refused_and_changes_nothing(arguments, message):
    model = fitted()
    with pytest.raises(InputError, match=message):
        model.add_class(*arguments)
    assert model.history == []


def test_attributes_on_another_scale_are_noticed():
    model = fitted().add_class("near", [1, 1, 1]).add_class("far", [80, 20, 55])
    assert ["class far lie far" in notice for notice in model.notices] == [True]


@pytest.mark.parametrize("kind", FAMILIES)
def test_adapting_gives_the_explorers_scores_whole_or_in_batches(kind):
    params = Params(covariance_type=kind, unseen_bias=0.1, adapt_steps=3, adapt_kappa=3)
    model = fitted(covariance_type=kind, unseen_bias=0.1, adapt_steps=3, adapt_kappa=3)
    alone = Explorer(DATA).log_likelihood(replace(params, adapt_steps=0))
    np.testing.assert_allclose(model.log_likelihood(X), alone, atol=1e-3)
    assert "Transductive" not in model.provenance
    whole = model.adapt(X[:5]).adapt(X).log_likelihood(X)
    np.testing.assert_allclose(whole, Explorer(DATA).log_likelihood(params), atol=1e-3)
    np.testing.assert_allclose(model.adapt(iter([X[:7], X[7:]])).log_likelihood(X), whole)
    assert "Transductive" in model.provenance


def test_adapting_uses_its_settings_though_no_steps_were_named():
    found = fitted(adapt_kappa=3).adapt(X).log_likelihood(X)
    expected = Explorer(DATA).log_likelihood(Params(adapt_kappa=3, adapt_steps=10))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_family_that_cannot_adapt_says_so():
    model = fitted(covariance_type="eszsl")
    assert model.why_not_adapt
    with pytest.raises(InputError, match="ESZSL cannot learn from unlabelled rows"):
        model.adapt(X)


def test_adapting_is_refused_where_it_did_harm_on_validation(built_in):
    explorer = Explorer(built_in("letters"))
    params = Params(covariance_type="tied", prototype_weight=1, unseen_bias=0.1, adapt_softness=10)
    before, after = (explorer.validate(params.replace(adapt_steps=n)).harmonic for n in (0, 10))
    with pytest.raises(InputError, match="took this model's H from") as refusal:
        explorer.fit(params).adapt(explorer.data.X_test)
    figures = [float(figure) for figure in re.findall(r"\d+\.\d", str(refusal.value))]
    assert figures == pytest.approx([before, after], abs=0.1)


def test_edits_are_undone_in_turn_and_leave_a_copy_alone():
    original = fitted()
    model = copy.copy(original).add_class("new", [0, 0, 0]).label(X[:1], ["new"])
    assert model.history == ["Added the class new.", "Labelled an example as new."]
    assert "Not strictly zero-shot" in model.provenance
    assert "No labels of unseen" not in model.provenance
    assert "new" not in original.classes_
    np.testing.assert_array_equal(model.undo().undo().predict_proba(X), original.predict_proba(X))
    assert model.provenance == original.provenance
    with pytest.raises(InputError, match="nothing to undo"):
        model.undo()


def test_the_queue_offers_each_unlabelled_row_once():
    model, rows = fitted().label(X[:2], Y[:2]), pd.DataFrame(X[[0, 1, 2, 2, 3]], list("abcde"))
    queue = model.queue(rows, 10)
    assert dict(queue["position"]) == {"c": 2, "e": 4}
    assert list(queue["class"]) == list(model.predict(rows.loc[queue.index]))


def test_the_queue_takes_a_typical_row_of_each_unseen_class_in_turn():
    model = fitted(covariance_type="tied", prototype_weight=1)
    means = {name: X[name == Y].mean(axis=0) for name in ("kind g", "kind h", "kind i")}
    noise = np.random.default_rng(0).normal(0, 0.05, (2, 10, 5))
    pile = np.vstack([means["kind g"] + noise[0], means["kind i"] + noise[1], [[9, -9, 9, -9, 9]]])
    first, second = model.queue(pile, 2)["position"]
    assert {first // 10, second // 10} == {0, 1}
    model.label(pile[[first]], [["kind g", "kind i"][first // 10]])
    assert model.queue(pile, 1)["position"].iloc[0] // 10 == second // 10


def test_a_wholly_labelled_pile_has_an_empty_queue():
    assert fitted().label(X[:2], Y[:2]).queue(X[:2]).empty
