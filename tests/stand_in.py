"""An encoder that needs no PyTorch, and small sets of photos and texts for it to read."""

import csv
import io
import json
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from bzsl_core.encoders import checkpoint, choice, encoder

COLOURS = {
    "red": (220, 30, 30),
    "green": (30, 200, 40),
    "blue": (30, 40, 220),
    "yellow": (230, 220, 30),
    "purple": (150, 30, 200),
    "cyan": (30, 210, 220),
}
TOPICS = ("lost_card", "lost_pin", "new_card", "new_pin", "card_fee", "transfer_fee")
WIDTH = 12
LONGEST = 20  # words

_FILES = {
    "text": {"config.json": {"model_type": "bert"}},
    "photo": {"config.json": {"model_type": "vit"}},
    "both": {"config.json": {"model_type": "siglip"}},
}


class StandIn:
    """A photo's features are the colours of its quarters, and a text's a sum over its words."""

    def __init__(self, folder):
        self.folders = {kind: model_folder(folder / kind, kind) for kind in _FILES}
        self.encoded = []  # every photo and text that reached a network

    def photos(self, photos):
        self.encoded += photos
        quarters = [photo.resize((2, 2), Image.Resampling.BOX) for photo in photos]
        return np.array(quarters, dtype=np.float32).reshape(len(photos), WIDTH) / 255

    def texts(self, texts):
        self.encoded += texts
        words = [text.split() for text in texts]
        sums = np.array([sum(map(word_vector, each[:LONGEST])) for each in words], np.float32)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def reads_whole(self, text):
        return len(text.split()) <= LONGEST


def word_vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=WIDTH)


def model_folder(folder, kind):
    """Files that pass for a model of "text", "photo" or "both"."""
    folder.mkdir(parents=True)
    for name, content in _FILES[kind].items():
        (folder / name).write_text(json.dumps(content))
    (folder / "model.safetensors").write_text(kind)
    return folder


def use_stand_in(monkeypatch, folder):
    """Make every encoder in this process a StandIn, the default ones too, and return it."""
    stand_in = StandIn(Path(folder) / "stand-in-models")
    defaults = {
        choice.SENTENCE_MODEL: stand_in.folders["text"],
        choice.PHOTO_MODEL: stand_in.folders["photo"],
        choice.PHOTO_AND_TEXT_MODEL: stand_in.folders["both"],
    }

    def snapshot(name, revision, offline):
        if name not in defaults:
            raise FileNotFoundError(name)
        return defaults[name]

    monkeypatch.setattr(checkpoint, "require_extra", lambda: None)
    monkeypatch.setattr(checkpoint, "_snapshot", snapshot)
    monkeypatch.setattr(encoder, "load_network", lambda found: stand_in)
    return stand_in


def photo_bytes(picture, form="PNG", **options):
    file = io.BytesIO()
    picture.save(file, form, **options)
    return file.getvalue()


def encode_photos(model, files, *progress):
    return model.encode_photos(len(files), files.__getitem__, *progress)


def write_photos(folder, each=6, classes=tuple(COLOURS), seed=0):
    """One subfolder a colour, with photos that all differ."""
    rng = np.random.default_rng(seed)
    for name in classes:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(each):
            pixels = np.clip(COLOURS[name] + rng.normal(0, 25, (2, 2, 3)), 0, 255)
            picture = Image.fromarray(pixels.astype(np.uint8)).resize((16, 12))
            picture.save(folder / name / f"{number}.png")
    return folder


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_colours(folder):
    """An attribute table for `write_photos`, in which cyan is unseen."""
    rows = [[name, "unseen" if name == "cyan" else "seen", *rgb] for name, rgb in COLOURS.items()]
    return write_table(folder / "attributes.csv", [["class", "role", "r", "g", "b"], *rows])


def write_texts(folder, each=8):
    """A samples.csv of sentences that hold their class's words, and no class table."""
    rows = [
        [topic, f"{topic.replace('_', ' ')} please{place}x{number}"]
        for place, topic in enumerate(TOPICS)
        for number in range(each)
    ]
    write_table(folder / "samples.csv", [["class", "text"], *rows])
    return folder
