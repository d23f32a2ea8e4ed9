"""A comparison as CSV, LaTeX, plain text and a command."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bzsl_core.metrics import LEVEL
from bzsl_core.selection import Comparison

from .tables import aligned_text, csv_text, latex_text

_SCORES = ["Model", "U", "S", "H", "A", "Unseen only", "Validation H"]


def interval_kind(comparison: Comparison) -> str:
    """What a comparison's intervals are, in a phrase that follows "95%"."""
    return "t intervals over the splits" if comparison.redrawn else "bootstrap intervals"


def comparison_csv(comparison: Comparison, against: str | None = None) -> str:
    """Every column, with the provenance after the settings."""
    table = comparison.to_frame(against)
    table.insert(len(_SCORES) + 1, "provenance", comparison.provenance)
    return csv_text(table)


def comparison_latex(comparison: Comparison, against: str | None = None) -> str:
    """The scores, with intervals for H and for its paired gain."""
    table = comparison.to_frame(against)
    caption = " ".join(filter(None, [comparison.provenance, gains_note(table)]))
    columns = [*_SCORES, "H low", "H high", *_spread_and_gain(table)]
    return latex_text(table[columns], caption, interval_kind(comparison))


def comparison_text(comparison: Comparison, against: str | None = None) -> str:
    """The scores and settings with their provenance, and below them a table of intervals."""
    table = comparison.to_frame(against)
    lines = [aligned_text(table[[*_SCORES, "Settings"]]), comparison.provenance]
    if table["H low"].notna().any():
        scores = [f"{letter}{end}" for letter in "USH" for end in ("", " low", " high")]
        lines += ["", aligned_text(table[["Model", *scores, *_spread_and_gain(table)]])]
        lines.append(f"Brackets hold {LEVEL}% {interval_kind(comparison)}. {gains_note(table)}")
    return "\n".join(lines).rstrip() + "\n"


def comparison_flags(keywords: Mapping[str, Any]) -> list[str]:
    """The flags of `bzsl compare` that stand for these keywords of `Explorer.compare`."""
    methods = keywords.get("methods", {})
    flags = [f"--models={name}" for name in (*keywords["models"], *methods)]
    flags += [f"--method={source}" for source in methods.values()]
    flags += [f"--scores={file}" for file in keywords.get("scores", {}).values()]
    flags += [f"--{name}={keywords[name]}" for name in ("ties", "splits") if name in keywords]
    return flags + [f"--{name.replace('_', '-')}" for name, on in keywords.items() if on is True]


def gains_note(table: pd.DataFrame) -> str:
    """A sentence on what the column `H gain` is measured from, or "" for a single model."""
    others = list(dict.fromkeys(filter(None, table["Gain over"])))
    if not others:
        return ""
    ablations = f", and for an ablation from {others[1]}" if len(others) > 1 else ""
    note = f"H gain is the paired difference from {others[0]}{ablations}."
    if "Splits" in table and (table[["H gain low", "H gain high"]].abs() == 100).any(axis=None):
        note += " An interval that reaches ±100 was cut there: it takes more splits to tell."
    return note


def _spread_and_gain(table: pd.DataFrame) -> list[str]:
    """The columns of H's spread over the splits and of its gain, where there are any."""
    spread = ["H sd"] if "H sd" in table else []
    return spread + (["H gain", "H gain low", "H gain high"] if len(table) > 1 else [])
