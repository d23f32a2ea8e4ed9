"""`Encoder`: photos or texts in, features out, in batches and through the cache."""

import hashlib
import json
import os
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL.Image import Image

from ..data.examples import EncoderRecord
from ..data.names import readable
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Bools, Floats, Progress, no_progress
from . import cache, checkpoint, pictures
from .checkpoint import Checkpoint
from .pictures import Unusable

MAX_CHARACTERS = 100_000  # of a text that are given to a model

_PHOTOS_A_BATCH = 16
_TEXTS_A_BATCH = 256
_KEYS_A_LOOK_UP = 512
_PHOTO_SIDE = 768  # Above what encoders look at, so shrinking to it first loses nothing.
_DECODING_THREADS = 4
_PHOTO_CAPTION = "a photo of a {}."  # An image–text model was trained on captions, not names.
# Tokenizers are not safe to share between threads, and one model already uses every core.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Encoded:
    """The features of n examples, less those that could not be encoded."""

    features: Floats  # (kept.sum(), F) float32, in the examples' order
    kept: Bools  # (n,)
    problems: dict[int, str]  # the reason why each other example was skipped, by position
    n_cut: int  # how many texts were too long, so that only their start was read
    n_averaged: int = 0  # how many were too long, and got the mean over their pieces


@dataclass(frozen=True)
class TextOptions:
    """How texts and class names are put to an encoder. Each option changes the features.

    Parameters
    ----------
    prefix : str
        Put before every text and every class's words, with a space between. E5 expects "query:".
    caption : str
        A class's words, with {} for its name. By default an image–text model gets
        "a photo of a {}.", and a text model the name alone.
    long_texts : {"start", "mean"}
        Of a text that is too long for the encoder, read the start, or average over its pieces.

    Examples
    --------
    >>> TextOptions(caption="a {}, a kind of bird.").class_text("Blue_Jay")
    'a Blue Jay, a kind of bird.'
    """

    prefix: str = ""
    caption: str = ""
    long_texts: str = "start"

    def __post_init__(self) -> None:
        if self.caption and "{}" not in self.caption:
            raise InputError(
                f"The caption {self.caption!r} has no place for the class's name. Mark it with "
                "{}, as in 'a photo of a {}.'"
            )
        if self.long_texts not in ("start", "mean"):
            raise InputError(
                f"Long texts cannot be read by {self.long_texts!r}. Use start or mean."
            )

    @classmethod
    def of(cls, record: EncoderRecord) -> Self:
        """The options with which a data set was encoded."""
        return cls(record.prefix, record.caption, record.long_texts)

    def class_text(self, name: str, description: str = "") -> str:
        """The words that stand for a class."""
        words, description = readable(name).strip() or name, description.strip()
        if self.caption:
            return f"{self.caption.replace('{}', words)} {description}".strip()
        return f"{words}: {description}" if description else words

    def prefixed(self, text: str) -> str:
        """A text behind the prefix."""
        return f"{self.prefix.strip()} {text}".lstrip()


_PLAIN = TextOptions()


@dataclass(frozen=True)
class Encoder:
    """A pretrained model. It is loaded only when it meets something that is not in the cache."""

    checkpoint: Checkpoint
    options: TextOptions = _PLAIN

    @classmethod
    def named(cls, name: str, may_download: bool = True, options: TextOptions = _PLAIN) -> Self:
        """The model in a folder, or on the hub as `name` or `name@revision`."""
        checkpoint.require_extra()
        folder = os.path.expanduser(name)  # noqa: PTH111  pathlib raises on an odd name.
        if os.path.isdir(folder):  # noqa: PTH112
            return cls(checkpoint.in_folder(Path(folder)), options)
        name, _, revision = name.partition("@")
        return cls(checkpoint.on_hub(name, revision or None, may_download), options)

    @classmethod
    def from_record(
        cls, record: EncoderRecord, may_download: bool = True, confined: bool = False
    ) -> Self:
        """The model that made a data set's features. If `confined`, it may not be a folder."""
        if record.kind not in ("photo", "text"):
            raise InputError("These features were given as numbers. Give new rows as numbers too.")
        found = checkpoint.at_revision(record.name, record.revision, may_download, confined)
        return cls(found, TextOptions.of(record))

    @classmethod
    def for_classes(
        cls, record: EncoderRecord, may_download: bool = True, confined: bool = False
    ) -> Self:
        """The model that encoded a data set's class names or descriptions."""
        name, revision = record.text_model, record.text_revision
        if name is None or revision is None:
            raise InputError(
                "These classes are described by attributes, not words. Give the new class's "
                "attributes."
            )
        found = checkpoint.at_revision(name, revision, may_download, confined)
        return cls(found, TextOptions.of(record))

    def record(self, kind: str) -> EncoderRecord:
        """What a data set or a model keeps, so that new rows of this kind are encoded alike."""
        found = self.checkpoint
        return EncoderRecord(found.name, found.revision, kind, **asdict(self.options))

    def reads(self, kind: str) -> bool:
        """Whether the model encodes this kind of example, "photo" or "text"."""
        return kind in self.checkpoint.kinds

    def encode_texts(self, texts: Sequence[str], progress: Progress = no_progress) -> Encoded:
        """Encode texts. Empty ones are skipped."""
        cleaned = [_cleaned(text) for text in texts]
        if self.reads("photo"):
            # These models were trained on lower case, and SigLIP 2's tokenizer may not see to it.
            cleaned = [text.lower() for text in cleaned]
        options, is_averaged = self.options, self.options.long_texts == "mean"
        tag = f"text{json.dumps([options.prefixed(''), 'mean'])}" if is_averaged else "text"

        def key(position: int) -> bytes:
            """The key of the text at a position, unless it is empty."""
            if not cleaned[position]:
                raise Unusable("it is empty")
            return self._key(tag, options.prefixed(cleaned[position]).encode())

        collector = self._start("text", len(texts), key, progress)
        # Texts of like length share a batch, so that little of it is padding.
        missing = sorted(collector.missing(), key=lambda position: -len(cleaned[position]))
        for batch in _batches(missing, _TEXTS_A_BATCH, progress):
            with self._network() as network:
                found = _text_features(network, [cleaned[position] for position in batch], options)
            collector.add(batch, *found)
        encoded = collector.result()
        if not is_averaged:
            return encoded
        n_cut = sum(len(text.strip()) > MAX_CHARACTERS for text in texts)
        return replace(encoded, n_cut=n_cut, n_averaged=encoded.n_cut)

    def encode_photos(
        self, count: int, content: Callable[[int], bytes], progress: Progress = no_progress
    ) -> Encoded:
        """Encode `count` photos, of which only one batch is in memory at a time.

        `content(position)` returns a photo's file. If it raises Unusable, or the file cannot be
        decoded, the photo is skipped.
        """

        def key(position: int) -> bytes:
            """The key of the photo at a position."""
            file = content(position)
            # Version 1 of the cache holds these under "photo", with 10 or 12 bits read as black.
            return self._key("photo16" if pictures.has_sixteen_bits(file) else "photo", file)

        collector = self._start("photo", count, key, progress)

        def decode(position: int) -> Image | None:
            """The picture at a position, or None if it is skipped."""
            try:
                return pictures.decode(content(position), _PHOTO_SIDE)
            except Unusable as reason:
                collector.skip(position, str(reason))
                return None

        with ThreadPoolExecutor(_DECODING_THREADS) as pool:
            for batch in _batches(collector.missing(), _PHOTOS_A_BATCH, progress):
                decoded = zip(batch, pool.map(decode, batch), strict=True)
                photos = {position: photo for position, photo in decoded if photo is not None}
                if photos:
                    with self._network() as network:
                        vectors = network.photos(list(photos.values()))
                    collector.add(list(photos), vectors, [False] * len(photos))
        return collector.result()

    def _key(self, tag: str, content: bytes) -> bytes:
        """What the cache keeps features under: the model, how it reads, and what it is given."""
        return hashlib.sha256(f"{self.checkpoint.revision} {tag} ".encode() + content).digest()

    def _start(
        self, kind: str, count: int, key_at: Callable[[int], bytes], progress: Progress
    ) -> "_FeatureCollector":
        """Hash every example, and take what the cache already holds."""
        if not self.reads(kind):
            raise InputError(
                f"The encoder {self.checkpoint.name} does not read {kind}s. Choose one that "
                "does, or leave the choice to bzsl."
            )
        collector = _FeatureCollector(count)
        for block in blocks(count, _KEYS_A_LOOK_UP):
            progress(0.0)
            keys = []
            for position in range(block.start, block.stop):
                try:
                    key = key_at(position)
                except Unusable as reason:
                    collector.problems[position] = str(reason)
                else:
                    collector.expect(position, key)
                    keys.append(key)
            collector.fill(cache.look_up(keys))
        return collector

    @contextmanager
    def _network(self) -> Iterator[Any]:
        """The loaded model, for this thread alone. What the libraries raise becomes a message."""
        try:
            with _one_at_a_time:
                yield load_network(self.checkpoint)
        except MemoryError:
            raise
        except Exception as error:
            reason = " ".join(str(error).split())[:200]
            if "trust_remote_code" in str(error) or "custom code" in reason:
                reason = "it needs code of its own, which bzsl never runs"
            raise InputError(
                f"The encoder {self.checkpoint.name} cannot be used ({reason}). Choose another."
            ) from error


def class_vectors(
    encoder: Encoder, names: Sequence[str], descriptions: Sequence[str] | None = None
) -> Floats:
    """(C, A) One vector of unit length a class."""
    described = zip(names, descriptions or [""] * len(names), strict=True)
    options = encoder.options
    if encoder.reads("photo") and not options.caption:
        options = replace(options, caption=_PHOTO_CAPTION)
    encoded = encoder.encode_texts([options.class_text(name, text) for name, text in described])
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
    return class_vectors(Encoder.for_classes(record, may_download, confined), names, descriptions)


class _FeatureCollector:
    """The features of `count` examples, as they come from the cache or from the network.

    Equal examples have one key, and are encoded once.
    """

    def __init__(self, count: int) -> None:
        self.problems: dict[int, str] = {}
        self._keys: dict[int, bytes] = {}
        self._waiting: dict[bytes, list[int]] = {}  # the positions that still lack each key
        self._features = np.empty((count, 0), dtype=np.float32)
        self._is_overlong = np.zeros(count, dtype=bool)

    def expect(self, position: int, key: bytes) -> None:
        """Note which content an example has."""
        self._waiting.setdefault(key, []).append(position)

    def fill(self, entries: Sequence[cache.Entry]) -> None:
        """Give each entry's features to the examples that wait for them."""
        for key, vector, is_overlong in entries:
            if not self._features.size:
                self._features = np.empty((len(self._features), len(vector)), dtype=np.float32)
            positions = self._waiting.pop(key)
            self._features[positions], self._is_overlong[positions] = vector, is_overlong

    def missing(self) -> list[int]:
        """One position for each content that must be encoded, to hand to `add` or `skip`."""
        self._keys = {positions[0]: key for key, positions in self._waiting.items()}
        return list(self._keys)

    def add(self, positions: Sequence[int], vectors: Floats, are_overlong: Sequence[bool]) -> None:
        """Take a batch of new features. They are cached at once, so a stopped run can resume."""
        keys = [self._keys[position] for position in positions]
        entries = [cache.Entry(*entry) for entry in zip(keys, vectors, are_overlong, strict=True)]
        cache.keep(entries)
        self.fill(entries)

    def skip(self, position: int, reason: str) -> None:
        """Leave out an example, and its copies."""
        self.problems.update(dict.fromkeys(self._waiting.pop(self._keys[position]), reason))

    def result(self) -> Encoded:
        """What was collected."""
        kept = np.ones(len(self._features), dtype=bool)
        kept[list(self.problems)] = False
        features = self._features if kept.all() else self._features[kept]
        return Encoded(
            features, kept, dict(sorted(self.problems.items())), int(self._is_overlong.sum())
        )


@lru_cache(maxsize=2)  # one model for the examples, and one for the classes
def load_network(found: Checkpoint) -> Any:
    """A checkpoint's network, with `photos`, `texts` or both."""
    from . import networks

    return networks.load(found)


def _text_features(
    network: Any, texts: list[str], options: TextOptions
) -> tuple[Floats, list[bool]]:
    """The (n, F) features of texts, and whether each is longer than the network reads at once."""

    def fits(text: str) -> bool:
        """Whether the network reads all of a text."""
        return network.reads_whole(options.prefixed(text))

    are_overlong = [not fits(text) for text in texts]
    features = network.texts([options.prefixed(text) for text in texts])
    if options.long_texts == "mean":
        for row in np.flatnonzero(are_overlong):
            pieces = _pieces(texts[row], fits)
            vectors = network.texts([options.prefixed(piece) for piece in pieces])
            mean = np.average(vectors, axis=0, weights=[len(piece) for piece in pieces])
            # A mean is shorter than its parts, which would set long texts apart from short ones.
            features[row] = mean * np.linalg.norm(vectors, axis=1).mean() / np.linalg.norm(mean)
    return features, are_overlong


def _pieces(text: str, fits: Callable[[str], bool]) -> list[str]:
    """A text, halved until every piece fits: between words, if it has a space near the middle."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    space = re.search(r"\s", text[middle : middle + middle // 2])
    cut = middle + (space.start() if space else 0)
    return _pieces(text[:cut].rstrip(), fits) + _pieces(text[cut:].lstrip(), fits)


def _batches(positions: list[int], size: int, progress: Progress) -> Iterator[list[int]]:
    """Positions a batch at a time, with the share that is done reported after each."""
    for block in blocks(len(positions), size):
        yield positions[block]
        progress(block.stop / len(positions))


def _cleaned(text: str) -> str:
    """What a model is given of a text: valid Unicode, with accents spelt one way."""
    normal = unicodedata.normalize("NFC", text.strip()[:MAX_CHARACTERS])
    return normal.encode(errors="replace").decode()
