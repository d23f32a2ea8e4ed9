"""What a loaded data set remembers, and what `convert` keeps of it."""

import os
import pkgutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bzsl_core import Dataset, InputError, load_dataset
from bzsl_core.calibration import read_scores
from bzsl_core.data import validation_tasks, with_attributes
from bzsl_core.io import Request, Texts, known_source, stamp
from bzsl_core.io.draft import Draft
from tests.samples import assert_same_data, matlab_arrays, toy, write_matlab, write_tables

DATA = toy()


def test_rows_keep_their_ids(tmp_path, tables):
    assert load_dataset(write_tables(tmp_path, *tables)).ids[:2].tolist() == [1, 2]
    samples = tables[0].assign(specimen_id=[f"{row:04}" for row in range(136)])
    found = load_dataset(write_tables(tmp_path, samples, tables[1]), sample=0.5)
    assert found.ids[found.test_rows].tolist() == [f"{row:04}" for row in found.test_rows]
    rows = pd.DataFrame({"x": [1.0, 2, 3]}, index=["p", "q", "r"])
    built = Dataset.from_arrays(rows[1:], [0, 1], rows[:1], [2], np.eye(3))
    assert built.ids.tolist() == ["q", "r", "p"]


def test_dropped_rows_leave_ids_and_examples_aligned(tmp_path):
    arrays = matlab_arrays(DATA)
    found = load_dataset(
        write_matlab(tmp_path, arrays | {"trainval_loc": arrays["trainval_loc"][2:]})
    )
    assert found.ids[0] == 3
    assert "2 examples are in no list" in found.notices[0]
    draft = Draft(np.eye(3), np.arange(3), {}, examples=Texts(("a", "b", "c")))
    draft.keep_rows(np.array([False, True, True]))
    draft.keep_rows(np.array([False, True]))
    assert (draft.ids.tolist(), draft.examples.text(0)) == ([3], "c")


def test_what_follows_the_classes_and_the_side_information():
    data = replace(
        DATA,
        other_attributes={"names": DATA.attributes},
        shared_space_tables=frozenset({"names"}),
        descriptions=tuple("abcdefghi"),
    )
    switched = with_attributes(data, "names")
    assert (data.shares_space, switched.shares_space) == (False, True)
    assert DATA.digest == data.digest != switched.digest
    assert validation_tasks(data)[0].descriptions == tuple("abcdef")


def test_choices_name_what_is_not_the_default(folder):
    assert load_dataset(folder, seed=4).choices == ()
    found = load_dataset(
        folder, unseen=["kind a", "kind b"], sample=0.5, normalize="zscore", seed=4
    )
    assert found.choices == (
        "unseen classes chosen: kind a, kind b", "split by seed 4",
        "attributes z-scored", "50% sample",
    )  # fmt: skip


def test_the_stamp_follows_an_edit(folder):
    files = load_dataset(folder).files
    before = stamp(files)
    assert stamp(files) == before
    os.utime(folder / "attributes.csv", (0, 0))
    assert stamp(files) != before


def test_a_local_folder_is_not_shadowed(folder, monkeypatch):
    monkeypatch.chdir(folder.rename(folder.with_name("digits")).parent)
    found = load_dataset("digits")
    assert_same_data(found, DATA)
    assert "write bzsl:digits" in found.notices[0]
    assert load_dataset(known_source("digits")).image_shape == (8, 8)


def test_a_folder_of_results_does_not_shadow_a_built_in_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits").mkdir()
    (tmp_path / "digits" / "scores.csv").write_text("U,S,H\n1,2,3\n")
    found = load_dataset("digits")
    assert found.image_shape == (8, 8)
    assert "does not load as a data set" in found.notices[0]


def test_side_files_with_one_stem_stay_apart(folder, tmp_path, tables):
    files = [
        write_tables(tmp_path / str(n), tables[0], tables[1].assign(extra=n)) / "attributes.csv"
        for n in (1, 2)
    ]
    found = Request((folder,), tuple(files)).load()
    assert found.attributes["extra"].iloc[0] == 1
    assert found.other_attributes["attributes (2)"]["extra"].iloc[0] == 2
    assert "extra" not in found.other_attributes["attributes (of the data set)"]


@pytest.mark.parametrize("value", [0, 0.5])
def test_attributes_that_never_differ_are_refused(tmp_path, tables, value):
    tables[1].iloc[:, 2:] = value
    with pytest.raises(InputError, match="every class has the same attributes"):
        load_dataset(write_tables(tmp_path, *tables))
    with pytest.warns(UserWarning, match="every class has the same attributes"):
        toy(attributes=np.full((9, 3), value))


def test_classes_that_their_attributes_do_not_describe(tmp_path, tables):
    tables[1].iloc[6, 2:] = 0
    tables[1].iloc[8, 2:] = tables[1].iloc[0, 2:]
    notices = " ".join(load_dataset(write_tables(tmp_path, *tables)).notices)
    assert "Every attribute is 0 for kind g" in notices
    assert "kind a = kind i" in notices


def test_convert_keeps_names_and_ids(tmp_path, tables, bzsl):
    names = {"kind a": "a_b", "kind b": "1.x+y", "kind c": "猫"}
    samples, attributes = (table.replace(names) for table in tables)
    samples["id"], attributes["has_tail"] = [f"s{n}" for n in range(136)], range(9)
    source = write_tables(tmp_path / "in", samples, attributes)
    bzsl("convert", source, tmp_path / "out")
    before, after = load_dataset(source), load_dataset(tmp_path / "out")
    assert after.attributes.equals(before.attributes)
    assert after.ids.tolist() == before.ids.tolist()
    assert "already holds" in bzsl.error("convert", tmp_path / "out", tmp_path / "out")


@pytest.mark.parametrize("step", ["scipy.io.savemat", "pathlib.Path.replace"])
def test_an_interrupted_convert_leaves_nothing(folder, tmp_path, bzsl, monkeypatch, step):
    real, calls = pkgutil.resolve_name(step), []

    def second_call_is_interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(step, second_call_is_interrupted)
    bzsl("convert", folder, tmp_path / "out", status=130)
    assert not list((tmp_path / "out").iterdir())
    bzsl("convert", folder, tmp_path / "out")


def test_validation_leaves_tiny_classes_a_spread_to_learn():
    for seed in range(6):
        for task in validation_tasks(replace(toy(sizes=(2, 2, 2)), seed=seed)):
            assert task.train_counts.max() == 2
            assert not task.seen[task.test_labels].all()


def test_scores_keep_their_ids_and_take_roles(tmp_path):
    (tmp_path / "s.csv").write_text("id,truth,index,test,loss\nr1,index,2,1,7\nr2,test,0,3,8\n")
    scores, _ = read_scores(tmp_path / "s.csv", roles={"truth": "class", "loss": "ignored"})
    assert (scores.class_names, scores.ids.tolist()) == (("index", "test"), ["r1", "r2"])
