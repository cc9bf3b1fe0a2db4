"""A fitted partition: it places new rows, and says why."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kgcluster.cluster import archive
from kgcluster.cluster.arrays import blocks, largest_first, membership, repeatable, unit
from kgcluster.cluster.certainty import Placement, Reach
from kgcluster.cluster.features import Features, Floats, Ints
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.scorer import Scorer, Trainer
from kgcluster.cluster.space import DenseChannel, Leak, Share, Space, SparseChannel, by_value
from kgcluster.cluster.tree import Tree

__all__ = ["Model", "Placement", "Share", "Tree"]


@dataclass(frozen=True)
class Model:
    """`axes` take a dense row to the space of `points`. `typicality` and `placement` are the fitted rows'."""

    space: Space
    scorer: Scorer
    reach: Reach
    tree: Tree
    axes: Floats
    typicality: Floats
    placement: Placement

    @classmethod
    def fit(
        cls,
        features: Features,
        labels: Ints,
        *,
        linkage: Floats | None = None,
        ignored: Collection[str] = (),
    ) -> Self:
        """A model of clusters that were made some other way."""
        labels = largest_first(labels, features.copies)
        with repeatable():
            geometry = Geometry(features, ignored)
            _, points = geometry.suited_to(int(labels.max()) + 1)
            return cls.of(geometry, Tree(labels, unit(points), features.copies, linkage))

    @classmethod
    def of(cls, geometry: Geometry, tree: Tree) -> Self:
        labels = tree.labels
        scorer, scores = Trainer(geometry).fit(membership(labels).toarray())
        reach, typicality, misfit = Reach.fit(geometry.rows.dense, labels)
        placement = Placement.of(labels, scores, misfit, np.arange(len(labels)))
        axes = geometry.axes[:, : tree.points.shape[1]]
        return cls(geometry.space, scorer, reach, tree, axes, typicality, placement)

    @property
    def labels(self) -> Ints:
        return self.tree.labels

    @property
    def points(self) -> Floats:
        return self.tree.points

    @property
    def weights(self) -> dict[str, float]:
        return self.space.weights

    def affinities(self, features: Features) -> Floats:
        """Shape (rows, clusters): the scores that `evidence` breaks down."""
        return self.scorer.scores(self.space.embed(features))

    def place(self, features: Features) -> Placement:
        """Each row goes by its own features alone."""
        with repeatable():
            rows = self.space.embed(features)
            scores = self.scorer.scores(rows)
            labels = scores.argmax(axis=1)
            misfit = self.reach.misfits(rows.dense, labels)
            return Placement.of(labels, scores, misfit, self._nearest(rows.dense @ self.axes, labels))

    def _nearest(self, points: Floats, labels: Ints) -> Ints:
        nearest = np.zeros(len(labels), np.int64)
        for cluster in np.unique(labels):
            newcomers, members = np.flatnonzero(labels == cluster), np.flatnonzero(self.labels == cluster)
            theirs = self.points[members].T
            for block in blocks(len(newcomers), 256):
                nearest[newcomers[block]] = members[(points[newcomers[block]] @ theirs).argmax(axis=1)]
        return nearest

    def evidence(self, features: Features, cluster: int) -> list[Share]:
        """The terms of one row's score for a cluster."""
        row = self.space.embed(features)
        sparse = row.sparse.toarray()[0] * self.scorer.sparse[:, cluster]
        shares = self.space.shares(sparse, row.dense[0] * self.scorer.dense[:, cluster])
        return by_value([*shares, Share("prior", None, float(self.scorer.bias[cluster]))])

    def compare(self, features: Features) -> list[Share]:
        """The terms of two rows' similarity."""
        pair = self.space.embed(features)
        return by_value(self.space.shares(pair.sparse.toarray().prod(axis=0), pair.dense.prod(axis=0)))

    def save(self, folder: Path) -> None:
        archive.write(folder, self)

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = (cls, Space, SparseChannel, DenseChannel, Leak, Scorer, Reach, Tree, Placement)
        model: Self = archive.read(folder, parts)
        return model
