"""Reassigning rows by their own evidence and their neighbours'."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import membership, softmax
from kgcluster.cluster.constraints import Constraints
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.geometry import Geometry
from kgcluster.cluster.scorer import Trainer

_ROUNDS = 8
_FEWEST_TO_LEARN = 3
_VOTE, _VOTE_ROWS = 1.0, 150
_BLEND = 0.3


def refine(geometry: Geometry, graph: csr_array, labels: Ints, constraints: Constraints) -> Ints:
    """Better labels, which keep every constraint."""
    trainer, shares = Trainer(geometry), membership(labels).toarray()
    # Left out of a tiny cluster, a row would leave nothing to return to.
    tiny = np.bincount(labels)[labels] < _FEWEST_TO_LEARN
    held = np.where(constraints.pins >= 0, constraints.pins, np.where(tiny, labels, -1))
    shares = _settle(trainer, graph, shares, held)
    if constraints.links.any():
        shares = _settle(
            trainer, graph, shares, np.where(constraints.links, constraints.assign(shares), held)
        )
    return constraints.assign(shares)


def _settle(trainer: Trainer, graph: csr_array, shares: Floats, held: Ints) -> Floats:
    """How far each row is in each cluster. A row stays in its `held` cluster, unless that is -1."""
    size, count = shares.shape
    # Small clusters teach the scorer little, so their rows listen more to their neighbours.
    vote = _VOTE + _VOTE_ROWS / max(size / count, 25)
    staying = np.flatnonzero(held >= 0)
    for _ in range(_ROUNDS):
        scores = trainer.fit(shares)[1]
        scores += vote * np.log(graph @ shares + 0.01)
        shares = softmax(scores)
        shares += _BLEND * (graph @ shares - shares)
        shares[staying] = 0
        shares[staying, held[staying]] = 1
    return shares
