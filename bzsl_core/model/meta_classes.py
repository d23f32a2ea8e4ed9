"""Meta-classes: each class's K nearest seen classes by attribute distance (section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.errors import InputError
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Floats, Ints

_ROUNDING = 1e-9  # of two squared lengths: more than a matrix product can lose of their distance
_RANKED = 64  # Ranking every seen class for every class would take memory that grows as C².


@dataclass(frozen=True)
class MetaClasses:
    """The members of every class's meta-class, and what the tie rule did.

    `displaced` maps an unseen class to the one that already held its nearest set, where a new
    set was found. `twins` does the same where none was left, so the two cannot be told apart.
    """

    members: Ints  # (C, K), nearest first
    displaced: dict[int, int]
    twins: dict[int, int]


class Neighbors:
    """Ranks the seen classes for every class once, and forms meta-classes for any K."""

    def __init__(self, attributes: Floats, seen: Bools, n_late: int = 0) -> None:
        self.attributes = np.ascontiguousarray(attributes, dtype=np.float64)
        self.seen = seen
        self._choosing = ~seen
        self._n_late = n_late  # The last classes, added after fitting, choose after all others.
        self._formed: dict[tuple[int, str], MetaClasses] = {}

    @property
    def nbytes(self) -> int:
        """The memory held once the classes are ranked."""
        return self.attributes.nbytes + 4 * len(self.seen) * min(_RANKED, int(self.seen.sum()))

    @cached_property
    def ranking(self) -> Ints:
        """(C, up to 64): each class's nearest seen classes. A seen class comes last in its row."""
        return self.nearest(np.arange(len(self.seen)), _RANKED)

    def nearest(self, classes: Ints, count: int) -> Ints:
        """(classes, up to count): the nearest seen classes, with equal distances in class order."""
        seen = np.flatnonzero(self.seen)
        count, centered = (
            min(count, len(seen)),
            self.attributes - self.attributes[seen].mean(axis=0),
        )
        candidates, lengths = centered[seen], np.square(centered).sum(axis=1)
        slack = _ROUNDING * (lengths + lengths[seen].max())
        nearest = np.empty((len(classes), count), dtype=np.int32)

        def rank(block: slice) -> None:
            """Shortlist by a matrix product, and sort the shortlist by exact distances."""
            some = classes[block]
            rough = lengths[seen] - 2 * centered[some] @ candidates.T  # d², less a row's constant
            rough[some[:, None] == seen] = np.inf
            cutoffs = np.partition(rough, count - 1, axis=1)[:, count - 1] + slack[some]
            for c, row, own, cutoff in zip(some, nearest[block], rough, cutoffs, strict=True):
                near = seen[own <= cutoff]
                distances = np.where(near == c, np.inf, self.distances(c, near))
                row[:] = near[np.argsort(_snap(distances), kind="stable")[:count]]

        for_each(rank, blocks(len(classes), 256))
        return nearest

    def _beyond(self, c: int, size: int) -> Iterator[int]:
        """The seen classes after the `size` nearest to c, nearest first."""
        yield from self.ranking[c, size:].tolist()
        yield from self.nearest(np.array([c]), len(self.seen))[0, max(size, _RANKED) :].tolist()

    def among(self, classes: Bools) -> "Neighbors":
        """The same, but only these classes take part in the tie rule."""
        others = Neighbors(self.attributes, self.seen)
        others._choosing = self._choosing & classes
        return others

    def distances(self, c: int, others: Ints) -> Floats:
        """The Euclidean attribute distances from class c to others."""
        return np.linalg.norm(self.attributes[others] - self.attributes[c], axis=1)

    def meta_classes(self, n_neighbors: int, ties: str) -> MetaClasses:
        """K = 0 gives empty meta-classes, which is the model with no meta-class layer."""
        if n_neighbors >= (n_seen := int(self.seen.sum())):
            raise InputError(
                f"K is {n_neighbors}, but there are only {n_seen} seen classes and a class is "
                f"never its own neighbour. Use a K of at most {n_seen - 1}."
            )
        if (n_neighbors, ties) not in self._formed:
            self._formed[n_neighbors, ties] = self._form(n_neighbors, ties)
        return self._formed[n_neighbors, ties]

    def _form(self, size: int, ties: str) -> MetaClasses:
        """Give each class its nearest set, and then apply the tie rule.

        An unseen class whose set is taken replaces its last member by the next nearest that makes
        the set new.
        """
        ranking = self.ranking if size <= _RANKED else self.nearest(np.arange(len(self.seen)), size)
        members = ranking[:, :size].astype(np.intp)
        unseen = np.flatnonzero(self._choosing)
        if ties == "closest":
            totals = np.array([self.distances(c, members[c]).sum() for c in unseen.tolist()])
            totals[unseen >= len(self.seen) - self._n_late] = np.inf
            unseen = unseen[np.argsort(_snap(totals), kind="stable")]
        holders: dict[frozenset[int], int] = {}
        displaced, twins = {}, {}
        for c in unseen.tolist():
            nearest = members[c].tolist()
            holder = holders.setdefault(frozenset(nearest), c)
            if holder == c:
                continue
            for substitute in self._beyond(c, size) if size else ():
                if holders.setdefault(frozenset([*nearest[:-1], substitute]), c) == c:
                    members[c, -1] = substitute
                    displaced[c] = holder
                    break
            else:
                twins[c] = holder
        return MetaClasses(members, displaced, twins)


def _snap(distances: Floats) -> Floats:
    """Round off the last bits, so that class order, not rounding, decides equal distances."""
    mantissa, exponent = np.frexp(distances)
    return np.ldexp(np.round(mantissa * 2.0**40), exponent - 40)
