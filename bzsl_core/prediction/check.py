"""A model's answers held against labelled rows: scores, confusions, doubtful labels and errors."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.names import clipped, listed
from ..data.pile import Pile
from ..evaluation.provenance import NOT_ZERO_SHOT
from ..metrics import LEVEL, Intervals, Predictions, Result, by_letter, percent
from ..metrics import unseen_only_accuracy as unseen_only
from ..params import Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .answers import Acceptance, decisions, scored_rows
from .edits import NONE_OF_THESE, UNKNOWN, UNLABELLED, UNLISTED
from .guarantee import Guarantee, guarantee_of, rate_text, upper_bound
from .predictor import Predictor
from .trust import check_error_rate

_TAIL = (100 - LEVEL) / 200
_MOST_LISTED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Check(Record):
    """How a model did on labelled rows. Scores and shares are in percent.

    Attributes
    ----------
    result : Result
        U, S, H and A, over the rows whose labels are classes of the model.
    unseen_only : float
        U when seen classes do not compete.
    confused : DataFrame
        Each pair of a `label` and another `answer`, with its number of `rows`, the commonest first.
    suspects : DataFrame
        The rows whose answer is not their label, by id. Those come first whose label the model
        finds least likely beside its answer, so these labels most look wrong.
    errors : DataFrame or None
        With an error rate: for all, seen and unseen answers, how many were `accepted` and `wrong`,
        the `error` with its 95% interval, and whether the rate `held`.
    acceptance : Acceptance or None
        With an error rate: whether it was `estimated` or `guaranteed`, as its `basis`.
    notices : list of str
        Which rows were left out, and why.
    provenance : str
        How the model came about.
    params : Params
        The setting that it scored at.
    """

    predictions: Predictions
    classes: pd.Index
    unseen_only: float
    confused: pd.DataFrame
    suspects: pd.DataFrame
    errors: pd.DataFrame | None
    acceptance: Acceptance | None
    notices: list[str]
    provenance: str
    params: Params

    @property
    def result(self) -> Result:
        """U, S, H and A."""
        return self.predictions.result

    @property
    def n_rows(self) -> int:
        """The rows behind the scores."""
        return len(self.predictions.folds[0].labels)

    @property
    def marks(self) -> tuple[str, ...]:
        """The short warnings that the provenance spells out. A model file keeps only that text."""
        signs = {
            "Simulated data": "(simulated)",
            "Not strictly zero-shot": NOT_ZERO_SHOT,
            "Transductive": "Transductive:",
        }
        return tuple(mark for mark, sign in signs.items() if sign in self.provenance)

    @property
    def verdict(self) -> str:
        """Whether the error rate held for all, seen and unseen answers; "" without a rate."""
        if self.errors is None or self.acceptance is None:
            return ""
        rate, parts = self.acceptance.error_rate, []
        for row in self.errors[self.errors["accepted"] > 0].to_dict("records"):
            word = "held" if row["held"] else "did not hold"
            chance = "" if row["held"] or row["error low"] > 100 * rate else ", perhaps by chance"
            parts.append(f"{word} for {row['answers']} answers ({row['error']:.1f}%{chance})")
        outcome = "; ".join(parts) or "accepted no answer"
        return f"The {self.acceptance.basis} error rate of {rate_text(rate)} {outcome}."

    def intervals(self) -> Intervals:
        """95% intervals: of U, S and H by the bootstrap, and of A by Clopper and Pearson."""
        fold = self.predictions.folds[0]
        low, high = _interval(np.array([np.sum(fold.labels == fold.predicted)]), self.n_rows)
        return self.predictions.intervals() | {"A": (float(low[0]), float(high[0]))}

    def to_frame(self) -> pd.DataFrame:
        """One row a class: its rows, its answers, precision and recall. NaN where it has none."""
        fold = self.predictions.folds[0]
        rows, answers, right = (
            np.bincount(classes, minlength=len(self.classes))
            for classes in (fold.labels, fold.predicted, fold.labels[fold.labels == fold.predicted])
        )
        return pd.DataFrame(
            {
                "class": self.classes,
                "group": np.where(fold.seen, "seen", "unseen"),
                "rows": rows,
                "answers": answers,
                "precision": percent(right, answers),
                "recall": percent(right, rows),
            }
        )

    def _headline(self) -> str:
        scores = by_letter(self.result).items()
        known = ", ".join(
            f"{letter} {score:.1f}" for letter, score in scores if not np.isnan(score)
        )
        return f"{known} on {self.n_rows:,} rows"


def check_of(predictor: Predictor, pile: Pile, error_rate: float | None = None) -> Check:
    """Hold a model's answers against a labelled pile."""
    pile, labels, notices = _fresh_rows(predictor, pile)
    rows, is_known, seen = scored_rows(predictor, pile.features), labels >= 0, predictor.seen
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
    errors, acceptance = None, None
    if error_rate is not None:
        lengths, acceptance = decisions(predictor, rows, error_rate)
        errors = _errors(lengths == 1, rows.best != labels, ~seen[rows.best], error_rate)
    suspects = _suspects(predictor, pile, labels, rows.logits, rows.probabilities)
    pairs = Counter(zip(suspects["label"], suspects["answer"], strict=True)).most_common()
    return Check(
        predictions=Predictions.of(labels[is_known], rows.best[is_known], seen),
        classes=predictor.classes,
        unseen_only=unseen_only(rows.logits[is_known], labels[is_known], seen),
        confused=pd.DataFrame([(*p, n) for p, n in pairs], columns=["label", "answer", "rows"]),
        suspects=suspects,
        errors=errors,
        acceptance=acceptance,
        notices=notices,
        provenance=predictor.provenance,
        params=predictor.setting,
    )


def guarantee_from(predictor: Predictor, sample: Pile, error_rate: float) -> Guarantee:
    """What a labelled random sample guarantees. Any answer to an unlisted row is wrong."""
    check_error_rate(error_rate)
    sample, labels, notices = _fresh_rows(predictor, sample)
    rows = scored_rows(predictor, sample.features)
    is_wrong, answered_unseen = rows.best != labels, ~predictor.seen[rows.best]
    found = guarantee_of(rows.log_odds, is_wrong, answered_unseen, error_rate)
    return replace(found, notices=tuple(notices))


def _fresh_rows(predictor: Predictor, pile: Pile) -> tuple[Pile, Ints, list[str]]:
    """The labelled rows that the model has not learned from, their (N,) classes, and notices."""
    assert pile.labels is not None
    labels, notices = predictor.positions_of(pile.labels), list(pile.notices)
    is_taught = predictor.labels_of(pile.features) != UNLABELLED
    is_blank = (labels == UNLABELLED) & ~is_taught
    reasons = {"the model was corrected with them": is_taught, "they have no label": is_blank}
    for why, left_out in reasons.items():
        if left_out.any():
            ids = listed(pile.ids[left_out].map(str).tolist(), _MOST_LISTED)
            notices.append(f"Rows left out, since {why} ({left_out.sum():,}): {ids}.")
    kept = np.flatnonzero(~is_taught & ~is_blank)
    if not len(kept):
        raise InputError(f"No labelled row is left. {' '.join(notices)} Label other examples.")
    if unknown := Counter(pile.labels[row] for row in kept if labels[row] == UNKNOWN):
        named = [f"{clipped(label)!r} ({count:,})" for label, count in unknown.most_common()]
        notices.append(
            "Labels that the model does not know, with their rows: "
            f"{listed(named, _MOST_LISTED)}. They are not in U, S, H and A, and at an error rate "
            "any answer to them is wrong."
        )
    return pile.take(kept), labels[kept], notices


def _suspects(
    predictor: Predictor, pile: Pile, labels: Ints, logits: Floats, probabilities: Floats
) -> pd.DataFrame:
    """The wrongly answered rows of listed classes, by how far the answer leads the label."""
    best = logits.argmax(axis=1)
    rows = np.flatnonzero((labels >= 0) & (best != labels))
    rows = rows[np.argsort(logits[rows, labels[rows]] - logits[rows, best[rows]], kind="stable")]
    classes = predictor.classes.to_numpy()
    table = {
        "label": classes[labels[rows]],
        "answer": classes[best[rows]],
        "probability": 100 * probabilities[rows, best[rows]],
    }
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
