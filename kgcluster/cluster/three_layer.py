"""The method of Rafi et al. (2016): three layers of similarity vote on each merge."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kgcluster.cluster.candidates import Merges, merge_by_vote
from kgcluster.cluster.features import Features
from kgcluster.cluster.fusion import Fusion
from kgcluster.cluster.layers import LAYERS, SimilarityVector, similarity_matrices, similarity_vector
from kgcluster.cluster.method import Method
from kgcluster.cluster.model import Model
from kgcluster.cluster.partition import cut
from kgcluster.cluster.tree import check_count
from kgcluster.errors import InputError

__all__ = ["SimilarityVector", "ThreeLayer", "similarity_matrices", "similarity_vector"]


@dataclass(frozen=True)
class ThreeLayer(Method):
    """Candidate-based agglomerative clustering. Time and memory are quadratic in the documents.

    layer_weights
        The votes of the lexical, syntactic and semantic layers. Equal votes are the paper's rule: two layers
        that agree win, else the lexical one. A layer with 0 is left out, so (0, 0, 1) is the semantic alone.
    """

    layer_weights: tuple[float, ...] = (1.0, 1.0, 1.0)

    name: ClassVar[str] = "three-layer"
    ties_by_id: ClassVar[bool] = True

    def __post_init__(self) -> None:
        weights = np.asarray(self.layer_weights)
        numbers = weights.shape == (len(LAYERS),) and weights.dtype.kind in "iuf"
        if not (numbers and weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise InputError(
                f"The layer weights are {self.layer_weights}. Give three numbers, for the lexical, syntactic "
                "and semantic layers: none below 0, and at least one above."
            )

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        if n_clusters is not None:
            check_count(n_clusters, len(features))
        linkage = self.merges(features).linkage
        count = n_clusters or Fusion().fit(features, None, seed).tree.n_clusters
        return Model.fit(features, cut(linkage, count), linkage=linkage)

    def merges(self, features: Features) -> Merges:
        """The whole tree over the rows of `features`."""
        voters = {name: weight for name, weight in zip(LAYERS, self.layer_weights, strict=True) if weight}
        matrices = similarity_matrices(features, list(voters))
        return merge_by_vote(list(matrices.values()), list(voters.values()), features.copies)
