"""Methods: scikit-learn style estimators, tuned on the folds that tune bzsl's own models.

An estimator has an `attributes` parameter, `fit(X, y)`, `classes_` and `decision_function`.
"""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..calibration.scores import LabelledScores, as_logits
from ..calibration.stacking import SeenUnseenCurve, best_gamma, seen_unseen_curve
from ..data.dataset import Dataset
from ..data.names import clipped, listed
from ..data.splits import validation_tasks
from ..metrics import Result, mean_result
from ..model.space import center_and_scale
from ..support.errors import InputError
from ..support.types import Progress


class MethodError(InputError):
    """An estimator raised an exception, or gave scores that cannot be used."""


@dataclass(frozen=True)
class Method:
    """An estimator, the settings to try, and the `file.py:name` that it came from, if any."""

    name: str
    estimator: Any
    settings: tuple[dict[str, Any], ...]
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

    def scores(self, data: Dataset, setting: dict[str, Any]) -> LabelledScores:
        """The test rows' scores, by a fresh copy that is fitted on the training rows."""
        from sklearn.base import clone

        train, test = data.X_train, data.X_test
        if data.standardize:
            center, scale = center_and_scale(train, standardize=True)
            train, test = (train - center) / scale, (test - center) / scale
        # Sorted by name, so that no estimator can depend on the order of the classes.
        attributes = data.attributes.iloc[np.argsort(data.class_names)]
        values = np.zeros((0, len(attributes)))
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


@dataclass(frozen=True)
class Choice:
    """A method's setting, with its H on validation and calibrated stacking's γ."""

    setting: dict[str, Any]
    harmonic: float
    gamma: float


class MethodSearch:
    """One method's search on one split. With and without stacking, it uses the same fits."""

    def __init__(self, method: Method, data: Dataset) -> None:
        self._method, self._data, self._folds = method, data, validation_tasks(data)
        self._scored: dict[tuple[int, int], tuple[Result, SeenUnseenCurve | None]] = {}

    def best(self, stacking: bool, progress: Progress) -> tuple[Choice, LabelledScores]:
        """The setting with the best H on validation, and its scores on the test rows.

        Of equals, the best U + S wins, and then the first.
        """
        trials = []
        for number in range(len(self._method.settings)):
            progress(number / (len(self._method.settings) + 1))
            trials.append(self._trial(number, stacking))
        _, choice = max(trials, key=lambda trial: trial[0])
        return choice, self._method.scores(self._data, choice.setting)

    def _trial(self, number: int, stacking: bool) -> tuple[list[float], Choice]:
        """One setting's merit over the folds, and what choosing it would mean."""
        setting = self._method.settings[number]
        for place, fold in enumerate(self._folds):
            if (number, place) not in self._scored:
                scored = self._method.scores(fold, setting)
                outcome = scored.result(scored.decide()), seen_unseen_curve(scored)
                self._scored[number, place] = outcome
        results, curves = zip(
            *(self._scored[number, p] for p in range(len(self._folds))), strict=True
        )
        result, known = mean_result(results), [curve for curve in curves if curve]
        gamma, harmonic = best_gamma(known) if stacking and known else (0.0, result.harmonic)
        merit = np.nan_to_num([harmonic, np.nansum([result.unseen, result.seen])])
        # Rounded, so that the order of a sum decides nothing.
        return merit.round(9).tolist(), Choice(setting, harmonic, gamma)


def in_words(setting: dict[str, Any]) -> str:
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
