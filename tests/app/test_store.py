"""Kept work on the disk: whole after a kill, and within its quotas."""

import json
import os
import subprocess
import sys
import time

import pytest

from bzsl_app.hosting.store import MB, Quota, Store
from bzsl_core import InputError

WRITER = """
import itertools, pathlib, sys
from bzsl_app.hosting.store import Store
records = Store(pathlib.Path(sys.argv[1]), None).of("").records("birds")
for n in itertools.count():
    records.put("numbers", [n] * 50_000)
    records.put_files("pile", {name: bytes([n % 256]) * 400_000 for name in ("a", "b")})
    if n == 0:
        print("writing", flush=True)
"""


def records_of(folder, quota=None, visitor="one", name="birds"):
    return Store(folder, quota).of(visitor).records(name)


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
    assert len(list(records.folder.iterdir())) == 2


@pytest.mark.parametrize("name", ["..", "", "a\0b", "x" * 300])
def test_a_name_that_cannot_be_a_file_is_refused_and_the_old_set_stays(tmp_path, name):
    records = records_of(tmp_path)
    paths = records.put_files("pile", {"a.csv": b"1"})
    with pytest.raises(InputError, match="plainer name"):
        records.put_files("pile", {"b.csv": b"2", name: b"3"})
    assert records.files("pile") == paths
    assert len(list(records.folder.iterdir())) == 2


def test_a_record_says_its_version_and_another_version_is_not_misread(tmp_path):
    records = records_of(tmp_path)
    records.put("n", 5)
    [path] = records.folder.iterdir()
    assert json.loads(path.read_text()) == {"version": 1, "name": "n", "value": 5}
    for text in ('{"version": 2, "value": 5}', '{"version": 1, "val', "[]"):
        path.write_text(text)
        assert records.get("n") is None


@pytest.mark.slow
def test_a_kill_during_a_write_leaves_whole_values_and_files(tmp_path):
    for delay in (0.003, 0.011, 0.019, 0.042, 0.077):
        command = [sys.executable, "-c", WRITER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline().strip() == b"writing"
            time.sleep(delay)
            writer.kill()
        records = records_of(tmp_path)
        numbers = records.get("numbers")
        first, second = (path.read_bytes() for path in records.files("pile"))
        assert numbers == [numbers[0]] * 50_000
        assert first == second == first[:1] * 400_000


def test_what_a_kill_left_behind_is_cleared_at_the_next_start(tmp_path):
    records = records_of(tmp_path)
    [kept] = records.put_files("pile", {"a.csv": b"1"})
    old, fresh = records.folder / ".old.part", records.folder / ".fresh.part"
    old.mkdir()
    fresh.touch()
    for path in (old, kept.parent):
        age(path, days=1)
    Store(tmp_path, None)
    assert (old.exists(), fresh.exists(), kept.exists()) == (False, True, True)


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


def test_the_total_quota_counts_what_was_there_before_a_restart(tmp_path):
    quota = Quota(visitor_mb=1, total_mb=2)
    for visitor in ("one", "two"):
        records_of(tmp_path, quota, visitor).put_files("pile", {"a": bytes(int(0.9 * MB))})
    with pytest.raises(InputError, match=r"2 MB .* all its visitors"):
        records_of(tmp_path, quota, "three").put_files("pile", {"a": bytes(MB // 2)})


def test_many_tiny_values_fill_the_quota_too(tmp_path):
    records = records_of(tmp_path, Quota(visitor_mb=0.05))
    with pytest.raises(InputError, match="each visitor"):
        [records.put(str(number), 0) for number in range(20)]


def test_a_visitors_work_goes_when_they_stay_away_but_ones_own_never(tmp_path):
    away, back = (records_of(tmp_path, Quota(), visitor) for visitor in ("away", "back"))
    own = records_of(tmp_path)
    for records, days in ((away, 8), (back, 6), (own, 800)):
        records.put("n", 1)
        age(records.folder.parent, days)
    Store(tmp_path, Quota())
    Store(tmp_path, None)
    assert [records.get("n") for records in (away, back, own)] == [None, 1, 1]


def test_a_folder_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="BZSL_DATA_DIR"):
        records_of(tmp_path / "file").put("n", 1)
