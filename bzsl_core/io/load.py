"""`load_dataset`: one way in for built-in sets, benchmarks and users' files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..data import names
from ..data.dataset import Dataset
from ..data.published import benchmark_of
from ..data.splits import stratified_sample
from ..support.errors import InputError
from . import downloads
from .builtin import BUILT_IN
from .draft import Draft
from .grid import read_grid
from .layout import read_paths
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
    sample: float = 1.0,
) -> Dataset:
    """Load a built-in or fetched set by name, or a folder, a zip, a file or a pair of files.

    attributes   Other side information: a table matched by class name, or a key in the file.
    normalize    "l2" or "zscore", for the attributes.
    unseen       The names of the unseen classes, in place of the file's.
    standardize  Whether models scale features on the training rows. By default, for tables only.
    fill_gaps    Fill missing values with means instead of refusing them.
    seed         For whatever part of the split the file leaves open.
    sample       The share of each class's rows to keep, for a set that is too large.

    The result's `notices` say what was assumed or repaired.
    """
    is_file = attributes is not None and os.path.isfile(attributes)  # noqa: PTH113
    request = Request(
        paths=(source,) if isinstance(source, str | os.PathLike) else tuple(source),
        tables=(attributes,) if attributes and is_file else (),
        attributes=str(attributes) if attributes and not is_file else None,
        normalize=normalize,
        unseen=(unseen,) if isinstance(unseen, str) else None if unseen is None else tuple(unseen),
        standardize=standardize,
        fill_gaps=fill_gaps,
        seed=seed,
        sample=sample,
    )
    return request.load()


@dataclass(frozen=True)
class Request:
    """The arguments of `load_dataset`, as a value.

    Files of side information are in `tables`, and `attributes` is only ever a name, so a link may
    set every field but the first two without reaching the disk.
    """

    paths: tuple[Source, ...]
    tables: tuple[Source, ...] = ()
    attributes: str | None = None  # by default, the first of `tables`, or else the file's own
    normalize: str | None = None
    unseen: tuple[str, ...] | None = None
    standardize: bool | None = None
    fill_gaps: bool = False
    seed: int = 0
    sample: float = 1.0

    def load(self) -> Dataset:
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise InputError(f"The seed is {self.seed!r}. Use a whole number of at least 0.")
        if not 0 < self.sample <= 1:
            raise InputError(f"The sample is {self.sample!r}. Use a share above 0, up to 1.")
        tables = [Path(table) for table in self.tables]
        draft = _read(list(self.paths), tables[0] if tables else None, self.fill_gaps)
        for table in tables:
            draft.attributes[table.stem] = read_side_information(
                table, draft.classes, self.fill_gaps, draft.notices
            )
        chosen = self.attributes or (tables[0].stem if tables else None)
        if chosen and chosen not in draft.attributes:
            raise InputError(
                f"{chosen!r} is neither a file nor side information in this data set, which has: "
                f"{', '.join(draft.attributes)}."
            )
        if self.unseen is not None:
            draft.choose_unseen(list(map(str, self.unseen)), self.seed)
        if self.standardize is not None:
            draft.details["standardize"] = self.standardize
        data = draft.finish(chosen, self.normalize, self.fill_gaps, self.seed)
        if benchmark := benchmark_of(data):
            data = replace(data, credit=benchmark.credit)
        return data if self.sample == 1 else stratified_sample(data, self.sample)


def _read(sources: list[Source], attributes: Path | None, fill_gaps: bool) -> Draft:
    if not sources or not str(sources[0]).strip():
        raise InputError(f"No data set was named. Give a path, or one of: {', '.join(BUILT_IN)}.")
    name = sources[0].lower() if len(sources) == 1 and isinstance(sources[0], str) else ""
    if name in BUILT_IN:
        draft = BUILT_IN[name]()
    elif name in downloads.installed():
        draft = read_paths([downloads.installed_folder(name)], attributes, fill_gaps)
    else:
        paths = [Path(os.path.expanduser(source)) for source in sources]  # noqa: PTH111
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110  pathlib raises on an overlong name.
                remedy = f"Check the path, or use a built-in set: {', '.join(BUILT_IN)}."
                if name in downloads.DOWNLOADS:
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
