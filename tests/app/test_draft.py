"""Files on their way to being opened: mending them, setting roles, and encoding. No browser."""

import shutil
from pathlib import Path

import pytest

from bzsl_app.hosting.host import Host
from bzsl_app.hosting.store import Quota
from bzsl_app.state.draft import without_part
from bzsl_app.state.link import unseen_names
from bzsl_app.state.session import Session
from bzsl_core import InputError
from bzsl_core.encoders import SUGGESTED
from bzsl_core.io import Request
from tests.samples import as_tables, toy, write_tables
from tests.stand_in import TOPICS, use_stand_in, write_photos, write_table, write_texts

SAMPLES, ATTRIBUTES = (table.to_csv(index=False).encode() for table in as_tables(toy()))


@pytest.fixture
def visitor(tmp_path):
    request = Request((write_tables(tmp_path / "toy", *as_tables(toy(seed=1))),))
    return Session(Host(request, is_local=False, quota=Quota(visitor_mb=1)), "a")


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


def roles_of(draft):
    return {part.name: part.role for part in draft.preview().parts}


def loaded(session):
    """Waits for the job that loads in the background, and returns its error."""
    session.jobs.latest("load").ended.wait()
    return session.finish_loading().error


def test_a_mended_file_replaces_the_refused_one_also_after_a_reload(visitor):
    visitor.draft.add_files({"samples.csv": b"", "attributes.csv": ATTRIBUTES})
    assert "empty" in str(visitor.draft.preview().problem)
    again = Session(visitor.host, "a")
    again.draft.add_files({"samples.csv": SAMPLES})
    again.open_draft()
    assert (again.workspace().data.features == toy().features).all()
    assert (again.draft.name, len(again.sources.kept())) == (None, 1)


def test_adding_to_a_draft_does_not_count_its_files_twice(visitor):
    visitor.draft.add_files({"a.zip": bytes(700_000)})
    visitor.draft.add_files({"b.csv": ATTRIBUTES})
    with pytest.raises(InputError, match="1 MB for each visitor"):
        visitor.draft.add_files({"c.zip": bytes(700_000)})
    assert [path.name for path in visitor.draft.files] == ["a.zip", "b.csv"]


def test_discarding_deletes_new_files_but_never_those_of_a_data_set(visitor):
    files = {"samples.csv": SAMPLES, "attributes.csv": ATTRIBUTES}
    visitor.draft.add_files(files)
    visitor.open_draft()
    visitor.draft.add_files(files)
    visitor.draft.remove_file("attributes.csv")
    visitor.draft.discard()
    assert [entry.name for entry in visitor.sources.kept()] == [visitor.link["data"]]


def test_a_role_is_set_in_the_preview_and_is_in_the_link(visitor):
    visitor.draft.add_files({"samples.csv": SAMPLES, "attributes.csv": ATTRIBUTES})
    assert roles_of(visitor.draft)["samples.csv:f0"] == "feature"
    visitor.draft.set_roles({"samples.csv:f0": "ignored"})
    visitor.open_draft()
    again = Session(visitor.host, "a")
    again.follow(visitor.address())
    assert (again.workspace().data.features == toy().features[:, 1:]).all()
    again.draft.use(again.link)
    assert roles_of(again.draft)["samples.csv:f0"] == "ignored"
    again.draft.set_roles(without_part(again.draft.roles, "samples.csv"))
    assert roles_of(again.draft)["samples.csv:f0"] == "feature"


def test_a_role_set_for_a_faulty_file_does_not_block_the_mended_one(visitor):
    faulty = SAMPLES.replace(b"class", b"Kind", 1)
    visitor.draft.add_files({"samples.csv": faulty, "attributes.csv": ATTRIBUTES})
    visitor.draft.set_roles({"samples.csv:Kind": "class", "attributes.csv:trait 0": "ignored"})
    visitor.draft.add_files({"samples.csv": SAMPLES})
    assert visitor.draft.roles == {"attributes.csv:trait 0": "ignored"}
    assert visitor.draft.preview().problem is None


def test_one_file_of_an_open_data_set_is_replaced_in_place(visitor):
    visitor.draft.add_files({"samples.csv": SAMPLES, "attributes.csv": ATTRIBUTES})
    visitor.open_draft()
    visitor.change_data(unseen='["kind a"]')
    visitor.draft.add_files({"attributes.csv": ATTRIBUTES.replace(b"trait", b"mark")}, visitor.link)
    assert visitor.draft.replaces == visitor.link["data"]
    visitor.open_draft()
    data = visitor.workspace().data
    assert (data.attributes.columns[0], data.seen[0]) == ("mark 0", False)
    assert [entry.name for entry in visitor.sources.kept()] == [visitor.link["data"]]


def test_all_new_files_under_the_same_names_are_another_data_set(visitor):
    visitor.draft.add_files({"samples.csv": SAMPLES, "attributes.csv": ATTRIBUTES})
    visitor.open_draft()
    visitor.draft.add_files({"samples.csv": SAMPLES + b"\n"}, visitor.link)
    visitor.draft.add_files({"attributes.csv": ATTRIBUTES + b"\n"}, visitor.link)
    assert (visitor.draft.origin, visitor.draft.replaces) == (visitor.link["data"], None)
    visitor.draft.set_replacing(True)
    assert visitor.draft.replaces == visitor.link["data"]


def test_a_zip_of_photos_is_encoded_as_a_job(visitor, stand_in, tmp_path):
    archive = shutil.make_archive(tmp_path / "p", "zip", write_photos(tmp_path / "photos"))
    visitor.draft.add_files({"photos.zip": Path(archive).read_bytes()})
    assert (visitor.draft.preview().examples, stand_in.encoded) == ("photo", [])
    visitor.open_draft()
    again = Session(visitor.host, "a")
    assert (again.link["data"], loaded(again)) == ("toy", "")
    assert again.workspace().data.examples.thumbnail(0, 8)


def test_the_server_reports_progress_while_it_encodes_what_it_serves(stand_in, tmp_path):
    shares = []
    Host(Request((write_photos(tmp_path / "photos"),)), is_local=True, progress=shares.append)
    assert shares[-1] == 1


def test_a_class_is_added_in_words_and_the_setting_stays(visitor, stand_in, tmp_path):
    visitor.draft.add_files({"s.csv": (write_texts(tmp_path) / "samples.csv").read_bytes()})
    visitor.open_draft()
    loaded(visitor)
    visitor.load_in_background(visitor.link["data"], new_classes='{"refund": "money back"}')
    visitor.move("s", 7)
    assert loaded(visitor) == ""
    data = visitor.workspace().data
    assert (data.class_names[-1], data.seen[-1], visitor.setting().params.s) == ("refund", False, 7)


def test_an_uploaded_table_cannot_name_photos_on_the_server(visitor, stand_in, tmp_path):
    rows = [f"{path.parent.name},{path}" for path in write_photos(tmp_path / "p").glob("*/*")]
    visitor.draft.add_files({"samples.csv": "\n".join(["class,photo", *rows]).encode()})
    visitor.open_draft()
    assert "outside the upload" in loaded(visitor)
    assert stand_in.encoded == []


def test_a_visitor_cannot_name_an_encoders_folder_or_start_a_download(
    visitor, stand_in, tmp_path, monkeypatch
):
    may_fetch = []

    def absent(name, revision, offline):
        may_fetch.append(not offline)
        raise FileNotFoundError(name)

    monkeypatch.setattr("bzsl_core.encoders.checkpoint._snapshot", absent)
    name = visitor.sources.add_files(
        {"s.csv": (write_texts(tmp_path) / "samples.csv").read_bytes()}
    )
    folder = str(stand_in.folders["text"])
    with pytest.raises(InputError, match="Visitors cannot"):
        visitor.sources.allow_encoder(folder)
    with pytest.raises(InputError, match="cannot choose the encoder"):
        visitor.open_data(name, encoder=folder)
    visitor.load_in_background(name, encoder=SUGGESTED["text"][1])
    assert loaded(visitor)
    assert (set(may_fetch), visitor.sources.encoders("text")) == ({False}, [])


def test_a_visitor_cannot_change_how_the_served_files_are_read(visitor):
    with pytest.raises(InputError, match="Visitors cannot"):
        visitor.change_data(roles='{"f0": "ignored"}')


def test_adding_and_removing_a_class_keeps_the_unseen_classes_and_the_seed(
    visitor, stand_in, tmp_path
):
    def unseen_with(new_classes):
        session.load_in_background(session.link["data"], new_classes=new_classes)
        assert not loaded(session)
        data = session.workspace().data
        assert (session.link["seed"], len(data.test_rows) > 0) == ("3", True)
        return set(unseen_names(data))

    rows = [(name, f"about my {name} no. {n}") for name in TOPICS for n in range(8)]
    write_table(tmp_path / "texts.csv", [("class", "text"), *rows])
    session = Session(Host(visitor.host.served.request, is_local=True))
    session.open_data(session.sources.add_path(str(tmp_path / "texts.csv")), seed="3")
    drawn = set(unseen_names(session.workspace().data))
    assert unseen_with('{"refund": ""}') == drawn | {"refund"}
    assert unseen_with('{"refund": "", "loan": ""}') == drawn | {"refund", "loan"}
    assert unseen_with("{}") == drawn


def test_an_unrelated_file_of_the_same_name_replaces_no_data_set(visitor, tmp_path):
    def archive(seed):
        folder = write_tables(tmp_path / str(seed), *as_tables(toy(seed=seed)))
        return {"data.zip": Path(shutil.make_archive(folder, "zip", folder)).read_bytes()}

    visitor.open_data(first := visitor.sources.add_files(archive(1)))
    visitor.draft.add_files(archive(2), visitor.link)
    visitor.open_draft()
    assert visitor.link["data"] != first
    assert first in visitor.data_sets()
