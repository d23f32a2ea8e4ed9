"""Another model's scores, made safe to correct."""

from typing import Any

import numpy as np

from ..support.errors import InputError
from ..support.types import Floats

_ZERO_BELOW_BEST = 30.0  # nats: a zero probability counts as about 1e-13 of the row's largest
_WIDEST_GAP = 1e12
_SUMS_TO_ONE = 0.05  # Probabilities are often saved with two or three decimals.


def are_probabilities(values: Floats) -> bool:
    in_range = bool(((values >= 0) & (values <= 1)).all())
    return in_range and bool((np.abs(values.sum(axis=1) - 1) < _SUMS_TO_ONE).all())


def as_logits(scores: Any, probabilities: bool | None = None) -> Floats:
    """Finite (N, C) logits. By default, rows in [0, 1] that sum to 1 count as probabilities."""
    try:
        values = np.array(scores, dtype=np.float64, order="F")
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores must all be numbers ({error}).") from None
    if values.ndim != 2 or values.shape[1] < 2 or not len(values):
        raise InputError(
            f"The scores have shape {values.shape}. Give one row an example and one column a class."
        )
    for row, column in np.argwhere(np.isnan(values) | (values == np.inf))[:1]:
        raise InputError(
            f"The score in row {row + 1}, column {column + 1} is {values[row, column]}. "
            "Replace it with a finite number, or remove the row."
        )
    if are_probabilities(values) if probabilities is None else probabilities:
        for row, column in np.argwhere(values < 0)[:1]:
            raise InputError(
                f"The probability in row {row + 1}, column {column + 1} is negative. "
                "If these are logits, say so."
            )
        with np.errstate(divide="ignore"):
            values = np.log(values)
    best = values.max(axis=1, keepdims=True)
    for row in np.flatnonzero(np.isinf(best)):
        raise InputError(f"Row {row + 1} gives every class zero probability. Remove the row.")
    impossible = values < best - _WIDEST_GAP
    lowest = np.where(impossible, best, values).min(axis=1, keepdims=True)
    return np.where(impossible, np.minimum(lowest, best - _ZERO_BELOW_BEST), values)
