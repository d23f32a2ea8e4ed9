"""Encodings, quotes, workbooks and MATLAB's objects: the right value, or the real cause."""

import struct

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io

from bzsl_core import InputError, load_dataset
from bzsl_core.io import MAX_COLUMNS
from tests.samples import assert_same_data, matlab_arrays, save_7_3, toy, write_matlab, write_tables

DATA = toy()


def write_small(folder, name, encoding):
    (folder / "samples.csv").write_text(f"class,x\n{name},1\nb,2\nc,3\n", encoding)
    (folder / "attributes.csv").write_text(f"class,a\n{name},1\nb,2\nc,3\nd,4\n", encoding)
    return folder


@pytest.mark.parametrize("name", ["猫", "قط", "κ", "é", "кот", "🐈"])
def test_valid_utf_8_is_always_utf_8(tmp_path, name):
    for options in ({}, {"encoding": "cp1251"}):
        found = load_dataset(write_small(tmp_path, name, "utf-8"), **options)
        assert found.class_names[0] == name
        assert "--encoding" not in str(found.notices)


@pytest.mark.parametrize(
    ("name", "saved", "option", "told"),
    [
        ("café €", "cp1252", None, "windows-1252"),
        ("猫", "utf-16", None, "utf-16"),
        ("кот", "cp1251", "cp1251", "cp1251"),
        ("猫", "shift_jis", "shift_jis", "shift_jis"),
    ],
)
def test_other_encodings_are_named(tmp_path, name, saved, option, told):
    found = load_dataset(write_small(tmp_path, name, saved), encoding=option)
    assert found.class_names[0] == name
    assert f"was read as {told}" in found.notices[0]
    assert "--encoding" in found.notices[0]


def test_an_unknown_encoding(folder):
    with pytest.raises(InputError, match=r"no encoding 'klingon'.*--encoding"):
        load_dataset(folder, encoding="klingon")


@pytest.mark.parametrize("rows", [[21], [21, 40], [137]])
def test_a_stray_quote_is_blamed_on_its_own_row(folder, rows):
    lines = (folder / "samples.csv").read_text().splitlines(keepends=True)
    for row in rows:
        lines[row - 1] = f'"{lines[row - 1]}'
    (folder / "samples.csv").write_text("".join(lines))
    with pytest.raises(InputError, match=f"^samples.csv, row {rows[0]} has a quotation mark"):
        load_dataset(folder)


def test_every_bad_cell_is_reported(tmp_path, tables):
    samples = tables[0].astype(object)
    samples.iloc[3, 2], samples.iloc[50, 4], samples.iloc[99, 3] = "1..2", "", "x" * 13_000
    with pytest.raises(InputError, match=r"row 5, .*row 52, .*row 101, ") as caught:
        load_dataset(write_tables(tmp_path, samples, tables[1]))
    assert len(str(caught.value)) < 400


def write_book(path, edit=lambda book: None, **sheets):
    with pd.ExcelWriter(path) as writer:
        for title, table in sheets.items():
            table.to_excel(writer, sheet_name=title, index=False)
    edit(book := openpyxl.load_workbook(path))
    book.save(path)
    return path


def test_merged_cells_count_in_every_row(tmp_path, tables):
    def merge(book):
        for cells in ("B8:B10", "F2:F5", "F6:F10"):
            book["attributes"].merge_cells(cells)
        book["samples"].merge_cells("A2:A13")

    samples = tables[0].drop(columns="split")
    attributes = tables[1].assign(genus=["Apis"] * 4 + ["Vespa"] * 5)
    found = load_dataset(
        write_book(tmp_path / "b.xlsx", merge, samples=samples, attributes=attributes)
    )
    assert found.seen.tolist() == DATA.seen.tolist()
    assert found.attributes["genus: vespa"].tolist() == [0] * 4 + [1] * 5
    assert found.labels.tolist() == DATA.labels.tolist()


def test_sheets_need_no_special_titles(tmp_path, tables):
    notes = pd.DataFrame({"About": ["Measured in spring", "by hand"]})
    path = write_book(tmp_path / "b.xlsx", Sheet1=tables[1], Sheet2=tables[0], Notes=notes)
    assert_same_data(load_dataset(path), DATA)
    write_book(path, Sheet1=tables[0][::2], Sheet2=tables[0], Sheet3=tables[1])
    with pytest.raises(
        InputError, match=r"one sheet could be the samples: b.xlsx:Sheet1, b.xlsx:S"
    ):
        load_dataset(path)
    assert_same_data(load_dataset(path, roles={"Sheet2": "samples"}), DATA)


@pytest.mark.parametrize(
    ("sheet", "cell", "value", "message"),
    [
        ("samples", "C4", "two", "sheet 'samples', row 4, column 'f0' holds 'two'"),
        ("samples", "C4", "=C2+C3", "sheet 'samples', row 4, column 'f0' holds a formula"),
        ("attributes", "B9", "=B8", "sheet 'attributes', row 9, column 'role' holds a formula"),
    ],
)
def test_faults_in_a_workbook_name_the_sheet(tmp_path, tables, sheet, cell, value, message):
    def edit(book):
        book[sheet][cell] = value

    with pytest.raises(InputError, match=message):
        load_dataset(write_book(tmp_path / "b.xlsx", edit, samples=tables[0], attributes=tables[1]))


def element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + b"\0" * (-len(content) % 8)


def append_object(path, name, kind):
    """Add a variable as MATLAB 5 to 7 stores an object: its name, its class and a handle."""
    handle = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 6, 1))
    handle += element(1, b"") + element(6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    names = b"".join(element(1, text.encode()) for text in (name, "MCOS", kind))
    variable = element(6, struct.pack("<II", 17, 0)) + names + element(14, handle)
    path.write_bytes(path.read_bytes() + element(14, variable))


def append_object_7_3(path, name, kind):
    with h5py.File(path, "a") as file:
        file[name] = np.uint32([[0xDD000000, 2, 1, 1, 1, 1]])
        file[name].attrs.update(MATLAB_class=np.bytes_(kind), MATLAB_object_decode=3)


@pytest.mark.parametrize(
    ("save", "append"), [(io.savemat, append_object), (save_7_3, append_object_7_3)]
)
def test_matlab_objects_matter_only_where_they_are_needed(tmp_path, save, append):
    arrays = matlab_arrays(DATA)
    del arrays["allclasses_names"]
    write_matlab(tmp_path, arrays, save)
    append(tmp_path / "res101.mat", "image_files", "string")
    append(tmp_path / "att_splits.mat", "made", "datetime")
    append(tmp_path / "att_splits.mat", "notes", "table")
    assert_same_data(load_dataset(tmp_path), DATA)
    append(tmp_path / "att_splits.mat", "allclasses_names", "string")
    with pytest.raises(InputError, match=r"allclasses_names is a MATLAB string.*cellstr"):
        load_dataset(tmp_path)
    assert_same_data(load_dataset(tmp_path, roles={"allclasses_names": "ignored"}), DATA)


def test_a_matlab_file_that_lost_its_last_variables(tmp_path):
    splits = write_matlab(tmp_path, matlab_arrays(DATA)) / "att_splits.mat"
    splits.write_bytes(splits.read_bytes()[:-400])
    with pytest.raises(InputError, match=r"att_splits.mat cannot be read.*truncated"):
        load_dataset(tmp_path)


@pytest.mark.slow
def test_the_stated_number_of_features_is_accepted(tmp_path):
    def write(n_features):
        samples = pd.DataFrame(np.full((3, n_features), 0.5)).add_prefix("f")
        samples = samples.assign(**{"id": list("xyz"), "class": list("abc"), "split": "train"})
        return write_tables(tmp_path, samples, pd.DataFrame({"class": list("abcd"), "a": range(4)}))

    assert load_dataset(write(MAX_COLUMNS)).features.shape == (3, 20_000)
    with pytest.raises(InputError, match="more than 20,000"):
        load_dataset(write(MAX_COLUMNS + 1))


@pytest.mark.parametrize(
    "file", ["res101.mat", "samples.csv", "rows.csv", "rows.parquet", "a.npz", "a.zip", "a.xlsx"]
)
def test_a_git_lfs_pointer_is_named(tmp_path, file):
    (tmp_path / file).write_text(
        "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9"
    )
    for source in (tmp_path / file, tmp_path)[: 1 if file == "a.zip" else 2]:
        with pytest.raises(InputError, match=f"{file} is a Git LFS pointer.*git lfs pull"):
            load_dataset(source)


@pytest.mark.parametrize("pattern", ["split_{}/att_splits.mat", "att_splits{}.mat"])
def test_numbered_splits_are_a_question(tmp_path, bzsl, pattern):
    arrays = matlab_arrays(DATA)
    for number in (1, 2):
        write_matlab(tmp_path, arrays | {"att": arrays["att"] * number})
        (path := tmp_path / pattern.format(number)).parent.mkdir(exist_ok=True)
        (tmp_path / "att_splits.mat").rename(path)
    first, second = (pattern.format(number).split("/")[0] for number in (1, 2))
    assert f"{first}, {second}. Say which one is meant (--role {first}=chosen)" in bzsl.error(
        "eval", tmp_path
    )
    assert_same_data(load_dataset(tmp_path, roles={first: "chosen"}), DATA)
    found = load_dataset(tmp_path, roles={second: "chosen"})
    np.testing.assert_allclose(found.attributes, 2 * DATA.attributes)
