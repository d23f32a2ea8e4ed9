"""What each public figure draws, against the record that it was given."""

import importlib
import pkgutil

import numpy as np
import plotly.graph_objects as go
import pytest

from bzsl_app import figures
from bzsl_app.figures.heat_map import heat_map_chart
from bzsl_core import Explorer, InputError, Params
from bzsl_core.inspection import HeatMap

PARAMS = Params(kappa0=0.01, kappa1=3, n_neighbors=2)


@pytest.fixture(scope="module")
def explorer(built_in):
    return Explorer(built_in("animals"))


def named(figure, start):
    return [trace for trace in figure.data if (trace.name or "").startswith(start)]


def test_public_names_stay_functions_whatever_is_imported_later():
    for module in pkgutil.iter_modules(figures.__path__):
        importlib.import_module(f"bzsl_app.figures.{module.name}")
    assert all(callable(getattr(figures, name)) for name in figures.__all__)


def test_a_figure_has_its_own_template_and_its_records_marks(explorer):
    record = explorer.confusion(PARAMS.replace(alpha=1, adapt_steps=1))
    layout = figures.confusion(record).layout
    assert layout.template.layout.paper_bgcolor == "white"
    assert layout.title.text == "Simulated data · Not strictly zero-shot · Transductive"
    assert layout.meta["provenance"] == str(record.provenance)


def test_a_figure_with_nothing_to_warn_of_has_no_marks(built_in):
    figure = figures.contours(Explorer(built_in("digits")).meta_class(PARAMS, "3"))
    assert isinstance(figure, go.Figure)
    assert figure.layout.title.text is None


@pytest.mark.parametrize("name", figures.__all__)
def test_the_wrong_record_is_refused_with_the_call_to_make(name):
    with pytest.raises(InputError, match=r"not a Params. Give it what Explorer\.\w+ returns"):
        getattr(figures, name)(PARAMS)


def test_curves_draw_each_score_at_each_value_and_mark_the_best(explorer):
    curve = explorer.sweep(PARAMS, "kappa1", [0.1, 1, 10], rows="test")
    figure, table = figures.curves(curve), curve.to_frame()
    for letter in "USH":
        (trace,) = named(figure, letter)
        assert list(trace.x) == [0.1, 1, 10]
        assert list(trace.y) == pytest.approx(table[letter].tolist())
    (best,) = named(figure, "Best H")
    assert list(best.y) == pytest.approx([table["H"].max()])
    assert figure.layout.xaxis.type == "log"
    assert "test rows" in figure.layout.yaxis.title.text


def test_several_curves_get_a_panel_each_if_they_rest_on_the_same_rows(explorer):
    panels = [explorer.sweep(PARAMS, name, [1, 3], rows="test") for name in ("kappa0", "s")]
    drawn = named(figures.curves(*panels), "H")
    assert [trace.xaxis for trace in drawn] == ["x", "x2"]
    assert [list(trace.y) for trace in drawn] == [list(p.to_frame()["H"]) for p in panels]
    with pytest.raises(InputError, match="mix test and validation"):
        figures.curves(panels[0], explorer.sweep(PARAMS, "s", [1]))


def test_the_matrix_holds_every_filled_cell_and_no_other(explorer):
    record, drawn = explorer.confusion(PARAMS), {}
    for tiles in figures.confusion(record).select_traces({"type": "heatmap"}):
        filled = zip(tiles.y, tiles.x, tiles.z, strict=True)
        drawn |= {(true, predicted): share for true, predicted, share in filled if share}
    cells = record.to_frame().set_index(["true", "predicted"])["percent"]
    assert drawn == pytest.approx(cells.to_dict(), abs=0.06)


def test_an_explanations_bars_add_up_to_each_class_less_the_winner(explorer):
    record = explorer.explain(PARAMS, row=int(explorer.data.test_rows[0]))
    *bars, total = figures.explanation(record).data
    assert list(total.x) == pytest.approx(record.total - record.total[0])
    assert np.sum([bar.x for bar in bars], axis=0) == pytest.approx(total.x)
    true = record.class_names[record.true_class]
    assert [name for name in total.y if "(true)" in name] == [f"{true} (true)"]


def test_the_heat_map_draws_its_records_cells_and_its_best(explorer):
    record = explorer.heat_map(PARAMS, "kappa1", "n_neighbors", rows="test")
    figure = figures.heat_map(record)
    np.testing.assert_allclose(np.array(figure.data[0].z, float), record.harmonic)
    (best,) = named(figure, "Best")
    assert (best.y[0], best.x[0]) == record.best


def test_the_corrections_figures_draw_its_priors_and_its_curve(explorer):
    study = explorer.correction(PARAMS)
    (unseen,) = named(figures.priors(study), "Unseen")
    assert set(unseen.text) == set(np.array(explorer.data.class_names)[~explorer.data.seen])
    assert sum(unseen.x) == pytest.approx(100 * study.unseen_share, abs=3)
    (point,) = named(figures.seen_unseen(study), "Uncorrected")
    result = explorer.evaluate(PARAMS)
    assert (point.x[0], point.y[0]) == pytest.approx((result.unseen, result.seen))


def test_the_best_cell_leaves_a_parameter_with_no_effect_alone():
    harmonic = np.tile([10.0, 20.0], (3, 1))
    chart = heat_map_chart(HeatMap("alpha", (0, 1), "beta", (-2, 0, 2), harmonic, Params()))
    assert chart.description.endswith("The best is 20.0, at α = 1, β = 0.")
