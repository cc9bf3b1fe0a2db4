"""Where the rows lie: all that can be known of them before the number of clusters is."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import principal_axes
from kgcluster.cluster.features import Features, Floats
from kgcluster.cluster.neighbours import nearest, neighbour_graph, smoothed
from kgcluster.cluster.space import Space
from kgcluster.cluster.weights import weigh

_WIDTH = 200
_NARROWEST, _WIDEST = 48, 160
_FEW_NEIGHBOURS, _MOST_NEIGHBOURS = 12, 25


class Geometry:
    """`rows` are the features in `space`, and `reduced` is their dense part along its main `axes`."""

    def __init__(self, features: Features, ignored: Collection[str] = ()) -> None:
        self.has_vectors = bool(features.vectors)
        self.space = Space.fit(features, weigh(features, ignored), ignored)
        self.rows = self.space.embed(features)
        self.axes = principal_axes(self.rows.dense, _WIDTH)
        self.reduced = self.rows.dense @ self.axes
        self.neighbours = nearest(self.rows, min(len(features) - 1, _MOST_NEIGHBOURS))

    def suited_to(self, count: int) -> tuple[csr_array, Floats]:
        """The neighbour graph for `count` clusters, and the points smoothed over it.

        A row's neighbours stay well short of a mean cluster's size, so that they can all be in its own.
        """
        mean_size = len(self.reduced) // count
        graph = neighbour_graph(
            self.neighbours[:, : max(min(mean_size // 2, _FEW_NEIGHBOURS), mean_size // 4)]
        )
        return graph, smoothed(self.reduced[:, : np.clip(2 * count, _NARROWEST, _WIDEST)], graph)
