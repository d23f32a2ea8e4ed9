"""`load_dataset`: one way in for built-in sets, benchmarks and users' files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError
from . import fetch, names
from .builtin import BUILT_IN
from .dataset import Dataset
from .draft import Draft
from .grid import read_grid
from .layout import read_paths
from .published import benchmark_of
from .tables import attribute_table

Source: TypeAlias = str | os.PathLike[str]


def load_dataset(
    source: Source | Sequence[Source],
    *,
    attributes: Source | None = None,
    normalize: str | None = None,
    unseen: Sequence[str] | None = None,
    standardize: bool | None = None,
    fill_gaps: bool = False,
    seed: int = 0,
) -> Dataset:
    """Load a built-in or fetched set by name, or a folder, a zip, a file or a pair of files.

    attributes   Other side information: a table matched by class name, or a key in the file.
    normalize    "l2" or "zscore", for the attributes.
    unseen       The names of the unseen classes, in place of the file's.
    standardize  Whether models scale features on the training rows. By default, for tables only.
    fill_gaps    Fill missing values with means instead of refusing them.
    seed         For whatever part of the split the file leaves open.

    The result's `notices` say what was assumed or repaired.
    """
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed is {seed!r}. Use a whole number of at least 0.")
    table = Path(attributes) if attributes and os.path.isfile(attributes) else None  # noqa: PTH113
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    draft = _read(sources, table, fill_gaps)
    chosen = None
    if table:
        chosen = table.stem
        draft.attributes[chosen] = read_side_information(
            table, draft.classes, fill_gaps, draft.notices
        )
    elif attributes:
        chosen = str(attributes)
        if chosen not in draft.attributes:
            raise InputError(
                f"{chosen!r} is neither a file nor side information in this data set, which has: "
                f"{', '.join(draft.attributes)}."
            )
    if unseen is not None:
        draft.choose_unseen([unseen] if isinstance(unseen, str) else list(map(str, unseen)), seed)
    if standardize is not None:
        draft.details["standardize"] = standardize
    data = draft.finish(chosen, normalize, fill_gaps, seed)
    benchmark = benchmark_of(data)
    return replace(data, credit=benchmark.credit) if benchmark else data


def _read(sources: list[Source], attributes: Path | None, fill_gaps: bool) -> Draft:
    if not sources or not str(sources[0]).strip():
        raise InputError(f"No data set was named. Give a path, or one of: {', '.join(BUILT_IN)}.")
    name = sources[0].lower() if len(sources) == 1 and isinstance(sources[0], str) else ""
    if name in BUILT_IN:
        draft = BUILT_IN[name]()
    elif name in fetch.installed():
        draft = read_paths([fetch.installed_folder(name)], attributes, fill_gaps)
    else:
        paths = [Path(os.path.expanduser(source)) for source in sources]  # noqa: PTH111
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110  pathlib raises on an overlong name.
                remedy = f"Check the path, or use a built-in set: {', '.join(BUILT_IN)}."
                if name in fetch.DOWNLOADS:
                    remedy = f"Download the benchmark first, with `bzsl fetch {name}`."
                raise InputError(f"There is no file or folder at {path}. {remedy}")
        draft, name = read_paths(paths, attributes, fill_gaps), paths[0].resolve().name
    draft.details["name"] = name
    return draft


def read_side_information(
    path: Path, classes: pd.Index, fill_gaps: bool, notices: list[str]
) -> pd.DataFrame:
    """A table's rows for these classes, in their order."""
    table = attribute_table(read_grid(path, "attributes"), fill_gaps, notices)
    wanted, known = [str(name) for name in classes], list(table.index)
    found = names.positions(wanted, known)
    for c in np.flatnonzero(found < 0):
        raise InputError(
            f"{path.name} has no row for class {wanted[c]!r} ({np.sum(found < 0)} missing in "
            f"all). Give every class a row.{names.suggestion(wanted[c], known)}"
        )
    return table.iloc[found].set_axis(classes)


def with_attributes(data: Dataset, name: str) -> Dataset:
    """The same rows, described by one of the data set's other tables."""
    tables = {data.attribute_name: data.attributes, **data.other_attributes}
    return replace(data, attributes=tables.pop(name), attribute_name=name, other_attributes=tables)
