"""One figure or table of a report, and the files that hold it."""

from dataclasses import dataclass, field

import pandas as pd

from bzsl_core.evaluation import Provenance

from ..export.tables import csv_text, latex_text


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
