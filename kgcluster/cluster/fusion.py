"""The default method: every view in one space, smoothed over its neighbour graph, partitioned and refined."""

from dataclasses import dataclass, field
from typing import ClassVar

from kgcluster.cluster.arrays import largest_first, repeatable, unit
from kgcluster.cluster.constraints import Constraints
from kgcluster.cluster.features import Features
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.granularity import choose_count
from kgcluster.cluster.guidance import Guidance
from kgcluster.cluster.method import Method
from kgcluster.cluster.model import Model
from kgcluster.cluster.refinement import refine
from kgcluster.cluster.seeding import seeded
from kgcluster.cluster.start import first_partition
from kgcluster.cluster.tree import Tree, check_count


@dataclass(frozen=True)
class Fusion(Method):
    """No step draws lots, so every seed gives the same clusters. Time and memory are near linear."""

    guidance: Guidance = field(default_factory=Guidance)

    name: ClassVar[str] = "fusion"
    uses_vectors: ClassVar[bool] = True

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        check_count(1 if n_clusters is None else n_clusters, len(features))
        constraints = Constraints(self.guidance, len(features))
        with repeatable():
            geometry = Geometry(features, self.guidance.ignored)
            count = n_clusters or constraints.closest_count(choose_count(features, geometry))
            constraints.check(count)
            graph, points = geometry.suited_to(count)
            pooled = constraints.pooled(points)
            labels = first_partition(pooled, geometry, graph, count)
            if self.guidance.seeds:
                labels = seeded(unit(pooled), labels, self.guidance, features.views["terms"])
            labels = largest_first(refine(geometry, graph, labels, constraints), features.copies)
            return Model.of(geometry, Tree(labels, unit(points), features.copies))
