"""`Encoder`: photos or texts in, features out, in batches and through the cache."""

import hashlib
import json
import os
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from PIL.Image import Image

from ..data.examples import EncoderRecord, Unusable
from ..data.names import readable
from ..support.database import DiskCache
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Bools, Floats, Progress, no_progress
from . import checkpoint, pictures
from .checkpoint import Checkpoint

MAX_CHARACTERS = 100_000  # of a text that are given to a model
#: A value is one byte for whether a text is overlong, and then the vector in float32.
FEATURES = DiskCache("features-v3", budget=2 * 2**30)

_BATCH = {"photo": 16, "text": 256}
_KEYS_A_LOOK_UP = 512
_PHOTO_SIDE = 768  # Above what encoders look at, so shrinking to it first loses nothing.
_DECODING_THREADS = 4
_PHOTO_CAPTION = "a photo of a {}."  # An image–text model was trained on captions, not names.
# Between the words of LostParcel or PDFExport, but not inside iPhone.
_WORD_BREAK = re.compile(r"(?<=\w[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Tokenizers are not safe to share between threads, and one model already uses every core.
_one_at_a_time = threading.Lock()

#: An example's features and whether it is overlong, or else why it has none.
_Outcome: TypeAlias = tuple[Floats, bool] | Unusable


@dataclass(frozen=True)
class Encoded:
    """The features of n examples, less those that could not be encoded."""

    features: Floats  # (kept.sum(), F) float32, in the examples' order
    kept: Bools  # (n,)
    problems: dict[int, str]  # the reason why each other example was skipped, by position
    n_cut: int  # how many texts were too long, so that only their start was read
    bit_depth: int = 0  # at which the photos of 16 bits a colour were read


@dataclass(frozen=True)
class TextOptions:
    """How texts and class names are put to an encoder. Each option changes the features."""

    prefix: str = ""  # see EncoderRecord
    caption: str = ""
    long_texts: str = "start"

    def __post_init__(self) -> None:
        if self.caption and "{}" not in self.caption:
            raise InputError(
                f"The caption {self.caption!r} has no place for the class's name. Mark it with "
                "{}, as in 'a photo of a {}.'"
            )
        if (way := self.long_texts) not in ("start", "mean"):
            raise InputError(f"Long texts cannot be read by {way!r}. Use start or mean.")

    @classmethod
    def of(cls, record: EncoderRecord) -> Self:
        """The options with which a data set was encoded."""
        return cls(record.prefix, record.caption, record.long_texts)

    def class_text(self, name: str, description: str = "") -> str:
        """The words that stand for a class. `Blue_Jay` and `BlueJay` both read "Blue Jay"."""
        words, description = readable(name).strip() or name, description.strip()
        words = words if " " in name else _WORD_BREAK.sub(" ", words)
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
    bit_depth: int = 0  # of 16-bit photos; with 0, it is chosen for those that it is given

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
        return cls(found, TextOptions.of(record), record.bit_depth)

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
            if not cleaned[position]:
                raise Unusable("it is empty")
            return self._key(tag, options.prefixed(cleaned[position]).encode())

        def encode(batch: list[int]) -> Iterable[_Outcome]:
            with self._network() as network:
                found = _text_features(network, [cleaned[position] for position in batch], options)
            return zip(*found, strict=True)

        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(texts)), key=lambda position: -len(cleaned[position]))
        encoded = self._encoded("text", order, key, encode, progress)
        n_endless = sum(len(text.strip()) > MAX_CHARACTERS for text in texts)
        return replace(encoded, n_cut=n_endless) if is_averaged else encoded

    def encode_photos(
        self, count: int, content: Callable[[int], bytes], progress: Progress = no_progress
    ) -> Encoded:
        """Encode `count` photos, of which only one batch is in memory at a time.

        `content(position)` returns a photo's file. If it raises Unusable, or the file cannot be
        decoded, the photo is skipped. All 16-bit photos are read at one depth.
        """
        depth = self.bit_depth

        def key(position: int) -> bytes:
            nonlocal depth
            if not pictures.has_sixteen_bits(file := content(position)):
                return self._key("photo", file)
            depth = depth or _greatest_depth(count, content, progress)
            return self._key(f"photo of {depth} bits", file)

        def decode(position: int) -> Image | Unusable:
            try:
                return pictures.decode(content(position), _PHOTO_SIDE, depth)
            except Unusable as reason:
                return reason

        def encode(batch: list[int]) -> Iterable[_Outcome]:
            decoded = list(pool.map(decode, batch))
            if photos := [photo for photo in decoded if isinstance(photo, Image)]:
                with self._network() as network:
                    vectors = iter(network.photos(photos))
            return [(next(vectors), False) if isinstance(p, Image) else p for p in decoded]

        with ThreadPoolExecutor(_DECODING_THREADS) as pool:
            encoded = self._encoded("photo", range(count), key, encode, progress)
        return replace(encoded, bit_depth=depth)

    def _key(self, tag: str, content: bytes) -> bytes:
        """What the cache keeps features under: the model, how it reads, and what it is given."""
        return hashlib.sha256(f"{self.checkpoint.revision} {tag} ".encode() + content).digest()

    def _encoded(
        self,
        kind: str,
        order: Sequence[int],
        key_at: Callable[[int], bytes],
        encode: Callable[[list[int]], Iterable[_Outcome]],
        progress: Progress,
    ) -> Encoded:
        """Take features from the cache, and `encode` the other positions in batches, in `order`.

        Equal examples have one key, and are encoded once. Each batch is cached at once, so that a
        stopped run can resume.
        """
        if not self.reads(kind):
            raise InputError(
                f"The encoder {self.checkpoint.name} does not read {kind}s. Choose one that "
                "does, or leave the choice to bzsl."
            )
        features, is_overlong = np.empty((len(order), 0), np.float32), np.zeros(len(order), bool)
        problems: dict[int, str] = {}
        waiting: dict[bytes, list[int]] = {}  # the positions that still lack each key's features

        def fill(values: Mapping[bytes, bytes]) -> None:
            nonlocal features
            for key, value in values.items():
                overlong, vector = value[0], np.frombuffer(value[1:], "<f4")
                if not features.size:
                    features = np.empty((len(order), len(vector)), np.float32)
                positions = waiting.pop(key)
                features[positions], is_overlong[positions] = vector, overlong

        for position in order:
            if position % _KEYS_A_LOOK_UP == 0:
                progress(0.0)  # The user can stop only at such a call.
            try:
                waiting.setdefault(key_at(position), []).append(position)
            except Unusable as reason:
                problems[position] = str(reason)
        keys = list(waiting)
        for block in blocks(len(keys), _KEYS_A_LOOK_UP):
            fill(FEATURES.get(keys[block]))
        keys = list(waiting)
        for block in blocks(len(keys), _BATCH[kind]):
            outcomes, values = encode([waiting[key][0] for key in keys[block]]), {}
            for key, outcome in zip(keys[block], outcomes, strict=True):
                if isinstance(outcome, Unusable):
                    problems |= dict.fromkeys(waiting[key], str(outcome))
                else:
                    values[key] = bytes([outcome[1]]) + outcome[0].astype("<f4").tobytes()
            FEATURES.put(values)
            fill(values)
            progress(block.stop / len(keys))
        kept = ~np.isin(np.arange(len(order)), list(problems))
        features = features[kept] if problems else features
        return Encoded(features, kept, dict(sorted(problems.items())), int(is_overlong.sum()))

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
            raise InputError(
                f"The encoder {self.checkpoint.name} cannot be used ({reason}). Choose another."
            ) from error


def class_vectors(
    encoder: Encoder, names: Sequence[str], descriptions: Sequence[str] | None = None
) -> Floats:
    """(C, A) One vector of unit length a class.

    Each line of a class's description is a description of its own. The class gets the direction of
    the mean of their unit vectors.
    """
    options = encoder.options
    if encoder.reads("photo") and not options.caption:
        options = replace(options, caption=_PHOTO_CAPTION)
    texts, starts = list[str](), []
    for name, description in zip(names, descriptions or [""] * len(names), strict=True):
        starts.append(len(texts))
        lines = list(filter(str.strip, description.split("\n"))) or [""]
        texts += [options.class_text(name, line) for line in lines]
    encoded = encoder.encode_texts(texts)
    if encoded.problems:
        raise InputError("A class has neither a name nor a description. Give it one.")
    return _unit(np.add.reduceat(_unit(encoded.features.astype(np.float64)), starts))


def _unit(vectors: Floats) -> Floats:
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


def _greatest_depth(count: int, content: Callable[[int], bytes], progress: Progress) -> int:
    """The bits that hold the brightest value of any 16-bit photo."""
    depth = 8
    for position in range(count):
        progress(0.0)
        with suppress(Unusable):
            if (depth := max(depth, pictures.bit_depth(content(position)))) == 16:
                break
    return depth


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


def _cleaned(text: str) -> str:
    """What a model is given of a text: valid Unicode, with accents spelt one way."""
    normal = unicodedata.normalize("NFC", text.strip()[:MAX_CHARACTERS])
    return normal.encode(errors="replace").decode()
