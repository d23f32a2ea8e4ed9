import numpy as np

from bzsl_app.figures.heat_map import harmonic_chart
from bzsl_core import Params


def test_the_best_cell_leaves_a_parameter_with_no_effect_alone():
    harmonic = np.tile([10.0, 20.0], (3, 1))
    chart = harmonic_chart(("alpha", (0, 1)), ("beta", (-2, 0, 2)), harmonic, Params(), "H")
    assert chart.description.endswith("The best is 20.0, at α = 1, β = 0.")
