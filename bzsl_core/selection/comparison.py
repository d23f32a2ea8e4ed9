"""Every model side by side, each tuned on validation and then scored once on the test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..calibration.study import LabelledScores
from ..data.dataset import Dataset, with_attributes
from ..evaluation.caches import Caches
from ..evaluation.evaluator import Evaluator
from ..families.family import Family
from ..families.registry import FAMILIES, describe
from ..metrics.scores import Result
from ..params.fields import Params
from ..support.types import Components, Floats, Progress, no_progress
from .plan import Plan
from .store import SearchStore


@dataclass(frozen=True)
class Row:
    """One tuned model's scores."""

    label: str
    validation_h: float
    result: Result
    unseen_only: float
    settings: str
    params: Params | None = None  # None where the row is not a position of the sliders


@dataclass(frozen=True)
class Contender:
    """A model to compare: a search, and the side information to run it with."""

    label: str
    plan: Plan
    attributes: str | None = None  # by default, the data set's own


def contenders(data: Dataset, n_components: Components, ties: str) -> list[Contender]:
    """Every family that suits the data, our searches, and every other side information."""

    def plan_of(family: Family) -> Plan:
        """A PCA dimension is only for the families that would use PCA by default."""
        base = Params(covariance_type=family.covariance_type, ablation=family.ablation, ties=ties)
        return Plan(base, n_components if family.form.whitens else "auto")

    paper = Plan(Params(ties=ties), n_components)
    families = [f for f in FAMILIES.values() if data.shares_space or not f.needs_shared_space]
    ablations = [f for f in families if f.ablation and f.covariance_type == "full"]
    found = [Contender(f.label, plan_of(f)) for f in families if not (f.ablation or f.is_baseline)]
    found.append(Contender("UBZSL + prototypes (ours)", replace(paper, prototypes=True)))
    found.append(Contender("Extended (ours)", replace(paper, extended=True)))
    found += [Contender(family.label, plan_of(family)) for family in ablations]
    found += [Contender(f"UBZSL with {name}", paper, name) for name in data.other_attributes]
    for family in (family for family in families if family.is_baseline):
        found.append(Contender(family.label, plan_of(family)))
        if "unseen_bias" in family.parameters:
            stacked = replace(plan_of(family), stacking=True)
            found.append(Contender(f"{family.label} + calibrated stacking", stacked))
    return found


def compare_models(
    data: Dataset,
    n_components: Components = "auto",
    ties: str = "order",
    caches: Caches | None = None,
    progress: Progress = no_progress,
) -> Iterator[Row]:
    """Rows come one at a time, so that a comparison that is stopped keeps those it has."""
    caches, entries = caches or Caches(), contenders(data, n_components, ties)
    for done, entry in enumerate(entries):

        def overall(share: float, done: int = done) -> None:
            """One contender's progress, as a share of all the work."""
            progress((done + share) / len(entries))

        variant = with_attributes(data, entry.attributes) if entry.attributes else data
        best = SearchStore().tuned(variant, entry.plan, caches, overall).best
        evaluator = Evaluator(variant, best.n_components, caches)
        yield Row(
            entry.label,
            best.result.harmonic,
            evaluator.evaluate(best.params),
            evaluator.unseen_only(best.params),
            describe(best.params),
            None if entry.attributes else best.params,
        )
        overall(1)


def scored_test_rows(data: Dataset, scores: Floats) -> LabelledScores:
    """Scores of a data set's test rows, with their labels."""
    return LabelledScores(scores, data.test_labels, data.seen, data.class_names)
