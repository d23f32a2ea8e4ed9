"""Flags that several commands share."""

import os
import shlex
from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterable
from pathlib import Path

from bzsl_core import Params
from bzsl_core.families import family_of
from bzsl_core.model import parse_components
from bzsl_core.params import DEFAULTS, PARAMETERS, SETTING_NAMES, as_text
from bzsl_core.support import Components

from ..export.reproduce import for_powershell
from .data_options import request_from


def add_parameters(
    parser: ArgumentParser, names: Iterable[str] = SETTING_NAMES, pca: bool = True
) -> None:
    """Add the flags of these settings, by default of all, and --pca."""
    group = parser.add_argument_group("settings")
    for parameter in (PARAMETERS[name] for name in names):
        default = "" if parameter.default is None else f" (default: {as_text(parameter.default)})"
        group.add_argument(
            parameter.flag,
            dest=parameter.name,
            metavar="|".join(parameter.choices) or "X",
            help=f"{parameter.symbol}: {parameter.help}{default}",
        )
    if pca:
        group.add_argument("--pca", default="auto", metavar="D", help="auto, a number, or 0: none")


def params_from(arguments: Namespace, base: Params = DEFAULTS) -> Params:
    """`base`, with the settings that the flags give."""
    given = {
        parameter.name: parameter.parse(text, called=parameter.flag)
        for parameter in PARAMETERS.values()
        if (text := getattr(arguments, parameter.name, None)) is not None
    }
    params = base.replace(**given)
    family_of(params)  # Refuses an ablation that the covariance type does not have.
    return params


def components_from(arguments: Namespace) -> Components:
    """The PCA dimension that --pca gives."""
    return parse_components(arguments.pca)


def add_run_options(parser: ArgumentParser) -> None:
    """Add the flags that `eval` and `tune` share."""
    parser.add_argument(
        "--transductive",
        action="store_true",
        help="adapt to the rows being classified, without their labels; our extension",
    )
    parser.add_argument(
        "--prior-correction",
        action="store_true",
        help="then search α and β, cross-fitted; uses test labels, so not strictly zero-shot",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    group = parser.add_argument_group("output")
    add_json(group)
    group.add_argument("--save", type=Path, metavar="MODEL.npz", help="store the fitted model")
    group.add_argument(
        "--with-correction",
        action="store_true",
        help="store the prior correction too, refitted on all test rows",
    )
    group.add_argument(
        "--all-rows", action="store_true", help="fit the stored model on the test rows too"
    )


def add_json(parser: _ActionsContainer) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def command_on_same_data(arguments: Namespace, command: str, *flags: str) -> str:
    """Another command on the data that these arguments name, quoted for this system's shell."""
    words = ["bzsl", command, *request_from(arguments).words(), *flags]
    return for_powershell(words) if os.name == "nt" else shlex.join(words)
