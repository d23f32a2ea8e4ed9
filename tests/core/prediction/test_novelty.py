import copy
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from bzsl_core import BZSLClassifier, Explorer, Params
from bzsl_core.prediction import NONE_OF_THESE
from bzsl_core.prediction.novelty import LOST, FoldFits, NoveltyRule, fit_rules, is_novel
from tests.samples import toy

SEEN = np.arange(8) < 4
LABELS = np.repeat(range(8), 150)


def fold_with_lead(lead, seed):
    fits = np.random.default_rng(seed).normal(size=(len(LABELS), 8)) + lead * np.eye(8)[LABELS]
    return FoldFits(fits, fits, LABELS, SEEN)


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
        calibrate=True,
        sort_classes=False,
    ).fit(data.X_train[train][::2], data.y_train[train][::2])
    others = np.random.default_rng(0).permutation(data.X_train[~train])
    return model, data.X_test[kept[data.test_labels]], others


def share_of_none(model, rows):
    return model.classify(rows).details["none_of_these"].mean()


def test_the_threshold_loses_its_share_of_new_rows_and_the_area_is_scikit_learns():
    fold, new = fold_with_lead(3, 0), fold_with_lead(3, 1)
    rules = fit_rules([fold], 0.5)
    assert rules[0].below == rules[1].below
    assert is_novel(rules, new.scores, new.fits, SEEN).mean() == pytest.approx(LOST, abs=0.03)
    withheld = np.where(np.eye(8, dtype=bool)[LABELS], -np.inf, fold.fits)[LABELS >= 4]
    known, other = fold.fits.max(axis=1), withheld.max(axis=1)
    auc = roc_auc_score([1] * len(known) + [0] * len(other), [*known, *other])
    assert rules[0].auc == pytest.approx(auc)
    assert rules[1].caught == pytest.approx(
        np.mean(other[withheld.argmax(axis=1) >= 4] < rules[1].below)
    )


def test_a_rule_at_chance_is_reported_and_never_applied():
    fold = fold_with_lead(0, 0)
    # Rows differ far more in their level than by the loss of one class.
    fits = fold.fits * np.random.default_rng(1).lognormal(0, 5, (len(LABELS), 1))
    rules = fit_rules([FoldFits(fits, fits, LABELS, SEEN)], 0.5)
    assert not is_novel(rules, fits, fits, SEEN).any()
    trust = replace(Explorer(toy(sizes=(60,) * 6)).fit().trust, novelty=rules)
    assert sum("no better than chance" in notice for notice in trust.notices) == 2


@pytest.mark.parametrize(
    ("measure", "below"),
    [("best score", 3.5), ("lead over the mean", 1.5), ("lead over the runner-up", 1.5)],
)
def test_the_rules_of_format_2_still_apply(measure, below):
    scores = np.array([[3.0, 2, 1], [4, 2, 0]])
    rule = NoveltyRule(measure, below, 0.9, 0.5, True)
    assert list(is_novel((rule, None), scores, -scores, np.ones(3, dtype=bool))) == [True, False]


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
    first = model.classify(rows, error_rate=0.3).to_frame().iloc[0]
    assert list(first[["answer", "labelled", "decision"]]) == [NONE_OF_THESE, True, "reject"]
    assert model.history == ["Labelled an example as none of these."]
    assert "Not strictly" not in model.provenance
    assert list(model.queue(rows)["position"]) == [1]
    assert model.label(rows[:1], ["kind a"]).classify(rows).details["answer"][0] == "kind a"
