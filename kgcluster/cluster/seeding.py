"""Starting clusters from the user's examples and seed words."""

import numpy as np

from kgcluster.cluster.arrays import centroids, unit
from kgcluster.cluster.features import Floats, Ints, View
from kgcluster.cluster.guidance import Guidance
from kgcluster.cluster.partition import best_of
from kgcluster.cluster.space import tf_idf

_ROUNDS = 10
_ANCHORING = 0.3


def seeded(points: Floats, labels: Ints, guidance: Guidance, terms: View) -> Ints:
    """The partition with its first clusters moved to the seeds, each in place of the one most like it."""
    from scipy.optimize import linear_sum_assignment

    anchors = unit(_witnesses(guidance, terms).T @ points)
    centres = centroids(points, labels)
    replaced = linear_sum_assignment(anchors @ unit(centres).T, maximize=True)[1]
    centres = np.vstack([anchors, np.delete(centres, replaced, axis=0)])
    for _ in range(_ROUNDS):
        labels = best_of(points @ unit(centres).T)
        centres = centroids(points, labels)
        centres[: len(anchors)] += _ANCHORING * (anchors - centres[: len(anchors)])
    return labels


def _witnesses(guidance: Guidance, terms: View) -> Floats:
    """Shape (rows, seeds): how far each row stands for each seed. Examples and words count the same."""
    weights = tf_idf(terms.counts)
    witnesses = np.zeros((weights.shape[0], guidance.seeds), np.float32)
    for seed, words in enumerate(guidance.seed_words):
        uses = weights[:, np.flatnonzero(np.isin(terms.names, words))].sum(axis=1) ** 2
        witnesses[:, seed] = uses / (uses.sum() or 1)
    for seed, rows in enumerate(guidance.examples):
        witnesses[list(rows), seed] += 1 / max(len(rows), 1)
    return witnesses
