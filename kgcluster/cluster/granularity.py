"""How many clusters the data suggest."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import centroids, membership
from kgcluster.cluster.features import Floats
from kgcluster.cluster.partition import after_merges, divide, ward


def choose_count(points: Floats, graph: csr_array) -> int:
    """The cut of a Ward tree with the highest modularity."""
    size = len(points)
    groups = divide(points, np.zeros(size, np.int64), min(size, 300))
    merges = ward(centroids(points, groups), np.bincount(groups))[0]
    links = (membership(groups).T @ graph @ membership(groups)).toarray() / size

    def modularity(count: int) -> float:
        members = membership(after_merges(merges, count))
        between = members.T @ links @ members
        return float(between.trace() - 2 * between.sum(axis=0) @ between.sum(axis=1))

    return max(range(1, max(len(merges) // 2, 1) + 1), key=modularity)
