"""The Python and the command line that give what is on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bzsl_core import Params
from bzsl_core.io import Request
from bzsl_core.params import PARAMETERS, as_text, changed_fields
from bzsl_core.support import Components

from .calls import Call

_ALWAYS_SHOWN = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors")


@dataclass(frozen=True)
class Recipe:
    """All that the scores on screen depend on.

    `data` is the request that loads the data set, or the word from which a lesson rebuilds it.
    `rows` is "test" or "validation".
    """

    data: Request | str
    params: Params
    n_components: Components
    rows: str

    def python(self, note: str, calls: Sequence[Call] = ()) -> str:
        """A program that prints the scores and then makes `calls`, with `note` as a comment."""
        settings = "".join(f"    {name}={value!r},\n" for name, value in self._settings().items())
        one_line = "".join(character if character.isprintable() else " " for character in note)
        method = "validate" if self.rows == "validation" else "evaluate"
        lines = [
            *self._imports(calls),
            "",  # Python would obey "coding:" in a comment on the first two lines.
            f"# {one_line}",
            f"data = {self._loading()}",
            f"params = Params(\n{settings})",
            f"explorer = Explorer(data, n_components={self.n_components!r})",
            f"result = explorer.{method}(params)",
            "print(result)",
            *(f"\n{call.code(self.rows)}" for call in calls),
        ]
        return "\n".join(lines) + "\n"

    def command(self) -> list[str] | None:
        """The words of `bzsl eval`, not yet quoted. None for a lesson's data, which has no file."""
        if isinstance(self.data, str):
            return None
        words = ["bzsl", "eval", *self.data.words()]
        for name, value in self._settings().items():
            flag = PARAMETERS[name].flag if name in PARAMETERS else "--target-prior"
            words.append(f"{flag}={as_text(value)}")
        if self.n_components != "auto":
            words.append(f"--pca={self.n_components or 0}")
        if self.rows == "validation":
            words.append("--validation")
        return words

    def _imports(self, calls: Sequence[Call]) -> list[str]:
        """The program's import lines."""
        lines = ["from bzsl_app import figures"] if any(call.figure for call in calls) else []
        if isinstance(self.data, str):
            lines.append("from bzsl_app.lessons import lesson_data")
            return [*lines, "from bzsl_core import Explorer, Params"]
        return [*lines, "from bzsl_core import Explorer, Params, load_dataset"]

    def _loading(self) -> str:
        """The expression that gives the data set."""
        if isinstance(self.data, str):
            return f"lesson_data({self.data!r})"
        paths = [str(path) for path in self.data.paths]
        words = [repr(paths[0] if len(paths) == 1 else paths)]
        words += [f"{name}={value!r}" for name, value in self.data.keywords().items()]
        return f"load_dataset({', '.join(words)})"

    def _settings(self) -> dict[str, Any]:
        """The main sliders' settings, and any others that are not at their defaults."""
        shown = {name: getattr(self.params, name) for name in _ALWAYS_SHOWN}
        return shown | changed_fields(self.params)
