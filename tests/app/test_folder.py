import itertools
from pathlib import Path

import pytest

from bzsl_app.export.folder import write_folder


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", range(5))
def test_a_write_that_is_killed_at_any_step_does_not_stop_the_next(tmp_path, monkeypatch, renames):
    def replace(source, target, rename=Path.replace):
        if next(count) >= renames:
            raise Killed
        return rename(source, target)

    folder, count = tmp_path / "report", itertools.count()
    write_folder(folder, "report", dict.fromkeys("abc", b"first"))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        with pytest.raises(Killed):
            write_folder(folder, "report", dict.fromkeys("bcd", b"second"))
    assert write_folder(folder, "report", dict.fromkeys("ab", b"third")).notices == []
    assert sorted(path.name for path in folder.iterdir()) == ["a", "b", "report-files.json"]
