"""A call on an Explorer, which can be both made and written out, so that the two cannot differ."""

import inspect
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bzsl_core import Explorer, Params


@dataclass(frozen=True)
class Call:
    """`explorer.METHOD(params, *arguments, rows=rows, **keywords)`.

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
        """Whether the method has a parameter of this name."""
        return name in inspect.signature(getattr(Explorer, self.method)).parameters

    def _keywords(self, rows: str) -> dict[str, Any]:
        """The keyword arguments, with `rows` unless they hold their own."""
        return ({"rows": rows} if self._takes("rows") else {}) | self.keywords


def _literal(value: Any) -> str:
    """Code for a value, in which NumPy's numbers and arrays are plain ones."""
    return repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)
