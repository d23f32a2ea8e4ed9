import io
import shutil

import numpy as np
import pandas as pd
import pytest

from bzsl_core import Dataset, Explorer, InputError, Params, load_dataset, load_model
from tests.samples import toy
from tests.stand_in import use_stand_in, write_colours, write_photos, write_table, write_texts

TOY = toy(sizes=(30,) * 6)
NAMES = list("abcde")
ROWS = pd.DataFrame(TOY.X_test, columns=NAMES)
DATA = Dataset.from_arrays(
    pd.DataFrame(TOY.X_train, columns=NAMES), TOY.y_train, ROWS, TOY.y_test, TOY.attributes
)
TIED = Params(covariance_type="tied", prototype_weight=1, feature_transform="l2")
TOP_1 = ["class_1", "probability_1", "group_1", "far_from_all"]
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
    monkeypatch.setattr("bzsl_core.io.piles._ROWS_AT_ONCE", 7)
    flags = ["--transductive", "--error-rate", 0.3, "--unseen-share", 0.3, "--counts", "counts.csv"]
    bzsl("predict", "model.npz", "rows.csv", *flags, "--output", "out.csv")
    answers = of_numbers.expect(0.3).adapt(ROWS).classify(ROWS, error_rate=0.3)
    written = table((folder / "out.csv").read_text())
    assert_same(written, answers)
    assert "Transductive" in written["provenance"][0]
    assert f"Accepted {np.sum(written['decision'] == 'accept')}," in bzsl.err
    assert list(pd.read_csv("counts.csv")["answers"]) == list(answers.counts.answers)


def test_the_users_columns_are_kept_as_text_and_never_clash(bzsl, of_numbers):
    command = ["predict", "model.npz", "rows.csv", "--top-k", 1, "--no-provenance"]
    written = table(bzsl(*command, "--keep-columns"))
    assert list(written) == ["id", "answer (2)", "site", *TOP_1]
    assert list(written.iloc[1][:3]) == ["r1", "'=1+1", "x"]
    assert list(table(bzsl(*command, "--keep", "site"))) == ["id", "site", *TOP_1]
    assert "Did you mean 'site'" in bzsl.error(*command, "--keep", "sites")


def test_a_late_fault_leaves_the_earlier_output(bzsl, of_numbers, monkeypatch, folder):
    monkeypatch.setattr("bzsl_core.io.piles._ROWS_AT_ONCE", 7)
    monkeypatch.setattr("bzsl_core.io.new_rows._ROWS_AT_ONCE", 7)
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
    model = load_model("model.npz").add_class("lost card")
    np.testing.assert_allclose(model.attributes_.iloc[-1], model.attributes_.loc["lost_card"])
    model.undo().add_class("wallet", description="lost wallet please")
    assert (
        model.label(SENTENCES[3:], ["wallet"]).classify(SENTENCES).details["answer"][3] == "wallet"
    )


@pytest.mark.slow
def test_photos_get_the_same_answers_everywhere(bzsl, of_photos, folder, monkeypatch):
    monkeypatch.setattr("bzsl_core.io.piles._PHOTOS_AT_ONCE", 5)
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
    assert "wallet" in own.add_class("wallet", confined=True).classes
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
