"""What a visitor finds again after a change of data, a reload or a restart. No browser."""

import io
import threading

import pandas as pd
import pytest

from bzsl_app.export.files import template_files
from bzsl_app.hosting.host import Host
from bzsl_app.hosting.jobs import Codec, Job
from bzsl_app.hosting.store import Quota
from bzsl_app.state.link import Setting
from bzsl_app.state.session import Session
from bzsl_core import InputError, Params
from bzsl_core.io import Request
from tests.samples import as_tables, toy, write_tables

FILES = {name: text.encode() for name, text in template_files().items()}
PIN = Setting(Params(s=9))


@pytest.fixture
def folder(tmp_path):
    return write_tables(tmp_path / "toy", *as_tables(toy()))


@pytest.fixture
def start(folder):
    """Starts a server on the same kept work, as a restart does."""
    return lambda is_local=True, **options: Host(Request((folder,)), is_local, **options)


def choices(session):
    return session.workspace().data.digest, session.setting(), session.pins(), session.on_validation


def choose(session):
    data = session.workspace().data
    session.change_data(unseen=f'["{data.class_names[0]}", "{data.class_names[1]}"]')
    session.put("rows", "validation")
    session.move("s", 7)
    session.pin(PIN)
    session.address()
    return choices(session)


@pytest.mark.slow
def test_each_data_set_keeps_its_own_choices_across_a_restart(start):
    session = Session(start())
    on_served = choose(session)
    session.open_data(name := session.sources.add_files(FILES))
    assert (session.pins(), session.setting()) == ([], session.opening())
    on_upload = choose(session)
    later = Session(start())
    assert choices(later) == on_served
    later.open_data(name)
    assert choices(later) == on_upload


def test_other_files_that_are_served_under_the_same_name_start_afresh(start, tmp_path):
    choose(Session(start()))
    (tmp_path / "elsewhere").mkdir()
    other = write_tables(tmp_path / "elsewhere" / "toy", *as_tables(toy(seed=1)))
    assert Session(Host(Request((other,)), True)).link == {"data": "toy"}


def test_a_link_means_what_it_says_and_looking_at_it_loses_nothing(start):
    host = start()
    chosen = choose(Session(host))
    for query in ({"data": "toy", "s": "2"}, {"lesson": "bias"}):
        looker = Session(host)
        looker.follow(query)
        assert ("unseen" in looker.link, looker.pins()) == (False, [PIN])
        looker.put("bias.alpha", "1")
        looker.address()
    assert choices(Session(host)) == chosen


def test_every_address_and_new_data_set_opens_on_validation_unless_it_was_left_on_test(start):
    for query in ({}, {"data": "toy"}, {"s": "2"}):
        session = Session(start())
        session.follow(query)
        assert session.on_validation
    session.put("rows", "test")
    session.open_data("animals")
    assert session.on_validation
    assert not Session(start()).on_validation


def test_an_older_tab_undoes_nothing_of_a_newer_one(start):
    older, newer = Session(start()), Session(start())
    older.pin(gone := Setting(Params(s=3)))
    query = dict(older.address())
    newer.unpin(gone)
    newer.pin(PIN)
    newer.change_data(normalize="l2")
    older.follow(query)
    older.move("s", 4)
    older.address()
    later = Session(start())
    assert (later.pins(), older.pins()) == ([PIN], [PIN])
    assert (later.link["normalize"], later.setting().params.s) == ("l2", 4)


def test_removing_a_pin_twice_removes_one_which_can_return_to_its_place(start):
    session, pins = Session(start()), [Setting(Params(s=s)) for s in (1, 2, 3)]
    for pin in pins * 2:
        session.pin(pin)
    for _ in range(2):
        session.unpin(pins[0])
    assert (session.pins(), session.removed_pins()) == (pins[1:], pins[:1])
    session.pin(pins[0])
    assert (session.pins(), session.removed_pins()) == (pins, [])


def test_a_links_pins_are_shown_at_once_and_kept_with_the_first_change(start):
    host = start(is_local=False)
    sender, receiver = Session(host, "a"), Session(host, "b")
    sender.pin(PIN)
    receiver.follow(sender.address())
    assert (receiver.pins(), Session(host, "b").pins()) == ([PIN], [])
    receiver.move("s", 2)
    receiver.address()
    assert Session(host, "b").pins() == [PIN]


def test_a_followed_link_is_what_one_comes_back_to(start):
    session = Session(start())
    session.follow({"s": "2"})
    session.setting()
    session.open_data("animals")
    session.open_data("toy")
    assert session.setting().params.s == 2


def test_opening_afresh_keeps_the_pins_and_the_lesson_and_can_be_taken_back(start):
    session = Session(start())
    chosen = choose(session)
    session.put("bias.alpha", "1")
    session.open_afresh("toy", along="s")
    assert set(session.link) == {"data", "bias.alpha", "along"}
    session.open_afresh("toy")
    session = Session(start())  # a reload
    assert session.can_take_back
    session.take_back()
    assert choices(session) == chosen


@pytest.mark.parametrize("origin", ["given", "search", "validation"])
def test_examples_on_the_open_data_leave_its_split_and_offer_back_any_setting(start, origin):
    session = Session(start())
    choose(session)
    session.apply(Setting(Params(s=5), "auto", origin))
    chosen = choices(session)
    for example in (Params(s=1), Params(s=2)):
        session.open_afresh(None)
        session.apply(Setting(example))
        assert (session.workspace().data.digest, session.can_take_back) == (chosen[0], True)
    session.take_back()
    assert (choices(session), session.can_take_back) == (chosen, False)


def test_an_example_that_replaces_nothing_offers_nothing_back(start):
    session = Session(start())
    for _ in range(2):
        session.setting()
        session.open_afresh(None)
        session.apply(Setting(Params(s=1)))
        assert not session.can_take_back


def test_a_link_rebuilds_a_lessons_data_for_anyone(start):
    host = start(is_local=False)
    owner, other = (Session(host, lesson_data=lambda spec: toy(seed=int(spec))) for _ in "ab")
    owner.open_afresh("lesson:4")
    other.follow(owner.address())
    assert (other.missing_uploads(), other.lesson_spec) == ([], "4")
    assert other.workspace().data.digest == toy(seed=4).digest


def test_the_same_content_under_other_names_leaves_the_open_data_alone(start):
    session = Session(start(budget=1))
    session.open_data(name := session.sources.add_files(FILES))
    before = session.workspace().data.digest
    with pytest.raises(InputError):
        session.open_data(session.sources.add_files({f"{k}.npz": v for k, v in FILES.items()}))
    assert session.sources.add_files(FILES) == name
    session.change_data()
    assert session.workspace().data.digest == before


def test_an_upload_with_a_replaced_file_takes_the_old_ones_place_and_work(start):
    session = Session(start())
    session.open_data(session.sources.add_files(FILES))
    _, setting, pins, _ = choose(session)
    unseen = session.link["unseen"]
    session.saved.put("corrections", [1])
    session.saved.put_files("pile", {"pile.csv": b"1"})
    shorter = b"".join(FILES["samples.csv"].splitlines(keepends=True)[:-1])
    session.draft.add_files({"samples.csv": shorter}, session.link)
    session.open_draft()
    assert session.sources.files(session.link["data"])[0].read_bytes() == shorter
    assert (session.link["unseen"], session.setting().params) == (unseen, setting.params)
    assert (session.pins(), session.saved.get("corrections")) == (pins, [1])
    assert session.saved.files("pile")[0].read_bytes() == b"1"
    assert [entry.name for entry in session.sources.kept()] == [session.link["data"]]


@pytest.mark.parametrize("unseen", [None, '["horse", "seal"]'])
def test_renaming_any_class_keeps_the_unseen_classes_and_the_seed(start, unseen):
    samples, classes = (pd.read_csv(io.BytesIO(content)) for content in FILES.values())
    tables = samples.drop(columns="split"), classes.drop(columns="role")

    def files(renaming):
        texts = (table.replace(renaming).to_csv(index=False).encode() for table in tables)
        return dict(zip(FILES, texts, strict=True))

    for name in classes["class"]:
        session = Session(start(is_local=False))
        session.open_data(session.sources.add_files(files({})), seed="5", unseen=unseen)
        seen = session.workspace().data.seen.tolist()
        session.draft.add_files(files({name: "aardvark"}), session.link)
        session.draft.set_replacing(True)
        session.open_draft()
        data = session.workspace().data
        assert "aardvark" in data.class_names
        assert (data.seen.tolist(), session.link["seed"], session.problems) == (seen, "5", [])


def test_a_path_is_listed_for_one_browser_and_its_link_outlives_a_restart(start, tmp_path):
    data = toy(seed=3)
    opener = Session(start(), "a")
    opener.open_data(
        name := opener.sources.add_path(str(write_tables(tmp_path / "own", *as_tables(data))))
    )
    assert name in Session(start(), "a").data_sets()
    other, visitor = Session(start(), "b"), Session(start(is_local=False), "a")
    assert name not in other.data_sets()
    other.follow(opener.address())
    assert (other.workspace().data.features == data.features).all()
    visitor.follow(opener.address())
    with pytest.raises(InputError, match="does not offer"):
        visitor.workspace()


def test_edited_files_are_read_again_under_every_option(start, folder):
    host = start()
    for seed in (0, 1):
        write_tables(folder, *as_tables(toy(seed=seed)))
        for query in ({"data": "toy"}, {"normalize": "l2"}):
            session = Session(host)
            session.follow(query)
            assert (session.workspace().data.features == toy(seed=seed).features).all()


def test_kept_options_that_no_longer_suit_the_files_are_dropped_with_a_word(start, folder):
    session = Session(start())
    choose(session)
    session.change_data(seed="5")
    session.open_data("animals")
    write_tables(folder, *(table.replace("kind a", "kind z") for table in as_tables(toy())))
    session.open_data("toy")
    assert (session.pins(), session.link["seed"]) == ([PIN], "5")
    assert session.link["unseen"] == '["kind b"]'
    assert "kind a" in session.problems[0]


def test_deleting_the_open_upload_leaves_nothing_of_it(start, kept_dir):
    session = Session(start())
    session.open_data(name := session.sources.add_files(FILES))
    session.saved.put_files("pile", {"pile.csv": b"1"})
    session.forget(session.saved)
    session.address()
    assert (session.link["data"], name in session.data_sets()) == ("toy", False)
    assert (session.sources.kept(), list(kept_dir.rglob("*.csv"))) == ([], [])


def test_visitors_of_a_shared_server_keep_their_work_apart(start, kept_dir):
    owner = Session(start(is_local=False), "secret")
    chosen = choose(owner)
    owner.saved.put("fixes", [1])
    host = start(is_local=False)
    again, other = Session(host, "secret"), Session(host, "other")
    assert (choices(again), again.saved.get("fixes")) == (chosen, [1])
    assert (other.link, other.saved.get("fixes"), other.sources.kept()) == (
        {"data": "toy"},
        None,
        [],
    )
    assert not any("secret" in path.name for path in kept_dir.rglob("*"))


def test_a_full_store_is_told_and_the_sliders_still_move(start):
    session = Session(start(is_local=False, quota=Quota(total_mb=0.0001)))
    session.move("s", 7)
    assert session.address()["s"] == "7"
    assert "only in the address bar" in session.problems[0]


def test_a_job_is_found_by_its_visitor_and_kept_only_if_it_finished(start):
    codec, release, host = Codec(list, tuple), threading.Event(), start(is_local=False)
    finished, stopped = Job("Job", "whole", (1, 2)), Job("Job", "part", (1,))
    for job in (finished, stopped):
        jobs = Session(host, "a").jobs
        jobs.start(job.subject, job, lambda step: (release.wait(), step(1)), codec)
    assert Session(host, "a").jobs.latest("whole") is finished
    assert Session(host, "b").jobs.last_finished("whole", "whole", codec) is None
    host.jobs.stop(stopped)
    release.set()
    finished.ended.wait()
    later = Session(start(is_local=False), "a")
    kept = later.jobs.last_finished("whole", "whole", codec)
    assert (kept.finished, kept.output) == (True, (1, 2))
    assert later.jobs.last_finished("part", "part", codec) is None


def test_a_stopped_rerun_leaves_the_finished_result(start):
    codec, release, session = Codec(list, tuple), threading.Event(), Session(start())
    first, rerun = Job("Job", "splits", (1, 2)), Job("Job", "splits", (3,))
    session.jobs.start("compare", first, lambda step: None, codec)
    first.ended.wait()
    session.jobs.start("compare", rerun, lambda step: (release.wait(), step(1)), codec)
    assert session.jobs.last_finished("compare", "splits", codec).output == (1, 2)
    session.host.jobs.stop(rerun)
    release.set()
    rerun.ended.wait()
    assert session.jobs.latest("compare") is rerun
    assert session.jobs.last_finished("compare", "splits", codec).output == (1, 2)
