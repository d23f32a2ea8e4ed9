"""The Bayesian zero-shot model as a scikit-learn classifier."""

import warnings
from typing import Any, Self

from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .data import checks
from .families.registry import family_of
from .families.scoring import class_scores, scorer_of
from .model.fitting import fit_statistics
from .model.space import checked_components
from .model.statistics import ClassStatistics
from .params.fields import DEFAULTS, PARAMETERS, Params
from .support.errors import InputError
from .support.types import Components, Floats


class BZSLClassifier(ClassifierMixin, BaseEstimator):
    """Classifies rows into seen and unseen classes by posterior predictive density, in float64.

    attributes    A DataFrame indexed by class, or an array whose row i is class i. Its row order
                  is that of `classes_`. A class with no row in `fit` is unseen.
    n_components  The PCA dimension: a number, "auto", or None for no PCA.
    standardize   Scale each feature by its training deviation first.
    temperature   Divides the log-likelihoods in `predict_proba`. At 1 it is very overconfident.

    The other arguments are the fields of `Params` with the same names.
    """

    def __init__(
        self,
        attributes: Any,
        *,
        kappa0: float = DEFAULTS.kappa0,
        kappa1: float = DEFAULTS.kappa1,
        m_ratio: float = DEFAULTS.m_ratio,
        m: float | None = None,
        s: float = DEFAULTS.s,
        n_neighbors: int = DEFAULTS.n_neighbors,
        covariance_type: str = DEFAULTS.covariance_type,
        a0: float = DEFAULTS.a0,
        b0: float | None = None,
        ablation: str | None = None,
        prototype_weight: float = DEFAULTS.prototype_weight,
        prototype_kernel: str = DEFAULTS.prototype_kernel,
        prototype_ridge: float = DEFAULTS.prototype_ridge,
        ties: str = DEFAULTS.ties,
        temperature: float | None = None,
        n_components: Components = "auto",
        standardize: bool = False,
    ) -> None:
        self.attributes = attributes
        self.kappa0 = kappa0
        self.kappa1 = kappa1
        self.m_ratio = m_ratio
        self.m = m
        self.s = s
        self.n_neighbors = n_neighbors
        self.covariance_type = covariance_type
        self.a0 = a0
        self.b0 = b0
        self.ablation = ablation
        self.prototype_weight = prototype_weight
        self.prototype_kernel = prototype_kernel
        self.prototype_ridge = prototype_ridge
        self.ties = ties
        self.temperature = temperature
        self.n_components = n_components
        self.standardize = standardize

    def fit(self, X: Any, y: Any) -> Self:
        params = Params(**{k: v for k, v in self.get_params(deep=False).items() if k in PARAMETERS})
        table = checks.as_attribute_table(self.attributes)
        features, names = checks.as_matrix(X, "features"), checks.column_names(X)
        statistics = fit_statistics(
            features,
            checks.class_indices(y, table.index, len(features)),
            table.to_numpy(),
            family_of(params).form,
            checked_components(self.n_components),
            self.standardize,
            names,
        )
        scorer_of(statistics, params)  # A K or m that does not suit the data fails here.
        if statistics.space.warning:
            warnings.warn(statistics.space.warning, stacklevel=2)
        self._statistics: ClassStatistics = statistics
        self._params, self._table, self._feature_names = params, table, names
        self.classes_ = table.index.to_numpy()
        self.seen_ = statistics.neighbors.seen
        self.n_features_in_ = features.shape[1]
        self.n_components_ = statistics.dimension
        return self

    def add_shots(self, X: Any, y: Any) -> Self:
        """Give unseen classes labelled examples, which update only their own predictives.

        A later call replaces the examples of the classes that it names.
        """
        rows = self._rows(X)
        labels = checks.class_indices(y, self._table.index, len(rows))
        for c in labels[self.seen_[labels]]:
            raise InputError(f"Class {self.classes_[c]!r} is seen. Give its rows to fit instead.")
        self._statistics = self._statistics.with_shots(rows, labels)
        return self

    def log_likelihood(self, X: Any) -> Floats:
        """(N, C) log-densities, with columns in the order of `classes_`."""
        rows = self._rows(X)
        return class_scores(self._statistics, self._params, rows)

    def predict(self, X: Any) -> Any:
        best = self.log_likelihood(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        return softmax(self.log_likelihood(X) / (self._params.temperature or 1.0), axis=1)

    def _rows(self, X: Any) -> Floats:
        check_is_fitted(self)
        features = checks.model_input(X, self._feature_names, self.n_features_in_)
        return self._statistics.space.transform(features)
