"""The peak memory of `bzsl predict` on ten times the rows: python -m benchmarks.predicting [ROWS]

The rows are simulated, with 64 features and 50 classes. Every run is a new process.
"""

import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from bzsl_app.cli import main as bzsl
from bzsl_core import BZSLClassifier

from .measure import in_new_process, peak_megabytes, seconds, show

N_FEATURES, N_CLASSES, N_SEEN = 64, 50, 40
ROWS_AT_ONCE = 50_000
MOST_GROWTH = 1.2
NAMES = [f"f{column}" for column in range(N_FEATURES)]
#: Each run's file ending and flags.
RUNS = {
    "CSV": ("csv",),
    "Parquet": ("parquet",),
    "npy": ("npy",),
    "npy, transductive, details": ("npy", "--transductive", "--details"),
}


def write_inputs(folder: Path, sizes: tuple[int, ...]) -> None:
    """A model, and files of these numbers of rows in every format."""
    rng = np.random.default_rng(0)
    attributes = rng.normal(size=(N_CLASSES, 8))
    means = attributes @ rng.normal(size=(8, N_FEATURES)) / 5

    def draw(labels: np.ndarray) -> np.ndarray:
        return (means[labels] + rng.normal(size=(len(labels), N_FEATURES))).astype(np.float32)

    labels = np.repeat(range(N_SEEN), 50)
    model = BZSLClassifier(attributes, covariance_type="tied", prototype_weight=1, temperature=1)
    model.set_params(calibrate=False)  # Validation might forbid adapting.
    model.fit(pd.DataFrame(draw(labels), columns=NAMES), labels).save(folder / "model.npz")
    for size in sizes:
        rows = draw(rng.integers(N_CLASSES, size=size)).round(3)
        table = pa.table(list(rows.T), names=NAMES)
        np.save(folder / f"{size}.npy", rows)
        csv.write_csv(table, folder / f"{size}.csv")
        parquet.write_table(table, folder / f"{size}.parquet", row_group_size=ROWS_AT_ONCE)


def predict(folder: Path, size: int, ending: str, *flags: str) -> tuple[float, float]:
    """One run's peak megabytes and seconds."""
    answers = folder / "answers.csv"
    words = [folder / "model.npz", folder / f"{size}.{ending}", "--output", answers, *flags]
    with redirect_stderr(StringIO()) as notices:
        taken = seconds(bzsl, ["predict", *map(str, words), "--no-provenance"])
    peak = peak_megabytes()
    assert answers.exists(), notices.getvalue()
    with answers.open() as lines:
        assert sum(1 for _ in lines) == size + 1
    answers.unlink()
    return peak, taken


def main(size: int = 100_000) -> None:
    """Print each run's memory at `size` rows and at ten times that."""
    table = {}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # A new process starts from its parent's peak, so the parent must stay small.
        in_new_process(write_inputs, folder, (size, 10 * size))
        for name, run in RUNS.items():
            (small, _), (large, taken) = (
                in_new_process(predict, folder, rows, *run) for rows in (size, 10 * size)
            )
            table[name] = {
                f"MB at {size:,} rows": small,
                f"MB at {10 * size:,} rows": large,
                f"ratio (at most {MOST_GROWTH})": large / small,
                "rows a second": 10 * size / taken,
            }
    show(table)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
