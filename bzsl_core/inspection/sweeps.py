"""Scores along one slider, or over two."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..families.registry import family_of
from ..metrics import (
    Intervals,
    Predictions,
    Result,
    best_position,
    by_letter,
    interval_ends,
    resampled_scores,
)
from ..params import GROUPS, PARAMETERS, STRENGTHS, Parameter, Params, max_neighbors, moved
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Progress, no_progress

#: The results of some settings, in their order.
Evaluate = Callable[[Sequence[Params]], Iterable[Result]]

_SCORED_ON = {"test": "the test rows", "validation": "validation, as means over its folds"}
_MOST_CELLS_A_SIDE = 13
_SLOWEST_FIRST = ("n_neighbors", "m_ratio", "a0", "s", "kappa0", "kappa1", "prototype_weight")


@dataclass(frozen=True, repr=False)
class Curve(Record):
    """U, S, H and A at each value of one setting, with the others held.

    Attributes
    ----------
    name : str
        A field of Params, or else the title of the axis.
    values, results : tuple
        Each value, and its Result.
    best : int or None
        The position of the best H.
    current : float
        The setting's own value.
    intervals : tuple of dict
        One for each value, if they were asked for.
    rows : {"test", "validation"}
        The rows that were scored.
    provenance : Provenance
        How the record came about.
    """

    name: str  # a field of Params, or else the title of the axis
    values: tuple[float, ...]
    results: tuple[Result, ...]
    current: float  # the setting's own value
    rows: str = "test"  # or "validation"
    provenance: Provenance | None = None
    intervals: tuple[Intervals, ...] = ()  # one for each value, if they were asked for

    @property
    def best(self) -> int | None:
        """The position of the best H, if there is any. Of equals, the nearest to `current`."""
        harmonic = np.array([result.harmonic for result in self.results])
        return best_position(harmonic, _steps_from(self.current, self.values))

    def to_frame(self) -> pd.DataFrame:
        """One row a value: parameter, value, U, S, H, A, and any intervals' ends."""
        table = pd.DataFrame(map(by_letter, self.results))
        table.insert(0, "value", self.values)
        table.insert(0, "parameter", self.name)
        for letter in "USH" if self.intervals else "":
            table[[f"{letter} low", f"{letter} high"]] = [ends[letter] for ends in self.intervals]
        return table

    def _headline(self) -> str:
        along = f"along {_symbol(self.name)}, on {_SCORED_ON[self.rows]}"
        if self.best is None:
            return along
        harmonic, value = self.results[self.best].harmonic, self.values[self.best]
        return f"{along}; the best H is {harmonic:.1f}, at {value:g}"

    def _summary(self) -> pd.DataFrame:
        return self.to_frame().drop(columns="parameter")


@dataclass(frozen=True, repr=False)
class HeatMap(Record):
    """U, S and H over two settings, with the others held at `params`.

    Attributes
    ----------
    across, up : str
        The two fields of Params.
    across_values, up_values : tuple of float
        Their values.
    unseen, seen, harmonic : ndarray of shape (up, across)
        U, S and H in each cell.
    best : (int, int) or None
        The row and the column of the best H.
    rows : {"test", "validation"}
        The rows that were scored.
    provenance : Provenance
        How the record came about.
    """

    across: str
    across_values: tuple[float, ...]
    up: str
    up_values: tuple[float, ...]
    harmonic: Floats  # (values up, values across)
    params: Params
    rows: str = "validation"
    provenance: Provenance | None = None
    unseen: Floats | None = None
    seen: Floats | None = None
    answers: tuple[Predictions, ...] = ()  # of each cell, row by row

    @property
    def scores(self) -> dict[str, Floats]:
        """Those of the three arrays that the map has, under "U", "S" and "H"."""
        arrays = zip("USH", (self.unseen, self.seen, self.harmonic), strict=True)
        return {letter: array for letter, array in arrays if array is not None}

    @property
    def best(self) -> tuple[int, int] | None:
        """The row and column of the best H, if there is any."""
        return self.best_of("H")

    def best_of(self, score: str) -> tuple[int, int] | None:
        """The row and column of the best "U", "S" or "H". Of equals, the nearest to `params`."""
        up = _steps_from(getattr(self.params, self.up), self.up_values)
        across = _steps_from(getattr(self.params, self.across), self.across_values)
        position = best_position(self.scores[score], np.hypot(up[:, None], across))
        return None if position is None else divmod(position, len(across))

    def like_best(self, score: str = "H") -> Bools:
        """(up, across): the cells whose paired 95% interval cannot tell them from the best."""
        shape, best = self.scores[score].shape, self.best_of(score)
        if best is None or not self.answers:
            return np.zeros(shape, dtype=bool)
        resampled = self._resampled[:, "USH".index(score)].reshape(*shape, -1)
        return ~(interval_ends(resampled - resampled[best])[1] < 0)

    @cached_property
    def _resampled(self) -> Floats:
        """(cells, 3, resamples): every cell's scores on the same resampled rows."""
        return resampled_scores(self.answers)

    def to_frame(self) -> pd.DataFrame:
        """One row a cell: the two settings, and U, S and H."""
        across, up = np.meshgrid(self.across_values, self.up_values)
        columns = {self.across: across, self.up: up, **self.scores}
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()})

    def _headline(self) -> str:
        across, up = _symbol(self.across), _symbol(self.up)
        over = f"H over {across} and {up}, on {_SCORED_ON[self.rows]}"
        if self.best is None:
            return over
        row, column = self.best
        cell = f"{across} = {self.across_values[column]:g}, {up} = {self.up_values[row]:g}"
        return f"{over}; the best is {self.harmonic[row, column]:.1f}, at {cell}"

    def _summary(self) -> pd.DataFrame:
        return self.to_frame().sort_values("H", ascending=False, kind="stable")


def _symbol(name: str) -> str:
    """A setting's symbol, or the title of an axis that is no setting."""
    return PARAMETERS[name].symbol if name in PARAMETERS else name


def _steps_from(current: float, values: Sequence[float]) -> Floats:
    """How many stops each value lies from the current one, or from the first if there is none."""
    positions = np.arange(len(values), dtype=float)
    if math.isnan(current):
        return positions
    return np.abs(positions - np.interp(current, values, positions))


def controls_of(params: Params, shares_space: bool = False) -> dict[str, list[Parameter]]:
    """The settings that get a control for this model, under each key of `GROUPS`.

    They come in the order in which the family lists them. One that needs a switch is left out
    while that switch is off.
    """
    reads = family_of(params).parameters
    controls: dict[str, list[Parameter]] = {group: [] for group in GROUPS}
    for parameter in (PARAMETERS[name] for name in (*reads, *STRENGTHS)):
        needs = parameter.needs
        is_off = needs and PARAMETERS[needs].switch and not getattr(params, needs)
        if parameter.group and not is_off and (shares_space or not parameter.needs_shared_space):
            controls["main" if parameter.main_with in reads else parameter.group].append(parameter)
    return controls


def sliders_of(params: Params) -> list[str]:
    """The main sliders that act on this model, in the sidebar's order."""
    return [parameter.name for parameter in controls_of(params)["main"] if parameter.stops]


def stops(name: str, n_seen: int, current: float | None = None) -> tuple[float, ...]:
    """A slider's positions, with a value from a link or a flag added among them."""
    if name not in PARAMETERS or not PARAMETERS[name].stops:
        sliders = ", ".join(each.name for each in PARAMETERS.values() if each.stops)
        raise InputError(f"There is no slider {name!r}. Use one of: {sliders}.")
    values = PARAMETERS[name].stops
    if name == "n_neighbors":
        values = values[: max_neighbors(n_seen)]
    return values if current is None or current in values else tuple(sorted((*values, current)))


def coarse(values: Sequence[float]) -> tuple[float, ...]:
    """Evenly spaced values, few enough for one side of a heat map."""
    return tuple(values[:: math.ceil(len(values) / _MOST_CELLS_A_SIDE)])


def sweep(
    evaluate: Evaluate,
    params: Params,
    name: str,
    values: Sequence[float],
    progress: Progress = no_progress,
) -> Curve:
    """Evaluate `params` with one setting at each of `values`."""
    results = []
    for result in evaluate([moved(params, name, value) for value in values]):
        results.append(result)
        progress(len(results) / len(values))
    return Curve(name, tuple(values), tuple(results), getattr(params, name))


def slowest_first(names: Iterable[str]) -> list[str]:
    """The order in which to nest loops over settings, so that neighbours share the most work."""
    return sorted(names, key=lambda name: [*_SLOWEST_FIRST, name].index(name))


def heat_map(
    task: Task,
    params: Params,
    across: str,
    up: str,
    rows: str,
    provenance: Provenance,
    progress: Progress = no_progress,
) -> HeatMap:
    """Score every pair of the two settings' coarse stops."""
    axes = {name: coarse(stops(name, task.fewest_seen)) for name in (up, across)}
    outer, inner = slowest_first(axes)
    cells: dict[Params, tuple[Result, Predictions]] = {}
    for value in axes[outer]:
        line = [moved(moved(params, outer, value), inner, each) for each in axes[inner]]
        for setting, result in zip(line, list(task.along(line)), strict=True):
            cells[setting] = result, task.predictions(setting)
        progress(len(cells) / (len(axes[up]) * len(axes[across])))
    settings = [moved(moved(params, up, u), across, a) for u, a in product(*axes.values())]
    results, answers = zip(*(cells[setting] for setting in settings), strict=True)
    table = pd.DataFrame(map(by_letter, results))
    u, s, h = (table[letter].to_numpy().reshape(len(axes[up]), -1) for letter in "USH")
    provenance = provenance.covering(settings)
    return HeatMap(across, axes[across], up, axes[up], h, params, rows, provenance, u, s, answers)
