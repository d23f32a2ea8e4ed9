"""Pieces of large feature files. A piece is a few numbers, so each worker reads its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np

from ..data.checks import as_matrix
from ..support.files import reading
from ..support.types import Floats, Ints

BIN_HEADER_BYTES = 8


@dataclass(frozen=True)
class MatRows:
    """Rows start to stop of an HDF5 file's `features`, or of `features_val` with that suffix."""

    path: Path
    start: int
    stop: int
    suffix: str
    by_column: bool

    def read(self) -> tuple[Floats, Ints]:
        """The (n, F) features and (n,) labels."""
        rows = slice(self.start, self.stop)
        with reading(self.path, "an HDF5 file"), h5py.File(self.path) as file:
            stored = file[f"features{self.suffix}"]
            features = stored[:, rows].T if self.by_column else stored[rows]
            labels = file[f"labels{self.suffix}"][()].ravel()[rows].astype(np.intp) - 1
        return _checked(features, self), labels


@dataclass(frozen=True)
class BinRows:
    """Rows start to stop of one class's .bin file."""

    path: Path
    start: int
    stop: int
    label: int
    n_features: int

    def read(self) -> tuple[Floats, Ints]:
        """The (n, F) features and (n,) labels."""
        shape = (self.stop - self.start, self.n_features)
        offset = BIN_HEADER_BYTES + 8 * self.start * self.n_features
        with reading(self.path, "a file of features"):
            values = np.fromfile(self.path, "<f8", shape[0] * shape[1], offset=offset)
            return _checked(values.reshape(shape), self), np.full(shape[0], self.label)


Piece: TypeAlias = MatRows | BinRows
Shard: TypeAlias = tuple[Piece, ...]


def _checked(features: Floats, piece: Piece) -> Floats:
    """The features as a finite matrix, or an error that names their place."""
    return as_matrix(features, f"features in {piece.path.name}, from its row {piece.start + 1},")


def cut(piece: Piece, size: int) -> Iterator[Piece]:
    """A piece as pieces of at most `size` rows."""
    for start in range(piece.start, piece.stop, size):
        yield replace(piece, start=start, stop=min(start + size, piece.stop))


def packed(pieces: Iterable[Piece], size: int) -> list[Shard]:
    """Shards of `size` rows each, but for the last."""
    shards: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        start = piece.start
        while start < piece.stop:
            if not room:
                shards.append([])
                room = size
            taken = min(room, piece.stop - start)
            shards[-1].append(replace(piece, start=start, stop=start + taken))
            start, room = start + taken, room - taken
    return [tuple(shard) for shard in shards]
