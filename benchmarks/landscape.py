"""A whole landscape against a direct refit: python -m benchmarks.landscape [SHAPE…]

It starts from a new Explorer and an empty cache, so the statistics and every table count.
"""

import os
import sys
from tempfile import TemporaryDirectory

from bzsl_core import Explorer, Params
from bzsl_core.inspection import Landscape

from .measure import in_new_process, peak_megabytes, seconds, show
from .moves import measure_refit
from .shapes import SHAPES, simulate


def measure_landscape(name: str) -> tuple[int, float, float]:
    """The number of settings, the seconds that they take, and the peak memory."""
    explorer, landscape = Explorer(simulate(SHAPES[name]), None), Landscape()
    with TemporaryDirectory() as os.environ["BZSL_CACHE_DIR"]:
        taken = seconds(lambda: explorer.landscape(Params(), "test", into=landscape))
    return landscape.size, taken, peak_megabytes()


def main(names: list[str]) -> None:
    rows = {}
    for name in names or ("AwA2", "CUB"):
        refit = in_new_process(measure_refit, name)
        size, taken, peak = in_new_process(measure_landscape, name)
        rows[name] = {
            "direct refit": f"{refit:.1f} s",
            "settings": f"{size:,}",
            "landscape": f"{taken:.1f} s",
            "a setting": f"{1000 * taken / size:.2f} ms, {refit * size / taken:,.0f}×",
            "peak MB": f"{peak:,.0f}",
        }
    show(rows)


if __name__ == "__main__":
    main(sys.argv[1:])
