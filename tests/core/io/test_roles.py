"""bzsl proposes a role for each part of the data, says so, and lets the user set another."""

import inspect
from argparse import ArgumentParser
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from bzsl_app.cli.data_options import add_data, request_from
from bzsl_core import InputError, load_dataset
from bzsl_core.io import DATA_OPTIONS, OptionError, Request
from tests.samples import as_tables, assert_same_data, toy, write_tables

DATA = toy()

SPLITS = {
    "is_training_image": {"train": 1, "test": 0},
    "isTest": {"train": False, "test": True},
    "Train": {"train": "yes", "test": "no"},
    "testset": {"train": 0, "test": 1},
    "holdout": {"train": "", "test": "x"},
    "subset": {"train": "Training", "test": "Testing"},
    "usage": {"train": "trainval", "test": "test_seen"},
}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("header", SPLITS)
def test_a_split_under_another_name(tmp_path, tables, header, suffix):
    samples, attributes = tables
    samples[header] = samples.pop("split").map(SPLITS[header])
    found = load_dataset(write_tables(tmp_path, samples, attributes, suffix))
    assert_same_data(found, DATA)
    assert f"samples.{suffix}:{header}=" in found.notices[0]


@pytest.mark.parametrize("header", ["split", "fold", "train_test", "set", "data_split"])
def test_a_flag_that_could_mean_either_asks_for_its_role(tmp_path, tables, header):
    samples, attributes = tables
    samples[header] = (samples.pop("split") == "test").astype(int)
    write_tables(tmp_path, samples, attributes)
    with pytest.raises(OptionError, match=f"--role {header}=is-train") as caught:
        load_dataset(tmp_path)
    assert caught.value.option == "roles"
    assert caught.value.naming("the table below").endswith("ignored (the table below).")
    assert_same_data(load_dataset(tmp_path, roles={header: "is-test"}), DATA)


def test_a_gap_among_flags_is_not_a_no(tmp_path, tables):
    samples, attributes = tables
    samples["is_train"] = (samples.pop("split") == "train").astype(float)
    samples.loc[3, "is_train"] = np.nan
    with pytest.raises(InputError, match="row 5, column 'is_train' has no value"):
        load_dataset(write_tables(tmp_path, samples, attributes))


@pytest.mark.parametrize("header", ["target", "label_encoded"])
def test_the_classes_as_numbers_are_no_feature(tmp_path, tables, header):
    samples = tables[0].assign(**{header: DATA.labels})
    found = load_dataset(write_tables(tmp_path, samples, tables[1]))
    assert_same_data(found, DATA)
    assert f"{header}=ignored" in found.notices[0]
    samples[header] = np.arange(136) % 9
    assert header in load_dataset(write_tables(tmp_path, samples, tables[1])).feature_names


def test_two_splits_that_differ_are_refused(tmp_path, tables):
    samples, attributes = tables
    samples["is_test"] = np.arange(len(samples)) % 2
    write_tables(tmp_path, samples, attributes)
    with pytest.raises(InputError, match="another split than 'split'"):
        load_dataset(tmp_path)
    assert_same_data(load_dataset(tmp_path, roles={"split": "split"}), DATA)


def test_a_measurement_that_mentions_a_test_is_a_feature(tmp_path, tables):
    samples = tables[0].assign(blood_test=np.arange(136) % 2)
    assert "blood_test" in load_dataset(write_tables(tmp_path, samples, tables[1])).feature_names


MARKS = {
    "status": {"seen": "Seen", "unseen": "Unseen"},
    "split": {"seen": "train", "unseen": "test"},
    "group": {"seen": "", "unseen": "unseen"},
    "is_unseen": {"seen": 0, "unseen": 1},
    "seen": {"seen": True, "unseen": False},
    "seen in training": {"seen": "yes", "unseen": "no"},
    "zero-shot": {"seen": "", "unseen": "x"},
}


@pytest.mark.parametrize("table", [0, 1], ids=["in the samples", "in the attributes"])
@pytest.mark.parametrize("header", MARKS)
def test_unseen_classes_under_another_heading(tmp_path, tables, header, table):
    tables = [tables[0].drop(columns="split"), tables[1]]
    expected = load_dataset(write_tables(tmp_path / "clean", *tables))
    marks = tables[1].set_index("class")["role"].map(MARKS[header])
    tables[1] = tables[1].drop(columns="role")
    tables[table][header] = tables[table]["class"].map(marks)
    found = load_dataset(write_tables(tmp_path / "given", *tables))
    assert found.seen.tolist() == DATA.seen.tolist()
    assert found.attributes.equals(expected.attributes)
    assert found.feature_names == expected.feature_names


def test_plus_and_minus(tmp_path, tables):
    samples, attributes = tables
    attributes["oxidase"], attributes["motile"] = list("+--") * 3, "-"
    attributes["spores"], attributes["gram"] = ["yes", "–", "–"] * 3, ["+", "-", "±"] * 3
    found = load_dataset(write_tables(tmp_path, samples, attributes), fill_gaps=True).attributes
    assert found.iloc[:3, 3:].to_dict("list") == {
        "oxidase": [1, 0, 0], "motile": [0, 0, 0], "spores": [1, 0, 0],
        "gram: +": [1, 0, 0], "gram: -": [0, 1, 0], "gram: ±": [0, 0, 1],
    }  # fmt: skip


@pytest.mark.parametrize("typo", ["yse", "on", "ture"])
def test_a_typo_among_yes_and_no(tmp_path, tables, typo):
    samples, attributes = tables
    attributes["wings"] = ["yes", "no"] * 4 + [typo]
    write_tables(tmp_path, samples, attributes)
    with pytest.raises(InputError, match=f"row 10, column 'wings' holds '{typo}'.*wings=category"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, roles={"wings": "category"}).attributes.shape[1] == 6


def test_a_third_answer_that_recurs_is_a_category(tmp_path, tables):
    attributes = tables[1].assign(swims=["yes", "no", "sometimes"] * 3)
    assert (
        "swims: sometimes" in load_dataset(write_tables(tmp_path, tables[0], attributes)).attributes
    )


def test_a_column_that_counts_can_be_kept(tmp_path):
    data = toy(sizes=(5,) * 9)
    samples, attributes = as_tables(data)
    samples["day"], attributes["legs"] = range(len(samples)), range(12)
    attributes.insert(0, "n", range(1, 13))
    write_tables(tmp_path, samples, attributes)
    proposed = load_dataset(tmp_path)
    assert "day" not in proposed.feature_names
    assert list(proposed.attributes)[-2:] == ["trait 2", "legs"]
    assert "attributes.csv:n=id, samples.csv:day=id" in proposed.notices[0]
    kept = load_dataset(tmp_path, roles={"day": "feature", "attributes.csv:n": "attribute"})
    assert (kept.feature_names[-1], kept.attributes.columns[0]) == ("day", "n")


def test_names_may_be_short_or_patterns_and_the_exact_one_wins(folder):
    found = load_dataset(
        folder, roles={"f*": "ignored", "F3": "features", "samples.csv:f1": "feature"}
    )
    assert found.feature_names == ("f1", "f3")


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"f00": "ignored"}, "is called 'f00'. Did you mean 'f0'"),
        ({"f0": "attributes"}, "cannot have the role 'attributes'. Choose from: feature, class"),
        ({"/etc/elsewhere.csv": "samples"}, "is called '/etc/elsewhere.csv'"),
    ],
)
def test_a_role_that_reaches_nothing_is_refused(folder, roles, message):
    with pytest.raises(InputError, match=message):
        load_dataset(folder, roles=roles)


@pytest.mark.parametrize(
    "files",
    [
        ("bird_measurements", "bird_traits"),
        ("bird_traits", "bird_measurements"),
        ("classified_birds", "traits"),
        ("features", "classes"),
        ("train", "labels"),
    ],
)
def test_two_tables_are_told_apart_by_their_contents(tmp_path, tables, files):
    paths = [tmp_path / f"{name}.csv" for name in files]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    for source in (tmp_path, paths, paths[::-1]):
        assert_same_data(load_dataset(source), DATA)


def test_the_user_says_which_file_is_which(tmp_path, tables):
    samples, attributes = tables
    for name, table in {"2023": samples[::2], "2024": samples, "traits": attributes}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.raises(InputError, match=r"could be the samples: 2023.csv, 2024.csv.*--role"):
        load_dataset(tmp_path)
    found = load_dataset(tmp_path, roles={"2024.csv": "samples"})
    assert_same_data(found, DATA)
    assert {file.name for file in found.files} == {"2024.csv", "traits.csv"}


def test_the_preview_shows_data_that_would_be_refused(tmp_path, tables, bzsl):
    samples = tables[0].assign(site=["north", "south"] * 68)
    write_tables(tmp_path, samples, tables[1])
    preview = Request((tmp_path,)).preview()
    assert "--role site=ignored" in str(preview.problem)
    site = preview.by_address["samples.csv", "site"]
    assert (site.kind, site.role, site.values) == ("column", "feature", "north, south, north")
    assert "north, south, north" in bzsl("roles", tmp_path, status=2)
    assert "ignored (set)" in bzsl("roles", tmp_path, "--role", "site=ignored")


@pytest.mark.parametrize(
    ("column", "cell", "kind"),
    [("text", "Row {}", "text"), ("tweet", "A row, {}", "text"), ("file", "1/{}.JPG", "photo")],
)
def test_texts_and_photos_need_no_side_information(tmp_path, column, cell, kind):
    table = pd.DataFrame({"category": list("abab"), column: map(cell.format, range(4))})
    table.to_csv(tmp_path / "rows.csv", index=False)
    preview = Request((tmp_path / "rows.csv",)).preview()
    assert (preview.problem, preview.examples) == (None, kind)
    assert [part.role for part in preview.parts if part.kind == "column"] == ["class", kind]


def test_a_class_that_is_named_like_a_header_costs_no_rows(tmp_path):
    (tmp_path / "rows.csv").write_text("text,intent\nhi there,greet\nwhat bird,species\nhi,greet\n")
    assert Request((tmp_path / "rows.csv",)).preview().parts[0].values == "3 rows, 2 columns"


def test_every_option_is_a_keyword_a_field_and_a_flag():
    keywords = set(inspect.signature(load_dataset).parameters) - {"source", "progress"}
    defaults = {field.name: field.default for field in fields(Request)[2:]}
    assert keywords == set(DATA_OPTIONS)
    assert defaults == {name: option.default for name, option in DATA_OPTIONS.items()}


def test_options_survive_a_link_and_exported_code():
    request = Request.of(
        "x", attributes="w2v", normalize="l2", unseen=["a, b", "猫"], standardize=False,
        fill_gaps=True, seed=3, sample=0.5, roles={"a=b": "id"}, encoding="cp1251",
        encoder="folder/model", text_column="body", new_classes={"c": "x = y", "d": ""},
    )  # fmt: skip
    link = {name: option.as_text(getattr(request, name)) for name, option in DATA_OPTIONS.items()}
    assert Request(("x",)).with_link(link) == replace(request, encoder=None)
    assert Request.of("x", **request.keywords()) == request
    add_data(parser := ArgumentParser())
    assert request_from(parser.parse_args(request.words())) == request
