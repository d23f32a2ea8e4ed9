"""Flags that several commands share."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ActionsContainer
from collections.abc import Iterable
from pathlib import Path

from bzsl_core.datasets.builtin import BUILT_IN
from bzsl_core.datasets.dataset import Dataset
from bzsl_core.datasets.draft import NORMALIZATIONS
from bzsl_core.datasets.load import Request
from bzsl_core.model.catalog import model_of
from bzsl_core.model.space import parse_components
from bzsl_core.params import DEFAULTS, PARAMETERS, Params, as_text, parse_target_prior
from bzsl_core.types import Components

from .output import say_notices


def add_data(parser: ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("data")
    group.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if required else "*",
        help=f"{', '.join(BUILT_IN)}, a fetched benchmark, or a folder, zip, file or two files",
    )
    group.add_argument(
        "--attributes",
        metavar="FILE|KEY",
        action="append",
        default=[],
        help="other side information; of several, the first is used and `compare` tries all",
    )
    group.add_argument("--normalize", choices=NORMALIZATIONS, help="normalise the attributes")
    add_unseen(group)
    group.add_argument(
        "--standardize",
        action=BooleanOptionalAction,
        help="scale features on the training rows (default: for tables only)",
    )
    group.add_argument("--fill-gaps", action="store_true", help="fill missing values with means")
    group.add_argument("--seed", type=int, default=0, help="for a split that the file leaves open")
    group.add_argument(
        "--sample", type=float, default=1.0, metavar="SHARE", help="keep this share of each class"
    )


def add_unseen(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--unseen", metavar="A,B", action="append", help="the unseen classes; may be repeated"
    )


def request_from(arguments: Namespace) -> Request:
    given = arguments.attributes
    tables = tuple(filter(os.path.isfile, given))
    return Request(
        paths=tuple(arguments.data),
        tables=tables,
        attributes=next((name for name in given if name not in tables), None),
        normalize=arguments.normalize,
        unseen=None if arguments.unseen is None else tuple(arguments.unseen),
        standardize=arguments.standardize,
        fill_gaps=arguments.fill_gaps,
        seed=arguments.seed,
        sample=arguments.sample,
    )


def data_from(arguments: Namespace) -> Dataset:
    data = request_from(arguments).load()
    say_notices([*(["This data set is simulated."] if data.simulated else []), *data.notices])
    return data


def add_parameters(parser: ArgumentParser, names: Iterable[str], pca: bool = True) -> None:
    group = parser.add_argument_group("settings")
    for name in names:
        if name == "target_prior":
            group.add_argument(
                "--target-prior",
                metavar="PRIOR",
                help="observed (default), uniform, or one weight a class, between commas",
            )
            continue
        parameter, default = PARAMETERS[name], getattr(DEFAULTS, name)
        group.add_argument(
            parameter.flag,
            dest=name,
            metavar="|".join(parameter.choices) or "X",
            help=f"{parameter.symbol}: {parameter.help}"
            + ("" if default is None else f" (default: {as_text(default)})"),
        )
    if pca:
        group.add_argument("--pca", default="auto", metavar="D", help="auto, a number, or 0: none")


def params_from(arguments: Namespace, base: Params = DEFAULTS) -> Params:
    parsers = {name: parameter.parse for name, parameter in PARAMETERS.items()}
    given = {
        name: parse(text)
        for name, parse in (parsers | {"target_prior": parse_target_prior}).items()
        if (text := getattr(arguments, name, None)) is not None
    }
    params = base.replace(**given)
    model_of(params)
    return params


def components_from(arguments: Namespace) -> Components:
    return parse_components(arguments.pca)


def add_run_options(parser: ArgumentParser) -> None:
    """Those of `eval` and `tune`."""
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
    parser.add_argument("--json", action="store_true", help="print one JSON object")
