"""The records of a search: its Plan, its Trials, and the Search that holds them."""

import math
import statistics
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..evaluation.provenance import Provenance
from ..families.registry import describe, family_of, settings_in_use
from ..metrics import Result, by_letter
from ..params import DEFAULTS, MODEL_SETTINGS, PARAMETERS, Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Components

#: The paper's settings, slowest to change first. Every value is a slider stop.
GRID: dict[str, tuple[float, ...]] = {
    "n_neighbors": (1, 2, 3, 4, 5),
    "m_ratio": (5, 50, 500),
    "a0": (100, 10_000),
    "s": (1, 3, 7),
    "kappa0": (0.1, 1, 10),
    "kappa1": (1, 3, 10, 30),
}
#: What an extended search adds to the paper's model, by the name that `Plan.without` takes.
ADDITIONS = {
    "tied": "the tied family",
    "prototype_weight": "prototypes",
    "unseen_bias": "the unseen bias",
    "feature_transform": "the feature transform",
    "shared_weight": "the shared space",
}
_PROTOTYPE_SETTINGS = ("prototype_weight", "prototype_kernel", "prototype_ridge")
#: These ends of a slider are models of their own, such as "no bias", and have nothing beyond them.
_NATURAL_ENDS = {
    "n_neighbors": (1,),
    "m_ratio": (1,),
    "prototype_weight": (0, 1),
    "shrinkage": (0, 1),
    "unseen_bias": (0,),
    "shared_weight": (0,),
    "adapt_steps": (0, PARAMETERS["adapt_steps"].stops[-1]),
}


@dataclass(frozen=True)
class Plan:
    """The description of a search: which model, and which of its settings to try.

    `base` fixes the family, the tie rule and b0; its sliders play no part.
    """

    base: Params = DEFAULTS
    n_components: Components = "auto"
    prototypes: bool = False  # also search the prototypes
    search_pca: bool = False  # also search the PCA dimension
    extended: bool = False  # search all the ADDITIONS
    transductive: bool = False  # then search how to adapt to unlabelled rows
    stacking: bool = False  # give every trial the γ that is best for it, found exactly
    without: tuple[str, ...] = ()  # ADDITIONS to leave out of an extended search
    unseen_only: bool = False  # search for U when seen classes do not compete, and not for H

    def __post_init__(self) -> None:
        """Refuse what the family cannot do."""
        family = family_of(self.base)
        if (self.extended or self.transductive) and family.precision is None:
            raise InputError(
                f"{family.label} has no extended or transductive form. "
                "Choose the full, diagonal or tied model, with no ablation."
            )

    @property
    def searched(self) -> list[str]:
        """The settings of the base's own family that a plain search tries."""
        family = family_of(self.base)
        names = [*GRID, *family.grid, *(_PROTOTYPE_SETTINGS if self.prototypes else ())]
        return [name for name in dict.fromkeys(names) if name in family.parameters]

    @property
    def start(self) -> Params:
        """`base` without the sliders' current positions, so that they cannot sway the search."""
        return Params(**{name: getattr(self.base, name) for name in MODEL_SETTINGS})


@dataclass(frozen=True)
class Trial:
    """One setting, and its scores on validation."""

    params: Params
    n_components: Components
    result: Result
    unseen_only: float | None = None  # where that accuracy is the search's goal
    further: tuple[float, ...] = ()  # for a leading setting, its objective on each further fold

    @property
    def goal(self) -> str:
        """What is searched for: H, unless it was not asked for, or no seen row can be held out."""
        if self.unseen_only is not None:
            return "unseen-only accuracy"
        return "U" if math.isnan(self.result.harmonic) else "H"

    @property
    def objective(self) -> float:
        """The goal's value."""
        values = {"U": self.result.unseen, "H": self.result.harmonic}
        return values.get(self.goal, self.unseen_only or 0.0)

    @property
    def merit(self) -> tuple[int, float, float]:
        """The higher the better: the further folds that it lasted, its sum there, its objective."""
        # Rounded, so that the order of a sum over classes decides nothing.
        return len(self.further), round(sum(self.further), 9), round(self.objective, 9)


def _rank(trial: Trial) -> tuple[float, ...]:
    """The order of a search's trials. Those that adapt come first, since they were asked for."""
    return (trial.params.adapt_steps > 0, *trial.merit)


@dataclass(repr=False)
class Search(Record):
    """The record of a search on validation: every setting tried, and the one chosen.

    `Explorer.tune` returns one. It grows as the search runs, so a stopped one has its best so far.

    Attributes
    ----------
    params : Params
        The choice: of the settings that lead on validation, the best on further folds of classes.
    n_components : int, "auto" or None
        The PCA dimension that goes with it.
    best : Trial
        Their trial. Its `result` is what `Explorer.validate` gives for the choice.
    spread : float
        The standard deviation of the choice's H between the further folds.
    trials : list of Trial
        In the order tried. Each has `params`, `n_components` and its validation `result`.
    finished : bool
        False while the search runs, and if it was stopped.
    provenance : Provenance
        How the choice came about, for a caption.
    notices : list of str
        Reasons to look again at the choice, such as a value at the end of its range.
    """

    trials: list[Trial] = field(default_factory=list)
    finished: bool = False
    provenance: Provenance | None = field(default=None, compare=False)  # of the choice

    @property
    def best(self) -> Trial:
        """The best trial, and the first of equals. A transductive search has to adapt."""
        return max(self.trials, key=_rank)

    @property
    def spread(self) -> float:
        """The standard deviation of the choice's objective between the further folds, or NaN."""
        further = self.best.further
        return statistics.stdev(further) if len(further) > 1 else math.nan

    @property
    def steadiness(self) -> str:
        """A sentence on how much the choice's objective depends on which classes are unseen."""
        best = self.best
        if len(best.further) < 2:
            return ""
        return (
            f"Between {len(best.further)} further folds of classes, the choice's {best.goal} has "
            f"a standard deviation of {self.spread:.1f}."
        )

    @property
    def params(self) -> Params:
        """The setting that was chosen."""
        return self.best.params

    @property
    def n_components(self) -> Components:
        """The PCA dimension that was chosen."""
        return self.best.n_components

    @property
    def origin(self) -> str:
        """How a provenance is to describe the choice."""
        return "search" if self.finished else "stopped"

    @property
    def notices(self) -> list[str]:
        """Reasons to look again at the choice."""
        best, notices = self.best, []
        if at_ends := [name for name in settings_in_use(best.params) if self._is_at_end(name)]:
            listed = ", ".join(
                f"{PARAMETERS[name].symbol} = {getattr(best.params, name):g}" for name in at_ends
            )
            notices.append(f"At the end of the range searched, so better may lie beyond: {listed}.")
        return notices

    def to_frame(self) -> pd.DataFrame:
        """One row a trial, best first: what varies, the PCA dimension, and validation's scores."""
        varying = [name for name in PARAMETERS if len(self._tried(name)) > 1]
        return pd.DataFrame(
            {name: getattr(trial.params, name) for name in varying}
            | {"pca": str(trial.n_components or "none"), **by_letter(trial.result)}
            | ({} if trial.unseen_only is None else {"unseen_only": trial.unseen_only})
            for trial in sorted(self.trials, key=_rank, reverse=True)
        )

    def _headline(self) -> str:
        """The number of trials, and the choice."""
        count = f"{len(self.trials)} trials on validation{'' if self.finished else ', unfinished'}"
        if not self.trials:
            return count
        choice = [family_of(self.params).label, describe(self.params)]
        return f"{count}; the best is {', '.join(filter(None, choice))}"

    def _tried(self, name: str) -> set[Any]:
        """The values that a setting took."""
        return {getattr(trial.params, name) for trial in self.trials}

    def _is_at_end(self, name: str) -> bool:
        """Whether a setting was searched, and came out at an end of its slider."""
        stops, value = PARAMETERS[name].stops, getattr(self.params, name)
        is_end = bool(stops) and value in (stops[0], stops[-1])
        return is_end and value not in _NATURAL_ENDS.get(name, ()) and len(self._tried(name)) > 1
