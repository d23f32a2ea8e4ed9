"""Data that really has two features, so that a picture of it hides nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.inspection import Contours, Ellipse, contours_of
from bzsl_core.support import Floats, Ints

#: The one unseen class of each such data set. It comes last.
NEW = "New"
_TEST_ROWS = 30  # a class


def flat_data(name: str, attributes: pd.DataFrame, shapes: Floats, training_rows: int) -> Dataset:
    """Seeded rows for each class in `attributes`.

    `shapes` is (classes, 5): a centre's x and y, the angle of the long axis in degrees, and the
    standard deviations along and across that axis.
    """
    classes = np.arange(len(shapes))
    labels = np.append(np.repeat(classes[:-1], training_rows), np.repeat(classes, _TEST_ROWS))
    x, y, angle, long, short = shapes[labels].T
    along, across = np.random.default_rng(1).standard_normal((2, len(labels))) * [long, short]
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    n_training = (len(classes) - 1) * training_rows
    return Dataset(
        features=np.column_stack([x + along * cos - across * sin, y + along * sin + across * cos]),
        labels=labels,
        attributes=attributes,
        train_rows=np.arange(n_training),
        test_rows=np.arange(n_training, len(labels)),
        name=name,
        simulated=True,
    )


def with_grid(data: Dataset, bounds: Floats, shape: tuple[int, int]) -> Dataset:
    """The same training rows, with an even grid of (rows, columns) points as the test rows.

    The points' labels mean nothing: only the predictions on them do.
    """
    (left, bottom), (right, top) = bounds
    xs, ys = np.linspace(left, right, shape[1]), np.linspace(bottom, top, shape[0])
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    labels: Ints = np.append(data.train_labels, np.zeros(len(points), int))
    rows, n_training = np.arange(len(labels)), len(data.train_rows)
    features = np.vstack([data.X_train, points])
    train, test = rows[:n_training], rows[n_training:]
    return replace(data, features=features, labels=labels, train_rows=train, test_rows=test)


def contours_in_features(explorer: Explorer, params: Params) -> Contours:
    """The seen classes' predictives and the unseen class's meta-class, on the features' own axes.

    With two features, the model's space is only those axes turned, stretched and shifted.
    """
    data, evaluator = explorer.data, explorer.task("test").folds[0]
    mapped = evaluator.fit(params).statistics.space.transform(data.X_train)
    *turn, shift = np.linalg.lstsq(np.column_stack([mapped, np.ones(len(mapped))]), data.X_train)[0]
    seen = np.flatnonzero(data.seen).tolist()
    contours = contours_of(evaluator, params, len(seen), seen, np.array(turn))

    def shifted(ellipse: Ellipse) -> Ellipse:
        """The same ellipse, about the features' origin."""
        return replace(ellipse, center=ellipse.center + shift)

    return replace(
        contours,
        predictives={c: shifted(ellipse) for c, ellipse in contours.predictives.items()},
        meta_class=shifted(contours.meta_class),
        origin=None if contours.origin is None else contours.origin + shift,
        prototype=None if contours.prototype is None else contours.prototype + shift,
    )
