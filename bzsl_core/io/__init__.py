"""Files in and out, one format a module."""

from .builtin import BUILT_IN, opening_params
from .downloads import DOWNLOADS, fetch, installed
from .embedded import write_embedded
from .encoding import encode_photos
from .errors import OptionError
from .examples import Photos, Texts
from .limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, MAX_UPLOAD_MB
from .load import Request, stamp
from .new_rows import read_new_rows
from .options import DATA_OPTIONS, NORMALIZATIONS, DataOption
from .photos import list_photos
from .score_files import read_scores
from .xlsa17 import FEATURES_FILE, NAME_FILES, SPLITS_FILE, write_xlsa17

__all__ = [
    "BUILT_IN",
    "DATA_OPTIONS",
    "DOWNLOADS",
    "FEATURES_FILE",
    "MAX_CLASSES",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_UNPACKED_BYTES",
    "MAX_UPLOAD_MB",
    "NAME_FILES",
    "NORMALIZATIONS",
    "SPLITS_FILE",
    "DataOption",
    "OptionError",
    "Photos",
    "Request",
    "Texts",
    "encode_photos",
    "fetch",
    "installed",
    "list_photos",
    "opening_params",
    "read_new_rows",
    "read_scores",
    "stamp",
    "write_embedded",
    "write_xlsa17",
]
