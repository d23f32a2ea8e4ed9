from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import Explorer, Params
from bzsl_core.data.splits import further_tasks, validation_tasks
from bzsl_core.evaluation import Evaluator
from bzsl_core.io.builtin import BUILT_IN, opening_params
from bzsl_core.metrics import Result
from bzsl_core.selection import Plan, Search, Trial, tuning
from bzsl_core.selection.store import load_search, tune_once
from bzsl_core.selection.tuning import tune
from tests.samples import toy

QUICK = Plan(Params(ablation="v1"))
FLAT = Plan(Params(ablation="flat"))


def with_noise_for_test_rows(data):
    features = data.features.copy()
    features[data.test_rows] = np.random.default_rng(0).normal(0, 50, data.X_test.shape)
    return replace(data, features=features)


@pytest.mark.slow
@pytest.mark.parametrize(
    "plan", [Plan(), Plan(prototypes=True), Plan(extended=True), replace(QUICK, search_pca=True)]
)
def test_test_rows_change_no_trial(plan):
    data = replace(toy(sizes=(30,) * 6, features=24), standardize=True)
    assert tune(data, plan).trials == tune(with_noise_for_test_rows(data), plan).trials


@pytest.mark.slow
@pytest.mark.parametrize("transductive", [False, True])
def test_test_labels_change_no_choice_and_no_prediction(transductive):
    data = toy(sizes=(20,) * 6)
    labels = data.labels.copy()
    labels[data.test_rows] = np.random.default_rng(0).permutation(data.test_labels)
    found = []
    for each in (data, replace(data, labels=labels)):
        search = tune(each, Plan(extended=True, transductive=transductive))
        found.append((search.trials, Explorer(each).log_likelihood(search.params).tolist()))
    assert found[0] == found[1]
    assert bool(search.params.adapt_steps) == transductive


@pytest.mark.parametrize("addition", ["tied", "unseen_bias", "feature_transform"])
def test_an_extended_search_can_leave_out_an_addition(addition):
    trials = tune(toy(sizes=(9,) * 3), Plan(extended=True, without=(addition,))).trials
    used = {
        "tied": any(trial.params.covariance_type == "tied" for trial in trials),
        "unseen_bias": any(trial.params.unseen_bias for trial in trials),
        "feature_transform": any(trial.params.feature_transform for trial in trials),
        "shared_weight": any(trial.params.shared_weight for trial in trials),
    }
    assert {name for name in used if not used[name]} == {addition, "shared_weight"}


def with_telling_lengths():
    """Classes that differ in the length of their rows alone, which both transforms erase."""
    data = toy(sizes=(40,) * 9, features=200, attributes=np.arange(12.0)[:, None])
    noise = np.random.default_rng(0).normal(size=data.features.shape)
    return replace(data, features=(1 + noise / 50) * (20 + data.labels[:, None]))


def test_a_pilot_drops_losing_transforms_blindly_and_changes_no_other_trial(monkeypatch):
    data, plan = with_telling_lengths(), Plan(Params(covariance_type="tied"), extended=True)
    whole = tune(data, plan)
    monkeypatch.setattr(tuning, "_PILOT_ROWS", 0)
    piloted = tune(data, plan)
    assert len({trial.params.feature_transform for trial in whole.trials}) == 3
    assert piloted.trials == [t for t in whole.trials if t.params.feature_transform is None]
    assert piloted.best == whole.best
    assert tune(with_noise_for_test_rows(data), plan).trials == piloted.trials
    monkeypatch.setattr(tuning, "_PILOT_MARGIN", 100)
    assert tune(data, plan).trials == whole.trials


def test_a_search_prints_as_a_summary():
    search = tune(toy(), FLAT)
    assert repr(search).startswith(f"Search: {len(search.trials)} trials on validation; the best")
    assert len(repr(search)) < 1000
    assert repr(Search()) == "Search: 0 trials on validation, unfinished"


def test_a_choice_at_the_end_of_its_range_is_pointed_out():
    def search(best):
        settings = (best, Params(kappa1=1, n_neighbors=3))
        results = (Result(9, 9, 9, 9), Result(1, 1, 1, 1))
        return Search([Trial(p, "auto", r) for p, r in zip(settings, results, strict=True)])

    assert "κ1 = 1000." in search(Params(kappa1=1000, n_neighbors=1)).notices[0]
    assert search(Params(kappa1=30, n_neighbors=1)).notices == []


def test_a_stored_search_is_not_reused_once_the_search_has_changed(monkeypatch):
    tune_once(toy(), QUICK)
    monkeypatch.setattr("bzsl_core.selection.store.REVISION", tuning.REVISION + 1)
    assert load_search(toy(), QUICK) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_sets_open_at_the_searchs_choice(built_in, name):
    assert tune(built_in(name), Plan()).best.params == opening_params(name)


@pytest.mark.parametrize("seed", range(10))
def test_validation_tasks_are_made_of_training_rows(seed):
    sizes = np.random.default_rng(seed).integers(1, 9, size=12)
    data = toy(sizes=sizes, seed=seed)
    for task in validation_tasks(data):
        assert sorted([*task.train_rows, *task.test_rows]) == list(data.train_rows)
        assert (~task.seen).sum() == 2
        assert task.class_names == data.class_names[:12]


def test_a_given_target_prior_carries_over_to_validation():
    explorer = Explorer(toy())
    uniform = explorer.validate(Params(alpha=1, target_prior="uniform"))
    assert explorer.validate(Params(alpha=1, target_prior=[2] * 6 + [9] * 3)) == uniform


def test_a_stopped_search_keeps_its_trials_and_is_not_stored():
    search = Search()

    def stop_after_five(share):
        if len(search.trials) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune_once(toy(), Plan(), None, stop_after_five, search)
    assert search.best.objective == max(trial.result.harmonic for trial in search.trials)
    assert not search.finished
    assert load_search(toy(), Plan()) is None


def test_a_search_comes_back_by_content():
    search = tune_once(toy(), QUICK)
    assert load_search(replace(toy(), name="renamed"), QUICK) == search
    assert load_search(toy(seed=1), QUICK) is None


@pytest.mark.parametrize(
    ("name", "prototypes", "floor"),
    [("animals39", False, 38), ("birds100", False, 44), ("animals39", True, 62)],
)
def test_the_choice_on_real_features(real, name, prototypes, floor):
    search = tune(real(name), Plan(prototypes=prototypes))
    assert len(search.trials) >= 500
    assert Explorer(real(name)).evaluate(search.best.params).harmonic >= floor


def test_the_choice_is_the_leader_that_does_best_on_further_folds():
    data = toy(sizes=(20,) * 9)
    search = tune(data, Plan(n_components=None))
    finalists = [trial for trial in search.trials if len(trial.further) == 12]
    assert len(finalists) == 8
    folds = [Explorer(task, None) for task in further_tasks(data)]
    scores = np.array([[fold.evaluate(t.params).harmonic for fold in folds] for t in finalists])
    np.testing.assert_allclose([trial.further for trial in finalists], scores)
    assert search.best == finalists[scores.mean(axis=1).argmax()]
    assert search.spread == pytest.approx(np.std(search.best.further, ddof=1))


def test_a_choice_has_one_validation_score_where_classes_are_named_for_it():
    explorer = Explorer(replace(toy(sizes=(12,) * 7), validation_classes=np.array([1, 4])))
    search = explorer.tune(Params(covariance_type="tied"), extended=True)
    assert search.best.result == explorer.validate(search.params)


def test_with_only_unseen_test_rows_the_goal_is_unseen_only_accuracy():
    data = toy()
    unseen_alone = replace(data, test_rows=data.test_rows[~data.seen[data.test_labels]])
    asked, implied = Explorer(data).tune(FLAT.base, unseen_only=True), tune(unseen_alone, FLAT)
    assert asked.trials == implied.trials
    assert asked.best.goal == "unseen-only accuracy"
    assert asked.best.objective == Explorer(data).unseen_only(asked.params, "validation")
    assert tune(data, FLAT).best.goal == "H"


def test_a_further_fold_keeps_the_leading_axes_that_its_own_rows_allow():
    data = toy(sizes=(16,) * 9, features=60)
    whole, task = Evaluator(data), further_tasks(data)[0]
    shared = Evaluator(task, caches=whole.caches, within=whole).fit(Params()).statistics
    assert shared.dimension == Evaluator(task).fit(Params()).statistics.dimension < 45
    wider = whole.fit(Params()).statistics.space.basis
    np.testing.assert_array_equal(shared.space.basis, wider[:, : shared.dimension])
