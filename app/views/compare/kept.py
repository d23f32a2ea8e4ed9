"""The stored format of a visitor's finished comparison."""

from dataclasses import astuple, dataclass, field, replace
from typing import Any, Self

import numpy as np

from bzsl_core import InputError, Params
from bzsl_core.metrics import Result
from bzsl_core.params import changed_fields
from bzsl_core.selection import ClassSplit, Comparison, Row
from bzsl_core.support import Components

from ...hosting.jobs import Codec

FORMAT_VERSION = 3
_PLAIN_FIELDS = ("n_models", "data", "data_marks", "redrawn", "seen_only", "seed", "ties")


@dataclass(frozen=True)
class KeptComparison:
    """A comparison, with the PCA dimension and the keywords of the call that makes it."""

    n_components: Components
    keywords: dict[str, Any]
    comparison: Comparison = field(default_factory=Comparison)

    def joined(self, other: Self) -> Self:
        """This comparison with the rows of supplied scores, and the call that makes both."""
        keywords, rows = other.keywords | self.keywords, self.comparison.joined(other.comparison)
        return replace(self, keywords=keywords, comparison=rows)


def _to_json(run: KeptComparison) -> dict[str, Any]:
    """All of a run, so that any two of its rows can still be paired."""
    comparison = run.comparison
    by_row = not comparison.redrawn  # Redrawn splits pair by split, so their rows are not needed.
    return {
        "version": FORMAT_VERSION,
        "n_components": run.n_components,
        "keywords": run.keywords,
        "about": {name: getattr(comparison, name) for name in _PLAIN_FIELDS},
        "splits": [
            [each.labels.tolist() if by_row else [], each.seen.tolist(), each.unseen_names]
            + ([each.groups.tolist()] if by_row and each.groups is not None else [])
            for each in comparison.splits
        ],
        "rows": [
            vars(row)
            | {
                "result": astuple(row.result),
                "right": np.packbits(row.right).tobytes().hex() if by_row else "",
                "params": row.params and changed_fields(row.params),
            }
            for row in comparison.rows
        ],
    }


def _from_json(kept: dict[str, Any]) -> KeptComparison:
    if kept["version"] > FORMAT_VERSION:
        raise InputError("This comparison was kept by a newer bzsl. Upgrade bzsl to see it.")
    splits = [
        ClassSplit(
            np.array(labels, dtype=np.intp), np.array(seen), tuple(names), *map(np.array, groups)
        )
        for labels, seen, names, *groups in kept["splits"]
    ]
    # Before version 3, a tie rule that is left out is "order". Version 1 has none under "about".
    implied = {"ties": kept["keywords"].get("ties", "order")} if kept["version"] < 3 else {}
    rows = [_row(row, len(splits[row["split"]].labels), implied) for row in kept["rows"]]
    about = implied | kept["about"]
    marks = about.pop("data_marks", ["Simulated data"] if about.pop("simulated", False) else [])
    comparison = Comparison(rows, splits, data_marks=tuple(marks), **about)
    return KeptComparison(kept["n_components"], implied | kept["keywords"], comparison)


def _row(fields: dict[str, Any], n_rows: int, implied: dict[str, Any]) -> Row:
    bits = np.frombuffer(bytes.fromhex(fields["right"]), dtype=np.uint8)
    restored: dict[str, Any] = {
        "result": Result(*fields["result"]),
        "intervals": {letter: tuple(ends) for letter, ends in fields["intervals"].items()},
        "right": np.unpackbits(bits, count=n_rows).astype(bool),
        "params": None if fields["params"] is None else Params(**implied | fields["params"]),
    }
    return Row(**fields | restored)


KEPT_COMPARISON = Codec(_to_json, _from_json)
