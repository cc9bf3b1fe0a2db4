"""How sure a placement is, and whether a row fits anywhere."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcluster.cluster.arrays import TINY, blocks, centroids, softmax, unit
from kgcluster.cluster.features import Floats, Ints

# Scores are scaled so that the median row leads its runner-up by this much.
_USUAL_LEAD = 3.0
# A misfit is less than this share as close to its cluster's centre as the median row is.
_MISFIT = 0.4
_LISTED = 3


@dataclass(frozen=True)
class Certainty:
    """`centres` are the clusters' unit centroids. A row whose cosine to its own is below `floor` misfits."""

    sharpness: float
    centres: Floats
    floor: float

    @classmethod
    def fit(cls, dense: Floats, scores: Floats, labels: Ints) -> tuple[Self, Floats, NDArray[np.bool_]]:
        """From held-out `scores`. Also returns each row's cosine to its centre, and whether it misfits."""
        leads = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)
        sharpness = min(_USUAL_LEAD / max(float(np.median(leads)), TINY), 1.0) if leads.size else 1.0

        means, sizes = centroids(dense, labels), np.bincount(labels)[labels]
        centres = unit(means)
        typicality = _cosines(dense, centres, labels)
        # A newcomer adds nothing to its centre, so a fitted row is judged without its own part of it too.
        own, whole = (
            np.sqrt(np.einsum("ij,ij->i", dense, dense)),
            np.linalg.norm(means, axis=1)[labels] * sizes,
        )
        rest = np.sqrt(np.maximum(whole**2 - 2 * whole * own * typicality + own**2, TINY))
        held_out, judged = (whole * typicality - own) / rest, sizes > 1
        usual = float(np.median(held_out[judged])) if judged.any() else 0.0
        floor = _MISFIT * usual if usual > 0 else -2.0
        return cls(sharpness, centres, floor), typicality, judged & (held_out < floor)

    def chances(self, scores: Floats) -> Floats:
        return softmax(scores * np.float32(self.sharpness))

    def misfits(self, dense: Floats, labels: Ints) -> NDArray[np.bool_]:
        return _cosines(dense, self.centres, labels) < self.floor


def ranked(chances: Floats, labels: Ints) -> tuple[Ints, Floats]:
    """Each row's own cluster, then its next best, and their chances."""
    order = -chances
    order[np.arange(len(labels)), labels] = -np.inf
    clusters = np.empty((len(labels), min(_LISTED, chances.shape[1])), np.int64)
    for block in blocks(len(labels), 4096):
        clusters[block] = np.argsort(order[block], axis=1, kind="stable")[:, :_LISTED]
    return clusters, np.take_along_axis(chances, clusters, 1)


def _cosines(dense: Floats, centres: Floats, labels: Ints) -> Floats:
    cosines = np.empty(len(labels), np.float32)
    for block in blocks(len(labels), 4096):
        cosines[block] = np.einsum("ij,ij->i", unit(dense[block]), centres[labels[block]])
    return cosines.clip(-1, 1)
