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
drawer = Store(pathlib.Path(sys.argv[1]), None).shelf("").drawer("birds")
for n in itertools.count():
    drawer.put("numbers", [n] * 50_000)
    drawer.put_files("pile", {name: bytes([n % 256]) * 400_000 for name in ("a", "b")})
    if n == 0:
        print("writing", flush=True)
"""


def drawer_of(folder, quota=None, visitor="one", name="birds"):
    return Store(folder, quota).shelf(visitor).drawer(name)


def age(path, days):
    then = time.time() - days * 24 * 3600
    os.utime(path, (then, then))


def test_values_and_files_outlive_the_store(tmp_path):
    drawer_of(tmp_path).put("fixes", [[3, "猫"]])
    drawer_of(tmp_path).put_files("pile", {"z.csv": b"1", "a.csv": b"2"})
    drawer = drawer_of(tmp_path, visitor="on one's own machine, anyone")
    assert drawer.get("fixes") == [[3, "猫"]]
    assert [(p.name, p.read_bytes()) for p in drawer.files("pile")] == [
        ("z.csv", b"1"),
        ("a.csv", b"2"),
    ]
    assert drawer_of(tmp_path, name="fish").get("fixes", "none") == "none"


def test_a_new_set_of_files_replaces_the_old_under_other_paths(tmp_path):
    drawer = drawer_of(tmp_path)
    [old], [new] = (drawer.put_files("pile", {"a.csv": content}) for content in (b"1", b"2"))
    assert (old.exists(), new.read_bytes()) == (False, b"2")
    drawer.remove("pile")
    assert (drawer.files("pile"), list(drawer.folder.iterdir())) == ((), [])


@pytest.mark.parametrize("name", ["..", "", "a\0b", "x" * 300])
def test_a_name_that_cannot_be_a_file_is_refused_and_the_old_set_stays(tmp_path, name):
    drawer = drawer_of(tmp_path)
    paths = drawer.put_files("pile", {"a.csv": b"1"})
    with pytest.raises(InputError, match="plainer name"):
        drawer.put_files("pile", {"b.csv": b"2", name: b"3"})
    assert drawer.files("pile") == paths
    assert len(list(drawer.folder.iterdir())) == 2


def test_a_record_says_its_version_and_another_version_is_not_misread(tmp_path):
    drawer = drawer_of(tmp_path)
    drawer.put("n", 5)
    [path] = drawer.folder.iterdir()
    assert json.loads(path.read_text()) == {"version": 1, "name": "n", "value": 5}
    for text in ('{"version": 2, "value": 5}', '{"version": 1, "val', "[]"):
        path.write_text(text)
        assert drawer.get("n") is None


@pytest.mark.slow
def test_a_kill_during_a_write_leaves_whole_values_and_files(tmp_path):
    for delay in (0.003, 0.011, 0.019, 0.042, 0.077):
        command = [sys.executable, "-c", WRITER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline().strip() == b"writing"
            time.sleep(delay)
            writer.kill()
        drawer = drawer_of(tmp_path)
        numbers = drawer.get("numbers")
        first, second = (path.read_bytes() for path in drawer.files("pile"))
        assert numbers == [numbers[0]] * 50_000
        assert first == second == first[:1] * 400_000


def test_what_a_kill_left_behind_is_cleared_at_the_next_start(tmp_path):
    drawer = drawer_of(tmp_path)
    [kept] = drawer.put_files("pile", {"a.csv": b"1"})
    old, fresh = drawer.folder / ".old.part", drawer.folder / ".fresh.part"
    old.mkdir()
    fresh.touch()
    for path in (old, kept.parent):
        age(path, days=1)
    Store(tmp_path, None)
    assert (old.exists(), fresh.exists(), kept.exists()) == (False, True, True)


def test_each_visitor_has_a_quota_in_which_replacing_and_deleting_make_room(tmp_path):
    drawer = drawer_of(tmp_path, Quota(visitor_mb=1))
    drawer.put_files("pile", {"a": bytes(700_000)})
    with pytest.raises(InputError, match="1 MB for each visitor"):
        drawer.put_files("model", {"b": bytes(700_000)})
    with pytest.raises(InputError, match="1 MB for each visitor"):
        drawer.put("notes", "x" * 700_000)
    drawer.put_files("pile", {"c": bytes(800_000)})
    drawer.remove("pile")
    assert drawer.put_files("model", {"b": bytes(700_000)})


def test_the_total_quota_counts_what_was_there_before_a_restart(tmp_path):
    quota = Quota(visitor_mb=1, total_mb=2)
    for visitor in ("one", "two"):
        drawer_of(tmp_path, quota, visitor).put_files("pile", {"a": bytes(int(0.9 * MB))})
    with pytest.raises(InputError, match=r"2 MB .* all its visitors"):
        drawer_of(tmp_path, quota, "three").put_files("pile", {"a": bytes(MB // 2)})


def test_many_tiny_values_fill_the_quota_too(tmp_path):
    drawer = drawer_of(tmp_path, Quota(visitor_mb=0.05))
    with pytest.raises(InputError, match="each visitor"):
        [drawer.put(str(number), 0) for number in range(20)]


def test_a_visitors_work_goes_when_they_stay_away_but_ones_own_never(tmp_path):
    away, back = (drawer_of(tmp_path, Quota(), visitor) for visitor in ("away", "back"))
    own = drawer_of(tmp_path)
    for drawer, days in ((away, 8), (back, 6), (own, 800)):
        drawer.put("n", 1)
        age(drawer.folder.parent, days)
    Store(tmp_path, Quota())
    Store(tmp_path, None)
    assert [drawer.get("n") for drawer in (away, back, own)] == [None, 1, 1]


def test_a_folder_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="BZSL_DATA_DIR"):
        drawer_of(tmp_path / "file").put("n", 1)
