"""A linear score for each cluster: a discriminant on the dense columns plus naive Bayes on the sparse ones."""

from dataclasses import dataclass

import numpy as np

from kgcluster.cluster.arrays import TINY
from kgcluster.cluster.features import Floats
from kgcluster.cluster.space import Rows

_DENSE_WEIGHT, _SPARSE_WEIGHT = 0.1, 1.0
_SHRINKAGE = 0.5
_SMOOTHING = 0.05


@dataclass(frozen=True)
class Scorer:
    """A row's scores are `row.sparse @ sparse + row.dense @ dense + bias`.

    Weights are centred over the clusters, so a positive term speaks for a cluster against the others.
    """

    sparse: Floats
    dense: Floats
    bias: Floats

    def scores(self, rows: Rows) -> Floats:
        # Double precision, so that a row's scores do not depend on which rows come with it.
        dense = rows.dense.astype(np.float64) @ self.dense
        scores: Floats = (dense + rows.sparse @ self.sparse + self.bias).astype(np.float32)
        return scores


class Trainer:
    """Fits scorers to the same rows, again and again."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._scatter = rows.dense.T @ rows.dense

    def fit(self, shares: Floats) -> tuple[Scorer, Floats]:
        """`shares` says how far each row is in each cluster.

        Also returns the rows' scores with each left out of its cluster, or it would only confirm itself.
        """
        dense, bias, dense_scores = self._discriminant(shares)
        sparse, sparse_scores = self._bayes(shares)
        parts = (_SPARSE_WEIGHT * sparse, _DENSE_WEIGHT * dense, _DENSE_WEIGHT * bias)
        scorer = Scorer(*(part - part.mean(axis=-1, keepdims=True) for part in parts))
        return scorer, _DENSE_WEIGHT * dense_scores + _SPARSE_WEIGHT * sparse_scores

    def _discriminant(self, shares: Floats) -> tuple[Floats, Floats, Floats]:
        points = self._rows.dense
        size, width = points.shape
        mass = shares.sum(axis=0) + 1
        means = (points.T @ shares) / mass
        within = (self._scatter - (means * mass) @ means.T) / size
        spread = max(float(within.trace()), TINY) / max(width, 1)
        precision = np.linalg.inv(
            (1 - _SHRINKAGE) * within + _SHRINKAGE * spread * np.eye(width, dtype=np.float32)
        )
        weights = precision @ means
        bias = -(weights * means).sum(axis=0) / 2
        lengths = np.einsum("ij,ij->i", points @ precision, points)[:, None] / 2
        held_out = (points @ weights + bias - lengths) * (mass / (mass - shares)) ** 2
        return weights, bias, held_out

    def _bayes(self, shares: Floats) -> tuple[Floats, Floats]:
        matrix = self._rows.sparse
        counts = matrix.T @ shares + np.float32(_SMOOTHING)
        weights = np.log(counts / counts.sum(axis=0))
        scores = matrix @ weights
        everyone, own = np.arange(len(shares)), shares.argmax(axis=1)
        row_of_cell = np.repeat(everyone, np.diff(matrix.indptr))
        given = matrix.data * shares[everyone, own][row_of_cell]
        loss = matrix.data * np.log1p(-given / counts[matrix.indices, own[row_of_cell]])
        scores[everyone, own] += np.bincount(row_of_cell, loss, len(shares))
        return weights, scores
