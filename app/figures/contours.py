"""The meta-class figure from the parts of its record, for callers that do not yet hold one."""

from collections.abc import Sequence

import numpy as np

from bzsl_core import Params
from bzsl_core.evaluation import Provenance
from bzsl_core.inspection import Contours, Membership, MetaClass, Plane
from bzsl_core.support import Bools

from .chart import Chart
from .meta_class import meta_class_chart


def contour_chart(
    plane: Plane,
    contours: Contours,
    names: Sequence[str],
    seen: Bools,
    reveal: bool,
    selected_row: int | None = None,
    *_: object,
) -> Chart:
    """`meta_class_chart`, with rows numbered from 1."""
    ids = np.arange(1, 2 + max(cloud.rows.max(initial=0) for cloud in plane.clouds.values()))
    membership, provenance = Membership(None, [], ""), Provenance("", Params())
    record = MetaClass(plane, contours, membership, tuple(names), seen, ids, provenance)
    return meta_class_chart(record, reveal, selected_row)
