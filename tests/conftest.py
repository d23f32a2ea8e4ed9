import json
import os
from functools import cache
from pathlib import Path

import pytest

from bzsl_app.cli import main
from bzsl_core import load_dataset

#: Real photos' features and reference scores, which cannot be distributed with the project.
REFERENCE_DATA = Path(
    os.environ.get("BZSL_REFERENCE_DATA") or Path(__file__).parents[2] / "shared" / "data"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that needs a browser or the reference data is slow, whether it says so or not."""
    for item in items:
        if item.get_closest_marker("browser") or "reference_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def cache_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("BZSL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("BZSL_DATA_DIR", str(tmp_path / "kept"))
    # No test may reach the benchmarks' real host, even by mistake.
    monkeypatch.setattr("bzsl_core.io.downloads.ORIGIN", "unreachable://origin/")
    monkeypatch.setattr("bzsl_core.io.banking77.ORIGIN", "unreachable://origin/")
    monkeypatch.delenv("BZSL_MIRROR", raising=False)
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def reference_data():
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference data is absent; set BZSL_REFERENCE_DATA to its folder")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def real(reference_data):
    return cache(lambda name: load_dataset(reference_data / name))


@pytest.fixture(scope="session")
def built_in():
    return cache(load_dataset)


class Command:
    """Runs `bzsl` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *words, status=0):
        assert main(list(map(str, words))) == status, self._capsys.readouterr().err
        self.out, self.err = self._capsys.readouterr()
        return self.out

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def error(self, *words):
        assert self(*words, status=2) == ""
        return self.err


@pytest.fixture
def bzsl(capsys):
    return Command(capsys)
