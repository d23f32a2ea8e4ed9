"""Files in and out, from `load_dataset` down to the formats.

`layout` finds a source's files, `formats` reads each as cells or arrays, `assembly` gives every
part a role and makes a Draft of them, and `load` applies the data options to that.
"""

from .builtin import BUILT_IN, opening_params
from .downloads import DOWNLOADS, fetch, installed, is_installed
from .embedded import write_embedded
from .encoding import encode_photos
from .errors import OptionError
from .examples import Photos, Texts
from .layout import FEATURES_FILE, NAME_FILES, SPLITS_FILE
from .limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, MAX_UPLOAD_MB
from .load import Request, stamp
from .new_rows import NewRows, iter_new_rows, read_new_rows
from .options import DATA_OPTIONS, NORMALIZATIONS, DataOption
from .photos import list_photos
from .roles import Part, Preview
from .score_files import read_scores
from .sources import known_source
from .xlsa17 import write_xlsa17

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
    "NewRows",
    "OptionError",
    "Part",
    "Photos",
    "Preview",
    "Request",
    "Texts",
    "encode_photos",
    "fetch",
    "installed",
    "is_installed",
    "iter_new_rows",
    "known_source",
    "list_photos",
    "opening_params",
    "read_new_rows",
    "read_scores",
    "stamp",
    "write_embedded",
    "write_xlsa17",
]
