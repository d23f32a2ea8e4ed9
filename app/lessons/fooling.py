"""Two ways to fool yourself: tuning on test rows, and trusting a 2-D picture."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from bzsl_core import Params
from bzsl_core.data import rank_within_class
from bzsl_core.metrics import harmonic_mean
from bzsl_core.params import DEFAULTS
from bzsl_core.support import Bools, Floats

from ..figures.chart import Chart
from ..figures.lessons import optimism_chart
from ..figures.meta_class import leads_chart, meta_class_chart
from .controls import Choice, Control, Slider
from .lesson import Lesson, State, built_in, explorer_of, sections_of

_TRAPS = {"tuning": "Tuning on test", "plane": "A 2-D picture"}
#: Sensible values only. Were one setting far ahead, every search would find it, with no luck.
_GRID = {
    "n_neighbors": (2, 3, 4, 5),
    "m_ratio": (20, 100, 500),
    "s": (2, 3, 5, 7, 10),
    "kappa0": (0.01, 0.1, 1),
    "kappa1": (0.5, 1, 2, 3),
}
_TRIED = (1, 2, 4, 8, 16, 32, 64)
_REPEATS = 400
_LETTER = "N"
_PICTURES = {"pca": "Principal axes", "rivals": "The rivals' plane", "leads": "The leads"}


@cache
def _candidates() -> tuple[Bools, Floats]:
    """For seeded settings: which test rows are right, and validation H."""
    rng, explorer = np.random.default_rng(0), explorer_of(built_in("letters"))
    settings = [
        DEFAULTS.replace(**{name: rng.choice(values).item() for name, values in _GRID.items()})
        for _ in range(max(_TRIED))
    ]
    answers = [explorer.predictions(params).folds[0].predicted for params in settings]
    right = np.array(answers) == explorer.data.test_labels
    return right, np.array([explorer.validate(params).harmonic for params in settings])


@cache
def optimism(rows_a_class: int) -> pd.DataFrame:
    """Mean H of the best of n settings: on a small test set, and on the rows kept out of it."""
    data, (right, on_validation) = built_in("letters"), _candidates()
    labels, rng, records = data.test_labels, np.random.default_rng(0), []
    of_class = np.eye(len(data.seen))[labels]
    all_right, sizes = right @ of_class, of_class.sum(axis=0)

    def harmonic(shares: Floats) -> Floats:
        """Each setting's H, from its (settings, classes) shares of right rows."""
        return 100 * harmonic_mean(shares[:, ~data.seen].mean(1), shares[:, data.seen].mean(1))

    for _ in range(_REPEATS):
        in_test = rank_within_class(labels, rng) < rows_a_class
        test_right = right[:, in_test] @ of_class[in_test]
        reported = harmonic(test_right / rows_a_class)
        fresh = harmonic((all_right - test_right) / (sizes - rows_a_class))
        order = rng.permutation(len(right))
        for n in _TRIED:
            for way, merit in (("test", reported), ("validation", on_validation)):
                best = order[merit[order[:n]].argmax()]
                records.append((way, n, reported[best], fresh[best]))
    table = pd.DataFrame(records, columns=["tuned on", "settings", "reported", "fresh"])
    return table.groupby(["tuned on", "settings"], as_index=False).mean()


class Fooling(Lesson):
    """The letters, in whichever of the two traps is chosen."""

    name, tab = "fooling", "Fooling yourself"
    source, base = "letters", Params(kappa0=0.5, kappa1=1, m_ratio=500, s=5, n_neighbors=3)

    @staticmethod
    def controls(state: State) -> list[Control]:
        """The trap, and then its picture, or the sizes of the search and of the test set."""
        trap = Choice("trap", "The trap", _TRAPS, "tuning")
        if state.get("trap") == "plane":
            return [trap, Choice("picture", "The picture", _PICTURES, "pca")]
        return [
            trap,
            Slider("tried", "Settings tried", _TRIED, 1, play=True),
            Slider("rows", "Test examples of each class", (2, 3, 5, 10, 20, 50), 3),
        ]

    @property
    def _is_plane(self) -> bool:
        """Whether the second trap is on show."""
        return self.state["trap"] == "plane"

    @property
    def prose(self) -> dict[str, str]:
        """Each trap has a file of its own."""
        return sections_of("fooling-plane" if self._is_plane else self.name)

    def chart(self) -> Chart:
        """The reported and the true H so far, or the chosen picture of the letter."""
        if not self._is_plane:
            return optimism_chart(optimism(int(self.state["rows"])), int(self.state["tried"]))
        if self.state["picture"] == "leads":
            return leads_chart(self.explorer.meta_class(self.params, _LETTER), height=400)
        record = self.explorer.meta_class(self.params, _LETTER, plane=self.state["picture"])
        return meta_class_chart(record, compact=True)

    def facts(self) -> Mapping[str, Any]:
        """Each method's gap after the longest search, or how true each plane is."""
        if self._is_plane:
            principal = self.explorer.meta_class(self.params, _LETTER)
            return {
                "accuracy": principal.accuracy,
                "variance": np.asarray(principal.plane.variance_shares).sum(),
                "pca": principal.agreement,
                "rivals": self.explorer.meta_class(self.params, _LETTER, plane="rivals").agreement,
            }
        table = optimism(int(self.state["rows"]))
        last = table[table["settings"] == max(_TRIED)].set_index("tuned on")
        gaps = last["reported"] - last["fresh"]
        return {"test": gaps["test"], "validation": abs(gaps["validation"])}

    @property
    def note(self) -> str:
        """The dashboard has no search on test rows."""
        if self._is_plane:
            return ""
        return "The dashboard searches on validation only, and scores all the test rows."

    @property
    def destination(self) -> tuple[str, Mapping[str, str]]:
        """The search, or the same picture."""
        if self._is_plane:
            plane = "rivals" if self.state["picture"] == "rivals" else "pca"
            return "meta-classes", {"meta_tab": "class", "class": _LETTER, "plane": plane}
        return "tune", {"tune": "search"}
