"""What a user waits for, as whole commands: python -m benchmarks.waits [ROW…] [--data FOLDER]

Each wait is set against a yardstick that is timed in turn with it. Of several runs the quickest
counts, so only the row `first-run` includes compiling. No run finds a stored search.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from bzsl_core import Explorer, Params, load_dataset

from .browser import bare_command, time_opening
from .driver import chromium, dashboard, running, unused_port
from .measure import in_new_process, megabytes, seconds
from .moves import drag, measure_refit
from .shapes import SHAPES, Shape, simulate

Figures = dict[str, dict[str, str]]

_BZSL = (sys.executable, "-m", "bzsl_app.cli")
_PCA_AND_LDA = """
import sys
from scipy.io import loadmat
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

rows, splits = (loadmat(f"{sys.argv[1]}/{name}.mat") for name in ("res101", "att_splits"))
train = splits["trainval_loc"].ravel() - 1
model = make_pipeline(PCA(500), LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"))
model.fit(rows["features"].T[train], rows["labels"].ravel()[train])
"""
_TALL = Shape(seen=80, unseen=20, train_rows=12_800, test_rows=7_200)


def tune(data: Path, scratch: Path) -> Figures:
    """The extended search, against a script that fits PCA and shrunk linear discriminants once."""
    search = (*_BZSL, "tune", data, "--extended")
    script = (sys.executable, "-c", _PCA_AND_LDA, data)
    saving = (*search, "--save", scratch / "tuned.npz")
    yardstick, plain, saved = _quickest([script, search, saving], 2, scratch)
    return {
        "tune --extended": _compared(plain, yardstick, 3),
        "tune --extended --save": _compared(saved, yardstick, 3),
    }


def predict(data: Path, scratch: Path) -> Figures:
    """One row of features through the paper's model, against importing NumPy and pandas."""
    loaded, model, row = load_dataset(data), scratch / "model.npz", scratch / "row.npy"
    Explorer(loaded).fit(Params()).save(model)
    np.save(row, loaded.X_test[:1])
    commands = [(sys.executable, "-c", "import numpy, pandas"), (*_BZSL, "predict", model, row)]
    yardstick, taken = _quickest(commands, 4, scratch)
    return {"predict, one row": _compared(taken, yardstick, 2.5)}


def opening(_: Path, scratch: Path) -> Figures:
    """From `bzsl` to its first screen, against a bare Streamlit page from command to paint."""
    with chromium() as browser:
        runs = [(_open_bare(browser), *_open_ours(browser, _fresh(scratch))) for _ in range(2)]
    yardstick, charts, slider = np.min(runs, axis=0)
    return {
        "bzsl, to the first charts": _compared(charts, yardstick, 1.5),
        "bzsl, to the first live slider": _compared(slider, yardstick, 2),
    }


def move(_: Path, scratch: Path) -> Figures:
    """A move of m or s with the correction on, at AwA2's shape, against a direct refit."""
    refit = in_new_process(measure_refit, "AwA2")
    return {
        f"{name}, corrected": {
            "wait": f"{1000 * taken:.1f} ms",
            "yardstick": f"{refit:.1f} s",
            "ratio": f"{refit / taken:.0f}× faster",
            "target": "400× faster",
        }
        for name, taken in in_new_process(_corrected_moves).items()
    }


def memory(_: Path, scratch: Path) -> Figures:
    """The extended search's peak memory, on 20,000 simulated rows of 64 features."""
    data, path = simulate(_TALL, 64), scratch / "tall.npz"
    names = ("X_train", "y_train", "X_test", "y_test", "attributes")
    np.savez(path, **{name: np.asarray(getattr(data, name)) for name in names})
    peak = _run((*_BZSL, "tune", path, "--extended"), _fresh(scratch))
    return {"tune --extended, peak memory": {"wait": f"{peak:,.0f} MB", "target": "1,000 MB"}}


def first_run(_: Path, scratch: Path) -> Figures:
    """The first run after an install, which compiles the kernels, against the second."""
    kernels = {"NUMBA_CACHE_DIR": mkdtemp(dir=scratch)}
    with chromium() as browser:
        first, second = (_open_ours(browser, _fresh(scratch) | kernels) for _ in range(2))
    return {
        "first run, to the first charts": _compared(first[0], second[0]),
        "first run, to the first live slider": _compared(first[1], second[1]),
    }


ROWS: dict[str, Callable[[Path, Path], Figures]] = {
    each.__name__.replace("_", "-"): each
    for each in (tune, predict, opening, move, memory, first_run)
}


def _compared(taken: float, yardstick: float, target: float | None = None) -> dict[str, str]:
    """One line of the table."""
    return {
        "wait": f"{taken:.1f} s",
        "yardstick": f"{yardstick:.1f} s",
        "ratio": f"{taken / yardstick:.2f}×",
        "target": f"{target:g}×" if target else "",
    }


def _fresh(scratch: Path) -> dict[str, str]:
    """An environment in which bzsl has stored nothing."""
    return os.environ | {name: mkdtemp(dir=scratch) for name in ("BZSL_CACHE_DIR", "BZSL_DATA_DIR")}


def _run(command: tuple, environment: dict[str, str]) -> float:
    """Run a command to its end, and return its peak memory in MB."""
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed: {messages}")
    return megabytes(usage)


def _quickest(commands: list[tuple], repeats: int, scratch: Path) -> list[float]:
    """Each command's least seconds. They take turns, so that a busy spell slows them all."""
    runs = [[seconds(_run, each, _fresh(scratch)) for each in commands] for _ in range(repeats)]
    return np.min(runs, axis=0).tolist()


def _open_bare(browser: Browser) -> float:
    """The seconds from the bare page's command until its line is drawn."""
    with browser.new_page() as page:
        port, start = unused_port(), time.perf_counter()
        with running(bare_command(port), port):
            page.goto(f"http://127.0.0.1:{port}")
            page.wait_for_function("document.querySelector('.mark-line path')", polling=25)
            return time.perf_counter() - start


def _open_ours(browser: Browser, environment: dict[str, str]) -> list[float]:
    """The seconds from `bzsl` until its charts are drawn, and until a slider is live."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        start = time.perf_counter()
        with dashboard(env=environment) as (url, _):
            listening = time.perf_counter() - start
            return [listening + taken for taken in time_opening(page, url).values()]


def _corrected_moves() -> dict[str, float]:
    """The median seconds of a move of m, and of s, once the caches are full."""
    explorer, corrected = Explorer(simulate(SHAPES["AwA2"]), None), Params(alpha=1, beta=1)
    drag(explorer, corrected, "s")
    fields = {"m": "m_ratio", "s": "s"}
    return {name: np.median(drag(explorer, corrected, field)) for name, field in fields.items()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(os.environ.get("BZSL_REFERENCE_DATA", ""), "birds100"),
        help="a folder with res101.mat and att_splits.mat, for tune and predict "
        "(default: birds100 in BZSL_REFERENCE_DATA)",
    )
    arguments = parser.parse_args()
    chosen, figures = arguments.rows or list(ROWS), {}
    if unknown := set(chosen) - set(ROWS):
        parser.error(f"There is no row {min(unknown)}. Choose from {', '.join(ROWS)}.")
    if {"tune", "predict"} & set(chosen) and not arguments.data.is_dir():
        parser.error(f"There is no folder {arguments.data}. Give --data, or choose other rows.")
    with TemporaryDirectory() as scratch:
        for name in chosen:
            figures |= ROWS[name](arguments.data, Path(scratch))
    table = pd.DataFrame(figures, index=["wait", "yardstick", "ratio", "target"]).T
    print(table.to_string(na_rep=""))


if __name__ == "__main__":
    main()
