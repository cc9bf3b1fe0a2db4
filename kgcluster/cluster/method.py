"""What a clustering method is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from kgcluster.cluster.features import Features
from kgcluster.cluster.model import Model


class Method(ABC):
    """A subclass is a frozen dataclass whose fields are its options. A `guidance` field allows steering."""

    name: ClassVar[str]
    uses_vectors: ClassVar[bool] = False
    """Whether `Features.vectors` is worth computing."""
    ties_by_id: ClassVar[bool] = False
    """Whether rows must come in the order of their documents' ids, and not of their texts' digests."""
    needs_all_senses: ClassVar[bool] = False
    """Whether the graph must hold each word's every sense, and not just the chosen one."""

    @abstractmethod
    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        """Exactly `n_clusters` clusters, none empty; with None, as many as the data suggest."""
