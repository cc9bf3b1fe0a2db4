"""What a clustering method is."""

from typing import Protocol

from kgcluster.cluster.features import Features
from kgcluster.cluster.model import Model


class Method(Protocol):
    """A frozen dataclass whose fields are the method's options."""

    @property
    def name(self) -> str: ...

    @property
    def uses_vectors(self) -> bool:
        """Whether `Features.vectors` is worth computing."""

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        """Exactly `n_clusters` clusters, none empty; with None, as many as the data suggest."""
