"""Rows to classify: none is lost, ids and other columns are kept, and they can be streamed."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import io

from bzsl_core import InputError
from bzsl_core.io import iter_new_rows, read_new_rows

ROWS = np.random.default_rng(0).normal(size=(6, 3)).round(3)
NAMES = ("a", "b", "c")

SAVED = {
    "bare.csv": lambda path: np.savetxt(path, ROWS, delimiter=","),
    "bare.txt": lambda path: np.savetxt(path, ROWS),
    "bare.xlsx": lambda path: pd.DataFrame(ROWS).to_excel(path, header=False, index=False),
    "named.csv": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_csv(path),
    "named.parquet": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_parquet(path),
    "rows.npy": lambda path: np.save(path, ROWS),
    "columns.npy": lambda path: np.save(path, np.asfortranarray(ROWS)),
    "rows.npz": lambda path: np.savez(path, ROWS),
    "rows.mat": lambda path: io.savemat(path, {"features": ROWS.T}),
}


@pytest.mark.parametrize("names", [NAMES, None])
@pytest.mark.parametrize("file", SAVED)
def test_every_row_is_read_whole_or_in_runs(tmp_path, file, names):
    SAVED[file](tmp_path / file)
    whole = read_new_rows(tmp_path / file, names, 3)
    np.testing.assert_array_equal(whole.features, ROWS)
    first, second = iter_new_rows(tmp_path / file, names, 3, chunk_rows=4)
    np.testing.assert_array_equal(np.vstack([first.features, second.features]), ROWS)
    assert (first.ids + second.ids, first.notices, second.notices) == (whole.ids, whole.notices, [])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("1,2,3\n4,5,6\n", ["1", "2"]),
        ("1,2,3\n", ["1"]),
        ("0,1,2\n1,2,3.0\n", ["2"]),  # pandas' default header
        (",0,1,2\n7,1,2,3\n", ["7"]),
        ("s1,1,2,3\ns2,4,5,6\n", ["s1", "s2"]),
        ("s1,1,2,3\n", ["s1"]),
    ],
)
def test_a_first_row_of_values_is_kept(tmp_path, text, ids):
    (tmp_path / "new.csv").write_text(text)
    found = read_new_rows(tmp_path / "new.csv", None, 3)
    assert (found.ids, found.features[0].tolist()) == (ids, [1, 2, 3])


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("1,x,3", "row 1, column 2 holds 'x'"),
        ("1,,", "row 1, column 2 has no value"),
        (",2,3", "row 1, column 1 has no value"),
        ("0,1,2", 'could be a header or values.*--role "new.csv:first row=values"'),
    ],
)
def test_a_doubtful_first_row_is_never_dropped(tmp_path, top, message):
    (tmp_path / "new.csv").write_text(f"{top}\n4,5,6\n7,8,9\n")
    with pytest.raises(InputError, match=message):
        read_new_rows(tmp_path / "new.csv", None, 3)


def test_the_user_says_what_the_first_row_is(tmp_path):
    (tmp_path / "new.csv").write_text("0,1,2\n4,5,6\n")
    for role, count in (("values", 2), ("header", 1)):
        assert (
            len(read_new_rows(tmp_path / "new.csv", None, 3, roles={"first row": role}).ids)
            == count
        )


def test_ids_and_other_columns_are_kept(tmp_path):
    (tmp_path / "new.csv").write_text('c,site,ID,a,b,depth\n3,"north, far",007,1,2,1.50\n')
    found = read_new_rows(tmp_path / "new.csv", NAMES, 3)
    assert (found.ids, found.features.tolist()) == (["007"], [[1, 2, 3]])
    assert found.extra.to_dict("list") == {"site": ["north, far"], "depth": ["1.50"]}


def test_a_column_of_embeddings_is_matched_by_name(tmp_path):
    pd.DataFrame({"n": range(6), "vec": ROWS.tolist()}).to_parquet(tmp_path / "new.parquet")
    found = read_new_rows(tmp_path / "new.parquet", ("vec[0]", "vec[1]", "vec[2]"), 3)
    np.testing.assert_array_equal(found.features, ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("bzsl_core.io.formats.delimited.LARGEST_DECODED_WHOLE", 0)
    for module in ("formats.header", "formats.parquet", "new_rows"):
        monkeypatch.setattr(f"bzsl_core.io.{module}._ROWS_AT_ONCE", 500)

    def peak(n_rows):
        table, path = (
            pd.DataFrame(np.resize(ROWS, (n_rows, 3)), columns=NAMES),
            tmp_path / f"x.{suffix}",
        )
        {"csv": table.to_csv, "parquet": table.to_parquet}.get(suffix, lambda p: np.save(p, table))(
            path
        )
        tracemalloc.start()
        try:
            assert sum(len(rows.ids) for rows in iter_new_rows(path, NAMES, 3)) == n_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2_000) * 1.5 > peak(40_000)
