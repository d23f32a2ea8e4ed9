"""Encoding against the bare library: python -m benchmarks.encoding DATA [ENCODER]

DATA is a folder of photos with an attribute table, or a folder with a samples.csv of texts. Every
figure comes from a new process, with the model already downloaded. The cache starts empty.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PIL import Image

from bzsl_core import load_dataset
from bzsl_core.encoders import Encoder
from bzsl_core.encoders.choice import default_encoder
from bzsl_core.encoders.encoder import FEATURES
from bzsl_core.io import Photos, list_photos

from .measure import in_new_process, peak_megabytes, seconds, show

PHOTOS_A_BATCH, TEXTS_A_BATCH = 16, 32
TIMED = {"photo": 64, "text": 2000}  # examples in one round of the race
ROUNDS = 3


def examples_in(folder: Path) -> Photos | list[str]:
    """The folder's distinct texts, or else its photos."""
    table = folder / "samples.csv"
    return list(pd.read_csv(table)["text"].unique()) if table.exists() else list_photos(folder)


def race_on_photos(photos: Photos, encoder: Encoder) -> dict[str, float]:
    """Photos a second, for bzsl and for a plain loop over transformers."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    from bzsl_core.encoders.networks import best_device

    processor = AutoImageProcessor.from_pretrained(encoder.checkpoint.folder)
    model = AutoModel.from_pretrained(encoder.checkpoint.folder).to(best_device()).eval()
    forward = getattr(model, "get_image_features", model)
    photos = photos.take(slice(TIMED["photo"]))

    @torch.inference_mode()
    def bare() -> None:
        for start in range(0, len(photos), PHOTOS_A_BATCH):
            names = photos.names[start : start + PHOTOS_A_BATCH]
            batch = [Image.open(photos.root / name).convert("RGB") for name in names]
            forward(**processor(batch, return_tensors="pt").to(model.device)).pooler_output.cpu()

    return _rates(len(photos), bare, lambda: encoder.encode_photos(len(photos), photos.content))


def race_on_texts(texts: list[str], encoder: Encoder) -> dict[str, float]:
    """Texts a second, for bzsl and for one call of sentence-transformers."""
    from sentence_transformers import SentenceTransformer

    model, texts = SentenceTransformer(str(encoder.checkpoint.folder)), texts[: TIMED["text"]]
    return _rates(
        len(texts),
        lambda: model.encode(texts, batch_size=TEXTS_A_BATCH),
        lambda: encoder.encode_texts(texts),
    )


def _rates(count: int, bare, ours) -> dict[str, float]:
    """The best of some alternating rounds, so that loading the models counts for neither side."""
    times = []
    for _ in range(ROUNDS):
        times.append((seconds(bare), seconds(ours)))
        FEATURES.path.unlink()
    library, bzsl = (count / min(side) for side in zip(*times, strict=True))
    return {"library, a second": library, "bzsl, a second": bzsl, "rate, ratio": bzsl / library}


def opening(folder: Path, name: str) -> tuple[float, float]:
    """The seconds that `load_dataset` takes, and the process's peak megabytes."""
    return seconds(lambda: load_dataset(folder, encoder=name)), peak_megabytes()


def memory(photos: Photos, encoder: Encoder) -> float:
    """The peak megabytes of a process that encodes these photos."""
    encoder.encode_photos(len(photos), photos.content)
    FEATURES.path.unlink()
    return peak_megabytes()


def main(source: str, name: str | None = None) -> None:
    """Print the rates, the two openings and, for photos, the memory."""
    folder = Path(source)
    examples = examples_in(folder)
    kind = "photo" if isinstance(examples, Photos) else "text"
    name = name or default_encoder(kind, classes_are_words=False)
    encoder = Encoder.named(name)
    with TemporaryDirectory() as empty:
        os.environ["BZSL_CACHE_DIR"] = empty
        race = race_on_photos if kind == "photo" else race_on_texts
        figures = {"examples": len(examples), **in_new_process(race, examples, encoder)}
        if isinstance(examples, Photos):
            quarter = examples.take(slice(max(1, len(examples) // 4)))
            figures["peak for a quarter, MB"] = in_new_process(memory, quarter, encoder)
        first, peak = in_new_process(opening, folder, name)
        second, _ = in_new_process(opening, folder, name)
    figures |= {"peak for all, MB": peak, "first opening, s": first, "second opening, s": second}
    show({f"{folder.name}, {name}": figures | {"second, % of first": 100 * second / first}})


if __name__ == "__main__":
    main(*sys.argv[1:])
