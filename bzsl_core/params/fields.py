"""The hyperparameters, declared once for the sliders, the flags and the estimator."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

from ..support.errors import InputError

_SMALLEST, _LARGEST = 1e-12, 1e12


@dataclass(frozen=True)
class Parameter:
    """How one field of Params is named, explained and bounded.

    `stops` are a slider's positions. Code and flags may go past them, as far as `limits`.
    """

    name: str
    symbol: str
    flag: str
    help: str
    stops: tuple[float, ...] = ()
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] = (_SMALLEST, _LARGEST)
    log: bool = False
    whole: bool = False
    optional: bool = False

    def checked(self, value: Any) -> Any:
        """The value as a plain Python object, or an InputError that says what is allowed."""
        if value is None and self.optional:
            return None
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                allowed = ", ".join(self.choices)
                raise InputError(f"{self.name} is {value!r}. Use one of: {allowed}.")
            return str(value)
        low, high = self.limits
        number = float(value) if isinstance(value, Real) else math.nan
        if not low <= number <= high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            raise InputError(f"{self.name} is {value!r}. Use {kind} from {low:g} to {high:g}.")
        return int(number) if self.whole else number

    def parse(self, text: str) -> Any:
        """Read a value from a flag or a link."""
        try:
            value = text if self.choices else float(text)
        except ValueError:
            value = text
        return self.checked(value)


def _decades(first: int, last: int, steps: tuple[int, ...] = (1, 2, 3, 5)) -> tuple[float, ...]:
    stops = [float(f"{step}e{power}") for power in range(first, last) for step in steps]
    return (*stops, 10.0**last)


def _tenths(first: int, last: int) -> tuple[float, ...]:
    return tuple(tenth / 10 for tenth in range(first, last + 1))


_DECLARED = (
    Parameter(
        "kappa0", "κ0", "--kappa0", "Pull of the global mean on meta-classes",
        _decades(-3, 3), log=True,
    ),
    Parameter(
        "kappa1", "κ1", "--kappa1", "How close classes sit to their meta-class",
        _decades(-3, 3), log=True,
    ),
    Parameter(
        "m_ratio", "m/D", "--m-ratio", "How alike the classes' shapes are",
        _decades(0, 3), limits=(1, 1e9), log=True,
    ),
    Parameter(
        "m", "m", "--m", "The prior's degrees of freedom; overrides m/D",
        optional=True,
    ),
    Parameter(
        "s", "s", "--s", "How much tighter than the data the prior is",
        (0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, *map(float, range(2, 11)), 12.0, 15.0, 20.0), log=True,
    ),
    Parameter(
        "n_neighbors", "K", "--neighbors", "Seen classes in each meta-class",
        tuple(range(1, 11)), limits=(1, 10_000), whole=True,
    ),
    Parameter(
        "alpha", "α", "--alpha", "Lifts classes the model predicts too rarely",
        _tenths(0, 20), limits=(0, 100),
    ),
    Parameter(
        "beta", "β", "--beta", "Lifts the group with more rows",
        _tenths(-20, 20), limits=(-100, 100),
    ),
    Parameter(
        "covariance_type", "Covariance", "--covariance", "Full (UBZSL) or diagonal (CBZSL)",
        choices=("full", "diag"),
    ),
    Parameter(
        "a0", "a0", "--a0", "How alike the diagonal model's variances are",
        _decades(0, 6, (1, 3)), log=True,
    ),
    Parameter(
        "b0", "b0", "--b0", "The diagonal prior's scale; by default a0 × mean variance / s",
        limits=(1e-30, 1e30), optional=True,
    ),
    Parameter(
        "ablation", "Ablation", "--ablation", "No meta-class layer (flat), or the paper's V1 or V2",
        choices=("flat", "v1", "v2"), optional=True,
    ),
    Parameter(
        "prototype_weight", "ρ", "--prototype-weight", "Moves meta-classes toward a prototype",
        _tenths(0, 10), limits=(0, 1),
    ),
    Parameter(
        "prototype_kernel", "Kernel", "--prototype-kernel", "Kernel of the prototype regression",
        choices=("rbf", "linear"),
    ),
    Parameter(
        "prototype_ridge", "Ridge", "--prototype-ridge", "Ridge of the prototype regression",
        _decades(-3, 1, (1, 3)), limits=(1e-8, 1e8), log=True,
    ),
    Parameter(
        "temperature", "T", "--temperature", "Softens scores for the correction; fitted by default",
        limits=(1e-3, 1e6), optional=True,
    ),
    Parameter(
        "ties", "Tie rule", "--ties", "Which unseen class keeps a meta-class that two want",
        choices=("order", "closest"),
    ),
)  # fmt: skip

PARAMETERS = {parameter.name: parameter for parameter in _DECLARED}


@dataclass(frozen=True, kw_only=True)
class Params:
    """One setting of the model and of the prior correction.

    `target_prior` is "observed", "uniform", or one positive weight a class. docs/model.md maps
    every other field to its symbol.
    """

    kappa0: float = 1.0
    kappa1: float = 10.0
    m_ratio: float = 50.0
    m: float | None = None
    s: float = 3.0
    n_neighbors: int = 2
    alpha: float = 0.0
    beta: float = 0.0
    covariance_type: str = "full"
    a0: float = 10_000.0
    b0: float | None = None
    ablation: str | None = None
    prototype_weight: float = 0.0
    prototype_kernel: str = "rbf"
    prototype_ridge: float = 0.1
    temperature: float | None = None
    ties: str = "order"
    target_prior: str | tuple[float, ...] = "observed"

    def __post_init__(self) -> None:
        for name, parameter in PARAMETERS.items():
            object.__setattr__(self, name, parameter.checked(getattr(self, name)))
        object.__setattr__(self, "target_prior", checked_target_prior(self.target_prior))

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return replace(self, **changes)


def checked_target_prior(target: Any) -> str | tuple[float, ...]:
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
