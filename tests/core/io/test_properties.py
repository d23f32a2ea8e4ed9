"""Seeded properties: the layout does not matter, and the books balance."""

import shutil

import numpy as np
import pandas as pd
import pytest

from bzsl_core import load_dataset
from tests.samples import as_tables, toy
from tests.stand_in import use_stand_in

WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False),
    "tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "json": lambda table, path: table.to_json(path, orient="records"),
    "parquet": lambda table, path: table.to_parquet(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
}
CLASSES = {
    "names": lambda names, codes: names.rename("label").to_frame(),
    "codes and names": lambda names, codes: pd.DataFrame({"label": codes, "label_name": names}),
    "one-hot": lambda names, codes: pd.get_dummies(names, prefix="class", dtype=int),
    "a list of codes": lambda names, codes: ("c" + codes.astype(str)).rename("class").to_frame(),
}
FILES = ("rows", "{split}", "{split}-0000{n}-of-00002", "{split}/rows", "data/{split}_{n}")


def write_in_some_layout(rng, folder, samples, attributes=None):
    """Write the tables in a layout that is drawn at random, and return what to load."""
    ending, spelling, pattern = (rng.choice(list(each)) for each in (WRITERS, CLASSES, FILES))
    samples = samples.copy()
    names = samples.pop("class")
    codes = pd.Series(pd.factorize(names)[0], names.index)
    samples = samples.join(CLASSES[spelling](names, codes))
    (folder := folder / "set").mkdir()
    if spelling == "a list of codes":
        lines = [f"c{code} {name}" for code, name in enumerate(names.unique())]
        (folder / "label_map.txt").write_text("\n".join(lines))
    if attributes is not None:
        other = rng.choice(list(WRITERS))
        WRITERS[other](attributes, folder / f"{rng.choice(['attributes', 'traits'])}.{other}")
    shards = (samples.groupby("split").cumcount() > 5).astype(int)
    files = [pattern.format(split=s, n=n) for s, n in zip(samples["split"], shards, strict=True)]
    for file, rows in samples.groupby(files):
        (folder / file).parent.mkdir(exist_ok=True)
        rows = rows if pattern == "rows" else rows.drop(columns="split")
        WRITERS[ending](rows, folder / f"{file}.{ending}")
    return shutil.make_archive(folder, "zip", folder) if rng.random() < 0.3 else folder


@pytest.mark.parametrize("seed", range(60))
def test_every_layout_gives_the_same_data_set(tmp_path, seed):
    rng, data = np.random.default_rng(seed), toy(seed=seed, test_rows=3)
    found = load_dataset(write_in_some_layout(rng, tmp_path, *as_tables(data)))
    assert found.attributes.equals(data.attributes)
    for name in ("features", "labels", "train_rows", "test_rows"):
        np.testing.assert_allclose(getattr(found, name), getattr(data, name), rtol=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_rows_used_and_rows_reported_are_the_rows_written(tmp_path, monkeypatch, seed):
    use_stand_in(monkeypatch, tmp_path)
    rng = np.random.default_rng(seed)
    count = rng.integers(50, 80)
    table = pd.DataFrame({"class": rng.choice(list("abcd"), count)}, dtype=object) + " kind"
    table["split"] = rng.choice(["train", "train", "test"], count)
    odd = ['"open', 'closed"', "two\nlines, here, too", "a\ttab", "text", "", " "]
    table["text"] = [rng.choice(odd) if rng.random() < 0.2 else f"row {n}" for n in range(count)]
    table["class"] = table["class"].mask(
        rng.random(count) < 0.08, rng.choice(["a kind;b kind", ""])
    )
    is_sound = table["class"].str.fullmatch(r"\w kind") & (table["text"].str.strip() != "")
    ending, n_lines = rng.choice(list(WRITERS)), 0
    WRITERS[ending](table, path := tmp_path / f"rows.{ending}")
    if ending == "csv":  # A title, and a header that a concatenation repeats
        path.write_text("Export of 3 May\n" + path.read_text() + "class,split,text\n")
        n_lines = 2
    roles = {"several classes": "ignored", "no class": "ignored"}
    data = load_dataset(path, roles=roles, sample=(share := rng.choice([1, 1, 0.7])))
    used = len(data.train_rows) + len(data.test_rows)
    reported = {k: sum(e.count for e in data.left_out if e.kind == k) for k in ("rows", "lines")}
    assert (used + reported["rows"], reported["lines"]) == (count, n_lines)
    assert (used == is_sound.sum()) == (share == 1)
