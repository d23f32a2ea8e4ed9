"""Side information from words: a vector for each class, from its name and its description."""

from collections.abc import Sequence

import numpy as np

from ..data.examples import EncoderRecord
from ..data.names import readable
from ..support.errors import InputError
from ..support.types import Floats
from .encoder import Encoder


def class_text(name: str, description: str, is_caption: bool) -> str:
    """The words that stand for a class. A photo–text model was trained on captions, so gets one."""
    words, description = readable(name).strip() or name, description.strip()
    if is_caption:
        return f"a photo of a {words}. {description}".strip()
    return f"{words}: {description}" if description else words


def class_vectors(
    encoder: Encoder, names: Sequence[str], descriptions: Sequence[str] | None = None
) -> Floats:
    """(C, A) One vector of unit length a class."""
    described = zip(names, descriptions or [""] * len(names), strict=True)
    texts = [class_text(name, text, encoder.reads("photo")) for name, text in described]
    encoded = encoder.encode_texts(texts)
    if encoded.problems:
        raise InputError("A class has neither a name nor a description. Give it one.")
    vectors = encoded.features.astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode_classes(
    record: EncoderRecord,
    names: Sequence[str],
    descriptions: Sequence[str] | None = None,
    may_download: bool = True,
    confined: bool = False,
) -> Floats:
    """(C, A) Side information for further classes, made as that of the record's data set was."""
    if record.text_model is None or record.text_revision is None:
        raise InputError(
            "These classes are described by attributes, not words. Give the new class's attributes."
        )
    encoder = Encoder.pinned(record.text_model, record.text_revision, may_download, confined)
    return class_vectors(encoder, names, descriptions)
