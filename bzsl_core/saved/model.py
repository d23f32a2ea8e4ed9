"""A fitted model, ready for new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..data import checks
from ..families.scoring import class_scores
from ..model.statistics import ClassStatistics
from ..params.fields import Params
from ..support.errors import InputError
from ..support.types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """What `load_model` returns. Public: `classes`, `predict` and `predict_proba`."""

    classes: tuple[str, ...]
    statistics: ClassStatistics
    params: Params
    feature_names: tuple[str, ...] | None
    temperature: float
    adjustment: Floats  # (C,) the prior correction's, added to ℓ/T; zero without one
    far_below: float  # a row whose best log-likelihood is lower is far from every class
    provenance: str

    def predict_proba(self, X: Any) -> Floats:
        """(N, C), in the order of `classes`. A DataFrame's features are matched by name."""
        return self._probabilities(self._log_likelihood(X))

    def predict(self, X: Any, top_k: int = 1) -> pd.DataFrame:
        """Columns: class_k, probability_k and group_k for each rank k, then far_from_all."""
        if top_k < 1:
            raise InputError(f"top-k is {top_k}. Use at least 1.")
        scores = self._log_likelihood(X)
        probabilities = self._probabilities(scores)
        ranked = np.argsort(-(scores / self.temperature + self.adjustment), axis=1, kind="stable")
        names = np.array(self.classes, dtype=object)
        groups = np.where(self.statistics.neighbors.seen, "seen", "unseen")
        columns: dict[str, Any] = {}
        for rank, classes in enumerate(ranked.T[:top_k], 1):
            columns[f"class_{rank}"] = names[classes]
            columns[f"probability_{rank}"] = probabilities[np.arange(len(scores)), classes]
            columns[f"group_{rank}"] = groups[classes]
        return pd.DataFrame(columns | {"far_from_all": scores.max(axis=1) < self.far_below})

    def _log_likelihood(self, X: Any) -> Floats:
        features = checks.model_input(X, self.feature_names, len(self.statistics.space.center))
        return class_scores(self.statistics, self.params, self.statistics.space.transform(features))

    def _probabilities(self, scores: Floats) -> Floats:
        return softmax(scores / self.temperature + self.adjustment, axis=1)
