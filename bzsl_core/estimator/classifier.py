"""The Bayesian zero-shot model as a scikit-learn classifier."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from ..data import checks
from ..data.dataset import Dataset
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance, describe_data
from ..families.scoring import scorer_of
from ..inspection.explanation import Explanation
from ..params.fields import DEFAULTS, Params
from ..prediction.answers import Answers, answers_of
from ..prediction.build import build_predictor
from ..prediction.new_row import Placement, explain_new, place_new
from ..prediction.predictor import Calibration, Predictor
from ..prediction.queue import queue_of
from ..support.types import Floats
from .arguments import as_arguments
from .editing import Editing
from .inputs import sorted_order, training_features, training_labels


class BZSLClassifier(ClassifierMixin, Editing):
    """Classifies rows into seen and unseen classes by posterior predictive density, in float64.

    attributes    A DataFrame indexed by class, or an array whose row i is class i. Its row order
                  is that of `classes_`. A class with no row in `fit` is unseen.
    n_components  The PCA dimension: a number, "auto", or None for no PCA.
    standardize   Scale each feature by its training deviation first.
    temperature   Divides the log-likelihoods in `predict_proba`. At 1 it is very overconfident.
    calibrate     Calibrate the probabilities on a validation task inside the training rows, which
                  also gives `trust`. Without it, `temperature` is 1 unless it is given.
    sort_classes  True sorts `classes_` and the columns, as scikit-learn's scorers and ensembles
                  assume. By default `fit` warns if they are not sorted, and False is silent.

    The other arguments are the fields of `Params` with the same names.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from (N, F) rows of the seen classes, and forget any edits."""
        params = self._params()
        table = checks.as_attribute_table(self.attributes)
        features = training_features(self, X)
        table, labels = training_labels(y, table, len(features), bool(self.sort_classes))
        rows = np.arange(len(features))
        data = Dataset(
            features=features,
            labels=labels,
            attributes=table,
            train_rows=rows,
            test_rows=rows[:0],
            feature_names=checks.column_names(X),
            standardize=self.standardize,
        )
        self._fitted = self._train(Evaluator(data, self.n_components), params)
        if warning := self._fitted.trained.space.warning:
            warnings.warn(warning, stacklevel=2)
        if self.sort_classes is None and (np.diff(sorted_order(table.index)) < 0).any():
            warnings.warn(
                "classes_ follows the rows of attributes, which are not sorted. scikit-learn's "
                "scorers and ensembles assume sorted classes, and would misread the columns. Pass "
                "sort_classes=True for them, or sort_classes=False to keep this order.",
                stacklevel=2,
            )
        return self

    @classmethod
    def from_predictor(cls, predictor: Predictor, **options: Any) -> Self:
        """The fitted estimator around a model that was built or read elsewhere."""
        estimator = cls(predictor.attributes, **as_arguments(predictor.params), **options)
        estimator._fitted = predictor
        estimator.n_features_in_ = predictor.n_features
        if predictor.feature_names:
            estimator.feature_names_in_ = np.array(predictor.feature_names, dtype=object)
        return estimator

    def log_likelihood(self, X: Any) -> Floats:
        """(N, C) log-densities, with columns in the order of `classes_`."""
        return self._predictor.scores(self._features(X))[:, self._order]

    def decision_function(self, X: Any) -> Floats:
        """(N, C) logits, ℓ/T and any correction. For two classes, the second's less the first's."""
        logits = self._logits(X)[:, self._order]
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict(self, X: Any) -> Any:
        """(N,) The best class of each row."""
        best = self._logits(X).argmax(axis=1)
        return self._predictor.classes.to_numpy()[best]

    def predict_proba(self, X: Any) -> Floats:
        """(N, C) probabilities, with columns in the order of `classes_`."""
        return self._predictor.probabilities(self._logits(X))[:, self._order]

    def predict_table(self, X: Any, top_k: int = 1) -> pd.DataFrame:
        """class_k, probability_k and group_k for each rank k, then far_from_all, with X's index."""
        return self.classify(X, top_k).top

    def classify(self, X: Any, top_k: int = 3, error_rate: float | None = None) -> Answers:
        """The top classes of new examples, with doubt, "none of these" and counts by class.

        With an `error_rate`, such as 0.05, each is also accepted, shortlisted or rejected.
        """
        return answers_of(self._predictor, self._pile(X), top_k, error_rate)

    def queue(self, X: Any, count: int = 10) -> pd.DataFrame:
        """The examples most worth labelling, best first: position in X, class and probability."""
        return queue_of(self._predictor, self._pile(X), count)

    def explain(self, X: Any, row: int = 0) -> Explanation:
        """Why the example at position `row` gets its class."""
        return explain_new(self._predictor, self._pile(X), row)

    def place(self, X: Any, row: int = 0) -> Placement:
        """Where the example at position `row` lies among the contours of its best classes."""
        return place_new(self._predictor, self._pile(X), row)

    def __sklearn_tags__(self) -> Tags:
        """Sparse rows are taken, and made dense."""
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _logits(self, X: Any) -> Floats:
        """(N, C), in the predictor's order of classes."""
        return self._predictor.logits(self._predictor.scores(self._features(X)))

    def _train(self, evaluator: Evaluator, params: Params) -> Predictor:
        """The model of an evaluator's training rows, calibrated if that was asked for."""
        data, origin = evaluator.data, "defaults" if params == DEFAULTS else "given"
        provenance = str(Provenance(describe_data(data), params.replace(adapt_steps=0), origin))
        if self.calibrate:
            return build_predictor(evaluator, params, provenance)
        statistics = evaluator.fit(params).statistics
        scorer_of(statistics, params)  # A K or m that does not suit the data fails here.
        return Predictor(
            trained=statistics,
            params=params,
            attributes=data.attributes,
            feature_names=data.feature_names,
            plain=Calibration(params.temperature or 1.0),
            origin=provenance,
        )
