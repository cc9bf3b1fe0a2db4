"""The default method."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import centroids, largest_first, membership, principal_axes, repeatable, unit
from kgcluster.cluster.constraints import Constraints
from kgcluster.cluster.features import Features, Floats
from kgcluster.cluster.granularity import choose_count
from kgcluster.cluster.guidance import Guidance
from kgcluster.cluster.model import Model
from kgcluster.cluster.neighbours import nearest, neighbour_graph
from kgcluster.cluster.partition import after_merges, divide, kmeans, ward
from kgcluster.cluster.refinement import refine
from kgcluster.cluster.scorer import Trainer
from kgcluster.cluster.seeding import seeded
from kgcluster.cluster.space import Space
from kgcluster.cluster.tree import Tree, check_count
from kgcluster.cluster.weights import view_weights
from kgcluster.errors import InputError


@dataclass(frozen=True)
class Fusion:
    guidance: Guidance = field(default_factory=Guidance)

    name: ClassVar[str] = "fusion"
    uses_vectors: ClassVar[bool] = True

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        size, guidance = len(features), self.guidance
        constraints = Constraints(guidance, size)
        with repeatable():
            space = Space.fit(features, view_weights(features), guidance.ignored)
            rows = space.embed(features)
            neighbours = nearest(rows, min(size - 1, 40))
            if (count := n_clusters) is None:
                graph = neighbour_graph(neighbours[:, : max(2, min(size // 10, 15))])
                count = choose_count(_smoothed(rows.dense, graph, 128), graph)
                count = min(max(count, constraints.fewest()), constraints.most)
            check_count(count, size)
            constraints.check(count)
            if count < guidance.seeds:
                raise InputError(f"The steering seeds {guidance.seeds} clusters, and k is {count}. Raise k.")
            graph = neighbour_graph(neighbours[:, : max(min(size // (2 * count), 10), size // (4 * count))])
            points = _smoothed(rows.dense, graph, min(max(2 * count, 32), 160))
            groups = divide(points, np.zeros(size, np.int64), min(size, 4 * count + 100))
            labels = after_merges(ward(centroids(points, groups), np.bincount(groups))[0], count)[groups]
            labels = kmeans(points, centroids(points, labels))
            if guidance.seeds:
                labels = seeded(points, labels, guidance, features.views["terms"])
            shares = membership(labels).toarray()
            shares = refine(Trainer(rows), graph, shares, constraints.fixed(shares))
            labels = largest_first(constraints.assign(shares), features.copies)
            return Model.of(space, rows, Tree(labels, points, features.copies))


def _smoothed(dense: Floats, graph: csr_array, width: int) -> Floats:
    points = dense @ principal_axes(dense, width)
    for _ in range(4 if graph.nnz else 0):
        points = graph @ points
    return unit(points)
