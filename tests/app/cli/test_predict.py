import io
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bzsl_core import (
    BZSLClassifier,
    Dataset,
    Explorer,
    InputError,
    Params,
    load_dataset,
    load_model,
)
from tests.samples import toy
from tests.stand_in import (
    COLOURS,
    TOPICS,
    use_stand_in,
    write_colours,
    write_photos,
    write_table,
    write_texts,
)

TOY = toy(sizes=(30,) * 6)
NAMES = list("abcde")
ROWS = pd.DataFrame(TOY.X_test, columns=NAMES)
DATA = Dataset.from_arrays(
    pd.DataFrame(TOY.X_train, columns=NAMES), TOY.y_train, ROWS, TOY.y_test, TOY.attributes
)
TIED = Params(covariance_type="tied", prototype_weight=1, feature_transform="l2")
TOP_1 = ["class_1", "probability_1", "group_1", "none_of_these"]
SENTENCES = ["lost card, please", "new pin now", "transfer fee please", "lost wallet please"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def saved(data):
    model = Explorer(data).fit(TIED)
    model.save("model.npz")
    return model


@pytest.fixture
def of_numbers():
    ROWS.assign(id=[f"r{n}" for n in ROWS.index], answer="=1+1", site="x").to_csv(
        "rows.csv", index=False
    )
    return saved(DATA)


@pytest.fixture
def of_texts(folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    return saved(load_dataset(write_texts(folder / "texts"), unseen=["new_pin"]))


@pytest.fixture
def of_photos(folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    write_colours(write_photos(folder / "photos"))
    write_photos(folder / "pile", each=2, seed=1)
    return saved(load_dataset(folder / "photos"))


def table(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def assert_same(written, answers):
    expected = answers.to_frame().reset_index(drop=True)
    pd.testing.assert_frame_equal(written[list(expected)], expected, check_dtype=False)


def test_the_default_columns_are_the_top_classes_and_the_provenance(bzsl, of_numbers):
    written = table(bzsl("predict", "model.npz", "rows.csv", "--top-k", 1))
    assert list(written) == ["id", *TOP_1, "provenance"]
    assert list(written["class_1"]) == list(of_numbers.predict(ROWS))
    assert set(written["provenance"]) == {of_numbers.provenance}


def test_batches_give_the_answers_of_the_whole_pile(bzsl, of_numbers, monkeypatch, folder):
    monkeypatch.setattr("bzsl_core.prediction.reading._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("bzsl_core.prediction.predictor._TOLERATED_HARM", 100)
    flags = ["--transductive", "--details", "--unseen-share", 0.3, "--counts", "counts.csv"]
    bzsl("predict", "model.npz", "rows.csv", *flags, "--output", "out.csv")
    answers = of_numbers.expect(0.3).adapt(ROWS).classify(ROWS)
    written = table((folder / "out.csv").read_text())
    assert_same(written, answers)
    assert "Transductive" in written["provenance"][0]
    assert f"{len(ROWS)} examples, {written['none_of_these'].sum()} " in bzsl.err
    assert list(pd.read_csv("counts.csv")["answers"]) == list(answers.counts.answers)


def test_the_users_columns_are_kept_as_text_and_never_clash(bzsl, of_numbers):
    command = ["predict", "model.npz", "rows.csv", "--top-k", 1, "--no-provenance"]
    written = table(bzsl(*command, "--keep-columns"))
    assert list(written) == ["id", "answer (2)", "site", *TOP_1]
    assert list(written.iloc[1][:3]) == ["r1", "'=1+1", "x"]
    assert list(table(bzsl(*command, "--keep", "site"))) == ["id", "site", *TOP_1]
    assert "Did you mean 'site'" in bzsl.error(*command, "--keep", "sites")


def test_a_late_fault_leaves_the_earlier_output(bzsl, of_numbers, monkeypatch, folder):
    monkeypatch.setattr("bzsl_core.prediction.reading._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("bzsl_core.io.builders.new_rows._ROWS_AT_ONCE", 7)
    np.save("rows.npy", np.vstack([TOY.X_test, np.full(5, np.nan)]))
    (folder / "out.csv").write_text("earlier")
    assert "row 73" in bzsl.error("predict", "model.npz", "rows.npy", "--output", "out.csv")
    assert (folder / "out.csv").read_text() == "earlier"


def test_texts_get_the_same_answers_everywhere(bzsl, of_texts, folder):
    rows = [[f"t{n}", text, "web"] for n, text in enumerate(SENTENCES)]
    write_table(folder / "new.csv", [["id", "text", "via"], ["blank", "", "web"], *rows])
    written = table(bzsl("predict", "model.npz", "new.csv", "--details", "--keep-columns"))
    assert "blank (it is empty)" in bzsl.err
    assert written[["id", "text", "via"]].to_numpy().tolist() == rows
    for model in (of_texts, load_model("model.npz")):
        assert_same(written, model.classify(SENTENCES))
        assert_same(written, model.classify("new.csv"))
    assert list(of_texts.classify(pd.Series(["", *SENTENCES])).top.index) == [1, 2, 3, 4]
    with pytest.raises(InputError, match="or use classify"):
        of_texts.predict(["", *SENTENCES])


def test_a_first_sentence_is_never_taken_for_a_header(bzsl, of_texts, folder):
    write_table(folder / "new.csv", [[text] for text in SENTENCES])
    assert "header row" in bzsl.error("predict", "model.npz", "new.csv")
    write_table(folder / "two.csv", [["title", "remark"], *(["a b", text] for text in SENTENCES)])
    written = table(bzsl("predict", "model.npz", "two.csv", "--text-column", "remark"))
    assert list(written["class_1"]) == list(of_texts.predict(SENTENCES))


def test_a_model_of_texts_still_takes_their_features(bzsl, of_texts):
    pd.DataFrame(of_texts.read(SENTENCES).features).add_prefix("x").to_csv("new.csv", index=False)
    written = table(bzsl("predict", "model.npz", "new.csv"))
    assert list(written["class_1"]) == list(of_texts.predict(SENTENCES))


def test_a_class_added_by_name_is_encoded_as_the_others_were(of_texts):
    model = load_model("model.npz").add_class("card lost")
    np.testing.assert_allclose(*model.attributes_.loc[["card lost", "lost_card"]].to_numpy())
    with pytest.raises(InputError, match="already a class 'lost_card'"):
        model.add_class("Lost card")
    model.undo().add_class("wallet", description="lost wallet please")
    assert (
        model.label(SENTENCES[3:], ["wallet"]).classify(SENTENCES).details["answer"][3] == "wallet"
    )


@pytest.mark.slow
def test_photos_get_the_same_answers_everywhere(bzsl, of_photos, folder, monkeypatch):
    monkeypatch.setattr("bzsl_core.prediction.reading._PHOTOS_AT_ONCE", 5)
    paths = sorted((folder / "pile").glob("*/*.png"))
    names = [path.relative_to(folder / "pile").as_posix() for path in paths]
    (folder / "pile" / "broken.png").write_text("not a photo")
    write_table(folder / "pile" / "list.csv", [["photo"], *([name] for name in names)])
    shutil.make_archive("pile", "zip", folder / "pile")
    for source in ("pile/list.csv", "pile.zip", "pile"):
        written = table(bzsl("predict", "model.npz", source, "--details"))
        assert_same(written, of_photos.classify(paths))
    assert list(written["id"]) == names
    assert "broken.png" in bzsl.err
    assert "is an input" in bzsl.error("predict", "model.npz", "pile", "--output", paths[0])
    with pytest.raises(InputError, match="an upload cannot reach"):
        of_photos.read("pile/list.csv", confined=True)
    with pytest.raises(InputError, match="cannot read texts"):
        of_photos.read([str(paths[0])], confined=True)


def test_only_an_uploaded_model_is_kept_from_its_encoders_folder(folder, monkeypatch):
    encoder = str(use_stand_in(monkeypatch, folder).folders["text"])
    own = saved(load_dataset(write_texts(folder / "texts"), unseen=["new_pin"], encoder=encoder))
    assert len(own.read(SENTENCES, confined=True)) == len(SENTENCES)
    assert "wallet" in own.add_class("wallet", confined=True).classes_
    uploaded = load_model("model.npz")
    assert len(uploaded.read(SENTENCES)) == len(SENTENCES)
    with pytest.raises(InputError, match="encoder"):
        uploaded.read(SENTENCES, confined=True)
    with pytest.raises(InputError, match="encoder"):
        uploaded.add_class("wallet", confined=True)


def test_the_wrong_kind_of_example_is_named(bzsl, of_numbers, folder):
    write_photos(folder / "pile", each=1)
    assert "not trained on photos" in bzsl.error("predict", "model.npz", "pile")
    with pytest.raises(InputError, match="cannot read texts"):
        of_numbers.classify(SENTENCES)


def test_only_some_classes_by_flag_or_in_a_file(bzsl, of_numbers, folder):
    (folder / "some.txt").write_text("kind a\nkind h\n")
    expected = of_numbers.classify(ROWS, only=["kind a", "kind h"])
    for flags in (["kind a, kind h"], ["kind a", "--only", "kind h"], ["some.txt"]):
        written = table(bzsl("predict", "model.npz", "rows.csv", "--details", "--only", *flags))
        assert_same(written, expected)
    assert "no class 'otter'" in bzsl.error("predict", "model.npz", "rows.csv", "--only", "otter")


@pytest.mark.slow
def test_predicting_from_features_imports_no_heavy_library(of_numbers):
    code = (
        "import sys; from bzsl_app.cli import main; "
        "status = main(['predict', 'model.npz', 'rows.csv', '--output', 'out.csv']); "
        "print(status, *sys.modules)"
    )
    status, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"sklearn", "numba", "scipy.stats", "scipy.optimize"}
    heavy |= {"streamlit", "plotly", "matplotlib", "torch", "h5py", "openpyxl", "pooch"}
    assert (status, heavy & set(modules)) == ("0", set())


def test_check_on_the_test_rows_prints_the_json_of_tune(bzsl, folder):
    train = pd.DataFrame(TOY.X_train, columns=NAMES).assign(label=TOY.y_train, split="train")
    (folder / "data").mkdir()
    samples = pd.concat([train, ROWS.assign(label=TOY.y_test, split="test")])
    samples.to_csv("data/samples.csv", index=False)
    TOY.attributes.rename_axis("class").to_csv("data/attributes.csv")
    tuned = bzsl.json("tune", "data", "--covariance", "tied", "--save", "model.npz")
    checked = bzsl.json("check", "model.npz", "data/samples.csv")
    shared = list(bzsl.json("eval", "data"))
    assert checked["provenance"] == load_model("model.npz").provenance
    shared.remove("provenance")
    assert {key: checked[key] for key in shared} == {key: tuned[key] for key in shared}
    printed = bzsl("check", "model.npz", "data/samples.csv")
    for words in (f"{tuned['H']:.1f}", "precision", "Most confused"):
        assert words in printed


def test_only_answers_at_a_guaranteed_rate_say_guaranteed(bzsl, of_numbers, folder):
    predict = ["predict", "model.npz", "rows.csv"]
    assert "bzsl guarantee MODEL FILE --draw" in bzsl.error(*predict, "--error-rate", 0.8)
    of_numbers.guarantee(ROWS, TOY.y_test, 0.8)
    of_numbers.save("model.npz")
    for flags in ([], ["--only", "kind a, kind b"]):
        assert "guaranteed" not in bzsl(*predict, *flags) + bzsl.err
    assert "80% is guaranteed" in table(bzsl(*predict, "--error-rate", 0.8))["provenance"][0]
    ROWS.assign(label=TOY.y_test).to_csv("labelled.csv", index=False)
    assert "of 80% held for all" in bzsl("check", "model.npz", "labelled.csv", "--error-rate", 0.8)


def test_a_draw_holds_no_training_row_with_or_without_a_split(bzsl, of_numbers):
    train = pd.DataFrame(TOY.X_train, columns=NAMES).assign(split="train")
    samples = pd.concat([train, ROWS.assign(split="test")])
    for rows in (samples, samples[NAMES]):
        rows.to_csv("all.csv", index=False)
        drawn = table(bzsl("guarantee", "model.npz", "all.csv", "--draw", 300))
        assert sorted(drawn["a"]) == sorted(ROWS["a"])


def test_a_taught_text_is_known_again_through_a_spreadsheet_and_other_rounding(
    bzsl, of_texts, folder, monkeypatch
):
    texts = ["-lost card", "=new pin", "card fee", "+ transfer fee"]
    of_texts.label(texts[:3], "lost_card")
    rows = [[f"'{text}" if text[0] in "-=+" else text, "lost_card"] for text in texts]
    write_table(folder / "sample.csv", [["text", "class"], *rows])
    sample = of_texts.read("sample.csv", labelled=True)
    np.testing.assert_array_equal(sample.features, of_texts.read(texts).features)
    assert of_texts.guarantee(replace(sample, features=sample.features + 0.01)).n_labels == 1


def test_a_given_alpha_is_stored_or_refused(bzsl):
    assert "--with-correction" in bzsl.error("eval", "digits", "--alpha", 1, "--save", "m.npz")


def test_start_averages_descriptions_splits_names_and_says_what_it_read(bzsl, folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    rows = [["LostCard", "gone"], ["LostCard", "stolen"], ["NewPin", ""]]
    write_table(folder / "classes.csv", [["class", "description"], *rows])
    pile = [f"{words} n{n}" for words in ("lost card", "new pin") for n in range(6)]
    write_table(folder / "pile.csv", [["text"], *([text] for text in pile)])
    bzsl("start", "classes.csv", "pile.csv", "--save", "model.npz")
    assert "'LostCard', 'NewPin'" in bzsl.err
    model = load_model("model.npz").add_class("CardFee", description=["cost", "price"])
    for name, words in {"LostCard": ["gone", "stolen"], "CardFee": ["cost", "price"]}.items():
        singly = [BZSLClassifier.start({name: text, "z": ""}, pile).attributes_ for text in words]
        mean = sum(each.loc[name] for each in singly)
        np.testing.assert_allclose(model.attributes_.loc[name], mean / np.linalg.norm(mean))
    spaced = BZSLClassifier.start(["New Pin", "z"], pile).attributes_.loc["New Pin"]
    np.testing.assert_allclose(model.attributes_.loc["NewPin"], spaced)
    with pytest.raises(InputError, match="none of these"):
        BZSLClassifier.start(["a", "None of these"], pile)
    with pytest.raises(InputError, match="500,000"):
        BZSLClassifier.start(["a", "b"], ["text"] * 500_001, encoder="never/loaded")


def test_the_photos_bit_depth_is_kept_with_the_model(folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    paths = [folder / f"{n}.png" for n in range(12)]
    for n, path in enumerate(paths):
        levels = np.random.default_rng(n).integers(100, 200 + 350 * n, (4, 4))
        Image.fromarray(levels.astype(np.uint16)).save(path)
    started = BZSLClassifier.start(["dark", "bright"], paths)
    (folder / "model.npz").write_bytes(started.to_bytes())
    model = load_model("model.npz")
    assert model.encoder.bit_depth == 12
    assert model.read(paths[:1]).features.max() < 200 / 4096


@pytest.mark.slow
def test_photos_go_from_names_to_answers_through_an_image_text_model(bzsl, folder):
    colours = ("red", "green", "blue")
    encoder = trained_clip(folder / "clip", colours)
    write_photos(folder / "pile", each=6, classes=colours, seed=1)
    (folder / "names.txt").write_text("\n".join(colours))
    bzsl("start", "names.txt", "pile", "--encoder", encoder, "--save", "model.npz")
    answers = table(bzsl("predict", "model.npz", "pile"))
    assert list(answers["class_1"]) == [name.split("/")[0] for name in answers["id"]]


def trained_clip(folder, colours):
    """A tiny CLIP that has learned which colour each word names."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = {word: n for n, word in enumerate(["?", "a", "photo", "of", *colours, "."])}
    tokens = Tokenizer(models.WordLevel(words, unk_token="?"))
    tokens.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokens, pad_token="?", model_max_length=16
    )
    pictures = transformers.CLIPImageProcessor(size={"shortest_edge": 8}, crop_size=8)
    small = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    text = {"vocab_size": len(words), "max_position_embeddings": 16, "eos_token_id": words["."]}
    config = transformers.CLIPConfig(
        text_config=small | text | {"bos_token_id": 0, "pad_token_id": 0},
        vision_config=small | {"image_size": 8, "patch_size": 4},
        projection_dim=8,
    )
    torch.manual_seed(0)
    model = transformers.CLIPModel(config)
    batch = dict(tokenizer([f"a photo of a {name}." for name in colours], return_tensors="pt"))
    batch.pop("token_type_ids", None)
    batch |= pictures([Image.new("RGB", (8, 8), COLOURS[c]) for c in colours], return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(60):
        optimizer.zero_grad()
        model(**batch, return_loss=True).loss.backward()
        optimizer.step()
    for part in (model, tokenizer, pictures):
        part.save_pretrained(folder)
    return folder


def test_a_drawn_sample_of_features_is_read_back_and_too_few_labels_save_nothing(
    bzsl, of_numbers, folder
):
    draw = ["guarantee", "model.npz", "rows.csv", "--draw", 12, "--save", "sample.csv"]
    bzsl(*draw)
    assert "may hold your labels" in bzsl.error(*draw)
    sample = pd.read_csv("sample.csv")
    np.testing.assert_allclose(sample[NAMES], ROWS.loc[[int(row[1:]) for row in sample["id"]]])
    sample.assign(**{"class": of_numbers.predict(sample[NAMES])}).to_csv("sample.csv", index=False)
    command = ["guarantee", "model.npz", "sample.csv", "--error-rate", 0.05, "--save", "new.npz"]
    assert re.search(r"12 labels cannot .* about \d+ more", bzsl(*command, status=2))
    assert not (folder / "new.npz").exists()


def test_the_manual_goes_from_names_and_a_pile_to_a_guaranteed_rate(bzsl, folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    truth = {
        f"{topic.replace('_', ' ')} " * 2 + f"n{n}": topic for topic in TOPICS for n in range(90)
    }
    (folder / "names.txt").write_text("\n".join(TOPICS))
    write_table(folder / "pile.csv", [["text"], *([text] for text in truth)])
    write_table(folder / "labelled.csv", [["text", "class"], *list(truth.items())[::30]])
    page = (Path(__file__).parents[3] / "docs" / "from-names.md").read_text(encoding="utf-8")
    for line in re.findall(r"^bzsl (.*)", page, re.MULTILINE):
        bzsl(*shlex.split(line))
        if "--draw" in line:
            sample = pd.read_csv("sample.csv")
            sample.assign(**{"class": sample["text"].map(truth)}).to_csv("sample.csv", index=False)
    assert "10% is guaranteed with 90% confidence" in bzsl.err
    accepted = pd.read_csv("answers.csv").query("decision == 'accept'")
    assert len(accepted) > len(truth) / 2
    assert np.mean(accepted["answer"] != accepted["text"].map(truth)) <= 0.1

    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["model"].guaranteed.share == load_model("guaranteed.npz").guaranteed.share


def test_a_model_starts_from_photos_and_is_checked_on_folders(bzsl, folder, monkeypatch):
    use_stand_in(monkeypatch, folder)
    write_photos(folder / "pile", each=8, classes=("red", "green", "blue"))
    (folder / "names.txt").write_text("red\ngreen\nblue\n")
    bzsl("start", "names.txt", "pile", "--labels", "pile", "--save", "model.npz")
    write_photos(folder / "new", each=3, classes=("red", "green", "blue"), seed=1)
    assert bzsl.json("check", "model.npz", "new")["U"] == 100
    bzsl("guarantee", "model.npz", "new", "--draw", 5, "--save", "sample.csv")
    sample = pd.read_csv("sample.csv")
    sample.assign(**{"class": [Path(name).parent.name for name in sample["photo"]]}).to_csv(
        "sample.csv", index=False
    )
    assert bzsl.json("check", "model.npz", "sample.csv")["rows"] == 5
    assert list(BZSLClassifier.start(["red", "blue"], folder / "pile").classes_) == ["blue", "red"]
