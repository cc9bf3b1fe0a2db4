"""How many clusters to make, when the user does not say."""

import math
from typing import NamedTuple

import numpy as np

from kgcluster.cluster import tuning
from kgcluster.cluster.embedding import Embedding
from kgcluster.cluster.neighbours import neighbour_graph, smoothed
from kgcluster.cluster.partition import (
    after_merges,
    by_angle,
    centroids,
    kmeans,
    microclusters,
    modularity,
    silhouette,
    ward,
)
from kgcluster.cluster.space import unit
from kgcluster.features import Features


class Quality(NamedTuple):
    silhouette: float
    modularity: float


class Cuts:
    """An even and an uneven tree over the same small groups. Either can be cut into up to `most` clusters."""

    def __init__(self, features: Features, embedding: Embedding) -> None:
        size = len(features)
        self.most = min(size // 2, int(np.clip(size // tuning.MIN_MEAN_SIZE, *tuning.MAX_K)))
        self.length = features.by_length(tuning.CHOOSE_K_LENGTHS, (0, 1)) if features.vectors else 1.0
        self.smallness = float(np.interp(math.log(size), np.log(tuning.CHOOSE_K_SIZES), (1, 0)))

        neighbours = min(size // 4, int(np.clip(math.sqrt(size) / 2, 3, 20)))
        self._graph = graph = neighbour_graph(embedding.neighbours[:, :neighbours])
        self._points = unit(smoothed(embedding.reduced[:, : tuning.CHOOSE_K_DIMENSIONS], graph))
        self._uncentred = embedding.uncentred
        self._groups = microclusters(self._points, min(size, self.most * 4 // 3 + tuning.SPARE_GROUPS))
        sizes = np.bincount(self._groups)
        self._even = ward(centroids(self._points, self._groups), sizes)[0]
        self._uneven = by_angle(centroids(self._uncentred, self._groups), sizes)
        self._qualities: dict[int, Quality] = {}

    def quality(self, count: int) -> Quality:
        """The better silhouette of the two cuts, and their mean modularity."""
        if count not in self._qualities:
            even, uneven = (after_merges(tree, count)[self._groups] for tree in (self._even, self._uneven))
            cuts = [kmeans(self._points, centroids(self._points, even), rounds=2), uneven]
            silhouettes = [silhouette(self._uncentred, cut) for cut in cuts]
            if silhouettes[1] - silhouettes[0] > tuning.DECISIVE_SILHOUETTE:
                cuts = [uneven]  # The even cut is slicing one theme, which its modularity would reward.
            mean = sum(modularity(self._graph, cut) for cut in cuts) / len(cuts)
            self._qualities[count] = Quality(max(silhouettes), mean)
        return self._qualities[count]


def choose_k(cuts: Cuts, weights: tuning.KWeights = tuning.K_WEIGHTS) -> int:
    """The silhouette finds fine themes, but is flat over broad ones and climbs on wherever texts repeat.

    Modularity rules out too few clusters, and a penalty on ln k too many.
    """
    if cuts.most < 2:
        return 1
    counts = _spaced(2, cuts.most, step=1.25)
    tightness = np.interp(max(cuts.quality(k).modularity for k in counts), tuning.TIGHT_MODULARITIES, (0, 1))
    penalty = weights.penalty + weights.events * cuts.length * tightness + weights.chance * cuts.smallness

    def score(count: int) -> float:
        found = cuts.quality(count)
        return float(found.silhouette + weights.modularity * found.modularity - penalty * math.log(count))

    for reach, step in (1.2, 1.07), (1.05, 1.025):
        best = max(counts, key=score)
        counts = sorted({*counts, *_spaced(max(2, best / reach), min(cuts.most, best * reach), step)})
    return _middle_of_the_best(counts, list(map(score, counts)))


def _middle_of_the_best(counts: list[int], scores: list[float]) -> int:
    """A clear peak, or else the middle of the counts that score alike, where the best is so by chance."""
    logs = np.log(counts)
    widths = np.gradient(logs) if len(counts) > 1 else 1
    weights = widths * np.exp((np.array(scores) - max(scores)) / tuning.SCORE_NOISE)
    return round(math.exp(np.average(logs, weights=weights)))


def _spaced(fewest: float, most: float, step: float) -> list[int]:
    counts = np.geomspace(fewest, most, math.ceil(math.log(most / fewest, step)) + 1)
    return sorted({round(count) for count in counts.tolist()})
