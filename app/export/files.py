"""Whole files: a data set in the xlsa17 layout, and templates."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from bzsl_core import Dataset
from bzsl_core.data import validation_tasks
from bzsl_core.io import write_xlsa17

from .tables import csv_text

_TEMPLATE_CLASSES = {
    # Role, attributes (aquatic, striped, hooves, hunter), and mean length and height in metres.
    "horse": ("seen", (0, 0, 1, 0), (2.4, 1.6)),
    "donkey": ("seen", (0, 0, 1, 0), (1.9, 1.1)),
    "tiger": ("seen", (0, 1, 0, 1), (2.9, 1.0)),
    "otter": ("seen", (1, 0, 0, 1), (1.1, 0.3)),
    "seal": ("seen", (1, 0, 0, 1), (1.7, 0.4)),
    "zebra": ("unseen", (0, 1, 1, 0), (2.3, 1.3)),
}
_TEMPLATE_ROWS = 10


def write_for_others(data: Dataset, folder: Path) -> None:
    """The xlsa17 layout. Others' code needs val_loc, so our first fold stands in if none is set."""
    validating = data.validation_classes
    if not len(validating) and data.seen.sum() > 2:
        validating = np.flatnonzero(data.seen)[~validation_tasks(data)[0].seen]
    write_xlsa17(data, validating, folder)


def xlsa17_zip(data: Dataset) -> bytes:
    """The files of `write_for_others`, as a zip."""
    stream = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(stream, "w") as archive:
        write_for_others(data, Path(folder))
        for file in sorted(Path(folder).iterdir()):
            archive.write(file, file.name)
    return stream.getvalue()


def template_files() -> dict[str, str]:
    """A small simulated pair of tables that loads as it is."""
    rng, classes = np.random.default_rng(0), []
    samples: list[list[object]] = []
    for name, (role, traits, means) in _TEMPLATE_CLASSES.items():
        classes.append([name, role, *traits])
        for row in range(_TEMPLATE_ROWS):
            split = "train" if role == "seen" and row > 1 else "test"
            sizes = np.round(means * rng.normal(1, 0.07, 2), 2)
            samples.append([f"simulated-{len(samples) + 1}", name, split, *sizes])
    headers = ["class", "role", "aquatic", "striped", "hooves", "hunter"]
    return {
        "samples.csv": csv_text(
            pd.DataFrame(samples, columns=["id", "class", "split", "length_m", "height_m"])
        ),
        "attributes.csv": csv_text(pd.DataFrame(classes, columns=headers)),
    }
