"""`Predictor`: everything that a fitted model knows. It is immutable: an edit gives a new one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from tempfile import SpooledTemporaryFile
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from ..data.examples import EncoderRecord
from ..data.names import listed, loose, positions
from ..data.pile import Keys, Pile
from ..evaluation.provenance import NOT_ZERO_SHOT, TRANSDUCTIVE, ZERO_SHOT
from ..families.registry import family_of, is_transductive
from ..families.scoring import class_scores, soft_counts
from ..model.statistics import ClassStatistics, SoftCounts
from ..params import ADAPT_STEPS, Params, is_corrected
from ..support.errors import InputError
from ..support.types import Bools, Floats, Ints
from .confidence import Evidence, top_log_odds, with_top_probability
from .edits import (
    NONE_OF_THESE,
    UNKNOWN,
    UNLABELLED,
    UNLISTED,
    Adaptation,
    Edit,
    Mix,
    NewClass,
    Shots,
    edited,
    encode_alike,
    joined,
    shots_in_force,
)
from .from_names import named_statistics
from .guarantee import CONFIDENCE, Guarantee, rate_text
from .novelty import Directions, NoveltyRule
from .trust import Trust

#: The share of unseen classes' rows that probabilities assume. H, too, counts both groups alike.
EVEN_MIX = 0.5
_STRAY = 3  # times the farthest fitted class's distance from the mean of the attributes
_TOLERATED_HARM = 1.0  # points of validation H that adapting may cost, which is within the noise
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
    """A fitted model: its class statistics, calibration and edits.

    Classes are in the order of the attribute rows, with added ones last.
    """

    trained: ClassStatistics  # before any edit
    params: Params
    attributes: pd.DataFrame  # of the classes that it was trained with
    feature_names: tuple[str, ...] | None = None
    plain: Calibration = Calibration()
    adapted: Calibration | None = None  # for use after adapting, if validation tried that
    is_calibrated: bool = True  # If not, its probabilities only rank, and are never shown.
    novelty: NoveltyRule | None = None
    encoder: EncoderRecord | None = None
    class_words: str | None = None  # "names" or "descriptions", if the attributes encode those
    origin: str = ""  # the provenance before any edit
    notices: tuple[str, ...] = ()  # from fitting
    pile: Floats | None = None  # (n, F) the unlabelled rows of a model that started from names
    checksums: NDArray[np.uint32] | None = None  # the ends of the training rows' keys
    edits: tuple[Edit, ...] = ()
    from_file: bool = False  # if so, whoever wrote the file chose the encoder

    def after(self, edit: Edit) -> Self:
        """The model with one more edit."""
        return replace(self, edits=(*self.edits, edit))

    def expecting(self, unseen_share: float) -> Self:
        """The model calibrated for rows of which this share is from unseen classes."""
        if not isinstance(unseen_share, float | int | Real) or not 0 <= unseen_share <= 1:
            raise InputError(f"The unseen share is {unseen_share!r}. Use a fraction from 0 to 1.")
        if self.trust is None:
            raise InputError(
                "This model holds no validation figures to calibrate by. Fit and save it again, "
                "calibrated on data with at least three seen classes."
            )
        return self.after(Mix(float(unseen_share)))

    def adapted_to(self, batches: Iterable[Floats]) -> Self:
        """The model with its unseen classes moved toward batches of (n, F) unlabelled rows."""
        if self.why_not_adapt:
            raise InputError(self.why_not_adapt)
        return self.after(_adaptation(self, batches))

    @cached_property
    def statistics(self) -> ClassStatistics:
        """The class statistics, with every edit."""
        if self.pile is not None and self.edits:
            names = self.attributes.to_numpy()
            return named_statistics(self.trained.space, names, self.pile, self.edits)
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

    @cached_property
    def sorted_order(self) -> Ints:
        """(C,) The classes' positions in sorted order, in which users get them."""
        return sorted_order(self.classes)

    @property
    def _precedence(self) -> Ints:
        """(C,) The classes' positions in the order in which they win a tie."""
        return np.argsort(self.statistics.neighbors.precedence(self.params.ties))

    @property
    def seen(self) -> Bools:
        """(C,) Whether each class had training rows. Shots do not make it seen."""
        trained = self.trained.neighbors.seen & (self.pile is None)
        return np.pad(trained, (0, len(self.classes) - len(trained)))

    @property
    def n_features(self) -> int:
        """F."""
        return len(self.trained.space.center)

    @cached_property
    def unadapted(self) -> Self:
        """The model with every edit but adaptation, which moves classes toward any rows at all."""
        others = tuple(edit for edit in self.edits if not isinstance(edit, Adaptation))
        return replace(self, edits=others)

    @cached_property
    def directions(self) -> Directions:
        """Rows and classes as directions, for "none of these" and the queue."""
        return Directions((self.unadapted if self.is_adapted else self).statistics, self.params)

    @property
    def why_not_adapt(self) -> str:
        """Why `adapted_to` refuses, or "" if it does not."""
        if self.pile is not None:
            return (
                "This model started from names, and has learned from its pile already. To learn "
                "from other examples, start again with them."
            )
        if not can_adapt(self.params):
            return (
                f"{family_of(self.params).label} cannot learn from unlabelled rows. "
                "Choose the full, diagonal or tied model."
            )
        before, after = self.plain.evidence, self.adapted and self.adapted.evidence
        if before and after and after.harmonic < before.harmonic - _TOLERATED_HARM:
            return (
                f"On validation, adapting to unlabelled rows took this model's H from "
                f"{before.harmonic:.1f} down to {after.harmonic:.1f}. Answer without adapting, or "
                "choose settings for it with `bzsl tune --transductive`."
            )
        return ""

    @property
    def guarantee(self) -> Guarantee | None:
        """The guarantee that is in force: one that no edit has followed."""
        last = self.edits[-1] if self.edits else None
        return last if isinstance(last, Guarantee) else None

    @property
    def is_adapted(self) -> bool:
        """Whether its unseen classes were moved toward unlabelled rows after fitting."""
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
            taught = self.shots.classes[self.shots.classes != UNLISTED]
            if not self.seen[taught].all() and NOT_ZERO_SHOT not in text:
                text = text.replace(f" {ZERO_SHOT}", "")
                sentences.append(NOT_ZERO_SHOT)
        if self.is_adapted:
            sentences.append(TRANSDUCTIVE)
        return " ".join([text, *sentences]).strip()

    @property
    def all_notices(self) -> list[str]:
        """What to know before relying on the model: from fitting, and from the edits."""
        attributes, known = self.statistics.neighbors.attributes, len(self.attributes)
        reach = np.linalg.norm(attributes - attributes[:known].mean(axis=0), axis=1)
        notices = [*self.notices] + [
            f"The attributes of the added class {self.class_names[c]} lie far from all the others. "
            "Check that they are on the same scale, after any normalisation."
            for c in np.flatnonzero(reach > _STRAY * reach[:known].max())
        ]
        earlier = [edit for edit in self.edits if isinstance(edit, Guarantee)]
        if earlier and not self.guarantee:
            notices.append(
                f"The guarantee of {rate_text(earlier[-1].error_rate)} errors has ended, since "
                "the model was edited after it. Undo the edits, or guarantee the rate again."
            )
        return notices

    @property
    def disclosure(self) -> str:
        """What its file must hold of single examples, in a sentence; or "" if nothing."""
        held, counts = [], self.trained.counts
        if small := [self.class_names[c] for c in np.flatnonzero(np.isin(counts, (1, 2)))]:
            held.append(f"the rows of classes that have only one or two ({listed(small, 6)})")
        if n := sum(len(edit.classes) for edit in self.edits if isinstance(edit, Shots)):
            held.append(f"the features of the rows labelled after fitting ({n:,})")
        if self.pile is not None:
            held.append(f"the features of the pile that it started from ({len(self.pile):,} rows)")
        if not held:
            return ""
        return f"The model file holds {', and '.join(held)}. Share it only as you would those."

    def class_table(self, **columns: Any) -> pd.DataFrame:
        """One row a class, in sorted order, with its group and these (C,) columns."""
        table = {"class": self.classes, "group": np.where(self.seen, "seen", "unseen"), **columns}
        return pd.DataFrame(table).take(self.sorted_order).reset_index(drop=True)

    def scores(self, features: Floats) -> Floats:
        """(N, F) → (N, C) scores ℓ."""
        return class_scores(self.statistics, self.setting, self.trained.space.transform(features))

    def logits(self, scores: Floats) -> Floats:
        """(N, C): ℓ/T + adjustment, by which the classes are ranked."""
        return scores / self.calibration.temperature + self.adjustment

    def best(self, logits: Floats) -> Ints:
        """(N,): each row's best class."""
        return self._precedence[logits[:, self._precedence].argmax(axis=1)]

    def ranked(self, logits: Floats) -> Ints:
        """(N, C): each row's classes, best first."""
        return self._precedence[np.argsort(-logits[:, self._precedence], axis=1, kind="stable")]

    def probabilities(self, logits: Floats) -> Floats:
        """(N, C), in the order of the logits."""
        if self.trust is None or not self.trust.rescales:
            return softmax(logits, axis=1)
        top = self.trust.confidence(top_log_odds(logits), ~self.seen[logits.argmax(axis=1)])
        return with_top_probability(logits, top)

    def keys_of(self, pile: Pile) -> Keys:
        """(N,): each example's key, or that under which it was labelled.

        A text or photo may also be given as its features, and format 3 kept only those.
        """
        keys = pile.keys.copy()
        if self.shots and (self.encoder or self.pile is not None):
            rows, alike = np.nonzero(encode_alike(pile.features, self.shots.features))
            keys[rows] = self.shots.keys[alike]
        return keys

    def labels_of(self, pile: Pile) -> Ints:
        """(N,): the class that each example was labelled with, or UNLISTED or UNLABELLED."""
        if self.shots is None:
            return np.full(len(pile), UNLABELLED)
        given = dict(zip(self.shots.keys, self.shots.classes, strict=True))
        return np.array([given.get(key, UNLABELLED) for key in self.keys_of(pile)], dtype=np.intp)

    def was_trained_on(self, pile: Pile) -> Bools:
        """(N,): whether each example is a training row, as far as the checksums tell."""
        known = () if self.checksums is None else self.checksums
        return np.isin(pile.keys.astype(np.uint32), known)

    def positions_of(self, labels: Sequence[str]) -> Ints:
        """(N,): each label's class, in any spelling; or UNLABELLED, UNLISTED or UNKNOWN."""
        found = positions(labels, self.class_names)
        others = {"": UNLABELLED, NONE_OF_THESE: UNLISTED}
        for row in np.flatnonzero(found < 0).tolist():
            found[row] = others.get(loose(labels[row]), UNKNOWN)
        return found

    def describe(self, edit: Edit) -> str:
        """One of its edits, in a sentence."""
        if isinstance(edit, NewClass):
            return f"Added the class {edit.name}."
        if isinstance(edit, Adaptation):
            return f"Adapted to {edit.n_rows:,} unlabelled examples."
        if isinstance(edit, Mix):
            return f"Calibrated for {edit.unseen_share:.0%} of examples from unseen classes."
        if isinstance(edit, Guarantee):
            ended = "" if edit is self.guarantee else " A later edit ended that."
            rate = rate_text(edit.error_rate)
            return f"Guaranteed {rate} errors with {CONFIDENCE:.0%} confidence.{ended}"
        if len(edit.classes) == 1:
            name = NONE_OF_THESE if UNLISTED in edit.classes else self.class_names[edit.classes[0]]
            return f"Labelled an example as {name}."
        return f"Labelled {len(edit.classes):,} examples."

    @cached_property
    def shots(self) -> Shots | None:
        """The labelled examples that count."""
        return joined(shots_in_force(self.edits))


def sorted_order(classes: pd.Index) -> Ints:
    """The positions of the classes in sorted order; by their text, if they are of mixed types."""
    try:
        return np.argsort(classes.to_numpy(), kind="stable")
    except TypeError:
        return np.argsort(classes.map(str).to_numpy(), kind="stable")


def can_adapt(params: Params) -> bool:
    """Whether the setting's family learns from unlabelled rows."""
    return is_transductive(transductive(params))


def _adaptation(predictor: Predictor, batches: Iterable[Floats]) -> Adaptation:
    """What batches of (n, F) unlabelled rows teach, exactly as if they were one.

    The batches are read once. Their rows wait in a temporary file for the later steps.
    """
    params = transductive(predictor.params)
    # Start from the model as it will score, with labels at their weight after adapting.
    nothing = Adaptation(np.zeros(0), np.zeros((0, predictor.trained.dimension)), 0)
    statistics = predictor.after(nothing).statistics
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
