"""The .npz file that `bzsl embed` writes: a data set's .npz, with what encoding adds to it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.examples import EncoderRecord
from ..support.errors import InputError
from ..support.files import written_atomically
from .arrays import Arrays
from .draft import Draft
from .examples import Texts

#: Version 2 adds the encoder's options for texts; version 3 the photos' bit depth, and groups.
VERSION = 3


def write_embedded(data: Dataset, path: Path) -> None:
    """Write the rows in use, their split and the side information, whole or not at all."""
    rows = np.union1d(data.train_rows, data.test_rows)
    examples = data.examples
    has_texts = examples is not None and examples.kind == "text"
    about = {
        "format": "bzsl features",
        "version": VERSION,
        "encoder": None if data.encoder is None else asdict(data.encoder),
        "shares_space": data.shares_space,
        "standardize": data.standardize,
        "attribute_name": data.attribute_name,
        "attribute_columns": [str(column) for column in data.attributes.columns],
        "descriptions": data.descriptions,
        # As an array, every text would be padded to the length of the longest.
        "texts": [examples.text(row) for row in rows] if examples and has_texts else None,
    }
    arrays: dict[str, Any] = {
        "features": data.features[rows],
        "labels": data.labels[rows],
        "is_test": np.isin(rows, data.test_rows),
        "ids": data.ids[rows].astype(str),
        "class_names": np.array(data.class_names),
        "attributes": data.attributes.to_numpy(),
        "unseen": ~data.seen,
        "validation": np.isin(np.arange(len(data.seen)), data.validation_classes),
        "about": np.frombuffer(json.dumps(about).encode(), dtype=np.uint8),
    }
    if data.groups is not None:
        arrays["groups"] = data.groups[rows]
    with written_atomically(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)


def restore(file: Arrays, draft: Draft) -> None:
    """Give a draft what `write_embedded` kept beside the plain arrays. Other files are let be."""
    try:
        about = json.loads(file["about"].tobytes())
    except ValueError:
        return
    if not isinstance(about, dict) or about.get("format") != "bzsl features":
        return
    if about.get("version") not in range(1, VERSION + 1):
        raise InputError(f"{file.file} was written by a newer bzsl. Upgrade bzsl to open it.")
    n_rows, n_classes = len(draft.labels), len(draft.classes)
    try:
        name = str(about["attribute_name"])
        columns = list(map(str, about["attribute_columns"]))
        table = pd.DataFrame(draft.attributes["attributes"].to_numpy(), draft.classes, columns)
        draft.attributes = {name: table}
        draft.ids = np.array(_texts(file["ids"], n_rows), dtype=object)
        draft.validation = file["validation"].astype(bool).reshape(n_classes)
        draft.details["standardize"] = bool(about["standardize"])
        if about["descriptions"] is not None:
            draft.descriptions = _texts(about["descriptions"], n_classes)
        if about["texts"] is not None:
            draft.examples = Texts(tuple(_texts(about["texts"], n_rows)))
        if about["encoder"] is not None:
            fields = {key: str(value) for key, value in about["encoder"].items() if value}
            depth = int(fields.pop("bit_depth", 0))
            draft.details["encoder"] = EncoderRecord(**fields, bit_depth=depth)
        if about["shares_space"]:
            draft.details["shared_space_tables"] = frozenset({name})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file.file} is damaged. Write it again with `bzsl embed`.") from error


def _texts(values: Any, length: int) -> list[str]:
    if len(values) != length:
        raise ValueError(f"{len(values)} texts where {length} belong")
    return [str(value) for value in values]
