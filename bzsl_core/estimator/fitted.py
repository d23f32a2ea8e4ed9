"""What a fitted estimator holds, and how it takes new examples in."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from ..data.examples import EncoderRecord
from ..io.model_file import model_bytes
from ..io.options import Pairs
from ..io.piles import PileReader, is_source
from ..prediction.pile import Pile
from ..prediction.predictor import Predictor
from ..prediction.trust import Trust
from ..support.errors import InputError
from ..support.files import written_atomically
from ..support.types import Bools, Floats, Ints, Progress, no_progress
from .arguments import OPTIONS, Arguments
from .inputs import new_features, sorted_order

_STRAY = 3  # times the farthest fitted class's distance from the mean of the attributes


class Fitted(Arguments):
    """The members that describe a fitted model. All of them are read off one Predictor."""

    _fitted: Predictor

    @property
    def classes_(self) -> np.ndarray:
        """(C,) The classes, in the order of every method's columns."""
        return self._predictor.classes.to_numpy()[self._order]

    @property
    def classes(self) -> tuple[Any, ...]:
        """`classes_` as a tuple."""
        return tuple(self.classes_.tolist())

    @property
    def seen_(self) -> Bools:
        """(C,) Whether each class had training rows."""
        return self._predictor.seen[self._order]

    @property
    def attributes_(self) -> pd.DataFrame:
        """(C, A) The classes' attributes, with those of added classes."""
        predictor = self._predictor
        values = predictor.statistics.neighbors.attributes
        return pd.DataFrame(values, predictor.classes, predictor.attributes.columns).take(
            self._order
        )

    @property
    def n_components_(self) -> int:
        """D, the dimension that the model works in."""
        return self._predictor.trained.dimension

    @property
    def temperature_(self) -> float:
        """T, as given or as fitted on validation."""
        return self._predictor.calibration.temperature

    @property
    def encoder(self) -> EncoderRecord | None:
        """The pretrained model that reads its photos or texts, if it has one."""
        return self._predictor.encoder

    @property
    def trust(self) -> Trust | None:
        """How its answers did on validation. None if it was not calibrated there."""
        return self._predictor.trust

    @property
    def provenance(self) -> str:
        """How the model came about, in a paragraph."""
        return self._predictor.provenance

    @property
    def notices(self) -> list[str]:
        """What to know about the model before relying on it."""
        predictor = self._predictor
        attributes = predictor.statistics.neighbors.attributes
        known = len(predictor.attributes)
        reach = np.linalg.norm(attributes - attributes[:known].mean(axis=0), axis=1)
        strays = np.flatnonzero(reach > _STRAY * reach[:known].max())
        return [
            *predictor.notices,
            *(
                f"The attributes of the added class {predictor.class_names[c]} lie far from all "
                "the others. Check that they are on the same scale, after any normalisation."
                for c in strays
            ),
        ]

    def read(
        self,
        source: Any,
        *,
        text_column: str | None = None,
        roles: Mapping[str, str] | Pairs | None = None,
        encoding: str | None = None,
        progress: Progress = no_progress,
        may_download: bool = True,
        confined: bool = False,
    ) -> Pile:
        """New examples, read and encoded once, to give to any method in place of X.

        `source` is a path, a list of photos' paths, a list of texts, or rows of features. With
        `confined`, for uploads, no other file is opened, nor an encoder's folder that a loaded
        model names.
        """
        if not is_source(source):
            return self._pile(source)
        reader = PileReader(
            predictor=self._predictor,
            text_column=text_column,
            roles=roles,
            encoding=encoding,
            progress=progress,
            may_download=may_download,
            confined=confined,
        )
        return next(reader.piles(source))

    def read_batches(self, path: str | os.PathLike[str], **options: Any) -> Iterator[Pile]:
        """The same as `read`, a batch at a time, for input that is larger than memory."""
        return PileReader(predictor=self._predictor, stream=True, **options).piles(path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model for `load_model` and `bzsl predict`: a whole file, or none."""
        content = self.to_bytes()
        with written_atomically(Path(path)) as temporary:
            temporary.write_bytes(content)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return model_bytes(self._predictor, {name: getattr(self, name) for name in OPTIONS})

    def __sklearn_is_fitted__(self) -> bool:
        """Whether there is a model."""
        return hasattr(self, "_fitted")

    @property
    def _predictor(self) -> Predictor:
        """The model, or a NotFittedError."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted

    @property
    def _order(self) -> Ints:
        """(C,) The predictor's class in each column."""
        classes = self._predictor.classes
        return sorted_order(classes) if self.sort_classes else np.arange(len(classes))

    def _pile(self, X: Any) -> Pile:
        """New examples in any form."""
        if is_source(X):
            return self.read(X)
        name = type(self).__name__
        if isinstance(X, Pile):
            new_features(self._predictor, X.features[:0], name)
            return X
        features = new_features(self._predictor, X, name)
        ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(features))
        return Pile(features, pd.DataFrame(index=ids))

    def _features(self, X: Any) -> Floats:
        """(N, F), for a method whose rows go by position, so that none may be skipped."""
        pile = self._pile(X)
        is_list = isinstance(X, list | tuple | pd.Series | np.ndarray)
        if is_list and len(pile) < len(X):
            raise InputError(f"{' '.join(pile.notices)} Remove those, or use classify.")
        return pile.features
