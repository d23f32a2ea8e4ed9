"""Whether the side information says anything about the classes.

Kernel ridge regression predicts each seen class's mean from the side information of the others:

    skill = 1 − that leave-one-class-out error / the error of guessing the others' average

With few classes the skill is noisy, so it is judged against shuffles of the side information's
rows. It must also beat every shift of those rows: where similar classes are listed together, mere
running numbers beat the shuffles. Only training rows are read.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..support.types import Floats, Ints
from .dataset import Dataset
from .splits import SEED, rank_within_class

# With fewer seen classes, sound side information often does no better than its shuffles. In a
# shared space each class's own vector is evidence too, so fewer will do.
_FEWEST_CLASSES, _FEWEST_IN_SHARED_SPACE = 12, 5
_FEWEST_TO_SHIFT = 20  # With fewer, a shift of sound attributes often does as well as they do.
_MARGIN = 0.01  # of skill, over chance
_FEWEST_TO_SCALE, _UNEVEN_RANGES = 4, 3  # classes; and the widest range over the narrowest
_SCALING_MARGIN = 0.05  # of skill, that scaling must gain
_MOST_CLASSES = 100
_MOST_VALUES = 2**21  # of the features
_SHUFFLES = 200
_RIDGES = (0.01, 0.1, 1.0, 10.0)
_SHRINKAGE = 0.4


class Skill(NamedTuple):
    """The skill of a data set's side information, and the skill that chance can reach."""

    value: float
    chance: float  # the 95th percentile over shuffles, or the best shift if that is higher


def chance_warning(data: Dataset) -> str:
    """A warning if the side information does no better than its shuffles, or else ""."""
    if data.seen.sum() < (_FEWEST_IN_SHARED_SPACE if data.shares_space else _FEWEST_CLASSES):
        return ""
    skill = skill_of(data)
    if skill.value > skill.chance + _MARGIN:
        return ""
    return (
        "Among the seen classes, the side information predicts the class means no better than "
        f"chance (skill {skill.value:z.2f}; with its rows rearranged, "
        f"{skill.chance:z.2f}), so U will mean little. The usual causes are that its rows are out "
        "of step with the classes, that the class names are only codes, or that it describes "
        "what the features do not show."
    )


def skill_of(data: Dataset) -> Skill:
    """The skill at the best kernel, ridge and g, on a seeded sample of the training rows."""
    rng = np.random.default_rng(SEED)
    classes, means, whitener = _class_means(data, rng)
    attributes, n = data.attributes.to_numpy()[classes], len(classes)
    guesses = (attributes - attributes.mean(axis=0)) @ whitener if data.shares_space else None
    shifts = [np.roll(np.arange(n), places) for places in range(n)]  # The first is the given order.
    orders = np.array([*shifts, *(rng.permutation(n) for _ in range(_SHUFFLES))])
    skills = _skills(attributes, means @ whitener, guesses, orders)
    chance = np.percentile(skills[n:], 95)
    if n >= _FEWEST_TO_SHIFT or data.shares_space:
        chance = max(chance, skills[1:n].max())
    return Skill(float(skills[0]), float(chance))


def scaled_to_range(table: pd.DataFrame) -> pd.DataFrame:
    """Each attribute over its range. Its name shows the divisor, for describing further classes."""
    divisors = [float(f"{each or 1:.3g}") for each in np.ptp(table.to_numpy(), axis=0)]
    named = zip(table.columns, divisors, strict=True)
    columns = [name if divisor == 1 else f"{name} / {divisor:g}" for name, divisor in named]
    return (table / divisors).set_axis(columns, axis=1)


def with_better_scales(data: Dataset, names: list[str]) -> Dataset:
    """Scale each of these tables to its ranges, if the skill is then clearly higher.

    An attribute in small units decides every distance alone. But where all have one unit, a wide
    range is information, and scaling loses it.
    """
    tables, notices = {data.attribute_name: data.attributes, **data.other_attributes}, []
    for name in names if data.seen.sum() >= _FEWEST_TO_SCALE else ():
        ranges = np.ptp(tables[name].to_numpy(), axis=0)
        if ranges.max() <= _UNEVEN_RANGES * ranges[ranges > 0].min():
            continue
        classes, means, whitener = _class_means(data, np.random.default_rng(SEED))
        scaled, order = scaled_to_range(tables[name]), np.arange(len(classes))[None]
        before, after = (
            _skills(table.to_numpy()[classes], means @ whitener, None, order)[0]
            for table in (tables[name], scaled)
        )
        if after > max(before, 0) + _SCALING_MARGIN:
            notices.append(
                f"In {name}, {tables[name].columns[ranges.argmax()]!r} has the widest range, "
                "so each attribute was divided by its range: the training rows' class means are "
                f"then predicted with skill {after:z.2f}, not {before:z.2f}. To keep them as they "
                "are, set --normalize none, or Attributes on the Data page."
            )
            tables[name] = scaled
    attributes, notices = tables.pop(data.attribute_name), [*data.notices, *notices]
    choice = ("attributes scaled to their ranges",) * (attributes is not data.attributes)
    changed = replace(data, attributes=attributes, other_attributes=tables)
    return replace(changed, notices=tuple(notices), choices=data.choices + choice)


def _skills(attributes: Floats, means: Floats, guesses: Floats | None, orders: Ints) -> Floats:
    """(orders,): the skill with the (C, P) whitened means dealt in each order."""
    n, errors = len(means), _least_errors(attributes, means, guesses, orders)
    return 1 - errors / max((n / (n - 1)) ** 2 * np.square(means).sum(), 1e-300)


def _class_means(data: Dataset, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
    """Some seen classes, their (C, F) centred means, and an (F, P) map that whitens their span.

    The covariance is the tied family's, taken within that span, which spares a PCA of all features.
    Each feature is first scaled by its range, so that its unit does not matter.
    """
    by_name = np.argsort(data.name_ranks)
    classes = np.sort(rng.permutation(by_name[data.seen[by_name]])[:_MOST_CLASSES])
    rows_a_class = np.clip(_MOST_VALUES // (data.features.shape[1] * len(classes)), 5, 100)
    is_early = rank_within_class(data.train_labels, rng) < rows_a_class
    chosen = data.train_rows[is_early & np.isin(data.train_labels, classes)]
    rows = data.features[chosen].astype(np.float64)
    members = data.labels[chosen] == classes[:, None]
    means = members @ rows / members.sum(axis=1, keepdims=True)
    scale = np.ptp(rows, axis=0)
    scale[scale == 0] = 1
    rows -= means[members.argmax(axis=0)]
    means -= means.mean(axis=0)
    span = np.linalg.qr((means / scale).T)[0] / scale[:, None]
    deviations = rows @ span
    variances, axes = np.linalg.eigh(deviations.T @ deviations)
    shrunk = (1 - _SHRINKAGE) * variances + _SHRINKAGE * (variances.mean() or 1)
    return classes, means, span @ axes / np.sqrt(shrunk)


def _least_errors(
    attributes: Floats, means: Floats, guesses: Floats | None, orders: Ints
) -> Floats:
    """(orders,): the least summed squared error, with the (C, P) means dealt in each order.

    The residuals are R·(means − g·guesses), so the error needs only RᵀR and C × C products.
    """
    residuals = _residual_matrices(attributes)
    squares = (residuals.transpose(0, 2, 1) @ residuals).reshape(len(residuals), -1)
    products = means @ means.T
    errors = np.array([squares @ products[order][:, order].ravel() for order in orders])
    if guesses is not None:
        cross = means @ guesses.T
        gains = np.array([squares @ cross[order].ravel() for order in orders])
        # The error is a parabola in g, and this is its fall to the least at g ≥ 0.
        errors -= np.maximum(gains, 0) ** 2 / (squares @ (guesses @ guesses.T).ravel() + 1e-300)
    return errors.min(axis=1)


def _residual_matrices(attributes: Floats) -> Floats:
    """(fits, C, C): for each kernel and ridge, the R that takes targets to left-out residuals.

    The kernels are those of the prototypes. A class's row is its row of (G + λI)⁻¹ over the
    diagonal entry, where a border of ones stands for the intercept.
    """
    centered, n = attributes - attributes.mean(axis=0), len(attributes)
    products = centered @ centered.T
    squared = np.maximum(np.diag(products)[:, None] + np.diag(products) - 2 * products, 0)
    width = np.median(squared[squared > 0]) if squared.any() else 1.0
    kernels = (np.exp(-squared / width), 2 * products / width)
    systems = np.ones((len(kernels) * len(_RIDGES), n + 1, n + 1))
    systems[:, :n, :n] = [kernel + ridge * np.eye(n) for kernel in kernels for ridge in _RIDGES]
    systems[:, n, n] = 0
    inverses = np.linalg.inv(systems)[:, :n, :n]
    return inverses / np.diagonal(inverses, axis1=1, axis2=2)[:, :, None]
