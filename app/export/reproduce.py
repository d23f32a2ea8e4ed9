"""The Python and the command line that give the scores on screen."""

import shlex
from pathlib import Path
from typing import Any

from bzsl_core import Params
from bzsl_core.io import Request
from bzsl_core.params import PARAMETERS, as_text, changed_fields
from bzsl_core.support import Components

_ALWAYS_SHOWN = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors")


def python_code(
    request: Request, params: Params, n_components: Components, validation: bool, note: str
) -> str:
    paths = [str(path) for path in request.paths]
    source = repr(paths[0] if len(paths) == 1 else paths)
    loading = ", ".join([source, *(f"{k}={v!r}" for k, v in _data_options(request).items())])
    settings = "".join(f"    {name}={value!r},\n" for name, value in _settings(params).items())
    return (
        # The second line stays empty: Python would obey "coding:" in a comment on the first two.
        "from bzsl_core import Explorer, Params, load_dataset\n\n"
        f"# {''.join(c if c.isprintable() else ' ' for c in note)}\n"
        f"data = load_dataset({loading})\n"
        f"params = Params(\n{settings})\n"
        f"explorer = Explorer(data, n_components={n_components!r})\n"
        f"result = explorer.{'validate' if validation else 'evaluate'}(params)\n"
        "print(result)\n"
    )


def command_line(
    request: Request, params: Params, n_components: Components, validation: bool
) -> str:
    """For a POSIX shell."""
    paths = [f"./{path}" if str(path).startswith("-") else str(path) for path in request.paths]
    words = ["bzsl", "eval", *paths]
    for name, value in _data_options(request).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}={each}" for each in (value if name == "unseen" else [value])]
    for name, value in _settings(params).items():
        flag = PARAMETERS[name].flag if name in PARAMETERS else "--target-prior"
        words.append(f"{flag}={as_text(value)}")
    if n_components != "auto":
        words.append(f"--pca={n_components or 0}")
    return shlex.join([*words, *(["--validation"] if validation else [])])


def _settings(params: Params) -> dict[str, Any]:
    return {name: getattr(params, name) for name in _ALWAYS_SHOWN} | changed_fields(params)


def _data_options(request: Request) -> dict[str, Any]:
    """The keyword arguments of `load_dataset` that are not at their defaults."""
    plain = vars(Request(request.paths))
    options = {name: value for name, value in vars(request).items() if value != plain[name]}
    files = {Path(table).stem: str(table) for table in options.pop("tables", ())}
    if chosen := request.attributes or next(iter(files), None):
        options["attributes"] = files.get(chosen, chosen)
    return options
