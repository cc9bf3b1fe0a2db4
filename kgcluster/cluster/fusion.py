"""The default method: every view in one space, smoothed over its neighbour graph, partitioned and refined."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster import tuning
from kgcluster.cluster.choosing_k import Cuts, choose_k
from kgcluster.cluster.constraints import Constraints, ConstraintSolver, Contradiction
from kgcluster.cluster.embedding import Embedding
from kgcluster.cluster.model import Method, Model, Trainer
from kgcluster.cluster.partition import (
    Tree,
    after_merges,
    by_angle,
    centroids,
    check_count,
    divide,
    kmeans,
    largest_first,
    membership,
    microclusters,
    modularity,
    silhouette,
    ward,
)
from kgcluster.cluster.seeds import Seeds
from kgcluster.cluster.space import repeatable_fit, unit
from kgcluster.features import Features, Floats, Ints


@dataclass(frozen=True)
class Fusion(Method):
    """The seed is not used: every run gives the same clusters. Time and memory are near linear."""

    constraints: Constraints = field(default_factory=Constraints)

    name: ClassVar[str] = "fusion"
    uses_vectors: ClassVar[bool] = True

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        check_count(1 if n_clusters is None else n_clusters, len(features))
        solver = ConstraintSolver(self.constraints, len(features))
        with repeatable_fit():
            embedding = Embedding(features, self.constraints.ignored)
            count = n_clusters or solver.feasible_k(choose_k(Cuts(features, embedding)))
            solver.check(count)
            graph, points = embedding.smoothed_for(count)
            points, sources = unit(points[: len(features)]), embedding.sources
            refiner, pooled = Refiner(embedding, graph, solver), unit(solver.pooled(points))
            labels = partition(pooled[sources], embedding.uncentred, refiner, count)
            seeds = None
            if self.constraints.seeds:
                seeds = Seeds(self.constraints, features.views["terms"], pooled, count)
                labels = seeds.planted_in(labels)
            labels = refiner.refine(labels, tuning.REFINEMENT_ROUNDS, seeds)
            return Model.of(embedding, Tree(largest_first(labels, features.copies), points, features.copies))


class Candidate(NamedTuple):
    labels: Ints
    silhouette: float
    modularity: float


def partition(points: Floats, uncentred: Floats, refiner: "Refiner", count: int) -> Ints:
    """`count` clusters of the rows: of even sizes, unless uneven ones have a clear lead."""
    if count == 1:
        return np.zeros(len(points), np.int64)
    even, uneven = candidates(points, uncentred, refiner, count)
    return (uneven if lead(uneven, even) > tuning.UNEVEN_MARGIN else even).labels


def lead(uneven: Candidate, even: Candidate) -> float:
    """The gain in silhouette, times the log of how much likelier two rows are to share a cluster.

    Nearly any corpus gains a little when like clusters merge. It means more if a dominant theme appears.
    Vague texts also gain by being heaped together, but that heap has few links of its own. So a small
    gain is none if modularity falls, unless one theme dominates, which lowers modularity by itself.
    """
    gain = uneven.silhouette - even.silhouette
    is_dominant = np.bincount(uneven.labels).max() > tuning.DOMINANT_SHARE * len(uneven.labels)
    if gain < tuning.DECISIVE_SILHOUETTE and uneven.modularity < even.modularity and not is_dominant:
        return 0.0
    together = [float((np.bincount(each.labels) ** 2).sum()) for each in (uneven, even)]
    skew = max(math.log(together[0] / together[1]), tuning.MIN_SKEW)
    return gain * skew * (tuning.DOMINANT_FACTOR if is_dominant else 1)


def candidates(points: Floats, uncentred: Floats, refiner: "Refiner", count: int) -> list[Candidate]:
    """The same small groups, merged by Ward's rule and by angle."""
    groups = microclusters(points, min(len(points), 2 * count + tuning.SPARE_GROUPS))
    uneven = after_merges(by_angle(centroids(uncentred, groups), np.bincount(groups)), count)[groups]
    found = (refiner.refine(labels, tuning.TRIAL_ROUNDS) for labels in (_even(points, groups, count), uneven))
    by_point = ((labels, labels[refiner.sources]) for labels in found)
    return [
        Candidate(labels, silhouette(uncentred, each), modularity(refiner.graph, each))
        for labels, each in by_point
    ]


def _even(points: Floats, groups: Ints, count: int) -> Ints:
    """Splitting some clusters and merging the closest again frees k-means from poor optima."""

    def merged(groups: Ints) -> Ints:
        labels = after_merges(ward(centroids(points, groups), np.bincount(groups))[0], count)[groups]
        return kmeans(points, centroids(points, labels), rounds=8)

    labels = merged(groups)
    for share in tuning.SPLIT_SHARES:
        groups = divide(points, labels, min(len(points), count + max(2, int(share * count))))
        labels = merged(kmeans(points, centroids(points, groups), rounds=5))
    return labels


class Refiner:
    """Reassigns the rows by a classifier and their neighbours' votes, keeping every constraint."""

    def __init__(self, embedding: Embedding, graph: csr_array, solver: ConstraintSolver) -> None:
        self.sources, self._size = embedding.sources, embedding.size
        self._trainer, self.graph, self._solver = Trainer(embedding), graph, solver

    def refine(self, labels: Ints, rounds: int, seeds: Seeds | None = None) -> Ints:
        """A label for each row, from one for each row or point."""
        solver, count, labels = self._solver, int(labels.max()) + 1, labels[: self._size]
        shares = membership(labels[self.sources], count).toarray()
        held = np.where(shares.sum(axis=0)[labels] < tuning.MIN_REFINED_SIZE, labels, -1)
        for ties in (seeds.held, solver.pins) if seeds else (solver.pins,):
            held = np.where(ties >= 0, ties, held)
        shares = self._soft_labels(shares, held, rounds, seeds)
        if solver.links.any():
            held = np.where(solver.links, solver.assign(shares[: self._size]), held)
            shares = self._soft_labels(shares, held, rounds, seeds)
        return solver.assign(shares[: self._size])

    def _soft_labels(self, shares: Floats, held: Ints, rounds: int, seeds: Seeds | None) -> Floats:
        """How far each point is in each cluster. A row stays in its `held` cluster, unless that is -1."""
        from scipy.special import softmax

        graph, (size, count), held = self.graph, shares.shape, held[self.sources]
        # The classifier learns little from small clusters, so there the neighbours' votes weigh more.
        vote = tuning.VOTE_WEIGHT + tuning.VOTE_ROWS / max(size / count, tuning.VOTE_MIN_SIZE)
        staying = np.flatnonzero(held >= 0)
        for _ in range(rounds):
            scores = self._trainer.fit(shares)[1]
            scores += vote * np.log(graph @ shares + 0.01)
            if seeds:
                scores[seeds.barred[self.sources]] = -np.inf
            # The floor keeps subnormal numbers, which are slow, out of later products.
            shares = softmax(np.maximum(scores, scores.max(axis=1, keepdims=True) - 40), axis=1)
            shares += tuning.NEIGHBOUR_SHARE * (graph @ shares - shares)
            shares[staying] = 0
            shares[staying, held[staying]] = 1
        return shares


def split(features: Features, members: Ints, parts: int, constraints: Constraints) -> Ints:
    """A label for each of the rows `members`, clustered on their own, so that what they share drops out.

    Must-links and examples among them stay together.
    """
    place = {row: at for at, row in enumerate(members.tolist())}
    together = tuple(
        (place[first], place[second])
        for first, second in constraints.joined
        if {first, second} <= place.keys()
    )
    method = Fusion(Constraints(together=together, ignored=constraints.ignored))
    try:
        return method.fit(features.subset(members), parts, seed=0).labels
    except Contradiction as error:
        raise Contradiction(np.take(members, error.rows).tolist(), error.reason) from error
