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

from PIL.Image import Image

from ..data.examples import EncoderRecord
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Progress, no_progress
from . import cache, checkpoint, pictures
from .checkpoint import Checkpoint
from .pictures import Unusable
from .work import Encoded, Work

MAX_CHARACTERS = 100_000  # of a text that are given to a model, which reads far fewer

_PHOTOS_A_BATCH = 16
_TEXTS_A_BATCH = 256
_KEYS_A_LOOK_UP = 512
_PHOTO_SIDE = 768  # Above what encoders look at, so shrinking to it first loses nothing.
_DECODING_THREADS = 4
# Tokenizers are not safe to share between threads, and one model already uses every core.
_one_at_a_time = threading.Lock()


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

        work = self._start("text", len(texts), content, progress)
        # Texts of like length share a batch, so that little of it is padding.
        missing = sorted(work.missing(), key=lambda position: -len(cleaned[position]))
        for batch in _batches(missing, _TEXTS_A_BATCH, progress):
            with self._network() as network:
                vectors, are_cut = network.texts([cleaned[position].decode() for position in batch])
            work.add(batch, vectors, are_cut)
        return work.result()

    def encode_photos(
        self, count: int, content: Callable[[int], bytes], progress: Progress = no_progress
    ) -> Encoded:
        """Encode `count` photos, of which only one batch is in memory at a time.

        `content(position)` returns a photo's file. If it raises Unusable, or the file cannot be
        decoded, the photo is skipped.
        """
        work = self._start("photo", count, content, progress)

        def decode(position: int) -> Image | None:
            """The picture at a position, or None if it is skipped."""
            try:
                return pictures.decode(content(position), _PHOTO_SIDE)
            except Unusable as reason:
                work.skip(position, str(reason))
                return None

        with ThreadPoolExecutor(_DECODING_THREADS) as pool:
            for batch in _batches(work.missing(), _PHOTOS_A_BATCH, progress):
                decoded = zip(batch, pool.map(decode, batch), strict=True)
                photos = {position: photo for position, photo in decoded if photo is not None}
                if photos:
                    with self._network() as network:
                        vectors = network.photos(list(photos.values()))
                    work.add(list(photos), vectors, [False] * len(photos))
        return work.result()

    def _start(
        self, kind: str, count: int, content: Callable[[int], bytes], progress: Progress
    ) -> Work:
        """Hash every example, and take what the cache already holds."""
        if not self.reads(kind):
            raise InputError(
                f"The encoder {self.checkpoint.name} does not read {kind}s. Choose one that "
                "does, or leave the choice to bzsl."
            )
        work, model = Work(count), f"{self.checkpoint.revision} {kind} ".encode()
        for block in blocks(count, _KEYS_A_LOOK_UP):
            progress(0.0)
            keys = []
            for position in range(block.start, block.stop):
                try:
                    key = hashlib.sha256(model + content(position)).digest()
                except Unusable as reason:
                    work.problems[position] = str(reason)
                else:
                    work.expect(position, key)
                    keys.append(key)
            work.fill(cache.look_up(keys))
        return work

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
