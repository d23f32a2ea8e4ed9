"""Seeded walks over pages, data sets, the switch, sliders, pins, Apply, Back and reload.

After each action, the scores on screen are the core's for the address, and nothing that the
visitor chose has changed unless that action changed it.
"""

import json
import random
from functools import cache

import pytest

from bzsl_core import Explorer, Params, load_dataset
from tests.app.browser.visitor import as_shown
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

UPLOAD = "samples.csv + attributes.csv"
PAGES_WITH_SCORES = {
    "Confusion": "/confusion",
    "Tune": "/tune",
    "Prior correction": "/correction",
}
SLIDERS = ("kappa0", "kappa1", "m_ratio", "s", "n_neighbors", "alpha", "beta")
CHOICES = ("data", "seed", "normalize", "unseen", "rows", "pins", *SLIDERS)
ROUNDS = 1  # Each takes every kind of step once, in an order of its own.


class Walk:
    """Takes steps, and keeps its own account of what the dashboard should remember."""

    def __init__(self, visitor, files, seed):
        self.visitor, self.files, self.rng = visitor, files, random.Random(seed)
        self.history = [(visitor.page.url, self.choices)]
        self.left = {}  # by data set, the choices with which the sidebar left it
        self.log, self.scores_checked = [], 0
        self.explorer = cache(self._explorer)

    @property
    def choices(self):
        return {key: self.visitor.query.get(key) for key in CHOICES}

    def act(self, action, *arguments, changes=()):
        """One action of the visitor's, which may change only these choices."""
        self.log.append((action, *arguments))
        before = self.choices
        getattr(self.visitor, action)(*arguments)
        self.assert_choices(before, but=changes)
        if self.visitor.page.url != self.history[-1][0]:
            self.history.append((self.visitor.page.url, self.choices))

    def assert_choices(self, expected, but=()):
        found = self.choices
        different = {key for key in CHOICES if found[key] != expected[key]}
        assert different <= set(but), self.log
        assert self.visitor.errors == [], self.log
        if self.visitor.path in PAGES_WITH_SCORES.values():
            assert self.visitor.scores == self.scores_of(found), self.log
            self.scores_checked += 1

    def scores_of(self, link):
        explorer = self.explorer(link["data"], link["seed"], link["normalize"], link["unseen"])
        params = Params(**{name: json.loads(link[name]) for name in SLIDERS})
        score = explorer.evaluate if link["rows"] == "test" else explorer.validate
        return as_shown(score(params))

    def _explorer(self, name, seed, normalize, unseen):
        data = load_dataset(
            self.files if name.startswith("upload-") else name,
            seed=int(seed or 0),
            normalize=None if normalize == "none" else normalize,
            unseen=unseen and json.loads(unseen),
        )
        return Explorer(data)

    def page(self):
        self.act("open_page", self.rng.choice(list(PAGES_WITH_SCORES)))

    def data_set(self):
        before = self.left[self.choices["data"]] = self.choices
        label = "animals" if before["data"].startswith("upload-") else UPLOAD
        self.act("choose", "Data set", label, changes=CHOICES)
        assert self.choices["data"] != before["data"], self.log
        if expected := self.left.get(self.choices["data"]):
            self.assert_choices(expected)

    def switch(self):
        self.page()
        wanted = "validation" if self.choices["rows"] == "test" else "test"
        self.act("click", wanted.capitalize(), "radio", changes=["rows"])
        assert self.choices["rows"] == wanted, self.log

    def slider(self):
        self.act("open_page", "Confusion")
        name, key = self.rng.choice(SLIDERS), self.rng.choice(["ArrowLeft", "ArrowRight"])
        self.act("press", name, key, changes=[name])

    def pin(self):
        self.act("open_page", "Compare")
        if self.visitor.page.get_by_role("button", name="Pin this setting").is_enabled():
            self.act("click", "Pin this setting", changes=["pins"])
        self.page()

    def apply(self):
        self.act("open_page", "Data")
        self.act("click", "Split and scaling", "tab")
        changes = self.rng.choice([[], ["normalize"], ["seed", "unseen"]])
        if "normalize" in changes:
            self.act("choose", "Attributes", self.rng.choice(["As they are", "Z-scores"]))
        if "seed" in changes:
            self.act("type", "Seed, for what the file leaves open", self.rng.randrange(5))
        unseen = self.visitor.unseen_classes
        self.act("click", "Apply", changes=changes)
        assert self.visitor.unseen_classes == unseen, self.log
        self.page()

    def back(self):
        for _ in range(min(self.rng.randint(1, 3), len(self.history) - 1)):
            self.log.append("back")
            _, before = self.history.pop()
            expected = self.history[-1][1]
            self.visitor.back()
            self.assert_choices(expected, but=["pins"])
            if before["data"] == expected["data"]:
                assert pins_of(self.choices) == pins_of(before), self.log
            else:
                self.left.pop(before["data"], None)
            self.history[-1] = (self.visitor.page.url, self.choices)

    def reload(self):
        self.act("reload")


def pins_of(link):
    return sorted(json.dumps(pin, sort_keys=True) for pin in json.loads(link["pins"] or "[]"))


def test_a_random_walk_loses_no_choice_and_shows_the_cores_scores(visit, tmp_path):
    samples, attributes = as_tables(toy(sizes=(30,) * 8))
    write_tables(tmp_path / "data", samples.drop(columns="split"), attributes.drop(columns="role"))
    files = [tmp_path / "data" / name for name in ("samples.csv", "attributes.csv")]
    visitor = visit("/data?data_tab=open").upload(*files).click("Open the files")
    walk = Walk(visitor.open_page("Confusion"), files, seed=0)
    kinds = ["page", "data_set", "switch", "slider", "pin", "apply", "back", "reload"]
    for _ in range(ROUNDS):
        for kind in walk.rng.sample(kinds, len(kinds)):
            getattr(walk, kind)()
    assert walk.scores_checked >= 3 * ROUNDS
