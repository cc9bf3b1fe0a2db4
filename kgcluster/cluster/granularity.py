"""How many clusters the data suggest."""

import math
from functools import cache

import numpy as np

from kgcluster.cluster.arrays import centroids, unit
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.merit import modularity, silhouette
from kgcluster.cluster.neighbours import neighbour_graph, smoothed
from kgcluster.cluster.partition import after_merges, fragments, kmeans, ward

_MOST_CLUSTERS = 300
_SURVEY_WIDTH = 128
_MODULARITY, _COST = 1 / 6, 0.02


def choose_count(geometry: Geometry) -> int:
    """The best cut of a Ward tree over the smoothed points.

    The silhouette of the rows finds fine classes but overshoots on broad ones. The modularity of
    the neighbour graph errs the other way. Their blend pays for each doubling of the count.
    """
    size = len(geometry.reduced)
    if size < 4:
        return 1
    graph = neighbour_graph(geometry.neighbours[:, : min(size // 4, int(np.clip(np.sqrt(size) / 2, 3, 20)))])
    points = smoothed(geometry.reduced[:, :_SURVEY_WIDTH], graph)
    groups = fragments(points, min(size, max(size // 2, 8), _MOST_CLUSTERS * 4 // 3))
    merges = ward(centroids(points, groups), np.bincount(groups))[0]
    directions = unit(geometry.reduced)

    @cache
    def merit(count: int) -> float:
        labels = after_merges(merges, count)[groups]
        labels = kmeans(points, centroids(points, labels), rounds=2)
        fit = silhouette(directions, labels) + _MODULARITY * modularity(graph, labels)
        return fit - _COST * math.log(count)

    def best_between(fewest: int, most: int, tried: int) -> int:
        return max(sorted({round(count) for count in np.geomspace(fewest, most, tried)}), key=merit)

    most = min(size // 2, _MOST_CLUSTERS)
    rough = best_between(2, most, tried=24)
    return best_between(max(2, rough * 4 // 5), min(most, rough * 5 // 4), tried=9)
