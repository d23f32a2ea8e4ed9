"""Prior correction for any classifier, in scikit-learn's style."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data.checks import class_indices
from ..data.names import name_ranks
from ..params import Params
from ..support.errors import InputError
from ..support.types import Floats
from .correction import fit_terms
from .scores import are_probabilities, as_logits, decide


class PriorCorrection(BaseEstimator):
    """Moves any classifier's scores from the prior that it learned to the one that it will meet.

        corrected = score/T + α·log(Pᵗ(y)/Pᵐ(y)) + β·log P(𝒴)

    Pᵐ is the mean of softmax(score/T), and P(𝒴) the target's mass on y's group, seen or unseen.
    Classes are the columns of the scores: their names in a DataFrame, or else 0, 1, 2…

    Parameters
    ----------
    alpha : float, default 1
        α, which lifts classes that the model predicts too rarely.
    beta : float, default 0
        β, which lifts the group with more rows.
    unseen : sequence, optional
        The unseen classes, as a list or a mask. Only β needs them.
    temperature : float, optional
        T. By default it is fitted by minimum log loss.
    target_prior : {"observed", "uniform"} or sequence of float, default "observed"
        Pᵗ: as observed in the labels, uniform, or one weight a class.
    probabilities : bool, optional
        Whether the scores are probabilities or logits. By default, rows in [0, 1] that sum to 1
        count as probabilities.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The columns of the scores.
    temperature_ : float
        T.
    target_prior_, model_prior_ : ndarray of shape (classes,)
        Pᵗ and Pᵐ.
    adjustment_ : ndarray of shape (classes,)
        What is added to score/T.

    Examples
    --------
    >>> from bzsl_core import PriorCorrection
    >>> scores = [[0.9, 0.1], [0.8, 0.2], [0.6, 0.4], [0.55, 0.45]]  # Class 0 always wins.
    >>> correction = PriorCorrection(temperature=1).fit(scores, [0, 0, 1, 1])
    >>> correction.predict(scores).tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        beta: float = 0.0,
        unseen: Any = None,
        temperature: float | None = None,
        target_prior: Any = "observed",
        probabilities: bool | None = None,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.unseen = unseen
        self.temperature = temperature
        self.target_prior = target_prior
        self.probabilities = probabilities

    def fit(self, scores: Any, y: Any) -> Self:
        """Fit T and the priors, on labelled rows that the model was not trained on.

        Parameters
        ----------
        scores : array or DataFrame of shape (rows, classes)
            Probabilities or logits.
        y : array of shape (rows,)
            Each row's true class.
        """
        params = Params(
            alpha=self.alpha,
            beta=self.beta,
            temperature=self.temperature,
            target_prior=self.target_prior,
        )
        logits = as_logits(scores, self.probabilities)
        classes = pd.Index(getattr(scores, "columns", range(logits.shape[1])))
        if classes.has_duplicates:
            raise InputError("Two columns of the scores have one name. Give each class its own.")
        labels = class_indices(y, classes, len(logits), "scores")
        unseen = np.asarray([] if self.unseen is None else self.unseen)
        if unseen.dtype != bool or unseen.shape != classes.shape:
            listed = class_indices(unseen.ravel(), classes, unseen.size, "scores")
            unseen = np.isin(np.arange(len(classes)), listed)
        if params.beta and not unseen.any():
            raise InputError("β weighs seen against unseen classes. Name the unseen classes.")
        terms = fit_terms(logits, labels, ~unseen, params.temperature, params.target_prior)
        self._probabilities = self.probabilities
        if self.probabilities is None:
            self._probabilities = are_probabilities(np.asarray(scores, dtype=float))
        self._named = isinstance(scores, pd.DataFrame)
        self.classes_ = classes.to_numpy()
        self.temperature_ = terms.temperature
        self.target_prior_ = terms.target_prior
        self.model_prior_ = terms.model_prior
        self.adjustment_ = terms.adjustment(params.alpha, params.beta)
        return self

    def transform(self, scores: Any) -> Floats:
        """(rows, classes): the corrected logits of `scores`, whose softmax is the posterior.

        They are of the same kind and classes as in `fit`. Columns come in the order of `classes_`.
        """
        check_is_fitted(self)
        if self._named and isinstance(scores, pd.DataFrame):
            odd = pd.Index(self.classes_).symmetric_difference(scores.columns, sort=False)
            if len(odd):
                raise InputError(
                    f"Column {odd[0]!r} is in only one of these scores and those given to fit. "
                    "Give both the same classes."
                )
            scores = scores[self.classes_]
        logits = as_logits(scores, self._probabilities)
        if logits.shape[1] != len(self.classes_):
            raise InputError(
                f"The scores have {logits.shape[1]} columns, but the correction was fitted on "
                f"{len(self.classes_)}. Give both the same classes."
            )
        return logits / self.temperature_ + self.adjustment_

    def predict(self, scores: Any) -> Any:
        """(rows,): the class with the best corrected score in each row of `scores`."""
        corrected = self.transform(scores)
        by_name = np.argsort(name_ranks(list(map(str, self.classes_))))
        return self.classes_[decide(corrected, order=by_name)]
