import numpy as np
import pytest

from bzsl_core import InputError, Params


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
