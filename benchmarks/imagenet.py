"""21,000 classes and 2048 features, on simulated files: python -m benchmarks.imagenet

It writes about 1.5 GB to a temporary folder.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bzsl_core.data.published import IMAGENET_PARAMS
from bzsl_core.model.meta_classes import Neighbors
from bzsl_core.scale.cluster import Runner
from bzsl_core.scale.evaluation import SHARD_VALUES, count_hits
from bzsl_core.scale.imagenet import open_imagenet

from .measure import in_new_process, peak_megabytes, seconds, show
from .simulated_imagenet import write_imagenet

_SEEN, _UNSEEN, _FEATURES, _TRAINING_ROWS = 1000, 20_000, 2048, 20
_ALL_TEST_ROWS = 13_000_000
#: The model, and its test rows. The first run is exactly one shard.
_RUNS = {
    "diag": ("diag", SHARD_VALUES // _FEATURES),
    "diag, 10× rows": ("diag", 10 * SHARD_VALUES // _FEATURES),
    "tied, D = 500": ("tied", 10 * SHARD_VALUES // _FEATURES),
    "full, D = 500": ("full", SHARD_VALUES // _FEATURES),
}


def measure(folder: Path, covariance_type: str) -> dict[str, float]:
    os.environ["BZSL_CACHE_DIR"] = str(folder / "cache")
    files, starts = open_imagenet(folder), {}

    def stage(name: str):
        starts[name] = time.perf_counter()
        return lambda share: None

    params = IMAGENET_PARAMS.replace(covariance_type=covariance_type)
    rows = count_hits(files, params, "auto", Runner(), stage).rows.sum()
    scoring, peak = time.perf_counter() - starts["Scoring"], peak_megabytes()
    core_hours = _ALL_TEST_ROWS / rows * scoring * (os.cpu_count() or 1) / 3600
    neighbors = Neighbors(files.attributes, files.train_counts > 0)
    return {
        "test rows": rows,
        "meta-classes, s": seconds(neighbors.meta_classes, 2, "order"),
        "fitting, s": starts["Scoring"] - starts["Fitting"],
        "scoring, s": scoring,
        "rows a second": rows / scoring,
        "peak MB": peak,
        "projected hours, 2 cores": core_hours / 2,
        "projected hours, 256 cores": core_hours / 256,
    }


def main() -> None:
    results = {}
    for name, (covariance_type, rows) in _RUNS.items():
        with TemporaryDirectory() as folder:
            sizes = (_SEEN, _UNSEEN, _FEATURES, _TRAINING_ROWS, rows - _SEEN)
            in_new_process(write_imagenet, Path(folder), *sizes)
            results[name] = in_new_process(measure, Path(folder), covariance_type)
        show(results)


if __name__ == "__main__":
    main()
