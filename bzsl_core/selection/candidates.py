"""The models that a comparison can hold, and the short names by which they are chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..data.names import suggestion
from ..families.family import Family
from ..families.registry import FAMILIES, family_of
from ..params import DEFAULTS, Params
from ..support.errors import InputError
from ..support.types import Components
from .plan import ADDITIONS, Plan

EXTENDED, TRANSDUCTIVE, LOGISTIC = "extended", "transductive", "logistic"


@dataclass(frozen=True)
class Candidate:
    """A model that a comparison can hold: the search that tunes it, and its side information."""

    name: str  # short, to choose it by
    label: str  # for a table
    plan: Plan | None = None  # for a model family
    attributes: str | None = None  # by default, the data set's own
    by_default: bool = True  # whether it runs when no model is named
    method: str = ""  # without a plan, the name of its estimator: the caller's, or a baseline
    stacking: bool = False  # whether that estimator's scores get calibrated stacking
    is_own: bool = False  # whether it is the caller's, and so always runs

    @property
    def is_ablation(self) -> bool:
        """Whether it is the extended search with one addition left out."""
        return bool(self.plan and self.plan.without)


def candidates_for(
    data: Dataset,
    n_components: Components = "auto",
    ties: str = DEFAULTS.ties,
    methods: Iterable[str] = (),
) -> list[Candidate]:
    """Every model that suits the data, and then the caller's methods, in the order of the table."""
    paper, label = Plan(Params(ties=ties), n_components), family_of(DEFAULTS).label
    extended, found = replace(paper, extended=True), []
    for family in FAMILIES.values():
        if data.shares_space or not family.needs_shared_space:
            found += _of_family(family, n_components, ties)
    for name in data.other_attributes:
        found.append(Candidate(f"with-{name}", f"{label} with {name}", paper, name))
    with_prototypes = replace(paper, prototypes=True)
    found.append(Candidate("prototypes", f"{label} + prototypes (ours)", with_prototypes))
    found.append(Candidate(EXTENDED, "Extended (ours)", extended))
    for addition, words in ADDITIONS.items():
        if data.shares_space or addition != "shared_weight":
            name, plan = f"no-{addition.replace('_', '-')}", replace(extended, without=(addition,))
            found.append(Candidate(name, f"Extended without {words}", plan, by_default=False))
    adapting = replace(extended, transductive=True)
    found.append(
        Candidate(TRANSDUCTIVE, "Extended, transductive (ours)", adapting, by_default=False)
    )

    own = [each for name in methods for each in _of_method(name, name, is_own=True)]
    own_names = {each.name for each in own}
    if taken := own_names.intersection(each.name for each in found):
        raise InputError(f"bzsl has a model named {min(taken)!r}. Give the method another name.")
    baselines = _of_method("dap", "Direct attribute prediction", is_own=False)
    baselines += _of_method(LOGISTIC, "Logistic regression, seen classes", is_own=False)[:1]
    return [*found, *(each for each in baselines if each.name not in own_names), *own]


def _of_method(name: str, label: str, is_own: bool) -> list[Candidate]:
    """A method as it is, and with calibrated stacking."""
    plain = Candidate(name, label, by_default=is_own, method=name, is_own=is_own)
    label = f"{label} + calibrated stacking"
    return [plain, replace(plain, name=f"{name}-stacking", label=label, stacking=True)]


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
        names = {name for entry in entries for name in named(offered, entry)}
    names |= {candidate.name for candidate in offered if candidate.is_own}
    if ablation:
        names |= {EXTENDED, *(candidate.name for candidate in offered if candidate.is_ablation)}
    if transductive:
        names.add(TRANSDUCTIVE)
    return [candidate for candidate in offered if candidate.name in names]


def named(offered: Sequence[Candidate], entry: str) -> list[str]:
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
