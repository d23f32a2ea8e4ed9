"""The baselines that are fitted on rows, and so are methods and not model families."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ..support.types import Floats

_SMALLEST_PROBABILITY = 1e-6  # so that no single attribute can veto a class


class DirectAttributePrediction(BaseEstimator):
    """DAP (Lampert et al. 2009): one classifier for each attribute, whose answers are multiplied.

        score(x, c) = Σ_m log p(a_m = a_cm | x) − log p(a_m = a_cm)

    A class has an attribute, a_cm = 1, if its value is above the mean over the training rows.
    """

    def __init__(self, attributes: Any = None, classifier: str = "naive Bayes", C: float = 1):
        self.attributes, self.classifier, self.C = attributes, classifier, C

    def fit(self, X: Floats, y: Any) -> Self:
        """Learn the attributes that differ between the seen classes."""
        has = self.attributes > self.attributes.loc[y].mean()
        has = has.loc[:, has.loc[y].nunique() > 1]
        each = GaussianNB() if self.classifier == "naive Bayes" else _logistic(X, C=self.C)
        self.model_ = MultiOutputClassifier(each).fit(X, has.loc[y].to_numpy())
        self.classes_, self.has_ = has.index.to_numpy(), has.to_numpy(float)
        self.prior_ = has.loc[y].mean().to_numpy()
        return self

    def decision_function(self, X: Floats) -> Floats:
        """(N, F) → (N, C)."""
        no, yes = np.clip(self.model_.predict_proba(X), _SMALLEST_PROBABILITY, 1).T
        present, absent = np.log(yes / self.prior_), np.log(no / (1 - self.prior_))
        return present @ self.has_.T + absent @ (1 - self.has_).T


class SeenClassLogistic(BaseEstimator):
    """Logistic regression, which cannot name an unseen class. Classes weigh equally, as in S."""

    def __init__(self, attributes: Any = None, C: float = 1):
        self.attributes, self.C = attributes, C

    def fit(self, X: Floats, y: Any) -> Self:
        """Learn the seen classes."""
        self.classes_ = self.attributes.index
        places = self.classes_.get_indexer(y)
        self.model_ = _logistic(X, C=self.C, class_weight="balanced").fit(X, places)
        return self

    def decision_function(self, X: Floats) -> pd.DataFrame:
        """(N, F) → (N, C) probabilities, which are 0 for the unseen classes."""
        seen = pd.DataFrame(self.model_.predict_proba(X), columns=self.model_.classes_)
        return seen.reindex(columns=range(len(self.classes_)), fill_value=0)


def _logistic(X: Floats, **options: Any) -> Any:
    """A regression on rows centred and scaled to a mean variance of 1, so that C has no unit."""
    center, scale = X.mean(axis=0), np.sqrt(X.var(axis=0).mean()) or 1
    scaler = FunctionTransformer(lambda rows: (rows - center) / scale)
    return make_pipeline(scaler, LogisticRegression(max_iter=500, **options))


#: By short name, each one's estimator and grid.
BASELINES = {
    "dap": (
        DirectAttributePrediction(),
        [{"classifier": ["naive Bayes"]}, {"classifier": ["logistic"], "C": [0.001, 0.1]}],
    ),
    "logistic": (SeenClassLogistic(), {"C": [1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0]}),
}
