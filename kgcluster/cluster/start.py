"""The first partition: of even clusters, unless uneven ones are clearly better."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import centroids, unit
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.merit import modularity, silhouette
from kgcluster.cluster.partition import after_merges, divide, fragments, kmeans, ward

# How many more clusters, as a share of the count, each round of splitting makes.
_SPLITS = (0.3, 0.15)
_LOW_EVENNESS = 0.2
# A silhouette flatters a partition that sets a few outliers aside, so the uneven one needs a margin.
_MARGIN = 1.06


def first_partition(points: Floats, reduced: Floats, graph: csr_array, count: int) -> Ints:
    """`count` clusters of the smoothed `points`. The unsmoothed ones, `reduced`, help to judge them."""

    def merged(groups: Ints, centres: Floats, evenness: float) -> Ints:
        labels = after_merges(ward(centres, np.bincount(groups), evenness)[0], count)[groups]
        return kmeans(points, centroids(points, labels), rounds=8)

    def merit(labels: Ints) -> float:
        return max(silhouette(points, labels), 0) * max(silhouette(directions, labels), 0)

    if count == 1:
        return np.zeros(len(points), np.int64)
    directions, groups = unit(reduced), fragments(points, min(len(points), 2 * count + 40))
    uneven = merged(groups, unit(centroids(points, groups)), _LOW_EVENNESS)
    even = merged(groups, centroids(points, groups), 1)
    # Splitting some clusters and merging the closest again frees k-means from poor optima.
    for share in _SPLITS:
        groups = divide(points, even, min(len(points), count + max(2, int(share * count))))
        groups = kmeans(points, centroids(points, groups), rounds=5)
        even = merged(groups, centroids(points, groups), 1)
    better = merit(uneven) > _MARGIN * merit(even) and modularity(graph, uneven) >= modularity(graph, even)
    return uneven if better else even
