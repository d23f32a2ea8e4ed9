"""Figures and settings published by Badirli, Akata and Dundar, "Bayesian Zero-Shot Learning"."""

from dataclasses import dataclass

import numpy as np

from ..params import Params
from .dataset import Dataset

Scores = tuple[float, float, float]


@dataclass(frozen=True)
class Benchmark:
    """A published benchmark: its sizes, the authors' settings and their scores."""

    name: str
    images_by: str
    #: Classes, seen classes, and training, seen test and unseen test rows.
    signature: tuple[int, int, int, int, int]
    settings: tuple[float, float, float, float, int]  # κ0, κ1, m/D, s, K at D = 500
    ubzsl: Scores  # U, S and H, from Table 3
    cbzsl: Scores
    eszsl: Scores

    @property
    def credit(self) -> str:
        """Who made the images and the split."""
        return f"{self.name} ({self.images_by}), with the split of Xian et al. 2018."

    @property
    def params(self) -> Params:
        """The authors' settings for the full model, with their tie rule."""
        names = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors")
        return Params(ties="order").replace(**dict(zip(names, self.settings, strict=True)))


BENCHMARKS = (
    Benchmark("SUN", "Patterson and Hays 2012", (717, 645, 10320, 2580, 1440),
              (0.1, 10, 50, 7, 2), (31.7, 34.0, 32.8), (29.0, 32.7, 30.7), (11.0, 27.9, 15.8)),
    Benchmark("CUB", "Wah et al. 2011", (200, 150, 7057, 1764, 2967),
              (1, 10, 50, 3, 3), (31.5, 46.3, 37.5), (21.1, 43.5, 28.5), (12.6, 63.8, 21.0)),
    Benchmark("AWA1", "Lampert et al. 2009", (50, 40, 19832, 4958, 5685),
              (10, 10, 500, 3, 2), (38.7, 69.3, 49.6), (38.9, 67.2, 49.3), (6.6, 75.6, 12.1)),
    Benchmark("AWA2", "Xian et al. 2018", (50, 40, 23527, 5882, 7913),
              (10, 10, 500, 3, 2), (37.1, 75.1, 49.7), (34.1, 72.5, 46.4), (5.9, 77.8, 11.0)),
    Benchmark("aPY", "Farhadi et al. 2009", (32, 20, 5932, 1483, 7924),
              (10, 10, 500, 9, 4), (24.0, 67.4, 35.4), (18.8, 70.8, 29.6), (2.4, 70.1, 4.6)),
    Benchmark("FLO", "Nilsback and Zisserman 2008", (102, 82, 5631, 1403, 1155),
              (10, 10, 50, 3, 3), (27.2, 78.2, 40.4), (31.3, 28.5, 29.8), (11.4, 56.8, 19.0)),
)  # fmt: skip

#: The authors used SUN's settings for the full model on ImageNet.
IMAGENET_PARAMS = BENCHMARKS[0].params
#: Their settings on ImageNet for each model that they ran, by covariance type.
IMAGENET_SETTINGS = {
    "full": IMAGENET_PARAMS,
    "diag": Params(covariance_type="diag", kappa0=1, kappa1=10, a0=100, b0=10, ties="order"),
}

#: Table 4: top-1, top-5 and top-10 accuracy by split, for the full and the diagonal model.
IMAGENET_TABLE: dict[str, dict[str, Scores]] = {
    "hops2": {"full": (2.6, 13.1, 20.3), "diag": (3.9, 15.0, 22.8)},
    "hops3": {"full": (0.8, 4.1, 6.9), "diag": (1.0, 4.1, 6.9)},
    "lp500": {"full": (1.8, 5.1, 8.6), "diag": (2.5, 10.2, 14.3)},
    "lp1000": {"full": (1.2, 4.6, 7.3), "diag": (2.3, 7.3, 10.7)},
    "lp5000": {"full": (0.5, 2.0, 3.5), "diag": (0.6, 2.4, 4.0)},
    "mp500": {"full": (3.4, 17.4, 26.5), "diag": (7.5, 25.2, 35.0)},
    "mp1000": {"full": (2.4, 13.0, 20.2), "diag": (4.8, 17.3, 25.5)},
    "mp5000": {"full": (1.1, 6.1, 9.9), "diag": (1.5, 6.6, 10.5)},
    "all": {"full": (0.3, 1.8, 3.0), "diag": (0.4, 1.8, 2.9)},
}


def benchmark_of(data: Dataset) -> Benchmark | None:
    """The benchmark with exactly this data set's numbers of classes and rows in each role."""
    seen_tests = int(np.count_nonzero(data.seen[data.test_labels]))
    rows = (len(data.train_rows), seen_tests, len(data.test_rows) - seen_tests)
    signature = (len(data.seen), int(data.seen.sum()), *rows)
    return next((known for known in BENCHMARKS if known.signature == signature), None)
