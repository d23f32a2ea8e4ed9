"""The xlsa17 layout with its home-made variants, and .npz files."""

import shutil
import zipfile

import h5py
import numpy as np
import pytest
from scipy import io, sparse

from bzsl_core import Explorer, InputError, load_dataset
from bzsl_core.data.published import benchmark_of
from bzsl_core.data.splits import stratified_sample, validation_tasks
from tests.samples import assert_same_data, matlab_arrays, save_7_3, toy, write_matlab

DATA = toy()


VARIANTS = {
    "standard": lambda a: {},
    "rows first": lambda a: {"features": a["features"].T, "att": a["att"].T},
    "sparse": lambda a: {"features": sparse.csc_array(a["features"])},
    "labels from 0, in a row": lambda a: {"labels": a["labels"].T - 1},
    "rows from 0": lambda a: {key: a[key] - 1 for key in a if key.endswith("_loc")},
    "unsorted uint16": lambda a: {"trainval_loc": a["trainval_loc"][::-1].astype(np.uint16)},
    "extra keys": lambda a: {"note": "mine", "version": 3},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_home_made_variants(tmp_path, variant):
    arrays = matlab_arrays(DATA)
    found = load_dataset(write_matlab(tmp_path, arrays | VARIANTS[variant](arrays)))
    assert_same_data(found, DATA)
    assert found.class_names == DATA.class_names


def test_matlab_7_3_in_a_zip(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    write_matlab(tmp_path / "a" / "b", matlab_arrays(DATA), save_7_3)
    found = load_dataset(shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "a"))
    assert_same_data(found, DATA)
    assert found.class_names == DATA.class_names


def test_side_information_by_key(tmp_path):
    write_matlab(tmp_path, matlab_arrays(DATA) | {"att_w2v": np.arange(36.0).reshape(4, 9)})
    assert load_dataset(tmp_path, attributes="att_w2v").attributes.iloc[1].tolist() == [
        1,
        10,
        19,
        28,
    ]
    with pytest.raises(InputError, match="which has: att, att_w2v"):
        load_dataset(tmp_path, attributes="att_dna")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test_seen_loc": [[999]]}, "entry 1 of test_seen_loc is 999, but there are 136"),
        ({"test_seen_loc": [[3]]}, "number 3, are in both trainval_loc and a test list"),
        ({"labels": np.ones((7, 1))}, "there are 7 labels"),
        ({"att": np.ones((3, 4))}, "there are 9 class names"),
        ({"features": np.full((5, 136), np.nan)}, "res101.mat: features holds nan in row 1"),
    ],
)
def test_faults(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_matlab(tmp_path, matlab_arrays(DATA) | change))


def test_swapped_and_truncated_files(tmp_path):
    first, second = (
        write_matlab(tmp_path, matlab_arrays(DATA)) / "res101.mat",
        tmp_path / "att_splits.mat",
    )
    features, splits = first.read_bytes(), second.read_bytes()
    first.write_bytes(features[:700])
    with pytest.raises(InputError, match=r"res101.mat cannot be read"):
        load_dataset(tmp_path)
    first.write_bytes(splits)
    second.write_bytes(features)
    assert_same_data(load_dataset(tmp_path), DATA)


def test_a_declared_size_is_refused_before_it_is_allocated(tmp_path):
    write_matlab(tmp_path, matlab_arrays(DATA), save_7_3)
    with h5py.File(tmp_path / "res101.mat", "w") as file:
        file.create_dataset("features", (10**9, 10**4), "f8", chunks=(10, 10))
        file["labels"] = np.ones(5)
    with pytest.raises(InputError, match="more than 2,000,000 rows"):
        load_dataset(tmp_path)


def npz_arrays(data=DATA):
    return {
        "features": data.features,
        "labels": data.labels,
        "attributes": data.attributes.to_numpy(),
        "class_names": np.array(data.class_names),
        "is_test": np.isin(np.arange(len(data.labels)), data.test_rows),
    }


@pytest.mark.parametrize(
    "more",
    [{}, {"unseen": ~DATA.seen}, {"unseen": [6, 7, 8]}, {"labels": [*DATA.y_train, *DATA.y_test]}],
)
def test_npz(tmp_path, more):
    np.savez(tmp_path / "data.npz", **npz_arrays() | more)
    assert_same_data(load_dataset(tmp_path / "data.npz"), DATA)


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "data.npz", **npz_arrays() | {"class_names": np.array([{}] * 9)})
    with pytest.raises(InputError, match="never unpickles"):
        load_dataset(tmp_path / "data.npz")


def test_a_zip_cannot_write_outside_its_folder(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("../escaped.txt", "x")
    with pytest.raises(InputError, match="found no samples"):
        load_dataset(tmp_path / "data.zip")
    assert not list(tmp_path.rglob("escaped.txt"))


def test_a_sample_keeps_every_class():
    found = stratified_sample(toy(sizes=(40, 20, 3, 1)), 0.25)
    assert found.train_counts.tolist() == [10, 5, 2, 1, 0, 0, 0]
    assert "stratified sample" in found.notices[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seen"), [("AWA2", 40), ("SUN", 645), ("FLO", 82)])
def test_the_benchmarks_leak_is_repaired(reference_data, tmp_path, name, seen):
    """The real split files, with labels made up to agree with their lists."""
    splits = io.loadmat(shutil.copy(reference_data / "splits" / name / "att_splits.mat", tmp_path))
    rows = {key: splits[key].ravel().astype(int) - 1 for key in splits if key.endswith("_loc")}
    test = np.concatenate([rows["test_seen_loc"], rows["test_unseen_loc"]])
    labels = np.zeros(len(test) + len(rows["trainval_loc"]), dtype=int)
    bounds = [0, seen - 10, seen, splits["att"].shape[1]]
    for n, key in enumerate(("train_loc", "val_loc", "test_unseen_loc")):
        labels[rows[key]] = np.resize(range(bounds[n], bounds[n + 1]), len(rows[key]))
    features = np.vstack([np.arange(len(labels)), labels])
    io.savemat(tmp_path / "res101.mat", {"features": features, "labels": labels[:, None] + 1})
    data = load_dataset(tmp_path)
    (task,) = validation_tasks(data)
    assert np.isin(rows["val_loc"], test).any()
    assert not np.isin(np.vstack([task.X_train, task.X_test])[:, 0], test).any()
    assert "Repaired" in data.notices[0]
    assert benchmark_of(data).name == name


@pytest.mark.slow
def test_real_features_score_the_same(real, tmp_path):
    data = real("animals39")
    write_matlab(tmp_path, matlab_arrays(data), save_7_3)
    np.savez(tmp_path / "data.npz", **npz_arrays(data))
    expected = Explorer(data).evaluate()
    for source in (tmp_path / "res101.mat", tmp_path / "data.npz"):
        assert Explorer(load_dataset(source)).evaluate() == expected
