import io
import re
import shutil
import subprocess

import pandas as pd
import pytest

from bzsl_app.export.tables import (
    aligned_text,
    csv_text,
    interval_columns,
    latex_text,
    score_columns,
)
from bzsl_core.metrics import Result

NAN = float("nan")
GAINS = pd.DataFrame(
    [
        {"Setting": "Best", "Gain": -9.1, **interval_columns("Gain", (-10.4, -7.8))},
        {"Setting": "Sliders", "Gain": NAN, **interval_columns("Gain", (NAN, NAN))},
    ]
)
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(tables, folder):
    """The PDF of a paper that holds these tables, and loads only booktabs."""
    (folder / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\listoftables"
        f"\n{tables}"
        r"\end{document}",
        encoding="utf-8",
    )
    for _ in range(2):  # The second run reads the captions back, for the list of tables.
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        ended = subprocess.run(command, cwd=folder, capture_output=True)
        log = (folder / "paper.log").read_text(errors="replace")
        assert ended.returncode == 0, re.findall(r"^!.*", log, re.MULTILINE)
    assert "Missing character" not in log
    return (folder / "paper.pdf").read_bytes()


def test_a_spreadsheet_runs_no_cell():
    table = pd.DataFrame({"=h": ["=1+1", "@x", "-3", " +a", "plain"], "n": -1.5})
    assert csv_text(table, "=p").splitlines() == [
        "'=h,n,provenance",
        *(f"{cell},-1.5,'=p" for cell in ("'=1+1", "'@x", "-3", "' +a", "plain")),
    ]


def test_an_interval_is_two_numbers_in_csv():
    written = pd.read_csv(io.StringIO(csv_text(GAINS)))
    assert written.loc[0, ["Gain low", "Gain high"]].tolist() == [-10.4, -7.8]


def test_an_interval_stands_beside_its_value_for_reading():
    assert aligned_text(GAINS).splitlines() == [
        "Setting                Gain",
        "Best     -9.1 [-10.4, -7.8]",
        "Sliders                 n/a",
    ]
    text = latex_text(GAINS, "Gains.")
    assert r"Best & $-$9.1 {\scriptsize [$-$10.4, $-$7.8]} \\" in text
    assert r"\begin{tabular}{lr}" in text
    assert r"\caption{Gains. Brackets hold 95\% bootstrap intervals.}" in text
    assert "hold 95\\% t intervals." in latex_text(GAINS, "", "t intervals")


def test_latex_runs_no_command():
    text = latex_text(pd.DataFrame({"class": [r"\input{x} & 5%"], "H": [NAN]}), "a_b")
    assert r"{\textbackslash}input\{x\} \& 5\% & n/a \\" in text
    assert r"\caption{a\_b}" in text


def test_latex_writes_symbols_with_their_indices():
    text = latex_text(pd.DataFrame({"κ1": ["a0"]}), "κ0 = 1, a0 = 100, ρ = 0.5, café")
    assert r"\caption{$\kappa_0$ = 1, $a_0$ = 100, \ensuremath{\rho} = 0.5, caf\'e}" in text
    assert "$\\kappa_1$ \\\\\n\\midrule\na0 \\\\" in text


@pytest.mark.slow
@needs_tex
def test_latex_compiles_whatever_the_names(tmp_path):
    every = "".join(map(chr, [*range(0x250), *range(0x370, 0x400), *range(0x2010, 0x2030)]))
    names = [every[start : start + 16] for start in range(0, len(every), 16)]
    names += ["[a]", "*", "猫 قط ж ế 🐋", "log Pᵗ/Pᵐ − log P(𝒴)", "κ0 ≪ κ1 ± × · → ≤ ≥", r"\end{x}"]
    result, intervals = Result(40, 60, 48, 55), {"H": (45.0, 51.0)}
    table = pd.DataFrame({"Data": name, **score_columns(result, intervals)} for name in names)
    tables = latex_text(table, " ".join(names[-9:])) + latex_text(GAINS, every[:200])
    assert compiled(tables, tmp_path)
