"""Groups, running numbers, units and copies: what would decide the scores if it went unseen."""

import numpy as np
import pandas as pd
import pytest

from bzsl_core import Explorer, load_dataset
from bzsl_core.data import validation_tasks
from bzsl_core.io import OptionError, Request
from tests.samples import assert_same_data, toy, write_tables

DATA = toy()
SUBJECTS = np.arange(136) % 5


def assert_apart(data, groups):
    for task in (data, *validation_tasks(data)):
        assert set(groups[task.train_rows]).isdisjoint(groups[task.test_rows])


@pytest.mark.parametrize(
    ("header", "pattern"),
    [("subject", "{}"), ("Patient_ID", "p{}"), ("speakerId", "voice {}"), ("fold", "{}")],
)
def test_no_group_lies_on_both_sides(tmp_path, tables, header, pattern):
    samples = (
        tables[0].drop(columns="split").assign(**{header: list(map(pattern.format, SUBJECTS))})
    )
    data = load_dataset(write_tables(tmp_path, samples, tables[1]))
    assert (data.groups.tolist(), len(data.feature_names)) == (SUBJECTS.tolist(), 5)
    assert_apart(data, SUBJECTS)


@pytest.mark.parametrize("header", ["site", "session", "user_id", "group"])
def test_a_column_that_may_be_a_group_is_a_question(tmp_path, tables, header):
    write_tables(tmp_path, tables[0].drop(columns="split").assign(**{header: SUBJECTS}), tables[1])
    with pytest.raises(OptionError, match=f"--role {header}=group"):
        load_dataset(tmp_path)
    assert_apart(load_dataset(tmp_path, roles={header: "group"}), SUBJECTS)
    assert header in load_dataset(tmp_path, roles={header: "feature"}).feature_names


def test_two_groups_are_a_question_and_the_other_is_no_feature(tmp_path, tables):
    samples = (
        tables[0].drop(columns="split").assign(subject=SUBJECTS, recording=np.arange(136) % 10)
    )
    with pytest.raises(OptionError, match="--role subject=group"):
        load_dataset(write_tables(tmp_path, samples, tables[1]))
    data = load_dataset(tmp_path, roles={"subject": "group"})
    assert (data.groups.tolist(), len(data.feature_names)) == (SUBJECTS.tolist(), 5)


def test_a_subject_that_gives_the_classes_away_is_left_out(tmp_path, tables):
    data = load_dataset(
        write_tables(tmp_path, tables[0].assign(subject=DATA.labels // 2), tables[1])
    )
    assert_same_data(data, DATA)
    assert "samples.csv:subject. Why: it gives the classes again" in data.account[-1]


def test_beside_texts_a_subject_in_words_is_a_title_or_a_question(tmp_path):
    rows = pd.DataFrame({"class": list("ab") * 6, "text": [f"mail {n}" for n in range(12)]})
    rows.assign(subject=["my order", "the bill", "a call"] * 4).to_csv(tmp_path / "m.csv")
    assert Request((tmp_path,)).preview().by_address["m.csv", "subject"].role == "text"
    rows.assign(subject=["ann", "bo", "cy"] * 4).to_csv(tmp_path / "m.csv")
    assert "--role subject=group" in str(Request((tmp_path,)).preview().problem)


def test_groups_survive_two_files_arrays_and_convert(tmp_path, tables, bzsl):
    tables[1].to_csv(tmp_path / "attributes.csv", index=False)
    for split, rows in tables[0].assign(subject=SUBJECTS).groupby("split"):
        rows.drop(columns="split").to_csv(tmp_path / f"{split}.csv", index=False)
    data = load_dataset(tmp_path)
    assert data.groups.tolist() == SUBJECTS.tolist()
    assert "puts 5 groups on both sides" in str(data.notices)
    bzsl("convert", tmp_path, tmp_path / "out")
    assert load_dataset(tmp_path / "out").groups.tolist() == SUBJECTS.tolist()


def test_test_rows_that_repeat_training_rows_are_told(tmp_path, tables):
    samples = pd.concat([tables[0], tables[0][2:4].assign(split="test")])
    notices = str(load_dataset(write_tables(tmp_path, samples, tables[1])).notices)
    assert "also training rows (2), which flatters the scores: rows 3 = 137, 4 = 138" in notices


@pytest.mark.parametrize(
    "numbers",
    [np.arange(1001, 1137), np.arange(136)[::-1] + 7, np.flatnonzero(np.arange(170) % 5) + 50],
    ids=["from 1001", "falling", "with gaps"],
)
def test_a_running_number_is_the_id(tmp_path, tables, numbers):
    data = load_dataset(write_tables(tmp_path, tables[0].assign(specimen=numbers), tables[1]))
    assert_same_data(data, DATA)
    assert list(map(int, data.ids)) == numbers.tolist()


def world(weights):
    """Tables in which each class's mean is linear in its attributes, each with this weight."""
    rng = np.random.default_rng(0)
    attributes = pd.DataFrame(rng.normal(size=(30, len(weights))) * weights).add_prefix("a")
    labels = np.repeat(range(30), 12)
    means = attributes.to_numpy() @ rng.normal(size=(len(weights), 8))
    samples = pd.DataFrame(means[labels] + rng.normal(size=(360, 8))).add_prefix("f")
    names = np.array([f"kind {n}" for n in range(30)])
    return samples.assign(**{"class": names[labels]}), attributes.assign(**{"class": names})


def test_an_attribute_in_other_units_is_scaled_and_told(tmp_path):
    samples, attributes = world([1, 1, 1, 1])
    clean = load_dataset(write_tables(tmp_path, samples, attributes), normalize="range")
    attributes["a0"] *= 1000
    data = load_dataset(write_tables(tmp_path, samples, attributes))
    np.testing.assert_allclose(data.attributes, clean.attributes)
    assert Explorer(data).evaluate() == Explorer(clean).evaluate()
    assert "'a0' has the widest range, so each attribute was divided" in str(data.notices)
    name, divisor = data.attributes.columns[0].split(" / ")
    np.testing.assert_allclose(data.attributes.iloc[:, 0], attributes[name] / float(divisor))
    np.testing.assert_allclose(
        load_dataset(tmp_path, normalize="none").attributes["a0"], attributes["a0"]
    )


def test_ranges_that_carry_information_are_kept(tmp_path):
    samples, attributes = world([5, 5, *[0.1] * 12])
    data = load_dataset(write_tables(tmp_path, samples, attributes))
    np.testing.assert_allclose(data.attributes, attributes.drop(columns="class"))
