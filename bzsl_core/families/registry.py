"""The registry of model families, and which fields of a setting each family reads."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..params import DEFAULTS, PARAMETERS, Params, allow_choice, is_corrected
from ..support.errors import InputError
from . import diagonal, eszsl, full, mixture, nearest, tied
from .family import Family

#: By covariance type and ablation.
FAMILIES: dict[tuple[str, str | None], Family] = {}


def register(*families: Family) -> None:
    """Make families available to Params, the search, the comparison and saved models."""
    for family in families:
        FAMILIES[family.covariance_type, family.ablation] = family
        allow_choice("covariance_type", family.covariance_type)


register(full.UBZSL, diagonal.CBZSL, tied.TIED)
register(full.FLAT, mixture.V1, full.UBZSL_V2, diagonal.FLAT, diagonal.CBZSL_V2)
register(eszsl.ESZSL, nearest.NEAREST_NAME)


def family_of(params: Params) -> Family:
    """The family that a setting chooses."""
    if (params.covariance_type, params.ablation) not in FAMILIES:
        raise InputError(
            f"The {params.ablation} ablation has no form for covariance type "
            f"{params.covariance_type!r}. Use the full covariance."
        )
    return FAMILIES[params.covariance_type, params.ablation]


def settings_in_use(params: Params) -> list[str]:
    """The fields that the family reads, less those that another field has switched off."""
    needs = {name: PARAMETERS[name].needs for name in family_of(params).parameters}
    return [name for name, needed in needs.items() if not needed or getattr(params, needed)]


@dataclass(frozen=True)
class Setting:
    """A `Params` as its family reads it, with the keys under which its stages are cached."""

    family: Family
    #: With the family's fixed values in place, and all that it ignores at default. Two settings
    #: that give the same scores have the same one.
    model: Params
    correction: tuple[Any, ...]  # α, β, T and the target prior; empty if the correction is off
    n_members: int  # K, or 0 for a family with no meta-classes

    @property
    def fit_key(self) -> Hashable:
        """What the class statistics depend on."""
        return (self.family.form, self.model.feature_transform)

    @property
    def table_key(self) -> Hashable:
        """What the fast path's table depends on."""
        return (self.fit_key, self.family.fast_path, self.n_members, self.model.ties)


@lru_cache(maxsize=1024)
def resolve(params: Params) -> Setting:
    """What a setting means to the family that it chooses."""
    family = family_of(params)
    values = {name: getattr(params, name) for name in settings_in_use(params)} | {**family.fixed}
    choice = {"covariance_type": family.covariance_type, "ablation": family.ablation}
    model = DEFAULTS.replace(**choice, **values | {"ties": params.ties})
    correction = (params.alpha, params.beta, params.temperature, params.target_prior)
    n_members = params.n_neighbors if "n_neighbors" in family.parameters else 0
    return Setting(family, model, correction if is_corrected(params) else (), n_members)


def effective(params: Params) -> Params:
    """The setting with the family's fixed values in place, and all that it ignores at default."""
    return resolve(params).model


def is_transductive(params: Params) -> bool:
    """Whether the model adapts to the unlabelled rows that it classifies."""
    return effective(params).adapt_steps > 0


def describe(params: Params, ranges: Mapping[str, tuple[float, float]] | None = None) -> str:
    """The model's settings in a line, such as "κ0 = 1, κ1 = 10, m/D = 50, s from 1 to 7, K = 2"."""
    ranges, parts = ranges or {}, []
    overridden = "m" if params.m is None or "m_ratio" in ranges else "m_ratio"
    for name in [*settings_in_use(params), "alpha", "beta"]:
        parameter, value = PARAMETERS[name], getattr(params, name)
        is_off = parameter.opt_in and value == getattr(DEFAULTS, name)
        if name in ranges:
            parts.append("{} from {:g} to {:g}".format(parameter.symbol, *ranges[name]))
        elif name != overridden and not is_off:
            parts.append(f"{parameter.symbol} = {value if parameter.choices else f'{value:g}'}")
    if is_corrected(params) and params.temperature:
        parts.append(f"T = {params.temperature:g}")
    if is_corrected(params) and (target := params.target_prior) != DEFAULTS.target_prior:
        parts.append(f"Target prior = {target if isinstance(target, str) else 'given'}")
    return ", ".join(parts)
