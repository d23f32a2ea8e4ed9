"""One new row, explained by a fitted model alone: why it got its class, and where it lies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.pile import Pile
from ..families.scoring import densities_of, unseen_bias, whitening_scale
from ..inspection.explanation import Explanation, ScoredRow, explanation_of
from ..inspection.meta_class import Ellipse
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats
from .predictor import Predictor

_CLASSES_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Placement(Record):
    """A row among its best classes, in the plane through the centres of the best three.

    The axes are in deviations of a typical class. The row is projected, so it may lie far off the
    plane: its explanation has the whole distances.
    """

    point: Floats  # (2,)
    ellipses: dict[int, Ellipse]  # the predictives, by position in `class_names`, best first
    class_names: tuple[str, ...]
    seen: Bools  # (C,)
    row_id: object

    @property
    def bounds(self) -> Floats:
        """(2, 2): the lowest and the highest corner of a view that holds it all."""
        drawn = np.vstack([self.point, *(ellipse.outline() for ellipse in self.ellipses.values())])
        margin = 0.08 * np.ptp(drawn, axis=0) + 1e-9
        return np.array([drawn.min(axis=0) - margin, drawn.max(axis=0) + margin])

    def to_frame(self) -> pd.DataFrame:
        """The row's place, then each class's centre and covariance."""
        table = [(self.row_id, "example", *self.point, np.nan, np.nan, np.nan)]
        for c, ellipse in self.ellipses.items():
            (xx, xy), (_, yy) = ellipse.covariance
            kind = "seen class" if self.seen[c] else "unseen class"
            table.append((self.class_names[c], kind, *ellipse.center, xx, xy, yy))
        return pd.DataFrame(table, columns=["name", "kind", "x", "y", "var x", "cov", "var y"])

    def _headline(self) -> str:
        return f"example {self.row_id} among its {len(self.ellipses)} best classes"


def explain_new(predictor: Predictor, pile: Pile, row: int) -> Explanation:
    """Why one row of a pile gets its class. Its true class is known only if it was labelled."""
    features, statistics = _features(pile, row), predictor.statistics
    bias = unseen_bias(statistics, predictor.setting)
    label = int(predictor.labels_of(pile.take([row]))[0])
    scored = ScoredRow(
        x=statistics.space.transform(features),
        scores=predictor.scores(features)[0] - bias,
        offsets=bias + predictor.calibration.temperature * predictor.adjustment,
        true_class=label if label >= 0 else None,
        row=row,
        row_id=pile.ids[row],
    )
    return explanation_of(statistics, predictor.setting, scored, predictor.class_names)


def place_new(predictor: Predictor, pile: Pile, row: int) -> Placement:
    """Where one row of a pile lies among the contours of its best classes."""
    features, statistics, params = _features(pile, row), predictor.statistics, predictor.setting
    logits = predictor.logits(predictor.scores(features))
    classes = predictor.ranked(logits)[0, :_CLASSES_SHOWN]
    densities, scale = (
        densities_of(statistics, params, classes),
        whitening_scale(statistics, params),
    )
    x = statistics.space.transform(features)[0]
    # With two classes, the row itself is the plane's third point.
    spans = (np.vstack([densities.means[1:3], x])[:2] - densities.means[0]) * scale
    axes, triangle = np.linalg.qr(spans.T)
    axes = axes * np.where(np.diag(triangle) < 0, -1, 1)
    directions = scale[:, None] * np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
    centers = (densities.means - densities.means[0]) @ directions
    ellipses = {
        int(c): Ellipse(centers[position], densities.projected_covariance(position, directions))
        for position, c in enumerate(classes)
    }
    point = (x - densities.means[0]) @ directions
    return Placement(point, ellipses, predictor.class_names, predictor.seen, pile.ids[row])


def _features(pile: Pile, row: int) -> Floats:
    """(1, F): one row of a pile."""
    if not (isinstance(row, int | np.integer) and 0 <= row < len(pile)):
        raise InputError(f"row is {row!r}. Use a whole number from 0 to {len(pile) - 1}.")
    return pile.features[[row]]
