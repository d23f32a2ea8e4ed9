"""Photos and texts to features, by pretrained models.

The models need the `encode` extra. PyTorch is imported only when something is not in the cache.
"""

from .checkpoint import is_downloaded
from .choice import SENTENCE_MODEL, SUGGESTED, default_encoder
from .encoder import Encoded, Encoder, class_vectors, encode_classes

__all__ = [
    "SENTENCE_MODEL",
    "SUGGESTED",
    "Encoded",
    "Encoder",
    "class_vectors",
    "default_encoder",
    "encode_classes",
    "is_downloaded",
]
