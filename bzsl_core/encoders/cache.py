"""Features that were already computed, on the disk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..support.database import DiskCache
from ..support.types import Floats

#: A value is one byte for `is_overlong`, and then the vector in little-endian float32.
FEATURES = DiskCache("features-v3", budget=2 * 2**30)


class Entry(NamedTuple):
    """One example's features."""

    key: bytes  # a hash of the model and the content
    vector: Floats  # (F,)
    is_overlong: bool  # whether it is a text that is longer than the model reads at once


def look_up(keys: Sequence[bytes]) -> list[Entry]:
    """The entries for these keys, of which there may be up to 900."""
    found = FEATURES.get(keys).items()
    return [Entry(key, np.frombuffer(value[1:], "<f4"), bool(value[0])) for key, value in found]


def keep(entries: Sequence[Entry]) -> None:
    """Store entries, all or none."""
    FEATURES.put(
        {e.key: bytes([bool(e.is_overlong)]) + e.vector.astype("<f4").tobytes() for e in entries}
    )
