"""Clocks, memory, and the direct computations that the speed ratios are taken against."""

import os
import platform
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.special import gammaln

from bzsl_core import Dataset, Params
from bzsl_core.model.meta_classes import Neighbors


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def peak_megabytes() -> float:
    return megabytes(resource.getrusage(resource.RUSAGE_SELF))


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """So that the peak memory, and the cold start, are the work's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def show(rows: dict[str, dict[str, Any]]) -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(pd.DataFrame(rows).to_string(float_format="{:,.2f}".format))


def direct_refit(data: Dataset, params: Params) -> np.ndarray:
    """Class statistics, then one Cholesky factor and one triangular solve a class, in float64."""
    X, test, diagonal = data.X_train, data.X_test, params.covariance_type == "diag"
    D, counts, means, scatters = X.shape[1], data.train_counts, {}, {}
    for c in np.flatnonzero(data.seen):
        rows = X[data.train_labels == c]
        means[c] = rows.mean(axis=0)
        rows -= means[c]
        scatters[c] = np.square(rows).sum(axis=0) if diagonal else rows.T @ rows
    pooled = sum(scatters[c] / (counts[c] - 1) for c in means) / len(means)
    global_mean, m = np.mean(list(means.values()), axis=0), params.m_ratio * D
    prior, prior_dof = (m - D - 1) / params.s * pooled, m - D + 1
    if diagonal:
        prior, prior_dof = 2 * params.a0 * pooled.mean() / params.s, 2 * params.a0

    neighbors = Neighbors(data.attributes.to_numpy(), data.seen)
    scores = np.empty((len(counts), len(test)))
    for c, members in enumerate(neighbors.meta_classes(params.n_neighbors, params.ties).members):
        weights = 1 / (1 / counts[members] + 1 / params.kappa1)
        precision = weights.sum() + params.kappa0
        mean = (weights @ [means[i] for i in members] + params.kappa0 * global_mean) / precision
        kappa, n = 1 / (1 / precision + 1 / params.kappa1), counts[c]
        scatter = prior + sum(scatters[i] for i in members)
        if n:
            gap = (means[c] - mean) * np.sqrt(n * kappa / (n + kappa))
            scatter += scatters[c] + (gap**2 if diagonal else np.outer(gap, gap))
            mean = (n * means[c] + kappa * mean) / (n + kappa)
        dof = prior_dof + n + (counts[members] - 1).sum()
        density = _products_of_t if diagonal else _multivariate_t
        scores[c] = density(test - mean, scatter * (1 + 1 / (n + kappa)), dof)
    return scores.T


def _multivariate_t(offsets: np.ndarray, scatter: np.ndarray, dof: float) -> np.ndarray:
    D, factor = len(scatter), linalg.cholesky(scatter, lower=True, check_finite=False)
    z = linalg.solve_triangular(factor, offsets.T, lower=True, overwrite_b=True, check_finite=False)
    peak = (
        gammaln((dof + D) / 2) - gammaln(dof / 2) - np.log(np.sqrt(np.pi) * np.diag(factor)).sum()
    )
    return peak - (dof + D) / 2 * np.log1p(np.einsum("dn,dn->n", z, z))


def _products_of_t(offsets: np.ndarray, scatter: np.ndarray, dof: float) -> np.ndarray:
    peak = (gammaln((dof + 1) / 2) - gammaln(dof / 2) - np.log(np.pi * scatter) / 2).sum()
    return peak - (dof + 1) / 2 * np.log1p(offsets**2 / scatter).sum(axis=1)
