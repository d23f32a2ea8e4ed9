"""`Params`: every setting, with its default, its symbol, its flag and its slider."""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

from ..support.errors import InputError
from .parameter import Parameter, decades, fractions

#: The steps of adaptation that "transductive" stands for.
ADAPT_STEPS = 10


def _setting(default: Any, symbol: str, flag: str, help: str, **bounds: Any) -> Any:
    """A field of Params. The arguments after `default` are those of its Parameter."""
    described = {"symbol": symbol, "flag": flag, "help": help, "optional": default is None}
    return field(default=default, metadata=described | bounds)


@dataclass(frozen=True, kw_only=True)
class Params:
    """One setting of the model and of the prior correction. The defaults are the paper's model.

    `target_prior` is "observed", "uniform", or one positive weight a class. docs/model.md maps
    every other field to its symbol.
    """

    # fmt: off
    kappa0: float = _setting(
        1.0, "κ0", "--kappa0", "Pull of the global mean on meta-classes",
        stops=decades(-3, 3), log=True,
    )
    kappa1: float = _setting(
        10.0, "κ1", "--kappa1", "How close classes sit to their meta-class",
        stops=decades(-3, 3), log=True,
    )
    m_ratio: float = _setting(
        50.0, "m/D", "--m-ratio", "How alike the classes' shapes are",
        stops=decades(0, 3), limits=(1, 1e9), log=True,
    )
    m: float | None = _setting(None, "m", "--m", "The prior's degrees of freedom; overrides m/D")
    s: float = _setting(
        3.0, "s", "--s", "How much tighter than the data the prior is",
        stops=(0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, *fractions(2, 10, 1), 12.0, 15.0, 20.0), log=True,
    )
    n_neighbors: int = _setting(
        2, "K", "--neighbors", "Seen classes in each meta-class",
        stops=tuple(range(1, 11)), limits=(1, 10_000), whole=True,
    )
    alpha: float = _setting(
        0.0, "α", "--alpha", "Lifts classes the model predicts too rarely",
        stops=fractions(0, 20), limits=(0, 100), opt_in=True,
    )
    beta: float = _setting(
        0.0, "β", "--beta", "Lifts the group with more rows",
        stops=fractions(-20, 20), limits=(-100, 100), opt_in=True,
    )
    covariance_type: str = _setting(
        "full", "Covariance", "--covariance",
        "The model family: full (UBZSL), diagonal (CBZSL), tied, or a baseline",
        choices=("full", "diag", "tied", "eszsl", "nearest"),
    )
    a0: float = _setting(
        10_000.0, "a0", "--a0", "How alike the diagonal model's variances are",
        stops=decades(0, 6, (1, 3)), log=True,
    )
    b0: float | None = _setting(
        None, "b0", "--b0", "The diagonal prior's scale; by default a0 × mean variance / s",
        limits=(1e-30, 1e30), opt_in=True,
    )
    ablation: str | None = _setting(
        None, "Ablation", "--ablation", "No meta-class layer (flat), or the paper's V1 or V2",
        choices=("flat", "v1", "v2"),
    )
    prototype_weight: float = _setting(
        0.0, "ρ", "--prototype-weight", "Moves meta-classes toward a prototype",
        stops=fractions(0, 10), limits=(0, 1), opt_in=True,
    )
    prototype_kernel: str = _setting(
        "rbf", "Kernel", "--prototype-kernel", "Kernel of the prototype regression",
        choices=("rbf", "linear"), needs="prototype_weight",
    )
    prototype_ridge: float = _setting(
        0.1, "Ridge", "--prototype-ridge", "Ridge of the prototype regression",
        stops=decades(-3, 1, (1, 3)), limits=(1e-8, 1e8), log=True, needs="prototype_weight",
    )
    temperature: float | None = _setting(
        None, "T", "--temperature", "Softens scores for the correction; fitted by default",
        limits=(1e-3, 1e6),
    )
    ties: str = _setting(
        "order", "Tie rule", "--ties", "Which unseen class keeps a meta-class that two want",
        choices=("order", "closest"), opt_in=True,
    )
    target_prior: str | tuple[float, ...] = "observed"
    shrinkage: float = _setting(
        0.4, "η", "--shrinkage", "Rounds the tied covariance toward a sphere",
        stops=fractions(0, 10), limits=(0, 1),
    )
    unseen_bias: float = _setting(
        0.0, "γ", "--unseen-bias", "Gives unseen classes a head start",
        stops=fractions(0, 20, 20), limits=(-1e100, 1e100), opt_in=True,
    )
    feature_transform: str | None = _setting(
        None, "Transform", "--feature-transform",
        "Rows to unit length (l2), or a signed square root first (sqrt)",
        choices=("l2", "sqrt"), opt_in=True,
    )
    shared_weight: float = _setting(
        0.0, "g", "--shared-weight", "Trusts a class's own vector as a guess at its mean",
        stops=fractions(0, 8, 8), limits=(0, 10), needs="prototype_weight", opt_in=True,
    )
    adapt_steps: int = _setting(
        0, "Steps", "--adapt-steps", "Rounds of learning from unlabelled rows",
        stops=tuple(range(ADAPT_STEPS + 1)), limits=(0, 1000), whole=True, opt_in=True,
    )
    adapt_kappa: float = _setting(
        15.0, "κu", "--adapt-kappa", "Unlabelled rows that a class's prior is worth",
        stops=(1.0, 3.0, 7.0, 15.0, 30.0, 100.0), log=True, needs="adapt_steps",
    )
    adapt_softness: float = _setting(
        0.02, "τ", "--adapt-softness", "How widely an unlabelled row is shared out",
        stops=(0.005, 0.01, 0.02, 0.04, 0.06, 0.1), log=True, needs="adapt_steps",
    )
    feature_ridge: float = _setting(
        1000.0, "Feature ridge", "--feature-ridge", "ESZSL's penalty on the features' side",
        stops=decades(-3, 5, (1,)), log=True,
    )
    attribute_ridge: float = _setting(
        1.0, "Attribute ridge", "--attribute-ridge", "ESZSL's penalty on the attributes' side",
        stops=decades(-3, 5, (1,)), log=True,
    )
    # fmt: on

    def __post_init__(self) -> None:
        """Check every field, and store it as a plain Python value."""
        vars(self).update(_checked(vars(self)))

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. Only those are checked, since a curve makes many."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"Params has no field {min(unknown)!r}.")
        changed = object.__new__(type(self))
        vars(changed).update(vars(self) | _checked(changes))
        return changed


PARAMETERS = {
    each.name: Parameter(each.name, **each.metadata) for each in fields(Params) if each.metadata
}


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    """Some fields' values as plain Python objects, or an InputError."""
    return {
        name: PARAMETERS[name].checked(value) if name in PARAMETERS else checked_target_prior(value)
        for name, value in values.items()
    }


def allow_choice(name: str, value: str) -> None:
    """Let a setting that is a word take one more value."""
    choices = dict.fromkeys([*PARAMETERS[name].choices, value])
    PARAMETERS[name] = replace(PARAMETERS[name], choices=tuple(choices))


def checked_target_prior(target: Any) -> str | tuple[float, ...]:
    """The target prior as a word or a tuple of weights, or an InputError."""
    if isinstance(target, str):
        if target in ("observed", "uniform"):
            return target
    else:
        weights = tuple(target) if hasattr(target, "__iter__") else ()
        if weights and all(isinstance(w, Real) and 0 < float(w) < math.inf for w in weights):
            return tuple(map(float, weights))
    raise InputError("target_prior must be 'observed', 'uniform', or one positive weight a class.")


def is_corrected(params: Params) -> bool:
    """Whether the prior correction is on, which takes labels of unseen classes."""
    return bool(params.alpha or params.beta)


def max_neighbors(n_seen: int) -> int:
    """The last stop of the K slider."""
    return min(int(PARAMETERS["n_neighbors"].stops[-1]), n_seen - 1)


DEFAULTS = Params()


def changed_fields(params: Params) -> dict[str, Any]:
    """The fields that are not at their defaults."""
    return {name: value for name, value in vars(params).items() if value != vars(DEFAULTS)[name]}


def parse_target_prior(text: str) -> str | tuple[float, ...]:
    """Read "observed", "uniform", or weights between commas, from a flag or a link."""
    try:
        target: Any = [float(weight) for weight in text.split(",")]
    except ValueError:
        target = text
    return checked_target_prior(target)


def as_text(value: Any) -> str:
    """A field's value as `Parameter.parse` and `parse_target_prior` read it back, exactly."""
    if isinstance(value, tuple):
        return ",".join(map(as_text, value))
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def moved(params: Params, name: str, value: Any) -> Params:
    """`params` after one slider's move. m/D takes over from an explicit m."""
    if name == "m_ratio":
        return params.replace(m_ratio=value, m=None)
    return params.replace(**{name: value})
