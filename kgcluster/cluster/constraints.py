"""The hard part of the guidance: rows that must, or must not, share a cluster."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array, kron

from kgcluster.cluster.arrays import centroids, membership
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.guidance import Contradiction, Guidance
from kgcluster.cluster.partition import best_of
from kgcluster.errors import InputError

# The search is bounded by steps, not seconds, so that a slow machine gives the same answer.
_SEARCH_NODES = 2_000
_NEVER = -1e30


class Constraints:
    """Rows that must be together form a unit, and any other row is a unit alone.

    The examples of the i-th seed are a unit that belongs to cluster i. For each row, `pins` holds that
    cluster or -1, and `links` says whether a must-link or a cannot-link names it.
    """

    def __init__(self, guidance: Guidance, size: int) -> None:
        self._units = _components(guidance.joined, size) if guidance.joined else np.arange(size)
        self._most = int(self._units.max()) + 1
        self._seeds = guidance.seeds
        self._apart = self._units[np.array(guidance.apart, np.int64).reshape(-1, 2)]
        for first, second in self._apart:
            if first == second:
                raise self._contradiction(
                    [first],
                    "include two that must be apart, yet the same text, must-links or examples join them. "
                    "Drop one of these constraints.",
                )
        self._pins = np.full(self._most, -1)
        for cluster, rows in enumerate(guidance.examples):
            for unit in self._units[list(rows[:1])]:
                if self._pins[unit] >= 0:
                    reason = "must be together, yet include examples of different clusters. Drop one of them."
                    raise self._contradiction([unit], reason)
                self._pins[unit] = cluster
        self.pins = self._pins[self._units]
        self.links = np.isin(np.arange(size), [*guidance.together, *guidance.apart])

    def closest_count(self, count: int) -> int:
        """`count`, raised to what a greedy colouring of the cannot-links needs, or cut to the possible."""
        if len(self._apart):
            import networkx as nx

            conflicts = nx.Graph(self._apart.tolist())
            conflicts.update(nx.complete_graph(np.flatnonzero(self._pins >= 0).tolist()))
            count = max(count, max(nx.greedy_color(conflicts, "smallest_last").values()) + 1)
        return min(max(count, self._seeds), self._most)

    def check(self, count: int) -> None:
        if count > self._most:
            raise self._contradiction(
                np.flatnonzero(np.bincount(self._units) > 1),
                f"are joined so that at most {self._most} clusters can be made, not {count}. "
                "Ask for fewer, or drop some must-links.",
            )
        if count < self._seeds:
            raise InputError(
                f"The steering has examples or seed words for {self._seeds} clusters, and k is {count}. "
                "Raise k, or seed fewer."
            )

    def pooled(self, points: Floats) -> Floats:
        """Each row at the centre of its unit."""
        return points if self._most == len(points) else centroids(points, self._units)[self._units]

    def assign(self, shares: Floats) -> Ints:
        """The likeliest labels that break no constraint and leave no cluster empty."""
        liking = membership(self._units).T @ np.log(shares + 1e-20)
        pinned = np.flatnonzero(self._pins >= 0)
        liking[pinned] = _NEVER
        liking[pinned, self._pins[pinned]] = 0
        labels = liking.argmax(axis=1)
        if (clashing := labels[self._apart[:, 0]] == labels[self._apart[:, 1]]).any():
            tangles = _components(self._apart, self._most)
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
        allowed = liking > _NEVER / 2
        found = milp(
            np.where(allowed, liking.max(axis=1, keepdims=True) - liking, 0).ravel(),
            integrality=1,
            bounds=Bounds(0, allowed.ravel()),
            constraints=[
                LinearConstraint(kron(eye_array(size), np.ones((1, count)), "csr"), 1, 1),
                LinearConstraint(kron(ends, eye_array(count), "csr"), 0, 1),
            ],
            options={"node_limit": _SEARCH_NODES, "mip_rel_gap": 0.05},
        )
        if found.x is None:
            reason = f"could not all be kept apart with k = {count}. Raise k, or drop some cannot-links."
            raise self._contradiction(units, reason)
        labels: Ints = found.x.reshape(size, count).argmax(axis=1)
        return labels

    def _contradiction(self, units: Sequence[int] | Ints, reason: str) -> Contradiction:
        return Contradiction(np.flatnonzero(np.isin(self._units, units)).tolist(), reason)


def _components(pairs: Sequence[tuple[int, int]] | Ints, size: int) -> Ints:
    from scipy.sparse.csgraph import connected_components

    links = csr_array((np.ones(len(pairs)), tuple(np.array(pairs, np.int32).T)), shape=(size, size))
    components: Ints = connected_components(links, directed=False)[1]
    return components
