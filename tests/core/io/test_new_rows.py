"""Rows to classify: none is lost, ids and other columns are kept, and they can be streamed."""

import gc
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import io

from bzsl_core import InputError
from bzsl_core.io.builders import new_rows
from bzsl_core.io.propose import Wanted
from bzsl_core.io.roles import GivenRoles

ROWS = np.random.default_rng(0).normal(size=(6, 3)).round(3)
NAMES = ("a", "b", "c")


def iter_new_rows(path, names, n_features, roles=None, encoding=None, stream=True):
    wanted = Wanted("new rows", feature_names=names, n_features=n_features)
    return new_rows.read_new_rows(path, wanted, GivenRoles(roles), encoding, stream)


def read_new_rows(*arguments, **options):
    (pile,) = iter_new_rows(*arguments, **options, stream=False)
    return pile


SAVED = {
    "bare.csv": lambda path: np.savetxt(path, ROWS, delimiter=","),
    "bare.txt": lambda path: np.savetxt(path, ROWS),
    "bare.xlsx": lambda path: pd.DataFrame(ROWS).to_excel(path, header=False, index=False),
    "named.csv": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_csv(path),
    "named.parquet": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_parquet(path),
    "named.jsonl": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_json(
        path, orient="records", lines=True
    ),
    "named.csv.gz": lambda path: pd.DataFrame(ROWS, columns=NAMES).to_csv(path),
    "rows.npy": lambda path: np.save(path, ROWS),
    "columns.npy": lambda path: np.save(path, np.asfortranarray(ROWS)),
    "rows.npz": lambda path: np.savez(path, ROWS),
    "rows.mat": lambda path: io.savemat(path, {"features": ROWS.T}),
}


@pytest.mark.parametrize("names", [NAMES, None])
@pytest.mark.parametrize("file", SAVED)
def test_every_row_is_read_whole_or_in_runs(tmp_path, monkeypatch, file, names):
    for module in ("formats.header", "formats.parquet", "formats.records", "builders.new_rows"):
        monkeypatch.setattr(f"bzsl_core.io.{module}._ROWS_AT_ONCE", 4)
    SAVED[file](tmp_path / file)
    whole = read_new_rows(tmp_path / file, names, 3)
    np.testing.assert_array_equal(whole.features, ROWS)
    first, *others = runs = list(iter_new_rows(tmp_path / file, names, 3))
    np.testing.assert_array_equal(np.vstack([run.features for run in runs]), ROWS)
    assert [name for run in runs for name in run.ids] == list(whole.ids)
    assert (first.notices, any(run.notices for run in others)) == (whole.notices, False)
    assert len(others) == (file not in ("rows.npz", "rows.mat"))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("1,2,3\n4,5,6\n", ["1", "2"]),
        ("1,2,3\n", ["1"]),
        ("0,1,2\n1,2,3.0\n", ["2"]),  # pandas' default header
        (",0,1,2\n7,1,2,3\n", ["7"]),
        ("s1,1,2,3\ns2,4,5,6\n", ["s1", "s2"]),
        ("s1,1,2,3\n", ["s1"]),
        ("id_1,1,2,3\nid_2,4,5,6\n", ["id_1", "id_2"]),
        ("s1,[1 2 3]\ns2,[4 5 6]\n", ["s1", "s2"]),
        ("s1,1,2,3\nlabel,4,5,6\ns3,7,8,9\n", ["s1", "label", "s3"]),
    ],
)
def test_a_first_row_of_values_is_kept(tmp_path, text, ids):
    (tmp_path / "new.csv").write_text(text)
    found = read_new_rows(tmp_path / "new.csv", None, 3)
    assert (list(found.ids), found.features[0].tolist()) == (ids, [1, 2, 3])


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


def test_a_header_of_numbers_is_known_by_the_models_names(tmp_path):
    (tmp_path / "new.csv").write_text("420,400,410\n3,1,2\n420,400,410\n")
    found = read_new_rows(tmp_path / "new.csv", ("400", "410", "420"), 3)
    assert found.features.tolist() == [[1, 2, 3], [400, 410, 420]]


def test_a_measurement_is_never_taken_for_the_name_of_its_row(tmp_path):
    (tmp_path / "new.csv").write_text("a,b,c\n0.5,1,2,3\n0.7,4,5,6\n")
    with pytest.raises(InputError, match="row 2 has 4 cells"):
        read_new_rows(tmp_path / "new.csv", NAMES, 3)


def test_a_feature_that_is_named_like_a_flag_counts_if_the_model_needs_it(tmp_path):
    (tmp_path / "new.csv").write_text("a,novel,c\n2,1,3\n4,0,6\n")
    found = read_new_rows(tmp_path / "new.csv", None, 3)
    assert found.features.tolist() == [[2, 1, 3], [4, 0, 6]]
    assert "'novel'" in found.notices[-1]
    assert read_new_rows(tmp_path / "new.csv", None, 2).features.tolist() == [[2, 3], [4, 6]]
    with pytest.raises(InputError, match="has 2 features, but the model was trained on 4"):
        read_new_rows(tmp_path / "new.csv", None, 4)


@pytest.mark.parametrize(
    ("name", "saved", "option", "told"),
    [
        ("猫é🐈", "utf-8", None, None),
        ("猫é🐈", "utf-8-sig", "cp1251", None),
        ("猫ß🐈", "utf-16", None, "utf-16"),
        ("café €", "cp1252", None, "windows-1252"),
        ("表示猫", "shift_jis", "shift_jis", "shift_jis"),
    ],
)
def test_a_long_file_is_read_in_any_encoding(tmp_path, monkeypatch, name, saved, option, told):
    monkeypatch.setattr("bzsl_core.io.formats.header._ROWS_AT_ONCE", 40)
    notes = ["plain"] * 100 + [name * count for count in range(1, 9)]
    text = "note,a,b,c\n" + "".join(f"{note},1,2,3\n" for note in notes)
    (tmp_path / "new.csv").write_text(text, saved, newline="\r\n")
    runs = list(iter_new_rows(tmp_path / "new.csv", NAMES, 3, encoding=option))
    assert [note for run in runs for note in run.extra["note"]] == notes
    assert runs[-1].ids[-1] == "109"
    about_encoding = [notice for run in runs for notice in run.notices if "--encoding" in notice]
    assert [f"read as {told}" in notice for notice in about_encoding] == ([True] if told else [])


def test_ids_and_other_columns_are_kept(tmp_path):
    (tmp_path / "new.csv").write_text('c,site,ID,a,b,depth\n3,"north, far",007,1,2,1.50\n')
    found = read_new_rows(tmp_path / "new.csv", NAMES, 3)
    assert (list(found.ids), found.features.tolist()) == (["007"], [[1, 2, 3]])
    assert found.extra.to_dict("list") == {"site": ["north, far"], "depth": ["1.50"]}


def test_a_column_of_embeddings_is_matched_by_name(tmp_path):
    pd.DataFrame({"n": range(6), "vec": ROWS.tolist()}).to_parquet(tmp_path / "new.parquet")
    found = read_new_rows(tmp_path / "new.parquet", ("vec[0]", "vec[1]", "vec[2]"), 3)
    np.testing.assert_array_equal(found.features, ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, suffix):
    for module in ("formats.header", "formats.parquet", "builders.new_rows"):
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
            read = 0
            for rows in iter_new_rows(path, NAMES, 3):
                read += len(rows.ids)
                gc.collect(0)  # When the collector runs by itself depends on earlier tests.
            assert read == n_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2_000) * 1.5 > peak(40_000)


@pytest.mark.parametrize("header", ["text", "tweet"])
@pytest.mark.parametrize(
    "texts",
    [
        ["wake me at six", "play jazz; not too loud", "will it rain"],
        ["play jazz;", "this | that", "a\ttab", "wake me"],
        ["hello, wake me", "yes, please do", "stop it"],
        ["where is order 4411", "set an alarm for 7", "play some jazz"],
        ['"Hello" she said', 'it is 27" wide', "well, yes", "no way", "go on"],
    ],
)
def test_a_table_of_one_column_has_no_separator(tmp_path, header, texts):
    (tmp_path / "typed.csv").write_text("\n".join([header, *texts]))
    pd.DataFrame({header: texts}).to_csv(tmp_path / "saved.csv", index=False)
    for file in ("typed.csv", "saved.csv"):
        wanted = Wanted("new rows", examples=("text",))
        (pile,) = new_rows.read_new_rows(tmp_path / file, wanted, GivenRoles())
        assert list(pile.examples.texts) == texts
