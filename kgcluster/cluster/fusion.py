"""The default method."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from kgcluster.cluster.arrays import centroids, largest_first, principal_axes, repeatable, unit
from kgcluster.cluster.features import Features
from kgcluster.cluster.granularity import choose_count
from kgcluster.cluster.guidance import Guidance
from kgcluster.cluster.model import Model
from kgcluster.cluster.neighbours import nearest, neighbour_graph
from kgcluster.cluster.partition import after_merges, divide, kmeans, ward
from kgcluster.cluster.space import Space
from kgcluster.cluster.tree import Tree, check_count
from kgcluster.cluster.weights import view_weights


@dataclass(frozen=True)
class Fusion:
    guidance: Guidance = field(default_factory=Guidance)

    name: ClassVar[str] = "fusion"
    uses_vectors: ClassVar[bool] = True

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        size = len(features)
        count = choose_count(np.empty((size, 0))) if n_clusters is None else n_clusters
        check_count(count, size)
        with repeatable():
            space = Space.fit(features, view_weights(features), self.guidance.ignored)
            rows = space.embed(features)
            points = rows.dense @ principal_axes(rows.dense, min(max(2 * count, 32), 160))
            if size > 4 * count:
                graph = neighbour_graph(nearest(rows, min(size // (4 * count), 40)))
                for _ in range(4):
                    points = graph @ points
            points = unit(points)
            groups = divide(points, np.zeros(size, np.int64), min(size, 4 * count + 100))
            labels = after_merges(ward(centroids(points, groups), np.bincount(groups))[0], count)[groups]
            labels = kmeans(points, centroids(points, labels))
            return Model.of(
                space, rows, Tree(largest_first(labels, features.copies), points, features.copies)
            )
