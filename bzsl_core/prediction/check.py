"""A model's answers held against labelled rows: scores, confusions, doubtful labels and errors."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ..data.names import clipped, listed
from ..data.pile import Pile
from ..evaluation.provenance import NOT_ZERO_SHOT, PRETRAINED
from ..metrics import LEVEL, Intervals, Predictions, Result, by_letter, percent
from ..metrics import unseen_only_accuracy as unseen_only
from ..params import Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Bools, Floats, Ints
from .answers import ScoredRows, accepted, guarantee_at, scored_rows
from .edits import NONE_OF_THESE, UNKNOWN, UNLABELLED, UNLISTED
from .guarantee import Guarantee, check_error_rate, guarantee_of, rate_text, upper_bound
from .predictor import Predictor, sorted_order

_TAIL = (100 - LEVEL) / 200
_MOST_LISTED = 6
_TAUGHT = "the model was corrected with them"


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
    error_rate: float | None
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
            PRETRAINED: "Encoded by",
        }
        return tuple(mark for mark, sign in signs.items() if sign in self.provenance)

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
            np.bincount(classes, minlength=len(self.classes))
            for classes in (fold.labels, fold.predicted, fold.labels[fold.labels == fold.predicted])
        )
        table = pd.DataFrame(
            {
                "class": self.classes,
                "group": np.where(fold.seen, "seen", "unseen"),
                "rows": rows,
                "answers": answers,
                "precision": percent(right, answers),
                "recall": percent(right, rows),
            }
        )
        return table.take(sorted_order(self.classes)).reset_index(drop=True)

    def _headline(self) -> str:
        scores = by_letter(self.result).items()
        known = ", ".join(
            f"{letter} {score:.1f}" for letter, score in scores if not np.isnan(score)
        )
        return f"{known} on {self.n_rows:,} rows"


def check_of(predictor: Predictor, pile: Pile, error_rate: float | None = None) -> Check:
    """Hold a model's answers against a labelled pile."""
    guarantee, labels = guarantee_at(predictor, error_rate), _labels(predictor, pile)
    reasons = {_TAUGHT: predictor.labels_of(pile) != UNLABELLED}
    pile, notices = _without(pile, reasons | {"they have no label": labels == UNLABELLED})
    labels, rows, seen = _labels(predictor, pile), scored_rows(predictor, pile), predictor.seen
    is_known = labels >= 0
    notices += _unknown(pile, labels, "They are not in U, S, H and A.")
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
        classes=predictor.classes,
        unseen_only=unseen_only(rows.logits[is_known], labels[is_known], seen),
        confused=pd.DataFrame([(*p, n) for p, n in pairs], columns=["label", "answer", "rows"]),
        suspects=suspects,
        errors=errors,
        error_rate=error_rate,
        notices=notices,
        provenance=predictor.provenance,
        params=predictor.setting,
    )


def fresh_order(predictor: Predictor, pile: Pile, seed: int) -> Ints:
    """The positions of the different examples that the model has not learned from, shuffled."""
    is_fresh = (predictor.labels_of(pile) == UNLABELLED) & ~predictor.was_trained_on(pile)
    order = pile.shuffled(seed)
    return order[is_fresh[order]]


def guarantee_from(predictor: Predictor, sample: Pile, error_rate: float) -> Guarantee:
    """What a labelled random sample guarantees. An answer is right only if its label says so."""
    check_error_rate(error_rate)
    best = predictor.best(predictor.logits(predictor.scores(sample.features)))
    wrong_keys = sample.keys[best != _labels(predictor, sample)]  # One wrong copy is enough.
    reasons = {
        _TAUGHT: predictor.labels_of(sample) != UNLABELLED,
        "the model was trained on them": predictor.was_trained_on(sample),
        "they repeat an earlier row": pd.Index(sample.keys).duplicated(),
    }
    sample, notices = _without(sample, reasons)
    labels, rows = _labels(predictor, sample), scored_rows(predictor, sample)
    notices += _unknown(sample, labels, "Any answer to them is wrong.")
    if n_blank := np.sum(labels == UNLABELLED):
        notices.append(f"Rows with no label ({n_blank:,}) count as wrongly answered.")
    is_wrong, answered_unseen = np.isin(sample.keys, wrong_keys), ~predictor.seen[rows.best]
    found = guarantee_of(rows.log_odds, is_wrong, answered_unseen, error_rate)
    return replace(found, notices=tuple(notices))


def _labels(predictor: Predictor, pile: Pile) -> Ints:
    """(N,): a labelled pile's classes."""
    return predictor.positions_of(pile.labels or ())


def _without(pile: Pile, reasons: dict[str, Bools]) -> tuple[Pile, list[str]]:
    """The pile less the rows that each reason marks, and its notices with one for each reason."""
    kept, notices = np.ones(len(pile), dtype=bool), list(pile.notices)
    for why, marked in reasons.items():
        if ids := pile.ids[marked & kept].map(str).tolist():
            notices.append(
                f"Rows left out, since {why} ({len(ids):,}): {listed(ids, _MOST_LISTED)}."
            )
        kept &= ~marked
    if not kept.any():
        raise InputError(f"No labelled row is left. {' '.join(notices)} Label other examples.")
    return pile.take(np.flatnonzero(kept)), notices


def _unknown(pile: Pile, labels: Ints, consequence: str) -> list[str]:
    """A notice that names the labels that are no class, if there are any."""
    unknown = Counter(compress(pile.labels or (), labels == UNKNOWN)).most_common()
    named = listed([f"{clipped(label)!r} ({count:,})" for label, count in unknown], _MOST_LISTED)
    return [f"Labels that the model does not know: {named}. {consequence}"] if unknown else []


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
