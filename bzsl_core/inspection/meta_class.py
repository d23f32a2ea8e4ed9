"""One class's meta-class: what it is built from, its rivals, and its picture in a plane."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.names import listed
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance
from ..evaluation.tasks import Task
from ..families.registry import effective
from ..families.scoring import densities_of
from ..params import Params
from ..support.errors import InputError
from ..support.records import Record
from ..support.types import Floats, Ints
from .planes import Ellipse, Plane, principal_plane, rivals_plane
from .rivals import Decisions, locate, of_one_fold
from .sources import Source, sources_of, tie_in_words

_RIVALS_DRAWN = 3
_NEAREST_DRAWN = 2  # seen classes, as in the paper's Figure 1, even if K is lower


@dataclass(frozen=True)
class Contours:
    """The model's ellipses around one class, in a plane."""

    target: int
    members: tuple[int, ...]
    predictives: dict[int, Ellipse]  # of the classes drawn
    meta_class: Ellipse  # the target's predictive without any rows of its own
    origin: Floats | None  # where the meta-class would be without its prototype
    prototype: Floats | None


def contours_of(
    evaluator: Evaluator, params: Params, target: int, classes: list[int], directions: Floats
) -> Contours:
    """The predictives of `classes` and the target's meta-class, along (D, 2) directions."""
    statistics = evaluator.statistics(params)

    def ellipses(classes: list[int], own_rows: bool) -> list[Ellipse]:
        densities = densities_of(statistics, params, np.array(classes), own_rows)
        return [
            Ellipse(mean @ directions, densities.projected_covariance(position, directions))
            for position, mean in enumerate(densities.means)
        ]

    def unadapted_center(rho: float) -> Floats:
        """Where the meta-class lies at this ρ, before any unlabelled row has moved it."""
        setting, before = params.replace(prototype_weight=rho), evaluator.fit(params).statistics
        return densities_of(before, setting, np.array([target]), False).means[0] @ directions

    has_prototype = effective(params).prototype_weight > 0
    return Contours(
        target,
        tuple(evaluator.meta_classes(params).members[target].tolist()),
        dict(zip(classes, ellipses(classes, own_rows=True), strict=True)),
        ellipses([target], own_rows=False)[0],
        unadapted_center(0) if has_prototype else None,
        unadapted_center(1) if has_prototype else None,
    )


@dataclass(frozen=True, repr=False)
class MetaClass(Record):
    """One class's meta-class: the sources of its mean, its rivals, and its picture in a plane.

    The table gives each source's weight in the mean. With ρ = 1 the prototype is the whole mean,
    and every member has weight 0. All of it comes from the one model that scored the rows.
    """

    data: Dataset  # the split that is scored. Classes below are positions in its `class_names`.
    plane: Plane
    contours: Contours
    sources: list[Source]
    tie: str  # what the tie rule did to the class
    rival_classes: list[int]
    takers: dict[int, int]  # how many of its rows each other class takes, most first
    decisions: Decisions  # on the rows of every class that is drawn
    coordinates: Floats  # (N, 2) of those rows
    #: The classes among which the plane decides. Each adds a·x + b·y + c to its log-density there.
    trends: dict[int, Floats]
    rows: str  # "test" or "validation"
    fold: int | None  # on validation with several folds, the one that is shown, from 0
    provenance: Provenance

    @property
    def name(self) -> str:
        """The class that was asked for."""
        return self.data.class_names[self.contours.target]

    @property
    def members(self) -> list[str]:
        """The seen classes that build its meta-class, nearest first."""
        return [self.data.class_names[c] for c in self.contours.members]

    @property
    def rivals(self) -> list[str]:
        """The classes that most often score highest on its rows once it is left out.

        The main one comes first, and the one that takes most of its rows is always among them.
        """
        return [self.data.class_names[c] for c in self.rival_classes]

    @property
    def n_rows(self) -> int:
        """How many of the scored rows are its own."""
        return int(np.count_nonzero(self.decisions.labels == self.contours.target))

    @property
    def accuracy(self) -> float:
        """The percentage of its rows that the model answers rightly."""
        return self._percent(self.decisions.answers == self.contours.target)

    @property
    def agreement(self) -> float:
        """The percentage of its rows on which the plane and the model agree, right or wrong."""
        target, classes = self.contours.target, np.array(list(self.trends))
        in_plane = classes[self.plane_scores(self.coordinates).argmax(axis=1)]
        return self._percent((in_plane == target) == (self.decisions.answers == target))

    def plane_scores(self, points: Floats) -> Floats:
        """(n, classes): the score of each class in `trends`, at (n, 2) points of the plane."""
        scores = [
            self.contours.predictives[c].log_density(points) + points @ trend[:2] + trend[2]
            for c, trend in self.trends.items()
        ]
        return np.column_stack(scores)

    def points(self) -> pd.DataFrame:
        """The scored rows of the classes that are drawn.

        Each has its `id`, true `class`, `x` and `y` in the plane, and the model's `answer`.
        `lead_seen` and `lead_unseen` are its true class's score less that of the best other seen
        and unseen class. A row is right when both are positive.
        """
        decisions, names = self.decisions, np.array(self.data.class_names, object)
        (x, y), (lead_seen, lead_unseen) = self.coordinates.T, decisions.leads().T
        ids = self.data.ids[self.data.test_rows[decisions.positions]]
        table = pd.DataFrame({"id": ids, "class": names[decisions.labels], "x": x, "y": y})
        answers = names[decisions.answers]
        return table.assign(answer=answers, lead_seen=lead_seen, lead_unseen=lead_unseen)

    def to_frame(self) -> pd.DataFrame:
        """One row a source: its attribute distance, and its weight in the mean in percent."""
        rows = [(source.name, source.distance, 100 * source.weight) for source in self.sources]
        return pd.DataFrame(rows, columns=["source", "distance", "weight"])

    @property
    def built_from(self) -> str:
        """The sources that have weight in the mean, heaviest first, with their shares."""
        sources = sorted(self.sources, key=lambda source: -source.weight)
        return listed([f"{each.name} {each.share}" for each in sources if each.weight > 0])

    def _percent(self, holds: np.ndarray) -> float:
        """The percentage of its own rows for which something holds, of (N,) for all rows."""
        own = holds[self.decisions.labels == self.contours.target]
        return 100 * float(own.mean()) if len(own) else np.nan

    def _headline(self) -> str:
        return f"for {self.name}; its mean is built from {self.built_from}"


def inspect_class(
    task: Task,
    params: Params,
    name: object,
    plane: str,
    axes_at: Params | None,
    rows: str,
    provenance: Provenance,
) -> MetaClass:
    """The record of a class. The rivals' plane is that of the setting `axes_at`, if given."""
    if plane not in ("pca", "rivals"):
        raise InputError(f"plane is {plane!r}. Use 'pca' or 'rivals'.")
    fold, target = locate(task, name)
    evaluator, params = task.folds[fold], task.nearest_valid(params)
    own = Decisions.of(evaluator, params, [target])
    takers = own.takers()
    rivals = list(dict.fromkeys([*own.rivals()[:_RIVALS_DRAWN], *list(takers)[:1]]))
    members = evaluator.meta_classes(params).members[target].tolist()
    neighbors = evaluator.fit(params).statistics.neighbors
    near = [*members, *neighbors.nearest(np.array([target]), _NEAREST_DRAWN)[0].tolist()]
    drawn = list(dict.fromkeys([target, *rivals, *near]))

    if plane == "pca":
        axes = principal_plane(evaluator, params, target, near)
    else:
        held = task.nearest_valid(axes_at or params)
        its_rivals = rivals if held == params else Decisions.of(evaluator, held, [target]).rivals()
        through = list(dict.fromkeys([target, *its_rivals, *near]))[:3]
        axes = rivals_plane(evaluator, held, through, near)
    contours = contours_of(evaluator, params, target, drawn, axes.directions)
    sources = sources_of(evaluator, params, target)
    centers = [ellipse.center for ellipse in contours.predictives.values()]
    axes = axes.holding(np.array(centers + [source.mean @ axes.directions for source in sources]))
    decisions = Decisions.of(evaluator, params, drawn)
    coordinates = evaluator.fit(params).rows[decisions.positions] @ axes.directions
    trends: dict[int, Floats] = {c: np.zeros(3) for c in drawn}
    if plane == "rivals" and rivals:
        trends = _trends([target, *rivals[:2]], contours, decisions, coordinates)
    return MetaClass(
        data=evaluator.data,
        plane=axes,
        contours=contours,
        sources=sources,
        tie=tie_in_words(evaluator, params, target),
        rival_classes=rivals,
        takers=takers,
        decisions=decisions,
        coordinates=coordinates,
        trends=trends,
        rows=rows,
        fold=fold if len(task.folds) > 1 else None,
        provenance=of_one_fold(provenance, task, fold),
    )


def _trends(
    classes: list[int], contours: Contours, decisions: Decisions, coordinates: Floats
) -> dict[int, Floats]:
    """What the other dimensions add to each class's score, as a linear function of x and y.

    It is fitted to these classes' rows. For the tied family it decides among them exactly.
    """
    theirs = np.isin(decisions.labels, classes)
    points, scores = coordinates[theirs], decisions.scores[theirs][:, classes]
    in_plane = np.column_stack([contours.predictives[c].log_density(points) for c in classes])
    terms = np.column_stack([points, np.ones(len(points))])
    return dict(zip(classes, np.linalg.lstsq(terms, scores - in_plane)[0].T, strict=True))


def typical_rows(data: Dataset, target: int, count: int) -> Ints:
    """Up to `count` rows of class `target`, as positions in `features`, nearest its mean first.

    They are training rows, or test rows for an unseen class. They are only ever shown, so no
    score depends on the choice.
    """
    rows = data.train_rows if data.seen[target] else data.test_rows
    rows = rows[data.labels[rows] == target]
    if not len(rows):
        return rows
    features = data.features[rows]
    distances = np.linalg.norm(features - features.mean(axis=0), axis=1)
    return rows[np.argsort(distances, kind="stable")[:count]]
