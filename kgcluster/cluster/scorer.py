"""A linear score of how well a row fits each cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgcluster.cluster.arrays import centroids, membership
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.space import Rows


@dataclass(frozen=True)
class Scorer:
    sparse: Floats
    dense: Floats
    bias: Floats

    @classmethod
    def fit(cls, rows: Rows, labels: Ints) -> Self:
        members = membership(labels)
        sparse = (rows.sparse.T @ members).toarray() / members.sum(axis=0)
        dense = centroids(rows.dense, labels).T
        lengths = np.sqrt((sparse**2).sum(axis=0) + (dense**2).sum(axis=0)) / 20 + 1e-6
        return cls(sparse / lengths, dense / lengths, np.zeros(len(lengths), np.float32))

    def scores(self, rows: Rows) -> Floats:
        dense = rows.dense.astype(np.float64) @ self.dense
        scores: Floats = (dense + rows.sparse @ self.sparse + self.bias).astype(np.float32)
        return scores
