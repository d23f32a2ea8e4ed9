"""What the paper's Figure 1 shows for one class, and where, whichever library draws it.

It shows the class's nearest seen classes (the members), its meta-class, and its real examples.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from bzsl_core.inspection import Cloud, Ellipse, MetaClass
from bzsl_core.support import Floats, Ints

from .chart import NEUTRAL, SEEN, UNSEEN
from .ellipses import arrow, ellipse_row, joined
from .labels import Label, LabelArea, LabelRequest, wrapped

#: What a class is in the figure. The meta-class has a role too, since it has a label.
Role: TypeAlias = Literal["meta-class", "own", "member", "other"]
#: The classes' roles, from the back of the figure to its front.
ROLES: tuple[Role, ...] = ("other", "member", "own")

_SEEN_TARGET = "#7565cc"  # Orange means unseen everywhere, and blue is taken by the members.
_MARGIN, _NEARBY = 0.08, 0.3  # as shares of the extent of the class and its members
# Pixels. Another class goes unnamed rather than send a long line through the figure.
_REACH, _OTHERS_REACH = 260, 45


@dataclass(frozen=True)
class MetaClassLayout:
    """The shapes, labels and words of one meta-class's figure.

    Without `reveal`, an unseen class's examples are hidden.
    """

    record: MetaClass
    reveal: bool = True
    is_close_up: bool = False  # whether the axes hold the class and its members alone

    @property
    def is_unseen(self) -> bool:
        """Whether the class that the figure is about has no training rows."""
        return not self.record.seen[self.record.contours.target]

    @property
    def own_rows(self) -> str:
        """What the class's own examples are, such as "test rows"."""
        return f"{self.record.rows if self.is_unseen else 'training'} rows"

    def role(self, c: int) -> Role:
        """The role of class c."""
        if c == self.record.contours.target:
            return "own"
        return "member" if c in self.record.contours.members else "other"

    def color(self, role: Role) -> str:
        """The colour of everything that has this role."""
        own = UNSEEN if self.is_unseen else _SEEN_TARGET
        return {"member": SEEN, "other": NEUTRAL}.get(role, own)

    def clouds(self, role: Role) -> dict[int, Cloud]:
        """The examples on show of each class with this role."""
        if role == "own" and self.is_unseen and not self.reveal:
            return {}
        clouds = self.record.plane.clouds.items()
        return {c: cloud for c, cloud in clouds if self.role(c) == role and len(cloud.rows)}

    def samples(self, role: Role) -> list[Ellipse]:
        """The spread of the examples on show, for each class with this role."""
        return [cloud.sample for cloud in self.clouds(role).values() if cloud.sample]

    def predictives(self, role: Role) -> list[Ellipse]:
        """The model's ellipse for each seen class with this role."""
        return [e for c, e in self.record.contours.predictives.items() if self.role(c) == role]

    @property
    def rows(self) -> Ints:
        """The examples on show, as positions in the data set's features. Its own come first."""
        return np.concatenate([c.rows for role in ROLES[::-1] for c in self.clouds(role).values()])

    @cached_property
    def centers(self) -> dict[int, Floats]:
        """The mean of each class's examples: its own first, and then its members'."""
        contours, clouds = self.record.contours, self.record.plane.clouds
        order = dict.fromkeys([contours.target, *contours.members, *clouds])
        return {
            c: sample.center if (sample := clouds[c].sample) else clouds[c].points[0]
            for c in order
            if len(clouds[c].rows)
        }

    @cached_property
    def bounds(self) -> Floats:
        """(2, 2): corners that hold the class and its members whole, and nearby centres."""
        clouds = self.record.plane.clouds
        whole = [clouds[c] for c in self.centers if self.role(c) != "other"]
        if not self.record.contours.members:
            whole = list(clouds.values())
        samples = [cloud.sample.outline() for cloud in whole if cloud.sample]
        drawn = np.vstack([*samples, *(cloud.points for cloud in whole)])
        nearby = _widened(drawn, 0 if self.is_close_up else _NEARBY)
        centers = [center for center in self.centers.values() if _holds(nearby, center)]
        return _widened(np.vstack([drawn, *centers]), _MARGIN)

    def labels(
        self, plot_size: tuple[float, float], font_size: float, is_still: bool = False
    ) -> list[tuple[Role, Label]]:
        """The labels that fit a plot of this size, in pixels.

        The meta-class's label follows the sliders, and the others make way only if it is hemmed in.
        Hidden examples keep their label's place, so that revealing them moves nothing.
        A figure that `is_still` has no sliders, so all its labels keep off the model's arrows.
        """
        clouds = [c for key, c in self.record.plane.clouds.items() if self.role(key) != "other"]
        members = [at for c, at in self.centers.items() if self.role(c) == "member"]
        centers = np.array(list(self.centers.values()))
        amid = np.mean(members or centers, axis=0)
        points = np.vstack([cloud.points for cloud in clouds])
        likely_arrows = np.reshape([(at, amid) for at in members], (-1, 2, 2))
        fixed = LabelArea(self.bounds, plot_size, font_size, points, centers, likely_arrows)
        text = wrapped(f"meta-class of {self.record.name}", most_lines=3)
        in_view = [c for c, at in self.centers.items() if _holds(self.bounds, at)]
        classes = [self._request(c) for c in in_view]

        meta_class = self.record.contours.meta_class
        arrows = np.reshape([*self._spokes, *self._pull], (-1, 2, 2))
        present = replace(fixed, points=np.vstack([points, meta_class.outline()]), arrows=arrows)
        area = present if is_still else fixed
        request = LabelRequest(text, tuple(meta_class.center), _REACH)
        _, *labels = area.place_all(
            (request if is_still else replace(request, target=tuple(amid)), *classes)
        )
        if not (moving := present.place(request, [label for label in labels if label])):
            moving, *labels = area.place_all((request, *classes))
        roles: list[Role] = ["meta-class", *map(self.role, in_view)]
        return [
            (role, label)
            for role, label in zip(roles, [moving, *labels], strict=True)
            if label and (role != "own" or self.clouds("own"))
        ]

    def _request(self, c: int) -> LabelRequest:
        """The label that class c should have."""
        lines, center = wrapped(self.record.class_names[c]), tuple(self.centers[c])
        if self.role(c) == "other":
            return LabelRequest(lines, center, _OTHERS_REACH, is_optional=True)
        is_real = self.role(c) == "own" and self.is_unseen
        return LabelRequest((*lines, f"({self.own_rows})") if is_real else lines, center, _REACH)

    @property
    def members_have_weight(self) -> bool:
        """Whether the members count in the meta-class's mean. With ρ = 1 they do not."""
        return any(self.record.membership.weights[: len(self.record.contours.members)])

    @property
    def _spokes(self) -> list[tuple[Floats, Floats]]:
        """The ends of an arrow from each member to the point that they build together.

        That is the meta-class's centre, or where it would lie without its prototype.
        """
        contours = self.record.contours
        hub = contours.meta_class.center if contours.origin is None else contours.origin
        members = contours.members if self.members_have_weight else ()
        return [(contours.predictives[c].center, hub) for c in members]

    @property
    def _pull(self) -> list[tuple[Floats, Floats]]:
        """The ends of the arrow, if any, from that point to where the prototype moves it."""
        contours = self.record.contours
        if contours.origin is None or not self.members_have_weight:
            return []
        return [(contours.origin, contours.meta_class.center)]

    def spokes(self) -> Floats:
        """The arrows from the members, as one path."""
        return joined(arrow(*ends, self.bounds[1] - self.bounds[0]) for ends in self._spokes)

    def pull(self) -> Floats:
        """The arrow toward the prototype, as a path."""
        return joined(arrow(*ends, self.bounds[1] - self.bounds[0]) for ends in self._pull)

    @property
    def axis_titles(self) -> list[str]:
        """Each principal component, with the share of the variance that it holds."""
        shares = self.record.plane.variance_shares
        return [f"PC {d} ({share:.0f}% of variance)" for d, share in enumerate(shares, start=1)]

    @property
    def description(self) -> str:
        """What the meta-class's mean is built from, in words."""
        record, membership = self.record, self.record.membership
        members = ", ".join(record.class_names[c] for c in record.contours.members)
        weights = dict(zip(membership.names, membership.weights, strict=True))
        if record.contours.prototype is None:
            text = f"built from {members or 'the global prior alone'}"
        elif self.members_have_weight or not members:
            sources = members or "the global prior"
            text = f"built from {sources} and, for {weights['(prototype)']:.0%}, its prototype"
        else:
            text = f"built from its prototype, with no weight on {members}"
        if share := weights.get("(unlabelled rows)"):
            text += f". Unlabelled rows make up {share:.0%} of its mean"
        return f"The meta-class of {record.name}, {text}."

    @property
    def caption(self) -> str:
        """How to read the ellipses."""
        return (
            "Ellipses are at two standard deviations. Solid ones are the model's predictive "
            "distributions, and dotted ones the spread of the examples. The plane holds "
            f"{self.record.plane.variance_shares.sum():.0f}% of the variance, so classes that "
            "overlap here may be well apart."
        )

    def table(self) -> pd.DataFrame:
        """Every ellipse and example on show, one a row."""
        record, names = self.record, self.record.class_names
        clouds = self.clouds("own") | self.clouds("member") | self.clouds("other")
        predictives = record.contours.predictives
        ellipses = [
            ellipse_row(record.name, "meta-class", record.contours.meta_class),
            *(ellipse_row(names[c], "predictive", ellipse) for c, ellipse in predictives.items()),
            *(ellipse_row(names[c], "sample", e.sample) for c, e in clouds.items() if e.sample),
        ]
        x, y = np.vstack([cloud.points for cloud in clouds.values()]).T
        examples = {
            "class": [names[c] for c, cloud in clouds.items() for _ in range(len(cloud.rows))],
            "kind": "example",
            "x": x,
            "y": y,
            "id": record.ids[self.rows].astype(str),
        }
        return pd.concat([pd.DataFrame(ellipses), pd.DataFrame(examples)], ignore_index=True)


def _widened(points: Floats, share: float) -> Floats:
    """(2, 2): the corners around these points, with this share of their extent on every side."""
    extent = np.ptp(points, axis=0)
    margin = share * np.where(extent > 0, extent, 1)
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _holds(corners: Floats, point: Floats) -> bool:
    """Whether the point lies between the lowest and the highest corner."""
    return bool(((corners[0] <= point) & (point <= corners[1])).all())
