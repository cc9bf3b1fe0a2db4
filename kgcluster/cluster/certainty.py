"""How sure a placement is, and whether a row fits anywhere."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcluster.cluster.arrays import TINY, blocks, centroids, unit
from kgcluster.cluster.features import Floats, Ints

Flags = NDArray[np.bool_]

_LISTED = 3
# A cluster that trails by a score of x has the odds (1 + x / scale) ** -power. A softmax is far too sure.
_ODDS_SCALE, _ODDS_POWER = 4.0, 1.5
_MISFIT_DISCOUNT = 0.5
# A misfit's cosine is under this share of the median one, and this many deviations below it.
_MISFIT_SHARE, _MISFIT_DEVIATIONS = 0.4, 2.0


@dataclass(frozen=True)
class Placement:
    """For each row: its cluster and up to two next best, the confidence in each, whether it fits nowhere,
    and the nearest fitted row of its cluster.
    """

    clusters: Ints
    confidence: Floats
    misfit: Flags
    nearest: Ints

    @classmethod
    def of(cls, labels: Ints, scores: Floats, misfit: Flags, nearest: Ints) -> Self:
        clusters = np.empty((len(labels), min(_LISTED, scores.shape[1])), np.int64)
        for block in blocks(len(labels), 4096):
            own = labels[block, None] == np.arange(scores.shape[1])
            clusters[block] = np.argsort(np.where(own, -np.inf, -scores[block]), kind="stable")[:, :_LISTED]
        listed = np.take_along_axis(scores, clusters, 1)
        odds = (1 + (listed.max(axis=1, keepdims=True) - listed) / _ODDS_SCALE) ** -_ODDS_POWER
        odds /= odds.sum(axis=1, keepdims=True)
        odds[misfit] *= _MISFIT_DISCOUNT
        return cls(clusters, odds, misfit, nearest)


@dataclass(frozen=True)
class Reach:
    """`centres` are the clusters' unit centroids. A row whose cosine to its own is below `floor` misfits."""

    centres: Floats
    floor: float

    @classmethod
    def fit(cls, dense: Floats, labels: Ints) -> tuple[Self, Floats, Flags]:
        """Also returns each row's cosine to its centre, and whether it misfits."""
        means, sizes = centroids(dense, labels), np.bincount(labels)[labels]
        cosines = _cosines(dense, unit(means), labels)
        # A newcomer adds nothing to its centre, so a fitted row is judged without its own part of it too.
        own = np.sqrt(np.einsum("ij,ij->i", dense, dense))
        whole = np.linalg.norm(means, axis=1)[labels] * sizes
        rest = np.sqrt(np.maximum(whole**2 - 2 * whole * own * cosines + own**2, TINY))
        held_out, judged = (whole * cosines - own) / rest, sizes > 1
        floor = _floor(held_out[judged])
        return cls(unit(means), floor), cosines, judged & (held_out < floor)

    def misfits(self, dense: Floats, labels: Ints) -> Flags:
        return _cosines(dense, self.centres, labels) < self.floor


def _floor(cosines: Floats) -> float:
    """Below any cosine if the rows are no nearer their centres than chance, as when there is one cluster."""
    if not len(cosines) or (usual := float(np.median(cosines))) <= 0:
        return -2.0
    deviation = 1.4826 * float(np.median(np.abs(cosines - usual)))
    return min(_MISFIT_SHARE * usual, usual - _MISFIT_DEVIATIONS * deviation)


def _cosines(dense: Floats, centres: Floats, labels: Ints) -> Floats:
    cosines = np.empty(len(labels), np.float32)
    for block in blocks(len(labels), 4096):
        cosines[block] = np.einsum("ij,ij->i", unit(dense[block]), centres[labels[block]])
    return cosines.clip(-1, 1)
