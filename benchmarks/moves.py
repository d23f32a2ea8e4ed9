"""Slider moves against a direct refit: python -m benchmarks.moves [SHAPE…]"""

import sys
from functools import partial
from itertools import count, cycle, islice

import numpy as np

from bzsl_core import Explorer, Params
from bzsl_core.params import PARAMETERS

from .measure import direct_refit, in_new_process, peak_megabytes, seconds, show
from .shapes import SHAPES, simulate

_MOVES = 41  # as many as the longest slider has stops
_MODEL = ("kappa0", "kappa1", "m_ratio", "s")
_steps = count(1)


def drag(explorer: Explorer, base: Params, field: str) -> list[float]:
    """The seconds of moves over a whole slider, each just short of a stop, which no cache holds."""
    explorer.evaluate(base)
    stops = islice(cycle(PARAMETERS[field].stops[1:]), _MOVES)
    values = [stop - next(_steps) / 1e7 for stop in stops]
    return [seconds(explorer.evaluate, base.replace(**{field: value})) for value in values]


def measure_moves(name: str) -> dict[str, float]:
    explorer = Explorer(simulate(SHAPES[name]), None)
    times = {"cold start": seconds(explorer.evaluate)}
    times["second setting"] = seconds(explorer.evaluate, Params(kappa1=3))

    def move(base: Params, field: str) -> float:
        return float(np.median(drag(explorer, base, field)))

    def curve(field: str) -> float:
        """A stop of a whole curve, with everything that its first stop has to prepare."""
        stops = PARAMETERS[field].stops
        bases = [Params(kappa0=1 + next(_steps) / 500, s=3 + next(_steps) / 500) for _ in range(5)]
        sweep = partial(explorer.sweep, name=field, rows="test")
        return float(np.median([seconds(sweep, base) for base in bases])) / len(stops)

    corrected = Params(alpha=1, beta=1)
    for base in (Params(), corrected):
        drag(
            explorer, base, "s"
        )  # Until the caches are full, each move also pays for fresh memory.
    times |= {field: move(Params(), field) for field in _MODEL}
    times["m_ratio, 90th percentile"] = float(
        np.percentile(drag(explorer, Params(), "m_ratio"), 90)
    )
    times["prototype_weight"] = move(Params(prototype_weight=0.3), "prototype_weight")
    times |= {f"{field}, corrected": move(corrected, field) for field in _MODEL}
    times |= {field: move(corrected, field) for field in ("alpha", "beta")}
    times |= {f"a stop along {field}": curve(field) for field in ("kappa1", "s")}
    times["new K"] = seconds(explorer.evaluate, Params(n_neighbors=3))
    return times | {"peak MB": peak_megabytes()}


def measure_refit(name: str) -> float:
    refit = partial(direct_refit, simulate(SHAPES[name]), Params())
    return min(seconds(refit) for _ in range(2))


def main(names: list[str]) -> None:
    rows = {}
    for name in names or SHAPES:
        refit, times = in_new_process(measure_refit, name), in_new_process(measure_moves, name)
        peak = times.pop("peak MB")
        rows[name] = {
            "direct refit": f"{refit:.1f} s",
            **{
                move: f"{1000 * time:,.1f} ms, {refit / time:,.1f}×" for move, time in times.items()
            },
            "ρ / κ1": f"{times['prototype_weight'] / times['kappa1']:.2f}",
            "peak MB": f"{peak:,.0f}",
        }
    show(rows)


if __name__ == "__main__":
    main(sys.argv[1:])
