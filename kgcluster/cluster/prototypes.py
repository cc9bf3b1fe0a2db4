"""k-means and the self-organising map, under a blend of cosines.

Both keep a prototype for each cluster, with a part in each space, and give a row to the prototype with the
highest blended cosine. The rows stay sparse; only the prototypes are dense.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import TINY
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.partition import best_of

_MAX_ROUNDS = 50
_EPOCHS = 20
# A neighbour at distance 1 then pulls with a strength of about 0.004.
_LAST_RADIUS = 0.3


class Blend:
    """Rows in several spaces, each of length one or zero, and the weight of each space's cosine."""

    def __init__(self, spaces: Sequence[csr_array | Floats], weights: Sequence[float]) -> None:
        # Stored by column, the wide prototypes are read and written in order, which halves the time.
        stored = (space if isinstance(space, np.ndarray) else space.tocsc() for space in spaces)
        self._parts = list(zip(stored, weights, strict=True))
        self.own_similarity = sum(weight * (space * space).sum(axis=1) for space, weight in self._parts)

    def similarities(self, mixtures: Floats) -> Floats:
        """From each row to each prototype, which is a column of weights on the rows. The shapes are equal."""
        mixtures = mixtures.astype(np.float32, copy=False)
        total = np.zeros_like(mixtures)
        for space, weight in self._parts:
            prototypes = space.T @ mixtures
            lengths = np.sqrt(np.einsum("ij,ij->j", prototypes, prototypes))
            total += (space @ prototypes) * (weight / np.maximum(lengths, TINY))
        return total


def k_means(blend: Blend, count: int, copies: Ints, random: np.random.Generator) -> tuple[Ints, float]:
    """Labels, and the rows' total similarity to their prototypes."""
    labels, alone = _seed(blend, count, copies, random), np.eye(count)
    for _ in range(_MAX_ROUNDS):
        previous, (labels, total) = labels, _move(blend, labels, copies, alone)
        if np.array_equal(previous, labels):
            break
    return labels, total


def self_organising_map(
    blend: Blend, count: int, copies: Ints, random: np.random.Generator
) -> tuple[Ints, float]:
    """Kohonen's batch map, with a neuron for each cluster on a near-square grid. Returns as `k_means` does.

    The Gaussian neighbourhood shrinks from half the grid's width until neighbours barely pull.
    """
    width = int(np.ceil(np.sqrt(count)))
    grid = np.column_stack(np.divmod(np.arange(count), width))
    squared = ((grid[:, None] - grid) ** 2).sum(axis=2)
    labels = _seed(blend, count, copies, random)
    for radius in np.geomspace(width / 2, _LAST_RADIUS, _EPOCHS):
        # The cap keeps subnormal numbers, which are slow, out of the products.
        pull = np.exp(-np.minimum(squared / (2 * radius**2), 30))
        labels, total = _move(blend, labels, copies, pull)
    return labels, total


def _move(blend: Blend, labels: Ints, copies: Ints, pull: Floats) -> tuple[Ints, float]:
    """Each cluster's rows pull on every prototype as its row of `pull` says; then the rows choose again."""
    scores = blend.similarities(pull[labels] * copies[:, None])
    labels = best_of(scores)
    return labels, float(copies @ scores[np.arange(len(labels)), labels])


def _seed(blend: Blend, count: int, copies: Ints, random: np.random.Generator) -> Ints:
    """Each row's closest among `count` rows drawn by k-means++."""
    size = len(copies)
    scores, closest = np.empty((size, count), np.float32), np.zeros(size)
    for column in range(count):
        odds = copies * np.maximum(blend.own_similarity - closest, TINY)
        drawn = random.choice(size, p=odds / odds.sum())
        scores[:, [column]] = blend.similarities(np.eye(size, 1, -drawn))
        closest = np.maximum(closest, scores[:, column])
    return best_of(scores)
