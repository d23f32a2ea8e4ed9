"""Where a report may go, and writing it there whole."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.support import check_writable, make_folder, written_atomically

from .page import GENERATOR

PAGE = "report.html"


def check_ready(folder: Path) -> None:
    """Fail before the work if matplotlib is missing, or `folder` cannot be a folder."""
    if find_spec("matplotlib") is None:
        raise InputError("A report is drawn with matplotlib. Run: pip install 'bzsl[report]'")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Name a folder for the report.")


def write_files(folder: Path, files: Mapping[str, bytes], inputs: Iterable[Path]) -> list[Path]:
    """Write all the files or none. They replace an earlier report's, and nothing else."""
    paths, inputs = [make_folder(folder) / name for name in files], list(inputs)
    holds_report = _is_report(folder / PAGE)
    for path in paths:
        check_writable(path, inputs)
        if path.exists() and not holds_report:
            raise InputError(f"{path} exists, and is not from a report. Choose another folder.")
    with ExitStack() as stack:
        for path, content in zip(paths, files.values(), strict=True):
            stack.enter_context(written_atomically(path)).write_bytes(content)
    return paths


def _is_report(page: Path) -> bool:
    """Whether this is a page that bzsl wrote."""
    return page.is_file() and GENERATOR.encode() in page.read_bytes()
