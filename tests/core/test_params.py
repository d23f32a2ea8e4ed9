import inspect
from argparse import ArgumentParser

import numpy as np
import pytest

from bzsl_app.cli.options import add_parameters, params_from
from bzsl_core import BZSLClassifier, InputError, Params
from bzsl_core.families import FAMILIES
from bzsl_core.inspection import controls_of, sliders_of
from bzsl_core.params import (
    ESTIMATOR_SETTINGS,
    GROUPS,
    PARAMETERS,
    as_flags,
    moved,
    parse_setting,
)


def test_a_changed_copy_is_the_setting_that_would_have_been_typed():
    base = Params(s=7)
    changed, typed = base.replace(n_neighbors=np.int64(3)), Params(s=7, n_neighbors=3)
    assert (changed, hash(changed), repr(changed)) == (typed, hash(typed), repr(typed))
    assert base == Params(s=7)


def test_a_changed_copy_refuses_bad_values_and_unknown_fields():
    with pytest.raises(InputError, match="kappa0 is -1"):
        Params().replace(kappa0=-1)
    with pytest.raises(TypeError, match="kappa2"):
        Params().replace(kappa2=1)


def test_the_estimator_takes_every_declared_setting_with_its_default():
    arguments = inspect.signature(BZSLClassifier).parameters
    taken = {name: arguments[name].default for name in arguments.keys() & vars(Params()).keys()}
    assert taken == {name: PARAMETERS[name].default for name in ESTIMATOR_SETTINGS}


def test_every_setting_in_a_group_gets_a_control_in_some_model():
    shown = set()
    for covariance_type, ablation in FAMILIES:
        params = Params(covariance_type=covariance_type, ablation=ablation, adapt_steps=1)
        controls = controls_of(params, shares_space=True)
        assert list(controls) == list(GROUPS)
        shown |= {parameter.name for group in controls.values() for parameter in group}
    assert shown == {name for name, parameter in PARAMETERS.items() if parameter.group}


def test_controls_follow_the_model_and_its_switches():
    def names(group, shares_space=False, **settings):
        return [each.name for each in controls_of(Params(**settings), shares_space)[group]]

    tied = ["kappa0", "kappa1", "shrinkage", "n_neighbors", "unseen_bias", "alpha", "beta"]
    assert sliders_of(Params(covariance_type="tied")) == tied
    assert names("extensions") == ["unseen_bias", "feature_transform", "adapt_steps"]
    assert "adapt_kappa" in names("extensions", adapt_steps=3)
    assert set(names("prototypes", True)) - set(names("prototypes")) == {"shared_weight"}


def parsed(*flags):
    parser = ArgumentParser()
    add_parameters(parser)
    return params_from(parser.parse_args(flags))


def test_every_setting_survives_its_flag():
    values = {
        name: (each.stops or each.choices or [7.25])[-1]
        for name, each in PARAMETERS.items()
        if name not in ("covariance_type", "target_prior")
    }
    params = Params(**values, covariance_type="diag", target_prior=(1, 2.5))
    assert parsed(*as_flags(params)) == params


@pytest.mark.parametrize(
    ("give", "called"),
    [
        (lambda: moved(Params(), "n_neighbors", 0), "K"),
        (lambda: parse_setting("n_neighbors", "0"), "K"),
        (lambda: parsed("--neighbors", "0"), "--neighbors"),
        (lambda: Params(n_neighbors=0), "n_neighbors"),
    ],
)
def test_a_message_names_a_setting_as_the_user_met_it(give, called):
    with pytest.raises(InputError, match=f"^{called} is 0. Use a whole number from 1 to"):
        give()
