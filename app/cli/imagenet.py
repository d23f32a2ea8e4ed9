"""`bzsl eval` on an ImageNet folder: the paper's Table 4."""

import json
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.data import IMAGENET_PARAMS
from bzsl_core.io import Request
from bzsl_core.scale import (
    PROTOCOLS,
    SHARD_VALUES,
    Report,
    count_hits,
    open_imagenet,
    results_folder,
    run_name,
    runner_at,
)
from bzsl_core.support import Progress

from ..export.tables import aligned_text
from . import data_options, options, output

_IN_MEMORY_ONLY = ("save", "validation", "prior_correction", "with_correction", "all_rows")


def run(arguments: Namespace) -> None:
    request = data_options.request_from(arguments)
    unsupported = any(getattr(arguments, name) for name in _IN_MEMORY_ONLY)
    if unsupported or arguments.shots is not None or request != Request(request.paths):
        raise InputError(
            "An ImageNet folder is streamed, and takes only the model's settings, --pca, "
            "--scheduler and --json. Leave the other flags out."
        )
    params = options.params_from(arguments, IMAGENET_PARAMS)
    n_components, folder = options.components_from(arguments), Path(arguments.data[0])
    files = open_imagenet(folder)
    output.say_notices([*(["These files are simulated."] * files.simulated), *files.notices])
    with runner_at(arguments.scheduler) as runner, ExitStack() as bars:

        def stage(name: str) -> Progress:
            bars.close()
            output.say(f"{name}…")
            return bars.enter_context(output.progress_bar(name))

        tally = count_hits(files, params, n_components, runner, stage, SHARD_VALUES)
    report = Report.of(folder.resolve().name, files, params, tally)
    name = run_name(files, params, n_components, SHARD_VALUES)
    output.write_file(results_folder() / f"{name}.json", json.dumps(report.as_json()))
    if arguments.json:
        output.print_json(report.as_json())
        return
    for protocol, title in PROTOCOLS.items():
        print(title + (", on simulated files" if files.simulated else ""))
        print(aligned_text(report.table(protocol).reset_index()), end="\n\n")
    output.print_scores({"top-1": report.result})
    output.say("The dashboard's Compare page shows this beside the published table.")
