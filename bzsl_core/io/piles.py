"""New rows, photos or texts, read as the features that a fitted model takes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.examples import ChosenExamples
from ..data.names import listed
from ..encoders import Encoder
from ..prediction.pile import Pile
from ..prediction.predictor import Predictor
from ..support.errors import InputError
from ..support.parallel import blocks
from ..support.types import Progress, no_progress
from .encoding import encode_photos
from .example_tables import example_rows
from .examples import Photos, Texts
from .new_rows import NewRows, iter_new_rows, read_new_rows
from .options import Pairs
from .photo_files import is_photo
from .photos import list_photos
from .roles import Reading

_PHOTOS_AT_ONCE = 256
_ROWS_AT_ONCE = 10_000
_SCORES_AT_ONCE = 2**21
_MOST_LISTED = 5


def is_source(X: Any) -> bool:
    """Whether `X` is a path, or a list of paths or of texts, and so not rows of numbers."""
    if isinstance(X, str | os.PathLike):
        return True
    if not isinstance(X, list | tuple | pd.Series | np.ndarray) or getattr(X, "ndim", 1) != 1:
        return False
    return any(isinstance(each, str | os.PathLike) for each in X)


@dataclass(frozen=True, kw_only=True)
class PileReader:
    """Reads examples for one model. With `stream`, they come in batches of bounded size."""

    predictor: Predictor
    stream: bool = False
    text_column: str | None = None
    roles: Mapping[str, str] | Pairs | None = None
    encoding: str | None = None
    progress: Progress = field(default=no_progress)
    may_download: bool = True
    confined: bool = False  # whether the source, and a model from a file, are a stranger's

    def piles(self, source: Any) -> Iterator[Pile]:
        """The examples of anything that passes `is_source`. Without `stream`, in one Pile."""
        if isinstance(source, str | os.PathLike):
            return self._from_path(Path(source))
        has_paths = any(isinstance(each, os.PathLike) for each in source)
        if not has_paths and self._kind == "text":
            return iter([self._from_texts(source)])
        # What a stranger types is never opened as a path.
        if not has_paths and (self._kind != "photo" or self.confined):
            wanted = "photos" if self._kind == "photo" else "rows of numbers"
            raise InputError(f"This model cannot read texts. Give {wanted}, as it was trained on.")
        paths = [Path(each) for each in source]
        if all(is_photo(path.name) for path in paths):
            names = [path.name for path in paths] if has_paths else list(source)
            return self._from_photos(list_photos(paths), names)
        if len(paths) > 1:
            raise InputError(
                f"There are {len(paths)} files, not all of them photos. Give photos, or one table, "
                "folder or zip."
            )
        return self._from_path(paths[0])

    @property
    def _kind(self) -> str:
        """What the model was trained on: "photo", "text" or "numbers"."""
        return self.predictor.encoder.kind if self.predictor.encoder else "numbers"

    @property
    def _batch_rows(self) -> int:
        """How many rows to classify at once."""
        return max(1, min(_ROWS_AT_ONCE, _SCORES_AT_ONCE // len(self.predictor.classes)))

    def _from_path(self, path: Path) -> Iterator[Pile]:
        """A photo, a folder or zip of photos, a table, or a file of arrays."""
        if not os.path.exists(path):  # noqa: PTH110  pathlib raises on a long sentence.
            remedy = "Check the path, or give texts in a list" if self._kind == "text" else None
            raise InputError(f"There is no file at {path}. {remedy or 'Check the path'}.")
        if path.is_dir() or path.suffix.lower() == ".zip" or is_photo(path.name):
            self._require_photos(path.name)
            photos = list_photos(path)
            yield from self._from_photos(photos, photos.names)
            return
        has_examples = False
        if self._kind != "numbers":
            for pile in self._from_table_of_examples(path):
                has_examples = True
                yield pile
        elif self.text_column:
            raise InputError("This model was trained on numbers. Leave out the text column.")
        if not has_examples:
            yield from map(_of_numbers, self._numbers(path))

    def _numbers(self, path: Path) -> Iterator[NewRows]:
        """Rows of features."""
        arguments = (path, self.predictor.feature_names, self.predictor.n_features)
        options: dict[str, Any] = {"roles": self.roles, "encoding": self.encoding}
        if self.stream:
            return iter_new_rows(*arguments, **options, chunk_rows=self._batch_rows)
        return iter([read_new_rows(*arguments, **options)])

    def _from_table_of_examples(self, path: Path) -> Iterator[Pile]:
        """A table's texts or photos. It gives nothing if the file holds features instead."""
        reading = Reading.of(self.roles, self.encoding)
        tables = example_rows(
            path, self._kind, self.text_column, self.predictor.n_features, reading, self.stream
        )
        for cells, extra, notices in tables:
            for rows in blocks(len(cells), self._batch_rows if self.stream else len(cells)):
                some = tuple(cells[rows])
                examples = Texts(some) if self._kind == "text" else self._named_photos(path, some)
                yield self._encoded(examples, extra.iloc[rows], [] if rows.start else notices)

    def _named_photos(self, table: Path, names: tuple[str, ...]) -> Photos:
        """The photos that a table names, from its own folder."""
        if self.confined:
            raise InputError(
                f"{table.name} names photos, which an upload cannot reach. Give the photos "
                "themselves, or a zip of them."
            )
        return Photos(table.parent, names)

    def _require_photos(self, name: str) -> None:
        """Refuse photos for a model of anything else."""
        if self._kind != "photo":
            wanted = "texts" if self._kind == "text" else "features"
            raise InputError(
                f"This model was not trained on photos, so it cannot read {name}. Give a table of "
                f"{wanted}."
            )

    def _from_photos(self, photos: Photos, ids: Sequence[str]) -> Iterator[Pile]:
        """Photos, under these ids."""
        self._require_photos(ids[0])
        for rows in blocks(len(photos), _PHOTOS_AT_ONCE if self.stream else len(photos)):
            extra = pd.DataFrame(index=pd.Index(ids[rows]))
            share = (rows.start / len(photos), rows.stop / len(photos))
            yield self._encoded(photos.take(rows), extra, [], share)

    def _from_texts(self, texts: Any) -> Pile:
        """Texts in memory. A Series keeps its index."""
        cells = tuple("" if pd.isna(text) else str(text) for text in texts)
        ids = texts.index if isinstance(texts, pd.Series) else pd.RangeIndex(len(cells))
        return self._encoded(Texts(cells), pd.DataFrame({"text": cells}, index=ids), [])

    def _encoded(
        self,
        examples: Texts | Photos,
        extra: pd.DataFrame,
        notices: Sequence[str],
        share: tuple[float, float] = (0, 1),
    ) -> Pile:
        """Encode examples, which are this `share` of the work. Unusable ones are left out."""
        assert self.predictor.encoder is not None
        confined = self.confined and self.predictor.from_file
        encoder = Encoder.from_record(self.predictor.encoder, self.may_download, confined)

        def progress(done: float) -> None:
            """Report the share of the whole work."""
            self.progress(share[0] + done * (share[1] - share[0]))

        if isinstance(examples, Texts):
            encoded = encoder.encode_texts(examples.texts, progress)
        else:
            encoded = encode_photos(encoder, examples, progress)
        notices = list(notices)
        if encoded.problems:
            skipped = [f"{extra.index[row]} ({why})" for row, why in encoded.problems.items()]
            notices.append(f"Skipped, and so not answered: {listed(skipped, _MOST_LISTED)}.")
        if encoded.n_cut:
            notices.append(f"Texts so long that only their start was read: {encoded.n_cut:,}.")
        kept = np.flatnonzero(encoded.kept)
        features = encoded.features if len(kept) else np.zeros((0, self.predictor.n_features))
        if features.shape[1] != self.predictor.n_features:
            raise InputError(
                f"The encoder gives {features.shape[1]} features, but the model was trained on "
                f"{self.predictor.n_features}. Fit and save the model again."
            )
        return Pile(features, extra.iloc[kept], ChosenExamples(examples, kept), tuple(notices))


def _of_numbers(rows: NewRows) -> Pile:
    """Rows of features as a Pile."""
    return Pile(rows.features, rows.extra.set_axis(rows.ids), None, tuple(rows.notices))
