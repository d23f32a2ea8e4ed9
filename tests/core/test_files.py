import os
import stat
from pathlib import Path

import pytest

from bzsl_core.support import InputError, check_writable, written_atomically


def write(path, text):
    with written_atomically(path) as temporary:
        temporary.write_text(text)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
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


def test_a_read_only_file_is_refused_before_the_work_and_after_it(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("older")
    path.chmod(0o444)
    for attempt in (check_writable, lambda path: write(path, "newer")):
        with pytest.raises(InputError, match="read-only"):
            attempt(path)
    assert path.read_text() == "older"


def test_a_file_that_a_reader_holds_for_a_moment_is_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError] * 2, Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write(tmp_path / "answers.csv", "newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["newer"]
