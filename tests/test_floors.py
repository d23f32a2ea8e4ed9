"""The lowest versions that pyproject.toml declares. scripts/test-versions installs them."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
ALLOWED = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(("name", "version"), [("h5py", "3.10.0"), ("pyarrow", "15.0.2")])
def test_no_release_built_for_numpy_1_is_allowed(name, version):
    assert "1.26.4" not in ALLOWED["numpy"]
    assert version not in ALLOWED[name]


def test_every_dependency_has_a_floor():
    operators = {name: {bound.operator for bound in bounds} for name, bounds in ALLOWED.items()}
    assert [name for name, used in operators.items() if ">=" not in used] == []


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_has_wheels_for_it(machine, allowed):
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    numbas = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == "numba"]
    bounds = [each.specifier for each in numbas if not each.marker or each.marker.evaluate(mac)]
    assert all("0.62.1" in bound for bound in bounds)
    assert all("0.63.0" in bound for bound in bounds) == allowed


def test_the_script_starts_from_the_oldest_python_declared():
    oldest = PROJECT["requires-python"].removeprefix(">=")
    assert f"lowest) python={oldest} " in (ROOT / "scripts" / "test-versions").read_text()
