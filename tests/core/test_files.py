import os
import stat
import subprocess
import sys

import pytest

from bzsl_core.support import written_atomically

KILLED_WRITE = """
import os, pathlib, sys
from bzsl_core.support import written_atomically
with written_atomically(pathlib.Path(sys.argv[1])) as temporary:
    temporary.write_text("half")
    os._exit(9)
"""


def write(path, text):
    with written_atomically(path) as temporary:
        temporary.write_text(text)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_is_private_meanwhile(tmp_path, mode):
    path = tmp_path / "model.npz"
    path.write_text("older")
    path.chmod(mode)
    with written_atomically(path) as temporary:
        temporary.write_text("newer")
        assert mode_of(temporary) == 0o600
    assert (path.read_text(), mode_of(path)) == ("newer", mode)


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "plain").write_text("")
    write(tmp_path / "atomic", "")
    assert mode_of(tmp_path / "atomic") == mode_of(tmp_path / "plain")


@pytest.mark.slow
def test_the_next_write_removes_what_a_killed_one_left(tmp_path):
    path = tmp_path / "model.npz"
    path.write_text("older")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITE, path]).returncode == 9
    assert (path.read_text(), len(list(tmp_path.glob(".*.part")))) == ("older", 1)
    write(tmp_path / "other.csv", "")
    assert {each.name for each in tmp_path.iterdir()} == {"model.npz", "other.csv"}


def test_only_our_own_abandoned_files_are_removed(tmp_path):
    old, recent, theirs = (tmp_path / f".{stem}.part" for stem in ("a" * 32, "b" * 32, "film"))
    for path in (old, recent, theirs):
        path.touch()
    for path in (old, theirs):
        os.utime(path, (0, 0))
    with written_atomically(tmp_path / "first") as in_progress:
        in_progress.write_text("whole")
        write(tmp_path / "second", "")
    assert set(tmp_path.glob(".*.part")) == {recent, theirs}
    assert (tmp_path / "first").read_text() == "whole"
