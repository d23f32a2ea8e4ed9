import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import get_scorer, log_loss, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from bzsl_core import (
    BZSLClassifier,
    ClassHoldout,
    Explorer,
    InputError,
    harmonic_scorer,
    load_model,
)
from tests.samples import toy
from tests.test_docs import run_page

DATA = toy()
X, Y = DATA.X_train, DATA.y_train
BACKWARDS = DATA.attributes[::-1]
SEEN_BACKWARDS = DATA.attributes[DATA.seen][::-1]

#: Each requires `classes_` to be the labels of y and no others. docs/classifying.md lists them.
NO_ROOM_FOR_UNSEEN_CLASSES = {
    "check_classifiers_classes",
    "check_classifiers_train",
    "check_decision_proba_consistency",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
}


class WithoutUnseenClasses(BZSLClassifier):
    """Makes up attributes for just the classes of y."""

    def fit(self, X, y):
        given = self.attributes
        try:
            classes = np.unique(np.asarray(y))
            is_continuous = classes.dtype.kind == "f" and (classes != classes.round()).any()
            if y is not None and not is_continuous:
                self.attributes = pd.DataFrame(np.arange(len(classes)), classes)
            return super().fit(X, y)
        finally:
            self.attributes = given


def failed_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {result["check_name"] for result in results if result["status"] == "failed"}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_only_unseen_classes_fail_any_of_scikit_learns_checks():
    attributes = np.random.default_rng(0).normal(size=(5, 3))
    assert failed_checks(BZSLClassifier(attributes, n_neighbors=1)) <= NO_ROOM_FOR_UNSEEN_CLASSES
    assert failed_checks(WithoutUnseenClasses(attributes, n_neighbors=1)) == set()


def test_columns_are_sorted_so_that_scorers_are_right():
    ordered = BZSLClassifier(BACKWARDS).fit(X, Y)
    assert list(ordered.classes_) == sorted(BACKWARDS.index)
    assert list(ordered.seen_) == list(DATA.seen)
    own = ordered.predict_proba(DATA.X_test)[np.arange(len(DATA.y_test)), DATA.test_labels]
    found = get_scorer("neg_log_loss")(ordered, DATA.X_test, DATA.y_test)
    assert found == pytest.approx(np.log(own).mean())


def test_a_probability_scorer_that_is_told_the_classes_gives_no_nan():
    options = {"response_method": "predict_proba", "greater_is_better": False}
    scorer = make_scorer(log_loss, labels=sorted(BACKWARDS.index), **options)
    search = GridSearchCV(BZSLClassifier(BACKWARDS), {"s": [1]}, scoring=scorer, cv=2).fit(X, Y)
    assert -3 < search.best_score_ < 0


def test_held_out_classes_keep_groups_whole():
    groups = np.arange(len(Y)) % 5
    for train, test in ClassHoldout(3).split(X, Y, groups):
        assert not set(groups[train]) & set(groups[test])


def test_cross_validated_probabilities_are_those_of_each_fold():
    model, folds = BZSLClassifier(SEEN_BACKWARDS), StratifiedKFold(2)
    found = cross_val_predict(model, X, Y, cv=folds, method="predict_proba")
    for train, test in folds.split(X, Y):
        np.testing.assert_allclose(
            found[test], model.fit(X[train], Y[train]).predict_proba(X[test])
        )


def test_a_vote_averages_the_right_columns():
    members = [BZSLClassifier(SEEN_BACKWARDS), LinearDiscriminantAnalysis()]
    vote = VotingClassifier(list(zip("ab", members, strict=True)), voting="soft").fit(X, Y)
    expected = np.mean([member.fit(X, Y).predict_proba(X) for member in members], axis=0)
    np.testing.assert_allclose(vote.predict_proba(X), expected)


def test_a_vote_that_cannot_name_the_unseen_classes_is_refused():
    vote = VotingClassifier([("a", BZSLClassifier(BACKWARDS))])
    with pytest.raises(InputError, match="classes in y alone"):
        vote.fit(X, Y)


def test_scikit_learns_calibration_keeps_the_answers():
    model = BZSLClassifier(SEEN_BACKWARDS)
    calibrated = CalibratedClassifierCV(model, cv=2).fit(X, Y)
    assert np.mean(calibrated.predict(X) == model.fit(X, Y).predict(X)) > 0.6


def test_each_class_is_held_out_once():
    held_out = []
    for train, test in ClassHoldout(3).split(X, Y):
        assert sorted([*train, *test]) == list(range(len(Y)))
        held_out += set(Y) - set(Y[train])
        others = np.isin(Y, Y[train])
        assert others[test].sum() / others.sum() == pytest.approx(0.2, abs=0.04)
    assert sorted(held_out) == sorted(set(Y))
    with pytest.raises(InputError, match="6 classes cannot make 7 splits"):
        next(ClassHoldout(7).split(X, Y))


def test_the_scorer_gives_the_explorers_h():
    pipeline = make_pipeline(StandardScaler(), BZSLClassifier(DATA.attributes)).fit(X, Y)
    found = harmonic_scorer(pipeline, DATA.X_test, DATA.y_test)
    assert found == pytest.approx(Explorer(DATA).evaluate().harmonic)


def test_a_grid_search_on_held_out_classes_keeps_unseen_classes_in_play():
    model, grid = BZSLClassifier(DATA.attributes), {"unseen_bias": [-100, 0]}
    search = GridSearchCV(model, grid, scoring=harmonic_scorer, cv=ClassHoldout()).fit(X, Y)
    assert search.best_params_ == {"unseen_bias": 0}
    assert search.cv_results_["mean_test_score"][0] == 0


@pytest.mark.slow
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_page("classifying.md")
    assert load_model("model.npz").history == ["Labelled 10 examples."]
    assert names["search"].best_params_ == {"kappa1": 1}
    assert np.isfinite(names["search"].cv_results_["mean_test_loss"]).all()
