"""`BZSLClassifier`, the one fitted model, and `load_model`, which opens a saved one."""

import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from .data import checks
from .data.dataset import Dataset
from .data.examples import EncoderRecord
from .data.names import listed, loose, readable, suggestion
from .data.pile import Pile
from .encoders import encode_classes
from .evaluation.evaluator import Evaluator
from .evaluation.provenance import Provenance
from .inspection.explanation import Explanation
from .params import DEFAULTS, ESTIMATOR_SETTINGS, Params
from .prediction.answers import Answers, allowed_classes, answers_of
from .prediction.build import build_predictor, start_predictor
from .prediction.check import Check, check_of, guarantee_from
from .prediction.edits import NONE_OF_THESE, UNKNOWN, UNLABELLED, Edit, NewClass, Shots
from .prediction.guarantee import Guarantee
from .prediction.model_file import OPTIONS, model_bytes, read_model
from .prediction.new_row import Placement, explain_new, place_new
from .prediction.predictor import Predictor, sorted_order
from .prediction.queue import queue_of
from .prediction.reading import PileReader, is_source, read_names_and_pile
from .prediction.trust import Trust
from .support.errors import InputError
from .support.files import written_atomically
from .support.types import Bools, Components, Floats, Ints


def _has_probabilities(model: "BZSLClassifier") -> bool:
    """True, or an AttributeError if the model is not calibrated, or will not be by `fit`."""
    will_be = model.calibrate or model.temperature is not None
    if not (model._fitted.is_calibrated if hasattr(model, "_fitted") else will_be):
        raise AttributeError(
            "This model was not calibrated, so it has no probabilities. Use decision_function, or "
            "fit it with calibrate=True."
        )
    return True


@dataclass(eq=False, repr=False)
class BZSLClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier into seen and unseen classes, by posterior predictive density.

    It is what `Explorer.fit` returns and `load_model` opens. Once fitted, it also says how far to
    trust its answers, and takes corrections. Those change it in place and return it, and `undo`
    takes them back. None reads the training rows again.

    Parameters
    ----------
    attributes : DataFrame or (C, A) array
        One row a class, indexed by class; in an array, row i is class i. A class with no row in
        `fit` is unseen.
    kappa0, kappa1, m_ratio, m, s, n_neighbors, covariance_type, a0, b0, ablation, ties
        The paper's settings, as in `Params`.
    prototype_weight, prototype_kernel, prototype_ridge, shared_weight, shrinkage, unseen_bias
        Our extensions, as in `Params`.
    feature_transform, adapt_steps, adapt_kappa, adapt_softness, feature_ridge, attribute_ridge
        The transform of the rows, adaptation, and ESZSL's penalties, as in `Params`.
    temperature : float, optional
        Divides the log-likelihoods in `predict_proba`, in place of the calibration.
    n_components : int, "auto" or None
        The dimension that principal component analysis (PCA) keeps, or None for no PCA.
    standardize : bool
        Whether each feature is first scaled by its deviation over the training rows.
    calibrate : bool
        Whether to calibrate on a validation task inside the training rows, which also gives `trust`
        and "none of these". Without it, fitting is quicker and there is no `predict_proba`.

    Notes
    -----
    Many methods take these:

    X : array, DataFrame, Pile, path or list
        Examples, in any form that `read` takes.
    y : (N,) array-like
        Their classes. Where it is optional, they are otherwise read from the file or folders of X.
    only : iterable of classes, optional
        The only classes that the examples can be of. Probabilities are renormalised over them.
    error_rate : float
        The share of accepted answers that may be wrong, such as 0.05.

    Columns follow `classes_`, which is sorted and holds the unseen classes too. scikit-learn's
    probability scorers must be told of those that y lacks, or a search scores NaN:
    `make_scorer(log_loss, response_method="predict_proba", greater_is_better=False,
    labels=sorted(attributes.index))`.

    Examples
    --------
    >>> from bzsl_core import BZSLClassifier, load_dataset
    >>> data = load_dataset("digits")
    >>> model = BZSLClassifier(data.attributes, s=1).fit(data.X_train, data.y_train)
    >>> round(model.score(data.X_test, data.y_test), 2)
    0.65
    """

    attributes: Any
    _: KW_ONLY
    kappa0: float = DEFAULTS.kappa0
    kappa1: float = DEFAULTS.kappa1
    m_ratio: float = DEFAULTS.m_ratio
    m: float | None = DEFAULTS.m
    s: float = DEFAULTS.s
    n_neighbors: int = DEFAULTS.n_neighbors
    covariance_type: str = DEFAULTS.covariance_type
    a0: float = DEFAULTS.a0
    b0: float | None = DEFAULTS.b0
    ablation: str | None = DEFAULTS.ablation
    prototype_weight: float = DEFAULTS.prototype_weight
    prototype_kernel: str = DEFAULTS.prototype_kernel
    prototype_ridge: float = DEFAULTS.prototype_ridge
    ties: str = DEFAULTS.ties
    temperature: float | None = DEFAULTS.temperature
    shrinkage: float = DEFAULTS.shrinkage
    unseen_bias: float = DEFAULTS.unseen_bias
    feature_transform: str | None = DEFAULTS.feature_transform
    shared_weight: float = DEFAULTS.shared_weight
    adapt_steps: int = DEFAULTS.adapt_steps
    adapt_kappa: float = DEFAULTS.adapt_kappa
    adapt_softness: float = DEFAULTS.adapt_softness
    feature_ridge: float = DEFAULTS.feature_ridge
    attribute_ridge: float = DEFAULTS.attribute_ridge
    n_components: Components = "auto"
    standardize: bool = False
    calibrate: bool = True
    _fitted: Predictor = field(init=False)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from (N, F) rows of the seen classes, and forget any edits."""
        params = Params(**{name: getattr(self, name) for name in ESTIMATOR_SETTINGS})
        features, names = _as_features(X), checks.column_names(X)
        has_names = names is not None and len(set(names)) == len(names)
        validate_data(self, X if has_names else features, skip_check_array=True)
        rows = np.arange(len(features))
        table, labels = _training_labels(y, checks.as_attribute_table(self.attributes), len(rows))
        data = Dataset(
            features=features,
            labels=labels,
            attributes=table,
            train_rows=rows,
            test_rows=rows[:0],
            feature_names=names,
            standardize=self.standardize,
        )
        origin = "defaults" if params == DEFAULTS else "given"
        note = str(Provenance.of(data, params.replace(adapt_steps=0), origin))
        evaluator = Evaluator(data, self.n_components)
        self._fitted = build_predictor(evaluator, params, note, calibrate=self.calibrate)
        if warning := self._fitted.trained.space.warning:
            warnings.warn(warning, stacklevel=2)
        return self

    @classmethod
    def from_predictor(cls, predictor: Predictor, **options: Any) -> Self:
        """The estimator around a fitted `predictor`, with `options` such as `n_components`."""
        settings = {name: getattr(predictor.params, name) for name in ESTIMATOR_SETTINGS}
        estimator = cls(predictor.attributes, **settings, **options)
        estimator._fitted, estimator.n_features_in_ = predictor, predictor.n_features
        if predictor.feature_names:
            estimator.feature_names_in_ = np.array(predictor.feature_names, dtype=object)
        return estimator

    @classmethod
    def start(cls, names: Any, pile: Any, *, encoder: str | None = None, **options: Any) -> Self:
        """Make a model from class names and unlabelled texts or photos, with no label at all.

        Each class starts at its name's vector and moves toward the examples that it attracts, so
        the model is transductive. Nothing calibrates it, so it has no probabilities.

        Parameters
        ----------
        names : path, list, dict or DataFrame
            A file with one name a line, or a table of classes and descriptions; a list of names; or
            a dict from name to one or several descriptions. For a pile of features, their vectors.
        pile : path, list or (N, F) array
            Texts or photos, in any form that `read` takes, or their features.
        encoder : str, optional
            A pretrained model's name on the hub, or its folder. It must encode the names too.
        **options
            Those of `read`.

        Examples
        --------
        >>> from bzsl_core import BZSLClassifier, load_dataset
        >>> data = load_dataset("intents")
        >>> model = BZSLClassifier.start(data.attributes, data.X_test)
        >>> model.check(data.X_test, data.y_test).result.unseen > 60
        True
        """
        if is_source(pile):
            vectors, record, examples = read_names_and_pile(names, pile, encoder=encoder, **options)
        elif is_source(names) or isinstance(names, Mapping):
            raise InputError(
                "The pile holds features, and the names are words. Give the texts or photos "
                "themselves, or a table of the names' vectors from the same encoder."
            )
        else:
            vectors, record = checks.as_attribute_table(names), None
            examples = Pile.of(checks.as_matrix(pile, "features"))
        predictor = start_predictor(vectors, examples, record)
        return cls.from_predictor(predictor, n_components=None, calibrate=False)

    # Answers

    def log_likelihood(self, X: Any) -> Floats:
        """(N, C): each class's log-density at each example, before temperature and correction."""
        return self._scores(X)[:, self._predictor.sorted_order]

    def decision_function(self, X: Any) -> Floats:
        """(N, C) logits, which rank the classes. For two, (N,): the second's less the first's."""
        logits = self._predictor.logits(self._scores(X))[:, self._predictor.sorted_order]
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict(self, X: Any, *, only: Iterable[Any] | None = None) -> Any:
        """(N,): the best class of each example."""
        predictor = self._predictor
        logits = np.where(
            allowed_classes(predictor, only), predictor.logits(self._scores(X)), -np.inf
        )
        return predictor.classes.to_numpy()[predictor.best(logits)]

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """(N, C): each class's calibrated probability for each example."""
        predictor = self._predictor
        return predictor.probabilities(predictor.logits(self._scores(X)))[:, predictor.sorted_order]

    def predict_table(
        self, X: Any, top_k: int = 1, *, only: Iterable[Any] | None = None
    ) -> pd.DataFrame:
        """The `top_k` classes of each example, as the table that `bzsl predict` writes."""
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
        top_k : int
            The number of ranks.
        error_rate : float, optional
            Accept only the answers that keep to this rate, which needs a `guarantee`.
        """
        return answers_of(self._predictor, self._pile(X), top_k, error_rate, only)

    def explain(self, X: Any, row: int = 0) -> Explanation:
        """Why the example at position `row` gets its class: the parts of the top scores."""
        return explain_new(self._predictor, self._pile(X), row)

    def place(self, X: Any, row: int = 0) -> Placement:
        """Where the example at position `row` lies among the contours of its five best classes."""
        return place_new(self._predictor, self._pile(X), row)

    # How far to trust them

    def check(self, X: Any, y: Any = None, error_rate: float | None = None) -> Check:
        """Score the model on labelled examples, and find the labels that most look wrong.

        With an `error_rate` that is guaranteed, it also counts whether that held.
        """
        return check_of(self._predictor, self._labelled(X, y), error_rate)

    def draw(self, X: Any, count: int = 300, seed: int | None = None) -> Pile:
        """A random sample to label for `guarantee`, of examples that the model has not met.

        Parameters
        ----------
        count : int
            The most examples to draw. Their `to_label()` is a table to fill in.
        seed : int, optional
            By default every correction changes it. An earlier sample, less the errors that were
            corrected, would flatter the model.
        """
        predictor, pile = self._predictor, self._pile(X)
        if seed is None:
            seed = len(predictor.shots.keys) if predictor.shots else 0
        is_new = (predictor.labels_of(pile) == UNLABELLED) & ~predictor.was_trained_on(pile)
        return pile.take(np.flatnonzero(is_new)).sample(count, seed)

    def guarantee(self, X: Any, y: Any = None, error_rate: float = 0.1) -> Guarantee:
        """Fix the threshold at which an error rate holds with 90% confidence, and keep it.

        The examples must be a random sample of those to be classified, as from `draw`. One with no
        label counts as wrongly answered, one given twice counts once, and those that the model has
        learned from are left out. Unless the record `holds`, the model is left as it was. Any later
        edit ends the guarantee.

        Examples
        --------
        >>> from bzsl_core import Explorer, load_dataset
        >>> data = load_dataset("digits")
        >>> model = Explorer(data).fit()
        >>> model.guarantee(data.X_test[::3], data.y_test[::3], error_rate=0.3).holds
        True
        >>> sorted(set(model.classify(data.X_test, error_rate=0.3).to_frame()["decision"]))
        ['accept', 'reject']
        """
        found = guarantee_from(self._predictor, self._labelled(X, y), error_rate)
        if found.holds:
            self._apply(found)
        return found

    # Corrections

    def queue(self, X: Any, count: int = 10, *, skip: Sequence[int] = ()) -> pd.DataFrame:
        """The examples most worth labelling: typical ones of the doubtful parts of the pile.

        Parameters
        ----------
        count : int
            The most examples to offer.
        skip : sequence of int
            Positions in `X` not to offer.

        Returns
        -------
        DataFrame
            Best first: each example's `position` in X, its best `class` and any `probability`.
        """
        return queue_of(self._predictor, self._pile(X), count, skip)

    def label(self, X: Any, y: Any = None) -> Self:
        """Teach the model labelled examples of any classes, on top of earlier ones.

        `y` may be one class for all. An example that is labelled again keeps only its later label.
        The label "none of these" teaches the model to give that answer to similar examples.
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
        given, keys = classes != UNLABELLED, self._predictor.keys_of(pile)
        return self._apply(Shots(pile.features[given], classes[given], keys[given]))

    def add_shots(self, X: Any, y: Any) -> Self:
        """Give unseen classes labelled examples by the paper's update, where each counts in full.

        A later call replaces the examples of the classes that it names. `label` adds to them.
        """
        pile, predictor = self._whole_pile(X), self._predictor
        classes = checks.class_indices(y, predictor.classes, len(pile))
        if len(seen := classes[predictor.seen[classes]]):
            raise InputError(
                f"Class {predictor.classes.tolist()[seen[0]]!r} is seen. Give its rows to fit "
                "instead, or to label."
            )
        return self._apply(Shots(pile.features.copy(), classes, pile.keys, replaces=True))

    def add_class(
        self,
        name: Hashable,
        attributes: Any = None,
        description: str | Sequence[str] | None = None,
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
        description : str or sequence of str, optional
            In place of attributes: words to encode with the name. Several are averaged.
        may_download, confined : bool
            As in `read`.
        """
        predictor = self._predictor
        if loose(str(name)) in ("", NONE_OF_THESE):
            raise InputError(f'The new class has no name, or is "{NONE_OF_THESE}". Give it one.')
        # Letter case tells classes apart, as in `a` and `A`, unless the words are what is encoded.
        spelling = loose if self.takes_words else readable
        for known in predictor.classes:
            if known == name or spelling(str(known)) == spelling(str(name)):
                raise InputError(f"There is already a class {known!r}. Choose another name.")
        if attributes is not None and description:
            raise InputError("Give the new class either attributes or a description, not both.")
        if attributes is None:
            if predictor.encoder is None or not self.takes_words:
                raise InputError(
                    "These classes are described by attributes, not words. Give the new class's "
                    "attributes."
                )
            lines = description if isinstance(description, str) else "\n".join(description or ())
            reach = may_download, confined and predictor.from_file
            attributes = encode_classes(predictor.encoder, [str(name)], [lines], *reach)[0]
        return self._apply(NewClass(name, _vector(attributes, predictor.attributes.columns)))

    def adapt(self, X: Any) -> Self:
        """Move the unseen classes toward unlabelled examples, in place of any earlier pile.

        This is the transductive setting. It takes `adapt_steps` steps, or ten if that is 0, and is
        refused if it lowered H on validation. `X` may also be batches, as from `read_batches`.
        """
        batches = X if isinstance(X, Iterator) else [X]
        self._fitted = self._predictor.adapted_to(self._pile(batch).features for batch in batches)
        return self

    def expect(self, unseen_share: float) -> Self:
        """Calibrate for this `unseen_share` of examples, in place of 0.5. No answer changes."""
        self._fitted = self._predictor.expecting(unseen_share)
        return self

    def undo(self) -> Self:
        """Take back the last edit, also after saving and loading."""
        if not self._predictor.edits:
            raise InputError("There is nothing to undo: the model is as it was fitted.")
        self._fitted = replace(self._predictor, edits=self._predictor.edits[:-1])
        return self

    # What the fitted model is

    @property
    def classes_(self) -> np.ndarray:
        """(C,) The classes, sorted. Every method's columns are in this order."""
        return self._predictor.classes.to_numpy()[self._predictor.sorted_order]

    @property
    def seen_(self) -> Bools:
        """(C,) Whether each class had training rows. Later labels do not make it seen."""
        return self._predictor.seen[self._predictor.sorted_order]

    @property
    def attributes_(self) -> pd.DataFrame:
        """(C, A) The classes' attributes, with those of added classes."""
        predictor = self._predictor
        values, columns = predictor.statistics.neighbors.attributes, predictor.attributes.columns
        return pd.DataFrame(values, predictor.classes, columns).take(predictor.sorted_order)

    @property
    def n_components_(self) -> int:
        """D, the dimension that the model works in."""
        return self._predictor.trained.dimension

    @property
    def temperature_(self) -> float:
        """The temperature T that divides the log-likelihoods, as given or as fitted."""
        return self._predictor.calibration.temperature

    @property
    def history(self) -> list[str]:
        """The edits, oldest first, each in a sentence."""
        return [self._predictor.describe(edit) for edit in self._predictor.edits]

    @property
    def takes_words(self) -> bool:
        """Whether a class can be added by its name and description alone."""
        return self._predictor.class_words is not None

    @property
    def why_not_adapt(self) -> str:
        """Why `adapt` would refuse, or "" if it would not."""
        return self._predictor.why_not_adapt

    @property
    def encoder(self) -> EncoderRecord | None:
        """The pretrained model that reads its photos or texts, or None if it takes features."""
        return self._predictor.encoder

    @property
    def trust(self) -> Trust | None:
        """How its probabilities and "none of these" did on validation, if there was any."""
        return self._predictor.trust

    @property
    def guaranteed(self) -> Guarantee | None:
        """The guarantee that is in force, or None if there is none or an edit has ended it."""
        return self._predictor.guarantee

    @property
    def provenance(self) -> str:
        """How the model came about, in a paragraph."""
        return self._predictor.provenance

    @property
    def notices(self) -> list[str]:
        """What to know about the model before relying on it."""
        return self._predictor.all_notices

    @property
    def disclosure(self) -> str:
        """What its file must hold of single examples, in a sentence; or "" if nothing."""
        return self._predictor.disclosure

    # Files

    def read(self, source: Any, **options: Any) -> Pile:
        """Read and encode new examples once, to give to any method in place of X.

        Parameters
        ----------
        source : path, list, array or DataFrame
            A table or a file of arrays; a photo, or a folder or zip of them; a list of photos'
            paths or of texts; or rows of features.
        **options
            Any of those below, by name.
        labelled : bool
            Whether to read the examples' classes from the file too, as `check` needs.
        test_only : bool
            Whether to skip a table's training rows, if it has a split. `labelled` implies it.
        text_column, roles, encoding : optional
            How to read a table, as in `load_dataset`.
        progress : callable
            Called with the share of the encoding that is done.
        may_download : bool
            Whether an encoder that is not on this machine may be downloaded. By default it may.
        confined : bool
            For a stranger's files: no other file is opened, nor an encoder's folder that they name.
        """
        if not is_source(source):
            return self._pile(source)
        return next(PileReader(predictor=self._predictor, **options).piles(source))

    def read_batches(self, path: str | os.PathLike[str], **options: Any) -> Iterator[Pile]:
        """As `read` with these `options`, but in batches, for a `path` larger than memory."""
        return PileReader(predictor=self._predictor, stream=True, **options).piles(path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and its edits to `path`, an .npz. It warns of any `disclosure`."""
        content = self.to_bytes()
        with written_atomically(Path(path)) as temporary:
            temporary.write_bytes(content)
        if self.disclosure:
            warnings.warn(self.disclosure, stacklevel=2)

    def to_bytes(self) -> bytes:
        """What `save` writes: a NumPy archive, which holds no pickle."""
        return model_bytes(self._predictor, {name: getattr(self, name) for name in OPTIONS})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True  # Sparse rows are made dense.
        return tags

    @property
    def _predictor(self) -> Predictor:
        """The model, or a NotFittedError."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted

    def _apply(self, edit: Edit) -> Self:
        self._fitted = self._predictor.after(edit)
        return self

    def _scores(self, X: Any) -> Floats:
        """(N, C), in the predictor's order of classes."""
        return self._predictor.scores(self._whole_pile(X).features)

    def _pile(self, X: Any) -> Pile:
        """New examples in any form. A DataFrame's columns are matched by name."""
        if is_source(X):
            return self.read(X)
        names, expected = self._predictor.feature_names, self._predictor.n_features
        if not isinstance(pile := X, Pile):
            pile = Pile.of(_as_features(checks.in_column_order(X, names)), feature_names=names)
            pile = replace(pile, extra=X[[]]) if isinstance(X, pd.DataFrame) else pile
        if pile.features.shape[1] != expected:
            raise InputError(
                f"X has {pile.features.shape[1]} features, but {type(self).__name__} is expecting "
                f"{expected} features as input. Give the same features that it was trained on."
            )
        return pile

    def _whole_pile(self, X: Any) -> Pile:
        """New examples for a method whose rows go by position, so that none may be skipped."""
        pile = self._pile(X)
        if isinstance(X, list | tuple | pd.Series | np.ndarray) and len(pile) < len(X):
            raise InputError(f"{' '.join(pile.notices)} Remove those, or use classify.")
        return pile

    def _labelled(self, X: Any, y: Any) -> Pile:
        """Examples with their labels: those of `y`, or else those that their file holds."""
        if y is None:
            pile = self.read(X, labelled=True)
            if not any(pile.labels or ()):
                raise InputError("No example has a label. Fill in the class column, or give y.")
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


def load_model(path: str | os.PathLike[str]) -> BZSLClassifier:
    """Open the model at `path`: from `save`, `--save` or the dashboard, of any release.

    Examples
    --------
    >>> from bzsl_core import Explorer, load_dataset, load_model
    >>> data = load_dataset("digits")
    >>> Explorer(data).fit().save("model.npz")
    >>> list(load_model("model.npz").predict_table(data.X_test))
    ['class_1', 'probability_1', 'group_1', 'none_of_these']
    """
    predictor, options = read_model(Path(path))
    return BZSLClassifier.from_predictor(predictor, **options)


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


class _InputTypeError(InputError, TypeError):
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
            kind = _InputTypeError if isinstance(theirs, TypeError) else InputError
            first, *rest = str(theirs).splitlines()
            advice = [line for line in rest if line.startswith("Reshape")]
            raise kind(f"{ours} ({' '.join([first, *advice])})") from None
        raise


def _as_features(X: Any) -> Floats:
    """(N, F) finite rows."""
    with _with_wording_of(lambda: check_array(X, accept_sparse=True)):
        return checks.as_matrix(X, "features")


def _training_labels(y: Any, table: pd.DataFrame, n_rows: int) -> tuple[pd.DataFrame, Ints]:
    """The attribute table, indexed as `y` names the classes, and each label's position in it."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None. Give the labels.")
    if np.asarray(y, dtype=object).shape == (n_rows, 1):
        column_or_1d(y, warn=True)
    if _are_codes(np.asarray(y), table.index):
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
    every class has some.
    """
    if y.dtype.kind not in "iu" or not y.size or pd.Index(np.unique(y)).isin(classes).all():
        return False
    if np.array_equal(np.unique(y), np.arange(len(classes))):
        return True
    if y.min() == 0 and y.max() < len(classes):
        raise InputError(
            f"The labels are numbers up to {y.max()}, and not the {len(classes)} classes of the "
            "attributes. Give those classes. VotingClassifier and cross_val_predict renumber them, "
            "so give these the attributes of the classes in y alone."
        )
    return False
