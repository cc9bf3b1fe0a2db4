"""Models and lexicons that download on first use into the user's cache."""

from kgcluster.resources.cache import cache_folder, derived, fetch
from kgcluster.resources.catalogue import (
    CATALOGUE,
    ENCODER,
    FRAMENET,
    FRAMENET_EXEMPLARS,
    OMW,
    PIPELINES,
    REUTERS,
    SEMCOR,
    VERBNET,
    WORDNET,
    Resource,
)

__all__ = [
    "CATALOGUE",
    "ENCODER",
    "FRAMENET",
    "FRAMENET_EXEMPLARS",
    "OMW",
    "PIPELINES",
    "REUTERS",
    "SEMCOR",
    "VERBNET",
    "WORDNET",
    "Resource",
    "cache_folder",
    "derived",
    "fetch",
]
