"""k-means and the self-organising map, under a blend of cosines.

Both keep a prototype for each cluster, with a part in each space, and give a row to the prototype with the
highest blended cosine. The rows stay sparse; only the prototypes are dense.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, issparse

from kgcluster.cluster.arrays import TINY, membership, scale_rows, unit
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.partition import best_of

_MAX_ROUNDS = 50
_EPOCHS = 20
# A neighbour at distance 1 then pulls with a strength of about 0.004.
_LAST_RADIUS = 0.3


@dataclass(frozen=True)
class Blend:
    """Rows in several spaces, each of length one or zero, and the weight of each space's cosine."""

    spaces: Sequence[csr_array | Floats]
    weights: Sequence[float]

    def prototypes(self, members: csr_array, pull: Floats | None = None) -> list[Floats]:
        """The direction of each column of `members`, after mixing the columns by `pull`."""
        members = members.T.tocsr()
        sums = [members @ space for space in self.spaces]
        sums = [part.toarray() if issparse(part) else part for part in sums]
        return [unit(part if pull is None else pull @ part) for part in sums]

    def similarities(self, prototypes: Sequence[Floats]) -> Floats:
        """Shape (rows, prototypes)."""
        parts = zip(self.weights, self.spaces, prototypes, strict=True)
        return np.asarray(sum(weight * (space @ part.T) for weight, space, part in parts))

    def to_row(self, row: int) -> Floats:
        """The similarity of every row to one."""
        alone = csr_array(([np.float32(1)], ([row], [0])), shape=(self.spaces[0].shape[0], 1))
        return self.similarities(self.prototypes(alone))[:, 0]


def k_means(blend: Blend, count: int, copies: Ints, random: np.random.Generator) -> tuple[Ints, float]:
    """Labels, and the rows' total similarity to their prototypes."""
    return _train(blend, copies, _seeds(blend, count, copies, random), [None] * _MAX_ROUNDS)


def self_organising_map(
    blend: Blend, count: int, copies: Ints, random: np.random.Generator
) -> tuple[Ints, float]:
    """Kohonen's batch map, with a neuron for each cluster on a near-square grid. Returns as `k_means` does.

    The Gaussian neighbourhood shrinks from half the grid's width until neighbours barely pull.
    """
    width = int(np.ceil(np.sqrt(count)))
    grid = np.column_stack(np.divmod(np.arange(count), width))
    squared = ((grid[:, None] - grid) ** 2).sum(axis=2)
    radii = np.geomspace(width / 2, _LAST_RADIUS, _EPOCHS)
    pulls = (np.exp(-np.minimum(squared / (2 * radius**2), 30)).astype(np.float32) for radius in radii)
    return _train(blend, copies, _seeds(blend, count, copies, random), pulls)


def _train(blend: Blend, copies: Ints, scores: Floats, pulls: Iterable[Floats | None]) -> tuple[Ints, float]:
    labels = best_of(scores)
    for pull in pulls:
        scores = blend.similarities(blend.prototypes(scale_rows(membership(labels), copies), pull))
        previous, labels = labels, best_of(scores)
        if pull is None and np.array_equal(previous, labels):
            break
    return labels, float(copies @ scores[np.arange(len(labels)), labels])


def _seeds(blend: Blend, count: int, copies: Ints, random: np.random.Generator) -> Floats:
    """Every row's similarity to `count` rows drawn by k-means++."""
    parts = zip(blend.weights, blend.spaces, strict=True)
    own = sum(weight * (space * space).sum(axis=1) for weight, space in parts)
    scores, closest = np.empty((len(copies), count), np.float32), np.zeros(len(copies))
    for column in range(count):
        odds = copies * np.maximum(own - closest, TINY)
        scores[:, column] = blend.to_row(random.choice(len(odds), p=odds / odds.sum()))
        closest = np.maximum(closest, scores[:, column])
    return scores
