"""How many clusters the data suggest."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import TINY, centroids, membership, spread, unit
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.neighbours import neighbour_graph, smoothed
from kgcluster.cluster.partition import after_merges, fragments, kmeans, ward

_MOST_CLUSTERS = 300
_TRIED = 36
_SURVEY_WIDTH = 128
_JUDGED_ROWS = 5_000
_MODULARITY, _COST = 1 / 6, 0.02


def choose_count(geometry: Geometry) -> int:
    """The best cut of a Ward tree over the smoothed points.

    The silhouette of the rows finds fine classes but overshoots on broad ones. The modularity of
    the neighbour graph errs the other way. Their blend pays a price for each doubling of the count.
    """
    size = len(geometry.reduced)
    if size < 4:
        return 1
    graph = neighbour_graph(geometry.neighbours[:, : min(size // 4, int(np.clip(np.sqrt(size) / 2, 3, 20)))])
    points = smoothed(geometry.reduced[:, :_SURVEY_WIDTH], graph)
    groups = fragments(points, min(size, max(size // 2, 8), _MOST_CLUSTERS * 4 // 3))
    merges = ward(centroids(points, groups), np.bincount(groups))[0]
    directions = unit(geometry.reduced)

    def merit(count: int) -> float:
        labels = after_merges(merges, count)[groups]
        labels = kmeans(points, centroids(points, labels), rounds=2)
        return (
            _silhouette(directions, labels)
            + _MODULARITY * _modularity(graph, labels)
            - _COST * float(np.log(count))
        )

    counts = np.geomspace(2, np.clip(size // 3, 2, _MOST_CLUSTERS), _TRIED).round().astype(int)
    return max(map(int, np.unique(counts)), key=merit)


def _silhouette(directions: Floats, labels: Ints) -> float:
    """By cosine, for which a row's mean distance to a cluster follows from the cluster's centroid."""
    judged = spread(len(labels), _JUDGED_ROWS)
    own, sizes = labels[judged], np.bincount(labels)[labels[judged]]
    similarities = directions[judged] @ centroids(directions, labels).T
    everyone = np.arange(len(own))
    inside = 1 - (similarities[everyone, own] * sizes - 1) / np.maximum(sizes - 1, 1)
    similarities[everyone, own] = -np.inf
    outside = 1 - similarities.max(axis=1)
    return float(np.mean((sizes > 1) * (outside - inside) / np.maximum(np.maximum(inside, outside), TINY)))


def _modularity(graph: csr_array, labels: Ints) -> float:
    members = membership(labels)
    links = (members.T @ (graph @ members)).toarray() / len(labels)
    return float(links.trace() - links.sum(axis=0) @ links.sum(axis=1))
