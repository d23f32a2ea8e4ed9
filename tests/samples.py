"""Small seeded data sets, and the files that users would make of them."""

import h5py
import numpy as np
import pandas as pd
from scipy import io

from bzsl_core import Dataset, Params
from bzsl_core.params import PARAMETERS, max_neighbors


def toy(sizes=(12, 9, 15, 7, 11, 10), unseen=3, features=5, test_rows=8, seed=0, attributes=None):
    """Seen classes of the given sizes, then the unseen ones."""
    rng = np.random.default_rng(seed)
    n_classes = len(sizes) + unseen
    if attributes is None:
        attributes = rng.normal(size=(n_classes, 3)).round(2)
    means = attributes @ rng.normal(size=(attributes.shape[1], features)) * 2 / np.sqrt(features)
    shapes = rng.lognormal(sigma=0.3, size=(n_classes, features))
    train, test = np.repeat(range(len(sizes)), sizes), np.repeat(range(n_classes), test_rows)

    def draw(labels):
        return (means[labels] + shapes[labels] * rng.normal(size=(len(labels), features))).round(4)

    names = np.array([f"kind {chr(97 + c)}" for c in range(n_classes)])
    table = pd.DataFrame(attributes, names).rename(columns="trait {}".format)
    return Dataset.from_arrays(draw(train), names[train], draw(test), names[test], table)


def settings_across_the_sliders(data, count, seed=0, **fixed):
    """Corners of the sliders' ranges, then seeded points inside."""
    rng = np.random.default_rng(seed)
    stops = {name: PARAMETERS[name].stops for name in ("kappa0", "kappa1", "m_ratio", "s", "a0")}
    stops["n_neighbors"] = range(1, max_neighbors(int(data.seen.sum())) + 1)
    for number in range(count):
        pool = {k: (v[0], v[-1]) if number < count // 2 else v for k, v in stops.items()}
        yield Params(**{name: rng.choice(values).item() for name, values in pool.items()} | fixed)


def as_tables(data):
    """The samples and attributes tables."""
    samples = pd.DataFrame(data.features, dtype=float).rename(columns="f{}".format)
    is_test = np.isin(np.arange(len(samples)), data.test_rows)
    samples.insert(0, "split", np.where(is_test, "test", "train"))
    samples.insert(0, "class", np.array(data.class_names)[data.labels])
    attributes = data.attributes.reset_index(names="class")
    attributes.insert(1, "role", np.where(data.seen, "seen", "unseen"))
    return samples, attributes


def write_tables(folder, samples, attributes, suffix="csv", **options):
    folder.mkdir(exist_ok=True)
    for name, table in (("samples", samples), ("attributes", attributes)):
        write = {"xlsx": table.to_excel, "parquet": table.to_parquet}.get(suffix, table.to_csv)
        write(folder / f"{name}.{suffix}", **{"index": False} | options)
    return folder


def assert_same_data(found, expected):
    np.testing.assert_allclose(found.X_train, expected.X_train, rtol=1e-12)
    np.testing.assert_allclose(found.X_test, expected.X_test, rtol=1e-12)
    np.testing.assert_array_equal(found.train_labels, expected.train_labels)
    np.testing.assert_array_equal(found.test_labels, expected.test_labels)
    np.testing.assert_allclose(found.attributes, expected.attributes, rtol=1e-12)


def matlab_arrays(data):
    seen = data.seen[data.test_labels]
    names = [f"{c + 1:03}.{name.replace(' ', '_')}" for c, name in enumerate(data.class_names)]
    return {
        "features": data.features.T,
        "labels": data.labels[:, None] + 1,
        "att": data.attributes.to_numpy().T,
        "allclasses_names": np.array(names, dtype=object)[:, None],
        "trainval_loc": data.train_rows[:, None] + 1,
        "test_seen_loc": data.test_rows[seen, None] + 1,
        "test_unseen_loc": data.test_rows[~seen, None] + 1,
    }


def save_7_3(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for key, values in arrays.items():
            if values.dtype == object:
                cells = [
                    file.create_dataset(f"#refs#/{n}", data=np.uint16([[ord(c)] for c in text])).ref
                    for n, text in enumerate(values.ravel())
                ]
                file.create_dataset(key, data=[cells], dtype=h5py.ref_dtype)
            else:
                file[key] = values.T.astype(float)


def write_matlab(folder, arrays, save=io.savemat):
    samples = {key: arrays[key] for key in ("features", "labels")}
    save(folder / "res101.mat", samples)
    save(folder / "att_splits.mat", {k: v for k, v in arrays.items() if k not in samples})
    return folder
