"""How good a partition looks without labels."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import TINY, centroids, membership, spread
from kgcluster.cluster.features import Floats, Ints

_JUDGED_ROWS = 5_000


def silhouette(directions: Floats, labels: Ints) -> float:
    """By cosine, for which a row's mean distance to a cluster follows from the cluster's centroid."""
    judged = spread(len(labels), _JUDGED_ROWS)
    own, sizes = labels[judged], np.bincount(labels)[labels[judged]]
    similarities = directions[judged] @ centroids(directions, labels).T
    everyone = np.arange(len(own))
    inside = 1 - (similarities[everyone, own] * sizes - 1) / np.maximum(sizes - 1, 1)
    similarities[everyone, own] = -np.inf
    outside = 1 - similarities.max(axis=1)
    return float(np.mean((sizes > 1) * (outside - inside) / np.maximum(np.maximum(inside, outside), TINY)))


def modularity(graph: csr_array, labels: Ints) -> float:
    members = membership(labels)
    links = (members.T @ (graph @ members)).toarray() / len(labels)
    return float(links.trace() - links.sum(axis=0) @ links.sum(axis=1))
