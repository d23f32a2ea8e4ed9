import json
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import bzsl_core
from benchmarks.driver import dashboard

ROOT = Path(__file__).parents[1]
EXAMPLE = """
from bzsl_core import Explorer, load_dataset
from bzsl_app import figures

explorer = Explorer(load_dataset("letters"))
search = explorer.tune()
explorer.sweep(search.params, "kappa1").to_frame()
explorer.confusion(search.params).to_frame()
explorer.explain(search.params, row=7).to_frame()
explorer.compare("eszsl").to_frame()
figures.contours(explorer.meta_class(search.params, "R")).to_html()
model = explorer.fit(search.params)
model.save("model.npz")
print(type(model).__name__)
"""


def test_the_docs_cover_the_public_names():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in bzsl_core.__all__ if f"`{name}" not in manual] == []


@pytest.mark.slow
def test_a_wheel_holds_every_file_and_runs_from_elsewhere(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    leftovers = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "build", "venv", "node_modules"
    )
    shutil.copytree(ROOT, source, ignore=leftovers)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", source]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next((source / "dist").glob("*.whl")), target, "zip")
    folders = {"app": "bzsl_app", "bzsl_core": "bzsl_core", "data": "bzsl_data"}
    assert {path.name for path in target.glob("bzsl_*")} == set(folders.values())
    assert [path.suffix for path in target.iterdir() if "bzsl_" not in path.name] == [".dist-info"]
    for ours, theirs in folders.items():
        files = [path.relative_to(source / ours) for path in (source / ours).rglob("*.*")]
        assert [file for file in files if not (target / theirs / file).exists()] == []

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    command = [sys.executable, "-m", "bzsl_app.cli", "eval", "animals", "--json"]
    assert json.loads(subprocess.check_output(command, **options))["simulated"]
    example = [sys.executable, "-c", EXAMPLE]
    assert subprocess.check_output(example, text=True, **options).strip() == "BZSLClassifier"
    with (
        dashboard(**options) as (url, _),
        urllib.request.urlopen(f"{url}/bzsl/plotly.min.js") as js,
    ):
        assert b"plotly.js" in js.read(200)
