"""One class's meta-class, ready to be drawn as the paper's Figure 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.provenance import Provenance
from ..support.types import Bools
from .membership import Membership
from .plane import Contours, Plane


@dataclass(frozen=True)
class MetaClass:
    """Classes are positions in `class_names`, and `contours.target` is the one asked for."""

    plane: Plane  # the axes and the examples, which no slider but K moves
    contours: Contours  # the ellipses, which follow the sliders
    membership: Membership  # what the meta-class is built from
    class_names: tuple[str, ...]
    seen: Bools  # (C,)
    ids: np.ndarray  # every row's own id, by its place in the data set's features
    provenance: Provenance

    @property
    def name(self) -> str:
        """The class that was asked for."""
        return self.class_names[self.contours.target]

    def to_frame(self) -> pd.DataFrame:
        """One row a source: its attribute distance, and its weight in the mean in percent."""
        return self.membership.sources
