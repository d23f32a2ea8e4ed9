"""A whole report in one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from bzsl_core import Explorer, InputError, Params
from bzsl_core.families import family_of
from bzsl_core.inspection import locate
from bzsl_core.params import DEFAULTS
from bzsl_core.support import Progress, no_progress

from ..export.folder import check_folder, write_folder
from .exhibit import PAGE, encoded, page_of

COLUMN_WIDTH = 3.3  # inches: one column of a two-column paper
_WIDTHS = (3, 12)
_CLASSES_BY_DEFAULT = 3
_SEARCH_SHARE = 0.4  # of the work, roughly


@dataclass(frozen=True)
class Report:
    """What `write_report` wrote, and what a reader should know of it."""

    page: Path
    files: tuple[Path, ...]  # the page among them
    params: Params  # the setting that is reported
    notices: tuple[str, ...]


def write_report(
    explorer: Explorer,
    folder: str | os.PathLike[str],
    params: Params | None = None,
    *,
    classes: Sequence[Any] = (),
    width: float = COLUMN_WIDTH,
    progress: Progress = no_progress,
    **search: Any,
) -> Report:
    """Write figures, tables and `report.html` into a folder, and say what was written.

    Parameters
    ----------
    explorer : Explorer
        Holds the data set.
    folder : str or path
        Made if it is missing. The files of an earlier report in it are replaced or removed, unless
        they have been edited. No other file is touched.
    params : Params, optional
        The setting. By default, the one that ``explorer.tune(**search)`` chooses on validation.
    classes : sequence of class names
        Each gets a figure of its meta-class. By default the first three unseen ones by name do.
    width : float
        Of the figures, from 3 to 12 inches. Above 5, text and lines grow with it, for slides.
    progress : callable
        Given the share done, from 0 to 1.
    **search
        Arguments of `Explorer.tune`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from bzsl_core import Explorer, Params, load_dataset
    >>> explorer = Explorer(load_dataset("digits"))
    >>> with TemporaryDirectory() as folder:
    ...     report = write_report(explorer, folder, Params(), classes=["6"])
    >>> report.page.name
    'report.html'
    """
    folder, data = Path(folder).expanduser(), explorer.data
    check_ready(folder)
    _check_choices(params, width, search)
    names = _chosen_classes(explorer, classes)
    # These import matplotlib, which `check_ready` has found.
    from .contents import Contents
    from .style import unprintable

    notices, done = [], 0.0
    if params is None:
        found = explorer.tune(progress=lambda share: progress(_SEARCH_SHARE * share), **search)
        explorer, params = explorer.with_components(found.n_components), found.params
        notices, done = list(found.notices), _SEARCH_SHARE
    has_no_test = data.seen[data.test_labels].all() and data.seen.sum() > 2
    contents = Contents(explorer, params, "validation" if has_no_test else "test", width)
    exhibits = list(contents.exhibits(names, lambda share: progress(done + (1 - done) * share)))

    summary = explorer.summary(params, contents.rows)
    notices += [*summary.warnings, *summary.notices]
    if has_no_test:
        notices.append("No unseen class has test rows, so the figures show the validation task.")
    if boxed := unprintable(data.class_names):
        notices.append(
            f"The figures' font lacks characters of {len(boxed)} class names, such as {boxed[0]}, "
            "and draws boxes for them. Rename those classes for print."
        )
    files = {name: content for exhibit in exhibits for name, content in exhibit.files().items()}
    files[PAGE] = encoded(page_of(data.name, contents.provenance, notices, exhibits))
    written = write_folder(folder, "report", files, data.files)
    return Report(folder / PAGE, tuple(written.files), params, (*notices, *written.notices))


def check_ready(folder: Path) -> None:
    """Fail before the work if matplotlib is missing, or `folder` cannot be a folder."""
    if find_spec("matplotlib") is None:
        raise InputError("A report is drawn with matplotlib. Run: pip install 'bzsl[report]'")
    check_folder(folder, "report")


def _check_choices(params: Params | None, width: float, search: dict[str, Any]) -> None:
    """Refuse what no report can be made of, before any search."""
    if params is not None and search:
        raise InputError(f"A setting is given, so there is no search for {', '.join(search)}.")
    if not _WIDTHS[0] <= width <= _WIDTHS[1]:
        raise InputError("The width is {}. Give {} to {} inches.".format(width, *_WIDTHS))
    if (family := family_of(params or search.get("base", DEFAULTS))).is_baseline:
        raise InputError(
            f"{family.label} is a baseline, with no meta-classes to draw. Choose the full, "
            "diagonal or tied model, or use `bzsl compare` for its scores."
        )


def _chosen_classes(explorer: Explorer, classes: Sequence[Any]) -> list[str]:
    """The classes' names as the data spells them, each once."""
    data, asked = explorer.data, [classes] if isinstance(classes, str) else classes
    by_name = np.argsort(data.name_ranks)
    found = [locate(explorer.task("test"), name)[1] for name in asked]
    chosen = found or by_name[~data.seen[by_name]][:_CLASSES_BY_DEFAULT].tolist()
    return [data.class_names[c] for c in dict.fromkeys(chosen)]
