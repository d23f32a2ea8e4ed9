"""Opening a saved model."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import accuracy_score

from ..io.model_file import read_model
from .classifier import BZSLClassifier


class LoadedClassifier(BZSLClassifier):
    """A BZSLClassifier from a file. Its one difference is that `predict` gives a table."""

    def predict(self, X: Any, top_k: int = 1) -> pd.DataFrame:
        """The same as `predict_table`."""
        return self.predict_table(X, top_k)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose best class is right."""
        return float(accuracy_score(y, super().predict(X), sample_weight=sample_weight))


def load_model(path: str | os.PathLike[str]) -> LoadedClassifier:
    """Open a model from `save`, from `--save`, or from the dashboard."""
    predictor, options = read_model(Path(path))
    return LoadedClassifier.from_predictor(predictor, **options)
