import re

import pytest

from bzsl_app.export.files import template_files
from bzsl_app.export.reproduce import Call, Recipe
from bzsl_app.lessons import lesson_data
from bzsl_app.views.correction import _EXPORTED
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.io import Request
from bzsl_core.metrics import by_letter
from tests.samples import as_tables, toy, write_tables

ODD = "-a, 'b\" $(c)\n"


@pytest.fixture
def odd_request(tmp_path):
    """Every data option that a table takes, and names that need quoting."""
    tables = [table.replace("kind g", ODD.strip()) for table in as_tables(toy())]
    folder = write_tables(tmp_path / "it's here", *tables)
    tables[1].iloc[:, :4].to_csv(tmp_path / "other.csv", index=False)
    return Request(
        (folder,),
        tables=(tmp_path / "other.csv",),
        normalize="l2",
        unseen=(ODD.strip(), "kind a"),
        standardize=False,
        fill_gaps=True,
        seed=3,
        sample=0.9,
    )


@pytest.mark.parametrize("rows", ["test", "validation"])
def test_generated_code_and_command_give_the_scores(bzsl, capsys, odd_request, rows):
    params = Params(kappa1=1e-5, beta=-0.3, ties="order", target_prior=range(1, 10))
    expected = Explorer(odd_request.load(), None).evaluate(params, rows)
    recipe = Recipe(odd_request, params, None, rows)

    exec(recipe.python(f"{ODD}raise SystemExit"), {})
    assert capsys.readouterr().out == f"{expected}\n"
    found = bzsl.json(*recipe.command()[1:])
    found = found["validation"] if rows == "validation" else found
    assert {letter: found[letter] for letter in "USHA"} == by_letter(expected)


@pytest.mark.parametrize(
    "call",
    [
        Call("sweep", ("kappa1", (1, 10)), {"progress": abs}),
        Call("confusion", keywords={"rows": "test"}),
        Call("meta_class", (ODD.strip(),), {"plane": "rivals", "rows": "test"}),
        Call("correction"),
    ],
    ids=lambda call: call.method,
)
def test_the_code_of_a_page_s_call_gives_its_record(odd_request, call):
    params, names = Params(kappa1=2), {}
    exec(Recipe(odd_request, params, 4, "validation").python("", [call]), names)
    record = call.run(Explorer(odd_request.load(), 4), params, "validation")
    assert names[call.method].to_frame().equals(record.to_frame())


@pytest.mark.parametrize("tab", _EXPORTED)
def test_the_code_of_each_correction_tab_shows_something(odd_request, monkeypatch, tab):
    shown = []
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure: shown.append(figure))
    call = Call("correction", **_EXPORTED[tab])
    exec(Recipe(odd_request, Params(), 4, "test").python("", [call]), {"print": shown.append})
    assert len(shown) == 2  # The scores, and then the tab's own.


def test_the_code_for_a_lesson_rebuilds_its_data():
    recipe, names = Recipe("bias?share=20", Params(), "auto", "test"), {}
    exec(recipe.python(""), names)
    assert names["data"].digest == lesson_data("bias?share=20").digest != lesson_data("bias").digest
    assert recipe.command() is None


def test_a_call_takes_the_page_s_rows_unless_it_names_its_own():
    assert "(params, rows='validation')" in Call("confusion").code("validation")
    assert "(params, rows='test')" in Call("confusion", (), {"rows": "test"}).code("validation")
    assert "(params, 'R')" in Call("deciding_attributes", ("R",)).code("validation")


def test_a_caption_names_every_option_that_changed_the_task(bzsl):
    def caption(*flags):
        return bzsl.json("eval", "digits", *flags)["provenance"]

    changed = caption("--unseen=3,8", "--sample=0.5", "--normalize=zscore", "--seed=3")
    for phrase in ("unseen classes chosen: 3, 8", "50% sample", "z-scored"):
        assert phrase in changed
        assert phrase not in caption()


def test_the_notes_and_the_caption_name_one_seed(bzsl, tmp_path):
    samples, attributes = as_tables(toy())
    write_tables(tmp_path / "data", samples.drop(columns="split"), attributes)
    bzsl("eval", tmp_path / "data", "--sample=0.5", "--seed=3")
    assert set(re.findall(r"seed \d+", bzsl.out)) == {"seed 3"}
    assert set(re.findall(r"seed \d+", bzsl.err)) == {"seed 3"}


def test_the_templates_load(tmp_path):
    for name, text in template_files().items():
        (tmp_path / name).write_text(text)
    data = load_dataset(tmp_path)
    assert data.feature_names == ("length_m", "height_m")
    assert Explorer(data).evaluate().seen > 50
