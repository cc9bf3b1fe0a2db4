"""The method of Rafi et al. (2016): three layers of similarity vote on each merge."""

import math
from dataclasses import dataclass
from typing import ClassVar

from kgcluster.cluster.candidates import Merges, merge_by_vote
from kgcluster.cluster.features import Features
from kgcluster.cluster.fusion import Fusion
from kgcluster.cluster.layers import LAYERS, SimilarityVector, similarity_matrices, similarity_vector
from kgcluster.cluster.model import Model
from kgcluster.cluster.partition import cut
from kgcluster.cluster.tree import check_count
from kgcluster.errors import InputError

__all__ = ["SimilarityVector", "ThreeLayer", "similarity_matrices", "similarity_vector"]


@dataclass(frozen=True)
class ThreeLayer:
    """Candidate-based agglomerative clustering. Time and memory are quadratic in the documents.

    layer_weights
        The votes of the lexical, syntactic and semantic layers. Equal votes are the paper's rule: two layers
        that agree win, else the lexical one. A layer with 0 is left out, so (0, 0, 1) is the semantic alone.
    """

    layer_weights: tuple[float, ...] = (1.0, 1.0, 1.0)

    name: ClassVar[str] = "three-layer"
    uses_vectors: ClassVar[bool] = False
    ties_by_id: ClassVar[bool] = True

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        if n_clusters is not None:
            check_count(n_clusters, len(features))
        linkage = self.merges(features).linkage
        count = n_clusters or Fusion().fit(features, None, seed).tree.n_clusters
        return Model.fit(features, cut(linkage, count), seed, linkage=linkage)

    def merges(self, features: Features) -> Merges:
        """The whole tree over the rows of `features`."""
        weights = self.layer_weights
        if len(weights) != len(LAYERS) or not any(weights) or not all(0 <= w < math.inf for w in weights):
            raise InputError(
                f"The layer weights are {tuple(weights)}. Give three numbers, for the lexical, syntactic and "
                "semantic layers: none below 0, and at least one above."
            )
        voters = {name: weight for name, weight in zip(LAYERS, weights, strict=True) if weight}
        matrices = similarity_matrices(features, list(voters))
        return merge_by_vote(list(matrices.values()), list(voters.values()), features.copies)
