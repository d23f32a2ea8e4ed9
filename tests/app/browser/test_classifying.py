"""The Classify page, and what-if edits, in a browser."""

import pandas as pd
import pytest

from bzsl_core import load_dataset, load_model
from tests.stand_in import write_colours, write_photos, write_table

pytestmark = pytest.mark.browser

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUESTIONS = {
    "lost card": "I have lost my card",
    "stolen phone": "someone stole my phone",
    "cash machine": "the cash machine gave me no money",
    "exchange rate": "what is the exchange rate",
    "close account": "please close my account",
}
ENDINGS = ("", " today", ", can you help", " again", " this morning", ", thanks", " abroad", " now")
PILE = ["my card has gone missing", "I forgot my password", "will it rain tomorrow", "euro rate?"]


def test_from_texts_and_names_to_corrected_answers_across_a_restart(own_server, tmp_path, bzsl):
    pytest.importorskip("sentence_transformers")
    rows = [[name, text + ending] for name, text in QUESTIONS.items() for ending in ENDINGS]
    write_table(tmp_path / "bank" / "samples.csv", [["class", "text"], *rows])
    names = [[name] for name in (*QUESTIONS, "forgotten password")]
    write_table(tmp_path / "bank" / "attributes.csv", [["class"], *names])
    lines = [[f"q{n}", text, "by mail"] for n, text in enumerate(PILE)]
    pile = write_table(tmp_path / "new.csv", [["id", "text", "channel"], *lines])
    server = own_server(tmp_path / "bank", "--encoder", ENCODER)
    settings = "covariance_type=tied&prototype_weight=1&shared_weight=1&feature_transform=l2"
    tall = {"width": 1280, "height": 1500}
    visitor = server.visit(f"classify?{settings}", viewport=tall).upload(pile)
    visitor.page.get_by_text("4 examples, ").wait_for()

    visitor.click("Add a class", "tab")
    visitor.page.get_by_label("Name of the new class").fill("weather")
    visitor.page.get_by_label("Descriptions, one a line (optional)").fill(
        "rain, sun and the forecast"
    )
    visitor.click("Add the class").page.get_by_text("Corrections: 1").wait_for()
    visitor.reload().click("Answers", "tab")
    visitor.choose("Explain one answer", visitor.options("Explain one answer")[4])
    visitor.choose("Its right class", "cash machine").click("Label it")
    visitor.page.get_by_text("Corrections: 2").wait_for()
    server.restart()
    visitor.reload().page.get_by_text("Corrections: 2").wait_for()

    answers = pd.read_csv(visitor.download("Answers"), index_col="id")
    assert answers["class_1"].tolist()[:3] == ["lost card", "forgotten password", "weather"]
    assert answers.loc["q3", ["answer", "labelled", "channel"]].tolist() == [
        "cash machine", True, "by mail",
    ]  # fmt: skip
    model = visitor.download("Download this model")
    assert "weather" in load_model(model).classes_
    bzsl("predict", model, pile, "--details", "--keep-columns", "--output", tmp_path / "out.csv")
    by_command = pd.read_csv(tmp_path / "out.csv", index_col="id")
    pd.testing.assert_frame_equal(by_command, answers, atol=1e-5)

    visitor.type("Sentence", "is it going to be sunny").page.get_by_text(
        "weather ("
    ).first.wait_for()
    visitor.click("Undo").page.get_by_text("Corrections: 1").wait_for()
    visitor.click("Undo").page.get_by_text("Corrections:").wait_for(state="detached")
    assert "weather" not in load_model(visitor.download("Download this model")).classes_


def test_a_double_click_in_the_queue_labels_once_and_one_label_is_removed(visit, tmp_path):
    rows = pd.DataFrame(load_dataset("digits").X_test[::9]).rename(columns="f{}".format)
    rows.set_axis(load_dataset("digits").feature_names or rows.columns, axis=1).to_csv(
        tmp_path / "rows.csv", index=False
    )
    tall = {"width": 1280, "height": 1500}
    visitor = visit("classify?data=digits&classify=queue", viewport=tall)
    button = visitor.upload(tmp_path / "rows.csv").page.get_by_role("button", name="Label it").first
    box = button.bounding_box()
    button.dblclick()
    visitor.settle().page.mouse.click(box["x"] + 10, box["y"] + 10)
    visitor.settle().page.get_by_text("Corrections: 1").wait_for()
    visitor.choose("Its right class", "none of these").click("Label it").click("Remove one")
    visitor.choose("Correction to remove", visitor.options("Correction to remove")[1])
    visitor.click("Remove it").page.get_by_text("Corrections: 1").wait_for()
    visitor.click("Redo").page.get_by_role("button", name="Undo").dblclick()
    visitor.settle().page.get_by_text("Corrections: 1").wait_for()
    history = load_model(visitor.download("Download this model")).history
    assert len(history) == 1


def test_photos_that_share_a_name_are_all_classified(own_server, tmp_path):
    pytest.importorskip("transformers")
    photos = write_photos(tmp_path / "photos", each=4)
    write_colours(photos)
    server = own_server(photos, "--encoder", "facebook/dinov2-small")
    visitor = server.visit("classify?gallery=1").upload(*sorted(photos.glob("*/0.png")))
    visitor.page.get_by_text("6 examples, ").wait_for()
    assert visitor.page.locator(".bzsl-gallery img").count() == 6
    assert pd.read_csv(visitor.download("Answers"))["id"].tolist()[:2] == ["0.png", "0 (2).png"]
    assert str(server.kept) not in visitor.click("Label examples", "tab").text
