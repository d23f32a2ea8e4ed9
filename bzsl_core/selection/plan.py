"""The records of a search: its Plan, its Trials, and the Search that holds them."""

import math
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

    @property
    def uses_folds(self) -> bool:
        """Whether to validate on folds of classes even where the data names validation classes.

        One set of classes favours a regression that suits those few, and folds are steadier.
        """
        return self.prototypes or self.extended


@dataclass(frozen=True)
class Trial:
    """One setting, and its scores on validation."""

    params: Params
    n_components: Components
    result: Result

    @property
    def objective(self) -> float:
        """H, or U where every seen class is too small to hold a row out."""
        return self.result.unseen if math.isnan(self.result.harmonic) else self.result.harmonic


@dataclass(repr=False)
class Search(Record):
    """The record of a search on validation: every setting tried, and the one chosen.

    `Explorer.tune` returns one. It grows as the search runs, so a stopped one has its best so far.

    Parameters
    ----------
    trials : list of Trial
        In the order tried. Each has `params`, `n_components` and its validation `result`.
    finished : bool
        False while the search runs, and if it was stopped.
    provenance : Provenance, optional
        How the choice came about, for a caption.

    Attributes
    ----------
    params : Params
        The setting with the best H on validation.
    n_components : int, "auto" or None
        The PCA dimension that goes with it.
    best : Trial
        Their trial.
    notices : list of str
        Reasons to look again at the choice, such as a value at the end of its range.
    """

    trials: list[Trial] = field(default_factory=list)
    finished: bool = False
    provenance: Provenance | None = field(default=None, compare=False)  # of the choice

    @property
    def best(self) -> Trial:
        """The best trial, and the first of equals. A transductive search has to adapt."""
        adapting = [trial for trial in self.trials if trial.params.adapt_steps]
        return max(adapting or self.trials, key=lambda trial: trial.objective)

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
        """The trials as a table.

        Returns
        -------
        DataFrame
            One row a trial, best first: the settings that vary, the PCA dimension, and U, S, H and
            A on validation, in percent.
        """
        varying = [name for name in PARAMETERS if len(self._tried(name)) > 1]
        return pd.DataFrame(
            {name: getattr(trial.params, name) for name in varying}
            | {"pca": str(trial.n_components or "none"), **by_letter(trial.result)}
            for trial in sorted(self.trials, key=lambda trial: -trial.objective)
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
