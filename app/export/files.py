"""Whole files: a data set in the xlsa17 layout, and templates."""

import io
import zipfile
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bzsl_core import Dataset
from bzsl_core.data import validation_tasks
from bzsl_core.io import write_xlsa17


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
    folder, names = files(__package__), ("samples.csv", "attributes.csv")
    return {name: (folder / f"template_{name}").read_text("utf-8") for name in names}
