"""Print U, S, H and A on the test rows, at one setting."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.evaluation import Evaluator, Validation, evaluate_with_shots
from bzsl_core.params import DEFAULTS, PARAMETERS, is_corrected
from bzsl_core.scale import is_imagenet

from . import data_options, imagenet, options, output
from .outcome import check_saving, report


def add_arguments(parser: ArgumentParser) -> None:
    data_options.add_data(parser)
    options.add_parameters(parser, [*PARAMETERS, "target_prior"])
    parser.add_argument("--validation", action="store_true", help="also score the validation task")
    parser.add_argument(
        "--shots", type=int, metavar="N", help="also score with N examples of each unseen class"
    )
    options.add_run_options(parser)


def run(arguments: Namespace) -> None:
    if len(arguments.data) == 1 and is_imagenet(Path(arguments.data[0])):
        imagenet.run(arguments)
        return
    params, n_components = options.params_from(arguments), options.components_from(arguments)
    if arguments.prior_correction and is_corrected(params):
        raise InputError("--prior-correction searches α and β. Leave out --alpha and --beta.")
    if arguments.scheduler:
        raise InputError(
            "One setting on data that fits in memory gains nothing from a cluster. Leave out "
            "--scheduler, which is for an ImageNet folder and for `bzsl tune`."
        )
    check_saving(arguments)
    evaluator = Evaluator(data_options.data_from(arguments), n_components)
    evaluator.start_at(params)
    others = {}
    has_no_estimate = math.isnan(evaluator.evaluate(params).harmonic)
    if arguments.validation or (has_no_estimate and evaluator.data.seen.sum() > 2):
        validation = Validation(evaluator.data, n_components, evaluator.caches)
        others["validation"] = validation.evaluate(params)
    if arguments.shots is not None:
        others["any_shot"] = evaluate_with_shots(evaluator, params, arguments.shots)
        output.say_notices(
            [f"any_shot is not zero-shot: each unseen class has up to {arguments.shots} examples."]
        )
    report(arguments, evaluator, params, "defaults" if params == DEFAULTS else "given", others)
