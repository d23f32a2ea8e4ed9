"""Links, uploads and the job queue, without a browser."""

import platform
import threading

import psutil
import pytest

from bzsl_app.cli import main
from bzsl_app.export.files import template_files
from bzsl_app.hosting import server
from bzsl_app.hosting.host import Host, is_loopback
from bzsl_app.hosting.jobs import Job, JobQueue
from bzsl_app.hosting.scheduler import SCHEDULER
from bzsl_app.state.link import Setting, read_setting, setting_link
from bzsl_app.state.session import Session
from bzsl_app.state.view import View, prepare_first_view
from bzsl_core import InputError, Params
from bzsl_core.io.load import Request
from tests.samples import as_tables, toy, write_tables

FILES = {name: text.encode() for name, text in template_files().items()}


@pytest.fixture
def shared_host(tmp_path):
    folder = write_tables(tmp_path / "private", *as_tables(toy()))
    return Host(Request((folder,)), is_local=False, budget=2**20)


def test_a_link_holds_a_setting_exactly():
    params = Params(kappa0=1 / 3, m=99.5, ablation="v2", temperature=2, target_prior=(1, 2.5))
    setting = Setting(params, None, "test")
    assert read_setting(setting_link(setting), Setting(Params(s=9))) == (setting, [])


def test_a_version_1_link_keeps_its_meaning(shared_host):
    session = Session(shared_host)
    query = 'v=1 data=digits kappa1=3 n_neighbors=4 pca=0 unseen=["1","8"] rows=validation'
    session.follow(dict(pair.split("=") for pair in query.split()))
    view = View.of(session)
    assert (view.params.kappa1, view.params.n_neighbors, view.setting.n_components) == (3, 4, None)
    assert (view.rows, view.data.seen.tolist()) == (
        "validation",
        [c not in (1, 8) for c in range(10)],
    )
    session.follow({"v": "3"})
    with pytest.raises(InputError, match="newer bzsl"):
        session.workspace()


def test_a_bad_value_in_a_link_is_told_and_the_rest_kept(shared_host):
    session = Session(shared_host)
    session.follow({"s": "-1", "kappa0": "5"})
    assert session.setting().params == Params(kappa0=5)
    assert "s is -1" in session.problems[0]


def test_a_move_on_test_marks_the_setting_for_good(shared_host):
    session, origins = Session(shared_host), []
    for rows in ("validation", "test", "validation"):
        session.put("rows", rows)
        session.move("s", 2)
        origins.append(session.setting().origin)
    assert origins == ["validation", "test", "test"]


def test_an_upload_is_private_and_its_link_asks_for_it(shared_host):
    owner, other = Session(shared_host), Session(shared_host)
    key = owner.sources.add_files(FILES)
    owner.open_data(key)
    owner.move("s", 7)
    other.follow(owner.address())
    assert other.missing_uploads() == [key]
    assert key not in shared_host.offered
    with pytest.raises(InputError):
        other.workspace()
    other.sources.add_files(FILES)
    assert View.of(other).params.s == 7
    assert View.of(other).public_request.paths == ("samples.csv", "attributes.csv")


def test_a_failed_upload_leaves_the_open_data_open(shared_host):
    session = Session(shared_host)
    session.open_data(session.sources.add_files(FILES))
    before = session.workspace().data
    with pytest.raises(InputError, match="empty"):
        session.open_data(session.sources.add_files(FILES | {"samples.csv": b""}))
    with pytest.raises(InputError, match="no class"):
        session.change_data(unseen='["unicorn"]')
    assert session.workspace().data is before


def test_an_uploads_name_cannot_leave_its_folder(shared_host):
    session = Session(shared_host)
    paths = session.sources.files(session.sources.add_files({"../a.csv": b"1", "..\\b.csv": b"2"}))
    assert sorted(path.name for path in paths[0].parent.iterdir()) == ["a.csv", "b.csv"]


def test_visitors_cannot_name_the_servers_files(shared_host, tmp_path):
    folder = write_tables(tmp_path / "secret", *as_tables(toy(seed=1)))
    with pytest.raises(InputError, match="Visitors cannot"):
        Session(shared_host).sources.add_path(str(folder))
    for query in ({"data": str(folder)}, {"attributes": str(folder / "attributes.csv")}):
        session = Session(shared_host)
        session.follow(query)
        with pytest.raises(InputError):
            session.workspace()
    assert View.of(Session(shared_host)).public_request.paths == ("private",)


@pytest.mark.parametrize("key", ["text_column", "encoder", "prefix", "caption", "long_texts"])
def test_visitors_cannot_have_the_served_files_read_again(shared_host, key):
    session = Session(shared_host)
    session.follow({key: "other"})
    with pytest.raises(InputError, match="Visitors cannot"):
        session.workspace()


def test_only_loopback_counts_as_local():
    addresses = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "lab.example"]
    assert list(map(is_loopback, addresses)) == [True] * 3 + [False] * 3


def test_a_local_path_is_read_afresh_and_shadows_no_built_in(tmp_path):
    session = Session(Host(Request(("animals",)), is_local=True))
    for seed in (0, 1):
        folder = write_tables(tmp_path / "letters", *as_tables(toy(seed=seed)))
        session.open_data(name := session.sources.add_path(str(folder)))
        assert session.data_sets()[name] == "letters (2)"
        assert (session.workspace().data.features == toy(seed=seed).features).all()


@pytest.mark.slow
def test_other_data_never_evicts_the_served(shared_host):
    view = View.of(Session(shared_host))
    view.explorer.evaluate(view.params, view.rows)
    other = Session(shared_host)
    for name in ("animals", "digits"):
        other.open_data(name)
        View.of(other).explorer.evaluate(Params())
    assert (
        view.explorer.task(view.rows).folds[0].table_key(view.params)
        in shared_host.served.caches.fits
    )


def test_jobs_queue_show_their_place_and_stop():
    queue, release, ran = JobQueue(), threading.Event(), []
    jobs = [Job("Job", number) for number in range(4)]

    def fail(progress):
        raise InputError("No good.")

    works = [lambda progress: release.wait(), lambda progress: ran.append(1), fail, ran.append]
    for job, work in zip(jobs, works, strict=True):
        queue.submit(job, work)
    assert list(map(queue.ahead_of, jobs)) == [0, 1, 2, 3]
    queue.stop(jobs[1])
    assert queue.ahead_of(jobs[3]) == 2
    release.set()
    jobs[3].ended.wait()
    assert (ran, jobs[2].error) == ([jobs[3].progress], "No good.")


@pytest.mark.parametrize(("words", "served"), [([], "intents"), (["digits"], "digits")])
def test_a_link_that_names_no_data_is_about_the_served(monkeypatch, words, served):
    hosts = []
    monkeypatch.setattr(SCHEDULER, "warm", lambda steps, is_awaited: None)
    monkeypatch.setattr(server, "serve", lambda host, *rest, **more: hosts.append(host))
    assert main(words and ["serve", *words]) == 0
    for query in ({}, {"lesson": "bias"}, {"s": "2"}):
        session = Session(hosts[0])
        session.follow(query)
        assert session.link["data"] == served


def test_the_first_visit_finds_its_scores_computed(monkeypatch):
    host = Host(Request(("animals",)), is_local=True)
    monkeypatch.setattr(SCHEDULER, "warm", lambda steps, is_awaited: list(steps))
    prepare_first_view(host)
    session, caches = Session(host), vars(host.served.caches).values()
    session.follow({})
    view, before = View.of(session), [cache.used for cache in caches]
    view.explorer.evaluate(view.params, view.rows)
    assert [cache.used for cache in caches] == before != [0] * len(before)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no help")
def test_memory_that_is_freed_amid_live_values_goes_back_to_the_system():
    pieces = [b"x" * 100_000 + bytes([number % 256]) for number in range(2000)]
    pieces = pieces[::50]
    before = psutil.Process().memory_info().rss
    server.return_freed_memory()
    assert psutil.Process().memory_info().rss < before - 100 * 2**20
