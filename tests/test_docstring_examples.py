"""The examples in docstrings run, and print what they say."""

import doctest
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import pytest


def modules_with_examples(package):
    root = Path(str(files(package)))
    for path in sorted(root.rglob("*.py")):
        if ">>> " in path.read_text(encoding="utf-8"):
            parts = path.relative_to(root).with_suffix("").parts
            yield ".".join([package, *parts]).removesuffix(".__init__")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [*modules_with_examples("bzsl_core"), *modules_with_examples("bzsl_app")]
)
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(name), optionflags=flags)
    assert (failed, attempted > 0) == (0, True)
