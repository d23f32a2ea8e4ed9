"""The models that a comparison can hold, and the short names by which they are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..data.names import suggestion
from ..families.family import Family
from ..families.registry import FAMILIES
from ..params import DEFAULTS, Params
from ..support.errors import InputError
from ..support.types import Components
from .plan import ADDITIONS, Plan

EXTENDED, TRANSDUCTIVE = "extended", "transductive"
# Scripts read these rows by position, so every other model comes after them.
_BEFORE_SIDE_INFORMATION = ("full", "diag", "prototypes", "flat", "v1", "v2")
_AFTER_SIDE_INFORMATION = ("eszsl", "eszsl-stacking")


@dataclass(frozen=True)
class Candidate:
    """A model that a comparison can hold: the search that tunes it, and its side information."""

    name: str  # short, to choose it by
    label: str  # for a table
    plan: Plan | None  # None for logistic regression, which has a search of its own
    attributes: str | None = None  # by default, the data set's own
    by_default: bool = True  # whether it runs when no model is named

    @property
    def is_ablation(self) -> bool:
        """Whether it is the extended search with one addition left out."""
        return bool(self.plan and self.plan.without)


def candidates_for(
    data: Dataset, n_components: Components = "auto", ties: str = "order"
) -> list[Candidate]:
    """Every model that suits the data, in the order of the table."""
    paper = Plan(Params(ties=ties), n_components)
    extended = replace(paper, extended=True)
    found = [Candidate("prototypes", "UBZSL + prototypes (ours)", replace(paper, prototypes=True))]
    for family in FAMILIES.values():
        if data.shares_space or not family.needs_shared_space:
            found += _of_family(family, n_components, ties)
    variants = [
        Candidate(f"with-{name}", f"UBZSL with {name}", paper, name)
        for name in data.other_attributes
    ]
    found += [*variants, Candidate(EXTENDED, "Extended (ours)", extended)]
    for addition, words in ADDITIONS.items():
        if data.shares_space or addition != "shared_weight":
            name, plan = f"no-{addition.replace('_', '-')}", replace(extended, without=(addition,))
            found.append(Candidate(name, f"Extended without {words}", plan, by_default=False))
    adapting = replace(extended, transductive=True)
    label = "Extended, transductive (ours)"
    found.append(Candidate(TRANSDUCTIVE, label, adapting, by_default=False))
    found.append(Candidate("logistic", "Logistic regression, seen classes", None, by_default=False))

    first = [*_BEFORE_SIDE_INFORMATION, *(each.name for each in variants), *_AFTER_SIDE_INFORMATION]
    places = {name: place for place, name in enumerate(first)}
    return sorted(found, key=lambda candidate: places.get(candidate.name, len(places)))


def _of_family(family: Family, n_components: Components, ties: str) -> list[Candidate]:
    """A family's plain search and, for a baseline that takes a bias, its calibrated stacking.

    Its name is what `--covariance` and `--ablation` take to choose it.
    """
    base = Params(covariance_type=family.covariance_type, ablation=family.ablation, ties=ties)
    # A PCA dimension is only for the families that would use PCA by default.
    plan = Plan(base, n_components if family.form.whitens else "auto")
    if family.ablation and family.covariance_type != DEFAULTS.covariance_type:
        name = f"{family.covariance_type}-{family.ablation}"
        return [Candidate(name, family.label, plan, by_default=False)]
    name = family.ablation or family.covariance_type
    found = [Candidate(name, family.label, plan)]
    if family.is_baseline and "unseen_bias" in family.parameters:
        label = f"{family.label} + calibrated stacking"
        found.append(Candidate(f"{name}-stacking", label, replace(plan, stacking=True)))
    return found


def chosen(
    offered: Sequence[Candidate],
    models: str | Sequence[str] | None = None,
    ablation: bool = False,
    transductive: bool = False,
) -> list[Candidate]:
    """The models that are named, or else the usual ones, and those that the switches add."""
    if models is None:
        names = {candidate.name for candidate in offered if candidate.by_default}
    else:
        entries = [models] if isinstance(models, str) else models
        names = {name for entry in entries for name in _names_in(entry, offered)}
    if ablation:
        names |= {EXTENDED, *(candidate.name for candidate in offered if candidate.is_ablation)}
    if transductive:
        names.add(TRANSDUCTIVE)
    return [candidate for candidate in offered if candidate.name in names]


def _names_in(entry: str, offered: Sequence[Candidate]) -> list[str]:
    """The short names that an entry stands for: a name or a label, or several between commas."""
    known = {candidate.label.casefold(): candidate.name for candidate in offered}
    known |= {candidate.name.casefold(): candidate.name for candidate in offered}
    words = [entry] if str(entry).casefold() in known else str(entry).split(",")
    names = []
    for word in map(str.strip, words):
        if word.casefold() not in known:
            short = [candidate.name for candidate in offered]
            raise InputError(
                f"There is no model {word!r} for this data.{suggestion(word, short)} "
                f"The models are: {', '.join(short)}."
            )
        names.append(known[word.casefold()])
    return names
