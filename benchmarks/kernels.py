"""Each kernel against what the machine can do: python -m benchmarks.kernels"""

from collections.abc import Callable
from functools import partial

import numpy as np

from bzsl_core import Params
from bzsl_core.evaluation.evaluator import Evaluator
from bzsl_core.families import class_scores
from bzsl_core.solver.move import scores_from_table
from bzsl_core.solver.table import build_table
from bzsl_core.support import ByteCache
from bzsl_core.support.compiled import compiled
from bzsl_core.support.parallel import blocks, for_each

from .measure import direct_refit, seconds, show
from .shapes import SHAPES, simulate


def best(work: Callable[[], object], repeats: int = 7) -> float:
    return min(seconds(work) for _ in range(repeats))


def machine_rates() -> dict[str, float]:
    """Operations, or bytes read, a second."""
    square = np.ones((3000, 3000), np.float32)
    product = partial(np.matmul, square, square, out=square.copy())
    rates = {"float32": 2 * len(square) ** 3 / best(product, 12)}
    blocks, weights = np.ones((64, 16, 2**17), np.float32), np.ones(16, np.float32)
    rates["memory"] = blocks.nbytes / best(lambda: for_each(weights.__matmul__, list(blocks)))
    return rates


@compiled(fastmath=True)
def plain_sums(rows: np.ndarray, slopes: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    """The diagonal kernel in plain numba, with the rows of a (D, n) block as its SIMD vector.

    It has no guard against overflow, which flatters it.
    """
    sums = np.zeros((len(slopes), rows.shape[1]))
    excess = np.empty(rows.shape[1], rows.dtype)
    for c in range(len(slopes)):
        for first in range(0, len(rows), 512):
            excess[:] = 0
            for d in range(first, min(first + 512, len(rows))):
                slope, intercept, values = slopes[c, d], intercepts[c, d], rows[d]
                for n in range(len(excess)):
                    u = values[n] * slope + intercept
                    excess[n] += u * u + excess[n] * (u * u)
            for n in range(len(excess)):
                sums[c, n] += np.log1p(excess[n])
    return sums


def plain_kernel(rows: np.ndarray, n_classes: int) -> None:
    slopes = np.full((n_classes, rows.shape[1]), 0.01, rows.dtype)
    for_each(lambda block: plain_sums(rows[block].T.copy(), slopes, slopes), blocks(len(rows), 64))


def main() -> None:
    machine, rows = machine_rates(), {}

    def record(name: str, time: float, amount: float, limit: str) -> None:
        rate = amount / time
        unit = "GB/s" if limit == "memory" else f"GFLOP/s in {limit}"
        row = {"ms": 1000 * time, "rate": rate / 1e9, "machine": machine[limit] / 1e9}
        rows[name] = row | {"unit": unit, "%": 100 * rate / machine[limit]}

    evaluator, params = Evaluator(simulate(SHAPES["AwA2"]), None), Params()
    fit, table = evaluator.fit(params), evaluator.table(params)
    statistics, pairs = fit.statistics, len(evaluator.data.seen) * fit.rows.size
    # With no room to keep anything, this is what a move of m or s has to do.
    move = best(lambda: scores_from_table(table, statistics, params, ByteCache(0)), 30)
    record("m or s move", move, 2 * pairs, "float32")
    solve = best(lambda: table.spectra.solve(table.pools.anchors[:, None], 1e4), 30)
    record("its solve for u", solve, table.spectra.vectors.nbytes, "memory")
    record("its contraction", best(lambda: table.distances(1e4), 30), table.terms.nbytes, "memory")
    building = best(lambda: build_table(statistics, table.pools, fit.rows, 2**31), 2)
    per_row = 2 * len(table.spectra.values) * (statistics.dimension + len(table.resolvent))
    record("table for one K", building, per_row * len(fit.rows), "float32")
    direct = best(lambda: class_scores(statistics, params, fit.rows), 2)
    record("full model, no table", direct, pairs * statistics.dimension, "float32")

    data, params = simulate(SHAPES["AwA2"], 2048), Params(covariance_type="diag", kappa1=3)
    fit = Evaluator(data).fit(params)
    diagonal = best(lambda: class_scores(fit.statistics, params, fit.rows))
    # One multiply-add scales a value, a multiply squares it, and an add and a multiply-add fold it.
    record("diagonal model", diagonal, 6 * len(data.seen) * fit.rows.size, "float32")
    plain = best(lambda: plain_kernel(fit.rows, len(data.seen)))
    record("the same in plain numba", plain, 6 * len(data.seen) * fit.rows.size, "float32")
    show(rows)
    refit = seconds(direct_refit, data, params)
    print(f"Diagonal model: direct float64 form {refit:.1f} s, so {refit / diagonal:.0f}× faster")


if __name__ == "__main__":
    main()
