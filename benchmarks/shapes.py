"""Simulated data with the shapes of the benchmarks."""

from dataclasses import dataclass

import numpy as np

from bzsl_core.data.dataset import Dataset


@dataclass(frozen=True)
class Shape:
    seen: int
    unseen: int
    train_rows: int
    test_rows: int


SHAPES = {
    "AwA2": Shape(40, 10, 23_527, 13_795),
    "CUB": Shape(150, 50, 7_057, 4_731),
    "SUN": Shape(645, 72, 10_320, 4_020),
    "INSECT": Shape(1_092, 121, 15_262, 5_950),
}


def simulate(shape: Shape, dimension: int = 500, seed: int = 0) -> Dataset:
    """Overlapping classes of uneven size and shape, whose means follow their attributes.

    Uneven sizes and shapes widen the pooled scatters' spectra, as real features do. Equal,
    spherical classes would flatter the fast path.
    """
    rng = np.random.default_rng(seed)
    n_classes = shape.seen + shape.unseen
    attributes = rng.normal(size=(n_classes, 12))
    means = attributes @ rng.normal(size=(12, dimension)) + rng.normal(size=(n_classes, dimension))
    means *= 1.2 / np.sqrt(dimension)
    deviations = rng.lognormal(sigma=0.4, size=(n_classes, dimension))
    sizes = rng.uniform(0.3, 1.7, shape.seen)
    extra = rng.choice(shape.seen, shape.train_rows - 2 * shape.seen, p=sizes / sizes.sum())
    train = np.concatenate([np.repeat(np.arange(shape.seen), 2), extra])
    test = rng.integers(n_classes, size=shape.test_rows)

    def draw(labels: np.ndarray) -> np.ndarray:
        rows = rng.standard_normal((len(labels), dimension))
        rows *= deviations[labels]
        rows += means[labels]
        return rows

    return Dataset.from_arrays(draw(train), train, draw(test), test, attributes)
