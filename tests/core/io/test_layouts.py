"""Data as the field and its tools write it gives the same data set as the plain tables."""

import csv
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io

from bzsl_core import InputError, load_dataset
from tests.samples import assert_same_data, matlab_arrays, toy, write_matlab, write_tables

DATA = toy()
NAMES = np.array(DATA.class_names)
ATTRIBUTES = DATA.attributes.to_numpy()
IS_TEST = np.isin(np.arange(136), DATA.test_rows)


def write_lines(path, lines, numbered=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(f"{n:6}\t{v}\n" if numbered else f"{v}\n" for n, v in enumerate(lines, 1))
    )


def test_the_text_files_of_awa(tmp_path):
    spelled = np.char.replace(NAMES, " ", "+")
    write_lines(tmp_path / "classes.txt", spelled, numbered=True)
    write_lines(tmp_path / "predicates.txt", ["black", "white", "blue"], numbered=True)
    write_lines(tmp_path / "trainclasses.txt", spelled[DATA.seen])
    write_lines(tmp_path / "testclasses.txt", spelled[~DATA.seen])
    write_lines(tmp_path / "README-attributes.txt", ["Prose, with", "commas, and, more"])
    write_lines(tmp_path / "Features/ResNet101/AwA2-labels.txt", DATA.labels + 1)
    np.savetxt(tmp_path / "Features/ResNet101/AwA2-features.txt", DATA.features)
    np.savetxt(tmp_path / "predicate-matrix-continuous.txt", ATTRIBUTES, "%7.2f")
    np.savetxt(tmp_path / "predicate-matrix-binary.txt", ATTRIBUTES > 0, "%d")
    found = load_dataset(tmp_path)
    assert found.attributes.equals(DATA.attributes.set_axis(["black", "white", "blue"], axis=1))
    np.testing.assert_array_equal(found.features, DATA.features)
    np.testing.assert_array_equal(found.labels, DATA.labels)
    np.testing.assert_array_equal(found.seen, DATA.seen)


def test_the_text_files_of_cub(tmp_path):
    lists = {
        "classes": [f"{c + 1:03}.{name.replace(' ', '_')}" for c, name in enumerate(NAMES)],
        "attributes": ["has_bill::long", "has_bill::short", "has_wing_color::red"],
        "images": [f"x/{row}.jpg" for row in range(136)],
        "image_class_labels": DATA.labels + 1,
        "train_test_split": 1 - IS_TEST,
        "attributes/certainties": ["not visible", "guessing"],
    }
    for name, lines in lists.items():
        write_lines(tmp_path / f"{name}.txt", [f"{n} {v}" for n, v in enumerate(lines, 1)])
    np.savetxt(tmp_path / "attributes/class_attribute_labels_continuous.txt", ATTRIBUTES)
    np.save(tmp_path / "resnet.npy", DATA.features)
    found = load_dataset(tmp_path)
    assert_same_data(found, DATA)
    assert (found.class_names, found.ids[5]) == (DATA.class_names, "x/5.jpg")
    assert found.attributes.columns[0] == "has bill: long"


def as_r_writes(table, path, sep):
    numbered = table.set_axis([str(row + 1) for row in range(len(table))])
    label = False if sep == " " else None  # write.table gives the row names no header
    numbered.to_csv(path, sep=sep, index_label=label, quoting=csv.QUOTE_NONNUMERIC)


TOOLS = {
    "R's write.csv": lambda table, path: as_r_writes(table, f"{path}.csv", ","),
    "R's write.table": lambda table, path: as_r_writes(table, f"{path}.txt", " "),
    "savetxt with a header": lambda table, path: np.savetxt(
        f"{path}.txt",
        table.replace(" ", "_", regex=True),
        "%s",
        header=" ".join(table.columns.str.replace(" ", "_")),
    ),
    "no header": lambda table, path: table.to_csv(f"{path}.csv", header=False, index=False),
    "MATLAB's writetable": lambda table, path: table.to_csv(
        f"{path}.txt", header=[f"Var{n + 1}" for n in range(table.shape[1])], index=False
    ),
    "pandas without names": lambda table, path: table.to_csv(
        f"{path}.csv", header=list(map(str, range(table.shape[1])))
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_tables_as_tools_write_them(tmp_path, tables, tool):
    for name, table in zip(("samples", "attributes"), tables, strict=True):
        TOOLS[tool](table, tmp_path / name)
    assert_same_data(load_dataset(tmp_path), DATA)


MATRICES = {
    "npy": lambda path, values: np.save(f"{path}.npy", values),
    "savetxt": lambda path, values: np.savetxt(f"{path}.txt", values),
    "writematrix": lambda path, values: np.savetxt(f"{path}.csv", values, "%.15g", ","),
    "save -ascii": lambda path, values: np.savetxt(f"{path}.dat", values, "%16.7e", ""),
    "pandas": lambda path, values: pd.DataFrame(values).to_csv(f"{path}.csv"),
    "R": lambda path, values: as_r_writes(
        pd.DataFrame(values).rename(columns="V{}".format), f"{path}.csv", ","
    ),
}


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("how", MATRICES)
def test_one_bare_array_a_file(tmp_path, how, first):
    arrays = {"features": DATA.features, "labels": DATA.labels + first, "attributes": ATTRIBUTES}
    for name, values in (arrays | {"is_test": 1 * IS_TEST}).items():
        MATRICES[how](tmp_path / name, values)
    for source in (tmp_path, next(tmp_path.glob("features*"))):
        assert_same_data(load_dataset(source), DATA)


SIDE_FILES = {
    "glove.txt": lambda rows: (
        '" 1 2 3\n, 4 5 6\n' + "the 7 8 9\n" * 20 + "".join(f"{n} {v}\n" for n, v in rows[::-1])
    ),
    "words.vec": lambda rows: "9 3\n" + "".join(f"{n} {v} \n" for n, v in rows[::-1]),
    "bare.txt": lambda rows: "".join(f"{v}\n" for _, v in rows),
    "lists.csv": lambda rows: "name,vector\n" + "".join(f"{n},[{v}]\n" for n, v in rows[::-1]),
    "turned.csv": lambda rows: DATA.attributes[::-1].T.to_csv(),
    "turned.tsv": lambda rows: DATA.attributes[::-1].T.to_csv(sep="\t", index=False),
}


@pytest.mark.parametrize("own_table", [True, False])
@pytest.mark.parametrize("file", SIDE_FILES)
def test_side_information_without_a_class_header(folder, tmp_path, file, own_table):
    rows = [
        (n.replace(" ", "_"), " ".join(map(str, v))) for n, v in zip(NAMES, ATTRIBUTES, strict=True)
    ]
    (tmp_path / file).write_text(SIDE_FILES[file](rows))
    source = folder if own_table else shutil.copy(folder / "samples.csv", tmp_path)
    found = load_dataset(source, attributes=tmp_path / file)
    by_name = found.attributes.rename(index=lambda name: name.replace("_", " "))
    np.testing.assert_array_equal(by_name.loc[NAMES], ATTRIBUTES)
    assert len(found.class_names) == 9


def test_a_bare_matrix_in_an_unknown_order_is_refused(tmp_path, tables):
    tables[0][::-1].to_csv(tmp_path / "samples.csv", index=False)
    np.savetxt(tmp_path / "attributes.csv", ATTRIBUTES, delimiter=",")
    with pytest.raises(InputError, match=r"no class names.*classes\.txt"):
        load_dataset(tmp_path)
    write_lines(tmp_path / "classes.txt", NAMES)
    assert load_dataset(tmp_path).attributes.loc["kind b"].tolist() == ATTRIBUTES[1].tolist()


@pytest.mark.parametrize("stems", [("train", "test"), ("birds_training", "birds_testing")])
def test_a_training_file_and_a_test_file(tmp_path, tables, stems):
    samples, attributes = tables
    attributes.to_csv(tmp_path / "attributes.csv", index=False)
    is_test = samples.pop("split") == "test"
    samples[~is_test].to_csv(tmp_path / f"{stems[0]}.csv", index=False)
    samples[is_test].iloc[:, ::-1].to_csv(tmp_path / f"{stems[1]}.csv", index=False)
    for source in (tmp_path, tmp_path / f"{stems[0]}.csv", sorted(tmp_path.iterdir())):
        assert_same_data(load_dataset(source), DATA)


def test_a_test_file_without_classes_is_left_out(folder, tables):
    (folder / "samples.csv").rename(folder / "train.csv")
    tables[0].iloc[:, 2:].to_csv(folder / "test.csv", index=False)
    assert_same_data(load_dataset(folder), DATA)


def test_features_and_labels_are_joined_by_id(tmp_path, tables):
    samples = tables[0].assign(id=[f"s{row}" for row in range(136)])
    samples[["id", "class", "split"]].to_csv(tmp_path / "labels.csv", index=False)
    samples.iloc[::-1, 2:].to_csv(tmp_path / "features.csv", index=False)
    tables[1].to_csv(tmp_path / "attributes.csv", index=False)
    assert_same_data(load_dataset(tmp_path), DATA)


def test_ids_that_only_partly_agree_are_refused(tmp_path, tables):
    samples = tables[0].assign(id=[f"s{row}" for row in range(136)])
    samples[["id", "class", "split"]].to_csv(tmp_path / "labels.csv", index=False)
    tables[1].to_csv(tmp_path / "attributes.csv", index=False)
    features = samples.iloc[:, 2:].replace("s7", "s7b")
    features[::-1].to_csv(tmp_path / "features.csv", index=False)
    with pytest.raises(InputError, match=r"features.csv has its rows in another order.*'s7b'"):
        load_dataset(tmp_path)
    features.to_csv(tmp_path / "features.csv", index=False)
    assert_same_data(found := load_dataset(tmp_path), DATA)
    assert "rows go by their order" in str(found.notices)


@pytest.mark.parametrize("header", ["name", "class"])
def test_roles_in_a_file_of_their_own_are_matched_by_name(tmp_path, tables, header):
    write_tables(tmp_path, tables[0].drop(columns="split"), tables[1].drop(columns="role"))
    roles = tables[1][["class", "role"]].set_axis([header, "role"], axis=1)
    roles[::-1].to_csv(tmp_path / "roles.csv", index=False)
    assert load_dataset(tmp_path).seen.tolist() == DATA.seen.tolist()


def test_a_test_file_joins_the_samples_on_request(tmp_path, tables):
    samples = tables[0].drop(columns="split")
    write_tables(tmp_path, samples[~IS_TEST], tables[1])
    samples[IS_TEST].to_csv(tmp_path / "test.csv", index=False)
    assert "test.csv=ignored" in load_dataset(tmp_path).notices[0]
    assert_same_data(load_dataset(tmp_path, roles={"test.csv": "test"}), DATA)


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("first", ["label", "id", "# legs"])
def test_an_attribute_may_have_any_name(tmp_path, first, numbered):
    write_matlab(tmp_path, matlab_arrays(DATA))
    write_lines(tmp_path / "predicates.txt", [first, "species", "tail"], numbered)
    assert list(load_dataset(tmp_path).attributes) == [first, "species", "tail"]


def test_the_list_of_attribute_names_that_fits_is_used(tmp_path):
    write_matlab(tmp_path, matlab_arrays(DATA))
    write_lines(tmp_path / "predicates.txt", "ab")
    write_lines(tmp_path / "attributes.txt", ["label", "x", "y", "z"])
    found = load_dataset(tmp_path)
    assert list(found.attributes) == ["x", "y", "z"]
    assert "predicates.txt=ignored" in found.notices[0]


def test_attributes_may_be_headed_by_numbers(folder):
    DATA.attributes.set_axis([400, 410, 420], axis=1).to_csv(folder / "attributes.csv")
    assert_same_data(load_dataset(folder), DATA)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for key, values in arrays.items():
            file[key] = values.astype(object) if values.dtype.kind == "U" else values


CONTAINERS = {
    "all.npz": lambda path, arrays: np.savez(path, **arrays),
    "all.mat": io.savemat,
    "struct.mat": lambda path, arrays: io.savemat(path, {"data": arrays}),
    "all.h5": save_hdf5,
    "grouped.hdf5": lambda path, arrays: save_hdf5(path, {f"d/{k}": v for k, v in arrays.items()}),
}
ROWS = {"features": DATA.features, "labels": DATA.labels, "attributes": ATTRIBUTES}
KEYS = {
    "xlsa17's lists": ROWS
    | {
        "trainval_loc": DATA.train_rows + 1,
        "test_seen_loc": DATA.test_rows[DATA.seen[DATA.test_labels]] + 1,
        "test_unseen_loc": DATA.test_rows[~DATA.seen[DATA.test_labels]] + 1,
    },
    "indices": ROWS | {"train_idx": DATA.train_rows, "test_idx": DATA.test_rows},
    "a mask": ROWS | {"train_mask": ~IS_TEST},
    "words": ROWS | {"part": np.where(IS_TEST, "test", "train")},
    "pairs": {
        "X_train": DATA.X_train, "y_train": DATA.train_labels + 1,
        "X_test": DATA.X_test, "y_test": DATA.test_labels + 1, "att": ATTRIBUTES.T,
    },
    "other keys": {
        "resnet": DATA.features, "y": NAMES[DATA.labels], "S": ATTRIBUTES, "classes": NAMES,
        "is_test": IS_TEST,
    },
}  # fmt: skip


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize("file", CONTAINERS)
def test_one_file_of_arrays(tmp_path, file, keys):
    CONTAINERS[file](tmp_path / file, KEYS[keys])
    assert_same_data(load_dataset(tmp_path / file), DATA)


def test_two_matrices_that_could_be_the_features(tmp_path):
    arrays = KEYS["other keys"] | {"vit": np.ones((136, 7))}
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(InputError, match=r"resnet \(136 × 5 numbers\), data.npz:vit \(136 × 7"):
        load_dataset(tmp_path)
    assert_same_data(load_dataset(tmp_path, roles={"resnet": "features"}), DATA)


def test_val_unseen_loc_names_the_validation_classes(tmp_path):
    validating = np.isin(DATA.train_labels, [1, 4])
    lists = {
        "train_loc": DATA.train_rows[~validating],
        "val_unseen_loc": DATA.train_rows[validating],
    }
    arrays = KEYS["xlsa17's lists"] | {key: rows + 1 for key, rows in lists.items()}
    io.savemat(tmp_path / "all.mat", arrays | {"my_loc": [1, 2]})
    found = load_dataset(tmp_path)
    assert found.validation_classes.tolist() == [1, 4]
    assert "all.mat:my_loc=ignored" in found.notices[0]


@pytest.mark.parametrize(
    ("suffix", "cell"), [("parquet", np.array), ("csv", np.array), ("csv", list), ("xlsx", list)]
)
def test_a_column_of_embeddings(tmp_path, tables, suffix, cell):
    samples = tables[0][["class", "split"]].assign(text="a note")
    samples["embedding"] = [cell(row) for row in DATA.features.tolist()]
    assert_same_data(load_dataset(write_tables(tmp_path, samples, tables[1], suffix)), DATA)


@pytest.mark.parametrize("written", ["{}.0", "{}.000000000000000000e+00"])
def test_class_one_point_zero_is_class_one(tmp_path, tables, written):
    samples, attributes = tables
    samples["class"], attributes["class"] = list(map(written.format, DATA.labels)), range(9)
    found = load_dataset(write_tables(tmp_path, samples, attributes), unseen=["6.0", "7", "8"])
    assert_same_data(found, DATA)


def test_other_files_beside_a_data_set_change_nothing(folder):
    (folder / "model.npz").write_text("damaged")
    (folder / "test.csv").write_text("a,b\n1,2,3,4")
    np.savez(folder / "old.npz", **ROWS, unseen=[0])
    found = load_dataset(folder)
    assert_same_data(found, DATA)
    assert {file.name for file in found.files} == {"samples.csv", "attributes.csv"}


def test_a_named_file_outranks_the_files_beside_it(folder, tables):
    tables[0].to_csv(folder / "birds.csv", index=False)
    tables[1].to_csv(folder / "words.csv", index=False)
    tables[1][:3].to_csv(folder / "attributes.csv", index=False)
    write_lines(folder / "labels.txt", "ab")
    np.save(folder / "features.npy", np.eye(2))
    assert_same_data(load_dataset(folder / "birds.csv", attributes=folder / "words.csv"), DATA)


def test_notes_do_not_hide_the_folder_of_data(folder):
    write_lines(folder.parent / "notes.txt", ["numpy 2", "pandas 3"])
    assert_same_data(load_dataset(folder.parent), DATA)


@pytest.mark.parametrize("file", ["split.csv", "is_test.txt", "test_idx.npy"])
def test_features_and_a_split_in_files_beside_the_tables(tmp_path, tables, file):
    write_tables(tmp_path, tables[0][["class"]], tables[1])
    np.save(tmp_path / "resnet50.npy", DATA.features)
    if file.endswith("npy"):
        np.save(tmp_path / file, DATA.test_rows)
    else:
        write_lines(tmp_path / file, ["split", *tables[0]["split"]] if "split" in file else IS_TEST)
    assert_same_data(load_dataset(tmp_path), DATA)
