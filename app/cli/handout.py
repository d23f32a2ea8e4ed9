"""Write one HTML file in which up to three sliders work, with no server and no network.

`bzsl handout lessons FOLDER` writes the lessons instead, as static pages.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from bzsl_core import Explorer, InputError
from bzsl_core.params import ADAPT_STEPS, DEFAULTS

from ..export.folder import check_folder, write_folder
from ..viewer import handout
from ..viewer.course import course_files
from ..viewer.overview import Overview, class_to_draw
from . import data_options, options, output

_SUFFIXES = (".html", ".htm")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the data set, the file, what it shows, and the setting at which it opens."""
    data_options.add_data(parser)
    parser.add_argument("target", type=Path, metavar="FILE.html", help="where to write")
    parser.add_argument(
        "--sliders",
        default="kappa1,s",
        metavar="NAMES",
        help=f"up to {handout.MOST_SLIDERS} settings between commas, whose positions have at most "
        f"{handout.MOST_SETTINGS:,} combinations (default: %(default)s)",
    )
    parser.add_argument(
        "--class",
        dest="meta_class",
        metavar="NAME",
        help="draw this class's meta-class (default: the first that is unseen on those rows)",
    )
    parser.add_argument(
        "--rows",
        choices=("validation", "test"),
        default="validation",
        help="the rows to score (default: %(default)s)",
    )
    parser.add_argument(
        "--examples",
        action=BooleanOptionalAction,
        help="put the examples' points and texts in the file (default: only for built-in data)",
    )
    parser.add_argument(
        "--transductive",
        action="store_true",
        help="adapt to the rows being classified, without their labels; our extension",
    )
    options.add_parameters(parser)


def run(arguments: Namespace) -> None:
    """Write the handout, or the course."""
    if arguments.target.suffix.lower() in _SUFFIXES:
        _write_handout(arguments)
    elif arguments.data == ["lessons"]:
        _write_course(arguments)
    else:
        raise InputError(f"A handout is a web page. End its name with .html: {arguments.target}")


def _write_handout(arguments: Namespace) -> None:
    """Load the data set, write its handout, and say what the file reveals."""
    output.check_writable(arguments.target)
    base = DEFAULTS.replace(adapt_steps=ADAPT_STEPS) if arguments.transductive else DEFAULTS
    params, n_components = options.params_from(arguments, base), options.components_from(arguments)
    explorer = Explorer(data_options.data_from(arguments), n_components)
    name = class_to_draw(explorer, arguments.rows, arguments.meta_class)
    asked = arguments.examples
    examples = handout.is_public(explorer.data) if asked is None else asked
    overview = Overview(explorer, params, arguments.rows, name, examples=examples)
    sliders = handout.chosen_sliders(overview, arguments.sliders)
    with output.progress_bar("Scoring every slider position") as progress:
        page = handout.handout_page(overview, sliders, progress)
    output.write_file(arguments.target, page)
    output.say_notices([f"It has {len(page) / 1e6:.1f} MB. {handout.disclosure(overview)}"])


def _write_course(arguments: Namespace) -> None:
    """Write the lessons' pages, in place of earlier ones."""
    folder, parser = arguments.target, ArgumentParser()
    add_arguments(parser)
    plain = vars(parser.parse_args(["--", "lessons", str(folder)]))
    if any(getattr(arguments, name) != value for name, value in plain.items()):
        raise InputError("The lessons have their own data and settings. Leave out the flags.")
    check_folder(folder, "course")
    with output.progress_bar("Writing the lessons") as progress:
        files = course_files(progress)
    output.say_notices(write_folder(folder, "course", files).notices)
    print(f"Wrote {len(files)} files. Open {folder / 'index.html'}")
