"""`Predictor`: everything that a fitted model knows. It is immutable: an edit gives a new one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..data.examples import EncoderRecord
from ..evaluation.provenance import NOT_ZERO_SHOT, TRANSDUCTIVE, ZERO_SHOT
from ..families.adaptation import soft_counts
from ..families.registry import effective, family_of, is_transductive
from ..families.scoring import class_scores
from ..model.statistics import ClassStatistics, SoftCounts
from ..params.fields import ADAPT_STEPS, Params, is_corrected
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .confidence import Evidence, top_log_odds, with_top_probability
from .edits import Adaptation, Edit, Mix, NewClass, Shots, edited, joined, row_keys, shots_in_force
from .novelty import NoveltyRules
from .trust import Trust

#: The share of unseen classes' rows that probabilities assume. H, too, counts both groups alike.
EVEN_MIX = 0.5
_BYTES_IN_MEMORY = 16 * 2**20


def transductive(params: Params) -> Params:
    """The setting with its own number of adaptation steps, or else the usual number."""
    return params.replace(adapt_steps=params.adapt_steps or ADAPT_STEPS)


@dataclass(frozen=True, eq=False)
class Calibration:
    """From scores ℓ to logits ℓ/T + adjustment, and how those logits did on validation."""

    temperature: float = 1.0
    adjustment: Floats = field(default_factory=lambda: np.zeros(0))  # the prior correction's
    evidence: Evidence | None = None
    label_weight: float = 1.0  # the rows that a label of an unseen class counts as


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictor:
    """Classes are in the order of the attribute rows, with added ones last."""

    trained: ClassStatistics  # before any edit
    params: Params
    attributes: pd.DataFrame  # of the classes that it was trained with
    feature_names: tuple[str, ...] | None = None
    plain: Calibration = Calibration()
    adapted: Calibration | None = None  # for use after adapting, if validation tried that
    novelty: NoveltyRules = (None, None)
    far_below: float | None = None  # a row whose best score is lower is far from every class
    encoder: EncoderRecord | None = None
    class_words: str | None = None  # "names" or "descriptions", if the attributes encode those
    origin: str = ""  # the provenance before any edit
    notices: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    from_file: bool = False  # if so, whoever wrote the file chose the encoder

    def after(self, edit: Edit) -> Self:
        """The model with one more edit."""
        return replace(self, edits=(*self.edits, edit))

    @cached_property
    def statistics(self) -> ClassStatistics:
        """The class statistics, with every edit."""
        return edited(self.trained, self.edits, self.calibration.label_weight)

    @cached_property
    def classes(self) -> pd.Index:
        """(C,) The classes' labels."""
        added = [edit.name for edit in self.edits if isinstance(edit, NewClass)]
        return pd.Index([*self.attributes.index, *added]) if added else self.attributes.index

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        """The labels as text."""
        return tuple(map(str, self.classes))

    @property
    def seen(self) -> Bools:
        """(C,) Whether each class had training rows. Shots do not make it seen."""
        return self.statistics.neighbors.seen

    @property
    def n_features(self) -> int:
        """F."""
        return len(self.trained.space.center)

    @property
    def rounding_scale(self) -> Floats:
        """(D,) Factors that give a typical class unit deviations, where the family knows them."""
        precision = family_of(self.params).precision
        if precision is None:
            return np.ones(self.trained.dimension)
        return np.sqrt(precision(self.trained, effective(self.params)))

    @property
    def is_adapted(self) -> bool:
        """Whether it has learned from unlabelled rows."""
        return any(isinstance(edit, Adaptation) for edit in self.edits)

    @property
    def setting(self) -> Params:
        """What it scores at. After adapting, the settings of adaptation are in force."""
        return transductive(self.params) if self.is_adapted else self.params

    @property
    def calibration(self) -> Calibration:
        """The calibration that suits the model as it now is."""
        return self.adapted if self.is_adapted and self.adapted else self.plain

    @property
    def adjustment(self) -> Floats:
        """(C,) What the prior correction adds to ℓ/T. An added class gets the unseen mean."""
        known = self.calibration.adjustment
        of_unseen = known[~self.seen[: len(known)]]
        typical = of_unseen.mean() if len(of_unseen) else 0.0
        return np.pad(known, (0, len(self.seen) - len(known)), constant_values=typical)

    @cached_property
    def trust(self) -> Trust | None:
        """The validation's figures, if there was a validation task."""
        if self.calibration.evidence is None:
            return None
        shares = [EVEN_MIX, *(edit.unseen_share for edit in self.edits if isinstance(edit, Mix))]
        share = 0.0 if self.seen.all() else shares[-1]
        rescales = self.params.temperature is None and not is_corrected(self.params)
        return Trust(self.calibration.evidence, self.novelty, share, rescales)

    @property
    def provenance(self) -> str:
        """How the model came about, with what the edits have changed."""
        text, sentences = self.origin, []
        if added := self.class_names[len(self.attributes) :]:
            sentences.append(f"Classes added after fitting: {len(added)}.")
        if self.shots:
            sentences.append(f"Examples labelled after fitting: {len(self.shots.classes)}.")
            if not self.seen[self.shots.classes].all() and NOT_ZERO_SHOT not in text:
                text = text.replace(f" {ZERO_SHOT}", "")
                sentences.append(NOT_ZERO_SHOT)
        if self.is_adapted:
            sentences.append(TRANSDUCTIVE)
        return " ".join([text, *sentences]).strip()

    def scores(self, features: Floats) -> Floats:
        """(N, F) → (N, C) scores ℓ."""
        return class_scores(self.statistics, self.setting, self.trained.space.transform(features))

    def logits(self, scores: Floats) -> Floats:
        """(N, C): ℓ/T + adjustment, by which the classes are ranked."""
        return scores / self.calibration.temperature + self.adjustment

    def probabilities(self, logits: Floats) -> Floats:
        """(N, C), in the order of the logits."""
        if self.trust is None or not self.trust.rescales:
            return softmax(logits, axis=1)
        top = self.trust.confidence(top_log_odds(logits), ~self.seen[logits.argmax(axis=1)])
        return with_top_probability(logits, top)

    def labels_of(self, features: Floats) -> Ints:
        """(N,): the class that each row was labelled with, or −1."""
        if self.shots is None:
            return np.full(len(features), -1)
        given = dict(zip(row_keys(self.shots.features), self.shots.classes, strict=True))
        return np.array([given.get(key, -1) for key in row_keys(features)], dtype=np.intp)

    def describe(self, edit: Edit) -> str:
        """One of its edits, in a sentence."""
        if isinstance(edit, NewClass):
            return f"Added the class {edit.name}."
        if isinstance(edit, Adaptation):
            return f"Adapted to {edit.n_rows:,} unlabelled examples."
        if isinstance(edit, Mix):
            return f"Calibrated for {edit.unseen_share:.0%} of examples from unseen classes."
        if len(edit.classes) == 1:
            return f"Labelled an example as {self.class_names[edit.classes[0]]}."
        return f"Labelled {len(edit.classes):,} examples."

    @cached_property
    def shots(self) -> Shots | None:
        """The labelled examples that count."""
        return joined(shots_in_force(self.edits))


def can_adapt(params: Params) -> bool:
    """Whether the setting's family learns from unlabelled rows."""
    return is_transductive(transductive(params))


def adaptation(predictor: Predictor, batches: Iterable[Floats]) -> Adaptation:
    """What batches of (n, F) unlabelled rows teach, exactly as if they were one.

    The batches are read once. Their rows wait in a temporary file for the later steps.
    """
    params = transductive(predictor.params)
    # Start from the model as it will score, with labels at their weight after adapting.
    nothing = Adaptation(np.zeros(0), np.zeros((0, predictor.trained.dimension)), 0)
    statistics = predictor.after(nothing).statistics
    if not can_adapt(params):
        raise InputError(
            f"{family_of(params).label} cannot learn from unlabelled rows. "
            "Choose the full, diagonal or tied model."
        )
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
        sizes = []
        for features in batches:
            spool.write(statistics.space.transform(features).tobytes())
            sizes.append(len(features))
        for _ in range(params.adapt_steps):
            spool.seek(0)
            counts, sums = np.zeros(len(statistics.means)), np.zeros_like(statistics.means)
            for size in sizes:
                rows = np.frombuffer(spool.read(8 * size * statistics.dimension))
                share = soft_counts(statistics, params, rows.reshape(size, statistics.dimension))
                counts += share.counts
                sums += share.sums
            statistics = statistics.with_unlabelled(SoftCounts(counts, sums))
    return Adaptation(counts, sums, sum(sizes))
