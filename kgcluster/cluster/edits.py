"""Changes that a user makes to a fitted partition."""

import numpy as np

from kgcluster.cluster.features import Features, Ints
from kgcluster.cluster.model import Model
from kgcluster.cluster.partition import divide
from kgcluster.cluster.tree import check_count


def split(features: Features, model: Model, cluster: int, parts: int, seed: int) -> Ints:
    """`model.labels` with one cluster in `parts`. The largest keeps its number; the others come last."""
    members = np.flatnonzero(model.labels == cluster)
    check_count(parts, len(members))
    pieces = divide(model.points[members], np.zeros(len(members), np.int64), parts)
    labels = model.labels.copy()
    labels[members] = np.where(pieces == 0, cluster, pieces + labels.max())
    return labels
