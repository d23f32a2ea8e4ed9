from .builtin import BUILT_IN, opening_params
from .class_words import names_among, preview_classes, preview_start, read_classes
from .downloads import DOWNLOADS, fetch, installed, is_installed
from .embedded import write_embedded
from .errors import OptionError
from .examples import Photos, Texts, list_photos
from .limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, MAX_UPLOAD_MB
from .load import Request, known_source, stamp
from .options import DATA_OPTIONS
from .roles import Part, RoleMap
from .scan import FEATURES_FILE, IMAGENET_SPLITS, NAME_FILES, SPLITS_FILE
from .xlsa17 import write_xlsa17

__all__ = [
    "BUILT_IN",
    "DATA_OPTIONS",
    "DOWNLOADS",
    "FEATURES_FILE",
    "IMAGENET_SPLITS",
    "MAX_CLASSES",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_UNPACKED_BYTES",
    "MAX_UPLOAD_MB",
    "NAME_FILES",
    "SPLITS_FILE",
    "OptionError",
    "Part",
    "Photos",
    "Request",
    "RoleMap",
    "Texts",
    "fetch",
    "installed",
    "is_installed",
    "known_source",
    "list_photos",
    "names_among",
    "opening_params",
    "preview_classes",
    "preview_start",
    "read_classes",
    "stamp",
    "write_embedded",
    "write_xlsa17",
]
