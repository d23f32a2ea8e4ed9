"""How far a model's answers can be trusted: python -m benchmarks.trusting DATA [FIGURE ...]

The figures are calibration, guarantee, queue, none-of-these and, where the names share
the features' space, names; by default, all. `--off-topic DATA` adds another set's test rows to
none-of-these. Settings come from the extended search on validation, and every figure is then taken
on the test rows.
"""

import copy
import warnings
from argparse import ArgumentParser
from dataclasses import replace
from itertools import compress, product

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from bzsl_core import BZSLClassifier, Dataset, Explorer, harmonic_scorer, load_dataset
from bzsl_core.data.splits import rank_within_class
from bzsl_core.metrics import class_accuracy
from bzsl_core.prediction import NONE_OF_THESE
from bzsl_core.prediction.answers import scored_rows
from bzsl_core.prediction.guarantee import guarantee_of
from bzsl_core.prediction.trust import calibration_error, reliability_of

ERROR_RATES = (0.05, 0.1, 0.2)
LABELS, LABELS_A_ROUND, HALVINGS = 50, 10, 10
WITHHELD = 0.2
SAMPLE, DRAWS = 300, 300
LABEL_COUNTS, LABEL_DRAWS = (0, 50, 200, 1000), 5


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
        for group, rows in {"seen": model.seen_[best], "unseen": ~model.seen_[best]}.items():
            claimed = probabilities.max(axis=1)[rows]
            right = (model.classes_[best] == data.y_test)[rows]
            table[name, group] = {
                "answers": len(right),
                "claimed": 100 * claimed.mean(),
                "right": 100 * right.mean(),
                "error": calibration_error(reliability_of(claimed, right, np.ones(len(right)))),
            }
    return pd.DataFrame(table).T


def guarantee(model: BZSLClassifier, data: Dataset) -> pd.DataFrame:
    """What samples of the test rows guarantee, held against all the test rows.

    Rows are drawn with replacement, so the test rows are the population, and its error is exact.
    """
    rows, rng = scored_rows(model._predictor, model.read(data.X_test)), np.random.default_rng(0)
    is_wrong, outcomes = rows.best != data.test_labels, []
    for sample in rng.integers(len(is_wrong), size=(DRAWS, SAMPLE)):
        # One sample's bounds hold together, so they serve every rate.
        found = guarantee_of(rows.log_odds[sample], is_wrong[sample], is_wrong[sample], 0.1)
        for rate in ERROR_RATES:
            step = found.step_for(rate)
            accepted = rows.log_odds > (np.inf if step is None else found.thresholds[step])
            is_broken = is_wrong[accepted].sum() > rate * accepted.sum()
            outcomes.append((100 * rate, step is not None, accepted.mean(), is_broken))
    table = pd.DataFrame(outcomes, columns=["rate", "draws guaranteed", "rows accepted", "broken"])
    return 100 * table.groupby("rate").mean()


def names(data: Dataset) -> pd.DataFrame:
    """Mean class accuracy of a model from names, as random rows of its pile are labelled.

    The pile is the test rows, or all rows, in which the unseen classes are rare. Every method is
    scored on the test rows that have no label.
    """
    X, classes, results = data.features, data.attributes.index, []
    y = classes.to_numpy()[data.labels]
    nearest = classes[(X @ data.attributes.to_numpy().T).argmax(axis=1)]
    for name, pile in {"test rows": data.test_rows, "all rows": np.arange(len(X))}.items():
        started = BZSLClassifier.start(data.attributes, X[pile])
        for seed, count in product(range(LABEL_DRAWS), LABEL_COUNTS):
            if count > len(pile) / 2:
                continue
            given = np.random.default_rng(seed).permutation(pile)[:count]
            scored = np.setdiff1d(data.test_rows, given)
            model = copy.copy(started).label(X[given], y[given]) if count else started
            answers = {"from names": model.predict(X[scored]), "nearest name": nearest[scored]}
            for strength in (1, 100) if count else ():
                with warnings.catch_warnings(action="ignore"):  # of many classes among few rows
                    fitted = LogisticRegression(C=strength, max_iter=1000).fit(X[given], y[given])
                answers[f"logistic regression, C = {strength}"] = fitted.predict(X[scored])
            results.append({"pile": name, "labels": count})
            for method, found in answers.items():
                right = class_accuracy(
                    data.labels[scored], classes.get_indexer(found), len(classes)
                )
                results[-1][method] = np.nanmean(right)
    return pd.DataFrame(results).groupby(["pile", "labels"]).mean()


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
    """The shares answered "none of these": as fitted, and after some unlisted rows are labelled."""
    print(model.trust.none_of_these().to_string(index=False, float_format="{:.2f}".format))
    unlisted, is_seen = np.random.default_rng(0).permutation(unlisted), data.seen[data.test_labels]
    taught = copy.copy(model).label(unlisted[:LABELS], NONE_OF_THESE)
    piles = {
        "unlisted": unlisted,
        "unlisted, less those labelled": unlisted[LABELS:],
        "known": data.X_test,
        "known, seen": data.X_test[is_seen],
        "known, unseen": data.X_test[~is_seen],
    }
    table = {}
    for name, rows in piles.items():
        before, after = (each.classify(rows).to_frame() for each in (model, taught))
        table[name] = {
            "rows": len(rows),
            "none of these": 100 * before["none_of_these"].mean(),
            f"after {LABELS} labels": 100 * after["none_of_these"].mean(),
        }
    return pd.DataFrame(table).T


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(1).to_string()}\n", flush=True)


def main() -> None:
    """Print the figures asked for."""
    figures = {
        "calibration": calibration,
        "guarantee": guarantee,
        "queue": queue,
    }
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("figures", nargs="*", default=[*figures, "none-of-these", "names"])
    parser.add_argument("--off-topic", metavar="DATA")
    arguments = parser.parse_args()
    data, wanted = load_dataset(arguments.data), arguments.figures
    if unknown := set(wanted) - {*figures, "none-of-these", "names"}:
        parser.error(f"there is no figure {min(unknown)}")
    if figures.keys() & wanted or arguments.off_topic:
        model = tuned(data)
        for name in (name for name in wanted if name in figures):
            show(name, figures[name](model, data))
        if arguments.off_topic:
            others = load_dataset(arguments.off_topic).X_test
            show("none-of-these: off topic", none_of_these(model, data, others))
    if "none-of-these" in wanted:
        listed, unlisted = without_some_classes(data)
        show("none-of-these: a withheld fifth", none_of_these(tuned(listed), listed, unlisted))
    if "names" in wanted and data.shares_space:
        show("names", names(data))


if __name__ == "__main__":
    main()
