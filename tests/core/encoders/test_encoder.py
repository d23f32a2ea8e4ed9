import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bzsl_core import InputError
from bzsl_core.data import EncoderRecord
from bzsl_core.encoders import (
    Encoder,
    TextOptions,
    checkpoint,
    class_vectors,
    encode_classes,
)
from bzsl_core.encoders.encoder import _pieces
from tests.stand_in import LONGEST, encode_photos, photo_bytes, use_stand_in


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def model(stand_in):
    return Encoder.named(str(stand_in.folders["both"]))


def greys(levels):
    return [photo_bytes(Image.new("L", (4, 4), level)) for level in levels]


def test_batched_texts_equal_the_texts_one_by_one(model, stand_in):
    rng = np.random.default_rng(0)
    texts = [" ".join(map(str, rng.integers(9, size=rng.integers(1, 5)))) for _ in range(600)]
    features = model.encode_texts(texts).features
    assert sorted(stand_in.encoded) == sorted(set(texts))
    np.testing.assert_array_equal(features, [stand_in.texts([text])[0] for text in texts])


def test_empty_texts_are_skipped_and_overlong_ones_counted_also_from_the_cache(model):
    texts = ["fine 🙂", " \n", "long " * (LONGEST + 1), "", "half a pair \ud83d"]
    for _ in range(2):
        encoded = model.encode_texts(texts)
        assert encoded.kept.tolist() == [True, False, True, False, True]
        assert (len(encoded.features), encoded.n_cut, list(encoded.problems)) == (3, 1, [1, 3])


def test_two_spellings_of_an_accent_are_one_text(model, stand_in):
    model.encode_texts(["caf\u00e9", "cafe\u0301 "])
    assert stand_in.encoded == ["café"]


def test_unreadable_photos_and_their_copies_leave_the_others_in_order(model):
    photos = [b"junk", *greys([10, 20]), b"junk", *greys([10])]
    encoded = encode_photos(model, photos)
    assert encoded.problems == dict.fromkeys([0, 3], "it is not JPEG, PNG or WebP")
    np.testing.assert_allclose(255 * encoded.features[:, 0], [10, 20, 10], atol=1e-4)


def test_only_what_is_new_is_encoded(model, stand_in, monkeypatch):
    first = encode_photos(model, greys(range(30))).features
    stand_in.encoded.clear()
    more = encode_photos(model, greys(range(40))).features
    assert len(stand_in.encoded) == 10
    np.testing.assert_array_equal(more[:30], first)
    monkeypatch.setattr("bzsl_core.encoders.encoder.load_network", None)
    assert len(encode_photos(model, [*greys(range(40)), b"junk"]).features) == 40


def test_a_stopped_run_resumes_and_its_progress_covers_what_is_left(model, stand_in):
    def stop_at_a_third(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encode_photos(model, greys(range(48)), stop_at_a_third)
    assert len(stand_in.encoded) == 16
    shares = []
    encode_photos(model, greys(range(48)), shares.append)
    assert (len(stand_in.encoded), shares) == (48, [0, 0.5, 1])


def test_changed_weights_are_another_encoder(model, stand_in):
    record = EncoderRecord(model.checkpoint.name, model.checkpoint.revision, "text")
    model.encode_texts(["a"])
    assert Encoder.from_record(record) == model
    (stand_in.folders["both"] / "model.safetensors").write_text("retrained")
    Encoder.named(record.name).encode_texts(["a"])
    assert stand_in.encoded == ["a", "a"]
    with pytest.raises(InputError, match="has changed since"):
        Encoder.from_record(record)


def test_a_cache_that_cannot_be_written_costs_only_time(model, cache_dir):
    cache_dir.write_text("a file where the folder should be")
    with pytest.warns(UserWarning, match="not being kept"):
        assert model.encode_texts(["a", "b"]).features.shape == (2, 12)


def test_memory_does_not_grow_with_the_photos_files(model, stand_in, monkeypatch):
    monkeypatch.setattr(stand_in, "photos", lambda photos: np.zeros((len(photos), 4)))
    padded = [photo + bytes(2**16) for photo in greys([0])]

    def peak(count):
        tracemalloc.start()
        model.encode_photos(count, lambda row: padded[0] + b"%d of %d" % (row, count))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(320) - peak(32) < 0.1 * (320 - 32) * 2**16


def test_an_encoder_of_the_wrong_kind_is_refused(stand_in):
    with pytest.raises(InputError, match="does not read texts"):
        Encoder.named(str(stand_in.folders["photo"])).encode_texts(["a"])


@pytest.mark.parametrize("inner", [".", "2_Dense"])
def test_pickled_weights_are_refused(stand_in, inner):
    folder = stand_in.folders["text"] / inner
    folder.mkdir(exist_ok=True)
    (folder / "model.safetensors").unlink(missing_ok=True)
    (folder / "pytorch_model.bin").write_text("pickle")
    with pytest.raises(InputError, match="safetensors"):
        Encoder.named(str(stand_in.folders["text"]))


def test_an_index_of_shards_cannot_lead_to_a_pickle(stand_in):
    index = stand_in.folders["text"] / "model.safetensors.index.json"
    index.write_text('{"weight_map": {"a": "model-1.safetensors", "b": "vocab.txt"}}')
    with pytest.raises(InputError, match="safetensors"):
        Encoder.named(str(index.parent))


def test_a_visitor_can_neither_start_a_download_nor_name_a_folder(model, monkeypatch):
    monkeypatch.setattr(checkpoint, "_download", None)
    with pytest.raises(InputError, match="cannot be downloaded from here"):
        Encoder.named("someone/model", may_download=False)
    record = EncoderRecord(model.checkpoint.name, model.checkpoint.revision, "text")
    for named in (record, EncoderRecord("someone/model", "../../other", "text")):
        with pytest.raises(InputError, match="neither a model folder"):
            Encoder.from_record(named, may_download=False, confined=True)


def test_without_the_extra_the_message_is_the_install_command(monkeypatch):
    monkeypatch.setattr(checkpoint, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"^[^\n]*pip install 'bzsl\[encode\]'$"):
        Encoder.named("facebook/dinov2-small")


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("text", ["Blue Jay: loud", "top up"]),
        ("both", ["a photo of a blue jay. loud", "a photo of a top up."]),
    ],
)
def test_a_class_is_put_in_the_words_that_suit_the_model(stand_in, kind, texts):
    found = Encoder.named(str(stand_in.folders[kind])).checkpoint
    record = EncoderRecord("a/b", "1", "photo", found.name, found.revision)
    vectors = encode_classes(record, ["073.Blue_Jay", "top_up"], ["loud", ""])
    np.testing.assert_allclose(vectors, stand_in.texts(texts), atol=1e-6)


def test_the_caveat_names_each_model_once_and_no_path(tmp_path):
    both = EncoderRecord("a/b", "r1", "photo", str(tmp_path / "mine"), "r2").caveat
    assert "a/b (revision r1) and the local model mine (revision r2)" in both
    assert EncoderRecord("a/b", "r1", "text", "a/b", "r1").caveat.count("a/b") == 1


def reading(stand_in, **options):
    return Encoder.named(str(stand_in.folders["text"]), options=TextOptions(**options))


def test_the_prefix_and_the_caption_reach_new_rows_and_classes_through_the_record(stand_in):
    reading(stand_in).encode_texts(["pin"])
    record = reading(stand_in, prefix="query:", caption="about {} {x}").record("text")
    features = Encoder.from_record(record).encode_texts(["pin"]).features
    described = replace(record, text_model=record.name, text_revision=record.revision)
    encode_classes(described, ["top_up"], ["add money"])
    assert stand_in.encoded == ["pin", "query: pin", "query: about top up {x} add money"]
    np.testing.assert_array_equal(features, stand_in.texts(["query: pin"]))


@pytest.mark.parametrize(
    ("options", "message"), [({"caption": "a bird"}, "no place"), ({"long_texts": "end"}, "mean")]
)
def test_an_option_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        TextOptions(**options)


def test_a_long_text_is_the_mean_of_its_pieces_each_behind_the_prefix(stand_in):
    first, second = (" ".join([word] * (LONGEST - 1)) for word in ("card", "loan"))
    texts = [f"{first} {second}", "pin"]
    start = reading(stand_in, prefix="q:").encode_texts(texts)
    mean = stand_in.texts([f"q: {first}", f"q: {second}"]).mean(axis=0)
    for _ in range(2):  # The second time is from the cache.
        whole = reading(stand_in, prefix="q:", long_texts="mean").encode_texts(texts)
        np.testing.assert_allclose(whole.features[0], mean / np.linalg.norm(mean), atol=1e-6)
        np.testing.assert_array_equal(whole.features[1], start.features[1])
        assert (start.n_cut, whole.n_cut) == (1, 0)


@pytest.mark.parametrize("seed", range(20))
def test_the_pieces_of_a_text_fit_and_lose_no_letter(seed):
    rng = np.random.default_rng(seed)
    text = f"a{''.join(rng.choice(list('ab字 '), rng.integers(300), p=rng.dirichlet([1] * 4)))}z"
    pieces = _pieces(text, lambda piece: len(piece) <= 12)
    assert all(0 < len(piece) <= 12 for piece in pieces)
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        *(({"model_type": name}, f"type {name},") for name in ("segformer", "ijepa", "vit_mae")),
        ({"model_type": "dinov3_vit"}, "type dinov3_vit,"),
        ({"model_type": "blip", "vision_config": {}, "text_config": {}}, "type blip,"),
        ({"architecture": "resnet18", "pretrained_cfg": {}}, "timm"),
    ],
)
def test_a_kind_of_model_that_is_not_known_to_work_is_refused(stand_in, config, message):
    (stand_in.folders["photo"] / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=f"{message}.* use a model of the type .*dinov2"):
        Encoder.named(str(stand_in.folders["photo"]))


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json"])
def test_a_known_type_with_code_of_its_own_is_refused(stand_in, file):
    settings = {"model_type": "bert", "auto_map": {"AutoModel": "own.Own"}}
    (stand_in.folders["text"] / file).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="needs code of its own"):
        Encoder.named(str(stand_in.folders["text"]))


def test_hidden_files_are_no_part_of_a_folder_encoder(stand_in):
    folder = stand_in.folders["text"]
    record = Encoder.named(str(folder)).record("text")
    (folder / ".cache").mkdir()
    (folder / ".cache" / "tree.json").write_text("{}")
    assert Encoder.named(str(folder)).record("text") == record
    # What ee112e6 recorded for these very files
    released = replace(record, revision="9889c2e19f29b61cac3370bd9fa3f8b27cce403e")
    assert Encoder.from_record(released).record("text") == released


def test_weights_that_are_a_git_lfs_pointer_are_named(stand_in):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"
    (stand_in.folders["text"] / "model.safetensors").write_text(pointer)
    with pytest.raises(InputError, match=r"model.safetensors is a Git LFS pointer.*git lfs pull"):
        Encoder.named(str(stand_in.folders["text"]))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("LostParcel", "Lost Parcel"),
        ("getPDFExport", "get PDF Export"),
        ("002.Blue_JayNest", "Blue Jay Nest"),
        ("iPhone", "iPhone"),
        ("YouTube ads", "YouTube ads"),
        ("24 hour support", "24 hour support"),
    ],
)
def test_a_name_is_split_into_words(name, words):
    assert TextOptions().class_text(name) == words


def test_several_descriptions_give_the_mean_of_their_unit_vectors(stand_in):
    model = Encoder.named(str(stand_in.folders["text"]))
    found = class_vectors(model, ["fee", "pin"], ["a charge\n\nwhat it costs", ""])
    mean = stand_in.texts(["fee: a charge", "fee: what it costs"]).mean(axis=0)
    expected = [mean / np.linalg.norm(mean), *stand_in.texts(["pin"])]
    np.testing.assert_allclose(found, expected, atol=1e-6)
