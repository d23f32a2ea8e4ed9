import shlex

import pytest

from bzsl_app.export.files import template_files
from bzsl_app.export.reproduce import command_line, python_code
from bzsl_core import Explorer, Params, load_dataset
from bzsl_core.io.load import Request
from bzsl_core.metrics.scores import by_letter
from tests.samples import as_tables, toy, write_tables

ODD = "-a, 'b\" $(c)\n"


@pytest.mark.parametrize("validation", [False, True])
def test_generated_code_and_command_give_the_scores(bzsl, capsys, tmp_path, validation):
    tables = [table.replace("kind g", ODD.strip()) for table in as_tables(toy())]
    folder = write_tables(tmp_path / "it's here", *tables)
    tables[1].iloc[:, :4].to_csv(tmp_path / "other.csv", index=False)
    request = Request(
        (folder,),
        (tmp_path / "other.csv",),
        None,
        "l2",
        (ODD.strip(), "kind a"),
        False,
        True,
        3,
        0.9,
    )
    params = Params(kappa1=1e-5, beta=-0.3, ties="closest", target_prior=range(1, 10))
    explorer = Explorer(request.load(), None)
    expected = explorer.validate(params) if validation else explorer.evaluate(params)

    exec(python_code(request, params, None, validation, f"{ODD}raise SystemExit"), {})
    assert capsys.readouterr().out == f"{expected}\n"
    words = shlex.split(command_line(request, params, None, validation))[1:]
    found = bzsl.json(*words)
    found = found["validation"] if validation else found
    assert {letter: found[letter] for letter in "USHA"} == by_letter(expected)


def test_the_templates_load(tmp_path):
    for name, text in template_files().items():
        (tmp_path / name).write_text(text)
    data = load_dataset(tmp_path)
    assert data.feature_names == ("length_m", "height_m")
    assert Explorer(data).evaluate().seen > 50
