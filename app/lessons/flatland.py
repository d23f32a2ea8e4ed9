"""Data that really has two features, so that a picture of it hides nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bzsl_core import Dataset, Explorer, Params
from bzsl_core.inspection import Contours, Ellipse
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
    return Dataset(
        features=features,
        labels=labels,
        attributes=data.attributes,
        train_rows=rows[:n_training],
        test_rows=rows[n_training:],
    )


def contours_in_features(explorer: Explorer, params: Params) -> Contours:
    """The contours around the unseen class, on the features' own axes.

    With two features, a meta-class's plane is only those axes turned and shifted. Its examples,
    which are known on both, give the way back.
    """
    record = explorer.meta_class(params, NEW)
    clouds, contours = record.plane.clouds.values(), record.contours
    points = np.vstack([cloud.points for cloud in clouds])
    features = explorer.data.features[np.concatenate([cloud.rows for cloud in clouds])]
    solution = np.linalg.lstsq(np.column_stack([points, np.ones(len(points))]), features)[0]
    turn, shift = solution[:2], solution[2]

    def point(at: Floats | None) -> Floats | None:
        """A point of the plane, on the features' axes."""
        return None if at is None else at @ turn + shift

    def ellipse(shape: Ellipse) -> Ellipse:
        """An ellipse of the plane, on the features' axes."""
        return Ellipse(shape.center @ turn + shift, turn.T @ shape.covariance @ turn)

    return replace(
        contours,
        predictives={c: ellipse(shape) for c, shape in contours.predictives.items()},
        meta_class=ellipse(contours.meta_class),
        origin=point(contours.origin),
        prototype=point(contours.prototype),
    )
