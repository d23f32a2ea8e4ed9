"""What every layer needs: the error type, type aliases, caching, threads and safe writing."""

from .cache import ByteCache
from .database import Database
from .errors import InputError
from .files import (
    cache_folder,
    check_writable,
    guarding_inputs,
    make_folder,
    protect,
    reading,
    written_atomically,
)
from .parallel import giving_way
from .records import Record
from .types import Bools, Components, Floats, Ints, Progress, no_progress
