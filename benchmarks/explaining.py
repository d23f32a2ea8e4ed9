"""The diagnosis, the map and the picture with warm caches: python -m benchmarks.explaining [DATA]

Without a data set's path, it simulates one of CUB's shape.
"""

import sys

import numpy as np

from bzsl_app.figures.class_map import class_map_chart
from bzsl_app.figures.diagnosis import diagnosis_chart
from bzsl_app.figures.meta_class import meta_class_chart
from bzsl_core import Dataset, Explorer, Params, load_dataset

from .classes import simulate
from .measure import seconds, show


def measure(data: Dataset, rows: str) -> dict[str, float]:
    """Each record and its chart at a new setting, once the table of its K is built."""
    explorer = Explorer(data)
    split = explorer.task(rows).folds[0].data
    name = split.class_names[int(np.argmin(split.seen))]
    for s in (1, 2):
        explorer.scores(Params(s=s), rows)
    work = {
        "scores": lambda params: explorer.evaluate(params, rows),
        "diagnosis": lambda params: diagnosis_chart(explorer.diagnose(params, rows)).parts(),
        "map": lambda params: class_map_chart(explorer.class_map(params, rows)).parts(),
        "picture": lambda params: meta_class_chart(
            explorer.meta_class(params, name, rows=rows)
        ).parts(),
    }
    settings = (Params(kappa1=1 + step) for step in range(2 * len(work)))
    return {
        f"{what}, {time} (s)": seconds(do, next(settings))
        for what, do in work.items()
        for time in ("first", "next")
    }


if __name__ == "__main__":
    data = load_dataset(sys.argv[1]) if sys.argv[1:] else simulate(200, 60, 500)
    show({rows: measure(data, rows) for rows in ("test", "validation")})
