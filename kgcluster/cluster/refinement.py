"""Reassigning rows by their own evidence and their neighbours'."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import softmax
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.scorer import Trainer

_ROUNDS = 6
_VOTE = 2.0
_BLEND = 0.3


def refine(trainer: Trainer, graph: csr_array, shares: Floats, fixed: Ints) -> Floats:
    """How far each row is in each cluster. A row stays in its `fixed` cluster, unless that is -1."""
    held = np.flatnonzero(fixed >= 0)
    certain = np.eye(shares.shape[1], dtype=np.float32)[fixed[held]]
    shares[held] = certain
    for _ in range(_ROUNDS):
        shares = softmax(trainer.fit(shares)[1] + _VOTE * np.log(graph @ shares + 0.01))
        shares += _BLEND * (graph @ shares - shares)
        shares[held] = certain
    return shares
