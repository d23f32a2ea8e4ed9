"""Whether the side information says anything about the classes.

Kernel ridge regression predicts each seen class's mean from the side information of the others:

    skill = 1 − that leave-one-class-out error / the error of guessing the others' average

With few classes the skill is noisy, so it is judged against shuffles of the side information's
rows. It must also beat every shift of those rows: where similar classes are listed together, mere
running numbers beat the shuffles. Only training rows are read.
"""

from typing import NamedTuple

import numpy as np

from ..support.types import Floats, Ints
from .dataset import Dataset
from .splits import SEED, rank_within_class

# With fewer seen classes, sound side information often does no better than its shuffles. In a
# shared space each class's own vector is evidence too, so fewer will do.
_FEWEST_CLASSES, _FEWEST_IN_SHARED_SPACE = 12, 5
_FEWEST_TO_SHIFT = 20  # With fewer, a shift of sound attributes often does as well as they do.
_MARGIN = 0.01  # of skill, over chance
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
    classes = np.sort(rng.permutation(np.flatnonzero(data.seen))[:_MOST_CLASSES])
    attributes = data.attributes.to_numpy()[classes]
    means, whitener = _class_means(data, classes, rng)
    whitened = means @ whitener
    guesses = (attributes - attributes.mean(axis=0)) @ whitener if data.shares_space else None
    n = len(classes)
    shifts = [np.roll(np.arange(n), places) for places in range(n)]  # The first is the given order.
    orders = np.array([*shifts, *(rng.permutation(n) for _ in range(_SHUFFLES))])
    errors = _least_errors(attributes, whitened, guesses, orders)
    skills = 1 - errors / max((n / (n - 1)) ** 2 * np.square(whitened).sum(), 1e-300)
    chance = np.percentile(skills[n:], 95)
    if n >= _FEWEST_TO_SHIFT or data.shares_space:
        chance = max(chance, skills[1:n].max())
    return Skill(float(skills[0]), float(chance))


def _class_means(data: Dataset, classes: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The (C, F) centred means of some seen classes, and an (F, P) map that whitens their span.

    The covariance is the tied family's, taken within that span, which spares a PCA of all features.
    Each feature is first scaled by its range, so that its unit does not matter.
    """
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
    return means, span @ axes / np.sqrt(shrunk)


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
