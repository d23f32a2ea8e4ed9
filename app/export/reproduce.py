"""The Python and the command line that give what is on screen."""

import inspect
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import mslex
import numpy as np

from bzsl_core import Explorer, Params
from bzsl_core.io import Request
from bzsl_core.params import as_flags, written_fields
from bzsl_core.support import Components

_PLAIN_IN_POWERSHELL = re.compile(r"(--)?[A-Za-z][A-Za-z0-9_./\\-]*(=[A-Za-z0-9_.+-]+)?")
_POWERSHELL_QUOTES = re.compile("['‘’‚‛]")  # It takes the curly ones for quotes too.


@dataclass(frozen=True)
class Call:
    """A call on an Explorer, which is both made and written as code, so that the two cannot differ.

        explorer.METHOD(params, *arguments, rows=rows, **keywords)

    `params` and `rows` are passed if the method takes them. The arguments are plain values, whose
    repr is their code. `figure` names the function of `bzsl_app.figures` that draws the record.
    Without one, the code prints the record's member that `prints` gives.
    """

    method: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    figure: str | None = None
    prints: str = "to_frame()"

    def run(self, explorer: Explorer, params: Params, rows: str) -> Any:
        """Make the call, and return its record."""
        first = [params] if self._takes("params") else []
        return getattr(explorer, self.method)(*first, *self.arguments, **self._keywords(rows))

    def code(self, rows: str) -> str:
        """Two lines of Python: the call, and one that shows its record."""
        words = ["params"] if self._takes("params") else []
        words += [_literal(value) for value in self.arguments]
        keywords = self._keywords(rows)
        keywords.pop("progress", None)  # It changes no result.
        words += [f"{name}={_literal(value)}" for name, value in keywords.items()]
        record = self.method
        show = f"print({record}.{self.prints})"
        if self.figure:
            show = f"figures.{self.figure}({record}).show()"
        return f"{record} = explorer.{self.method}({', '.join(words)})\n{show}"

    def _takes(self, name: str) -> bool:
        return name in inspect.signature(getattr(Explorer, self.method)).parameters

    def _keywords(self, rows: str) -> dict[str, Any]:
        """The keyword arguments, with `rows` unless they hold their own."""
        return ({"rows": rows} if self._takes("rows") else {}) | self.keywords


def _literal(value: Any) -> str:
    """Code for a value, in which NumPy's numbers and arrays are plain ones."""
    return repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)


@dataclass(frozen=True)
class Recipe:
    """All that the scores on screen depend on.

    `data` is the request that loads the data set, or the word from which a lesson rebuilds it.
    `rows` is "test" or "validation". `params` is None on a page that no slider affects.
    """

    data: Request | str
    params: Params | None
    n_components: Components
    rows: str
    members: dict[str, tuple[str, ...]] = field(default_factory=dict)  # that the user swapped in

    def python(self, note: str, calls: Sequence[Call] = ()) -> str:
        """A program that prints the scores and then makes `calls`, with `note` as a comment."""
        imports = ["from bzsl_app import figures"] if any(call.figure for call in calls) else []
        if isinstance(self.data, str):
            imports.append("from bzsl_app.lessons import lesson_data")
        one_line = "".join(character if character.isprintable() else " " for character in note)
        lines = [
            *imports,
            "from bzsl_core import Explorer, Params, load_dataset",
            "",  # Python would obey "coding:" in a comment on the first two lines.
            f"# {one_line}",
            f"data = {self._loading()}",
            f"explorer = Explorer(data, n_components={self.n_components!r})",
        ]
        if self.members:
            lines.append(f"explorer = explorer.with_members({self.members!r})")
        if self.params is not None:
            fields = (
                f"    {name}={value!r}," for name, value in written_fields(self.params).items()
            )
            method = "validate" if self.rows == "validation" else "evaluate"
            lines += ["params = Params(", *fields, ")"]
            lines += [f"result = explorer.{method}(params)", "print(result)"]
        return "\n".join([*lines, *(f"\n{call.code(self.rows)}" for call in calls)]) + "\n"

    def command(self, verb: str = "eval", flags: Sequence[str] = ()) -> list[str] | None:
        """The words of a command, not yet quoted. None for a lesson's data, or swapped members."""
        if isinstance(self.data, str) or self.members:
            return None
        words = ["bzsl", verb, *self.data.words(), *flags]
        if self.params is not None:
            words += as_flags(self.params) + ["--validation"] * (self.rows == "validation")
        if self.n_components != "auto":
            words.append(f"--pca={self.n_components or 0}")
        return words

    def _loading(self) -> str:
        if isinstance(self.data, str):
            return f"lesson_data({self.data!r})"
        paths = [str(path) for path in self.data.paths]
        words = [repr(paths[0] if len(paths) == 1 else paths)]
        words += [f"{name}={value!r}" for name, value in self.data.keywords().items()]
        return f"load_dataset({', '.join(words)})"


def for_powershell(words: Sequence[str]) -> str:
    """A command's words as one line for PowerShell.

    Nothing is expanded between single quotes, and a quote there is written twice.
    Before version 7.3, PowerShell itself drops a double quote from what it passes to a program.
    """

    def quoted(word: str) -> str:
        if _PLAIN_IN_POWERSHELL.fullmatch(word):
            return word
        return "'" + _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", word) + "'"

    return " ".join(map(quoted, words))


def for_cmd(words: Sequence[str]) -> str:
    """A command's words as one line for cmd.exe, which has no way to pass a line break."""
    if re.search("[\r\n]", "".join(words)):
        raise ValueError("A name here holds a line break, which this shell cannot pass on.")
    return mslex.join(list(words))


#: By the name that people know it by. Each raises ValueError for words that it cannot pass.
SHELLS: dict[str, Callable[[Sequence[str]], str]] = {
    "bash or zsh": shlex.join,
    "PowerShell": for_powershell,
    "Command Prompt": for_cmd,
}
