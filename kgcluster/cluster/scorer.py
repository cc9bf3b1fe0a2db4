"""A linear score for each cluster: a discriminant on the dense columns, plus naive Bayes on the sparse."""

from dataclasses import dataclass

import numpy as np

from kgcluster.cluster.arrays import TINY, blocks
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.space import Rows

_DENSE_WEIGHT, _SPARSE_WEIGHT, _PRIOR_WEIGHT = 0.25, 1.0, 0.25
# With this many rows a cluster, the covariance is trusted half as far as it ever is.
_SHRINK_ROWS = 80
_SMOOTHING = 0.04
_LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class Scorer:
    """A row's scores are `row.sparse @ sparse + row.dense @ dense + bias`.

    Weights are centred over the clusters, so a positive term speaks for a cluster against the others.
    """

    sparse: Floats
    dense: Floats
    bias: Floats

    def scores(self, rows: Rows) -> Floats:
        scores: Floats = rows.sparse @ self.sparse + self.bias
        for block in blocks(len(scores), 4096):
            # Double precision, so that a row's scores do not depend on which rows come with it.
            scores[block] += rows.dense[block].astype(np.float64) @ self.dense
        return scores


class Trainer:
    """Fits scorers to the same rows, again and again."""

    def __init__(self, geometry: Geometry) -> None:
        self._axes, self._points, self._sparse = geometry.axes, geometry.reduced, geometry.rows.sparse
        self._scatter = self._points.T @ self._points

    def fit(self, shares: Floats) -> tuple[Scorer, Floats]:
        """`shares` says how far each row is in each cluster.

        Also returns the rows' scores with each left out of its cluster, where it would only confirm itself.
        """
        own = shares.argmax(axis=1)
        dense, scores = self._discriminant(shares, own)
        sparse, sparse_scores = self._bayes(shares, own)
        scores *= _DENSE_WEIGHT
        scores += _SPARSE_WEIGHT * sparse_scores
        prior = _PRIOR_WEIGHT * np.log(shares.sum(axis=0) + 1)
        scores += prior
        parts = (_SPARSE_WEIGHT * sparse, _DENSE_WEIGHT * self._axes @ dense, prior)
        return Scorer(*(part - part.mean(axis=-1, keepdims=True) for part in parts)), scores

    def _discriminant(self, shares: Floats, own: Ints) -> tuple[Floats, Floats]:
        points = self._points
        size, width = points.shape
        mass = shares.sum(axis=0) + 1
        means = (points.T @ shares) / mass
        within = (self._scatter - (means * mass) @ means.T) / size
        trust = 0.9 * size / (size + _SHRINK_ROWS * len(mass))
        sphere = max(float(within.trace()), _LEAST_SPREAD) / max(width, 1) * np.eye(width, dtype=np.float32)
        precision = np.linalg.inv(trust * within + (1 - trust) * sphere)
        weights = precision @ means
        squares = np.maximum((weights * means).sum(axis=0), TINY)
        products = points @ weights

        everyone = np.arange(size)
        half_square = np.einsum("ij,ij->i", points @ precision, points) / 2
        distance = half_square - products[everyone, own] + squares[own] / 2
        products[everyone, own] -= distance * ((mass[own] / (mass[own] - shares[everyone, own])) ** 2 - 1)

        # Every mean is put at the same distance from the origin. Else the vaguest cluster, whose mean is
        # nearest to it, would collect all the rows that say little.
        stretch = np.sqrt(squares).mean() / np.sqrt(squares)
        products *= stretch
        return weights * stretch, products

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
