"""What is done to each row before anything is fitted: our feature transform, and scaling."""

import numpy as np

from ..support.types import Floats


def transformed(features: Floats, transform: str | None) -> Floats:
    """(N, F) rows as they are (None), at unit length ("l2"), or as sign(x)·√|x| at unit length."""
    if transform is None:
        return features
    rows = features.astype(np.float64)
    if transform == "sqrt":
        rows = np.copysign(np.sqrt(np.abs(rows)), rows)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= np.where(lengths > 0, lengths, 1)
    return rows


def center_and_scale(rows: Floats, standardize: bool) -> tuple[Floats, Floats]:
    """Each column's mean, and its standard deviation if `standardize` (else 1). Both are (F,)."""
    # A constant column must centre to exactly zero, or scaling would blow its rounding error up.
    constant = rows.min(axis=0) == rows.max(axis=0)
    center = np.where(constant, rows[0], rows.mean(axis=0, dtype=np.float64))
    if not standardize:
        return center, np.ones_like(center)
    return center, np.where(constant, 1.0, (rows - center).std(axis=0))
