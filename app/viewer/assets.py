"""The scripts and style sheets that a host sends to the browser."""

import gzip
import re
from functools import cache
from pathlib import Path

from plotly.offline import get_plotlyjs

FOLDER = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


@cache
def script(host: Path) -> str:
    """A host's JavaScript module and all that it imports, joined into one module.

    A notebook and a file can take only one, and joining them here spares users a build step. So no
    two modules may define the same name, and an import may not rename anything.
    """
    texts: dict[Path, str] = {}

    def add(path: Path) -> None:
        """Add a module after those that it imports."""
        text = path.read_text("utf-8")
        for imported in _IMPORT.findall(text):
            add((path.parent / imported).resolve())
        texts.setdefault(path, _IMPORT.sub("", text))

    add(host)
    return "\n".join(texts.values())


def style(*names: str) -> str:
    """The viewer's style sheet, followed by these others of this folder."""
    return "\n".join((FOLDER / name).read_text("utf-8") for name in ("viewer.css", *names))


@cache
def zipped_plotly() -> bytes:
    """Plotly's script from the installed package, as a gzip file."""
    return gzip.compress(get_plotlyjs().encode(), compresslevel=6, mtime=0)
