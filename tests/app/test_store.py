"""Kept work on the disk: whole after a kill, and within its quotas."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

from bzsl_app.hosting.store import MB, Quota, Records, Store
from bzsl_core import InputError

WRITER = """
import itertools, pathlib, sys
from bzsl_app.hosting.store import Records, Store
records = Records(Store(pathlib.Path(sys.argv[1]), None), "own", "birds")
for n in itertools.count():
    with records.transaction():
        records.facts("labels").put(f"{sys.argv[2]} {n}", n)
        records.put("count", records.get("count", 0) + 1)
        records.put("numbers", [n] * 50_000)
    records.put_files(sys.argv[2], {name: bytes([n % 256]) * 400_000 for name in ("a", "b")})
    print(n, flush=True)
"""


def records_of(folder, quota=None, visitor="one", name="birds"):
    store = Store(folder, quota)
    return Records(store, store.arrive(visitor), name)


def age(path, days):
    then = time.time() - days * 24 * 3600
    os.utime(path, (then, then))


def test_values_and_files_outlive_the_store(tmp_path):
    records_of(tmp_path).put("fixes", [[3, "猫"]])
    records_of(tmp_path).put_files("pile", {"z.csv": b"1", "a.csv": b"2"})
    records = records_of(tmp_path, visitor="on one's own machine, anyone")
    assert records.get("fixes") == [[3, "猫"]]
    assert [(p.name, p.read_bytes()) for p in records.files("pile")] == [
        ("z.csv", b"1"),
        ("a.csv", b"2"),
    ]
    assert records_of(tmp_path, name="fish").get("fixes", "none") == "none"


def test_a_new_set_of_files_replaces_the_old_under_other_paths(tmp_path):
    records = records_of(tmp_path)
    [old], [new] = (records.put_files("pile", {"a.csv": content}) for content in (b"1", b"2"))
    assert (old.exists(), new.read_bytes()) == (False, b"2")
    records.remove("pile")
    assert (records.files("pile"), list(records.folder.iterdir())) == ((), [])


def test_files_that_cannot_be_read_are_dropped_and_the_old_set_stays(tmp_path):
    def check(paths):
        read.append(paths)
        if paths[0].read_bytes() == b"bad":
            raise InputError("No good.")

    records, read = records_of(tmp_path), []
    paths = records.put_files("pile", {"a.csv": b"1"}, check=check)
    with pytest.raises(InputError, match="No good"):
        records.put_files("pile", {"a.csv": b"bad"}, check=check)
    assert (records.files("pile"), paths[0].read_bytes()) == (read[0], b"1")
    assert len(list(records.folder.iterdir())) == 1


@pytest.mark.parametrize("name", ["..", "", "a\0b", "x" * 300])
def test_a_name_that_cannot_be_a_file_is_refused_and_the_old_set_stays(tmp_path, name):
    records = records_of(tmp_path)
    paths = records.put_files("pile", {"a.csv": b"1"})
    with pytest.raises(InputError, match="plainer name"):
        records.put_files("pile", {"b.csv": b"2", name: b"3"})
    assert records.files("pile") == paths
    assert len(list(records.folder.iterdir())) == 1


def test_facts_keep_their_order_through_a_change_a_removal_and_its_undoing(tmp_path):
    labels = records_of(tmp_path).facts("labels")
    for key, value in ("c1", "a2", "b3", "c4"):
        labels.put(key, value)
    for key in "bcb":
        labels.remove(key)
    assert (labels.all(), list(labels.removed()), labels.get("b")) == ({"a": "2"}, ["b", "c"], None)
    labels.restore("c")
    assert list(labels.all().items()) == [("c", "4"), ("a", "2")]


def test_a_failed_transaction_changes_nothing(tmp_path):
    def write():
        with records.transaction():
            records.put("small", 1)
            records.put("large", "x" * MB)

    records = records_of(tmp_path, Quota(visitor_mb=1))
    with pytest.raises(InputError, match="each visitor"):
        write()
    assert records.get("small") is None


@pytest.mark.slow
def test_two_writers_that_are_killed_in_mid_write_lose_nothing_that_they_finished(tmp_path):
    finished = set()
    for delay in (0.003, 0.011, 0.019, 0.042, 0.3):
        names = [f"{letter}{delay}" for letter in "ab"]
        commands = [[sys.executable, "-c", WRITER, tmp_path, name] for name in names]
        writers = [subprocess.Popen(c, stdout=subprocess.PIPE, text=True) for c in commands]
        firsts = [writer.stdout.readline() for writer in writers]
        time.sleep(delay)
        for writer in writers:
            writer.kill()
        records = records_of(tmp_path)
        for name, first, writer in zip(names, firsts, writers, strict=True):
            with writer:
                finished |= {f"{name} {int(line)}" for line in (first, *writer.stdout)}
            one, other = (path.read_bytes() for path in records.files(name))
            assert one == other == one[:1] * 400_000
        labels, numbers = records.facts("labels").all(), records.get("numbers")
        assert finished <= labels.keys()
        assert (records.get("count"), numbers) == (len(labels), numbers[:1] * 50_000)


def test_what_a_kill_left_behind_is_cleared_at_the_next_start(tmp_path):
    records = records_of(tmp_path)
    [kept] = records.put_files("pile", {"a.csv": b"1"})
    old, fresh = records.folder / "old", records.folder / "fresh"
    old.mkdir()
    fresh.mkdir()
    for path in (old, kept.parent):
        age(path, days=2)
    Store(tmp_path, None)
    assert (old.exists(), fresh.exists(), kept.exists()) == (False, True, True)


def test_a_passing_read_error_is_told_and_deletes_nothing(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise sqlite3.OperationalError("disk I/O error")

    [kept] = records_of(tmp_path).put_files("pile", {"a.csv": b"1"})
    age(kept.parent, days=30)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", fail)
        records = records_of(tmp_path)
        with pytest.raises(InputError, match="Cannot read your work: disk I/O error"):
            records.files("pile")
    assert records.files("pile")[0].read_bytes() == b"1"


def test_each_visitor_has_a_quota_in_which_replacing_and_deleting_make_room(tmp_path):
    records = records_of(tmp_path, Quota(visitor_mb=1))
    records.put_files("pile", {"a": bytes(700_000)})
    with pytest.raises(InputError, match="1 MB for each visitor"):
        records.put_files("model", {"b": bytes(700_000)})
    with pytest.raises(InputError, match="1 MB for each visitor"):
        records.put("notes", "x" * 700_000)
    records.put_files("pile", {"c": bytes(800_000)})
    records.remove("pile")
    assert records.put_files("model", {"b": bytes(700_000)})


def test_the_total_quota_counts_what_other_servers_have_kept(tmp_path):
    quota = Quota(visitor_mb=1, total_mb=2)
    early = records_of(tmp_path, quota, "three")
    for visitor in ("one", "two"):
        records_of(tmp_path, quota, visitor).put_files("pile", {"a": bytes(int(0.9 * MB))})
    with pytest.raises(InputError, match=r"2 MB .* all its visitors"):
        early.put_files("pile", {"a": bytes(MB // 2)})


def test_many_tiny_values_fill_the_quota_too(tmp_path):
    records = records_of(tmp_path, Quota(visitor_mb=0.05))
    with pytest.raises(InputError, match="each visitor"):
        [records.put(str(number), 0) for number in range(300)]


def test_a_visitors_work_goes_when_they_stay_away_but_ones_own_never(tmp_path, monkeypatch):
    away, back = (records_of(tmp_path, Quota(), visitor) for visitor in ("away", "back"))
    own, now = records_of(tmp_path), time.time()
    paths = [records.put_files("pile", {"a": b"1"})[0] for records in (away, back, own)]
    for days in (6, 8):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
        records_of(tmp_path, Quota(), "back")
        records_of(tmp_path)
    assert [bool(records.files("pile")) for records in (away, back, own)] == [False, True, True]
    assert [path.exists() for path in paths] == [False, True, True]


def test_a_folder_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="BZSL_DATA_DIR"):
        records_of(tmp_path / "file").put("n", 1)


def test_deleting_the_folder_under_a_running_server_starts_afresh(tmp_path):
    records = records_of(tmp_path / "kept")
    records.put("old", 1)
    shutil.rmtree(tmp_path / "kept")
    assert records.get("old") is None
    records.put("new", 2)
    assert records_of(tmp_path / "kept").facts("options").all() == {"new": 2}
