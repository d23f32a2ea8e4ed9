"""A model's answers held against labelled rows: scores, confusions, doubtful labels and errors."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ..data.names import clipped, listed
from ..data.pile import Pile
from ..metrics import LEVEL, Intervals, Predictions, Result, by_letter, percent
from ..metrics import unseen_only_accuracy as unseen_only
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .answers import ScoredRows, accepted, guarantee_at, scored_rows
from .edits import NONE_OF_THESE, UNKNOWN, UNLABELLED, UNLISTED
from .guarantee import Guarantee, check_error_rate, guarantee_of, rate_text, upper_bound
from .predictor import Predictor

_TAIL = (100 - LEVEL) / 200
_MOST_LISTED = 6
_TAUGHT = "the model was corrected with them"


@dataclass(frozen=True, eq=False, repr=False)
class Check(Record):
    """How a model did on labelled rows. Scores and shares are in percent."""

    predictions: Predictions  # for the rows whose labels are classes of the model
    predictor: Predictor
    unseen_only: float  # U when seen classes do not compete
    confused: pd.DataFrame  # each `label` and wrong `answer` with its `rows`, the commonest first
    suspects: pd.DataFrame  # the wrongly answered rows, with the least likely labels first
    errors: pd.DataFrame | None  # at an error rate, among all, seen and unseen accepted answers
    error_rate: float | None
    notices: list[str]  # which rows were left out, and why
    provenance: str

    @property
    def result(self) -> Result:
        """U, S, H and A."""
        return self.predictions.result

    @property
    def n_rows(self) -> int:
        """The rows behind the scores."""
        return len(self.predictions.folds[0].labels)

    @property
    def verdict(self) -> str:
        """Whether the error rate held for all, seen and unseen answers; "" without a rate."""
        if self.errors is None or self.error_rate is None:
            return ""
        rate, parts = self.error_rate, []
        for row in self.errors[self.errors["accepted"] > 0].to_dict("records"):
            word = "held" if row["held"] else "did not hold"
            chance = "" if row["held"] or row["error low"] > 100 * rate else ", perhaps by chance"
            parts.append(f"{word} for {row['answers']} answers ({row['error']:.1f}%{chance})")
        outcome = "; ".join(parts) or "accepted no answer"
        return f"The guaranteed error rate of {rate_text(rate)} {outcome}."

    def intervals(self) -> Intervals:
        """95% intervals: of U, S and H by the bootstrap, and of A by Clopper and Pearson."""
        fold = self.predictions.folds[0]
        low, high = _interval(np.array([np.sum(fold.labels == fold.predicted)]), self.n_rows)
        return self.predictions.intervals() | {"A": (float(low[0]), float(high[0]))}

    def to_frame(self) -> pd.DataFrame:
        """One row a class: its rows, its answers, precision and recall. NaN where it has none."""
        fold = self.predictions.folds[0]
        rows, answers, right = (
            np.bincount(classes, minlength=len(fold.seen))
            for classes in (fold.labels, fold.predicted, fold.labels[fold.labels == fold.predicted])
        )
        shares = {"precision": percent(right, answers), "recall": percent(right, rows)}
        return self.predictor.class_table(rows=rows, answers=answers, **shares)

    def _headline(self) -> str:
        scores = [f"{k} {v:.1f}" for k, v in by_letter(self.result).items() if not np.isnan(v)]
        return f"{', '.join(scores)} on {self.n_rows:,} rows"


def check_of(predictor: Predictor, pile: Pile, error_rate: float | None = None) -> Check:
    """Hold a model's answers against a labelled pile."""
    guarantee = guarantee_at(predictor, error_rate)
    labels = predictor.positions_of(pile.labels or ())
    is_taught = predictor.labels_of(pile) != UNLABELLED
    reasons = {_TAUGHT: is_taught, "they have no label": labels == UNLABELLED}
    kept, notices = _kept(pile, labels, reasons, "They are not in U, S, H and A.")
    pile, labels = pile.take(np.flatnonzero(kept)), labels[kept]
    rows, is_known, seen = scored_rows(predictor, pile), labels >= 0, predictor.seen
    if n_trained := predictor.was_trained_on(pile).sum():
        notices.append(f"{n_trained:,} of these rows are training rows too, which flatters it.")
    if not is_known.any():
        raise InputError(
            f"No label is a class of this model. {' '.join(notices)} Its classes are: "
            f"{listed(predictor.class_names)}."
        )
    if (is_unlisted := labels == UNLISTED).any():
        notices.append(
            f'Rows labelled "{NONE_OF_THESE}" ({is_unlisted.sum():,}) are not in the '
            f"scores. The model gave that answer to {rows.is_none[is_unlisted].mean():.0%} of "
            f"them, and to {rows.is_none[is_known].mean():.0%} of the listed classes' rows."
        )
    errors, suspects = None, _suspects(predictor, pile, labels, rows)
    if guarantee:
        is_accepted = accepted(predictor, pile, rows, guarantee)
        errors = _errors(is_accepted, rows.best != labels, ~seen[rows.best], guarantee.error_rate)
    pairs = Counter(zip(suspects["label"], suspects["answer"], strict=True)).most_common()
    return Check(
        predictions=Predictions.of(labels[is_known], rows.best[is_known], seen),
        predictor=predictor,
        unseen_only=unseen_only(rows.logits[is_known], labels[is_known], seen),
        confused=pd.DataFrame([(*p, n) for p, n in pairs], columns=["label", "answer", "rows"]),
        suspects=suspects,
        errors=errors,
        error_rate=error_rate,
        notices=notices,
        provenance=predictor.provenance,
    )


def guarantee_from(predictor: Predictor, sample: Pile, error_rate: float) -> Guarantee:
    """What a labelled random sample guarantees. An answer is right only if its label says so."""
    check_error_rate(error_rate)
    labels, rows = predictor.positions_of(sample.labels or ()), scored_rows(predictor, sample)
    reasons = {
        _TAUGHT: predictor.labels_of(sample) != UNLABELLED,
        "the model was trained on them": predictor.was_trained_on(sample),
        "they repeat an earlier row": pd.Index(sample.keys).duplicated(),
    }
    kept, notices = _kept(sample, labels, reasons, "Any answer to them is wrong.")
    if n_blank := np.sum(labels[kept] == UNLABELLED):
        notices.append(f"Rows with no label ({n_blank:,}) count as wrongly answered.")
    is_wrong = np.isin(sample.keys, sample.keys[rows.best != labels])  # in any of its copies
    answered_unseen = ~predictor.seen[rows.best]
    found = guarantee_of(rows.log_odds[kept], is_wrong[kept], answered_unseen[kept], error_rate)
    return replace(found, notices=tuple(notices))


def _kept(
    pile: Pile, labels: Ints, reasons: dict[str, Bools], about_unknown: str
) -> tuple[Bools, list[str]]:
    """(N,) the rows that no reason marks; and notices on the others, and on unknown labels."""
    kept, notices = np.ones(len(pile), dtype=bool), list(pile.notices)
    for why, marked in reasons.items():
        if ids := listed(pile.ids[marked & kept].map(str).tolist(), _MOST_LISTED):
            notices.append(f"Rows left out, since {why} ({np.sum(marked & kept):,}): {ids}.")
        kept &= ~marked
    if not kept.any():
        raise InputError(f"No labelled row is left. {' '.join(notices)} Label other examples.")
    if unknown := Counter(compress(pile.labels or (), kept & (labels == UNKNOWN))).most_common():
        named = listed([f"{clipped(label)!r} ({n:,})" for label, n in unknown], _MOST_LISTED)
        notices.append(f"Labels that the model does not know: {named}. {about_unknown}")
    return kept, notices


def _suspects(predictor: Predictor, pile: Pile, labels: Ints, scored: ScoredRows) -> pd.DataFrame:
    """The wrongly answered rows of listed classes, by how far the answer leads the label."""
    best, logits, classes = scored.best, scored.logits, predictor.classes.to_numpy()
    rows = np.flatnonzero((labels >= 0) & (best != labels))
    rows = rows[np.argsort(logits[rows, labels[rows]] - logits[rows, best[rows]], kind="stable")]
    table = {"label": classes[labels[rows]], "answer": classes[best[rows]]}
    if predictor.is_calibrated:
        table["probability"] = 100 * scored.probabilities[rows, best[rows]]
    if pile.examples is not None:
        table[pile.examples.kind] = np.array([*map(pile.examples.text, rows.tolist())], object)
    return pd.DataFrame(table, index=pile.ids[rows].rename("id"))


def _errors(
    is_accepted: Bools, is_wrong: Bools, answered_unseen: Bools, error_rate: float
) -> pd.DataFrame:
    """The errors among the accepted answers, for all of them and for each group."""
    groups = np.array([is_accepted, is_accepted & ~answered_unseen, is_accepted & answered_unseen])
    accepted, wrong = groups.sum(axis=1), (groups & is_wrong).sum(axis=1)
    low, high = np.where(accepted > 0, _interval(wrong, accepted), np.nan)
    return pd.DataFrame(
        {
            "answers": ["all", "seen", "unseen"],
            "accepted": accepted,
            "wrong": wrong,
            "error": percent(wrong, accepted),
            "error low": low,
            "error high": high,
            "held": wrong <= error_rate * accepted,
        }
    )


def _interval(events: Ints, trials: Ints | int) -> Floats:
    """(2, n): the ends of the Clopper–Pearson intervals of events/trials, in percent."""
    counts = np.broadcast_to(trials, events.shape)
    low = 1 - upper_bound(counts - events, counts, _TAIL)
    return 100 * np.array([low, upper_bound(events, counts, _TAIL)])
