"""Photos and texts to features, by pretrained models.

The models need the `encode` extra. PyTorch is imported only when something is not in the cache.
"""

from .checkpoint import is_downloaded
from .choice import SUGGESTED
from .classes import encode_classes
from .encoder import Encoder
from .work import Encoded

__all__ = ["SUGGESTED", "Encoded", "Encoder", "encode_classes", "is_downloaded"]
