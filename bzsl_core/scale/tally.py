"""The counts behind Table 4, and the checkpoint that lets a run resume."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..support.files import written_atomically
from ..support.types import Ints

FORMAT_VERSION = 1
TOP = (1, 5, 10)


@dataclass
class Tally:
    """Search 0 is over all classes, and search i over the seen classes and those of split i."""

    rows: Ints  # (C,)
    hits: Ints  # (searches, 3, C): rows whose class is among the top 1, 5 and 10
    shards_done: int = 0

    @classmethod
    def resumed(cls, checkpoint: Path, n_searches: int, n_classes: int) -> Self:
        """The saved tally, or an empty one if there is none that can be read."""
        try:
            with checkpoint.open("rb") as stream, np.load(stream, allow_pickle=False) as saved:
                if saved["format_version"] == FORMAT_VERSION:
                    return cls(saved["rows"], saved["hits"], int(saved["shards_done"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            pass
        shape = (n_searches, len(TOP), n_classes)
        return cls(np.zeros(n_classes, np.int64), np.zeros(shape, np.int64))

    def add(self, labels: Ints, ranks: Ints) -> None:
        """`ranks` is (searches, N): the true class's place from 0, or 10 if it is lower."""
        np.add.at(self.rows, labels, 1)
        for hits, places in zip(self.hits, ranks, strict=True):
            hits += [np.bincount(labels[places < k], minlength=len(self.rows)) for k in TOP]
        self.shards_done += 1

    def save(self, checkpoint: Path) -> None:
        """Replace the checkpoint in one step."""
        with written_atomically(checkpoint) as temporary, temporary.open("wb") as stream:
            np.savez(stream, format_version=FORMAT_VERSION, **vars(self))
