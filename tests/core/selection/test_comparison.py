"""Models side by side: on one split, on redrawn splits, and beside supplied scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.calibration import CorrectionStudy, LabelledScores
from bzsl_core.families import FAMILIES
from bzsl_core.metrics import by_letter
from bzsl_core.params import PARAMETERS
from bzsl_core.selection import Comparison, candidates_for, chosen
from bzsl_core.selection.class_splits import class_splits
from tests.samples import toy

DATA = toy(sizes=(12,) * 5, unseen=2)
QUICK = ["flat", "v1"]


def with_noise_for_test_rows(data):
    features = data.features.copy()
    features[data.test_rows] = np.random.default_rng(0).normal(0, 50, data.X_test.shape)
    return replace(data, features=features)


def names_of(data, *choice, **switches):
    return [model.name for model in chosen(candidates_for(data), *choice, **switches)]


def test_what_is_offered_depends_on_the_data():
    words = replace(DATA, other_attributes={"a, b": DATA.attributes**2})
    assert names_of(words)[-4:] == ["eszsl-stacking", "with-a, b", "prototypes", "extended"]
    assert names_of(words, ["with-a, b", "ESZSL, ubzsl"]) == ["full", "eszsl", "with-a, b"]
    shared = replace(DATA, shared_space_tables=frozenset({DATA.attribute_name}))
    added = set(names_of(shared, ablation=True)) - set(names_of(DATA, ablation=True))
    assert added == {"nearest", "no-shared-weight"}
    with pytest.raises(InputError, match=r"no model 'nearest' for this data.*full, diag"):
        names_of(DATA, "nearest")


def test_a_registered_family_gets_a_row(monkeypatch):
    choices = (*PARAMETERS["covariance_type"].choices, "toy")
    allowing = replace(PARAMETERS["covariance_type"], choices=choices)
    monkeypatch.setitem(PARAMETERS, "covariance_type", allowing)
    family = replace(FAMILIES["tied", None], label="Toy", covariance_type="toy")
    monkeypatch.setitem(FAMILIES, ("toy", None), replace(family, parameters=("n_neighbors",)))
    assert "toy" in names_of(DATA)
    (row,) = Explorer(DATA).compare("toy").rows
    assert (row.label, row.result) == ("Toy", Explorer(DATA).evaluate(row.params))


def test_rows_have_the_explorers_scores_intervals_and_paired_gains():
    explorer = Explorer(DATA)
    comparison = explorer.compare(QUICK)
    first, second = (explorer.predictions(row.params) for row in comparison.rows)
    cells = comparison.to_frame().iloc[1]
    assert cells[list("USHA")].to_dict() == by_letter(second.result)
    assert (cells["U low"], cells["U high"]) == second.intervals()["U"]
    assert cells["H gain"] == second.result.harmonic - first.result.harmonic != 0
    assert (cells["H gain low"], cells["H gain high"]) == second.change_from(first)["H"]
    assert comparison.to_frame("v1")["H gain"][0] == -cells["H gain"]
    assert comparison.finished
    assert not comparison.marks


@pytest.mark.slow
def test_test_rows_change_no_choice():
    data = replace(DATA, other_attributes={"words": DATA.attributes**2})
    models = ["with-words", "eszsl-stacking", "transductive", "logistic"]
    clean, noisy = (
        Explorer(each).compare(models).to_frame()[["Settings", "Validation H"]]
        for each in (data, with_noise_for_test_rows(data))
    )
    pd.testing.assert_frame_equal(clean, noisy)


@pytest.mark.slow
def test_the_ablation_and_the_transductive_row():
    comparison = Explorer(DATA).compare("flat", ablation=True, transductive=True)
    table = comparison.to_frame().set_index("Name")
    chose = {row.name: row.params for row in comparison.rows}
    assert chose["no-tied"].covariance_type == "full"
    for addition in ("prototype_weight", "unseen_bias", "feature_transform"):
        name = f"no-{addition.replace('_', '-')}"
        assert not getattr(chose[name], addition)
        assert table["H gain"][name] == table["H"][name] - table["H"]["extended"]
    assert table["Marks"][table["Marks"] != ""].to_dict() == {"transductive": "Transductive"}
    assert "transductive (ours) adapted to the test rows" in comparison.provenance


def test_the_note_names_all_that_was_fixed_before_tuning():
    models = ["flat", "v1", "eszsl"]
    usual, reduced = (
        Explorer(DATA).compare(models),
        Explorer(DATA, 3).compare(models, ties="order"),
    )
    whole = DATA.features.shape[1]
    assert f"PCA = auto. Dimensions kept: D = {whole}." in usual.provenance
    fixed = f"PCA = 3, Tie rule = order. Dimensions kept: D = 3 ({whole} for ESZSL)."
    assert fixed in reduced.provenance
    assert list(reduced.to_frame()["D"]) == list(reduced.by_split()["D"]) == ["3", "3", str(whole)]
    assert "PCA = none" in Explorer(DATA, None).compare("v1", splits=1).provenance


def test_a_comparison_prints_as_a_short_table():
    lines = repr(Explorer(DATA).compare(QUICK)).splitlines()
    assert lines[0] == "Comparison: 2 models on the test rows"
    assert len(lines) == 4
    assert max(map(len, lines)) < 100


def test_a_gain_s_interval_over_two_splits_stays_within_what_a_gain_can_be():
    comparison = Explorer(DATA).compare(["v1", "eszsl"], splits=2)
    for place, harmonic in enumerate([50, 60, 50, 28]):
        row = comparison.rows[place]
        comparison.rows[place] = replace(row, result=replace(row.result, harmonic=harmonic))
    cells = comparison.to_frame().iloc[1]
    assert cells[["H gain", "H gain low", "H gain high"]].tolist() == [-6, -100, 100]


def test_a_stopped_comparison_keeps_its_rows_and_says_so():
    def stop(row):
        raise KeyboardInterrupt

    comparison = Comparison()
    with pytest.raises(KeyboardInterrupt):
        Explorer(DATA).compare(QUICK, on_row=stop, into=comparison)
    assert list(comparison.to_frame()["Name"]) == ["flat"]
    assert comparison.marks == ("Stopped early",)
    assert comparison.provenance.startswith("Stopped early, after 1 of 2 rows.")


def test_data_with_no_test_rows_has_only_validation_scores():
    table = Explorer(toy(sizes=(9,) * 4, test_rows=0)).compare([*QUICK, "logistic"]).to_frame()
    assert table["Validation H"].notna().all()
    assert table[["H", "H low", "H gain low"]].isna().all(axis=None)


@pytest.mark.parametrize("seen_only", [False, True])
def test_redrawn_splits_differ_and_share_out_their_pool(seen_only):
    data = replace(DATA, other_attributes={"words": DATA.attributes**2})
    splits = class_splits(data, 8, seen_only)
    pool = set(data.train_rows) if seen_only else set(range(len(data.features)))
    assert len({tuple(split.seen) for split in splits}) == 8
    for split in splits:
        assert sorted([*split.train_rows, *split.test_rows]) == sorted(pool)
        assert (~split.seen).sum() == 2
        assert list(split.y_test) == list(data.attributes.index[data.labels[split.test_rows]])
        assert split.other_attributes["words"].index.equals(split.attributes.index)
    assert class_splits(data, 2, seen_only)[1].digest == splits[1].digest
    assert class_splits(data, 2, seen_only, seed=1)[1].digest != splits[1].digest


@pytest.mark.slow
def test_repeated_splits_give_means_spreads_and_paired_t_intervals():
    comparison = Explorer(DATA).compare(QUICK, splits=3)
    harmonic = comparison.by_split().pivot_table("H", "Split", "Name")
    cells = comparison.to_frame().iloc[1]
    assert cells[["H", "H sd"]].tolist() == pytest.approx(harmonic["v1"].agg(["mean", "std"]))
    paired = stats.ttest_rel(harmonic["v1"], harmonic["flat"]).confidence_interval()
    assert cells[["H gain low", "H gain high"]].tolist() == pytest.approx(
        np.clip(paired, -100, 100)
    )
    own = stats.ttest_1samp(harmonic["v1"], 0).confidence_interval()
    assert cells[["H low", "H high"]].tolist() == pytest.approx(np.clip(own, 0, 100))
    inside = Explorer(class_splits(DATA, 3)[2])
    assert harmonic["v1"][3] == inside.evaluate(inside.tune(Params(ablation="v1")).params).harmonic

    del comparison.rows[-1]
    assert comparison.to_frame()["H"][0] == pytest.approx(harmonic["flat"][:2].mean())
    assert "Stopped early, after 5 of 6 rows." in comparison.provenance
    assert "Means over 2 draws" in comparison.provenance


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "choice", [{}, pytest.param({"splits": 2, "seen_only": True}, marks=pytest.mark.slow)]
)
def test_no_order_of_the_classes_changes_a_comparison(seed, choice):
    rng = np.random.default_rng(seed)
    # Few, binary attributes make equal distances, and classes that are described alike.
    data = toy(sizes=(11,) * 6, test_rows=7, seed=seed, attributes=rng.integers(2, size=(9, 3)))
    parts = data.X_train, data.y_train, data.X_test, data.y_test
    shuffled = Dataset.from_arrays(*parts, data.attributes.sample(frac=1, random_state=seed))
    if not choice:
        scores = pd.DataFrame(rng.integers(3, size=(63, 9)), columns=data.class_names)
        choice = {"scores": {"mine": scores.assign(**{"class": data.y_test})}}
        choice["prior_correction"] = True
    models = ["flat", "v1", "eszsl-stacking", "dap", "dap-stacking"]
    first, second = (Explorer(each).compare(models, **choice) for each in (data, shuffled))
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())
    pd.testing.assert_frame_equal(first.by_split(), second.by_split())


def test_groups_stay_whole_in_redrawn_splits_and_in_intervals():
    data = replace(DATA, groups=np.arange(len(DATA.labels)) % 6)
    for split in class_splits(data, 3):
        assert not set(data.groups[split.train_rows]) & set(data.groups[split.test_rows])
    comparison = Explorer(data).compare(QUICK)
    first, second = (Explorer(data).predictions(row.params) for row in comparison.rows)
    assert comparison.rows[1].intervals == second.intervals()
    ends = comparison.to_frame().loc[1, ["H gain low", "H gain high"]]
    assert tuple(ends) == second.change_from(first)["H"]


def test_a_comparison_has_the_marks_of_its_data(built_in):
    assert Explorer(built_in("animals")).compare("flat").marks == ("Simulated data",)


def test_splits_of_the_seen_classes_read_no_test_row():
    labels = DATA.labels.copy()
    labels[DATA.test_rows] = 0
    clean, spoiled = (
        Explorer(each).compare("v1", splits=2, seen_only=True).by_split()
        for each in (DATA, replace(with_noise_for_test_rows(DATA), labels=labels))
    )
    pd.testing.assert_frame_equal(clean, spoiled)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"splits": 0}, "Use 1 to 100"),
        ({"splits": 22}, "only 21 ways"),
        ({"models": []}, "nothing to compare"),
        ({"prior_correction": True}, "is for supplied scores"),
        ({"splits": 2, "scores": {"mine": None}}, "cannot be compared on redrawn splits"),
    ],
)
def test_impossible_comparisons_are_refused(choice, message):
    with pytest.raises(InputError, match=message):
        Explorer(DATA).compare(**choice)


NAMED = replace(DATA, row_ids=np.array([f"row {n}" for n in range(len(DATA.features))]))


def own_scores():
    scores = Explorer(NAMED).log_likelihood()
    return pd.DataFrame(scores, NAMED.ids[NAMED.test_rows], NAMED.class_names)


def labelled(table):
    return table.assign(**{"class": NAMED.y_test})


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.sample(frac=1, random_state=0).iloc[:, [3, 0, 6, 1, 2, 5, 4]],
        lambda table: labelled(table).reset_index(drop=True).rename(columns={"kind a": "Kind_A"}),
    ],
)
def test_supplied_scores_are_lined_up_and_paired(change):
    explorer = Explorer(NAMED)
    comparison = explorer.compare("v1", scores={"mine": change(own_scores())})
    cells = comparison.to_frame().iloc[1]
    assert (cells["Model"], cells["Marks"]) == ("mine (supplied)", "Supplied scores")
    assert cells[list("USHA")].to_dict() == by_letter(explorer.evaluate())
    gain = explorer.predictions().change_from(explorer.predictions(comparison.rows[0].params))
    assert (cells["H gain low"], cells["H gain high"]) == gain["H"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[1:], "scores for 55 rows, and arrays has 56"),
        (lambda table: table.drop(columns="kind g"), "no scores for kind g"),
        (lambda table: table.assign(otter=0.0), "has no class otter"),
        (lambda table: table.rename({"row 60": "row 0"}), "the ids row 60"),
        (lambda table: table.reset_index(drop=True), "Nothing shows which rows"),
        (lambda table: table.to_numpy(), "Bare numbers"),
        (lambda table: labelled(table)[::-1].reset_index(drop=True), "differs in 48 of 56 rows"),
        (lambda table: labelled(table[::-1]), "differs in 48 of 56 rows"),
    ],
)
def test_scores_for_other_rows_or_classes_are_refused_before_any_search(change, message):
    with pytest.raises(InputError, match=f"^mine: .*{message}"):
        Explorer(NAMED).compare(scores={"mine": change(own_scores())}, progress=pytest.fail)


def test_corrected_scores_are_a_row_that_is_marked_as_not_zero_shot():
    table = labelled(own_scores()).sample(frac=1, random_state=0).iloc[:, [3, 0, 6, 1, 2, 5, 4, 7]]
    names = list(table.columns[:-1])
    seen = NAMED.seen[[NAMED.class_names.index(name) for name in names]]
    labels = np.array([names.index(name) for name in table["class"]])
    scored = LabelledScores(table[names].to_numpy(), labels, seen, tuple(names), table.index.values)
    study = CorrectionStudy.fit([scored])
    given = {"mine": table, "strong": study.at(1, 2)}
    comparison = Explorer(NAMED).compare([], scores=given, prior_correction=True)
    plain, searched, strong = comparison.rows
    assert by_letter(searched.result) == pytest.approx(by_letter(study.search().result))
    assert by_letter(strong.result) == pytest.approx(by_letter(study.at(1, 2).result))
    assert len({plain.result, searched.result, strong.result}) == 3
    assert ["Not strictly zero-shot" in row.marks for row in comparison.rows] == [False, True, True]
    assert comparison.marks == ("Corrected rows are not strictly zero-shot",)
    assert "strong (supplied, corrected): α = 1, β = 2; cross-fitted" in comparison.provenance
    assert "No labels of unseen classes" not in comparison.provenance
