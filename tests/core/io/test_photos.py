import copy
import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from bzsl_core import InputError, load_dataset, load_model
from bzsl_core.encoders import Encoder, choice
from bzsl_core.io import Request, list_photos, photo_files
from tests.stand_in import (
    COLOURS,
    photo_bytes,
    use_stand_in,
    write_colours,
    write_photos,
    write_table,
)


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def folder(tmp_path):
    write_colours(tmp_path / "colours")
    return write_photos(tmp_path / "colours", each=3)


def zipped(folder):
    return shutil.make_archive(folder.parent / "archive", "zip", folder.parent, folder.name)


def said(data, words):
    (notice,) = [notice for notice in data.notices if words in notice]
    return notice


def assert_rows_match_their_photos(data):
    colours = np.array([COLOURS[data.class_names[label]] for label in data.labels])
    assert np.abs(255 * data.features.reshape(-1, 4, 3).mean(axis=1) - colours).max() < 50
    for row, label in enumerate(data.labels):
        assert data.class_names[label] in data.examples.text(row)
        assert data.examples.thumbnail(row, 8).startswith(b"\xff\xd8")


def test_a_folder_with_a_table_is_described_by_the_table(folder):
    data = load_dataset(folder)
    assert data.class_names == tuple(COLOURS)
    assert list(data.attributes.columns) == ["r", "g", "b"]
    assert (data.seen.tolist(), len(data.labels)) == ([True] * 5 + [False], 18)
    assert (data.encoder.name, data.encoder.text_model) == (choice.PHOTO_MODEL, None)
    assert not data.shares_space
    assert not data.standardize
    assert "blue/0.png" in data.ids
    assert_rows_match_their_photos(data)


def test_a_zip_equals_its_folder_and_costs_no_encoding(folder, stand_in):
    digest = load_dataset(folder).digest
    data = load_dataset(zipped(folder))
    assert (data.digest, len(stand_in.encoded)) == (digest, 18)
    assert_rows_match_their_photos(copy.deepcopy(data))


def test_names_alone_choose_a_model_that_reads_both(folder):
    by_key = load_dataset(folder, attributes="names")
    (folder / "attributes.csv").unlink()
    for data in (by_key, load_dataset(folder)):
        assert (data.attribute_name, data.shares_space) == ("names", True)
        assert data.encoder.name == data.encoder.text_model == choice.PHOTO_AND_TEXT_MODEL
    assert not by_key.seen[by_key.class_names.index("cyan")]


def test_names_beside_a_vision_model_share_no_space(folder):
    data = load_dataset(folder, attributes="names", encoder=choice.PHOTO_MODEL)
    assert (data.encoder.text_model, data.shares_space) == (choice.SENTENCE_MODEL, False)


def test_train_and_test_folders_give_the_split(tmp_path):
    write_photos(tmp_path / "set/Train", 3, ["red", "green", "blue"])
    write_photos(tmp_path / "set/test", 2, ["red", "green", "cyan"], seed=1)
    (tmp_path / "set/test/red").rename(tmp_path / "set/test/Red")
    shutil.copy(tmp_path / "set/Train/green/0.png", tmp_path / "set/test/green/again.png")
    shutil.copy(tmp_path / "set/Train/green/0.png", tmp_path / "set/test/unlabelled.png")
    data = load_dataset(tmp_path / "set")
    assert dict(zip(data.class_names, data.train_counts, strict=True)) == {
        "blue": 3,
        "cyan": 0,
        "green": 3,
        "red": 3,
    }
    assert all(name.startswith("test/") for name in data.ids[data.test_rows])
    assert "Train/green/0.png = test/green/again.png" in said(data, "also training photos (1)")
    assert "test/unlabelled.png" in said(data, "outside any class")


def test_a_class_called_train_is_not_a_split(folder):
    (folder / "attributes.csv").unlink()
    (folder / "red").rename(folder / "train")
    assert "train" in load_dataset(folder).class_names


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])
def test_an_empty_folder_is_an_unseen_class(folder, pack):
    (folder / "attributes.csv").unlink()
    (folder / "orange").mkdir()
    data = load_dataset(pack(folder))
    assert np.array(data.class_names)[~data.seen].tolist() == ["orange"]


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])
def test_litter_and_upper_case_endings_change_nothing(folder, pack):
    clean = load_dataset(folder)
    (folder / "red/0.png").rename(folder / "red/0.PNG")
    for name in (".DS_Store", "red/Thumbs.db", "red/._0.png", "__MACOSX/red/._1.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"\0\1")
    data = load_dataset(pack(folder))
    assert (data.digest, data.notices) == (clean.digest, clean.notices)


def test_an_unreadable_photo_is_named_and_skipped(folder):
    clean = load_dataset(folder)
    (folder / "blue/00.jpg").write_text("<html>")
    (folder / "red/film.mov").write_text("film")
    data = load_dataset(folder)
    assert data.digest == clean.digest
    assert "(1 of 19): blue/00.jpg (it is not JPEG" in said(data, "Skipped")
    assert "red/film.mov" in said(data, "not photos")
    assert_rows_match_their_photos(data)


def test_names_in_a_zip_from_macos_keep_their_accents(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "mac.zip", "w") as archive:
        for file in folder.glob("*/*.png"):
            archive.write(file, f"{file.parent.name.replace('red', 'rose??')}/{file.name}")
    content = (tmp_path / "mac.zip").read_bytes()
    (tmp_path / "mac.zip").write_bytes(content.replace(b"rose??", "rose\u0301".encode()))
    assert "rosé" in load_dataset(tmp_path / "mac.zip").class_names


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])
def test_too_many_files_are_refused_before_any_is_encoded(folder, pack, monkeypatch, stand_in):
    monkeypatch.setattr(photo_files, "MAX_FILES", 10)
    with pytest.raises(InputError, match="more than 10 files"):
        load_dataset(pack(folder))
    assert not stand_in.encoded


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])
def test_an_oversized_file_is_skipped(folder, pack, monkeypatch):
    monkeypatch.setattr(photo_files, "MAX_PHOTO_BYTES", 5000)
    (folder / "red/huge.png").write_bytes(bytes(5001))
    assert "red/huge.png (it is larger than" in said(load_dataset(pack(folder)), "Skipped")


def test_a_link_that_leads_in_a_circle_is_not_followed(folder):
    (folder / "red/up").symlink_to(folder)
    assert len(load_dataset(folder).labels) == 18


def test_tables_beside_folders_of_plots_are_still_tables(folder):
    rows = [[name, n, n * n % 7] for name in COLOURS for n in (3, 1, 5)]
    write_table(folder / "measurements.csv", [["class", "x", "y"], *rows])
    data = load_dataset(folder)
    assert (data.examples, data.feature_names) == (None, ("x", "y"))


def paths_table(folder, spell=str, name="samples.csv"):
    files = sorted(folder.glob("*/*.png"))
    rows = [[file.parent.name, spell(file.relative_to(folder).as_posix())] for file in files]
    return write_table(folder / name, [["class", "path"], *rows])


@pytest.mark.parametrize("name", ["samples.csv", "labels.csv"])
@pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])
def test_a_table_of_paths_equals_the_folder(folder, pack, name):
    digest = load_dataset(folder).digest
    paths_table(folder, lambda path: ".\\" + path.replace("/", "\\"), name)
    data = Request((pack(folder),)).load(confined=True)
    assert data.digest == digest
    assert_rows_match_their_photos(data)


@pytest.mark.parametrize("prefix", ["{folder}/", "../colours/", "a/../../colours/", "..\\colours/"])
def test_an_uploaded_table_reaches_no_file_outside_its_upload(folder, tmp_path, prefix, stand_in):
    upload = write_colours(tmp_path / "upload").parent
    table = paths_table(folder, lambda path: prefix.format(folder=folder) + path)
    table.rename(upload / table.name)
    with pytest.raises(InputError, match="leads outside the upload"):
        Request((upload,)).load(confined=True)
    with pytest.raises(InputError, match="there is no such file"):
        Request((zipped(upload),)).load()
    assert not stand_in.encoded
    assert_rows_match_their_photos(load_dataset(upload))


def test_new_photos_are_listed_from_a_folder_a_zip_or_files(folder):
    red = folder / "red/0.png"
    assert len(list_photos(folder)) == len(list_photos(zipped(folder))) == 18
    for source in (red, [red], red.parent):
        assert list_photos(source).content(0) == red.read_bytes()


def test_sixteen_bit_photos_are_read_at_one_depth_that_new_photos_keep(tmp_path, bzsl):
    levels = {"dark/1": 200, "dark/2": 210, "grey/1": 1020, "grey/2": 1030, "pale/1": 4000}
    for name, level in levels.items():
        (path := tmp_path / "deep" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        Image.new("I;16", (4, 4), level).save(path)
    data = load_dataset(tmp_path / "deep", unseen=["pale"])
    assert data.encoder.bit_depth == 12
    assert (255 * data.features[:, 0]).round().tolist() == [12, 13, 63, 64, 250]
    assert Image.open(io.BytesIO(data.examples.thumbnail(0, 4))).getpixel((0, 0)) == (12, 12, 12)
    bzsl("embed", tmp_path / "deep", tmp_path / "out.npz", "--unseen", "pale")
    encoder = Encoder.from_record(load_dataset(tmp_path / "out.npz").encoder)
    files = [photo_bytes(Image.new("I;16", (4, 4), level)) for level in (200, 5000)]
    features = encoder.encode_photos(2, files.__getitem__).features
    assert (255 * features[:, 0]).round().tolist() == [12, 255]


def test_a_saved_model_keeps_the_depth_of_the_photos_that_it_started_from(tmp_path, bzsl):
    (tmp_path / "deep").mkdir()
    for level in range(200, 4096, 400):
        Image.new("I;16", (4, 4), level).save(tmp_path / "deep" / f"{level}.png")
    (tmp_path / "names.txt").write_text("dark\npale")
    bzsl("start", tmp_path / "names.txt", tmp_path / "deep", "--save", tmp_path / "m.npz")
    alone = load_model(tmp_path / "m.npz").read(tmp_path / "deep" / "200.png")
    assert round(255 * alone.features[0, 0]) == 12
