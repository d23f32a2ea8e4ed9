"""Tables as CSV, LaTeX and plain text. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from bzsl_core.metrics import Result, by_letter
from bzsl_core.selection import Row

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}",
    "κ": r"$\kappa$", "α": r"$\alpha$", "β": r"$\beta$", "γ": r"$\gamma$", "ρ": r"$\rho$",
    "≪": r"$\ll$", "−": "$-$", "\n": " ", "\r": " ",
}  # fmt: skip


def score_text(score: float) -> str:
    return "n/a" if pd.isna(score) else f"{score:.1f}"


def interval_text(ends: tuple[float, float]) -> str:
    return "n/a" if pd.isna(ends[0]) else "{:.1f} to {:.1f}".format(*ends)


def results_table(results: Mapping[str, Result], label: str) -> pd.DataFrame:
    return pd.DataFrame([{label: name, **by_letter(result)} for name, result in results.items()])


def comparison_table(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": row.label,
            **by_letter(row.result),
            "Unseen only": row.unseen_only,
            "Validation H": row.validation_h,
            "Settings": row.settings,
        }
        for row in rows
    )


def csv_text(table: pd.DataFrame, provenance: str = "") -> str:
    """The provenance is a last column, so that the file still loads as a plain table."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    header, note = (["provenance"], [provenance]) if provenance else ([], [])
    writer.writerow(map(_inert, [*table.columns, *header]))
    writer.writerows(map(_inert, [*row, *note]) for row in table.to_numpy(object).tolist())
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    if not isinstance(cell, str):
        return "" if pd.isna(cell) else cell
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _cells(table: pd.DataFrame) -> list[list[str]]:
    rows = [table.columns, *table.itertuples(index=False)]
    return [[score_text(c) if isinstance(c, float) else str(c) for c in row] for row in rows]


def latex_text(table: pd.DataFrame, caption: str) -> str:
    """A table for the booktabs package."""
    escapes = str.maketrans(_LATEX)
    header, *body = (
        " & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in _cells(table)
    )
    alignment = "".join("r" if dtype.kind in "if" else "l" for dtype in table.dtypes)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption.translate(escapes)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def aligned_text(table: pd.DataFrame) -> str:
    """For a terminal: text to the left of its column, and numbers to the right."""
    rows = _cells(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if dtype.kind in "if" else str.ljust for dtype in table.dtypes]
    return "\n".join(
        "  ".join(pad(cell, n) for cell, pad, n in zip(row, pads, widths, strict=True)).rstrip()
        for row in rows
    )
