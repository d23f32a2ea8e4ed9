"""The figures and tables of a report: the files of each, and one HTML page that holds them all."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files

import pandas as pd

from bzsl_core.evaluation import Provenance

from ..export.tables import csv_text, for_reading, latex_text

PAGE = "report.html"


@dataclass(frozen=True)
class Exhibit:
    """A figure if it has images, and else a table. All its text is plain."""

    name: str  # of its files, without their endings
    title: str
    caption: str
    provenance: Provenance
    table: pd.DataFrame  # the numbers shown
    images: dict[str, bytes] = field(default_factory=dict)  # by file ending

    def files(self) -> dict[str, bytes]:
        """The content of each file, by name. A figure's provenance goes beside it, as text."""
        marks = "".join(f"{mark}. " for mark in self.provenance.marks)
        texts = {"csv": csv_text(self.table, str(self.provenance))}
        if self.images:
            texts["txt"] = f"{self.title}. {marks}{self.caption}\n\n{self.provenance}\n"
        else:
            caption = f"{self.title}. {marks}{self.caption} {self.provenance}"
            texts["tex"] = latex_text(self.table, caption)
        contents = self.images | {ending: encoded(text) for ending, text in texts.items()}
        return {f"{self.name}.{ending}": content for ending, content in contents.items()}


def encoded(text: str) -> bytes:
    """Text as UTF-8. A name that came from a file's name may not be Unicode."""
    return text.encode(errors="backslashreplace")


def page_of(
    name: str, provenance: Provenance, notices: Iterable[str], exhibits: Sequence[Exhibit]
) -> str:
    """The page for the data set of this name."""
    title = escape(f"Zero-shot learning on {name}")
    style = (files(__package__) / "page.css").read_text("utf-8")
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{style}</style>",
        f"<header><h1>{title}</h1>{_marks(provenance)}<p>{escape(str(provenance))}</p>",
        *(f'<p class="notice">{escape(notice)}</p>' for notice in notices),
        "</header>",
        *map(_section, exhibits),
        "</html>\n",
    ]
    return "\n".join(lines)


def _marks(provenance: Provenance) -> str:
    """A badge for each warning."""
    return "".join(f"<mark>{escape(mark)}</mark>" for mark in provenance.marks)


def _section(exhibit: Exhibit) -> str:
    """A figure or table, and beside it its caption, its files' names and its provenance."""
    if exhibit.images:
        source = f"data:image/svg+xml;base64,{b64encode(exhibit.images['svg']).decode()}"
        shown = f'<img src="{source}" alt="{escape(exhibit.title)}">'
    else:
        shown = _table(exhibit)
    return (
        f"<figure><div>{shown}</div><figcaption><h2>{escape(exhibit.title)}</h2>"
        f"{_marks(exhibit.provenance)}<p>{escape(exhibit.caption)}</p>"
        f"<p><code>{escape(', '.join(exhibit.files()))}</code></p>"
        f"<details><summary>Provenance</summary>{escape(str(exhibit.provenance))}</details>"
        "</figcaption></figure>"
    )


def _table(exhibit: Exhibit) -> str:
    """An exhibit's table, with each interval under its value."""
    columns, rows = for_reading(exhibit.table)
    head = "".join(f"<th>{escape(str(column))}</th>" for column in columns)
    body = [
        "".join(f"<td>{escape(value)}<small>{escape(ends)}</small></td>" for value, ends in row)
        for row in rows
    ]
    return f"<table><thead><tr>{head}</thead><tbody><tr>{'<tr>'.join(body)}</tbody></table>"
