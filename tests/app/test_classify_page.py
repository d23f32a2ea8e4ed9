"""The Classify page's state and controls, without a browser."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.state.classify import TYPED_NAMES, ClassifyState, start_from_names
from bzsl_app.state.session import Session
from bzsl_app.state.view import View
from bzsl_core import InputError
from bzsl_core.encoders.choice import PHOTO_AND_TEXT_MODEL, SENTENCE_MODEL
from bzsl_core.io import Request
from bzsl_core.support import no_progress
from tests.app.pages import visit
from tests.samples import as_tables, toy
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


def made(state):
    return list(state.corrections.all().values())


def label_sample(state, count):
    sample = state.sample(state.fitted(), state.pile())
    for n in range(count):
        sample.label(n, TRUTH[sample.drawn.examples.text(n)])
    return sample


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
    assert not np.allclose(later.read(["lost wallet"]).features, made(state)[0]["features"])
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
    assert problems == []


def test_a_second_click_repeats_nothing_and_an_undone_label_can_be_redone(host):
    state = state_of(host)
    pile = state.read(["lost wallet", "new purse"])
    for position in (0, 0, 1):
        state.label(pile, position, "new_pin")
    state.add_class("wallet", None, ""), state.add_class("wallet", None, "")
    everything = made(state)
    assert len(everything) == 3
    first, second = visit(host, "classify"), visit(host, "classify")
    for tab in (first, second):  # The second still shows the class as the last correction.
        buttons(tab, "Undo")[0].click().run()
    assert made(state) == everything[:2]
    buttons(first, "Redo")[0].click().run()
    assert made(state) == everything


def test_the_latest_of_an_examples_labels_counts_and_undo_brings_back_the_one_before(host):
    state = state_of(host)
    pile = state.read(["lost wallet"])
    for name in ("new_pin", "lost_card", "new_pin"):
        state.label(pile, 0, name)
    assert state.corrected(None)[0].classify(pile).details["answer"][0] == "new_pin"
    state.corrections.remove(list(state.corrections.all())[-1])
    assert state.corrected(None)[0].classify(pile).details["answer"][0] == "lost_card"


def test_labels_of_rows_follow_their_columns_names():
    session, (samples, attributes) = Session(Host(Request(("digits",)), True)), as_tables(toy())
    pile = {"pile.csv": samples.tail(20).filter(like="f").to_csv(index=False).encode()}
    names, scores = [], []
    for table in (samples, samples.iloc[:, ::-1]):
        files = {"samples.csv": table, "attributes.csv": attributes}
        files = {name: each.to_csv(index=False).encode() for name, each in files.items()}
        names.append(session.sources.add_files(files))
        session.open_data(names[-1])
        state = ClassifyState(View.of(session), "sliders")
        if scores:
            session.sources.hand_over(*names)
        else:
            state.take_pile(pile, no_progress)
            state.label(state.pile(), 19, "kind i")
            state.sample(state.fitted(), state.pile()).label(0, "kind a")
        model = state.corrected(None)[0]
        scores.append(model.log_likelihood(state.pile()))
        assert list(np.flatnonzero(model.classify(state.pile()).details["labelled"])) == [19]
        assert state.sample(state.fitted(), state.pile()).next_position() == 1
    np.testing.assert_allclose(*scores)


def test_a_samples_labels_outlast_an_older_tab_and_a_changed_pile(host):
    state = state_of(host)
    state.take_pile(PILE, no_progress)
    older = visit(host, "classify", classify="guarantee")
    sample = label_sample(state, 60)
    older.selectbox(f"sample-{sample.drawn.keys[0]}").select("new_pin").run()
    assert len(sample.labels()) == 60
    state.ask_for_guarantee(state.fitted(), 0.5, in_file=False)
    state.saved.put_files("pile", {"pile.csv": PILE["pile.csv"] + b"\nsomething new"})
    sample = state.sample(state.fitted(), state.pile())
    if sample.next_position() < 60:
        sample.label(sample.next_position(), "none of these")
    assert len(sample.that_count()) >= 60
    assert state.guaranteed(state.fitted())[1].n_labels == 60


def test_a_list_of_names_is_a_set_of_its_own(host):
    state = state_of(host)
    state.take_pile({"mine.csv": b"text\nlost card now\n"}, no_progress)
    start_from_names(state.view.session, {"names.txt": "\n".join(TOPICS).encode()}, PILE)
    names = ClassifyState(state.view, "names")
    names.label(names.pile(), 0, "new_pin")
    first = names.saved
    names.take_names({TYPED_NAMES: b"label\n24 hour support\nnew_pin"})
    assert list(names.fitted().classes_) == ["24 hour support", "label", "new_pin"]
    assert (made(names), len(names.pile()), len(state.pile())) == ([], len(TRUTH), 1)
    assert len(first.facts("corrections").all()) == 1
    with pytest.raises(InputError, match="none of these"):
        names.take_names({TYPED_NAMES: b"a\nnone of these"})


def test_a_question_about_the_names_is_asked_on_the_page(host):
    session = Session(host)
    start_from_names(session, {"names.txt": b"label\nlost card\nnew pin"}, PILE)
    app = visit(host, "classify", model_from="names", names=session.link["names"])
    assert app.error
    [box] = [each for each in app.selectbox if "first row" in each.label]
    assert not box.select("values").run().error
    assert "label" in app.multiselect[0].options


def test_photos_start_from_names_with_the_encoder_that_is_chosen(host, stand_in, tmp_path):
    photos = write_photos(tmp_path / "photos", each=5, classes=("red", "blue")).glob("*/*.png")
    pile, session = {f"{n}.png": path.read_bytes() for n, path in enumerate(photos)}, Session(host)
    start_from_names(session, {TYPED_NAMES: b"red\nblue"}, pile)
    app = visit(host, "classify", model_from="names", names=session.link["names"])
    assert not app.error
    app.selectbox("encoder").select(SENTENCE_MODEL).run()
    assert "does not read photos" in app.error[0].value
    assert not app.selectbox("encoder").select(PHOTO_AND_TEXT_MODEL).run().error


def test_released_corrections_sample_and_guarantee_open(kept_dir, stand_in):
    released = Path(__file__).parents[1] / "released"
    with zipfile.ZipFile(released / "kept_work_v1.zip") as archive:
        archive.extractall(kept_dir)
    records = [json.loads(path.read_text()) for path in kept_dir.glob("v1/own/*/*.json")]
    then = {record["name"].split(" of 2")[0]: record.get("value") for record in records}
    about = json.loads((released / "kept_work_v1.json").read_text())
    session = Session(Host(Request(("animals",)), True), about["visitor"])
    assert made(ClassifyState(View.of(session), "names")) == then["corrections of names"]
    session.open_data(about["upload"]["name"])
    state = ClassifyState(View.of(session), "sliders")
    model, problems = state.corrected(None)
    assert (len(model.history), problems) == (len(then["corrections"]), [])
    sample, order = state.sample(model, state.pile()), np.random.default_rng(0)
    keys = state.pile().keys[order.permutation(len(state.pile()))]
    assert [sample.facts.get(str(key))["label"] for key in keys[:30]] == then["sample"]
    assert state.guaranteed(model)[1].n_labels == len(sample.that_count()) > 25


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
    labels = [correction["label"] for correction in made(state_of(host))]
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
    drawn = label_sample(state, 59).drawn
    link = {"model_from": "names", "names": state.view.session.link["names"]}
    app = visit(host, "classify", classify="guarantee", guarantee_rate="0.2", **link)
    app.selectbox(f"sample-{drawn.keys[59]}").select(TRUTH[drawn.examples.text(59)]).run()
    buttons(app, "Guarantee it")[0].click().run()
    assert "guaranteed with 90% confidence, by 60 labels" in app.success[0].value.replace("\\", "")
    assert "20% errors, guaranteed" in app.selectbox("link-error_rate").options
    state.label(state.pile(), 0, "none of these")
    assert "has ended" in app.run().warning[0].value
    assert not app.success
    assert buttons(app, "Undo")[0].click().run().success


def test_a_labelled_file_is_checked_and_no_rate_is_offered_without_a_guarantee(host):
    state = state_of(host)
    state.take_pile(PILE, no_progress)
    lines = ["text,class", *map(",".join, TRUTH.items()), "some other thing,otter"]
    state.take_labelled("labelled", {"old.csv": "\n".join(lines).encode()}, no_progress)
    app = visit(host, "classify", classify="check")
    expected = state.fitted().check(list(TRUTH), list(TRUTH.values())).result
    assert app.metric[2].value == f"{expected.harmonic:.1f}"
    assert "'otter' (1)" in texts(app)
    app = visit(host, "classify", error_rate="0.3", only='["new_pin", "lost_pin"]')
    assert "Error rate" not in [each.label for each in app.selectbox]
    assert set(app.dataframe[0].value["Best class"]) == {"new_pin", "lost_pin"}
