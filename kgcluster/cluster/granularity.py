"""How many clusters the data suggest."""

import math
from functools import cache

import numpy as np

from kgcluster.cluster.arrays import centroids, unit
from kgcluster.cluster.features import Features
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.merit import modularity, silhouette
from kgcluster.cluster.neighbours import neighbour_graph, smoothed
from kgcluster.cluster.partition import after_merges, fragments, kmeans, ward

_MOST_CLUSTERS = 300
_SURVEY_WIDTH = 128
# For one-line texts, and for texts of a paragraph or more. Those gather in tight knots, such as the reports
# of one event, which are no subjects. So do short texts that have only their words to go by.
_LENGTHS, _MODULARITY, _COST = (5, 20), (0.2, 0.5), (0.02, 0.055)


def choose_count(features: Features, geometry: Geometry) -> int:
    """The best cut of a Ward tree over the smoothed points.

    The silhouette of the rows finds fine classes but overshoots on broad ones. The modularity of
    the neighbour graph errs the other way. Their blend pays for each doubling of the count.
    """
    size = len(features)
    if size < 4:
        return 1
    graph = neighbour_graph(geometry.neighbours[:, : min(size // 4, int(np.clip(np.sqrt(size) / 2, 3, 20)))])
    points = unit(smoothed(geometry.reduced[:, :_SURVEY_WIDTH], graph))
    groups = fragments(points, min(size, max(size // 2, 8), _MOST_CLUSTERS * 4 // 3))
    merges = ward(centroids(points, groups), np.bincount(groups))[0]
    directions = unit(geometry.reduced)
    weight, cost = (
        features.by_length(_LENGTHS, ends) if features.vectors else ends[1] for ends in (_MODULARITY, _COST)
    )

    @cache
    def merit(count: int) -> float:
        labels = after_merges(merges, count)[groups]
        labels = kmeans(points, centroids(points, labels), rounds=2)
        return silhouette(directions, labels) + weight * modularity(graph, labels) - cost * math.log(count)

    def best_between(fewest: int, most: int, tried: int) -> int:
        return max(sorted({round(float(count)) for count in np.geomspace(fewest, most, tried)}), key=merit)

    most = min(size // 2, _MOST_CLUSTERS)
    rough = best_between(2, most, tried=24)
    return best_between(max(2, rough * 4 // 5), min(most, rough * 5 // 4), tried=9)
