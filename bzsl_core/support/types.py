"""Aliases shared by the whole core."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

#: How many principal components to keep; None means no PCA.
Components: TypeAlias = int | Literal["auto"] | None

#: Told the share of the work that is done, from 0 to 1. It may raise to stop the work.
Progress: TypeAlias = Callable[[float], None]


def no_progress(share: float) -> None:
    """The Progress of a caller that is not watching."""
