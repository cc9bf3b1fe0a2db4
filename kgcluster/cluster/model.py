"""A fitted partition: it places new rows, and says why."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kgcluster.cluster import archive
from kgcluster.cluster.arrays import (
    centroids,
    largest_first,
    membership,
    principal_axes,
    repeatable,
    softmax,
    unit,
)
from kgcluster.cluster.features import Features, Floats, Ints
from kgcluster.cluster.scorer import Scorer, Trainer
from kgcluster.cluster.space import DenseChannel, Rows, Share, Space, SparseChannel
from kgcluster.cluster.tree import Tree
from kgcluster.cluster.weights import weigh

__all__ = ["Model", "Placement", "Share", "Tree"]


@dataclass(frozen=True)
class Placement:
    """For each row: up to three clusters, best first; the confidence in each; whether it fits nowhere."""

    clusters: Ints
    confidence: Floats
    misfit: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
    nearest: Ints


@dataclass(frozen=True)
class Model:
    space: Space
    scorer: Scorer
    tree: Tree
    centres: Floats
    axes: Floats
    typicality: Floats
    placement: Placement

    @classmethod
    def fit(
        cls,
        features: Features,
        labels: Ints,
        seed: int,
        linkage: Floats | None = None,
        ignored: Collection[str] = (),
    ) -> Self:
        with repeatable():
            space = Space.fit(features, weigh(features, tuple(ignored)), ignored)
            rows = space.embed(features)
            points = unit(rows.dense @ principal_axes(rows.dense, 64))
            return cls.of(
                space, rows, Tree(largest_first(labels, features.copies), points, features.copies, linkage)
            )

    @classmethod
    def of(cls, space: Space, rows: Rows, tree: Tree) -> Self:
        scorer, scores = Trainer(rows).fit(membership(tree.labels).toarray())
        centres = unit(centroids(rows.dense, tree.labels))
        typicality = np.einsum("ij,ij->i", unit(rows.dense), centres[tree.labels])
        placement = _rank(scores, typicality, tree.labels, np.arange(len(typicality)))
        axes = principal_axes(rows.dense, tree.points.shape[1])
        return cls(space, scorer, tree, centres, axes, typicality, placement)

    @property
    def labels(self) -> Ints:
        return self.tree.labels

    @property
    def points(self) -> Floats:
        return self.tree.points

    @property
    def weights(self) -> dict[str, float]:
        return self.space.weights

    @property
    def cohesion(self) -> Floats:
        return centroids(self.typicality[:, None], self.labels)[:, 0]

    def affinities(self, features: Features) -> Floats:
        return self.scorer.scores(self.space.embed(features))

    def place(self, features: Features) -> Placement:
        rows = self.space.embed(features)
        scores = self.scorer.scores(rows)
        labels = scores.argmax(axis=1)
        nearest = np.where(labels[:, None] == self.labels, rows.dense @ self.axes @ self.points.T, -9).argmax(
            1
        )
        return _rank(scores, np.einsum("ij,ij->i", unit(rows.dense), self.centres[labels]), labels, nearest)

    def evidence(self, features: Features, cluster: int) -> list[Share]:
        row = self.space.embed(features)
        sparse = row.sparse.toarray()[0] * self.scorer.sparse[:, cluster]
        shares = self.space.shares(sparse, row.dense[0] * self.scorer.dense[:, cluster])
        return _largest_first([*shares, Share("prior", None, float(self.scorer.bias[cluster]))])

    def compare(self, features: Features) -> list[Share]:
        pair = self.space.embed(features)
        return _largest_first(self.space.shares(pair.sparse.toarray().prod(axis=0), pair.dense.prod(axis=0)))

    def save(self, folder: Path) -> None:
        archive.write(folder, self)

    @classmethod
    def load(cls, folder: Path) -> Self:
        model: Self = archive.read(folder, (cls, Space, SparseChannel, DenseChannel, Scorer, Tree, Placement))
        return model


def _rank(scores: Floats, typicality: Floats, labels: Ints, nearest: Ints) -> Placement:
    chances = softmax(scores)
    order = -chances
    order[np.arange(len(labels)), labels] = -np.inf
    clusters = np.argsort(order, axis=1, kind="stable")[:, :3]
    return Placement(clusters, np.take_along_axis(chances, clusters, 1), typicality < 0.1, nearest)


def _largest_first(shares: Iterable[Share]) -> list[Share]:
    return sorted(shares, key=lambda share: -share.value)
