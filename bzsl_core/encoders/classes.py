"""Moved."""

from .encoder import class_vectors as class_vectors  # MOVED: bzsl_core.encoders.encoder
from .encoder import encode_classes as encode_classes  # MOVED: bzsl_core.encoders.encoder
