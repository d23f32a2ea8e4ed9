"""Search the settings on validation, then score the choice once on the test rows."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import Explorer, Params
from bzsl_core.evaluation import search_budget
from bzsl_core.families import family_of
from bzsl_core.params import MODEL_SETTINGS
from bzsl_core.selection import Plan, Search

from . import data_options, options, output
from .outcome import check_saving, report, save

_SWITCHES = ("prototypes", "search_pca", "extended", "transductive", "unseen_only")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl tune`."""
    data_options.add_data(parser)
    options.add_parameters(parser, MODEL_SETTINGS)
    parser.add_argument(
        "--prototypes", action="store_true", help="also search prototypes, our extension"
    )
    parser.add_argument(
        "--extended",
        action="store_true",
        help="search all our additions: prototypes, the tied family, the unseen bias, the feature "
        "transform and the shared space",
    )
    parser.add_argument("--search-pca", action="store_true", help="also search the PCA dimension")
    parser.add_argument(
        "--unseen-only",
        action="store_true",
        help="search for the accuracy on unseen classes when seen ones do not compete, not for H",
    )
    options.add_run_options(parser)


def run(arguments: Namespace) -> None:
    """Search, report on the choice, and save its model if asked. Ctrl-C ends the search early."""
    base, n_components = options.params_from(arguments), options.components_from(arguments)
    switches = {name: getattr(arguments, name) for name in _SWITCHES}
    Plan(base, n_components, **switches)  # Refuses what the family cannot do, before the loading.
    check_saving(arguments)
    data = data_options.data_from(arguments)
    explorer, search = Explorer(data, n_components, memory_budget=search_budget(data)), Search()
    try:
        with output.progress_bar("Tuning") as progress:
            cluster = arguments.scheduler
            explorer.tune(base, **switches, scheduler=cluster, progress=progress, into=search)
    except KeyboardInterrupt:
        if not search.trials:
            raise
    state = "Tried" if search.finished else "Stopped. This is the best of"
    goal, spread = search.best.goal, None if math.isnan(search.spread) else search.spread
    output.say(f"{state} {len(search.trials)} settings on validation, for the best {goal}.")
    if arguments.search_pca:
        output.say(f"Chose --pca {search.n_components or 0}.")
    output.say_notices(search.notices)

    explorer = explorer.with_components(search.n_components)
    others = {"validation": search.best.result}
    details = {
        "trials": len(search.trials),
        "finished": search.finished,
        "goal": goal,
        "fold_sd": spread,
    }
    params = report(arguments, explorer, search.params, search.origin, others, details)
    if search.steadiness and not arguments.json:
        print(search.steadiness)
    if search.finished and not arguments.extended and _can_extend(base):
        flags = ["--extended", "--transductive"] if arguments.transductive else ["--extended"]
        wider = options.command_on_same_data(arguments, "tune", *flags)
        output.say_notices([f"To search our additions to the paper's model too: {wider}"])
    if not arguments.save:
        return
    if search.finished or not arguments.save.is_file():
        save(arguments, explorer, params, search.origin, arguments.save)
    else:
        output.say(f"{arguments.save} is left as it was, since the search was stopped.")
        save(arguments, explorer, params, search.origin, _beside(arguments.save))
        raise KeyboardInterrupt  # The status must not let a script go on with the older model.


def _can_extend(base: Params) -> bool:
    """Whether this is one of the models that --extended widens, and no baseline or ablation."""
    return not base.ablation and not family_of(base).is_baseline


def _beside(path: Path) -> Path:
    """A free name for a stopped search's model: model-stopped.npz, model-stopped-2.npz…"""
    free, number = path.with_stem(f"{path.stem}-stopped"), 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem}-stopped-{number}")
    return free
