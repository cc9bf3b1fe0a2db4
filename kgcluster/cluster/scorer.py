"""A linear score for each cluster: a discriminant on the dense columns, plus naive Bayes on the sparse."""

from dataclasses import dataclass

import numpy as np

from kgcluster.cluster.arrays import TINY, principal_axes
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.space import Rows

_WIDTH = 200
_DENSE_WEIGHT, _SPARSE_WEIGHT = 0.25, 2.0
_SHRINK_ROWS = 200
_SMOOTHING = 0.1
_SPHERE = 0.0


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
    """Fits scorers to the same rows, again and again. `reduced` is their dense part on its main `axes`."""

    def __init__(self, rows: Rows) -> None:
        self.axes = principal_axes(rows.dense, _WIDTH)
        self.reduced = rows.dense @ self.axes
        self._scatter = self.reduced.T @ self.reduced
        self._sparse = rows.sparse

    def fit(self, shares: Floats) -> tuple[Scorer, Floats]:
        """`shares` says how far each row is in each cluster.

        Also returns the rows' scores with each left out of its cluster, where it would only confirm itself.
        """
        own = shares.argmax(axis=1)
        dense, bias, scores = self._discriminant(shares, own)
        sparse, sparse_scores = self._bayes(shares, own)
        scores *= _DENSE_WEIGHT
        scores += _SPARSE_WEIGHT * sparse_scores
        parts = (_SPARSE_WEIGHT * sparse, _DENSE_WEIGHT * self.axes @ dense, _DENSE_WEIGHT * bias)
        return Scorer(*(part - part.mean(axis=-1, keepdims=True) for part in parts)), scores

    def _discriminant(self, shares: Floats, own: Ints) -> tuple[Floats, Floats, Floats]:
        points = self.reduced
        size, width = points.shape
        mass = shares.sum(axis=0) + 1
        means = (points.T @ shares) / mass
        within = (self._scatter - (means * mass) @ means.T) / size
        shrinkage = _SHRINK_ROWS / (_SHRINK_ROWS + size / len(mass)) * 0.9 + 0.1
        sphere = max(float(within.trace()), TINY) / max(width, 1) * np.eye(width, dtype=np.float32)
        precision = np.linalg.inv((1 - shrinkage) * within + shrinkage * sphere)
        weights = precision @ means
        bias = -(weights * means).sum(axis=0) / 2
        scores = points @ weights + bias
        everyone = np.arange(size)
        half_length = np.einsum("ij,ij->i", points @ precision, points) / 2
        stretch = (mass[own] / (mass[own] - shares[everyone, own])) ** 2
        scores[everyone, own] = (scores[everyone, own] - half_length) * stretch + half_length
        if _SPHERE:
            lengths = np.sqrt(-2 * bias) + TINY
            factor = (lengths.mean() / lengths) ** _SPHERE
            scores = (scores - bias) * factor + bias * factor**2
            weights, bias = weights * factor, bias * factor**2
        return weights, bias, scores

    def _bayes(self, shares: Floats, own: Ints) -> tuple[Floats, Floats]:
        matrix = self._sparse
        counts = matrix.T @ shares + np.float32(_SMOOTHING)
        weights = np.log(counts / counts.sum(axis=0))
        scores = matrix @ weights
        everyone = np.arange(len(shares))
        row_of_cell = np.repeat(everyone, np.diff(matrix.indptr))
        given = matrix.data * shares[everyone, own][row_of_cell]
        loss = matrix.data * np.log1p(-given / counts[matrix.indices, own[row_of_cell]])
        scores[everyone, own] += np.bincount(row_of_cell, loss, len(shares))
        return weights, scores
