"""What every layer needs: the error type, type aliases, caching, threads and safe writing."""

from .cache import ByteCache
from .files import make_folder, written_atomically
from .types import Bools, Components, Floats, Ints, Progress

__all__ = [
    "Bools",
    "ByteCache",
    "Components",
    "Floats",
    "Ints",
    "Progress",
    "make_folder",
    "written_atomically",
]
