"""Records print as short summaries, and as tables in a notebook."""

from dataclasses import replace

import pytest

from bzsl_core import Explorer, Params
from bzsl_core.support import Record
from tests.samples import toy

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def explorer():
    data = toy()
    return Explorer(replace(data, attributes=data.attributes.rename({"kind a": HOSTILE})))


@pytest.mark.parametrize(
    "ask",
    [
        lambda explorer: explorer.sweep(Params(), "kappa1"),
        lambda explorer: explorer.heat_map(Params(), "n_neighbors", "s"),
        lambda explorer: explorer.any_shot(),
        lambda explorer: explorer.confusion(rows="validation"),
        lambda explorer: explorer.meta_class(Params(), HOSTILE),
        lambda explorer: explorer.explain(Params(), 0),
        lambda explorer: explorer.predictions(),
        lambda explorer: explorer.correction(),
        lambda explorer: explorer.correction().at(1, 0),
        lambda explorer: explorer.tune(Params(ablation="v1")),
        lambda explorer: explorer.compare("v1"),
    ],
)
def test_a_record_prints_as_a_short_summary_and_an_escaped_table(explorer, ask):
    record = ask(explorer)
    text, html = repr(record), record._repr_html_()
    assert isinstance(record, Record)
    assert text.startswith(f"{type(record).__name__}: ")
    assert len(text) < 1500
    assert "<table" in html
    assert "<script" not in html


def test_names_stay_text_in_a_notebook(explorer):
    for thing in (explorer.data, explorer.correction(), explorer.explain(Params(), 0)):
        assert "&lt;script&gt;" in thing._repr_html_()


def test_a_meta_class_names_only_the_sources_of_its_mean(explorer):
    paper, ours = (explorer.meta_class(Params(prototype_weight=rho), "kind g") for rho in (0, 1))
    member = paper.members[0]
    assert member in repr(paper).splitlines()[0]
    assert repr(ours).splitlines()[0].endswith("its mean is built from (prototype) 100%")


def test_scores_on_validation_are_said_to_be_means_over_folds(built_in):
    explorer = Explorer(built_in("digits"))
    assert "U 26.1, S 85.5, H 35.8, each a mean over 3 folds" in repr(
        explorer.predictions(rows="validation")
    )
    assert "folds" not in repr(explorer.predictions())
