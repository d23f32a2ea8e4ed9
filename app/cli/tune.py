"""Search the settings on validation, then score the choice once on the test rows."""

from argparse import ArgumentParser, Namespace
from functools import partial

from bzsl_core.evaluation import Caches, Evaluator, Validation
from bzsl_core.scale import ClusterValidation, runner_at
from bzsl_core.selection import Plan, Search, SearchStore, Validator

from . import data_options, options, output
from .outcome import check_saving, report


def add_arguments(parser: ArgumentParser) -> None:
    data_options.add_data(parser)
    options.add_parameters(parser, ["covariance_type", "ablation", "b0", "ties"])
    parser.add_argument(
        "--prototypes", action="store_true", help="also search prototypes, our extension"
    )
    parser.add_argument("--search-pca", action="store_true", help="also search the PCA dimension")
    options.add_run_options(parser)


def run(arguments: Namespace) -> None:
    base, n_components = options.params_from(arguments), options.components_from(arguments)
    plan = Plan(base, n_components, arguments.prototypes, arguments.search_pca)
    check_saving(arguments)
    data, caches, search = data_options.data_from(arguments), Caches(), Search()
    with runner_at(arguments.scheduler) as runner, output.progress_bar("Tuning") as progress:
        validate: Validator = Validation if runner.is_local else partial(ClusterValidation, runner)
        try:
            search = SearchStore().tuned(data, plan, caches, progress, search, validate)
        except KeyboardInterrupt:
            if not search.trials:
                raise
    best = search.best
    state = "Tried" if search.finished else "Stopped. This is the best of"
    output.say(f"{state} {len(search.trials)} settings on validation.")
    if plan.search_pca:
        output.say(f"Chose --pca {best.n_components or 0}.")
    report(
        arguments,
        Evaluator(data, best.n_components, caches),
        best.params,
        "search",
        {"validation": best.result},
        {"trials": len(search.trials), "finished": search.finished},
    )
