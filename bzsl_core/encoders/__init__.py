"""Photos and texts to features, by pretrained models.

The models need the `encode` extra. PyTorch is imported only when something is not in the cache.
"""

from .checkpoint import has_extra, is_downloaded
from .choice import SENTENCE_MODEL, SUGGESTED, default_encoder
from .encoder import Encoded, Encoder, TextOptions, class_vectors, encode_classes
