"""Open the dashboard."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from bzsl_core import InputError
from bzsl_core.evaluation import DEFAULT_BUDGET

from ..hosting.host import DEFAULT_DATA, Host, is_loopback
from . import data_options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl serve`."""
    data_options.add_data(parser, required=False)
    parser.add_argument("--port", type=int, help="(default: 8501, or the next that is free)")
    parser.add_argument("--host", default="127.0.0.1", help="(default: this machine only)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--memory",
        type=int,
        default=DEFAULT_BUDGET // 2**20,
        metavar="MB",
        help="for the served data's caches, and as much again for all else (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    """Load the data, so that a fault shows here and not in the browser, and then serve it."""
    from ..hosting.server import free_port, serve  # `--help` is quicker without Streamlit.

    if arguments.memory < 1:
        raise InputError(f"--memory is {arguments.memory}. Give at least 1 MB.")
    port = free_port(arguments.host, arguments.port)
    request = replace(
        data_options.request_from(arguments), paths=(*arguments.data,) or (DEFAULT_DATA,)
    )
    host = Host(request, is_loopback(arguments.host), arguments.memory * 2**20)
    output.say_notices(host.served.data.notices)
    serve(host, arguments.host, port, open_browser=not arguments.no_browser)
