"""The first partition: of even clusters, unless uneven ones are clearly better."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import centroids, unit
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.merit import modularity, predictability, silhouette
from kgcluster.cluster.partition import after_merges, divide, fragments, kmeans, ward

# How many more clusters, as a share of the count, each round of splitting makes.
_SPLITS = (0.3, 0.15)
# Every measure flatters a partition that only sets a few outliers aside. So each rival must win by a
# margin on one, and hold its own on another.
_UNEVEN_MARGIN, _LOPSIDED_MARGIN, _LOPSIDED_SILHOUETTE = 1.06, 1.1, 0.75


def first_partition(points: Floats, geometry: Geometry, graph: csr_array, count: int) -> Ints:
    """`count` clusters of the smoothed `points`."""
    if count == 1:
        return np.zeros(len(points), np.int64)
    directions, unsmoothed = unit(points), unit(geometry.reduced)
    pieces = min(len(points), 2 * count + 40)
    groups = fragments(directions, pieces)
    best = _even(directions, groups, count)

    def separation(labels: Ints) -> float:
        return max(silhouette(directions, labels), 0) * max(silhouette(unsmoothed, labels), 0)

    uneven = _merged(directions, groups, unit(centroids(directions, groups)), count, evenness=0.2)
    if separation(uneven) > _UNEVEN_MARGIN * separation(best) and (
        modularity(graph, uneven) >= modularity(graph, best)
    ):
        best = uneven

    # A cluster that holds most rows lies at the origin, where directions are noise and lengths tell.
    # Without vectors, a short point is only a text of few words.
    if geometry.has_vectors:
        groups = fragments(points, pieces)
        lopsided = _merged(points, groups, centroids(points, groups), count, evenness=0.4)
        if predictability(graph, lopsided) > _LOPSIDED_MARGIN * predictability(graph, best) and (
            silhouette(unsmoothed, lopsided) > _LOPSIDED_SILHOUETTE * silhouette(unsmoothed, best)
        ):
            best = lopsided
    return best


def _even(points: Floats, groups: Ints, count: int) -> Ints:
    """Splitting some clusters and merging the closest again frees k-means from poor optima."""
    labels = _merged(points, groups, centroids(points, groups), count)
    for share in _SPLITS:
        groups = divide(points, labels, min(len(points), count + max(2, int(share * count))))
        groups = kmeans(points, centroids(points, groups), rounds=5)
        labels = _merged(points, groups, centroids(points, groups), count)
    return labels


def _merged(points: Floats, groups: Ints, centres: Floats, count: int, evenness: float = 1) -> Ints:
    labels = after_merges(ward(centres, np.bincount(groups), evenness)[0], count)[groups]
    return kmeans(points, centroids(points, labels), rounds=8)
