"""Print U, S, H and A on the test rows, at one setting."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import Explorer, InputError, Params
from bzsl_core.calibration import beta_warning
from bzsl_core.data import MAX_SHOTS
from bzsl_core.families import family_of, is_transductive
from bzsl_core.metrics import Result
from bzsl_core.params import ADAPT_STEPS, DEFAULTS, PARAMETERS, is_corrected
from bzsl_core.scale import is_imagenet

from . import data_options, imagenet, options, output
from .outcome import check_saving, report, save


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl eval`."""
    data_options.add_data(parser)
    options.add_parameters(parser)
    parser.add_argument("--validation", action="store_true", help="also score the validation task")
    parser.add_argument(
        "--shots", type=int, metavar="N", help="also score with N examples of each unseen class"
    )
    options.add_run_options(parser)


def run(arguments: Namespace) -> None:
    """Score the setting that the flags give, and save its model if asked."""
    if len(arguments.data) == 1 and is_imagenet(Path(arguments.data[0])):
        imagenet.run(arguments)
        return
    params, n_components = _params_from(arguments), options.components_from(arguments)
    if arguments.prior_correction and is_corrected(params):
        raise InputError("--prior-correction searches α and β. Leave out --alpha and --beta.")
    if arguments.scheduler:
        raise InputError(
            "One setting on data that fits in memory gains nothing from a cluster. Leave out "
            "--scheduler, which is for an ImageNet folder and for `bzsl tune`."
        )
    if not 0 <= (arguments.shots or 0) <= MAX_SHOTS:
        raise InputError(f"The number of shots is {arguments.shots}. Use 0 to {MAX_SHOTS}.")
    check_saving(arguments)
    explorer = Explorer(data_options.data_from(arguments), n_components)
    origin = "defaults" if params == DEFAULTS else "given"
    params = report(arguments, explorer, params, origin, _other_scores(arguments, explorer, params))
    if all(getattr(arguments, name) is None for name in PARAMETERS):
        flags = ["--transductive"] if arguments.transductive else []
        search = options.command_on_same_data(arguments, "tune", *flags)
        output.say_notices([f"These are the paper's defaults. To search for better: {search}"])
    if arguments.save:
        save(arguments, explorer, params, origin, arguments.save)


def _params_from(arguments: Namespace) -> Params:
    """The setting. --transductive stands for the usual number of steps of adaptation."""
    base = DEFAULTS.replace(adapt_steps=ADAPT_STEPS) if arguments.transductive else DEFAULTS
    params = options.params_from(arguments, base)
    if arguments.transductive and not params.adapt_steps:
        raise InputError("--adapt-steps 0 turns --transductive off. Leave out one of them.")
    if params.adapt_steps and not is_transductive(params):
        raise InputError(
            f"{family_of(params).label} cannot learn from unlabelled rows. Choose the full, "
            "diagonal or tied model, with no ablation."
        )
    return params


def _other_scores(arguments: Namespace, explorer: Explorer, params: Params) -> dict[str, Result]:
    """The scores on validation, if asked for or if the test rows give no H, and with shots."""
    data, others = explorer.data, {}
    has_no_estimate = math.isnan(explorer.evaluate(params).harmonic)
    if arguments.validation or (has_no_estimate and data.seen.sum() > 2):
        others["validation"] = explorer.validate(params)
        if params.beta:
            output.say_notices(filter(None, [beta_warning(data, params.target_prior)]))
    if arguments.shots is not None:
        # The curve ends where the largest class has no more examples to give.
        others["any_shot"] = explorer.any_shot(params).results[: arguments.shots + 1][-1]
        output.say_notices(
            [f"any_shot is not zero-shot: each unseen class has up to {arguments.shots} examples."]
        )
    return others
