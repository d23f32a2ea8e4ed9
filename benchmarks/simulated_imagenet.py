"""Simulated files in the layout of the ImageNet benchmark."""

from pathlib import Path

import h5py
import numpy as np
from scipy import io

from bzsl_core.io.scan import IMAGENET_SPLITS
from bzsl_core.scale.imagenet import (
    SIMULATED_MARK,
    SPLITS,
    TEST_FOLDER,
    TRAINING_FILE,
    VECTORS_FILE,
)

_LATENT = 16


def write_imagenet(
    folder: Path,
    seen: int,
    unseen: int,
    n_features: int,
    training_rows: int,
    test_rows: int,
    by_column: bool = False,
    vector_size: int = 500,
) -> None:
    """Each seen class gets `training_rows` and one test row; the unseen share `test_rows`."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(seen + unseen, _LATENT))
    to_features = rng.normal(size=(_LATENT, n_features)) / np.sqrt(n_features)

    def draw(labels: np.ndarray) -> np.ndarray:
        return latent[labels] @ to_features + rng.standard_normal((len(labels), n_features))

    (folder / TEST_FOLDER).mkdir(parents=True)
    (folder / SIMULATED_MARK).touch()
    with h5py.File(folder / VECTORS_FILE, "w") as file:
        file["w2v"] = (latent @ rng.normal(size=(_LATENT, vector_size))).T
    with h5py.File(folder / TRAINING_FILE, "w") as file:
        for suffix, rows in (("", training_rows), ("_val", 1)):
            labels = rng.permutation(np.repeat(np.arange(seen), rows))
            features = draw(labels).astype(np.float32)
            file[f"features{suffix}"] = features.T if by_column else features
            file[f"labels{suffix}"] = labels[None] + 1.0
    ids = np.arange(seen, seen + unseen) + 1
    splits = {name: rng.choice(ids, max(1, unseen // 3), replace=False) for name in SPLITS}
    io.savemat(folder / IMAGENET_SPLITS, splits | {"all": ids})
    for class_id, rows in zip(ids, np.array_split(np.arange(test_rows), unseen), strict=True):
        header = np.array([len(rows), n_features], "<i4").tobytes()
        values = draw(np.full(len(rows), class_id - 1)).astype("<f8").tobytes()
        (folder / TEST_FOLDER / f"{class_id}.bin").write_bytes(header + values)
