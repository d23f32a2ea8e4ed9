"""Methods: scikit-learn style estimators, tuned on the folds that tune bzsl's own models.

An estimator has an `attributes` parameter, `fit(X, y)`, `classes_` and `decision_function`.
"""

import importlib.util
import math
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..calibration.scores import LabelledScores, as_logits
from ..calibration.stacking import SeenUnseenCurve, best_gamma, seen_unseen_curve
from ..data.dataset import Dataset
from ..data.names import clipped, listed
from ..data.splits import further_tasks, validation_tasks
from ..metrics import Result, harmonic_mean
from ..model.space import center_and_scale
from ..support.errors import InputError
from ..support.types import Floats, Progress

Setting = dict[str, Any]  # by parameter
_LEADERS = 8


class MethodError(InputError):
    """An estimator raised an exception, or gave scores that cannot be used."""


@dataclass(frozen=True)
class Method:
    """An estimator, the settings to try, and the `file.py:name` that it came from, if any."""

    name: str
    estimator: Any
    settings: tuple[Setting, ...]
    source: str = ""

    @classmethod
    def of(cls, name: str, given: Any, source: str = "") -> Self:
        """From `(estimator, grid)`, an estimator alone, or the `file.py:name` of either."""
        from sklearn.model_selection import ParameterGrid  # scikit-learn is slow to import.

        if isinstance(given, cls):
            return given
        if isinstance(given, str) and not source:
            return cls.of(name, _imported(given), Path(given).name)
        with _reporting(f"{name} is not (estimator, grid), as GridSearchCV takes them"):
            estimator, grid = given if isinstance(given, tuple | list) else (given, None)
            estimator = estimator() if isinstance(estimator, type) else estimator
            known, settings = estimator.get_params(), tuple(ParameterGrid(grid or {}))
        if not _attribute_parameters(estimator) or not hasattr(estimator, "decision_function"):
            raise InputError(
                f"The estimator of {name} needs a parameter named attributes, which describes "
                "the classes, and a decision_function that scores them all."
            )
        if unknown := sorted(set().union(*settings) - known.keys()):
            raise InputError(f"{name} has no {listed(unknown)}. It has: {listed(list(known))}.")
        return cls(name, estimator, settings, source)

    def scores(self, data: Dataset, setting: Setting) -> LabelledScores:
        """The test rows' scores, by a fresh copy that is fitted on the training rows."""
        from sklearn.base import clone

        train, test = data.X_train, data.X_test
        if data.standardize:
            center, scale = center_and_scale(train, standardize=True)
            train, test = (train - center) / scale, (test - center) / scale
        # Sorted by name, so that no estimator can depend on the order of the classes.
        attributes = data.attributes.iloc[np.argsort(data.name_ranks)]
        values: Floats = np.zeros((0, len(attributes)))
        with _reporting(f"{self.name} failed" + (f" at {in_words(setting)}" if setting else "")):
            estimator = clone(clone(self.estimator).set_params(**setting))
            estimator.set_params(**dict.fromkeys(_attribute_parameters(estimator), attributes))
            estimator.fit(train, data.y_train)
            classes = [str(name) for name in estimator.classes_]
            if sorted(classes) != sorted(data.class_names):
                raise InputError(
                    f"classes_ holds {listed(classes, 3)}. It must list the {len(attributes)} "
                    "classes of attributes.index, which include those with no training row."
                )
            if len(test):
                values = as_logits(estimator.decision_function(test), probabilities=False)
            if values.shape != (len(test), len(classes)):
                raise InputError(
                    f"decision_function gave shape {values.shape} for {len(test)} rows and "
                    f"{len(classes)} classes. Give one column for each of classes_."
                )
        values = values[:, [classes.index(name) for name in data.class_names]]
        return LabelledScores(values, data.test_labels, data.seen, data.class_names)


class _Outcome(NamedTuple):
    """What a search keeps of one setting's scores on one fold."""

    result: Result
    unseen_only: float
    curve: SeenUnseenCurve | None


class MethodSearch:
    """One method's search on one split. With and without stacking, it uses the same fits.

    As in `tuning`, every setting is scored on validation, and the leading ones on further folds.
    """

    def __init__(self, method: Method, data: Dataset) -> None:
        self._method, self._data = method, data
        self._outcomes: dict[tuple[int, Dataset], _Outcome] = {}
        self._folds, self._further = validation_tasks(data), further_tasks(data)

    def best(
        self, stacking: bool, progress: Progress
    ) -> tuple[Setting, float, float, LabelledScores]:
        """The chosen setting, stacking's γ, their H on validation, and the test rows' scores."""
        numbers = range(len(self._method.settings))
        n_fits = len(numbers) * len(self._folds) + len(numbers[:_LEADERS]) * len(self._further)

        def outcomes(number: int, folds: Sequence[Dataset]) -> list[_Outcome]:
            """Fit a setting on whichever of the folds it has not met."""
            for fold in (fold for fold in folds if (number, fold) not in self._outcomes):
                progress(min(1, len(self._outcomes) / (n_fits + 1)))
                scored = self._method.scores(fold, self._method.settings[number])
                found = (
                    scored.result(scored.decide()),
                    scored.unseen_only,
                    seen_unseen_curve(scored),
                )
                self._outcomes[number, fold] = _Outcome(*found)
            return [self._outcomes[number, fold] for fold in folds]

        gammas, merits = [], []
        for number in numbers:
            curves = [each.curve for each in outcomes(number, self._folds) if each.curve]
            gammas.append(best_gamma(curves)[0] if stacking and curves else 0.0)
            merits.append(self._merit(outcomes(number, self._folds), gammas[-1]))
        best, *others = sorted(numbers, key=merits.__getitem__, reverse=True)[:_LEADERS]
        if others and merits[best][0]:
            best = max(
                best, *others, key=lambda n: self._merit(outcomes(n, self._further), gammas[n])
            )
        _, _, harmonic = _scores(outcomes(best, self._folds), gammas[best])
        setting = self._method.settings[best]
        return setting, gammas[best], harmonic, self._method.scores(self._data, setting)

    def _merit(self, outcomes: Sequence[_Outcome], gamma: float) -> list[float]:
        """The search's goal and then S, rounded so that the order of a sum decides nothing."""
        unseen, seen, harmonic = _scores(outcomes, gamma)
        goal, data = unseen if math.isnan(harmonic) else harmonic, self._data
        if len(data.test_rows) and not data.seen[data.test_labels].any():
            goal = float(np.mean([each.unseen_only for each in outcomes]))
        return np.nan_to_num([goal, seen]).round(9).tolist()


def _scores(outcomes: Sequence[_Outcome], gamma: float) -> list[float]:
    """U, S and H once γ is taken from the seen classes' scores, each a mean over the folds."""
    unseen, seen = np.transpose(
        [
            curve.at(np.array(gamma)) if gamma and curve else (result.unseen, result.seen)
            for result, _, curve in outcomes
        ]
    )
    return np.mean([unseen, seen, harmonic_mean(unseen, seen)], axis=1).tolist()


def in_words(setting: Setting) -> str:
    """A setting in a line, such as "C = 0.1"."""
    forms = {k: f"{v:g}" if isinstance(v, float) else clipped(str(v)) for k, v in setting.items()}
    return ", ".join(f"{name} = {value}" for name, value in forms.items())


def _attribute_parameters(estimator: Any) -> list[str]:
    """The parameters named `attributes`: the estimator's own, or those of a pipeline's steps."""
    return [name for name in estimator.get_params() if name.split("__")[-1] == "attributes"]


def _imported(reference: str) -> Any:
    """Run the file of a `file.py:name`, and return what it calls `name`."""
    file, _, name = reference.rpartition(":")
    path = Path(file).resolve()
    spec = importlib.util.spec_from_file_location(f"bzsl_method_{path.stem}", path)
    if not spec or not spec.loader or not path.is_file():
        raise InputError(f"{reference!r} names no Python file. Give it as file.py:name.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # It may import the files beside it.
    with _reporting(f"Cannot take {name} from {path.name}"):
        spec.loader.exec_module(module)
        return getattr(module, name)


@contextmanager
def _reporting(lead: str) -> Iterator[None]:
    """Turn whatever a user's code raises into a MethodError that names the line."""
    try:
        yield
    except InputError as error:
        raise MethodError(f"{lead}: {error}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [f for f in frames if f.filename != __file__ and not f.filename.startswith("<")]
        place = f" ({Path(theirs[0].filename).name}, line {theirs[0].lineno})" if theirs else ""
        cause = f"{type(error).__name__}: {clipped(str(error), 300).rstrip('.')}"
        raise MethodError(f"{lead}: {cause}{place}.") from error
