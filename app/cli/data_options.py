"""The flags that name a data set and say how to read it."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ActionsContainer

from bzsl_core import Dataset
from bzsl_core.io import BUILT_IN, NORMALIZATIONS, Request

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
