"""Open the dashboard, or an assignment."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from bzsl_core import InputError
from bzsl_core.evaluation import DEFAULT_BUDGET
from bzsl_core.io import Request, known_source

from ..hosting.host import Host, free_port, is_loopback
from ..hosting.store import Quota
from ..state.view import prepare_first_view
from . import data_options, output
from .compare import add_method_flag, methods_from

_FIRST_DATA = "intents"  # what `bzsl` opens with no argument


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the flags of `bzsl serve`."""
    data_options.add_data(parser, required=False)
    add_method_flag(parser)
    parser.add_argument(
        "--assignment", type=Path, metavar="TASK.md", help="serve this and nothing else"
    )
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
    parser.add_argument(
        "--hosted",
        action="store_true",
        help="treat everyone as a visitor even on loopback, as behind a proxy",
    )
    for flag, default, whose in (
        ("--quota", Quota.visitor_mb, "each visitor"),
        ("--total-quota", Quota.total_mb, "all visitors together"),
    ):
        text = f"the work that a shared server keeps for {whose} (default: %(default)s)"
        parser.add_argument(flag, type=int, default=default, metavar="MB", help=text)


def run(arguments: Namespace) -> None:
    """Load the data, so that a fault shows here and not in the browser, and then serve it."""
    for name in ("memory", "quota", "total_quota"):
        if (size := getattr(arguments, name)) < 1:
            raise InputError(f"--{name.replace('_', '-')} is {size}. Give at least 1 MB.")
    port = free_port(arguments.host, arguments.port)
    request, assignment = data_options.request_from(arguments), None
    if arguments.assignment and (request != Request(()) or arguments.method):
        raise InputError(
            "An assignment names its own data. Leave out DATA, its flags and --method."
        )
    is_local = is_loopback(arguments.host) and not arguments.hosted
    quota = Quota(arguments.quota, arguments.total_quota)
    budget = arguments.memory * 2**20
    with output.progress_bar("Encoding") as progress:
        if arguments.assignment:
            from ..assignments import read_assignment  # It is slow to import.

            assignment = read_assignment(arguments.assignment, progress, budget)
            request = assignment.request
        elif not request.paths:
            request = replace(request, paths=(known_source(_FIRST_DATA),))
        host = Host(request, is_local, budget, quota, progress)
    host.methods = methods_from(arguments)
    output.say_notices(host.served.data.notices)
    if assignment is None:
        # Linear algebra releases the interpreter's lock, so it overlaps the import of Streamlit.
        prepare_first_view(host)
    from ..dashboard import SITE, assignment_site
    from ..hosting.server import serve

    site = SITE if assignment is None else assignment_site(assignment)
    serve(host, arguments.host, port, open_browser=not arguments.no_browser, site=site)
