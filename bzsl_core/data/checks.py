"""Checks on arrays from users, shared by Dataset and the estimator."""

from typing import Any

import numpy as np
import pandas as pd

from ..support.errors import InputError
from ..support.types import Floats, Ints

# Squares of anything larger, summed over rows, could overflow.
LARGEST_VALUE = 1e100
ALL_ALIKE = (
    "every class has the same attributes, so nothing describes an unseen class and its scores "
    "would be chance. Give attributes that differ between classes."
)


def as_matrix(values: Any, what: str) -> Floats:
    """A finite, dense 2-D array. float32 stays float32, which halves a large data set's memory."""
    try:
        matrix = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if matrix.dtype.kind == "c":
            raise TypeError("they are complex")
        if matrix.dtype != np.float32:
            matrix = matrix.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must all be real numbers ({error}).") from None
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(
            f"The {what} have shape {matrix.shape}. Give a table with at least one column."
        )
    if matrix.size and not float(np.maximum(matrix.max(), -matrix.min())) < LARGEST_VALUE:
        row, column = np.argwhere(~(np.abs(matrix, dtype=np.float64) < LARGEST_VALUE))[0]
        raise InputError(
            f"The {what} hold {matrix[row, column]} in row {row + 1}, column {column + 1}. "
            "Replace it with a finite number of ordinary size, or remove the row."
        )
    return matrix


def as_attribute_table(attributes: Any) -> pd.DataFrame:
    """A float64 table indexed by class. Row i of a plain array is class i."""
    values = as_matrix(attributes, "attributes").astype(np.float64)
    if not isinstance(attributes, pd.DataFrame):
        return pd.DataFrame(values, columns=[f"attribute {i + 1}" for i in range(values.shape[1])])
    names = attributes.index.map(str)
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise InputError(f"The attributes have two rows for class {repeated!r}. Keep one.")
    return pd.DataFrame(values, index=attributes.index, columns=attributes.columns.map(str))


def are_all_alike(attributes: pd.DataFrame) -> bool:
    """Whether no attribute differs between any two classes."""
    return len(attributes) > 1 and not np.ptp(attributes.to_numpy(), axis=0).any()


def class_indices(labels: Any, classes: pd.Index, n_rows: int, table: str = "attributes") -> Ints:
    """Each label's position in `classes`."""
    given = np.asarray(labels, dtype=object)
    if given.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"There are {n_rows} rows but the labels have shape {given.shape}. "
            "Give one label a row."
        )
    given = given.ravel()
    indices = classes.get_indexer(pd.Index(given.tolist()))
    if (indices < 0).any():
        unknown = given[indices < 0]
        uses = sum(str(label) == str(unknown[0]) for label in unknown)
        raise InputError(
            f"The {table} have no class {unknown[0]!r}, which the labels use {uses} times. "
            "Add that class, or remove its rows."
        )
    return indices


def column_names(table: Any) -> tuple[str, ...] | None:
    """A DataFrame's column names, if they are all text."""
    columns = list(getattr(table, "columns", ()))
    return tuple(columns) if columns and all(isinstance(name, str) for name in columns) else None


def in_column_order(table: Any, names: tuple[str, ...] | None) -> Any:
    """Match columns by name where both sides have names."""
    given = column_names(table)
    if names is None or given is None or given == names:
        return table
    if missing := sorted(set(names) - set(given)):
        raise InputError(
            f"The rows have no feature {missing[0]!r} ({len(missing)} missing in all). "
            "Give every feature that the model was trained on."
        )
    return table[list(names)]


def require_two_seen_classes(counts: Ints) -> None:
    """Refuse counts of training rows, one a class, of which fewer than two are above 0."""
    if (found := np.count_nonzero(counts)) < 2:
        raise InputError(
            f"Only {found} of the classes have training rows. A meta-class is built from other "
            "seen classes, so give training rows for at least two."
        )
