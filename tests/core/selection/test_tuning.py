import json
from dataclasses import replace

import numpy as np
import pytest

from bzsl_core import Explorer, Params
from bzsl_core.data.splits import validation_tasks
from bzsl_core.io.builtin import BUILT_IN, opening_params
from bzsl_core.selection import Plan, Search
from bzsl_core.selection.comparison import compare_models
from bzsl_core.selection.store import SearchStore
from bzsl_core.selection.tuning import tune
from tests.samples import toy

QUICK = Plan(Params(ablation="flat"))


def with_noise_for_test_rows(data):
    features = data.features.copy()
    features[data.test_rows] = np.random.default_rng(0).normal(0, 50, data.X_test.shape)
    return replace(data, features=features)


@pytest.mark.parametrize("plan", [Plan(), Plan(prototypes=True), replace(QUICK, search_pca=True)])
def test_test_rows_change_no_trial(plan):
    data = replace(toy(sizes=(30,) * 6, features=24), standardize=True)
    assert tune(data, plan).trials == tune(with_noise_for_test_rows(data), plan).trials


def test_test_rows_change_no_choice_of_the_comparison():
    data = toy(sizes=(12,) * 4, unseen=2)
    data = replace(data, other_attributes={"words": data.attributes**2})
    clean, noisy = (list(compare_models(each)) for each in (data, with_noise_for_test_rows(data)))
    assert [row.settings for row in clean] == [row.settings for row in noisy]
    assert [row.label for row in clean][-3:] == [
        "UBZSL with words", "ESZSL", "ESZSL + calibrated stacking",
    ]  # fmt: skip
    assert clean[0].result == Explorer(data).evaluate(clean[0].params)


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
    search, store = Search(), SearchStore()

    def stop_after_five(share):
        if len(search.trials) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.tuned(toy(), Plan(), None, stop_after_five, search)
    assert search.best.objective == max(trial.result.harmonic for trial in search.trials)
    assert not search.finished
    assert store.load(toy(), Plan()) is None


def test_a_search_comes_back_by_content():
    search = SearchStore().tuned(toy(), QUICK)
    assert SearchStore().load(replace(toy(), name="renamed"), QUICK) == search
    assert SearchStore().load(toy(seed=1), QUICK) is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:100],
        lambda text: "[]",
        lambda text: text.replace('"revision": 1', '"revision": 0'),
        lambda text: text.replace('"version": 2', '"version": 3'),
        lambda text: json.dumps(json.loads(text) | {"trials": json.loads(text)["trials"][1:]}),
    ],
)
def test_a_damaged_entry_is_recomputed(cache_dir, damage):
    search = SearchStore().tuned(toy(), QUICK)
    (entry,) = (cache_dir / "searches").iterdir()
    entry.write_text(damage(entry.read_text()))
    assert SearchStore().load(toy(), QUICK) is None
    assert SearchStore().tuned(toy(), QUICK) == search == SearchStore().load(toy(), QUICK)


def test_the_store_is_bounded(tmp_path):
    store = SearchStore(tmp_path / "store", max_bytes=30_000)
    for seed in range(5):
        store.tuned(toy(seed=seed), QUICK)
    assert sum(path.stat().st_size for path in (tmp_path / "store").iterdir()) <= 30_000
    assert store.load(toy(seed=4), QUICK)
    assert not store.load(toy(seed=0), QUICK)


@pytest.mark.parametrize(
    ("name", "prototypes", "floor"),
    [("animals39", False, 38), ("birds100", False, 44), ("animals39", True, 62)],
)
def test_the_choice_on_real_features(real, name, prototypes, floor):
    search = tune(real(name), Plan(prototypes=prototypes))
    assert len(search.trials) >= 500
    assert Explorer(real(name)).evaluate(search.best.params).harmonic >= floor
