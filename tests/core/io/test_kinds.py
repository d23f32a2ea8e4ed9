"""Photos and texts in the layouts in which they are published: the right value, or a question."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from bzsl_core import InputError, load_dataset
from bzsl_core.calibration import preview_scores
from bzsl_core.io import Request, limits
from bzsl_core.io.propose import COLUMN_RULES, FILE_RULES
from bzsl_core.prediction.reading import PileReader
from tests.samples import as_tables, toy, write_tables
from tests.stand_in import COLOURS, use_stand_in, write_photos

NAMES = ["lost parcel", "refund", "broken item", "opening hours"]
TEXTS = pd.DataFrame(
    [
        (
            name,
            "test" if n > 3 or name == NAMES[-1] else "train",
            f"hello, about my {name} {n} days",
        )
        for n in range(6)
        for name in NAMES
    ],
    columns=["class", "split", "text"],
)
CODES = TEXTS["class"].map(NAMES.index)


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def given(tmp_path):
    (tmp_path / "given").mkdir()
    return tmp_path / "given"


def rows_of(data):
    """Each row's class, split and features, whatever the order of the rows."""
    is_test = np.isin(np.arange(len(data.labels)), data.test_rows)
    names = np.array(data.class_names)[data.labels]
    return sorted(zip(names, is_test, map(tuple, data.features.round(5)), strict=True))


def assert_texts(data, table=TEXTS):
    found = [
        (
            data.class_names[label],
            "test" if row in data.test_rows else "train",
            data.examples.text(row),
        )
        for row, label in enumerate(data.labels)
    ]
    assert sorted(found) == sorted(table.itertuples(index=False, name=None))
    assert data.class_names == tuple(sorted(set(table["class"])))


def by_split(table):
    return {split: rows.drop(columns="split") for split, rows in table.groupby("split")}


def write_splits(folder, pattern, write, table=TEXTS, shards=1):
    for split, rows in by_split(table).items():
        for n in range(shards):
            path = folder / pattern.format(split=split, n=n)
            path.parent.mkdir(exist_ok=True)
            write(rows[n::shards], path)


def to_csv(table, path):
    table.to_csv(path, index=False)


def to_lines(table, path):
    table.to_json(path, orient="records", lines=True)


def to_parquet_with_names(table, path):
    info = {"info": {"features": {"label": {"names": NAMES, "_type": "ClassLabel"}}}}
    coded = pa.table({"text": table["text"].tolist(), "label": table["class"].map(NAMES.index)})
    parquet.write_table(coded.replace_schema_metadata({"huggingface": json.dumps(info)}), path)


def to_string_views(table, path):
    parquet.write_table(pa.table({c: pa.array(table[c], pa.string_view()) for c in table}), path)


def with_list(name, content):
    def write(folder):
        to_csv(TEXTS.assign(**{"class": CODES}), folder / "messages.csv")
        (folder / name).write_text(content)

    return write


TEXT_LAYOUTS = {
    "JSON Lines": lambda f: write_splits(f, "{split}.jsonl", to_lines),
    "JSON Lines as .json": lambda f: write_splits(f, "{split}.json", to_lines),
    "compressed JSON Lines": lambda f: write_splits(f, "{split}.jsonl.gz", to_lines),
    "an array as .jsonl": lambda f: TEXTS.to_json(f / "m.jsonl", orient="records", indent=2),
    "a JSON array": lambda f: TEXTS.to_json(f / "messages.json", orient="records", indent=2),
    "a wrapped array": lambda f: (f / "m.json").write_text(
        json.dumps({"version": 1, "data": TEXTS.to_dict("records")})
    ),
    "lists by split": lambda f: (f / "m.json").write_text(
        json.dumps({split: rows.to_numpy().tolist() for split, rows in by_split(TEXTS).items()})
    ),
    "csv.gz": lambda f: to_csv(TEXTS, f / "messages.csv.gz"),
    "shards": lambda f: write_splits(
        f, "data/{split}-0000{n}-of-00002.parquet", to_parquet_with_names, shards=2
    ),
    "numbered shards": lambda f: write_splits(f, "{split}_{n}.csv", to_csv, shards=3),
    "shards of one table": lambda f: [to_csv(TEXTS[n::2], f / f"m-part{n}.csv") for n in (0, 1)],
    "split folders": lambda f: write_splits(f, "{split}/rows.csv", to_csv),
    "string views": lambda f: to_string_views(TEXTS, f / "m.parquet"),
    "a code beside its name": lambda f: to_csv(
        TEXTS.rename(columns={"class": "label_text"}).assign(label=CODES), f / "m.csv"
    ),
    "a name under any header": lambda f: to_csv(
        TEXTS.rename(columns={"class": "emotion"}).assign(label=CODES), f / "m.csv"
    ),
    "a plain list": with_list("labels.txt", "\n".join(sorted(NAMES, key=NAMES.index))),
    "a list of codes": with_list("words.txt", "\n".join(f"{n}\t{v}" for n, v in enumerate(NAMES))),
    "a table of codes": with_list(
        "map.csv", "id,name\n" + "\n".join(f"{n},{v}" for n, v in enumerate(NAMES))
    ),
    "codes in JSON": with_list("id2label.json", json.dumps(dict(enumerate(NAMES)))),
    "names in JSON": with_list("classes.json", json.dumps({v: n for n, v in enumerate(NAMES)})),
    "one-hot": lambda f: to_csv(
        pd.get_dummies(TEXTS, columns=["class"], prefix="", prefix_sep=""), f / "m.csv"
    ),
    "one-hot with a prefix": lambda f: to_csv(
        pd.get_dummies(TEXTS, columns=["class"], dtype=int), f / "m.csv"
    ),
    "lists of one class": lambda f: to_lines(
        TEXTS.assign(**{"class": [[c] for c in TEXTS["class"]]}), f / "m.jsonl"
    ),
    "a coarser rank": lambda f: to_csv(
        TEXTS.assign(category=np.where(CODES > 1, "shop", "post")), f / "m.csv"
    ),
}


@pytest.mark.parametrize("layout", TEXT_LAYOUTS)
def test_texts_as_they_are_published(given, layout):
    TEXT_LAYOUTS[layout](given)
    (given / "dataset_info.json").write_text('{"name": "x", "version": "x", "size": 3}')
    data = load_dataset(given)
    if layout == "a plain list":  # It gives the classes' order too.
        assert data.class_names == tuple(NAMES)
        assert all(NAMES[c] in data.examples.text(row) for row, c in enumerate(data.labels))
    else:
        assert_texts(data)
    assert "dataset_info.json" in data.account[-1]


def test_logs_and_results_beside_a_data_set_change_nothing(given):
    samples, attributes = as_tables(toy())
    to_csv(samples, given / "birds.csv")
    to_csv(attributes, given / "classes.csv")
    (given / "log.jsonl").write_text('{"step": 1, "loss": 2}\n{"step": 2, "loss": 1}\n')
    (given / "old.csv.gz").write_text("damaged")
    data = load_dataset(given)
    assert data.attributes.equals(toy().attributes)
    assert "log.jsonl, old.csv.gz" in data.account[-1]


def test_bare_codes_are_never_encoded_without_a_word(given):
    to_csv(TEXTS.assign(**{"class": CODES}), given / "m.csv")
    assert "bare codes (0, 1, 2 and 1 more)" in str(load_dataset(given).notices)


def test_codes_and_names_that_disagree_are_a_question(given):
    table = TEXTS.rename(columns={"class": "label_text"}).assign(label=["n/a", *CODES[1:]])
    to_csv(table, given / "m.csv")
    with pytest.raises(InputError, match=r"'label' \(5 values\), 'label_text' \(4 values\)"):
        load_dataset(given)
    assert_texts(load_dataset(given, roles={"label_text": "class"}))


def test_attributes_may_go_by_the_codes_or_by_the_names(tmp_path):
    samples, attributes = as_tables(data := toy())
    samples = samples.rename(columns={"class": "label_name"}).assign(label=data.labels)
    assert load_dataset(write_tables(tmp_path, samples, attributes)).digest
    assert load_dataset(tmp_path).attributes.equals(data.attributes)
    write_tables(tmp_path, samples, attributes.assign(**{"class": range(9)}))
    assert load_dataset(tmp_path).class_names == tuple("012345678")


@pytest.mark.parametrize("headers", [("title", "text"), ("Subject", "Body")])
def test_a_subject_is_read_with_its_body(given, headers):
    bodies = [f"see above, ticket {n}" for n in range(len(TEXTS))]
    table = TEXTS.rename(columns={"text": headers[0]}).assign(**{headers[1]: bodies})
    to_csv(table, given / "tickets.csv")
    data = load_dataset(given)
    assert_texts(data, TEXTS.assign(text=TEXTS["text"] + "\n" + bodies))
    assert f"the texts in {headers[0]!r} and {headers[1]!r}" in data.account[2]
    assert_texts(load_dataset(given, text_column=headers[0]))
    to_csv(table.iloc[:, ::-1], given / "tickets.csv")
    assert load_dataset(given).digest == data.digest


def test_sentences_under_an_unknown_header_are_a_question(given):
    to_csv(TEXTS.assign(reply="we will look into " + TEXTS["text"]), given / "m.csv")
    with pytest.raises(InputError, match=r"could be the text: 'text' .*'reply'"):
        load_dataset(given)
    assert_texts(load_dataset(given, roles={"reply": "ignored"}))


def test_the_ranks_of_a_taxonomy_are_a_question_unless_the_attributes_decide(given):
    ranks = {"class": np.where(CODES > 1, "Aves", "Insecta"), "species": TEXTS["class"]}
    to_csv(TEXTS.assign(**ranks), given / "m.csv")
    with pytest.raises(InputError, match=r"'class' \(2 values\), 'species' \(4 values\)"):
        load_dataset(given)
    assert_texts(load_dataset(given, roles={"species": "class"}))
    to_csv(pd.DataFrame({"class": sorted(NAMES), "a": range(4)}), given / "attributes.csv")
    assert_texts(load_dataset(given))


@pytest.mark.parametrize(
    "cell", ["refund;lost parcel", "refund|lost parcel", "refund, lost parcel", "['refund', 'x']"]
)
def test_several_classes_in_a_cell(given, cell):
    table = TEXTS.copy()
    table.loc[1, "class"] = cell
    to_csv(table, given / "m.csv")
    with pytest.raises(InputError, match=r"m.csv, row 3, column 'class' holds several") as caught:
        load_dataset(given)
    assert "--" not in caught.value.naming("below")
    assert_texts(load_dataset(given, roles={"several classes": "first-class"}))
    data = load_dataset(given, roles={"several classes": "ignored"})
    assert_texts(data, TEXTS.drop(1))
    assert "m.csv, row 3" in data.account[-1]
    assert cell in load_dataset(given, roles={"several classes": "one-class"}).class_names


def test_a_comma_inside_a_name_is_no_second_class(given):
    to_csv(table := TEXTS.replace({"refund": "tench, Tinca tinca"}), given / "m.csv")
    assert_texts(load_dataset(given), table)


@pytest.mark.parametrize("closed", [True, False])
def test_a_stray_quotation_mark_swallows_no_rows(given, closed):
    table = TEXTS.copy()
    table.loc[2, "text"] = '"good morning'
    table.loc[15, "text"] = 'my screen is 27"' if closed else "my screen"
    lines = [table.columns, *table.to_numpy()]
    (given / "m.tsv").write_text("".join("\t".join(cells) + "\n" for cells in lines))
    assert_texts(load_dataset(given), table)
    (given / "m.csv").write_text((given / "m.tsv").read_text().replace(",", "").replace("\t", ","))
    with pytest.raises(InputError, match=r"m.csv, row 4 has a quotation mark"):
        load_dataset(given / "m.csv")


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_quoted_text_may_span_lines(given, separator):
    table = TEXTS.assign(text=TEXTS["text"] + ",\nwell, yes, no,\n\nbye, now, then")
    table.to_csv(given / "m.csv", sep=separator, index=False)
    assert_texts(load_dataset(given), table)


def test_a_cell_over_the_limit_names_its_row_and_the_limit(given):
    table = TEXTS.copy()
    table.loc[4, "text"] = "x" * (limits.MAX_CELL + 1)
    to_csv(table, given / "m.csv")
    with pytest.raises(InputError, match=r"m.csv, row 6 has a cell of more than 16,777,216"):
        load_dataset(given)


def test_faults_in_json_name_the_line(given):
    (given / "m.jsonl").write_text('{"text": "a", "label": "b"}\n\n{"text": "a" "label"}\n')
    with pytest.raises(InputError, match=r"m.jsonl, line 3 is not valid JSON"):
        load_dataset(given / "m.jsonl")


def test_a_compressed_file_is_held_to_the_limit_unpacked(given, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    (given / "m.csv.gz").write_bytes(gzip.compress(b"class,x\n" + b"a,1\n" * 10_000))
    with pytest.raises(InputError, match="more than 10,000 bytes"):
        load_dataset(given / "m.csv.gz")


@pytest.fixture
def clean(tmp_path):
    write_photos(tmp_path / "clean/train", 3, list(COLOURS)[:4])
    write_photos(tmp_path / "clean/test", 2, seed=1)
    return tmp_path / "clean"


def photos_in(clean):
    paths = sorted(clean.glob("*/*/*.png"))
    rows = [(path.parts[-3], path.parts[-2], f"p{n:02}", path) for n, path in enumerate(paths)]
    return pd.DataFrame(rows, columns=["split", "label", "name", "path"])


def copy(photos, folder, pattern):
    for row in photos.to_dict("records"):
        code = list(COLOURS).index(row["label"])
        path = folder / pattern.format(**row, code=f"n0{code}", group=code // 2)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(row["path"], path.with_suffix(".png"))


def flat(pattern, file, columns):
    def write(photos, folder):
        copy(photos, folder, pattern)
        for name, rows in photos.groupby([file.format(split=split) for split in photos["split"]]):
            (to_lines if name.endswith("jsonl") else to_csv)(columns(rows), folder / name)

    return write


def named(rows):
    return pd.DataFrame({"file_name": rows["name"] + ".png", "label": rows["label"]})


def coded(photos, folder):
    copy(photos, folder, "{split}/{code}/{name}")
    lines = [f"n0{code} {name}" for code, name in enumerate([*COLOURS, *"abcdefgh"])]
    (folder / "LOC_synset_mapping.txt").write_text("\n".join(lines))


def as_bytes(cell):
    def write(photos, folder):
        table = photos.assign(image=[cell(path) for path in photos["path"]])
        write_splits(
            folder,
            "{split}-0000{n}-of-00002.parquet",
            pd.DataFrame.to_parquet,
            table[["split", "image", "label"]],
            2,
        )

    return write


PHOTO_LAYOUTS = {
    "metadata in each split": flat("{split}/{name}", "{split}/metadata.csv", named),
    "metadata with sizes and captions": flat(
        "{split}/{name}", "{split}/metadata.jsonl", lambda r: named(r).assign(width=9, text="a cat")
    ),
    "one-hot": flat(
        "{split}/{name}",
        "{split}/_classes.csv",
        lambda r: pd.get_dummies(named(r), columns=["label"], prefix="", prefix_sep=" ", dtype=int),
    ),
    "tables beside the folders": flat("{split}_images/{name}", "{split}.csv", named),
    "ids with no ending": flat(
        "images/{name}", "index.csv", lambda r: r[["name", "split", "label"]]
    ),
    "coded folders": coded,
    "other spellings": lambda p, f: copy(p, f, "seg_{split}/seg_{split}/{label}/{name}"),
    "a year": lambda p, f: copy(p, f, "a/b/{split}2017/{label}/images/{name}"),
    "splits inside the classes": lambda p, f: copy(p, f, "{label}/{split}ing/{name}"),
    "bytes with paths": as_bytes(lambda path: {"bytes": path.read_bytes(), "path": str(path)}),
    "bytes": as_bytes(Path.read_bytes),
}


@pytest.mark.parametrize("zipped", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("layout", PHOTO_LAYOUTS)
def test_photos_as_they_are_published(given, clean, layout, zipped):
    PHOTO_LAYOUTS[layout](photos_in(clean), given)
    source = shutil.make_archive(given, "zip", given.parent, "given") if zipped else given
    data, expected = Request((source,)).load(confined=True), load_dataset(clean)
    assert (rows_of(data), data.class_names) == (rows_of(expected), expected.class_names)
    assert data.examples.thumbnail(3, 8).startswith(b"\xff\xd8")
    assert not [each for each in data.left_out if each.kind == "files"]


def test_nested_folders_are_a_question_unless_a_list_of_classes_decides(given, clean):
    copy(photos_in(clean), given, "{split}/group {group}/{label}/{name}")
    with pytest.raises(InputError, match=r"folder level 2 \(group 0.*folder level 3 \(blue"):
        load_dataset(given)
    expected = rows_of(load_dataset(clean))
    assert rows_of(load_dataset(given, roles={"folder level 3": "class"})) == expected
    assert len(load_dataset(given, roles={"folder level 2": "class"}).class_names) == 3
    (given / "classes.txt").write_text("\n".join(COLOURS))
    assert rows_of(load_dataset(given)) == expected


def test_classes_may_lie_at_different_depths(given, clean):
    photos = photos_in(clean)
    copy(photos[photos["label"] == "red"], given, "{split}/{label}/{name}")
    copy(photos[photos["label"] != "red"], given, "{split}/g{group}/{label}/{name}")
    assert rows_of(load_dataset(given, roles={"last folder": "class"})) == rows_of(
        load_dataset(clean)
    )


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs Linux")
def test_a_zip_of_photos_is_not_held_open(clean):
    archive = shutil.make_archive(clean, "zip", clean)
    data = load_dataset(archive)
    assert data.examples.thumbnail(0, 8)
    assert archive not in [os.path.realpath(each) for each in Path("/proc/self/fd").iterdir()]


def test_a_file_that_was_named_is_used_or_refused(given, bzsl):
    to_csv(TEXTS, given / "m.csv")
    np.savez(given / "model.npz", format_version=2)
    assert "model.npz was named, but is a saved model" in bzsl.error(
        "eval", given / "model.npz", given / "m.csv"
    )
    assert "model.npz" in load_dataset(given).account[-1]
    (given / "todo.txt").write_text("buy milk")
    with pytest.raises(InputError, match=r"todo.txt was named"):
        load_dataset([given / "m.csv", given / "todo.txt"])
    assert_texts(load_dataset([given / "m.csv", given / "todo.txt"], roles={"todo.txt": "ignored"}))


def test_every_command_gives_the_account(given, bzsl):
    to_csv(TEXTS.assign(stars=CODES * 1.5), given / "m.csv")
    bzsl("eval", given)
    assert "Read 24 rows: 12 for training and 12 for testing." in bzsl.err
    assert "m.csv:stars. Why: it is not what the model is given." in bzsl.err


def test_attributes_out_of_step_with_their_classes_are_noticed(tmp_path):
    samples, attributes = as_tables(toy(sizes=(6,) * 20, test_rows=1))
    assert "chance" not in str(load_dataset(write_tables(tmp_path, samples, attributes)).notices)
    attributes.iloc[:, 2:] = np.roll(attributes.iloc[:, 2:], 1, axis=0)
    notices = load_dataset(write_tables(tmp_path, samples, attributes)).notices
    assert "no better than chance" in notices[-1]


def test_the_preview_builds_nothing(given, monkeypatch):
    write_tables(given, *as_tables(toy()))
    monkeypatch.setattr("bzsl_core.io.formats.numbers.Numbers", None)
    roles = Request((given,)).preview()
    assert (roles.problem, roles.by_address["samples.csv", "f0"].role) == (None, "feature")
    with pytest.raises(TypeError):
        roles.by_address["samples.csv", "f0"] = None


def test_texts_with_no_classes_point_to_class_names(given):
    to_csv(TEXTS[["text"]], given / "m.csv")
    assert Request((given,)).preview().lacks_labels


def test_a_score_file_with_no_class_column_has_roles_to_set(given):
    (given / "s.csv").write_text("truth,a,b\na,0.2,0.8\nb,0.4,0.6\n")
    assert "no class column" in str(preview_scores(given / "s.csv").problem)
    assert preview_scores(given / "s.csv", {"truth": "class"}).problem is None


@pytest.mark.parametrize("top", ["", "text\n"])
def test_new_texts_may_stand_one_a_line(given, top):
    lines = ["hi, there; you", "a | b", 'it is 27" wide'] if not top else ["hi there", "bye now"]
    (given / "new.txt").write_text(top + "\n".join(lines))
    (pile,) = PileReader(predictor=None).piles(given / "new.txt")
    assert list(pile.examples.texts) == lines


def test_labelled_new_rows_are_the_test_rows(given, clean):
    TEXT_LAYOUTS["a code beside its name"](given)
    reader, tests = PileReader(predictor=None, labelled=True), TEXTS[TEXTS["split"] == "test"]
    for source in (given, given / "m.csv"):
        (pile,) = reader.piles(source)
        assert (pile.labels, pile.examples.texts) == (tuple(tests["class"]), tuple(tests["text"]))
    (pile,) = reader.piles(clean)
    assert [f"test/{label}" for label in pile.labels] == [name[:-6] for name in pile.ids]


def test_class_names_keep_their_spelling(given):
    to_csv(TEXTS.replace({"refund": "card_arrival"}), given / "m.csv")
    (given / "classes.txt").write_text("\n".join(["card_arrival", *NAMES[::2], NAMES[3]]))
    assert load_dataset([given / "m.csv", given / "classes.txt"]).class_names[0] == "card_arrival"


def test_the_manual_gives_every_rule():
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text().lower()
    manual = " ".join(manual.split())
    found = [manual.find(f"- {rule.reason.lower()}") for rule in (*FILE_RULES, *COLUMN_RULES)]
    assert found == sorted(found)
    assert -1 not in found


@pytest.mark.slow
def test_reading_new_rows_from_a_csv_loads_no_other_formats_library(given):
    (given / "new.csv").write_text("a,b\n1,2\n")
    code = (
        "import sys, pathlib; from bzsl_core.io.builders.new_rows import *;"
        "wanted = Wanted('new rows', n_features=2);"
        "list(read_new_rows(pathlib.Path(sys.argv[1]), wanted, GivenRoles()));"
        "print(*{'h5py', 'openpyxl', 'PIL', 'pooch', 'scipy.io'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code, given / "new.csv"]).strip()
