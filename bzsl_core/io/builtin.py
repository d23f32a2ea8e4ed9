"""The data sets that ship with bzsl. data/README.md gives their origin."""

import json
from collections.abc import Callable
from importlib.resources import files

import numpy as np
import pandas as pd

from ..data.examples import EncoderRecord
from ..data.generative import draw_world
from ..data.splits import SEED, hold_out
from ..params import Params
from ..support.types import Floats
from .draft import Draft
from .examples import Texts

_LETTERS_FOR_TRAINING = 16_000  # UCI's customary split
_MINILM = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
#: The model that made the features and the class vectors of `intents`.
INTENTS_ENCODER = EncoderRecord(*_MINILM, "text", *_MINILM)


def _table(file: str) -> pd.DataFrame:
    with files("bzsl_data").joinpath(file).open(encoding="utf-8") as text:
        return pd.read_csv(text, dtype={"class": str}, index_col="class")


def _unit_vectors(file: str) -> dict[str, Floats]:
    """The arrays of a file that holds unit vectors in one byte a number, by name."""
    with files("bzsl_data").joinpath(file).open("rb") as stream, np.load(stream) as arrays:
        scaled = {name: arrays[name].astype(np.float32) for name in arrays}
    return {name: x / np.linalg.norm(x, axis=1, keepdims=True) for name, x in scaled.items()}


def _intents() -> Draft:
    """Requests to a home assistant, already encoded, with 16 of the 64 intents unseen."""
    samples, classes = _table("intents.csv"), _table("intents_classes.csv")
    tables = {
        name: pd.DataFrame(vectors, classes.index, dtype=float).rename(
            columns=lambda d: f"dimension {d + 1}"
        )
        for name, vectors in _unit_vectors("intents_classes.npz").items()
    }
    credit = (
        "HWU64 (X. Liu, A. Eshghi, P. Swietojanski and V. Rieser 2019, CC BY 4.0), less a few "
        "rows. The descriptions are model-labelled."
    )
    return Draft(
        _unit_vectors("intents.npz")["features"],
        classes.index.get_indexer(samples.index),
        tables,
        (samples["split"] == "test").to_numpy(),
        (classes["role"] == "unseen").to_numpy(),
        (classes["role"] == "validation").to_numpy(),
        examples=Texts(tuple(samples["text"])),
        descriptions=classes["description"].tolist(),
        details={
            "encoder": INTENTS_ENCODER,
            "shared_space_tables": frozenset(tables),
            "credit": credit,
        },
    )


def _letters() -> Draft:
    """UCI Letter Recognition, described by strokes, with six letters unseen."""
    samples, attributes = _table("letters.csv"), _table("letters_attributes.csv")
    labels = attributes.index.get_indexer(samples.index)
    unseen = attributes.index.isin(list("FGNRUY"))
    is_test = np.arange(len(labels)) >= _LETTERS_FOR_TRAINING
    credit = (
        "UCI Letter Recognition (D. Slate 1991, doi:10.24432/C5ZP40, CC BY 4.0). "
        "The stroke attributes are model-labelled."
    )
    draft = Draft(
        samples.to_numpy(float),
        labels,
        {"strokes": attributes.astype(float)},
        is_test,
        unseen,
        details={"feature_names": tuple(samples.columns), "credit": credit},
    )
    # Keeps the test set UCI's own, with every letter equally common.
    draft.keep_rows(is_test | ~unseen[labels])
    return draft


def _digits() -> Draft:
    """Handwritten digits, described by the segments of a display, with 3 and 6 unseen."""
    from sklearn.datasets import load_digits  # It is slow to import, and only this set needs it.

    digits, attributes = load_digits(), _table("digits_attributes.csv")
    unseen = attributes.index.isin(["3", "6"])
    credit = (
        "UCI Optical Recognition of Handwritten Digits (E. Alpaydin and C. Kaynak 1998), from "
        "scikit-learn. The attributes are the segments of a seven-segment display."
    )
    return Draft(
        digits.data,
        digits.target,
        {"segments": attributes.astype(float)},
        hold_out(digits.target, np.random.default_rng(SEED)) | unseen[digits.target],
        unseen,
        details={
            "feature_names": tuple(digits.feature_names),
            "image_shape": (8, 8),
            "credit": credit,
        },
    )


def _animals() -> Draft:
    """Simulated animals, drawn from the paper's generative model."""
    attributes = _table("animals_attributes.csv")
    families = pd.factorize(attributes.pop("family"))[0]
    unseen = attributes.index.isin(
        ["blue whale", "leopard", "coyote", "zebra", "rat", "chimpanzee"]
    )
    sizes = np.where(unseen, 50, 100)
    world = draw_world(families, sizes, dimension=24, kappa0=1, kappa1=3, m=120, seed=SEED)
    credit = "Simulated from the paper's generative model. The attributes are model-labelled."
    return Draft(
        world.rows,
        world.labels,
        {"traits": attributes.astype(float)},
        hold_out(world.labels, np.random.default_rng(SEED)) | unseen[world.labels],
        unseen,
        details={"simulated": True, "credit": credit},
    )


BUILT_IN: dict[str, Callable[[], Draft]] = {
    "intents": _intents,
    "letters": _letters,
    "digits": _digits,
    "animals": _animals,
}


def opening_params(name: str) -> Params | None:
    """What `bzsl tune` chooses for a built-in set, on validation."""
    settings = json.loads(files("bzsl_data").joinpath("opening.json").read_text())
    return Params(**settings[name]) if name in settings else None
