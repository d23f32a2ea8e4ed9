"""`bzsl eval` on an ImageNet folder: the paper's Table 4."""

import json
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from bzsl_core import InputError, Params
from bzsl_core.data import IMAGENET_SETTINGS
from bzsl_core.io import Request
from bzsl_core.scale import (
    PROTOCOLS,
    ImageNetResult,
    count_hits,
    open_imagenet,
    results_folder,
    run_name,
    runner_at,
)
from bzsl_core.support import Progress

from ..export.tables import aligned_text
from . import data_options, options, output

_IN_MEMORY_ONLY = (
    "save", "validation", "prior_correction", "with_correction", "all_rows", "transductive",
)  # fmt: skip


def run(arguments: Namespace) -> None:
    """Stream the folder, keep the report for the Compare page, and print it."""
    request = data_options.request_from(arguments)
    unsupported = any(getattr(arguments, name) for name in _IN_MEMORY_ONLY)
    if unsupported or arguments.shots is not None or request != Request(request.paths):
        raise InputError(
            "An ImageNet folder is streamed, and takes only the model's settings, --pca, "
            "--scheduler and --json. Leave the other flags out."
        )
    params = options.params_from(arguments, _starting_point(arguments))
    n_components, files = options.components_from(arguments), open_imagenet(Path(arguments.data[0]))
    if files.simulated:
        output.say_notices(["These files are simulated."])
    output.say_notices(files.notices)
    with runner_at(arguments.scheduler) as runner, ExitStack() as bars:

        def stage(name: str) -> Progress:
            """End the last stage's bar, and start this one's."""
            bars.close()
            output.say(f"{name}…")
            return bars.enter_context(output.progress_bar(name))

        tally = count_hits(files, params, n_components, runner, stage)
    report = ImageNetResult.of(files, params, n_components, tally)
    name = run_name(files, params, n_components)
    output.write_file(results_folder() / f"{name}.json", json.dumps(report.as_json()))
    if arguments.json:
        output.print_json(report.as_json())
    else:
        _print(report)


def _starting_point(arguments: Namespace) -> Params:
    """The authors' settings for the chosen covariance type, or the defaults if they had none."""
    kind = options.params_from(arguments).covariance_type
    params = IMAGENET_SETTINGS.get(kind, Params(covariance_type=kind))
    # s acts through b0, so the authors' fixed b0 would make --s do nothing.
    return params if arguments.s is None else params.replace(b0=None)


def _print(report: ImageNetResult) -> None:
    """The report as text."""
    for protocol, title in PROTOCOLS.items():
        print(title + (", on simulated files" if report.simulated else ""))
        print(aligned_text(report.table(protocol).reset_index()), end="\n\n")
    output.print_scores({"top-1": report.result})
    print(report.provenance)
    if report.published_table() is None:
        output.say("The authors did not run this model, so no figures are published for it.")
    else:
        output.say("The dashboard's Compare page shows this beside the published table.")
