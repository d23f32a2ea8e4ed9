"""How far a model's answers can be trusted: python -m benchmarks.trusting DATA [FIGURE ...]

The figures are calibration, error-rate, queue and none-of-these; by default, all. Settings come
from the extended search on validation, and every figure is then taken on the test rows.
"""

import copy
import sys
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import softmax

from bzsl_core import BZSLClassifier, Dataset, Explorer, harmonic_scorer, load_dataset
from bzsl_core.data.splits import rank_within_class
from bzsl_core.prediction.trust import calibration_error, reliability_of

ERROR_RATES = (0.01, 0.05, 0.1, 0.2)
LABELS, LABELS_A_ROUND, HALVINGS = 50, 10, 10
WITHHELD = 0.2


def tuned(data: Dataset) -> BZSLClassifier:
    """The model at the settings that the extended search chooses."""
    explorer = Explorer(data)
    model = explorer.fit(explorer.tune(extended=True).params)
    print(model.provenance)
    return model


def for_the_pile(model: BZSLClassifier, data: Dataset) -> dict[str, BZSLClassifier]:
    """The model as fitted, and calibrated for the unseen share that it estimates without labels."""
    share = model.classify(data.X_test).unseen_share
    if share is None:
        return {"as fitted": model}
    return {"as fitted": model, f"unseen share {share:.2f}": copy.copy(model).expect(share)}


def calibration(model: BZSLClassifier, data: Dataset) -> pd.DataFrame:
    """What seen and unseen answers claim, how often they are right, and the calibration error."""
    variants = {"one temperature": softmax(model.decision_function(data.X_test), axis=1)}
    for name, each in for_the_pile(model, data).items():
        variants[name] = each.predict_proba(data.X_test)
    table = {}
    for name, probabilities in variants.items():
        best = probabilities.argmax(axis=1)
        for group, rows in {"seen": data.seen[best], "unseen": ~data.seen[best]}.items():
            claimed, right = probabilities.max(axis=1)[rows], (best == data.test_labels)[rows]
            table[name, group] = {
                "answers": len(right),
                "claimed": 100 * claimed.mean(),
                "right": 100 * right.mean(),
                "error": calibration_error(reliability_of(claimed, right, np.ones(len(right)))),
            }
    return pd.DataFrame(table).T


def error_rates(model: BZSLClassifier, data: Dataset) -> pd.DataFrame:
    """The shares accepted and shortlisted, and how often each misses the true class."""
    table = {}
    for name, each in for_the_pile(model, data).items():
        for rate in ERROR_RATES:
            answers = each.classify(data.X_test, error_rate=rate).to_frame()
            lists = answers["answer"].str.split(" | ", regex=False)
            missed = pd.Series([str(y) not in c for y, c in zip(data.y_test, lists, strict=True)])
            accepted, listed = (answers["decision"] == word for word in ("accept", "shortlist"))
            table[name, 100 * rate] = {
                "accepted": accepted.mean(),
                "wrong": missed[accepted].mean(),
                "shortlisted": listed.mean(),
                "missed": missed[listed].mean(),
            }
    return 100 * pd.DataFrame(table).T


def queue(model: BZSLClassifier, data: Dataset) -> pd.DataFrame:
    """H on half of the test rows, after labelling some of the other half, over seeded halvings."""
    features, truth, results = data.X_test, data.y_test, []
    for seed in range(HALVINGS):
        rng = np.random.default_rng(seed)
        in_pile = rank_within_class(data.test_labels, rng) % 2 == 0
        pile, labels = features[in_pile], truth[in_pile]
        queued = copy.copy(model)
        for _ in range(LABELS // LABELS_A_ROUND):
            rows = queued.queue(pile, LABELS_A_ROUND)["position"]
            queued.label(pile[rows], labels[rows])
        rows = rng.choice(len(pile), LABELS, replace=False)
        at_random = copy.copy(model).label(pile[rows], labels[rows])
        models = {"no labels": model, "at random": at_random, "from the queue": queued}
        scored = (features[~in_pile], truth[~in_pile])
        results.append({name: harmonic_scorer(each, *scored) for name, each in models.items()})
    table = pd.DataFrame(results)
    table["queue less random"] = table["from the queue"] - table["at random"]
    return table.agg(["mean", "std"]).T


def without_some_classes(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """The data as if a seeded fifth of its classes did not exist, and their test rows' features."""
    n_classes = len(data.seen)
    gone = np.random.default_rng(0).choice(n_classes, round(WITHHELD * n_classes), replace=False)
    kept = ~np.isin(np.arange(n_classes), gone)
    renumbered = np.where(kept, kept.cumsum() - 1, -1)
    listed = replace(
        data,
        labels=renumbered[data.labels],
        attributes=data.attributes[kept],
        other_attributes={},
        descriptions=data.descriptions and tuple(compress(data.descriptions, kept)),
        train_rows=data.train_rows[kept[data.train_labels]],
        test_rows=data.test_rows[kept[data.test_labels]],
        validation_classes=renumbered[data.validation_classes[kept[data.validation_classes]]],
    )
    return listed, data.X_test[~kept[data.test_labels]]


def none_of_these(model: BZSLClassifier, data: Dataset, unlisted: np.ndarray) -> pd.DataFrame:
    """How many rows of withheld classes, and of known ones, are answered "none of these"."""
    print(model.trust.none_of_these().to_string(index=False, float_format="{:.2f}".format))
    is_seen = data.seen[data.test_labels]
    piles = {
        "withheld": unlisted,
        "known": data.X_test,
        "known, seen": data.X_test[is_seen],
        "known, unseen": data.X_test[~is_seen],
    }
    table = {}
    for name, rows in piles.items():
        answers = model.classify(rows).to_frame()
        table[name] = {
            "rows": len(rows),
            "none of these": answers["none_of_these"].sum(),
            "percent": 100 * answers["none_of_these"].mean(),
            "far from all, percent": 100 * answers["far_from_all"].mean(),
        }
    return pd.DataFrame(table).T


def main(source: str, *wanted: str) -> None:
    """Print the figures asked for."""
    figures = {"calibration": calibration, "error-rate": error_rates, "queue": queue}
    data, wanted = load_dataset(source), wanted or (*figures, "none-of-these")
    if on_all_classes := [name for name in wanted if name != "none-of-these"]:
        model = tuned(data)
        for name in on_all_classes:
            print(f"\n{name}\n{figures[name](model, data).round(1).to_string()}")
    if "none-of-these" in wanted:
        print("\nnone-of-these")
        listed, unlisted = without_some_classes(data)
        print(none_of_these(tuned(listed), listed, unlisted).round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
