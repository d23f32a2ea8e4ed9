"""The Classify page's state and controls, without a browser."""

import numpy as np
import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.state.classify import ClassifyState
from bzsl_app.state.session import Session
from bzsl_app.state.view import View
from bzsl_core import InputError
from bzsl_core.encoders.choice import PHOTO_AND_TEXT_MODEL
from bzsl_core.io import Request
from bzsl_core.support import no_progress
from tests.app.pages import visit
from tests.stand_in import (
    TOPICS,
    use_stand_in,
    word_vector,
    write_colours,
    write_photos,
    write_texts,
)

TRUTH = {f"{topic.replace('_', ' ')} " * 2 + f"n{n}": topic for topic in TOPICS for n in range(12)}
PILE = {"pile.csv": "\n".join(["text", *TRUTH]).encode()}


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def host(stand_in, tmp_path):
    return Host(Request.of([write_texts(tmp_path / "texts")], unseen=["new_pin"]), True)


@pytest.fixture
def of_photos(stand_in, tmp_path):
    write_colours(write_photos(tmp_path / "photos"))
    return Host(Request.of([tmp_path / "photos"]), True)


def state_of(host, source="sliders", **options):
    session = Session(host)
    if options:
        session.change_data(**options)
    return ClassifyState(View.of(session), source)


def photo(folder, colour):
    return {"0.png": (folder / "photos" / colour / "0.png").read_bytes()}


def buttons(app, label):
    return [each for each in app.button if each.label == label]


def texts(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption]).replace("\\", "")


def test_a_labelled_text_is_encoded_again_under_another_encoder(host, monkeypatch):
    state = state_of(host)
    state.label(state.read(["lost wallet"]), 0, "new_pin")
    monkeypatch.setattr("tests.stand_in.word_vector", lambda word: word_vector(word)[::-1])
    later = state_of(host, encoder=PHOTO_AND_TEXT_MODEL)
    model, problems = later.corrected(None)
    assert not np.allclose(later.read(["lost wallet"]).features, state.corrections[0]["features"])
    assert (problems, model.classify(["lost wallet"]).details["labelled"][0]) == ([], True)


def test_a_labelled_photo_is_set_aside_under_another_encoder(of_photos, tmp_path):
    state = state_of(of_photos)
    state.take_pile(photo(tmp_path, "red"), no_progress)
    state.label(state.pile(), 0, "cyan")
    model, problems = state_of(of_photos, encoder=PHOTO_AND_TEXT_MODEL).corrected(None)
    assert model.history == []
    assert "another encoder" in problems[0]


def test_a_label_that_was_kept_without_its_encoder_still_applies(host):
    state = state_of(host)
    features = state.read(["lost wallet"]).features[0].tolist()
    state.view.session.saved.put("corrections", [{"label": "new pin", "features": features}])
    model, problems = state.corrected(None)
    assert model.history == ["Labelled an example as new_pin."]
    assert "without the name of their encoder" in problems[0]


def test_a_repeated_label_or_removal_counts_once_and_later_corrections_stay(host):
    state = state_of(host)
    pile = state.read(["lost wallet", "new purse"])
    for position in (0, 0, 1):
        state.label(pile, position, "new_pin")
    first, second = state.corrections
    state.remove(0, first), state.remove(0, first)
    assert state.corrections == [second]


def test_photos_add_up(of_photos, tmp_path):
    state = state_of(of_photos)
    for colour in ("red", "red", "blue"):
        state.take_pile(photo(tmp_path, colour), no_progress)
    assert list(state.pile().ids) == ["0.png", "0 (2).png"]


def test_a_second_table_replaces_the_first_only_when_asked(host):
    state = state_of(host)
    state.take_pile(PILE, no_progress)
    with pytest.raises(InputError):
        state.take_pile({"bad.csv": b"a,b\n1,2\n"}, no_progress)
    state.take_pile({"pile.csv": b"text\nlost card now\n"}, no_progress)
    assert len(state.pile()) == len(TRUTH)
    app = visit(host, "classify")
    buttons(app, "Replace them")[0].click().run()
    assert (len(state.pile()), state.files("next pile")) == (1, ())


def test_each_typed_sentence_is_offered_its_own_best_class(host):
    app, model = visit(host, "classify"), state_of(host).fitted()
    sentences = ["lost card", "transfer fee"]
    for sentence in sentences:
        app.text_input("sentence").set_value(sentence).run()
        buttons(app, "Label it")[0].click().run()
    labels = [correction["label"] for correction in state_of(host).corrections]
    assert labels == list(model.predict(sentences)) == ["lost_card", "transfer_fee"]


def test_the_queue_holds_still_under_a_label_and_never_offers_a_skipped_example(host):
    state_of(host).take_pile(PILE, no_progress)
    app = visit(host, "classify", classify="queue")
    first, second, *rest = (button.key for button in buttons(app, "Skip"))
    buttons(app, "Label it")[0].click().run()
    app.button(second).click().run()
    assert [button.key for button in buttons(app, "Skip")] == rest
    buttons(app, "Next examples")[0].click().run()
    offered = {button.key for button in buttons(app, "Skip")}
    assert (len(offered), offered & {first, second}) == (5, set())


def test_a_guarantee_from_labels_on_the_page_ends_with_an_edit_and_returns_on_undo(host):
    state = state_of(host, "names")
    state.take_names({"names.txt": "\n".join(TOPICS).encode()})
    state.take_pile(PILE, no_progress)
    sample = [TRUTH[text] for text in state.pile().sample(60).to_label()["text"]]
    for number, label in enumerate(sample[:-1]):
        state.label_sample(number, label)
    app = visit(host, "classify", model_from="names", classify="guarantee", guarantee_rate="0.2")
    app.selectbox("sample-59").select(sample[-1]).run()
    buttons(app, "Guarantee it")[0].click().run()
    assert "guaranteed with 90% confidence, by 60 labels" in app.success[0].value.replace("\\", "")
    assert "20% errors, guaranteed" in app.selectbox("link-error_rate").options
    state.label(state.pile(), 0, "none of these")
    assert "has ended" in app.run().warning[0].value
    assert not app.success
    assert buttons(app, "Undo")[0].click().run().success


def test_a_labelled_file_is_checked_and_an_estimate_is_called_one(host):
    state = state_of(host)
    state.take_pile(PILE, no_progress)
    lines = ["text,class", *map(",".join, TRUTH.items()), "some other thing,otter"]
    state.take_labelled("labelled", {"old.csv": "\n".join(lines).encode()}, no_progress)
    app = visit(host, "classify", classify="check")
    expected = state.fitted().check(list(TRUTH), list(TRUTH.values())).result
    assert app.metric[2].value == f"{expected.harmonic:.1f}"
    assert "'otter' (1)" in texts(app)
    app = visit(host, "classify", error_rate="0.3", only='["new_pin", "lost_pin"]')
    assert "30% is estimated on validation" in texts(app)
    assert set(app.dataframe[0].value["Best class"]) == {"new_pin", "lost_pin"}
