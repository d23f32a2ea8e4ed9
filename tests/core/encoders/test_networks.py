"""The real libraries, on tiny models with random weights that the tests build."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from bzsl_core import InputError
from bzsl_core.encoders import Encoder, TextOptions, choice, is_downloaded
from tests.stand_in import COLOURS, encode_photos, model_folder, photo_bytes, write_photos

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs bzsl[encode]"),
]

SMALL = {
    "hidden_size": 8,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 8,
}
VISION = {**SMALL, "image_size": 16, "patch_size": 8}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "lost", "my", "card", "pin"]
TEXT = {**SMALL, "vocab_size": len(WORDS), "max_position_embeddings": 8}
PICTURES = [Image.effect_noise(size, 60).convert("RGB") for size in [(30, 20), (3, 3), (1, 1)]]
FILES = [photo_bytes(picture) for picture in PICTURES]


@pytest.fixture
def library():
    import transformers

    transformers.set_seed(0)
    return transformers


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return Encoder.named(str(folder))


def tokenizer_of(library):
    return library.BertTokenizer(
        vocab={word: n for n, word in enumerate(WORDS)}, model_max_length=8
    )


def processor_of(library):
    return library.ViTImageProcessorPil(size={"height": 16, "width": 16})


def one_by_one(library, forward):
    pixels = [processor_of(library)(picture, return_tensors="pt") for picture in PICTURES]
    return np.array([forward(**each).detach().numpy().ravel() for each in pixels])


def tiny(library, kind, sizes):
    """A model of this type, with those of the sizes that it has."""
    known = library.AutoConfig.for_model(kind)
    sizes = {name: size for name, size in sizes.items() if hasattr(known, name)}
    return library.AutoModel.from_config(library.AutoConfig.for_model(kind, **sizes)).eval()


@pytest.mark.parametrize("kind", choice.TEXT_TYPES)
def test_a_text_models_features_are_the_mean_of_its_tokens(library, tmp_path, kind):
    sizes = TEXT | {"max_position_embeddings": 12, "pad_token_id": 0, "hidden_dim": 8, "d_ff": 8}
    network, tokenizer = tiny(library, kind, sizes), tokenizer_of(library)
    texts = ["lost my card", "pin", "my " * 6, "my " * 50]
    encoded = saved(tmp_path, network, tokenizer).encode_texts(texts)
    forward = network.encoder if kind == "t5" else network
    tokens = [tokenizer(text, return_tensors="pt", truncation=True).input_ids for text in texts]
    means = [forward(ids).last_hidden_state[0].mean(0).detach().numpy() for ids in tokens]
    np.testing.assert_allclose(encoded.features, means, atol=1e-5)
    assert encoded.n_cut == 1


@pytest.mark.parametrize("path", ["", "0_StaticEmbedding"])
def test_a_static_models_features_are_the_mean_of_its_tokens_vectors(library, tmp_path, path):
    from safetensors.numpy import save_file

    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
    (tmp_path / path).mkdir(exist_ok=True)
    save_file({"embedding.weight": vectors}, tmp_path / path / "model.safetensors")
    tokenizer_of(library).backend_tokenizer.save(str(tmp_path / path / "tokenizer.json"))
    kind = "sentence_transformers.models.StaticEmbedding"
    modules = [{"idx": 0, "name": "0", "path": path, "type": kind}]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    encoded = Encoder.named(str(tmp_path)).encode_texts(["lost card", "pin " * 600])
    expected = [vectors[[5, 7]].mean(axis=0), vectors[8]]
    np.testing.assert_allclose(encoded.features, expected, atol=1e-4)
    assert encoded.n_cut == 0


def test_a_long_text_is_read_in_pieces_that_the_tokenizer_takes_whole(library, tmp_path):
    model = saved(tmp_path, library.BertModel(library.BertConfig(**TEXT)), tokenizer_of(library))
    halves = ["lost lost lost lost lost", "card card card card card"]
    mean = model.encode_texts(halves).features.mean(axis=0)
    whole = replace(model, options=TextOptions(long_texts="mean")).encode_texts([" ".join(halves)])
    found = whole.features[0]
    np.testing.assert_allclose(
        found / np.linalg.norm(found), mean / np.linalg.norm(mean), atol=1e-5
    )


STAGES = {"hidden_sizes": [8, 8], "depths": [1, 1], "num_stages": 2, "embedding_size": 8}
WINDOWS = {"image_size": 16, "embed_dim": 8, "depths": [1], "num_heads": [2], "window_size": 2}
OWN_SIZES = {
    **dict.fromkeys(("convnext", "convnextv2", "resnet"), STAGES),
    **dict.fromkeys(("swin", "swinv2"), WINDOWS),
    "bit": STAGES | {"num_groups": 1},
    "regnet": STAGES | {"groups_width": 4},
    "efficientnet": {"width_coefficient": 0.1, "hidden_dim": 128, "strides": [1] * 7},
    "mobilenet_v2": {"depth_multiplier": 0.1},
}


@pytest.mark.parametrize("kind", choice.PHOTO_TYPES)
def test_a_vision_models_features_are_its_pooled_output_or_class_token(library, tmp_path, kind):
    network = tiny(library, kind, OWN_SIZES.get(kind, VISION))
    features = encode_photos(saved(tmp_path, network, processor_of(library)), FILES).features

    def forward(**pixels):
        output = network(**pixels)
        return output.last_hidden_state[:, 0] if kind == "vit_msn" else output.pooler_output

    np.testing.assert_allclose(features, one_by_one(library, forward), atol=1e-5)
    assert features.shape[1] >= 8


def test_a_classifiers_head_is_left_off(library, tmp_path):
    settings = library.ResNetConfig(embedding_size=4, hidden_sizes=[4, 8], depths=[1, 1])
    network = library.ResNetForImageClassification(settings).eval()
    features = encode_photos(saved(tmp_path, network, processor_of(library)), FILES).features
    expected = one_by_one(library, lambda **pixels: network.resnet(**pixels).pooler_output)
    np.testing.assert_allclose(features, expected, atol=1e-5)


def test_a_pooler_that_was_never_trained_is_not_used(library, tmp_path):
    network = library.ViTForImageClassification(library.ViTConfig(**VISION)).eval()
    features = encode_photos(saved(tmp_path, network, processor_of(library)), FILES).features
    expected = one_by_one(library, lambda **pixels: network.vit(**pixels).last_hidden_state[:, 0])
    np.testing.assert_allclose(features, expected, atol=1e-5)


@pytest.mark.parametrize("kind", choice.PHOTO_AND_TEXT_TYPES)
def test_photos_and_texts_meet_in_an_image_text_models_own_space(library, tmp_path, kind):
    words = TEXT | {"bos_token_id": 2, "eos_token_id": 3, "pad_token_id": 0}
    network = tiny(library, kind, {"text_config": words, "vision_config": VISION})
    tokenizer, processor = tokenizer_of(library), processor_of(library)
    if kind == "siglip2":
        tokens = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "m", "c", "p", "▁"]
        tokenizer = library.Siglip2Tokenizer({token: n for n, token in enumerate(tokens)}, [])
        processor = library.Siglip2ImageProcessorPil(patch_size=8, max_num_patches=4)
    model, texts = saved(tmp_path, network, processor, tokenizer), ["my card", "pin"]
    tokens = tokenizer(texts, padding="max_length", max_length=8, return_tensors="pt")
    pixels = processor(PICTURES, return_tensors="pt", input_data_format="channels_last")
    output = network(**tokens, **pixels)
    photos, words = encode_photos(model, FILES).features, model.encode_texts(texts).features
    np.testing.assert_allclose(photos, output.image_embeds.detach(), atol=1e-5)
    np.testing.assert_allclose(words, output.text_embeds.detach(), atol=1e-5)


def test_photos_go_from_names_to_answers(library, tmp_path, bzsl):
    """A small CLIP is trained on the spot to match three colours with their names."""
    import torch

    colours = ["red", "green", "blue"]
    vocabulary = {word: n for n, word in enumerate([*WORDS[:5], *colours, "a"])}
    tokenizer, processor = library.BertTokenizer(vocab=vocabulary), processor_of(library)
    words = TEXT | {"bos_token_id": 2, "eos_token_id": 3, "pad_token_id": 0}
    network = tiny(library, "clip", {"text_config": words, "vision_config": VISION})
    captions = [f"a photo of a {name}." for name in colours]
    batch = tokenizer(captions, padding="max_length", max_length=8, truncation=True)
    batch = {key: torch.tensor(batch[key]) for key in ("input_ids", "attention_mask")}
    batch |= processor([Image.new("RGB", (9, 9), COLOURS[c]) for c in colours], return_tensors="pt")
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(60):
        optimizer.zero_grad()
        network(**batch, return_loss=True).loss.backward()
        optimizer.step()
    saved(tmp_path / "clip", network, processor, tokenizer)
    photos, names = write_photos(tmp_path / "photos", 8, colours), tmp_path / "names.txt"
    names.write_text("Blue\nRed\nGreen\n")
    bzsl("start", names, photos, "--encoder", tmp_path / "clip", "--save", tmp_path / "m.npz")
    bzsl("predict", tmp_path / "m.npz", photos, "--output", tmp_path / "answers.csv")
    lines = (tmp_path / "answers.csv").read_text().splitlines()
    answers = [line.split(",")[:2] for line in lines if ".png" in line]
    assert len(answers) == 24
    assert all(photo.startswith(f"{answer.lower()}/") for photo, answer in answers)


def test_a_text_model_that_lacks_weights_or_its_tokenizer_is_refused(library, tmp_path):
    network = library.BertModel(library.BertConfig(**TEXT))
    with pytest.raises(InputError, match="has no tokenizer"):
        saved(tmp_path / "mute", network).encode_texts(["pin"])
    kept = {key: value for key, value in network.state_dict().items() if "encoder." not in key}
    network.save_pretrained(tmp_path / "partial", state_dict=kept)
    with pytest.raises(InputError, match=r"no weights for encoder\.layer"):
        saved(tmp_path / "partial", tokenizer_of(library)).encode_texts(["pin"])


def test_the_revision_stays_when_another_program_moves_the_hubs_main(tmp_path, monkeypatch):
    repository, old, new = tmp_path / "hub" / "models--a--b", "1" * 40, "2" * 40
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    (repository / "refs").mkdir(parents=True)
    for commit in (old, new):
        model_folder(repository / "snapshots" / commit, "text")
        (repository / "refs" / "main").write_text(commit)
        assert Encoder.named("a/b", may_download=False).checkpoint.revision == old
    assert Encoder.named(f"a/b@{new}", may_download=False).checkpoint.revision == new
    assert is_downloaded("a/b")


@pytest.mark.parametrize("file", ["config.json", "modules.json"])
def test_a_models_own_code_is_never_run(library, tmp_path, file):
    saved(tmp_path, library.BertModel(library.BertConfig(**TEXT)), tokenizer_of(library))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: pass")
    classes = {"AutoConfig": "own.Own", "AutoModel": "own.Own"}
    contents = {
        "config.json": {"model_type": "own", "auto_map": classes},
        "modules.json": [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}],
    }
    (tmp_path / file).write_text(json.dumps(contents[file]))
    with pytest.raises(InputError, match="code of its own"):
        Encoder.named(str(tmp_path)).encode_texts(["pin"])
    assert not (tmp_path / "ran").exists()


def run_python(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_an_unreachable_hub_gets_a_clear_message(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        program = "from bzsl_core.encoders import Encoder; Encoder.named('someone/model')"
        result = run_python(program, HF_ENDPOINT=hub, HF_HOME=str(tmp_path), NO_PROXY="127.0.0.1")
    assert f"InputError: Could not download the encoder someone/model from {hub}" in result.stderr


def test_cached_features_are_read_without_importing_pytorch(library, tmp_path):
    network = library.BertModel(library.BertConfig(**TEXT))
    saved(tmp_path / "model", network, tokenizer_of(library)).encode_texts(["pin"])
    result = run_python(
        "import sys, bzsl_app.cli; from bzsl_core.encoders import Encoder;"
        f"print(Encoder.named({str(tmp_path / 'model')!r}).encode_texts(['pin']).features.shape,"
        "'torch' in sys.modules)"
    )
    assert result.stdout.strip() == "(1, 8) False", result.stderr
