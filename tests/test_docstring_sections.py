"""Every public callable says what it takes, and the main entry points have an example."""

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
def test_a_public_callable_names_its_parameters(thing):
    if thing is bzsl_core.Dataset:  # Users get one from `from_arrays` or `load_dataset`.
        assert "Attributes" in sections_of(thing)
        return
    # What many methods take is told once, on their class.
    owner = getattr(bzsl_core, thing.__qualname__.split(".")[0], thing)
    words = re.findall(r"\w+", inspect.getdoc(thing) + inspect.getdoc(owner))
    missing = inspect.signature(thing).parameters.keys() - {"self", *words}
    if thing is bzsl_core.BZSLClassifier:  # It refers to Params for these.
        missing -= vars(Params()).keys()
    assert not missing


@pytest.mark.parametrize("name", ["Explorer", "BZSLClassifier", "Params", "load_dataset"])
def test_a_main_entry_point_has_an_example(name):
    assert ">>> " in sections_of(getattr(bzsl_core, name))["Examples"]
