import json
from pathlib import Path

import numpy as np
import pytest

from bzsl_core import InputError, load_dataset
from bzsl_core.encoders import Encoder, checkpoint, choice, encode_classes
from tests.stand_in import (
    LONGEST,
    TOPICS,
    use_stand_in,
    write_colours,
    write_photos,
    write_table,
    write_texts,
)


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def folder(tmp_path):
    return write_texts(tmp_path / "bank")


def describe(folder, *more_columns):
    roles = ["seen", "seen", "seen", "validation", "validation", "unseen"]
    rows = [
        [topic, role, f"about {topic}", *[n * n % 5 for _ in more_columns]]
        for n, (topic, role) in enumerate(zip(TOPICS, roles, strict=True))
    ]
    write_table(folder / "attributes.csv", [["class", "role", "description", *more_columns], *rows])


def test_with_no_table_the_names_are_the_side_information(folder, stand_in):
    data = load_dataset(folder)
    assert (data.attribute_name, data.shares_space) == ("names", True)
    assert (data.encoder.name, data.encoder.kind) == (choice.SENTENCE_MODEL, "text")
    names = stand_in.texts([name.replace("_", " ") for name in data.class_names])
    np.testing.assert_allclose(data.attributes, names, atol=1e-6)
    assert load_dataset(folder / "samples.csv").digest == data.digest
    assert not load_dataset(folder, normalize="zscore").shares_space


def test_new_texts_and_classes_are_encoded_as_the_data_sets_were(folder):
    describe(folder)
    data = load_dataset(folder)
    assert (data.attribute_name, list(data.other_attributes)) == ("descriptions", ["names"])
    again = Encoder.from_record(data.encoder).encode_texts([data.examples.text(9)])
    np.testing.assert_array_equal(again.features[0], data.features[9])
    vectors = encode_classes(data.encoder, data.class_names, data.descriptions)
    np.testing.assert_array_equal(vectors, data.attributes)


def test_numeric_attributes_come_first_and_share_no_space(folder):
    describe(folder, "urgency")
    data = load_dataset(folder)
    assert (list(data.attributes), data.shares_space) == (["urgency"], False)
    assert load_dataset(folder, attributes="descriptions").shares_space
    with pytest.raises(InputError, match="which has: attributes, descriptions, names"):
        load_dataset(folder, attributes="nmaes")


def test_texts_arrive_whole_and_odd_ones_are_reported(tmp_path):
    texts = ['say "hi", twice', "two\nlines", "🙂 =1+1", "NA", "word " * LONGEST + "more"]
    rows = [["ab"[n % 2], "train", text] for n, text in enumerate(texts)]
    rows += [["a", "train", " "], ["a", "test", "two\nlines"], ["c", "test", "other"]]
    table = write_table(tmp_path / "notes.csv", [["class", "split", "question"], *rows])
    data = load_dataset(table, text_column="question")
    assert [data.examples.text(row) for row in range(5)] == texts
    notices = " ".join(data.notices)
    assert "empty texts (1 of 8): row 6" in notices
    assert "too long for the encoder (1)" in notices
    assert "also training texts (1), which flatters the scores: rows 2 = 7" in notices


def test_a_typed_class_is_unseen_and_leaves_the_rest_alone(folder):
    describe(folder, "urgency")
    before = load_dataset(folder, attributes="descriptions")
    data = load_dataset(folder, new_classes={"stolen phone": "my phone is gone", "Lost PIN": "x"})
    assert data.class_names == (*TOPICS, "stolen phone")
    assert data.seen.tolist() == [*before.seen, False]
    assert (data.descriptions[1], data.descriptions[-1]) == ("x", "my phone is gone")
    np.testing.assert_array_equal(data.train_rows, before.train_rows)
    assert data.shares_space
    assert any("Left out attributes" in notice for notice in data.notices)


def numbers(folder):
    rows = [[topic, n + place, n * n % 7] for place, topic in enumerate(TOPICS) for n in (3, 1, 5)]
    write_table(folder / "samples.csv", [["class", "x", "y"], *rows])


def test_numeric_features_can_have_descriptions_for_side_information(folder):
    numbers(folder)
    describe(folder)
    data = load_dataset(folder)
    assert (data.attribute_name, data.encoder.kind) == ("descriptions", "numbers")
    assert (data.shares_space, data.standardize) == (False, True)


def test_numbers_with_a_description_column_need_no_encoder(folder, monkeypatch):
    monkeypatch.setattr(checkpoint, "require_extra", None)
    numbers(folder)
    describe(folder, "urgency")
    assert load_dataset(folder).encoder is None


def test_embedded_texts_load_again_whole(folder, tmp_path, bzsl, monkeypatch):
    describe(folder)
    assert "48 rows of 12 features" in bzsl("embed", folder, tmp_path / "out.npz", "--seed", 3)
    assert "may have met the unseen classes" in bzsl.err
    source = load_dataset(folder, seed=3)
    added = load_dataset(tmp_path / "out.npz", seed=3, new_classes={"fraud": "not me"})
    assert added.digest == load_dataset(folder, seed=3, new_classes={"fraud": "not me"}).digest
    monkeypatch.setattr(checkpoint, "require_extra", None)
    data = load_dataset(tmp_path / "out.npz", seed=3)
    for field in ("digest", "encoder", "shares_space", "descriptions", "attribute_name"):
        assert getattr(data, field) == getattr(source, field)
    assert list(map(str, data.ids)) == list(map(str, source.ids))
    assert data.examples.text(5) == source.examples.text(5)


def test_embedded_photos_keep_their_ids_and_convert_to_matlab_files(tmp_path, bzsl):
    photos = write_photos(write_colours(tmp_path / "photos").parent)
    bzsl("embed", photos, tmp_path / "out")
    source, data = load_dataset(photos), load_dataset(tmp_path / "out.npz")
    assert (data.digest, list(data.ids)) == (source.digest, list(source.ids))
    assert list(data.attributes) == ["r", "g", "b"]
    bzsl("convert", tmp_path / "out.npz", tmp_path / "matlab")
    np.testing.assert_array_equal(load_dataset(tmp_path / "matlab").X_test, source.X_test)


def test_embed_refuses_a_bad_place_before_encoding(folder, tmp_path, bzsl, stand_in):
    assert "written as .npz" in bzsl.error("embed", folder, tmp_path / "out.csv")
    assert "somewhere else" in bzsl.error("embed", folder, folder / "out.npz")
    assert "folder that exists" in bzsl.error("embed", folder, tmp_path / "no/out.npz")
    assert "nothing to encode" in bzsl.error("embed", "letters", tmp_path / "out.npz")
    assert not stand_in.encoded


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 4}, "newer bzsl"), ({"texts": ["one"]}, "is damaged")]
)
def test_a_newer_or_damaged_file_of_features_is_refused(folder, tmp_path, bzsl, change, message):
    bzsl("embed", folder, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as file:
        arrays = dict(file)
    about = json.dumps(json.loads(arrays["about"].tobytes()) | change)
    np.savez(tmp_path / "out.npz", **arrays | {"about": np.frombuffer(about.encode(), np.uint8)})
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path / "out.npz")


@pytest.mark.parametrize(("version", "prefix"), [(1, ""), (2, "query:")])
def test_released_files_of_features_open(stand_in, version, prefix):
    data = load_dataset(Path(__file__).parents[2] / f"released/embedded_v{version}.npz")
    assert (data.encoder.prefix, data.shares_space) == (prefix, True)
    assert data.test_rows.tolist() == [2, 7, 12, 15, 16, 17]
    texts = [f"{prefix} {data.examples.text(row)}" for row in range(18)]
    np.testing.assert_array_equal(data.features, stand_in.texts(texts))
