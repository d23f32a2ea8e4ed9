"""Scores along one slider, or over two."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..evaluation.evaluator import Evaluator
from ..families.registry import family_of
from ..metrics.scores import Result
from ..params.fields import PARAMETERS, Params, max_neighbors
from ..support.types import Floats, Progress, no_progress

Evaluate = Callable[[Params], Result]

_MOST_CELLS_A_SIDE = 13


@dataclass(frozen=True)
class Curve:
    name: str
    values: tuple[float, ...]
    results: tuple[Result, ...]
    current: float

    @property
    def best(self) -> int | None:
        """The position of the best H, if there is any."""
        harmonic = [result.harmonic for result in self.results]
        return None if all(map(math.isnan, harmonic)) else int(np.nanargmax(harmonic))


def sliders_of(params: Params) -> list[str]:
    """The sliders that act on this model, in the sidebar's order."""
    order = ("kappa0", "kappa1", "m_ratio", "a0", "s", "n_neighbors")
    return [name for name in order if name in family_of(params).parameters] + ["alpha", "beta"]


def stops(name: str, n_seen: int, current: float | None = None) -> tuple[float, ...]:
    """A slider's positions, with a value from a link or a flag added among them."""
    values = PARAMETERS[name].stops
    if name == "n_neighbors":
        values = values[: max_neighbors(n_seen)]
    return values if current is None or current in values else tuple(sorted((*values, current)))


def is_at_hand(evaluator: Evaluator, params: Params) -> bool:
    """False if this setting would first need a new table that takes a while to build."""
    return evaluator.has_result(params) or not evaluator.awaits_slow_table(params)


def moved(params: Params, name: str, value: float) -> Params:
    """`params` after one slider's move. m/D takes over from an explicit m."""
    return params.replace(**{name: value}, **({"m": None} if name == "m_ratio" else {}))


def sweep(
    evaluate: Evaluate,
    params: Params,
    name: str,
    values: Sequence[float],
    progress: Progress = no_progress,
) -> Curve:
    results = []
    for value in values:
        results.append(evaluate(moved(params, name, value)))
        progress(len(results) / len(values))
    return Curve(name, tuple(values), tuple(results), getattr(params, name))


def coarse(values: Sequence[float]) -> tuple[float, ...]:
    return tuple(values[:: math.ceil(len(values) / _MOST_CELLS_A_SIDE)])


def harmonic_map(
    evaluate: Evaluate,
    params: Params,
    axes: dict[str, Sequence[float]],
    progress: Progress = no_progress,
) -> Floats:
    """H over two parameters, of shape (first's values, second's values)."""
    by_cost = ["n_neighbors", "m_ratio", "a0", "s", "kappa0", "kappa1", "prototype_weight"]
    outer, inner = sorted(axes, key=lambda name: [*by_cost, name].index(name))
    rows = []
    for value in axes[outer]:
        curve = sweep(evaluate, moved(params, outer, value), inner, axes[inner])
        rows.append([result.harmonic for result in curve.results])
        progress(len(rows) / len(axes[outer]))
    return np.array(rows) if outer == next(iter(axes)) else np.array(rows).T
