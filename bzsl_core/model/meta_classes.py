"""Meta-classes: each class's K nearest seen classes by attribute distance (section 3.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ..support.errors import InputError
from ..support.parallel import blocks, for_each
from ..support.types import Bools, Floats, Ints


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

    def __init__(self, attributes: Floats, seen: Bools) -> None:
        self.attributes = np.ascontiguousarray(attributes, dtype=np.float64)
        self.seen = seen
        self._choosing = ~seen
        self._formed: dict[tuple[int, str], MetaClasses] = {}

    @property
    def nbytes(self) -> int:
        return self.attributes.nbytes + 4 * len(self.seen) * int(self.seen.sum())

    @cached_property
    def ranking(self) -> Ints:
        """(C, seen): seen classes, nearest first. A seen class comes last in its own row."""
        seen = np.flatnonzero(self.seen)
        ranking = np.empty((len(self.seen), len(seen)), dtype=np.int32)

        def rank(classes: slice) -> None:
            distances = _snap(cdist(self.attributes[classes], self.attributes[seen]))
            distances[np.arange(classes.start, classes.stop)[:, None] == seen] = np.inf
            ranking[classes] = seen[np.argsort(distances, axis=1, kind="stable")]

        for_each(rank, blocks(len(ranking), 256))
        return ranking

    def among(self, classes: Bools) -> "Neighbors":
        """The same, but only these classes take part in the tie rule."""
        others = Neighbors(self.attributes, self.seen)
        others._choosing = self._choosing & classes
        return others

    def distances(self, c: int, others: Ints) -> Floats:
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
        members = self.ranking[:, :size].astype(np.intp)
        unseen = np.flatnonzero(self._choosing)
        if ties == "closest":
            totals = np.array([self.distances(c, members[c]).sum() for c in unseen.tolist()])
            unseen = unseen[np.argsort(_snap(totals), kind="stable")]
        holders: dict[frozenset[int], int] = {}
        displaced, twins = {}, {}
        for c in unseen.tolist():
            nearest = members[c].tolist()
            holder = holders.setdefault(frozenset(nearest), c)
            if holder == c:
                continue
            for substitute in self.ranking[c, size:].tolist() if size else ():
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
