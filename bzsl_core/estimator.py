"""`BZSLClassifier`, the one fitted model, and `load_model`, which opens a saved one."""

import os
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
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
from .data.names import listed
from .encoders.classes import encode_classes
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import Provenance, describe_data
from .families.scoring import scorer_of
from .inspection.explanation import Explanation
from .io.model_file import model_bytes, read_model
from .io.options import Pairs
from .io.piles import PileReader, is_source
from .params.fields import DEFAULTS, PARAMETERS, Params
from .prediction.answers import Answers, answers_of
from .prediction.build import build_predictor
from .prediction.edits import Edit, Mix, NewClass, Shots
from .prediction.new_row import Placement, explain_new, place_new
from .prediction.pile import Pile
from .prediction.predictor import Calibration, Predictor, adaptation, can_adapt
from .prediction.queue import queue_of
from .prediction.trust import Trust
from .support.errors import InputError
from .support.files import written_atomically
from .support.types import Bools, Components, Floats, Ints, Progress, no_progress

#: The arguments that are neither the attributes nor fields of Params.
OPTIONS = ("n_components", "standardize", "calibrate", "sort_classes")


_STRAY = 3  # times the farthest fitted class's distance from the mean of the attributes


class BZSLClassifier(ClassifierMixin, BaseEstimator):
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

    def label(self, X: Any, y: Any) -> Self:
        """Take labelled examples of any classes, seen or unseen, on top of earlier ones.

        A row that is labelled again keeps only its later label. In a calibrated model, validation
        has chosen how far a label moves an unseen class.
        """
        return self._apply(self._shots(X, y))

    def add_shots(self, X: Any, y: Any) -> Self:
        """Give unseen classes labelled examples, which update only their own predictives.

        A later call replaces the examples of the classes that it names. `label` adds to them.
        """
        shots, predictor = self._shots(X, y), self._predictor
        if len(seen := shots.classes[predictor.seen[shots.classes]]):
            raise InputError(
                f"Class {predictor.classes.tolist()[seen[0]]!r} is seen. Give its rows to fit "
                "instead, or to label."
            )
        return self._apply(replace(shots, replaces=True))

    def add_class(
        self,
        name: Hashable,
        attributes: Any = None,
        description: str | None = None,
        *,
        may_download: bool = True,
        confined: bool = False,
    ) -> Self:
        """Add an unseen class, by its attributes or, if `takes_words`, by its name and description.

        `attributes` is a sequence, or a mapping by the columns of `attributes_`, on their scale.
        """
        predictor = self._predictor
        if not str(name).strip():
            raise InputError("The new class has no name. Give it one.")
        if name in predictor.classes or str(name).strip() in predictor.class_names:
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

        This is the transductive setting. It takes `adapt_steps` steps, or ten if that is 0. `X`
        may also be an iterator of batches, as from `read_batches`.
        """
        batches = X if isinstance(X, Iterator) else [X]
        return self._apply(adaptation(self._predictor, (self._pile(b).features for b in batches)))

    def expect(self, unseen_share: float) -> Self:
        """Calibrate for examples of which this share is from unseen classes. No rank changes."""
        if not isinstance(unseen_share, float | int | Real) or not 0 <= unseen_share <= 1:
            raise InputError(f"The unseen share is {unseen_share!r}. Use a fraction from 0 to 1.")
        if self.trust is None:
            raise InputError(
                "This model holds no validation figures to calibrate by. Fit and save it again, "
                "calibrated on data with at least three seen classes."
            )
        return self._apply(Mix(float(unseen_share)))

    def undo(self) -> Self:
        """Take back the last edit."""
        if not self._predictor.edits:
            raise InputError("There is nothing to undo: the model is as it was fitted.")
        self._fitted = replace(self._predictor, edits=self._predictor.edits[:-1])
        return self

    @property
    def history(self) -> list[str]:
        """The edits, oldest first, each in a sentence."""
        return [self._predictor.describe(edit) for edit in self._predictor.edits]

    @property
    def takes_words(self) -> bool:
        """Whether a class can be added by its name and description alone."""
        return self._predictor.class_words is not None

    @property
    def can_adapt(self) -> bool:
        """Whether its family learns from unlabelled examples."""
        return can_adapt(self._predictor.params)

    @property
    def is_adapted(self) -> bool:
        """Whether it has learned from unlabelled examples."""
        return self._predictor.is_adapted

    @property
    def classes_(self) -> np.ndarray:
        """(C,) The classes, in the order of every method's columns."""
        return self._predictor.classes.to_numpy()[self._order]

    @property
    def classes(self) -> tuple[Any, ...]:
        """`classes_` as a tuple."""
        return tuple(self.classes_.tolist())

    @property
    def seen_(self) -> Bools:
        """(C,) Whether each class had training rows."""
        return self._predictor.seen[self._order]

    @property
    def attributes_(self) -> pd.DataFrame:
        """(C, A) The classes' attributes, with those of added classes."""
        predictor = self._predictor
        values = predictor.statistics.neighbors.attributes
        return pd.DataFrame(values, predictor.classes, predictor.attributes.columns).take(
            self._order
        )

    @property
    def n_components_(self) -> int:
        """D, the dimension that the model works in."""
        return self._predictor.trained.dimension

    @property
    def temperature_(self) -> float:
        """T, as given or as fitted on validation."""
        return self._predictor.calibration.temperature

    @property
    def encoder(self) -> EncoderRecord | None:
        """The pretrained model that reads its photos or texts, if it has one."""
        return self._predictor.encoder

    @property
    def trust(self) -> Trust | None:
        """How its answers did on validation. None if it was not calibrated there."""
        return self._predictor.trust

    @property
    def provenance(self) -> str:
        """How the model came about, in a paragraph."""
        return self._predictor.provenance

    @property
    def notices(self) -> list[str]:
        """What to know about the model before relying on it."""
        predictor = self._predictor
        attributes = predictor.statistics.neighbors.attributes
        known = len(predictor.attributes)
        reach = np.linalg.norm(attributes - attributes[:known].mean(axis=0), axis=1)
        strays = np.flatnonzero(reach > _STRAY * reach[:known].max())
        return [
            *predictor.notices,
            *(
                f"The attributes of the added class {predictor.class_names[c]} lie far from all "
                "the others. Check that they are on the same scale, after any normalisation."
                for c in strays
            ),
        ]

    def read(
        self,
        source: Any,
        *,
        text_column: str | None = None,
        roles: Mapping[str, str] | Pairs | None = None,
        encoding: str | None = None,
        progress: Progress = no_progress,
        may_download: bool = True,
        confined: bool = False,
    ) -> Pile:
        """New examples, read and encoded once, to give to any method in place of X.

        `source` is a path, a list of photos' paths, a list of texts, or rows of features. With
        `confined`, for uploads, no other file is opened, nor an encoder's folder that a loaded
        model names.
        """
        if not is_source(source):
            return self._pile(source)
        reader = PileReader(
            predictor=self._predictor,
            text_column=text_column,
            roles=roles,
            encoding=encoding,
            progress=progress,
            may_download=may_download,
            confined=confined,
        )
        return next(reader.piles(source))

    def read_batches(self, path: str | os.PathLike[str], **options: Any) -> Iterator[Pile]:
        """The same as `read`, a batch at a time, for input that is larger than memory."""
        return PileReader(predictor=self._predictor, stream=True, **options).piles(path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model for `load_model` and `bzsl predict`: a whole file, or none."""
        content = self.to_bytes()
        with written_atomically(Path(path)) as temporary:
            temporary.write_bytes(content)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return model_bytes(self._predictor, {name: getattr(self, name) for name in OPTIONS})

    def _params(self) -> Params:
        """The arguments that are fields of Params, checked."""
        given = self.get_params(deep=False)
        return Params(**{name: value for name, value in given.items() if name in PARAMETERS})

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

    def _shots(self, X: Any, y: Any) -> Shots:
        """Labelled examples, in a copy that the caller cannot change."""
        features = self._features(X).copy()
        return Shots(features, checks.class_indices(y, self._predictor.classes, len(features)))

    def __sklearn_is_fitted__(self) -> bool:
        """Whether there is a model."""
        return hasattr(self, "_fitted")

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
        return sorted_order(classes) if self.sort_classes else np.arange(len(classes))

    def _pile(self, X: Any) -> Pile:
        """New examples in any form."""
        if is_source(X):
            return self.read(X)
        name = type(self).__name__
        if isinstance(X, Pile):
            new_features(self._predictor, X.features[:0], name)
            return X
        features = new_features(self._predictor, X, name)
        ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(features))
        return Pile(features, pd.DataFrame(index=ids))

    def _features(self, X: Any) -> Floats:
        """(N, F), for a method whose rows go by position, so that none may be skipped."""
        pile = self._pile(X)
        is_list = isinstance(X, list | tuple | pd.Series | np.ndarray)
        if is_list and len(pile) < len(X):
            raise InputError(f"{' '.join(pile.notices)} Remove those, or use classify.")
        return pile.features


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


def as_arguments(params: Params) -> dict[str, Any]:
    """The fields that the estimator takes: all but those of the prior correction."""
    return {name: getattr(params, name) for name in PARAMETERS if name not in ("alpha", "beta")}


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


def training_features(estimator: BaseEstimator, X: Any) -> Floats:
    """(N, F) rows for `fit`. Sets `n_features_in_` and `feature_names_in_`."""
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        features = checks.as_matrix(X, "features")
    names = checks.column_names(X)
    has_names = names is not None and len(set(names)) == len(names)
    validate_data(estimator, X if has_names else features, skip_check_array=True)
    return features


def training_labels(
    y: Any, table: pd.DataFrame, n_rows: int, sort_classes: bool
) -> tuple[pd.DataFrame, Ints]:
    """The attribute table, indexed as `y` names the classes, and each label's position in it."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None. Give the labels.")
    if np.asarray(y, dtype=object).shape == (n_rows, 1):
        column_or_1d(y, warn=True)
    if sort_classes and _are_codes(np.asarray(y), table.index):
        table = table.set_axis(np.argsort(sorted_order(table.index)))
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


def sorted_order(classes: pd.Index) -> Ints:
    """The positions of the classes in sorted order; by their text, if they are of mixed types."""
    try:
        return np.argsort(classes.to_numpy(), kind="stable")
    except TypeError:
        return np.argsort(classes.map(str).to_numpy(), kind="stable")


def new_features(predictor: Predictor, X: Any, name: str) -> Floats:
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
