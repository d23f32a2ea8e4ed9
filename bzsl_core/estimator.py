"""`BZSLClassifier`, the one fitted model, and `load_model`, which opens a saved one."""

import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from .data import checks
from .data.dataset import Dataset
from .data.examples import EncoderRecord
from .data.names import listed, loose, readable, suggestion
from .data.pile import Pile
from .encoders import encode_classes
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import Provenance, describe_data
from .families.scoring import scorer_of
from .inspection.explanation import Explanation
from .io.options import Pairs
from .params import DEFAULTS, ESTIMATOR_SETTINGS, Params
from .prediction.answers import Answers, allowed_classes, answers_of
from .prediction.build import build_predictor, start_predictor
from .prediction.check import Check, check_of, guarantee_from
from .prediction.edits import UNKNOWN, UNLABELLED, Edit, NewClass, Shots
from .prediction.guarantee import Guarantee
from .prediction.model_file import model_bytes, read_model
from .prediction.new_row import Placement, explain_new, place_new
from .prediction.predictor import Calibration, Predictor
from .prediction.queue import queue_of
from .prediction.reading import PileReader, is_source, read_names_and_pile
from .prediction.trust import Trust
from .support.errors import InputError
from .support.files import written_atomically
from .support.types import Bools, Components, Floats, Ints, Progress, no_progress

#: The arguments that are neither the attributes nor fields of Params.
_OPTIONS = ("n_components", "standardize", "calibrate", "sort_classes")


class BZSLClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier into seen and unseen classes, by posterior predictive density.

    It is what `Explorer.fit` returns and `load_model` opens. Once fitted, it also says how far to
    trust its answers, and takes corrections, none of which reads the training rows again.

    Parameters
    ----------
    attributes : DataFrame or (C, A) array
        One row a class, indexed by class; in an array, row i is class i. The row order is that of
        `classes_`. A class with no row in `fit` is unseen.
    kappa0, kappa1, m_ratio, m, s, n_neighbors, covariance_type, a0, b0, ablation, ties
        The paper's settings, as in `Params`.
    prototype_weight, prototype_kernel, prototype_ridge, shared_weight, shrinkage, unseen_bias
        Our extensions, as in `Params`.
    feature_transform, adapt_steps, adapt_kappa, adapt_softness, feature_ridge, attribute_ridge
        The transform of the rows, adaptation, and ESZSL's penalties, as in `Params`.
    temperature : float, optional
        Divides the log-likelihoods in `predict_proba`. At 1 it is very overconfident.
    n_components : int, "auto" or None
        The dimension that principal component analysis (PCA) keeps, or None for no PCA.
    standardize : bool
        Whether each feature is first scaled by its deviation over the training rows.
    calibrate : bool
        Whether to calibrate on a validation task inside the training rows, which also gives `trust`
        and "none of these". Without it, `temperature` is 1 unless it is given.
    sort_classes : bool, optional
        True sorts `classes_` and the columns, as scikit-learn's scorers and ensembles assume. By
        default `fit` warns if they are not sorted, and False is silent.

    Examples
    --------
    >>> from bzsl_core import BZSLClassifier, load_dataset
    >>> data = load_dataset("digits")
    >>> model = BZSLClassifier(data.attributes, s=1).fit(data.X_train, data.y_train)
    >>> round(model.score(data.X_test, data.y_test), 2)
    0.65
    """

    _fitted: Predictor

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

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from rows of the seen classes, and forget any edits.

        Parameters
        ----------
        X : (N, F) array or DataFrame
            The rows' features.
        y : (N,) array-like
            Their classes, as the index of `attributes` names them.

        Returns
        -------
        self
            The fitted model.

        Examples
        --------
        >>> from bzsl_core import BZSLClassifier, load_dataset
        >>> data = load_dataset("digits")
        >>> model = BZSLClassifier(data.attributes).fit(data.X_train, data.y_train)
        >>> int(model.seen_.sum()), len(model.classes_)
        (8, 10)
        """
        params = self._params()
        table = checks.as_attribute_table(self.attributes)
        features = _training_features(self, X)
        table, labels = _training_labels(y, table, len(features), bool(self.sort_classes))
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
        if self.sort_classes is None and (np.diff(_sorted_order(table.index)) < 0).any():
            warnings.warn(
                "classes_ follows the rows of attributes, which are not sorted. scikit-learn's "
                "scorers and ensembles assume sorted classes, and would misread the columns. Pass "
                "sort_classes=True for them, or sort_classes=False to keep this order.",
                stacklevel=2,
            )
        return self

    @classmethod
    def from_predictor(cls, predictor: Predictor, **options: Any) -> Self:
        """Wrap a fitted model's state as an estimator. `Explorer.fit` and `load_model` call this.

        Parameters
        ----------
        predictor : Predictor
            The class statistics, calibration and edits.
        **options
            The arguments that are not settings, such as `n_components`.

        Returns
        -------
        BZSLClassifier
            The fitted estimator.

        Examples
        --------
        >>> from bzsl_core import BZSLClassifier, Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> Explorer(data).fit().save("model.npz")
        >>> from pathlib import Path
        >>> from bzsl_core.io import read_model
        >>> predictor = read_model(Path("model.npz"))[0]
        >>> len(BZSLClassifier.from_predictor(predictor).classes)
        10
        """
        settings = {name: getattr(predictor.params, name) for name in ESTIMATOR_SETTINGS}
        estimator = cls(predictor.attributes, **settings, **options)
        estimator._fitted = predictor
        estimator.n_features_in_ = predictor.n_features
        if predictor.feature_names:
            estimator.feature_names_in_ = np.array(predictor.feature_names, dtype=object)
        return estimator

    @classmethod
    def start(
        cls,
        names: Any,
        pile: Any,
        *,
        encoder: str | None = None,
        text_column: str | None = None,
        roles: Mapping[str, str] | Pairs | None = None,
        encoding: str | None = None,
        progress: Progress = no_progress,
        may_download: bool = True,
        confined: bool = False,
    ) -> Self:
        """Make a model from class names and unlabelled texts or photos, with no label at all.

        Each class starts at its name's vector and moves toward the examples that it attracts, so
        the model is transductive. Each `label` shares the pile out again, and the classes end at
        their labelled examples. Its probabilities are not calibrated: see `guarantee`.

        Parameters
        ----------
        names : path, list, dict or DataFrame
            A file with one name a line, or a table of classes and descriptions; a list of names; or
            a dict from name to description. For a pile of features, the names' vectors.
        pile : path, list or (N, F) array
            Texts or photos, in any form that `read` takes, or their features.
        encoder : str, optional
            A pretrained model's name on the hub, or its folder. It must encode the names too.
        text_column, roles, encoding : optional
            How to read a table, as in `load_dataset`.
        progress : callable
            Called with the share of the encoding that is done.
        may_download : bool
            Whether an encoder that is not on this machine may be downloaded.
        confined : bool
            For a stranger's files: no other file is opened, nor an encoder's folder that they name.

        Returns
        -------
        BZSLClassifier
            The model, in which every class is unseen. It keeps up to 10,000 of the pile's rows.

        Examples
        --------
        >>> from bzsl_core import BZSLClassifier, load_dataset
        >>> data = load_dataset("intents")
        >>> model = BZSLClassifier.start(data.attributes, data.X_test)
        >>> model.check(data.X_test, data.y_test).result.unseen > 60
        True
        """
        if is_source(pile):
            vectors, record, examples = read_names_and_pile(
                names,
                pile,
                encoder=encoder,
                text_column=text_column,
                roles=roles,
                encoding=encoding,
                progress=progress,
                may_download=may_download,
                confined=confined,
            )
        elif is_source(names) or isinstance(names, Mapping):
            raise InputError(
                "The pile holds features, and the names are words. Give the texts or photos "
                "themselves, or a table of the names' vectors from the same encoder."
            )
        else:
            features = checks.as_matrix(pile, "features")
            vectors, record = checks.as_attribute_table(names), None
            examples = Pile(features, pd.DataFrame(index=range(len(features))))
        predictor = start_predictor(vectors, examples, record)
        return cls.from_predictor(predictor, n_components=None, sort_classes=False)

    def log_likelihood(self, X: Any) -> Floats:
        """Each class's log-density at each example, before any temperature or correction.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.

        Returns
        -------
        (N, C) array
            Columns are in the order of `classes_`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.log_likelihood(data.X_test[:3]).shape
        (3, 10)
        """
        return self._predictor.scores(self._features(X))[:, self._order]

    def decision_function(self, X: Any) -> Floats:
        """The logits by which classes are ranked: the log-likelihoods over T, plus any correction.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.

        Returns
        -------
        (N, C) array
            For two classes, (N,): the second's logit less the first's.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.decision_function(data.X_test[:3]).shape
        (3, 10)
        """
        logits = self._logits(X)[:, self._order]
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict(self, X: Any, *, only: Iterable[Any] | None = None) -> Any:
        """The best class of each example.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        only : iterable of classes, optional
            The only classes that the examples can be of.

        Returns
        -------
        (N,) array
            Members of `classes_`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> set(model.predict(data.X_test, only=["3", "8"])) == {"3", "8"}
        True
        """
        allowed = allowed_classes(self._predictor, only)
        best = np.where(allowed, self._logits(X), -np.inf).argmax(axis=1)
        return self._predictor.classes.to_numpy()[best]

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability for each example. It is calibrated if the model has `trust`.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.

        Returns
        -------
        (N, C) array
            Columns are in the order of `classes_`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.predict_proba(data.X_test[:2]).sum(axis=1).round(6)
        array([1., 1.])
        """
        return self._predictor.probabilities(self._logits(X))[:, self._order]

    def predict_table(
        self, X: Any, top_k: int = 1, *, only: Iterable[Any] | None = None
    ) -> pd.DataFrame:
        """The top classes of each example, as the table that `bzsl predict` writes.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        top_k : int
            The number of ranks.
        only : iterable of classes, optional
            The only classes that the examples can be of. Probabilities are renormalised over them.

        Returns
        -------
        DataFrame
            class_k, probability_k and group_k for each rank k, then far_from_all, with X's index.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> list(model.predict_table(data.X_test))
        ['class_1', 'probability_1', 'group_1', 'far_from_all']
        """
        return self.classify(X, top_k, only=only).top

    def classify(
        self,
        X: Any,
        top_k: int = 3,
        error_rate: float | None = None,
        *,
        only: Iterable[Any] | None = None,
    ) -> Answers:
        """The top classes of new examples, with their doubt, "none of these" and counts by class.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        top_k : int
            The number of ranks.
        error_rate : float, optional
            The share of accepted answers that may be wrong, such as 0.05. Each answer is then
            accepted, shortlisted or rejected. The rate is guaranteed if `guaranteed` covers it, and
            else estimated on validation; the answers' `notices` say which.
        only : iterable of classes, optional
            The only classes that the examples can be of. Probabilities are renormalised over them.

        Returns
        -------
        Answers
            `.to_frame()`, `.counts`, `.notices` and `.unseen_share`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> answers = model.classify(data.X_test, error_rate=0.2)
        >>> answers.acceptance.basis, len(answers.to_frame()) == len(data.X_test)
        ('estimated', True)
        """
        return answers_of(self._predictor, self._pile(X), top_k, error_rate, only)

    def check(self, X: Any, y: Any = None, error_rate: float | None = None) -> Check:
        """Score the model on labelled examples, and find the labels that most look wrong.

        Examples that the model was corrected with are left out, as are labels that it lacks.
        The record's `notices` name both.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            Examples, in any form that `read` takes.
        y : (N,) array-like, optional
            Their classes. Without it, they are read from the file or the folders of `X`.
        error_rate : float, optional
            Also count whether this rate held among the accepted answers.

        Returns
        -------
        Check
            `.result`, `.intervals()`, `.to_frame()`, `.confused`, `.suspects` and `.errors`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> found = model.check(data.X_test, data.y_test)
        >>> round(found.result.harmonic, 1) == round(Explorer(data).evaluate().harmonic, 1)
        True
        >>> list(found.to_frame())
        ['class', 'group', 'rows', 'answers', 'precision', 'recall']
        """
        return check_of(self._predictor, self._labelled(X, y), error_rate)

    def guarantee(self, X: Any, y: Any = None, error_rate: float = 0.1) -> Guarantee:
        """Fix the threshold at which an error rate holds with 90% confidence, and keep it.

        The examples must be drawn at random from those to be classified, as by `Pile.sample`, and
        never from the queue or the training rows. Any later edit of the model ends the guarantee.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            Examples, in any form that `read` takes.
        y : (N,) array-like, optional
            Their classes. Without it, they are read from the file or the folders of `X`.
        error_rate : float
            The share of accepted answers that may be wrong.

        Returns
        -------
        Guarantee
            `.holds`, the `.share` accepted, and `.labels_needed`. Unless it holds, the model is
            left as it was.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.guarantee(data.X_test[::3], data.y_test[::3], error_rate=0.5).holds
        True
        >>> model.classify(data.X_test, error_rate=0.5).acceptance.basis
        'guaranteed'
        """
        found = guarantee_from(self._predictor, self._labelled(X, y), error_rate)
        if found.holds:
            self._apply(found)
        return found

    def queue(self, X: Any, count: int = 10, *, skip: Sequence[int] = ()) -> pd.DataFrame:
        """The examples most worth labelling: typical ones of the doubtful parts of the pile.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        count : int
            The most examples to offer.
        skip : sequence of int
            Positions in `X` not to offer.

        Returns
        -------
        DataFrame
            Best first: each example's `position` in X, its best `class` and that `probability`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.queue(data.X_test, 5).shape
        (5, 3)
        """
        return queue_of(self._predictor, self._pile(X), count, skip)

    def explain(self, X: Any, row: int = 0) -> Explanation:
        """Why one example gets its class: the parts of its top classes' scores.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        row : int
            The example's position in `X`.

        Returns
        -------
        Explanation
            `.margin`, and `.to_frame()` with one row a class.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> list(model.explain(data.X_test, 0).to_frame())
        ['class', 'volume', 'distance', 'correction', 'total']
        """
        return explain_new(self._predictor, self._pile(X), row)

    def place(self, X: Any, row: int = 0) -> Placement:
        """Where one example lies among the contours of its five best classes.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        row : int
            The example's position in `X`.

        Returns
        -------
        Placement
            Its `.point` and the classes' `.ellipses`, in the plane through the best three centres.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> len(model.place(data.X_test, 0).ellipses)
        5
        """
        return place_new(self._predictor, self._pile(X), row)

    def label(self, X: Any, y: Any = None) -> Self:
        """Teach the model labelled examples of any classes, on top of earlier ones.

        A row that is labelled again keeps only its later label. In a calibrated model, validation
        has chosen how far a label moves an unseen class. The label "none of these" teaches it to
        give that answer to similar examples.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            Examples, in any form that `read` takes.
        y : (N,) array-like, optional
            Their classes, or one class for all. Without it, they are read from the file of `X`.

        Returns
        -------
        self
            The model, changed in place. `undo` takes the change back.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.label(data.X_test[:2], data.y_test[:2]).history
        ['Labelled 2 examples.']
        >>> model.label(data.X_test[2:3], "none of these").history[-1]
        'Labelled an example as none of these.'
        """
        pile = self._labelled(X, y)
        assert pile.labels is not None
        classes = self._predictor.positions_of(pile.labels)
        # A file may be labelled in part. In `y`, an empty label is a slip.
        is_bad = np.isin(classes, [UNKNOWN] if y is None else [UNKNOWN, UNLABELLED])
        if is_bad.any():
            name = pile.labels[is_bad.argmax()]
            raise InputError(
                f"The model has no class {name!r}, which the labels use {pile.labels.count(name)} "
                f"times.{suggestion(name, self._predictor.class_names)} Add that class, or remove "
                "its rows."
            )
        if y is None and (classes == UNLABELLED).all():
            raise InputError("No example has a label. Fill in the class column.")
        return self._apply(
            Shots(pile.features[classes != UNLABELLED], classes[classes != UNLABELLED])
        )

    def add_shots(self, X: Any, y: Any) -> Self:
        """Give unseen classes labelled examples by the paper's update, where each counts in full.

        A later call replaces the examples of the classes that it names. `label` adds to them.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        y : (N,) array-like
            Their classes, all unseen.

        Returns
        -------
        self
            The model, changed in place. `undo` takes the change back.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> unseen = model.classes_[~model.seen_][0]
        >>> model.add_shots(data.X_test[data.y_test == unseen][:3], [unseen] * 3).history
        ['Labelled 3 examples.']
        """
        features, predictor = self._features(X).copy(), self._predictor
        classes = checks.class_indices(y, predictor.classes, len(features))
        if len(seen := classes[predictor.seen[classes]]):
            raise InputError(
                f"Class {predictor.classes.tolist()[seen[0]]!r} is seen. Give its rows to fit "
                "instead, or to label."
            )
        return self._apply(Shots(features, classes, replaces=True))

    def add_class(
        self,
        name: Hashable,
        attributes: Any = None,
        description: str | None = None,
        *,
        may_download: bool = True,
        confined: bool = False,
    ) -> Self:
        """Add an unseen class, by its attributes or, if the model `takes_words`, in words.

        Parameters
        ----------
        name : hashable
            The class. It may not be another spelling of one that is there.
        attributes : sequence or mapping, optional
            In the order of `attributes_`' columns or by their names, and on their scale.
        description : str, optional
            In place of attributes: words to encode with the name.
        may_download : bool
            Whether an encoder that is not on this machine may be downloaded.
        confined : bool
            For a stranger's files: no other file is opened, nor an encoder's folder that they name.

        Returns
        -------
        self
            The model, changed in place. `undo` takes the change back.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.add_class("blank", [0] * model.attributes_.shape[1]).classes[-1]
        'blank'
        """
        predictor = self._predictor
        if not str(name).strip():
            raise InputError("The new class has no name. Give it one.")
        # Letter case tells classes apart, as in `a` and `A`, unless the words are what is encoded.
        spelling = loose if self.takes_words else readable
        for known in predictor.class_names:
            if spelling(known) == spelling(str(name)):
                raise InputError(f"There is already a class {known!r}. Choose another name.")
        if name in predictor.classes:
            raise InputError(f"There is already a class {name!r}. Choose another name.")
        if attributes is not None and description:
            raise InputError("Give the new class either attributes or a description, not both.")
        if attributes is not None:
            return self._apply(NewClass(name, _vector(attributes, predictor.attributes.columns)))
        if predictor.encoder is None or not self.takes_words:
            raise InputError(
                "These classes are described by attributes, not words. Give the new class's "
                "attributes."
            )
        confined = confined and predictor.from_file
        words = encode_classes(
            predictor.encoder, [str(name)], [description or ""], may_download, confined
        )
        return self._apply(NewClass(name, _vector(words[0], predictor.attributes.columns)))

    def adapt(self, X: Any) -> Self:
        """Move the unseen classes toward unlabelled examples, in place of any earlier pile.

        This is the transductive setting. It takes `adapt_steps` steps, or ten if that is 0.

        Parameters
        ----------
        X : array, DataFrame, Pile, path, list or iterator
            Examples in any form that `read` takes, or batches of them, as from `read_batches`.

        Returns
        -------
        self
            The model, changed in place. `undo` takes the change back.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.adapt(data.X_test).is_adapted
        True
        """
        batches = X if isinstance(X, Iterator) else [X]
        self._fitted = self._predictor.adapted_to(self._pile(batch).features for batch in batches)
        return self

    def expect(self, unseen_share: float) -> Self:
        """Calibrate for another mix of seen and unseen examples. No class changes its rank.

        Parameters
        ----------
        unseen_share : float
            The share of examples from unseen classes, from 0 to 1. A fitted model assumes 0.5.

        Returns
        -------
        self
            The model, changed in place. `undo` takes the change back.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.expect(0.2).trust.unseen_share
        0.2
        """
        self._fitted = self._predictor.expecting(unseen_share)
        return self

    def undo(self) -> Self:
        """Take back the last edit, also after saving and loading.

        Returns
        -------
        self
            The model, changed in place.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.expect(0.2).undo().history
        []
        """
        if not self._predictor.edits:
            raise InputError("There is nothing to undo: the model is as it was fitted.")
        self._fitted = replace(self._predictor, edits=self._predictor.edits[:-1])
        return self

    @property
    def history(self) -> list[str]:
        """The edits, oldest first, each in a sentence.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.expect(0.2).history
        ['Calibrated for 20% of examples from unseen classes.']
        """
        return [self._predictor.describe(edit) for edit in self._predictor.edits]

    @property
    def takes_words(self) -> bool:
        """Whether a class can be added by its name and description alone.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.takes_words
        False
        """
        return self._predictor.class_words is not None

    @property
    def can_adapt(self) -> bool:
        """Whether `adapt` works: not for a baseline, nor for a model from `start`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.can_adapt
        True
        """
        return self._predictor.can_adapt

    @property
    def is_adapted(self) -> bool:
        """Whether `adapt` has moved its unseen classes toward unlabelled examples.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.is_adapted
        False
        """
        return self._predictor.is_adapted

    @property
    def classes_(self) -> np.ndarray:
        """(C,) The classes, in the order of every method's columns.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.classes_.shape
        (10,)
        """
        return self._predictor.classes.to_numpy()[self._order]

    @property
    def classes(self) -> tuple[Any, ...]:
        """`classes_` as a tuple.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.classes[:3]
        ('0', '1', '2')
        """
        return tuple(self.classes_.tolist())

    @property
    def seen_(self) -> Bools:
        """(C,) Whether each class had training rows. Later labels do not make it seen.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> int(model.seen_.sum())
        8
        """
        return self._predictor.seen[self._order]

    @property
    def attributes_(self) -> pd.DataFrame:
        """(C, A) The classes' attributes, with those of added classes.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.attributes_.shape
        (10, 7)
        """
        predictor = self._predictor
        values = predictor.statistics.neighbors.attributes
        return pd.DataFrame(values, predictor.classes, predictor.attributes.columns).take(
            self._order
        )

    @property
    def n_components_(self) -> int:
        """D, the dimension that the model works in.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.n_components_ <= model.n_features_in_
        True
        """
        return self._predictor.trained.dimension

    @property
    def temperature_(self) -> float:
        """The temperature T that divides the log-likelihoods, as given or as fitted on validation.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.temperature_ > 0
        True
        """
        return self._predictor.calibration.temperature

    @property
    def encoder(self) -> EncoderRecord | None:
        """The pretrained model that reads its photos or texts, or None if it takes features.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.encoder is None
        True
        """
        return self._predictor.encoder

    @property
    def trust(self) -> Trust | None:
        """Estimates from validation of how often its answers are right. None if not calibrated.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> list(model.trust.at(0.2))
        ['group', 'accepted', 'shortlisted', 'rejected', 'error']
        """
        return self._predictor.trust

    @property
    def guaranteed(self) -> Guarantee | None:
        """The guarantee that is in force, or None if there is none or an edit has ended it.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.guaranteed is None
        True
        """
        return self._predictor.guarantee

    @property
    def provenance(self) -> str:
        """How the model came about, in a paragraph.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> print(model.provenance)
        Data: digits, ... No labels of unseen classes were used in fitting.
        """
        return self._predictor.provenance

    @property
    def notices(self) -> list[str]:
        """What to know about the model before relying on it.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> model = Explorer(load_dataset("digits")).fit()
        >>> model.notices
        []
        """
        return self._predictor.all_notices

    def read(
        self,
        source: Any,
        *,
        labelled: bool = False,
        text_column: str | None = None,
        roles: Mapping[str, str] | Pairs | None = None,
        encoding: str | None = None,
        progress: Progress = no_progress,
        may_download: bool = True,
        confined: bool = False,
    ) -> Pile:
        """Read and encode new examples once, to give to any method in place of X.

        Parameters
        ----------
        source : path, list, array or DataFrame
            A table or a file of arrays; a photo, or a folder or zip of them; a list of photos'
            paths or of texts; or rows of features.
        labelled : bool
            Whether to read the examples' classes from the file too, as `check` needs.
        text_column, roles, encoding : optional
            How to read a table, as in `load_dataset`.
        progress : callable
            Called with the share of the encoding that is done.
        may_download : bool
            Whether an encoder that is not on this machine may be downloaded.
        confined : bool
            For a stranger's files: no other file is opened, nor an encoder's folder that they name.

        Returns
        -------
        Pile
            `.features`, `.ids` and `.notices`, and `.take(positions)` and `.sample(count)`.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.read(data.X_test).sample(20)
        Pile(20 rows, 64 features)
        """
        if not is_source(source):
            return self._pile(source)
        reader = PileReader(
            predictor=self._predictor,
            labelled=labelled,
            text_column=text_column,
            roles=roles,
            encoding=encoding,
            progress=progress,
            may_download=may_download,
            confined=confined,
        )
        return next(reader.piles(source))

    def read_batches(self, path: str | os.PathLike[str], **options: Any) -> Iterator[Pile]:
        """Read new examples a batch at a time, for input that is larger than memory.

        Parameters
        ----------
        path : path
            A table, a file of arrays, or photos.
        **options
            The keyword arguments of `read`.

        Returns
        -------
        iterator of Pile
            The batches, in the file's order.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> import numpy as np
        >>> np.save("rows.npy", data.X_test[:5])
        >>> [len(pile) for pile in model.read_batches("rows.npy")]
        [5]
        """
        return PileReader(predictor=self._predictor, stream=True, **options).piles(path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and its edits, for `load_model` and `bzsl predict`.

        Parameters
        ----------
        path : path
            The file, usually ending in .npz.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.save("model.npz")
        """
        content = self.to_bytes()
        with written_atomically(Path(path)) as temporary:
            temporary.write_bytes(content)

    def to_bytes(self) -> bytes:
        """What `save` writes.

        Returns
        -------
        bytes
            A NumPy archive, which holds no pickle.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.to_bytes()[:2]
        b'PK'
        """
        return model_bytes(self._predictor, {name: getattr(self, name) for name in _OPTIONS})

    def _params(self) -> Params:
        """The arguments that are fields of Params, checked."""
        return Params(**{name: getattr(self, name) for name in ESTIMATOR_SETTINGS})

    def __sklearn_is_fitted__(self) -> bool:
        """Whether there is a model."""
        return hasattr(self, "_fitted")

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

    def _apply(self, edit: Edit) -> Self:
        """Make an edit."""
        self._fitted = self._predictor.after(edit)
        return self

    def _labelled(self, X: Any, y: Any) -> Pile:
        """Examples with their labels: those of `y`, or else those that their file holds."""
        if y is None:
            pile = self.read(X, labelled=True)
            if pile.labels is None:
                raise InputError("The examples have no labels. Give y, or a file that holds both.")
            return pile
        pile, labels = self._whole_pile(X), np.asarray(y, dtype=object)
        if not labels.ndim:
            labels = np.full(len(pile), y, dtype=object)
        if labels.shape not in ((len(pile),), (len(pile), 1)):
            raise InputError(
                f"There are {len(pile)} rows but the labels have shape {labels.shape}. "
                "Give one label a row."
            )
        texts = ("" if pd.isna(label) is True else str(label) for label in labels.ravel())
        return replace(pile, labels=tuple(texts))

    @property
    def _predictor(self) -> Predictor:
        """The model, or a NotFittedError."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted

    @property
    def _order(self) -> Ints:
        """(C,) The predictor's class in each column."""
        classes = self._predictor.classes
        return _sorted_order(classes) if self.sort_classes else np.arange(len(classes))

    def _pile(self, X: Any) -> Pile:
        """New examples in any form."""
        if is_source(X):
            return self.read(X)
        name = type(self).__name__
        if isinstance(X, Pile):
            _new_features(self._predictor, X.features[:0], name)
            return X
        features = _new_features(self._predictor, X, name)
        ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(features))
        return Pile(features, pd.DataFrame(index=ids))

    def _features(self, X: Any) -> Floats:
        """(N, F): the features of `_whole_pile`."""
        return self._whole_pile(X).features

    def _whole_pile(self, X: Any) -> Pile:
        """New examples for a method whose rows go by position, so that none may be skipped."""
        pile = self._pile(X)
        is_list = isinstance(X, list | tuple | pd.Series | np.ndarray)
        if is_list and len(pile) < len(X):
            raise InputError(f"{' '.join(pile.notices)} Remove those, or use classify.")
        return pile


class LoadedClassifier(BZSLClassifier):
    """A BZSLClassifier from a file. Its one difference is that `predict` gives a table."""

    def predict(self, X: Any, top_k: int = 1, *, only: Iterable[Any] | None = None) -> pd.DataFrame:
        """The top classes of each example, as `predict_table` gives them.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        top_k : int
            The number of ranks.
        only : iterable of classes, optional
            The only classes that the examples can be of. Probabilities are renormalised over them.

        Returns
        -------
        DataFrame
            One row an example.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset, load_model
        >>> data = load_dataset("digits")
        >>> Explorer(data).fit().save("model.npz")
        >>> load_model("model.npz").predict(data.X_test[:3], top_k=2).shape
        (3, 7)
        """
        return self.predict_table(X, top_k, only=only)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of examples whose best class is right.

        Parameters
        ----------
        X : array, DataFrame, Pile, path or list
            New examples, in any form that `read` takes.
        y : (N,) array-like
            Their classes.
        sample_weight : (N,) array-like, optional
            Each example's weight.

        Returns
        -------
        float
            From 0 to 1.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset, load_model
        >>> data = load_dataset("digits")
        >>> Explorer(data).fit().save("model.npz")
        >>> round(load_model("model.npz").score(data.X_test, data.y_test), 1)
        0.7
        """
        return float(accuracy_score(y, super().predict(X), sample_weight=sample_weight))


def load_model(path: str | os.PathLike[str]) -> LoadedClassifier:
    """Open a model from `save`, from a command's `--save`, or from the dashboard.

    Parameters
    ----------
    path : path
        A model file of any version.

    Returns
    -------
    BZSLClassifier
        The fitted model. It differs in one way: its `predict` is `predict_table`.

    Examples
    --------
    >>> from bzsl_core import Explorer, load_dataset, load_model
    >>> data = load_dataset("digits")
    >>> Explorer(data).fit().save("model.npz")
    >>> list(load_model("model.npz").predict(data.X_test))
    ['class_1', 'probability_1', 'group_1', 'far_from_all']
    """
    predictor, options = read_model(Path(path))
    return LoadedClassifier.from_predictor(predictor, **options)


def _vector(attributes: Any, columns: pd.Index) -> Floats:
    """(A,) A new class's attributes, in the order of `columns`."""
    if isinstance(attributes, Mapping | pd.Series):
        given = {str(key): value for key, value in attributes.items()}
        if missing := [column for column in columns if column not in given]:
            raise InputError(f"The new class has no value for: {listed(missing)}. Give them all.")
        attributes = [given[column] for column in columns]
    vector = checks.as_matrix(np.array(attributes, dtype=object).reshape(1, -1), "attributes")[0]
    if len(vector) != len(columns):
        raise InputError(
            f"The new class has {len(vector)} attributes, and the others {len(columns)}. Give one "
            f"value for each of: {listed(columns.tolist())}."
        )
    return vector


class InputTypeError(InputError, TypeError):
    """Bad input for which scikit-learn's callers expect a TypeError."""


@contextmanager
def _with_wording_of(check: Callable[[], object]) -> Iterator[None]:
    """Add to an InputError what one of scikit-learn's checks says, which other tools look for."""
    try:
        yield
    except InputError as ours:
        try:
            check()
        except (TypeError, ValueError) as theirs:
            kind = InputTypeError if isinstance(theirs, TypeError) else InputError
            first, *rest = str(theirs).splitlines()
            advice = [line for line in rest if line.startswith("Reshape")]
            raise kind(f"{ours} ({' '.join([first, *advice])})") from None
        raise


def _training_features(estimator: BaseEstimator, X: Any) -> Floats:
    """(N, F) rows for `fit`. Sets `n_features_in_` and `feature_names_in_`."""
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        features = checks.as_matrix(X, "features")
    names = checks.column_names(X)
    has_names = names is not None and len(set(names)) == len(names)
    validate_data(estimator, X if has_names else features, skip_check_array=True)
    return features


def _training_labels(
    y: Any, table: pd.DataFrame, n_rows: int, sort_classes: bool
) -> tuple[pd.DataFrame, Ints]:
    """The attribute table, indexed as `y` names the classes, and each label's position in it."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None. Give the labels.")
    if np.asarray(y, dtype=object).shape == (n_rows, 1):
        column_or_1d(y, warn=True)
    if sort_classes and _are_codes(np.asarray(y), table.index):
        table = table.set_axis(np.argsort(_sorted_order(table.index)))
    with _with_wording_of(lambda: check_classification_targets(y)):
        labels = checks.class_indices(y, table.index, n_rows)
    if (found := len(np.unique(labels))) < 2:
        raise InputError(
            f"The labels name {found} class{'' if found == 1 else 'es'}. A meta-class is built "
            "from other seen classes, so give training rows for at least two."
        )
    return table, labels


def _are_codes(y: np.ndarray, classes: pd.Index) -> bool:
    """Whether `y` holds positions among the sorted classes, as ensembles pass in place of labels.

    They number only the classes that have rows. So the positions are known to be ours only if
    they reach the last class.
    """
    if y.dtype.kind not in "iu" or not y.size or y.min() < 0:
        return False
    if pd.Index(np.unique(y)).isin(classes).all():
        return False
    if y.max() < len(classes) - 1:
        raise InputError(
            f"The labels are numbers up to {y.max()}, and not the {len(classes)} classes of the "
            "attributes. VotingClassifier and cross_val_predict renumber the classes of y, and "
            "cannot answer with any other. Give them the attributes of the classes in y alone."
        )
    return bool(y.max() == len(classes) - 1)


def _sorted_order(classes: pd.Index) -> Ints:
    """The positions of the classes in sorted order; by their text, if they are of mixed types."""
    try:
        return np.argsort(classes.to_numpy(), kind="stable")
    except TypeError:
        return np.argsort(classes.map(str).to_numpy(), kind="stable")


def _new_features(predictor: Predictor, X: Any, name: str) -> Floats:
    """(N, F) rows for a fitted model called `name`. A DataFrame's columns are matched by name."""
    X = checks.in_column_order(X, predictor.feature_names)
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        features = checks.as_matrix(X, "features")
    if features.shape[1] != predictor.n_features:
        raise InputError(
            f"X has {features.shape[1]} features, but {name} is expecting {predictor.n_features} "
            "features as input. Give the same features that the model was trained on."
        )
    return features
