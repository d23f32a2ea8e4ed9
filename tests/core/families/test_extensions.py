"""The tied family, the unseen bias, the transform, the shared space and adaptation."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import cosine_similarity

from bzsl_core import Explorer, InputError, Params
from bzsl_core.families import describe
from tests import oracles
from tests.samples import toy

TIED = Params(covariance_type="tied")


def in_shared_space():
    return toy(features=6, attributes=np.random.default_rng(3).normal(size=(9, 6)))


@pytest.mark.parametrize("seed", range(16))
def test_the_tied_family_with_any_mix_of_additions(seed):
    rng = np.random.default_rng(seed)
    choices = {
        "shrinkage": [0, 0.4, 1],
        "kappa0": [0.01, 30],
        "kappa1": [0.01, 30],
        "n_neighbors": [1, 3],
        "unseen_bias": [0, 0.3],
        "feature_transform": [None, "l2", "sqrt"],
        "prototype_weight": [0, 0.5, 1],
        "prototype_kernel": ["rbf", "linear"],
        "shared_weight": [0, 0.5],
        "adapt_steps": [0, 1, 10],
        "adapt_kappa": [3, 15],
        "adapt_softness": [0.02, 0.5],
    }
    params = TIED.replace(**{k: v[rng.integers(len(v))] for k, v in choices.items()})
    data = in_shared_space()
    expected, _ = oracles.tied_scores(data, params)
    np.testing.assert_allclose(Explorer(data, None).log_likelihood(params), expected, 1e-7, 1e-7)


def test_with_sample_means_and_no_shrinkage_it_is_linear_discriminant_analysis():
    data = toy(sizes=(15,) * 6, unseen=0, test_rows=40)
    lda = LinearDiscriminantAnalysis(priors=np.full(6, 1 / 6)).fit(data.X_train, data.train_labels)
    found = Explorer(data, None).log_likelihood(TIED.replace(shrinkage=0, kappa1=1e-12))
    np.testing.assert_array_equal(found.argmax(axis=1), lda.predict(data.X_test))


def test_the_full_model_takes_the_transform_and_the_bias():
    data, params = toy(), Params(feature_transform="sqrt", unseen_bias=0.2, s=2)
    by_hand = replace(data, features=oracles.transformed(data.features, "sqrt"))
    groups = [by_hand.X_train[data.train_labels == c] for c in range(6)]
    within = np.mean([np.cov(x.T) for x in groups], axis=0) / params.s
    between = np.cov(np.transpose([x.mean(axis=0) for x in groups]), ddof=0)
    bias = 0.2 * np.trace(np.linalg.solve(within, between)) / 2
    expected = oracles.log_likelihood(by_hand, params) + bias * ~data.seen
    np.testing.assert_allclose(Explorer(data, None).log_likelihood(params), expected, rtol=1e-8)


@pytest.mark.parametrize("budget", [2**30, 0], ids=["table", "direct"])
def test_the_full_model_adapts_its_means_as_the_unshrunk_tied_one_does(budget):
    data, params = toy(), Params(adapt_steps=5, adapt_softness=0.1)
    _, means = oracles.tied_scores(data, params.replace(shrinkage=0))
    expected = oracles.log_likelihood(data, params, moved_means={c: means[c] for c in (6, 7, 8)})
    found = Explorer(data, None, memory_budget=budget).log_likelihood(params)
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_the_nearest_name_is_the_cosine():
    data = in_shared_space()
    found = Explorer(data).log_likelihood(Params(covariance_type="nearest"))
    np.testing.assert_allclose(found, cosine_similarity(data.X_test, data.attributes))


def test_a_shared_space_needs_vectors_as_long_as_the_features():
    with pytest.raises(InputError, match="3 attributes and the rows 5 features"):
        Explorer(toy()).evaluate(Params(prototype_weight=1, shared_weight=0.5))


def test_an_adapted_result_is_marked_and_a_thin_pile_is_warned_of():
    params = TIED.replace(adapt_steps=10)
    thin, ample = Explorer(toy(test_rows=2)), Explorer(toy(test_rows=40))
    assert ample.confusion(params).provenance.marks == ("Transductive",)
    assert "Transductive" in str(ample.provenance(params))
    assert "too few" in thin.summary(params).warnings[0]
    assert not any("too few" in warning for warning in ample.summary(params).warnings)


def test_a_feature_that_is_all_but_zero_disturbs_neither_the_scores_nor_the_plane():
    # Sentence encoders have such features.
    data = toy()
    tiny = replace(data, features=data.features * [1, 1e-33, 1, 1, 1])
    expected, _ = oracles.tied_scores(tiny, TIED)
    np.testing.assert_allclose(Explorer(tiny).log_likelihood(TIED), expected, rtol=1e-7)
    without = replace(data, features=data.features[:, [0, 2, 3, 4]])
    found, wanted = (
        Explorer(each).meta_class(Params(), "kind g").plane for each in (tiny, without)
    )
    np.testing.assert_allclose(found.variance_shares, wanted.variance_shares)


def test_adapting_is_warned_of_where_it_lowers_h_on_validation(built_in):
    chosen = {"prototype_weight": 1, "prototype_kernel": "linear", "prototype_ridge": 1}
    chosen |= {"kappa1": 5, "m_ratio": 1000, "n_neighbors": 1, "feature_transform": "sqrt"}
    params = Params(s=1, unseen_bias=0.45, adapt_steps=10, adapt_softness=0.06, **chosen)
    explorer = Explorer(built_in("letters"))
    before, after = (explorer.validate(params.replace(adapt_steps=n)).harmonic for n in (0, 10))
    assert f"lowered H from {before:.1f} to {after:.1f}" in explorer.summary(params).warnings[-1]


def test_a_description_names_the_temperature_and_target_only_where_they_change_a_score():
    params = Params(temperature=40, target_prior=[1, 2, 3])
    assert describe(params) == describe(Params())
    assert describe(params.replace(alpha=1)).endswith("α = 1, T = 40, Target prior = given")
    assert describe(Params(beta=1, target_prior="uniform")).endswith("1, Target prior = uniform")
