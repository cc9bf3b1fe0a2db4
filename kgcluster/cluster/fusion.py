"""The default method."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from kgcluster.cluster.arrays import largest_first, membership, repeatable
from kgcluster.cluster.constraints import Constraints
from kgcluster.cluster.features import Features
from kgcluster.cluster.granularity import choose_count
from kgcluster.cluster.guidance import Guidance
from kgcluster.cluster.model import Model
from kgcluster.cluster.neighbours import nearest, neighbour_graph, smoothed
from kgcluster.cluster.partition import partition
from kgcluster.cluster.refinement import refine
from kgcluster.cluster.scorer import Trainer
from kgcluster.cluster.seeding import seeded
from kgcluster.cluster.space import Space
from kgcluster.cluster.tree import Tree, check_count
from kgcluster.cluster.weights import weigh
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
            space = Space.fit(features, weigh(features, guidance.ignored), guidance.ignored)
            rows = space.embed(features)
            trainer = Trainer(rows)
            neighbours = nearest(rows, min(size - 1, _MOST_NEIGHBOURS))
            if (count := n_clusters) is None:
                graph = neighbour_graph(neighbours[:, : int(np.clip(np.sqrt(size) / 2, 3, 20))])
                count = choose_count(smoothed(trainer.reduced[:, :128], graph), trainer.reduced, graph)
                count = min(max(count, constraints.fewest()), constraints.most)
            check_count(count, size)
            constraints.check(count)
            if count < guidance.seeds:
                raise InputError(f"The steering seeds {guidance.seeds} clusters, and k is {count}. Raise k.")
            graph = neighbour_graph(
                neighbours[:, : max(min(size // (2 * count), _FEW), size // (_DIV * count))]
            )
            points = smoothed(trainer.reduced[:, : np.clip(2 * count, _DIMS, 160)], graph)
            labels = partition(points, count, seed)
            if guidance.seeds:
                labels = seeded(points, labels, guidance, features.views["terms"])
            shares = membership(labels).toarray()
            shares = refine(trainer, graph, shares, constraints.fixed(shares))
            labels = largest_first(constraints.assign(shares), features.copies)
            return Model.of(space, rows, Tree(labels, points, features.copies))


_MOST_NEIGHBOURS, _FEW, _DIV, _DIMS = 40, 10, 4, 48
