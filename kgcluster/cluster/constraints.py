"""The hard part of the guidance: rows that must, or must not, share a cluster."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, eye_array, kron

from kgcluster.cluster.arrays import membership
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.guidance import Contradiction, Guidance
from kgcluster.cluster.partition import best_of

# Bounds the search by steps, not seconds, so that every machine gives the same answer.
_SEARCH_NODES = 2_000


class Constraints:
    """Rows that must be together form a unit, and any other row is a unit alone.

    The examples of the i-th seed are a unit that belongs to cluster i.
    """

    def __init__(self, guidance: Guidance, size: int) -> None:
        together = [*guidance.together, *(pair for rows in guidance.examples for pair in pairwise(rows))]
        self._units = _components(together, size) if together else np.arange(size)
        self._named = np.zeros(size, bool)
        for rows in (*together, *guidance.apart, *guidance.examples):
            self._named[list(rows)] = True
        self._apart = self._units[np.array(guidance.apart, np.int64).reshape(-1, 2)]
        self._seeds = guidance.seeds
        self._pins = np.full(self.most, -1)
        for first, second in self._apart:
            if first == second:
                reason = "must be kept apart, yet the same text, must-links or examples join them."
                raise self._contradiction(
                    [first], f"include two that {reason} Drop one of these constraints."
                )
        for cluster, rows in enumerate(guidance.examples):
            for unit in self._units[list(rows[:1])]:
                if self._pins[unit] >= 0:
                    reason = "must be together, yet include examples of different clusters. Drop one of them."
                    raise self._contradiction([unit], reason)
                self._pins[unit] = cluster

    @property
    def most(self) -> int:
        """No more clusters than this can be made."""
        return int(self._units.max()) + 1

    def fewest(self) -> int:
        """A number of clusters that is surely enough: that of a greedy colouring."""
        if not len(self._apart):
            return max(self._seeds, 1)
        import networkx as nx

        conflicts = nx.Graph(self._apart.tolist())
        conflicts.update(nx.complete_graph(np.flatnonzero(self._pins >= 0).tolist()))
        return int(max(self._seeds, max(nx.greedy_color(conflicts, "smallest_last").values()) + 1))

    def check(self, count: int) -> None:
        if count > self.most:
            reason = f"must be together in a way that leaves at most {self.most} clusters, not {count}."
            joined = np.flatnonzero(np.bincount(self._units) > 1)
            raise self._contradiction(joined, f"{reason} Ask for fewer, or drop some must-links.")

    def pooled(self, values: Floats) -> Floats:
        """Each row's values, replaced by the mean of its unit's."""
        members = membership(self._units)
        means: Floats = (members.T @ values) / members.sum(axis=0)[:, None]
        return means[self._units]

    def fixed(self, shares: Floats) -> Ints:
        """The cluster of each row that a constraint names, and -1 for the others."""
        return (
            np.where(self._named, self.assign(shares), -1) if self._named.any() else np.full(len(shares), -1)
        )

    def assign(self, shares: Floats) -> Ints:
        """The labels that suit `shares` best, among those that break no constraint and leave no cluster empty."""
        liking = membership(self._units).T @ shares
        pinned = np.flatnonzero(self._pins >= 0)
        liking[pinned] = -len(shares)
        liking[pinned, self._pins[pinned]] = len(shares)
        labels = liking.argmax(axis=1)
        if (clashing := labels[self._apart[:, 0]] == labels[self._apart[:, 1]]).any():
            tangles = _components(self._apart, self.most)
            for tangle in np.unique(tangles[self._apart[clashing, 0]]):
                units = np.flatnonzero(tangles == tangle)
                labels[units] = self._colour(units, liking[units])
        return best_of(liking, labels)[self._units]

    def _colour(self, units: Ints, liking: Floats) -> Ints:
        """Graph colouring as an integer programme, with a variable for each unit and cluster."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        size, count = liking.shape
        pairs = np.searchsorted(units, self._apart[np.isin(self._apart[:, 0], units)])
        ends = membership(pairs[:, 0], size) + membership(pairs[:, 1], size)
        pins = self._pins[units, None]
        found = milp(
            -np.maximum(liking, 0).ravel() * (pins < 0).repeat(count),
            integrality=1,
            bounds=Bounds((pins == np.arange(count)).ravel(), 1),
            constraints=[
                LinearConstraint(kron(eye_array(size), np.ones((1, count)), "csr"), 1, 1),
                LinearConstraint(kron(ends, eye_array(count), "csr"), 0, 1),
            ],
            options={"node_limit": _SEARCH_NODES, "mip_rel_gap": 0.01},
        )
        if found.x is None:
            reason = (
                f"could not all be kept apart as asked with k = {count}. Raise k, or drop some cannot-links."
            )
            raise self._contradiction(units, reason)
        labels: Ints = found.x.reshape(size, count).argmax(axis=1)
        return labels

    def _contradiction(self, units: Sequence[int] | Ints, reason: str) -> Contradiction:
        return Contradiction(np.flatnonzero(np.isin(self._units, units)).tolist(), reason)


def _components(pairs: Sequence[tuple[int, int]] | Ints, size: int) -> Ints:
    from scipy.sparse.csgraph import connected_components

    links = csr_array((np.ones(len(pairs)), np.array(pairs, np.int32).T), shape=(size, size))
    components: Ints = connected_components(links, directed=False)[1]
    return components
