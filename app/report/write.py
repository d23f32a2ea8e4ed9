"""A whole report in one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bzsl_core import Dataset, Explorer, InputError, Params
from bzsl_core.data import positions, suggestion
from bzsl_core.families import family_of
from bzsl_core.params import DEFAULTS
from bzsl_core.support import Progress, no_progress

from .exhibit import encoded
from .folder import PAGE, check_ready, write_files
from .page import page_of

COLUMN_WIDTH = 3.3  # inches: one column of a two-column paper
_WIDTHS = (3, 12)
_CLASSES_BY_DEFAULT = 3
_SEARCH_SHARE = 0.7  # of the work, roughly


@dataclass(frozen=True)
class Report:
    """What `write_report` wrote, and what a reader should know of it."""

    page: Path
    files: tuple[Path, ...]  # the page among them
    params: Params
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
    """Write figures, tables and `report.html` into `folder`, which is made if it is missing.

    Without `params`, the setting is that of `explorer.tune(**search)`. Each of `classes` gets a
    Figure 1; by default the first three unseen ones do. `width` is the figures', in inches.
    """
    folder, data = Path(folder).expanduser(), explorer.data
    check_ready(folder)
    _check_choices(params, width, search)
    names = _chosen_classes(data, classes)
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
    exhibits = contents.exhibits(names, lambda share: progress(done + (1 - done) * share))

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
    paths = write_files(folder, files, data.files)
    return Report(folder / PAGE, tuple(paths), params, tuple(notices))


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


def _chosen_classes(data: Dataset, classes: Sequence[Any]) -> list[str]:
    """The classes' names as the data spells them, each once."""
    asked = [classes] if isinstance(classes, str) else list(map(str, classes))
    found = positions(asked, data.class_names) if asked else np.flatnonzero(~data.seen)
    for name, position in zip(asked, found, strict=False):
        if position < 0:
            raise InputError(f"There is no class {name!r}.{suggestion(name, data.class_names)}")
    names = list(dict.fromkeys(data.class_names[c] for c in found))
    return names if asked else names[:_CLASSES_BY_DEFAULT]
