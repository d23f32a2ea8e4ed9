"""The flags that name a data set and say how to read it."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ActionsContainer
from typing import Any

from bzsl_core import Dataset
from bzsl_core.io import BUILT_IN, DATA_OPTIONS, Request

from .output import progress_bar, protect, say, say_notices


def add_data(parser: ArgumentParser, required: bool = True) -> None:
    """Add DATA, and a flag for every data option."""
    group = parser.add_argument_group("data")
    group.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if required else "*",
        help=f"{', '.join(BUILT_IN)}, a fetched benchmark, or a folder, a zip or files",
    )
    add_options(group, *DATA_OPTIONS)


def add_options(parser: _ActionsContainer, *names: str) -> None:
    """Add the flags of these data options. Each value is stored under the option's name."""
    for name in names:
        option = DATA_OPTIONS[name]
        how: dict[str, Any]
        if option.form == "switch":
            how = {"action": BooleanOptionalAction if option.default is None else "store_true"}
        elif name == "attributes":
            how = {"action": "append", "default": []}
        elif option.form == "value":
            how = {"type": option.convert, "default": option.default, "choices": option.choices}
        else:
            how = {"action": "append"}
        if option.metavar:
            how["metavar"] = option.metavar
        parser.add_argument(option.flag, dest=name, help=option.help, **how)


def request_from(arguments: Namespace) -> Request:
    """The request that DATA and the flags make."""
    return Request.of(arguments.data, **{name: getattr(arguments, name) for name in DATA_OPTIONS})


def data_from(arguments: Namespace) -> Dataset:
    """Load the data set, and print the account of it and its notices."""
    with progress_bar("Encoding") as progress:
        data = request_from(arguments).load(progress)
    protect(data.files)
    for sentence in data.account:
        say(sentence)
    if data.simulated:
        say_notices(["This data set is simulated."])
    say_notices(notice for notice in data.notices if notice not in data.account)
    return data
