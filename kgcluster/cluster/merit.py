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
    links = _links(graph, labels)
    return float(links.trace() - links.sum(axis=0) @ links.sum(axis=1))


def predictability(graph: csr_array, labels: Ints) -> float:
    """How much a row's cluster says about its neighbours': their normalised mutual information."""
    links = _links(graph, labels)
    apart = _entropy(links.sum(axis=0)) + _entropy(links.sum(axis=1))
    return 2 * (apart - _entropy(links)) / max(apart, TINY)


def _links(graph: csr_array, labels: Ints) -> Floats:
    """The share of the graph's weight that leads from each cluster to each."""
    members = membership(labels)
    links: Floats = (members.T @ (graph @ members)).toarray() / len(labels)
    return links


def _entropy(shares: Floats) -> float:
    return float(-shares[shares > 0] @ np.log(shares[shares > 0]))
