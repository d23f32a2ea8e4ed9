"""The estimator's arguments. scikit-learn reads them from the signature, so they are spelt out."""

from typing import Any

from sklearn.base import BaseEstimator

from ..params.fields import DEFAULTS, PARAMETERS, Params
from ..support.types import Components

#: The arguments that are neither the attributes nor fields of Params.
OPTIONS = ("n_components", "standardize", "calibrate", "sort_classes")


class Arguments(BaseEstimator):
    """Holds what BZSLClassifier is given, unchecked until `fit`."""

    def __init__(
        self,
        attributes: Any,
        *,
        kappa0: float = DEFAULTS.kappa0,
        kappa1: float = DEFAULTS.kappa1,
        m_ratio: float = DEFAULTS.m_ratio,
        m: float | None = DEFAULTS.m,
        s: float = DEFAULTS.s,
        n_neighbors: int = DEFAULTS.n_neighbors,
        covariance_type: str = DEFAULTS.covariance_type,
        a0: float = DEFAULTS.a0,
        b0: float | None = DEFAULTS.b0,
        ablation: str | None = DEFAULTS.ablation,
        prototype_weight: float = DEFAULTS.prototype_weight,
        prototype_kernel: str = DEFAULTS.prototype_kernel,
        prototype_ridge: float = DEFAULTS.prototype_ridge,
        ties: str = DEFAULTS.ties,
        temperature: float | None = DEFAULTS.temperature,
        shrinkage: float = DEFAULTS.shrinkage,
        unseen_bias: float = DEFAULTS.unseen_bias,
        feature_transform: str | None = DEFAULTS.feature_transform,
        shared_weight: float = DEFAULTS.shared_weight,
        adapt_steps: int = DEFAULTS.adapt_steps,
        adapt_kappa: float = DEFAULTS.adapt_kappa,
        adapt_softness: float = DEFAULTS.adapt_softness,
        feature_ridge: float = DEFAULTS.feature_ridge,
        attribute_ridge: float = DEFAULTS.attribute_ridge,
        n_components: Components = "auto",
        standardize: bool = False,
        calibrate: bool = False,
        sort_classes: bool | None = None,
    ) -> None:
        """See BZSLClassifier."""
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
        self.shrinkage = shrinkage
        self.unseen_bias = unseen_bias
        self.feature_transform = feature_transform
        self.shared_weight = shared_weight
        self.adapt_steps = adapt_steps
        self.adapt_kappa = adapt_kappa
        self.adapt_softness = adapt_softness
        self.feature_ridge = feature_ridge
        self.attribute_ridge = attribute_ridge
        self.n_components = n_components
        self.standardize = standardize
        self.calibrate = calibrate
        self.sort_classes = sort_classes

    def _params(self) -> Params:
        """The arguments that are fields of Params, checked."""
        given = self.get_params(deep=False)
        return Params(**{name: value for name, value in given.items() if name in PARAMETERS})


def as_arguments(params: Params) -> dict[str, Any]:
    """The fields that the estimator takes: all but those of the prior correction."""
    return {name: getattr(params, name) for name in PARAMETERS if name not in ("alpha", "beta")}
