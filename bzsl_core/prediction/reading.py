"""New rows, photos or texts, read as the features that a fitted model takes."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.examples import EncoderRecord
from ..data.names import listed
from ..data.pile import Pile, content_keys, unguarded
from ..io import limits
from ..io.builders.new_rows import read_new_rows
from ..io.class_words import read_classes
from ..io.examples import Photos, Texts, list_photos
from ..io.options import Pairs
from ..io.photo_files import is_photo
from ..io.propose import Wanted
from ..io.roles import GivenRoles
from ..support.errors import InputError
from ..support.files import protect
from ..support.parallel import blocks
from ..support.types import Progress, no_progress
from .predictor import Predictor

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

    predictor: Predictor | None  # None reads texts or photos, and leaves them unencoded
    stream: bool = False
    labelled: bool = False  # whether each row's class is read too, into `Pile.labels`
    test_only: bool = False  # whether a table's training rows are skipped
    text_column: str | None = None
    roles: Mapping[str, str] | Pairs | None = None
    encoding: str | None = None
    progress: Progress = no_progress
    may_download: bool = True
    confined: bool = False  # whether the source, and a model from a file, are a stranger's

    def piles(self, source: Any) -> Iterator[Pile]:
        """The examples of anything that passes `is_source`. Without `stream`, in one Pile."""
        for run in self._runs(source):
            if self.predictor is None:
                yield run
                continue
            size = min(_ROWS_AT_ONCE, max(1, _SCORES_AT_ONCE // len(self.predictor.classes)))
            size = _PHOTOS_AT_ONCE if isinstance(run.examples, Photos) else size
            for rows in blocks(len(run), size if self.stream else max(1, len(run))):
                pile = run.take(range(len(run))[rows]) if self.stream else run
                notices = () if rows.start else run.notices
                pile = replace(pile, notices=notices, feature_names=self.predictor.feature_names)
                share = rows.start / len(run), len(pile) / len(run)
                yield pile if run.examples is None else self._encoded(pile, *share)

    @property
    def _kinds(self) -> tuple[str, ...]:
        """The kinds of example that the model can encode."""
        if self.predictor is None:
            return "text", "photo"
        record = self.predictor.encoder
        return (record.kind,) if record and record.kind != "numbers" else ()

    def _runs(self, source: Any) -> Iterator[Pile]:
        """The rows of a source, with texts and photos not yet encoded."""
        if isinstance(source, str | os.PathLike):
            return self._from_path(Path(source))
        has_paths = any(isinstance(each, os.PathLike) for each in source)
        if not has_paths and "text" in self._kinds:
            cells = tuple("" if pd.isna(text) else str(text) for text in source)
            ids = source.index if isinstance(source, pd.Series) else pd.RangeIndex(len(cells))
            return self._unlabelled(Texts(cells), pd.DataFrame({"text": cells}, index=ids))
        # What a stranger types is never opened as a path.
        if not has_paths and (not self._kinds or self.confined):
            wanted = "photos" if self._kinds else "rows of numbers"
            raise InputError(f"This model cannot read texts. Give {wanted}, as it was trained on.")
        paths = [Path(each) for each in source]
        if all(is_photo(path.name) for path in paths):
            names = [path.name for path in paths] if has_paths else list(source)
            self._require_photos(names[0])
            return self._unlabelled(list_photos(paths), pd.DataFrame(index=pd.Index(names)))
        if len(paths) > 1:
            raise InputError(
                f"There are {len(paths)} files, not all of them photos. Give photos, or one table, "
                "folder or zip."
            )
        return self._from_path(paths[0])

    def _unlabelled(self, examples: Texts | Photos, extra: pd.DataFrame) -> Iterator[Pile]:
        """Examples that come with no classes."""
        if self.labelled:
            raise InputError(
                "These examples have no classes. Give a table with a class column, or a folder "
                "with one subfolder of photos a class."
            )
        yield Pile(np.zeros((len(extra), 0)), extra, examples)

    def _from_path(self, path: Path) -> Iterator[Pile]:
        """A photo, a folder or zip, a table, or a file of arrays."""
        if not os.path.exists(path):  # noqa: PTH110  pathlib raises on a long sentence.
            remedy = "Check the path, or give texts in a list" if "text" in self._kinds else None
            raise InputError(f"There is no file at {path}. {remedy or 'Check the path'}.")
        is_folder = path.is_dir() or path.suffix.lower() == ".zip"
        if is_photo(path.name) or (is_folder and not self.labelled):
            self._require_photos(path.name)
            found = list_photos(path)
            yield from self._unlabelled(found, pd.DataFrame(index=pd.Index(found.names)))
            return
        if self.text_column and not self._kinds:
            raise InputError("This model was trained on numbers. Leave out the text column.")
        wanted = Wanted("labelled rows" if is_folder else "new rows", is_labelled=self.labelled)
        wanted = replace(wanted, examples=self._kinds, test_only=self.test_only)
        if (model := self.predictor) and not is_folder:
            wanted = replace(wanted, feature_names=model.feature_names, n_features=model.n_features)
        given = GivenRoles(self.roles, **dict.fromkeys(self._kinds[:1], self.text_column))
        stream = self.stream and not is_folder
        for pile in read_new_rows(path, wanted, given, self.encoding, stream):
            photos = pile.examples if isinstance(pile.examples, Photos) else None
            if self.confined and photos and photos.root.is_dir() and not photos.are_all_stored:
                raise InputError(
                    f"{path.name} names photos, which an upload cannot reach. Give the photos "
                    "themselves, or a zip of them."
                )
            if pile.examples and pile.examples.kind not in self._kinds:
                raise InputError(
                    f"This model was not trained on {pile.examples.kind}s, as {path.name} holds."
                )
            yield pile

    def _require_photos(self, name: str) -> None:
        if "photo" not in self._kinds:
            raise InputError(
                f"This model was not trained on photos, so it cannot read {name}. Give a table of "
                f"{'texts' if self._kinds else 'features'}."
            )

    def _encoded(self, pile: Pile, done: float, share: float) -> Pile:
        """Encode a pile that is this `share` of the work, after so much is `done`."""
        from ..encoders import Encoder

        assert self.predictor is not None and self.predictor.encoder is not None  # noqa: PT018
        confined, n_features = self.confined and self.predictor.from_file, self.predictor.n_features
        encoder = Encoder.from_record(self.predictor.encoder, self.may_download, confined)
        pile, _ = _encode(pile, encoder, lambda part: self.progress(done + part * share))
        if len(pile) and pile.features.shape[1] != n_features:
            raise InputError(
                f"The encoder gives {pile.features.shape[1]} features, but the model was trained "
                f"on {n_features}. Fit and save the model again."
            )
        return pile if len(pile) else replace(pile, features=np.zeros((0, n_features)))


def _encode(pile: Pile, encoder: Any, progress: Progress) -> tuple[Pile, int]:
    """A pile with its examples' features, less unusable ones; and the photos' bit depth."""
    examples, notices = pile.examples, list(pile.notices)
    if isinstance(examples, Photos):
        protect(examples.root / examples.start / name for name in examples.names)
        encoded = encoder.encode_photos(len(examples), examples.content, progress)
    else:
        assert isinstance(examples, Texts)
        encoded = encoder.encode_texts([*map(unguarded, examples.texts)], progress)
    if encoded.problems:
        skipped = [f"{pile.ids[row]} ({why})" for row, why in encoded.problems.items()]
        notices.append(f"Skipped, and so not answered: {listed(skipped, _MOST_LISTED)}.")
    if encoded.n_cut:
        notices.append(f"Texts so long that only their start was read: {encoded.n_cut:,}.")
    kept = pile.take(np.flatnonzero(encoded.kept))
    keys = content_keys(kept.examples, range(len(kept)))
    kept = replace(kept, features=encoded.features, notices=tuple(notices), content_keys=keys)
    return kept, encoded.bit_depth


def read_names_and_pile(
    names: Any, pile: Any, *, encoder: str | None = None, **options: Any
) -> tuple[pd.DataFrame, EncoderRecord, Pile]:
    """Classes' vectors by name, the encoder, and unlabelled texts or photos in the same space.

    `names` is what `read_classes` takes, and `options` are PileReader's.
    """
    from ..encoders import Encoder, class_vectors, default_encoder

    reader = PileReader(predictor=None, **options)
    classes = read_classes(names, reader.roles, reader.encoding)
    rows = next(replace(reader, roles=classes.other_roles).piles(pile))
    if rows.examples is None:
        raise InputError("Class names can be matched only to texts or photos. Give some of those.")
    kind, words = rows.examples.kind, classes.descriptions
    if kind == "text":
        limits.require_at_most(len(rows), limits.MAX_TEXTS, "texts", "The pile")
    model = Encoder.named(encoder or default_encoder(kind, True), reader.may_download)
    if not model.reads("text"):
        raise InputError(f"{encoder} cannot read the class names. Choose an image–text model.")
    vectors = class_vectors(model, list(words), list(words.values()))
    table = pd.DataFrame(vectors, list(words)).rename(columns=lambda d: f"dimension {d + 1}")
    rows, depth = _encode(rows, model, reader.progress)
    record = model.record(kind)
    record = replace(record, text_model=record.name, text_revision=record.revision, bit_depth=depth)
    return table, record, replace(rows, notices=(*classes.notices, *rows.notices))
