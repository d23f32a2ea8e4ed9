"""The stored format of a visitor's finished comparison."""

from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np

from bzsl_core import InputError, Params
from bzsl_core.metrics import Result
from bzsl_core.params import DEFAULTS, changed_fields
from bzsl_core.selection import ClassSplit, Comparison, Row
from bzsl_core.support import Components

from ...hosting.jobs import Codec

FORMAT_VERSION = 2
_PLAIN_FIELDS = ("n_models", "data", "simulated", "redrawn", "seen_only", "seed", "ties")


@dataclass(frozen=True)
class KeptComparison:
    """A comparison, with the PCA dimension and the keywords of the call that makes it."""

    n_components: Components
    keywords: dict[str, Any]
    comparison: Comparison = field(default_factory=Comparison)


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
    """The run that `_to_json` wrote."""
    if kept["version"] > FORMAT_VERSION:
        raise InputError("This comparison was kept by a newer bzsl. Upgrade bzsl to see it.")
    splits = [
        ClassSplit(np.array(labels, dtype=np.intp), np.array(seen), tuple(names))
        for labels, seen, names in kept["splits"]
    ]
    rows = [_row(fields, len(splits[fields["split"]].labels)) for fields in kept["rows"]]
    # Version 1 has the tie rule only among the keywords, and no row's dimension.
    about = {"ties": kept["keywords"].get("ties", DEFAULTS.ties)} | kept["about"]
    return KeptComparison(kept["n_components"], kept["keywords"], Comparison(rows, splits, **about))


def _row(fields: dict[str, Any], n_rows: int) -> Row:
    """One kept row, of a split with this many test rows."""
    bits = np.frombuffer(bytes.fromhex(fields["right"]), dtype=np.uint8)
    restored: dict[str, Any] = {
        "result": Result(*fields["result"]),
        "intervals": {letter: tuple(ends) for letter, ends in fields["intervals"].items()},
        "right": np.unpackbits(bits, count=n_rows).astype(bool),
        "params": None if fields["params"] is None else Params(**fields["params"]),
    }
    return Row(**fields | restored)


KEPT_COMPARISON = Codec(_to_json, _from_json)
