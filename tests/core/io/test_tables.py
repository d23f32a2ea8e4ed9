"""Tables as people save them give the clean file's data, or a message that names the cause."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from bzsl_core import Explorer, InputError, load_dataset
from bzsl_core.io import limits
from tests.samples import as_tables, assert_same_data, toy, write_tables

DATA = toy()


SAVED_AS = {
    "csv": {},
    "tsv": {"suffix": "tsv", "sep": "\t"},
    "xlsx": {"suffix": "xlsx"},
    "xlsx below a gap": {"suffix": "xlsx", "startrow": 3, "startcol": 2},
    "parquet": {"suffix": "parquet"},
    "decimal commas": {"sep": ";", "decimal": ","},
    "quoted decimal commas": {"decimal": ","},
    "byte-order mark": {"encoding": "utf-8-sig"},
    "utf-16": {"encoding": "utf-16", "sep": "\t"},
    "windows": {"encoding": "cp1252", "lineterminator": "\r\n"},
    "pandas index": {"index": True},
    "xlsx with an index": {"suffix": "xlsx", "index": True},
    "all quoted": {"quoting": 1},
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_ways_of_saving(tmp_path, tables, how):
    tables = [table.replace("kind a", "café crème") for table in tables]
    found = load_dataset(write_tables(tmp_path, *tables, **SAVED_AS[how]))
    assert_same_data(found, DATA)
    assert found.class_names[0] == "café crème"


EDITS = {
    "title": lambda text: "Field survey, spring\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n", 3),
    "Class": lambda text: text.replace("class", "Class", 1),
    "label": lambda text: text.replace("class", "label", 1),
    "case and spacing": lambda text: text.replace("kind b", " Kind  B"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "capital words": lambda text: text.replace("train", "TRAIN").replace("unseen", "Unseen"),
    "sep line": lambda text: "sep=,\n" + text,
}


@pytest.mark.parametrize("file", ["samples.csv", "attributes.csv"])
@pytest.mark.parametrize("edit", EDITS)
def test_ways_of_typing(folder, file, edit):
    (folder / file).write_text(EDITS[edit]((folder / file).read_text()))
    assert_same_data(load_dataset(folder), DATA)


def test_a_zip_either_file_or_both_in_any_order(folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "data")
    pair = [folder / "attributes.csv", folder / "samples.csv"]
    for source in (archive, *pair, pair):
        assert_same_data(load_dataset(source), DATA)


@pytest.mark.parametrize("how", ["csv", "xlsx", "parquet"])
def test_odd_class_names_stay_as_typed(tmp_path, tables, how):
    names = {"kind a": "NA", "kind b": "007", "kind c": "7", "kind d": "![x](y) <b>z</b>"}
    found = load_dataset(write_tables(tmp_path, *(t.replace(names) for t in tables), how))
    assert found.class_names[:4] == tuple(names.values())


@pytest.mark.parametrize("header", ["id", "ID", "specimen_id", "index", "Unnamed: 0", "sampleId"])
def test_an_id_is_never_a_feature(tmp_path, tables, header):
    samples, attributes = tables
    samples.insert(0, header, np.random.default_rng(0).permutation(len(samples)))
    assert_same_data(load_dataset(write_tables(tmp_path, samples, attributes)), DATA)


def test_remarks_are_neither_features_nor_attributes(tmp_path, tables):
    tables = [table.assign(Remarks="checked") for table in tables]
    assert_same_data(load_dataset(write_tables(tmp_path, *tables)), DATA)


def test_words_among_the_attributes(tmp_path, tables):
    samples, attributes = tables
    attributes["wings"], attributes["genus"] = (
        ["Yes", "no", "NO"] * 3,
        ["Apis", "apis", "Vespa"] * 3,
    )
    found = load_dataset(write_tables(tmp_path, samples, attributes)).attributes
    assert found.iloc[:3, 3:].to_dict("list") == {
        "wings": [1, 0, 0], "genus: apis": [1, 1, 0], "genus: vespa": [0, 0, 1],
    }  # fmt: skip


def test_mixed_units_are_standardised_with_a_notice(tmp_path, tables):
    samples, attributes = tables
    plain = load_dataset(write_tables(tmp_path / "m", samples, attributes))
    samples["f0"] *= 1000
    mixed = load_dataset(write_tables(tmp_path / "mm", samples, attributes))
    assert Explorer(mixed, 3).evaluate() == Explorer(plain, 3).evaluate()
    assert any("standardised" in notice for notice in mixed.notices)


def test_gaps_are_filled_only_on_request_and_from_training_rows(tmp_path, tables):
    samples, attributes = tables
    samples.loc[100, "f2"] = np.nan
    write_tables(tmp_path, samples, attributes)
    with pytest.raises(InputError, match=r"samples.csv, row 102, column 'f2' has no value.*--fill"):
        load_dataset(tmp_path)
    filled = load_dataset(tmp_path, fill_gaps=True)
    assert filled.features[100, 2] == pytest.approx(DATA.X_train[:, 2].mean())


def test_an_open_split_is_chosen_or_seeded_and_told(tmp_path, tables):
    write_tables(tmp_path, tables[0].drop(columns="split"), tables[1].drop(columns="role"))
    chosen = load_dataset(tmp_path, unseen=["Kind B, kind e"])
    assert np.flatnonzero(~chosen.seen).tolist() == [1, 4]
    seeded = load_dataset(tmp_path, seed=3)
    unseen = ", ".join(np.array(seeded.class_names)[~seeded.seen])
    assert f"seed 3 chose: {unseen}." in seeded.notices[0]
    assert load_dataset(tmp_path, seed=3).digest == seeded.digest != load_dataset(tmp_path).digest


def test_other_side_information_is_matched_by_name(folder, tmp_path):
    words = pd.DataFrame({"class": [n.upper() for n in DATA.class_names], "x": range(9), "y": 4.0})
    words[::-1].to_csv(tmp_path / "words.csv", index=False)
    found = load_dataset(folder, attributes=tmp_path / "words.csv", normalize="l2")
    assert found.attributes.iloc[3].tolist() == [0.6, 0.8]
    assert list(found.other_attributes) == ["attributes"]
    words[1:].to_csv(tmp_path / "words.csv", index=False)
    with pytest.raises(InputError, match=r"words.csv has no row for class 'kind a'"):
        load_dataset(folder, attributes=tmp_path / "words.csv")


FAULTS = [
    ("samples.csv", lambda t: t.replace("train,", "train,x", 1), r"row 2, column 'f0' holds 'x"),
    ("samples.csv", lambda t: "", "samples.csv is empty"),
    ("samples.csv", lambda t: t.splitlines()[0], "no rows below its header"),
    ("samples.csv", lambda t: t[:-20], r"samples.csv, row 137, column 'f\d' has no value"),
    ("samples.csv", lambda t: re.sub("class|kind .", "1", t), "no class column"),
    ("samples.csv", lambda t: t.replace("train", "trian", 1), "'trian'. Use train or test"),
    ("attributes.csv", lambda t: t.replace("kind a", "otter"), "'kind a', which .* uses 20 times"),
    ("attributes.csv", lambda t: t + t.splitlines()[1], "row 11.*repeats class 'kind a'"),
    ("attributes.csv", lambda t: t + "Total,,1,2,3", "is a summary"),
]


@pytest.mark.parametrize(("file", "edit", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_faults_name_the_file_and_the_place(folder, file, edit, message):
    (folder / file).write_text(edit((folder / file).read_text()))
    with pytest.raises(InputError, match=message):
        load_dataset(folder)


def test_swapped_files(tmp_path, tables):
    with pytest.raises(InputError, match="swapped"):
        load_dataset(write_tables(tmp_path, *tables[::-1]))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_truncated_binary_table(tmp_path, tables, suffix):
    file = write_tables(tmp_path, *tables, suffix) / f"samples.{suffix}"
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(InputError, match=f"samples.{suffix} cannot be read.*truncated"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CLASSES", "MAX_UNPACKED_BYTES"])
def test_limits(folder, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match="more than 4 "):
        load_dataset(folder)


@pytest.mark.parametrize("how", ["decimal commas", "utf-16", "parquet"])
@pytest.mark.slow
def test_real_features_score_the_same(real, tmp_path, how):
    write_tables(tmp_path, *as_tables(real("animals39")), **SAVED_AS[how])
    found = load_dataset(tmp_path, standardize=False)
    assert Explorer(found).evaluate() == Explorer(real("animals39")).evaluate()
