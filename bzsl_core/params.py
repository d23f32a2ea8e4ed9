"""The model's settings, each declared once.

A field of `Params` is a setting's whole declaration. Its control in the sidebar, its flag, its key
in a link and its place in exported code are all made from it.
"""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Literal, NamedTuple, Self

from .support.errors import InputError

#: The steps of adaptation that "transductive" stands for.
ADAPT_STEPS = 10


class Group(NamedTuple):
    """Settings whose controls stand together in the sidebar."""

    fold: str  # the title of the expander that holds them, or "" if they are always in sight
    note: str = ""  # shown above them


GROUPS = {
    "main": Group(""),
    "model": Group("Model"),
    "details": Group("Model"),
    "prototypes": Group("Our extensions", "None is in the paper. Prototypes act through ρ."),
    "extensions": Group("Our extensions"),
}


@dataclass(frozen=True)
class Parameter:
    """The declaration of one setting: how it is named, bounded and shown."""

    name: str  # the field of Params, which is also the key in a link
    default: Any
    symbol: str  # what pages and tables call it, such as "K"
    flag: str
    help: str

    # The values that it takes.
    stops: tuple[float, ...] = ()  # a slider's positions
    limits: tuple[float, float] = (1e-12, 1e12)  # code and flags may go past the stops, to these
    whole: bool = False  # whether it is a whole number
    choices: tuple[str, ...] = ()  # the values of a setting that is a word

    # When it has an effect.
    needs: str = ""  # another setting, which must not be 0
    needs_shared_space: bool = False  # whether class vectors must come from the rows' encoder

    # How it is shown.
    group: str = ""  # a key of GROUPS; without one, the sidebar makes no control for it
    main_with: str = ""  # it joins the main group in a model that reads this other setting
    title: str = ""  # its control's label, where that is not the usual one
    wording: tuple[str, ...] = ()  # each of `choices` in plain words
    unset: str = "None"  # what None stands for, where that is the default
    switch: tuple[str, str] | None = None  # label and help of a switch: 0, or the last stop
    log: bool = False  # whether its axis is logarithmic
    opt_in: bool = False  # whether captions leave it out while it is at its default
    always_written: bool = False  # whether links and exported code give it even at its default

    @property
    def control(self) -> Literal["slider", "choice", "number"]:
        """The kind of control that sets it."""
        return "slider" if self.stops else "choice" if self.choices else "number"

    @property
    def label(self) -> str:
        """Its control's label. Text between ** is bold."""
        return self.title or (f"**{self.symbol}** {self.help}" if self.stops else self.symbol)

    @property
    def options(self) -> dict[str, str]:
        """Each choice in plain words. The key "" stands for None, where that is allowed."""
        none = {"": self.unset} if self.default is None else {}
        return none | dict(zip(self.choices, self.wording or self.choices, strict=True))

    def checked(self, value: Any, called: str) -> Any:
        """The value as a plain Python object, or an InputError that names the setting `called`."""
        if value is None and self.default is None:
            return None
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise InputError(f"{called} is {value!r}. Use one of: {', '.join(self.choices)}.")
            return str(value)
        low, high = self.limits
        number = float(value) if isinstance(value, float | int | Real) else math.nan
        if not low <= number <= high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            given = repr(value) if math.isnan(number) else as_text(number)
            raise InputError(f"{called} is {given}. Use {kind} from {low:g} to {high:g}.")
        return int(number) if self.whole else number

    def parse(self, text: str, called: str = "") -> Any:
        """Read a value from a flag or a link. An error names it `called`, or by its symbol."""
        try:
            value = self._from_text(text)
        except ValueError:
            value = text
        return self.checked(value, called or self.symbol)

    def _from_text(self, text: str) -> Any:
        """The value that a text stands for, not yet checked."""
        return text if self.choices else float(text)


class TargetPrior(Parameter):
    """The kind of setting that is a word, or one weight a class."""

    def checked(self, value: Any, called: str) -> str | tuple[float, ...]:
        """The word or a tuple of weights, or an InputError that names the setting `called`."""
        if isinstance(value, str):
            if value in ("observed", "uniform"):
                return value
        else:
            weights = tuple(value) if hasattr(value, "__iter__") else ()
            if weights and all(isinstance(w, Real) and 0 < float(w) < math.inf for w in weights):
                return tuple(map(float, weights))
        raise InputError(f"{called} must be 'observed', 'uniform', or one positive weight a class.")

    def _from_text(self, text: str) -> list[float]:
        """The weights between commas."""
        return [float(weight) for weight in text.split(",")]


def decades(first: int, last: int, steps: tuple[int, ...] = (1, 2, 3, 5)) -> tuple[float, ...]:
    """Stops from 10^first to 10^last, at these multiples of each power of ten."""
    stops = [float(f"{step}e{power}") for power in range(first, last) for step in steps]
    return (*stops, 10.0**last)


def fractions(first: int, last: int, denominator: int = 10) -> tuple[float, ...]:
    """Evenly spaced stops, from first/denominator to last/denominator."""
    return tuple(numerator / denominator for numerator in range(first, last + 1))


def _setting(
    default: Any, symbol: str, flag: str, help: str, kind: type[Parameter] = Parameter, **more: Any
) -> Any:
    """A field of Params, which carries its Parameter. `PARAMETERS` fills in the name."""
    parameter = kind("", default, symbol, flag, help, **more)
    return field(default=default, metadata={"parameter": parameter})


@dataclass(frozen=True, kw_only=True)
class Params:
    """A value for every setting of the model and of the prior correction.

    It is frozen and keyword-only, and the defaults are the paper's model. docs/model.md has the
    equations behind the symbols.

    Parameters
    ----------
    kappa0, kappa1 : float, default 1 and 10
        κ0, the pull of the global mean on meta-classes, and κ1, how close classes sit to their
        meta-class.
    m_ratio : float, default 50
        m/D, the prior's degrees of freedom for each dimension: how alike the classes' shapes are.
    m : float, optional
        The degrees of freedom themselves, which override `m_ratio`.
    s : float, default 3
        How much tighter than the data the prior's covariance is.
    n_neighbors : int, default 2
        K, the number of seen classes in each meta-class.
    ties : {"closest", "order"}, default "closest"
        Which unseen class keeps a meta-class that two want: the closer one, with names deciding
        what is equal; or the one listed first, as in the authors' code.
    covariance_type : {"full", "diag", "tied", "eszsl", "nearest"}, default "full"
        The model family.
    ablation : {"flat", "v1", "v2"}, optional
        No meta-class layer, or the paper's V1 or V2.
    a0, b0 : float, default 10,000 and None
        The diagonal family's prior. Without `b0` it is a0 × mean variance / s.
    alpha, beta : float, default 0
        The prior correction's strengths. α lifts classes that are predicted too rarely, and β the
        group with more rows. With either, a result is not strictly zero-shot.
    temperature : float, optional
        T, which softens scores for the correction. By default it is fitted.
    target_prior : {"observed", "uniform"} or sequence of float, default "observed"
        The class prior that the correction aims at, or one positive weight a class.
    prototype_weight : float, default 0
        ρ, from 0 to 1: how far meta-classes move toward means predicted from the attributes.
    prototype_kernel, prototype_ridge : {"rbf", "linear"} and float, default "rbf" and 0.1
        The kernel ridge regression that predicts those means.
    shared_weight : float, default 0
        g, the trust in a class's own vector as its mean, where one encoder made rows and vectors.
    shrinkage : float, default 0.4
        η, from 0 to 1, which rounds the tied family's covariance toward a sphere.
    unseen_bias : float, default 0
        γ, a head start for unseen classes that uses none of their labels.
    feature_transform : {"l2", "sqrt"}, optional
        Rows to unit length, or a signed square root and then unit length.
    adapt_steps : int, default 0
        Rounds of learning from unlabelled rows. With any, a result is transductive.
    adapt_kappa, adapt_softness : float, default 15 and 0.02
        κu, the unlabelled rows that a class's prior is worth, and τ, how widely a row is shared.
    feature_ridge, attribute_ridge : float, default 1000 and 1
        The two penalties of the ESZSL baseline.

    Raises
    ------
    InputError
        If a value is outside its limits.

    Examples
    --------
    >>> from bzsl_core import Params
    >>> params = Params(n_neighbors=3, s=5)
    >>> params.n_neighbors, params.s, params.kappa1
    (3, 5.0, 10.0)
    """

    # fmt: off
    kappa0: float = _setting(
        1.0, "κ0", "--kappa0", "Pull of the global mean on meta-classes",
        group="main", stops=decades(-3, 3), log=True, always_written=True,
    )
    kappa1: float = _setting(
        10.0, "κ1", "--kappa1", "How close classes sit to their meta-class",
        group="main", stops=decades(-3, 3), log=True, always_written=True,
    )
    m_ratio: float = _setting(
        50.0, "m/D", "--m-ratio", "How alike the classes' shapes are",
        group="main", stops=decades(0, 3), limits=(1, 1e9), log=True, always_written=True,
    )
    m: float | None = _setting(None, "m", "--m", "The prior's degrees of freedom; overrides m/D")
    s: float = _setting(
        3.0, "s", "--s", "How much tighter than the data the prior is",
        stops=(0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, *fractions(2, 10, 1), 12.0, 15.0, 20.0),
        group="main", log=True, always_written=True,
    )
    n_neighbors: int = _setting(
        2, "K", "--neighbors", "Seen classes in each meta-class",
        group="main", stops=tuple(range(1, 11)), limits=(1, 10_000), whole=True,
        always_written=True,
    )
    alpha: float = _setting(
        0.0, "α", "--alpha", "Lifts classes the model predicts too rarely",
        group="main", stops=fractions(0, 20), limits=(0, 100), opt_in=True,
    )
    beta: float = _setting(
        0.0, "β", "--beta", "Lifts the group with more rows",
        group="main", stops=fractions(-20, 20), limits=(-100, 100), opt_in=True,
    )
    covariance_type: str = _setting(
        "full", "Covariance", "--covariance",
        "The model family: full (UBZSL), diagonal (CBZSL), tied, or a baseline",
        choices=("full", "diag", "tied", "eszsl", "nearest"),
    )
    a0: float = _setting(
        10_000.0, "a0", "--a0", "How alike the diagonal model's variances are",
        group="main", stops=decades(0, 6, (1, 3)), log=True,
    )
    b0: float | None = _setting(
        None, "b0", "--b0", "The diagonal prior's scale; by default a0 × mean variance / s",
        group="model", limits=(1e-30, 1e30), opt_in=True, unset="a0 × variance / s",
    )
    ablation: str | None = _setting(
        None, "Ablation", "--ablation", "No meta-class layer (flat), or the paper's V1 or V2",
        choices=("flat", "v1", "v2"),
    )
    prototype_weight: float = _setting(
        0.0, "ρ", "--prototype-weight", "Moves meta-classes toward a prototype",
        group="prototypes", stops=fractions(0, 10), limits=(0, 1), opt_in=True,
    )
    prototype_kernel: str = _setting(
        "rbf", "Kernel", "--prototype-kernel", "Kernel of the prototype regression",
        group="prototypes", choices=("rbf", "linear"),
        wording=("RBF", "Linear, for long embeddings"), needs="prototype_weight",
    )
    prototype_ridge: float = _setting(
        0.1, "Ridge", "--prototype-ridge", "Ridge of the prototype regression",
        group="prototypes", stops=decades(-3, 1, (1, 3)), limits=(1e-8, 1e8), log=True,
        needs="prototype_weight",
    )
    temperature: float | None = _setting(
        None, "T", "--temperature", "Softens scores for the correction; fitted by default",
        limits=(1e-3, 1e6),
    )
    ties: str = _setting(
        "closest", "Tie rule", "--ties", "Which unseen class keeps a meta-class that two want",
        group="details", choices=("closest", "order"), opt_in=True,
        title="Which unseen class keeps a meta-class that two want",
        wording=("The closest class first", "Class order, as the authors do"),
    )
    target_prior: str | tuple[float, ...] = _setting(
        "observed", "Target prior", "--target-prior",
        "observed, uniform, or one weight a class, between commas", kind=TargetPrior,
    )
    shrinkage: float = _setting(
        0.4, "η", "--shrinkage", "Rounds the tied covariance toward a sphere",
        group="main", stops=fractions(0, 10), limits=(0, 1),
    )
    unseen_bias: float = _setting(
        0.0, "γ", "--unseen-bias", "Gives unseen classes a head start",
        group="extensions", stops=fractions(0, 20, 20), limits=(-1e100, 1e100), opt_in=True,
        main_with="shrinkage",
    )
    feature_transform: str | None = _setting(
        None, "Transform", "--feature-transform",
        "Rows to unit length (l2), or a signed square root first (sqrt)",
        group="extensions", choices=("l2", "sqrt"), opt_in=True, title="Feature transform",
        wording=("Unit length", "Square root, then unit length"),
    )
    shared_weight: float = _setting(
        0.0, "g", "--shared-weight", "Trusts a class's own vector as a guess at its mean",
        group="prototypes", stops=fractions(0, 8, 8), limits=(0, 10), needs="prototype_weight",
        opt_in=True, needs_shared_space=True,
    )
    adapt_steps: int = _setting(
        0, "Steps", "--adapt-steps", "Rounds of learning from unlabelled rows",
        group="extensions", stops=tuple(range(ADAPT_STEPS + 1)), limits=(0, 1000), whole=True,
        opt_in=True, switch=(
            "Learn from unlabelled rows",
            "Transductive: the model adapts to the rows that it is about to classify, without "
            "their labels.",
        ),
    )
    adapt_kappa: float = _setting(
        15.0, "κu", "--adapt-kappa", "Unlabelled rows that a class's prior is worth",
        group="extensions", stops=(1.0, 3.0, 7.0, 15.0, 30.0, 100.0), log=True, needs="adapt_steps",
    )
    adapt_softness: float = _setting(
        0.02, "τ", "--adapt-softness", "How widely an unlabelled row is shared out",
        group="extensions", stops=(0.005, 0.01, 0.02, 0.04, 0.06, 0.1), log=True,
        needs="adapt_steps",
    )
    feature_ridge: float = _setting(
        1000.0, "Feature ridge", "--feature-ridge", "ESZSL's penalty on the features' side",
        group="model", stops=decades(-3, 5, (1,)), log=True,
    )
    attribute_ridge: float = _setting(
        1.0, "Attribute ridge", "--attribute-ridge", "ESZSL's penalty on the attributes' side",
        group="model", stops=decades(-3, 5, (1,)), log=True,
    )
    # fmt: on

    def __post_init__(self) -> None:
        """Check every field, and store it as a plain Python value."""
        vars(self).update(_checked(vars(self)))

    def replace(self, **changes: Any) -> Self:
        """A copy with these `changes` to its fields, such as `params.replace(kappa1=1)`."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"Params has no field {min(unknown)!r}.")
        # Only the changes are checked, since a curve makes many copies.
        changed = object.__new__(type(self))
        vars(changed).update(vars(self) | _checked(changes))
        return changed


#: Every setting's declaration, by name.
PARAMETERS: dict[str, Parameter] = {
    each.name: replace(each.metadata["parameter"], name=each.name) for each in fields(Params)
}
SETTING_NAMES = tuple(PARAMETERS)

#: The prior correction's strengths. They act on any model, and take labels of unseen classes.
STRENGTHS = ("alpha", "beta")
#: The settings that BZSLClassifier takes: all but those that need such labels.
ESTIMATOR_SETTINGS = tuple(name for name in PARAMETERS if name not in (*STRENGTHS, "target_prior"))
#: The settings that choose the model to search, and that a search leaves as they are.
MODEL_SETTINGS = ("covariance_type", "ablation", "b0", "ties")


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    """Some fields' values as plain Python objects, or an InputError."""
    return {name: PARAMETERS[name].checked(value, name) for name, value in values.items()}


DEFAULTS = Params()


def allow_choice(name: str, value: str) -> None:
    """Let a setting that is a word take one more value."""
    choices = dict.fromkeys([*PARAMETERS[name].choices, value])
    PARAMETERS[name] = replace(PARAMETERS[name], choices=tuple(choices))


def is_corrected(params: Params) -> bool:
    """Whether the prior correction is on, which takes labels of unseen classes."""
    return bool(params.alpha or params.beta)


def max_neighbors(n_seen: int) -> int:
    """The last stop of the K slider."""
    return min(int(PARAMETERS["n_neighbors"].stops[-1]), n_seen - 1)


def moved(params: Params, name: str, value: Any) -> Params:
    """`params` after a move of one control. m/D takes over from an explicit m."""
    parameter = PARAMETERS[name]
    change = {name: parameter.checked(value, parameter.symbol)}
    return params.replace(**change, m=None) if name == "m_ratio" else params.replace(**change)


def changed_fields(params: Params) -> dict[str, Any]:
    """The fields that are not at their defaults."""
    return {name: value for name, value in vars(params).items() if value != vars(DEFAULTS)[name]}


def written_fields(params: Params, also: tuple[str, ...] = ()) -> dict[str, Any]:
    """The fields that a link or exported code spells out: the main ones, `also`, and changes."""
    names = [*(name for name, each in PARAMETERS.items() if each.always_written), *also]
    return {name: getattr(params, name) for name in names} | changed_fields(params)


def as_flags(params: Params) -> list[str]:
    """The flags that give `params`, such as "--neighbors=2"."""
    written = written_fields(params).items()
    return [f"{PARAMETERS[name].flag}={as_text(value)}" for name, value in written]


def as_text(value: Any) -> str:
    """A field's value as `parse_setting` reads it back, exactly."""
    if isinstance(value, tuple):
        return ",".join(map(as_text, value))
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def parse_setting(name: str, text: str) -> Any:
    """Read a field's value from a link. An error names the setting as its control does."""
    return PARAMETERS[name].parse(text)
