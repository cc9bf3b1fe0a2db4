"""Reassigning rows by their own evidence and their neighbours'."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import softmax
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.scorer import Trainer

_ROUNDS = 10


def refine(trainer: Trainer, graph: csr_array, shares: Floats, fixed: Ints) -> Floats:
    """How far each row is in each cluster. A row stays in its `fixed` cluster, unless that is -1."""
    held = np.flatnonzero(fixed >= 0)
    certain = np.eye(shares.shape[1], dtype=np.float32)[fixed[held]]
    for _ in range(_ROUNDS):
        shares = softmax(trainer.fit(shares)[1])
        shares[held] = certain
        shares = (shares + graph @ shares) / 2
        shares[held] = certain
    return shares
