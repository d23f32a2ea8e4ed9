"""The result of an ImageNet run, the paper's Table 4, and the file that carries it."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.published import IMAGENET_SETTINGS, IMAGENET_TABLE
from ..evaluation.provenance import ORIGINS, ZERO_SHOT
from ..families.registry import describe, effective, family_of
from ..metrics import Result, harmonic_mean, json_scores, mean_of_known, percent
from ..model.space import checked_components
from ..params import Params
from ..support.errors import InputError
from ..support.files import reading
from ..support.types import Components
from .evaluation import TOP, Tally
from .imagenet import SPLITS, ImageNet

FORMAT_VERSION = 1
MAX_BYTES = 2**20
PROTOCOLS = {
    "per_image": "Per image, searching all classes (as the paper states)",
    "per_class": "Per class, searching the seen classes and the split's",
}


@dataclass(frozen=True)
class ImageNetResult:
    """The accuracies of one run on an ImageNet folder, in percent."""

    name: str
    params: Params
    result: Result  # top-1, searching all classes
    splits: dict[str, dict[str, list[float]]]  # split → protocol → top-1, top-5 and top-10
    simulated: bool
    notices: tuple[str, ...]
    n_components: Components = "auto"

    @classmethod
    def of(cls, files: ImageNet, params: Params, n_components: Components, tally: Tally) -> Self:
        """The result of a finished count."""
        splits = {}
        for search, (split, classes) in enumerate(zip(SPLITS, files.splits, strict=True), 1):
            rows = tally.rows[classes]
            per_image = percent(tally.hits[0][:, classes].sum(axis=1), rows.sum())
            per_class = map(mean_of_known, percent(tally.hits[search][:, classes], rows))
            splits[split] = {"per_image": per_image.tolist(), "per_class": list(per_class)}
        accuracy, seen = percent(tally.hits[0, 0], tally.rows), files.train_counts > 0
        scores = mean_of_known(accuracy[~seen]), mean_of_known(accuracy[seen])
        per_row = float(100 * tally.hits[0, 0].sum() / tally.rows.sum())
        result = Result(*scores, harmonic_mean(*scores), per_row)
        name, notices = files.folder.name, tuple(files.notices)
        return cls(name, params, result, splits, files.simulated, notices, n_components)

    @property
    def origin(self) -> str:
        """Where the settings came from: the authors', the defaults, or else given by hand."""
        kind = self.params.covariance_type
        # The authors kept 500 components for the full model, and took no PCA for the diagonal one.
        if self.n_components not in ("auto", None if kind == "diag" else 500):
            return "given"
        known = {"published": IMAGENET_SETTINGS.get(kind), "defaults": Params(covariance_type=kind)}
        for origin, params in known.items():
            if params and effective(params) == effective(self.params):
                return origin
        return "given"

    @property
    def title(self) -> str:
        """The data, the model and its settings, in a line."""
        data = f"{self.name} (simulated)" if self.simulated else self.name
        pca = "" if self.n_components == "auto" else f", PCA = {self.n_components or 'none'}"
        return f"{data}, {family_of(self.params).label}: {describe(self.params)}{pca}"

    @property
    def provenance(self) -> str:
        """The title, and how the result came about."""
        return f"{self.title}; settings {ORIGINS[self.origin]}. {ZERO_SHOT}"

    def table(self, protocol: str) -> pd.DataFrame:
        """Top-1, top-5 and top-10 accuracy on each split, by one of the PROTOCOLS."""
        return _table({split: self.splits[split][protocol] for split in SPLITS})

    def published_table(self) -> pd.DataFrame | None:
        """The paper's figures for this covariance type, if the authors ran it."""
        kind = self.params.covariance_type
        if kind not in IMAGENET_SETTINGS:
            return None
        return _table({split: list(IMAGENET_TABLE[split][kind]) for split in SPLITS})

    def as_json(self) -> dict[str, Any]:
        """What `read_imagenet_result` reads back, with None for NaN."""
        splits = {
            split: {key: [None if math.isnan(v) else v for v in row] for key, row in rows.items()}
            for split, rows in self.splits.items()
        }
        return {
            "format_version": FORMAT_VERSION,
            "data": self.name,
            **json_scores(self.result),
            "params": asdict(self.params),
            "pca": self.n_components,
            "splits": splits,
            "simulated": self.simulated,
            "notices": self.notices,
            "provenance": self.provenance,
        }


def _table(rows: dict[str, list[float]]) -> pd.DataFrame:
    """One row a split, and one column for each k of top-k."""
    columns = [f"top-{k}" for k in TOP]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("split")


def read_imagenet_result(path: Path) -> ImageNetResult:
    """Open the JSON that `bzsl eval` prints or keeps for an ImageNet folder."""
    with reading(path, "the output of `bzsl eval IMAGENET --json`"):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is far too large")
        saved = json.loads(path.read_bytes())
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path.name} was written by a newer bzsl. Upgrade bzsl to open it.")
        splits = {
            split: {
                key: np.array(saved["splits"][split][key], float).reshape(len(TOP)).tolist()
                for key in PROTOCOLS
            }
            for split in SPLITS
        }
        return ImageNetResult(
            str(saved["data"]),
            Params(**saved["params"]),
            Result(*np.array([saved[letter] for letter in "USHA"], float).tolist()),
            splits,
            bool(saved["simulated"]),
            tuple(map(str, saved["notices"])),
            checked_components(saved.get("pca", "auto")),  # Older files do not say.
        )
