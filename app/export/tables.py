"""Tables as CSV, LaTeX and plain text. In each, users' text stays text.

The interval of a column X is two columns of numbers, "X low" and "X high". CSV keeps them so.
LaTeX and plain text, which are for reading, put them into X's cells.
"""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype
from pylatexenc.latexencode import RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from bzsl_core.calibration import SEED, Corrected
from bzsl_core.evaluation import NOT_ZERO_SHOT
from bzsl_core.metrics import LEVEL, Intervals, Result, by_letter
from bzsl_core.params import DEFAULTS, Params

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")

#: A cell as it is read: its value, and its interval or "".
Cell = tuple[str, str]
#: These go before pylatexenc's own rules, some of which need packages and fonts.
_LATEX_RULES = {
    r"[\s\x00-\x1f\x7f-\x9f]": " ",
    r"κ(\d)\b": r"$\\kappa_\1$",
    r"\b([ab])0(?= = )": r"$\1_0$",
    r"[*[]": r"{\g<0>}",  # At the start of a row, these would be read as part of the \\ before it.
    r"\|": r"\\textbar",
    "ᵗ": "$^t$",
    "ᵐ": "$^m$",
    "𝒴": r"$\\mathcal{Y}$",
    # pdfLaTeX stops at a character that its default fonts lack, so it is given the code point.
    # XeLaTeX and LuaLaTeX, which define \Umathchar, are given the character itself.
    "[^ -~°±·À-žΑ-ω–—‘’“”…→−≤≥≪]|[ÐÞðþĄąĐđĘęĮįŉŊŋŲų\u03a2]": lambda found: (
        rf"{{\ifdefined\Umathchar {found[0]}\else (U+{ord(found[0]):04X})\fi}}"
    ),
}
_OUR_RULE = UnicodeToLatexConversionRule(
    RULE_REGEX, [(re.compile(pattern), latex) for pattern, latex in _LATEX_RULES.items()]
)
#: One line of any text as LaTeX that shows it, runs none of it, and needs no package.
_latex = UnicodeToLatexEncoder(conversion_rules=[_OUR_RULE, "defaults"]).unicode_to_latex


def score_text(score: float) -> str:
    """A score to one decimal, or "n/a" where no row stands behind it."""
    return "n/a" if pd.isna(score) else f"{score:.1f}"


def interval_text(ends: tuple[float, float]) -> str:
    """An interval for a sentence, such as "44.0 to 48.2". A table takes `interval_columns`."""
    return "n/a" if pd.isna(ends[0]) else "{:.1f} to {:.1f}".format(*ends)


def interval_columns(name: str, ends: tuple[float, float]) -> dict[str, float]:
    """The two cells that hold an interval for the column `name`."""
    return {f"{name} low": ends[0], f"{name} high": ends[1]}


def score_columns(result: Result, intervals: Intervals) -> dict[str, float]:
    """The cells U, S, H and A, each followed by its interval if it has one."""
    cells = {}
    for letter, score in by_letter(result).items():
        cells[letter] = score
        if letter in intervals:
            cells |= interval_columns(letter, intervals[letter])
    return cells


def results_table(results: Mapping[str, Result], label: str) -> pd.DataFrame:
    """One row a result, with its name under `label`."""
    return pd.DataFrame({label: name, **by_letter(result)} for name, result in results.items())


def csv_text(table: pd.DataFrame, provenance: str = "") -> str:
    """The table as CSV. The provenance is a last column, so that it still loads as a table."""
    cells = table.astype(object).map(_inert).rename(columns=_inert)
    if provenance:
        cells.insert(cells.shape[1], "provenance", _inert(provenance), allow_duplicates=True)
    return cells.to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def latex_text(table: pd.DataFrame, caption: str, intervals: str = "bootstrap intervals") -> str:
    """The table for the booktabs package. `intervals` says what kind it has, if it has any."""
    columns, rows = for_reading(table)
    if any(interval for row in rows for _, interval in row):
        caption += f" Brackets hold {LEVEL}% {intervals}."
    numeric = [is_any_real_numeric_dtype(table[name]) for name in columns]
    head = " & ".join(_latex(str(name)) for name in columns)
    body = "".join(" & ".join(map(_latex_cell, row, numeric)) + " \\\\\n" for row in rows)
    alignment = "".join("r" if is_numeric else "l" for is_numeric in numeric)
    return rf"""\begin{{table}}
\centering
\caption{{{_latex(caption)}}}
\begin{{tabular}}{{{alignment}}}
\toprule
{head} \\
\midrule
{body}\bottomrule
\end{{tabular}}
\end{{table}}
"""


def _latex_cell(cell: Cell, is_numeric: bool) -> str:
    """A value with a true minus sign, and after it any interval in small type."""
    value, interval = cell
    if not is_numeric:
        return _latex(value)
    text = rf"{value} {{\scriptsize {interval}}}" if interval else value
    return text.replace("-", "$-$")


def aligned_text(table: pd.DataFrame) -> str:
    """The table for a terminal: text to the left of its column, and numbers to the right."""
    columns, rows = for_reading(table)
    lines = [[str(name) for name in columns]]
    lines += [[" ".join(filter(None, cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if is_any_real_numeric_dtype(table[name]) else str.ljust for name in columns]
    return "\n".join(
        "  ".join(pad(cell, n) for cell, pad, n in zip(line, pads, widths, strict=True)).rstrip()
        for line in lines
    )


def for_reading(table: pd.DataFrame) -> tuple[list[Any], list[list[Cell]]]:
    """The columns that are not the ends of another's interval, and each row's cells for them."""
    ends = {name: [f"{name} low", f"{name} high"] for name in table.columns}
    ends = {name: pair for name, pair in ends.items() if set(pair) <= set(table.columns)}
    folded = {end for pair in ends.values() for end in pair}
    columns = [name for name in table.columns if name not in folded]

    def cell(row: Mapping[Any, Any], name: Any) -> Cell:
        value = score_text(row[name]) if isinstance(row[name], float) else str(row[name])
        if name not in ends or pd.isna(row[ends[name][0]]):
            return value, ""
        low, high = (score_text(row[end]) for end in ends[name])
        return value, f"[{low}, {high}]"

    return columns, [[cell(row, name) for name in columns] for row in table.to_dict("records")]


def scores_provenance(file: str, corrected: Corrected, params: Params) -> str:
    """The note under another model's corrected scores. `Explorer.provenance` gives all others."""
    settings = "; ".join(filter(None, [corrected.describe(), terms_text(params)]))
    return f"Scores: {file}. {settings}; cross-fitted on two folds, seed {SEED}. {NOT_ZERO_SHOT}"


def terms_text(params: Params) -> str:
    """A correction's temperature and target prior, as far as they are not the defaults."""
    parts = [] if params.temperature is None else [f"T = {params.temperature:g}"]
    if (target := params.target_prior) != DEFAULTS.target_prior:
        parts.append(f"{target if isinstance(target, str) else 'given'} target prior")
    return ", ".join(parts)
