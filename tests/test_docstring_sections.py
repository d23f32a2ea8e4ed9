"""Every public callable says what it takes and returns, and has an example."""

import inspect
import re

import pytest

import bzsl_core
from bzsl_app import figures
from bzsl_core import Params


def public_callables():
    for module in (bzsl_core, figures):
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value) and issubclass(value, Exception):
                continue
            if inspect.isclass(value) or inspect.isfunction(value):
                yield pytest.param(value, id=name)
            for member, method in inspect.getmembers(value) if inspect.isclass(value) else ():
                is_public = inspect.isroutine(method) and not member.startswith("_")
                if is_public and method.__module__.startswith("bzsl"):
                    yield pytest.param(method, id=f"{name}.{member}")


def sections_of(thing):
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.getdoc(thing), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("thing", list(public_callables()))
def test_a_public_callable_has_its_sections(thing):
    sections, signature = sections_of(thing), inspect.signature(thing)
    assert ">>> " in sections.get("Examples", "")
    if thing is bzsl_core.Dataset:  # Users get one from `from_arrays` or `load_dataset`.
        assert "Attributes" in sections
        return
    headings = re.findall(r"^\S[^:\n]*", sections.get("Parameters", ""), flags=re.MULTILINE)
    missing = signature.parameters.keys() - {"self", *re.findall(r"\w+", " ".join(headings))}
    if thing is bzsl_core.BZSLClassifier:  # It refers to Params for these.
        missing -= vars(Params()).keys()
    assert not missing
    if not inspect.isclass(thing) and signature.return_annotation is not None:
        assert sections.keys() & {"Returns", "Yields"}
