"""One class's meta-class: what it is built from, and its picture, the paper's Figure 1.

A Student-t projects to a Student-t, so each predictive has an exact covariance in the plane.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.names import listed
from ..evaluation.evaluator import Evaluator
from ..evaluation.provenance import Provenance
from ..families.registry import effective, family_of
from ..families.scoring import densities_of, pools_of
from ..model.predictives import form_predictives
from ..model.space import principal_axes_of_rows
from ..params import Params
from ..support.records import Record
from ..support.types import Bools, Floats, Ints

_CLASSES_SHOWN = 6
_MOST_POINTS = 60  # a class
_MOST_SHARED = 8


@dataclass(frozen=True)
class Ellipse:
    """A mean and a covariance in the plane."""

    center: Floats  # (2,)
    covariance: Floats  # (2, 2)

    def outline(self, points: int = 49) -> Floats:
        """(points, 2), at two standard deviations, which holds about 86% of a Gaussian."""
        # The symmetric root varies smoothly with the covariance, so animations do not spin.
        # That of a 2 × 2 matrix Σ is (Σ + p·I)/√(trace + 2p), where p² is its determinant.
        (var_x, cov), (_, var_y) = self.covariance.tolist()
        p = math.sqrt(max(var_x * var_y - cov**2, 0))
        root = np.array([[var_x + p, cov], [cov, var_y + p]])
        root /= math.sqrt(var_x + var_y + 2 * p) or 1
        return self.center + 2 * _circle(points) @ root


@cache
def _circle(points: int) -> Floats:
    """(points, 2): the unit circle, closed."""
    angles = np.linspace(0, 2 * np.pi, points)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class Cloud:
    """One class's examples: training rows if it is seen, and test rows if not."""

    rows: Ints  # positions in the data set's features
    points: Floats
    sample: Ellipse | None


@dataclass(frozen=True)
class Plane:
    """The figure's axes and examples, which no slider but K moves."""

    directions: Floats  # (D, 2), from the model's space
    variance_shares: Floats  # (2,) percent
    clouds: dict[int, Cloud]
    bounds: Floats  # (2, 2): lowest and highest corner


@dataclass(frozen=True)
class Contours:
    """The figure's ellipses, which follow the sliders."""

    target: int
    members: tuple[int, ...]
    predictives: dict[int, Ellipse]  # of the seen classes shown
    meta_class: Ellipse
    origin: Floats | None  # where the meta-class would be without its prototype
    prototype: Floats | None


def plane_of(evaluator: Evaluator, params: Params, target: int, all_rows: bool = False) -> Plane:
    """The first two principal components of the seen classes shown, or of all training rows.

    An unseen class's examples take no part in it, so revealing them moves nothing.
    """
    statistics = evaluator.fit(params).statistics
    nearest = statistics.neighbors.nearest(np.array([target]), _CLASSES_SHOWN)[0].tolist()
    members = evaluator.meta_classes(params).members[target].tolist()
    shown = tuple(sorted({target, *nearest, *members}))
    key = ("plane", statistics.form, statistics.space.row_transform, shown, all_rows)
    return evaluator.remember(key, lambda: _fit_plane(evaluator, params, shown, all_rows))


def _fit_plane(
    evaluator: Evaluator, params: Params, shown: tuple[int, ...], all_rows: bool
) -> Plane:
    """PCA of the rows before whitening, where variance has its usual sense."""
    data, space = evaluator.data, evaluator.fit(params).statistics.space
    basis_rows = data.train_rows if all_rows else data.train_rows[np.isin(data.train_labels, shown)]
    unwhitener = space.unwhitener()
    rows = space.transform(data.features[basis_rows])
    rows = rows if unwhitener is None else rows @ unwhitener
    rows -= rows.mean(axis=0)
    axes = principal_axes_of_rows(rows, 2)
    axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    shares = 100 * np.square(rows @ axes).sum(axis=0) / max(np.square(rows).sum(), 1e-300)
    directions = axes if unwhitener is None else unwhitener @ axes

    clouds = {}
    for c in shown:
        pool = data.train_rows if data.seen[c] else data.test_rows
        own = pool[data.labels[pool] == c]
        points = space.transform(data.features[own]) @ directions
        sample = Ellipse(points.mean(axis=0), np.cov(points.T)) if len(own) > 1 else None
        clouds[c] = Cloud(own[:_MOST_POINTS], points[:_MOST_POINTS], sample)
    outlines = [cloud.sample.outline() for cloud in clouds.values() if cloud.sample]
    drawn = np.vstack([*outlines, *(cloud.points for cloud in clouds.values())])
    margin = 0.08 * np.ptp(drawn, axis=0) + 1e-9
    bounds = np.array([drawn.min(axis=0) - margin, drawn.max(axis=0) + margin])
    return Plane(directions, shares, clouds, bounds)


def contours_of(evaluator: Evaluator, params: Params, target: int, plane: Plane) -> Contours:
    """The predictives of the seen classes shown, and the target's meta-class, in the plane."""
    statistics, directions = evaluator.statistics(params), plane.directions

    def ellipses(classes: list[int], own_rows: bool) -> list[Ellipse]:
        """Each class's predictive, or its meta-class alone without `own_rows`."""
        densities = densities_of(statistics, params, np.array(classes), own_rows)
        return [
            Ellipse(mean @ directions, densities.projected_covariance(position, directions))
            for position, mean in enumerate(densities.means)
        ]

    def unadapted_center(rho: float) -> Floats:
        """Where the meta-class lies at this ρ, before any unlabelled row has moved it."""
        setting, before = params.replace(prototype_weight=rho), evaluator.fit(params).statistics
        return densities_of(before, setting, np.array([target]), False).means[0] @ directions

    seen = [c for c in plane.clouds if evaluator.data.seen[c]]
    origin = prototype = None
    if effective(params).prototype_weight:
        origin, prototype = unadapted_center(0), unadapted_center(1)
    return Contours(
        target,
        tuple(evaluator.meta_classes(params).members[target].tolist()),
        dict(zip(seen, ellipses(seen, own_rows=True), strict=True)),
        ellipses([target], own_rows=False)[0],
        origin,
        prototype,
    )


@dataclass(frozen=True)
class Membership:
    """The sources of a meta-class's mean, what its members share, and any tie that it lost."""

    names: list[str]  # of the sources
    distances: list[float]  # in attributes; NaN for a source that is not a class
    weights: list[float]  # shares of the meta-class's mean
    shared_attributes: list[str]
    tie: str

    @property
    def sources(self) -> pd.DataFrame:
        """One row a source: its name, its distance, and its weight in percent."""
        percent = 100 * np.array(self.weights)
        return pd.DataFrame({"source": self.names, "distance": self.distances, "weight": percent})


def membership_of(evaluator: Evaluator, params: Params, target: int) -> Membership:
    """A meta-class's sources, with equation 3's weights scaled by ρ and any unlabelled rows."""
    statistics, names = evaluator.statistics(params), evaluator.data.class_names
    meta_classes, used = evaluator.meta_classes(params), effective(params)
    members = meta_classes.members[target]
    sources = [names[c] for c in members]
    distances = statistics.neighbors.distances(target, members).tolist()
    weights = [1 / max(1, len(members))] * len(members)
    if "kappa0" in family_of(params).parameters:
        pools = pools_of(statistics, used, np.array([target]))
        predictives, rho = form_predictives(statistics, pools, used), used.prototype_weight
        in_order = predictives.member_weights[0, np.searchsorted(pools.members[0], members)]
        weights = [(1 - rho) * weight for weight in (*in_order, predictives.global_weights[0])]
        sources.append("(global prior)")
        if rho:
            sources.append("(prototype)")
            weights.append(rho)
        if statistics.unlabelled and (kept := predictives.prior_shares[0]) < 1:
            sources.append("(unlabelled rows)")
            weights = [*(kept * weight for weight in weights), 1 - kept]
    distances += [np.nan for _ in sources[len(members) :]]

    tie = ""
    if target in meta_classes.displaced:
        lost = names[statistics.neighbors.nearest(np.array([target]), len(members))[0, -1]]
        tie = (
            f"Tie broken: {names[meta_classes.displaced[target]]} has the same nearest classes and "
            f"chose first, so here {names[members[-1]]} replaces {lost}."
        )
    elif target in meta_classes.twins:
        tie = f"It shares its meta-class with {names[meta_classes.twins[target]]}."
    shared = _shared_by(evaluator.data, [target, *members])
    return Membership(sources, distances, weights, shared, tie)


def _shared_by(data: Dataset, classes: list[int]) -> list[str]:
    """The attributes on which all these classes are above average, most distinctive first."""
    if data.is_described_in_words:
        return []  # An embedding's dimensions mean nothing one by one.
    attributes = data.attributes
    values = attributes.to_numpy()
    lift = (values[classes].min(axis=0) - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    lift[np.ptp(values, axis=0) == 0] = 0
    order = np.argsort(-lift, kind="stable")[:_MOST_SHARED]
    return [str(attributes.columns[column]) for column in order if lift[column] > 0]


@dataclass(frozen=True, repr=False)
class MetaClass(Record):
    """One class's meta-class: the sources of its mean, and its picture in a plane.

    The table gives each source's weight in the mean. With ρ = 1 the prototype is the whole mean,
    and every member has weight 0.

    Attributes
    ----------
    name : str
        The class that was asked for.
    membership : Membership
        The sources, their weights, and what the members share.
    plane, contours : Plane and Contours
        The axes and examples, and the ellipses. Classes in them are positions in `class_names`.
    provenance : Provenance
        How the record came about.

    Examples
    --------
    >>> from bzsl_core import Explorer, Params, load_dataset
    >>> explorer = Explorer(load_dataset("animals"))
    >>> explorer.meta_class(Params(prototype_weight=1), "blue whale")
    MetaClass: for blue whale; its mean is built from (prototype) 100% [Simulated data]
            source distance weight
    humpback whale        1      0
      killer whale    2.236      0
    (global prior)      nan      0
       (prototype)      nan    100
    """

    plane: Plane  # the axes and the examples, which no slider but K moves
    contours: Contours  # the ellipses, which follow the sliders
    membership: Membership  # what the meta-class is built from
    class_names: tuple[str, ...]
    seen: Bools  # (C,)
    ids: np.ndarray  # every row's own id, by its place in the data set's features
    provenance: Provenance
    rows: str = "test"  # what an unseen class's examples are: "test" or "validation" rows

    @property
    def name(self) -> str:
        """The class that was asked for."""
        return self.class_names[self.contours.target]

    def to_frame(self) -> pd.DataFrame:
        """One row a source: its attribute distance, and its weight in the mean in percent."""
        return self.membership.sources

    def _headline(self) -> str:
        sources = zip(self.membership.names, self.membership.weights, strict=True)
        shares = [f"{name} {weight:.0%}" for name, weight in sources if weight > 0]
        return f"for {self.name}; its mean is built from {listed(shares) or 'no seen class'}"


def meta_class_of(
    evaluator: Evaluator,
    params: Params,
    target: int,
    all_rows: bool,
    provenance: Provenance,
    rows: str,
) -> MetaClass:
    """The record of class `target`, in the split that `evaluator` scores."""
    data, plane = evaluator.data, plane_of(evaluator, params, target, all_rows)
    contours = contours_of(evaluator, params, target, plane)
    membership = membership_of(evaluator, params, target)
    return MetaClass(
        plane, contours, membership, data.class_names, data.seen, data.ids, provenance, rows
    )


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
