"""`Encoder`: photos or texts in, features out, in batches and through the cache."""

import hashlib
import os
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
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

MAX_CHARACTERS = 100_000  # of a text that are given to a model, which reads far fewer

_PHOTOS_A_BATCH = 16
_TEXTS_A_BATCH = 256
_KEYS_A_LOOK_UP = 512
_PHOTO_SIDE = 768  # Above what encoders look at, so shrinking to it first loses nothing.
_DECODING_THREADS = 4
# Tokenizers are not safe to share between threads, and one model already uses every core.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Encoded:
    """The features of n examples, less those that could not be encoded."""

    features: Floats  # (kept.sum(), F) float32, in the examples' order
    kept: Bools  # (n,)
    problems: dict[int, str]  # the reason why each other example was skipped, by position
    n_cut: int  # how many texts were too long, so that only their start was read


@dataclass(frozen=True)
class Encoder:
    """A pretrained model. It is loaded only when it meets something that is not in the cache."""

    checkpoint: Checkpoint

    @classmethod
    def named(cls, name: str, may_download: bool = True) -> Self:
        """The model in a folder, or on the hub as `name` or `name@revision`."""
        checkpoint.require_extra()
        folder = os.path.expanduser(name)  # noqa: PTH111  pathlib raises on an odd name.
        if os.path.isdir(folder):  # noqa: PTH112
            return cls(checkpoint.in_folder(Path(folder)))
        name, _, revision = name.partition("@")
        return cls(checkpoint.on_hub(name, revision or None, may_download))

    @classmethod
    def pinned(cls, name: str, revision: str, may_download: bool, confined: bool) -> Self:
        """Exactly the model that a record names. If `confined`, it may not be a folder."""
        checkpoint.require_extra()
        if confined or not os.path.isabs(name) or not os.path.isdir(name):  # noqa: PTH112, PTH117
            return cls(checkpoint.on_hub(name, revision, may_download))
        found = checkpoint.in_folder(Path(name))
        if found.revision != revision:
            raise InputError(
                f"The encoder in {name} has changed since these features were made. Put the "
                "earlier one back, or encode the data set again."
            )
        return cls(found)

    @classmethod
    def from_record(
        cls, record: EncoderRecord, may_download: bool = True, confined: bool = False
    ) -> Self:
        """The model that made a data set's features, to encode new examples alike."""
        if record.kind not in ("photo", "text"):
            raise InputError("These features were given as numbers. Give new rows as numbers too.")
        return cls.pinned(record.name, record.revision, may_download, confined)

    def reads(self, kind: str) -> bool:
        """Whether the model encodes this kind of example, "photo" or "text"."""
        return kind in self.checkpoint.kinds

    def encode_texts(self, texts: Sequence[str], progress: Progress = no_progress) -> Encoded:
        """Encode texts. Empty ones are skipped."""
        cleaned = [_as_bytes(text) for text in texts]

        def content(position: int) -> bytes:
            """The text at a position, unless it is empty."""
            if not cleaned[position]:
                raise Unusable("it is empty")
            return cleaned[position]

        collector = self._start("text", len(texts), content, progress)
        # Texts of like length share a batch, so that little of it is padding.
        missing = sorted(collector.missing(), key=lambda position: -len(cleaned[position]))
        for batch in _batches(missing, _TEXTS_A_BATCH, progress):
            with self._network() as network:
                vectors, are_cut = network.texts([cleaned[position].decode() for position in batch])
            collector.add(batch, vectors, are_cut)
        return collector.result()

    def encode_photos(
        self, count: int, content: Callable[[int], bytes], progress: Progress = no_progress
    ) -> Encoded:
        """Encode `count` photos, of which only one batch is in memory at a time.

        `content(position)` returns a photo's file. If it raises Unusable, or the file cannot be
        decoded, the photo is skipped.
        """
        collector = self._start("photo", count, content, progress)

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

    def _start(
        self, kind: str, count: int, content: Callable[[int], bytes], progress: Progress
    ) -> "_FeatureCollector":
        """Hash every example, and take what the cache already holds."""
        if not self.reads(kind):
            raise InputError(
                f"The encoder {self.checkpoint.name} does not read {kind}s. Choose one that "
                "does, or leave the choice to bzsl."
            )
        collector, model = _FeatureCollector(count), f"{self.checkpoint.revision} {kind} ".encode()
        for block in blocks(count, _KEYS_A_LOOK_UP):
            progress(0.0)
            keys = []
            for position in range(block.start, block.stop):
                try:
                    key = hashlib.sha256(model + content(position)).digest()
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


class _FeatureCollector:
    """The features of `count` examples, as they come from the cache or from the network.

    Equal examples have one key, and are encoded once.
    """

    def __init__(self, count: int) -> None:
        self.problems: dict[int, str] = {}
        self._keys: dict[int, bytes] = {}
        self._waiting: dict[bytes, list[int]] = {}  # the positions that still lack each key
        self._features = np.empty((count, 0), dtype=np.float32)
        self._is_cut = np.zeros(count, dtype=bool)

    def expect(self, position: int, key: bytes) -> None:
        """Note which content an example has."""
        self._waiting.setdefault(key, []).append(position)

    def fill(self, entries: Sequence[cache.Entry]) -> None:
        """Give each entry's features to the examples that wait for them."""
        for key, vector, is_cut in entries:
            if not self._features.size:
                self._features = np.empty((len(self._features), len(vector)), dtype=np.float32)
            positions = self._waiting.pop(key)
            self._features[positions], self._is_cut[positions] = vector, is_cut

    def missing(self) -> list[int]:
        """One position for each content that must be encoded, to hand to `add` or `skip`."""
        self._keys = {positions[0]: key for key, positions in self._waiting.items()}
        return list(self._keys)

    def add(self, positions: Sequence[int], vectors: Floats, are_cut: Sequence[bool]) -> None:
        """Take a batch of new features. They are cached at once, so a stopped run can resume."""
        keys = [self._keys[position] for position in positions]
        entries = [cache.Entry(*entry) for entry in zip(keys, vectors, are_cut, strict=True)]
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
        return Encoded(features, kept, dict(sorted(self.problems.items())), int(self._is_cut.sum()))


@lru_cache(maxsize=2)  # one model for the examples, and one for the classes
def load_network(found: Checkpoint) -> Any:
    """A checkpoint's network, with `photos`, `texts` or both."""
    from . import networks

    return networks.load(found)


def _batches(positions: list[int], size: int, progress: Progress) -> Iterator[list[int]]:
    """Positions a batch at a time, with the share that is done reported after each."""
    for block in blocks(len(positions), size):
        yield positions[block]
        progress(block.stop / len(positions))


def _as_bytes(text: str) -> bytes:
    """What a model is given of a text, in UTF-8, with accents spelt one way."""
    return unicodedata.normalize("NFC", text.strip()[:MAX_CHARACTERS]).encode(errors="replace")
