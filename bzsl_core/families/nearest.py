"""The nearest name: a baseline for rows and classes that one encoder has described.

    score(x, c) = cos(x, a_c)

It learns nothing from the training rows.
"""

from ..model.predictives import Pools
from ..model.prototypes import class_vectors
from ..model.space import transformed
from ..model.statistics import RAW, ClassStatistics
from ..params import Params
from ..support.types import Floats
from .family import Family, fingerprints


class CosineScorer:
    """The cosine between each row and each class's vector."""

    def __init__(self, statistics: ClassStatistics, pools: Pools, params: Params) -> None:
        vectors = class_vectors(statistics.neighbors.attributes[pools.classes], statistics.space)
        self._directions = transformed(vectors, "l2")

    def scores(self, rows: Floats) -> Floats:
        """(N, D) → (N, C)."""
        return (self._directions @ transformed(rows, "l2").T).T


NEAREST_NAME = Family(
    label="Nearest name",
    covariance_type="nearest",
    form=RAW,
    parameters=(),
    scorer=CosineScorer,
    sources=lambda statistics, pools, params: fingerprints(statistics.neighbors.attributes),
    is_baseline=True,
    needs_shared_space=True,
)
