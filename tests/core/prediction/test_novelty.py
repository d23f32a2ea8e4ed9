import copy
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from bzsl_core import BZSLClassifier, Explorer, Params
from bzsl_core.prediction import NONE_OF_THESE
from bzsl_core.prediction.novelty import LOST, rule_from
from tests.samples import toy

LABELS = np.repeat(range(4), 150)


def rule_for(known, unlisted):
    return rule_from(known, np.ones(len(known)), unlisted, np.ones(len(LABELS)), LABELS, np.inf)


@pytest.fixture(scope="module")
def texts(built_in):
    """A model that knows no class about email, the test rows that it knows, and the others."""
    data = built_in("intents")
    kept = np.array([not name.startswith(("email", "iot")) for name in data.class_names])
    train = kept[data.train_labels]
    model = BZSLClassifier(
        data.attributes[kept],
        covariance_type="tied",
        prototype_weight=1,
        shared_weight=0.25,
        unseen_bias=0.2,
    ).fit(data.X_train[train][::2], data.y_train[train][::2])
    others = np.random.default_rng(0).permutation(data.X_train[~train])
    return model, data.X_test[kept[data.test_labels]], others


def share_of_none(model, rows):
    return model.classify(rows).details["none_of_these"].mean()


def test_the_threshold_loses_its_share_of_new_rows_and_the_area_is_scikit_learns():
    known, new, unlisted = np.random.default_rng(0).normal([2, 2, 0], size=(len(LABELS), 3)).T
    rule = rule_for(known, unlisted)
    assert np.mean(new < rule.below) == pytest.approx(LOST, abs=0.05)
    assert rule.auc == pytest.approx(roc_auc_score(np.repeat([1, 0], 600), [*known, *unlisted]))
    assert rule.caught == pytest.approx(np.mean(unlisted < rule.below))


def test_a_rule_at_chance_is_reported_and_never_applied():
    rule = rule_for(*np.random.default_rng(0).normal(size=(2, len(LABELS))))
    assert rule.below == -np.inf
    trust = replace(Explorer(toy(sizes=(60,) * 6)).fit().trust, novelty=rule)
    assert "no better than chance" in trust.notices[-1]


@pytest.mark.parametrize("kind", ["full", "tied"])
def test_five_examples_a_class_set_no_rule_and_lose_no_good_row(built_in, kind):
    data = built_in("intents")
    names = data.attributes.index[data.seen][:5]
    rows = [np.flatnonzero(data.y_train == name) for name in names[:4]]
    train, new = (np.concatenate([r[part] for r in rows]) for part in (slice(5), slice(5, 30)))
    model = BZSLClassifier(data.attributes.loc[names], covariance_type=kind)
    model.fit(data.X_train[train], data.y_train[train])
    assert share_of_none(model, data.X_train[new]) == 0
    assert "takes 100 validation rows" in model.trust.notices[-1]


def test_a_gross_outlier_fits_nothing():
    data = toy(sizes=(40,) * 6)
    model = Explorer(data).fit()
    assert share_of_none(model, data.X_test) < 0.25
    assert share_of_none(model, data.X_test + 50) == 1


def test_the_fit_is_the_formula():
    data = toy()
    model = Explorer(data).fit(Params(covariance_type="tied", shrinkage=0))
    directions, statistics = model._predictor.directions, model._predictor.statistics
    x = statistics.space.transform(data.X_test[:1])[0] - statistics.means[data.seen].mean(axis=0)
    means = directions.means - statistics.means[data.seen].mean(axis=0)
    typical = np.mean([np.linalg.norm(mean) for mean in means[data.seen]])
    for mean, fit in zip(means, directions.fits(data.X_test[:1])[0], strict=True):
        cosine = x @ mean / np.linalg.norm(x) / np.linalg.norm(mean)
        length = max(np.linalg.norm(mean), typical / 4)
        assert fit == pytest.approx(cosine * np.sqrt(np.linalg.norm(x) / length))


def test_sentences_of_unlisted_topics_are_caught(texts):
    model, known, others = texts
    assert share_of_none(model, known) < 0.15
    assert share_of_none(model, others) > 0.5


def test_fifty_labels_raise_the_catch_on_other_rows_and_move_no_class(texts):
    model, known, others = texts
    taught = copy.copy(model).label(others[:50], NONE_OF_THESE)
    missed, missed_later = (1 - share_of_none(each, others[50:]) for each in (model, taught))
    assert missed_later < missed / 2
    assert share_of_none(taught, known) < share_of_none(model, known) + 0.02
    np.testing.assert_array_equal(taught.log_likelihood(known), model.log_likelihood(known))


@pytest.mark.parametrize("kind", ["full", "diag", "tied", "eszsl"])
def test_a_row_labelled_none_of_these_keeps_that_answer_until_it_is_labelled_again(kind):
    data = toy()
    rows = data.X_test[:2]
    model = Explorer(data).fit(Params(covariance_type=kind)).label(rows[:1], ["None of these"])
    first = model.classify(rows).to_frame().iloc[0]
    assert list(first[["answer", "labelled"]]) == [NONE_OF_THESE, True]
    assert model.history == ["Labelled an example as none of these."]
    assert "Not strictly" not in model.provenance
    assert list(model.queue(rows)["position"]) == [1]
    assert model.label(rows[:1], ["kind a"]).classify(rows).details["answer"][0] == "kind a"
