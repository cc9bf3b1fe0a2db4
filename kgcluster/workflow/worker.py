"""What a worker does with a batch of texts. It needs nothing from the parent's disk."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from kgcluster.extract.vectors import Encoder, Vectors
from kgcluster.kg.annotations import GraphWriter, SharedNodes
from kgcluster.kg.iris import Iris
from kgcluster.lexicon import LexiconFile, open_lexicons

if TYPE_CHECKING:
    from kgcluster.extract.annotator import Annotator

# A pipeline is not safe to share between threads, which an executor of the user's may have.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """How to turn a text into a graph."""

    iris: Iris
    language: str
    lexicons: tuple[LexiconFile, ...]


@dataclass(frozen=True)
class Batch:
    """Texts by document id. Without a recipe they are only encoded."""

    texts: dict[str, str]
    recipe: Recipe | None
    encoders: tuple[Encoder, ...]


@dataclass
class Reading:
    """Each document's N-Quads by id, and its vectors by encoder, in the order of the batch."""

    graphs: dict[str, bytes] = field(default_factory=dict)
    shared: SharedNodes = field(default_factory=SharedNodes)
    vectors: dict[str, Vectors] = field(default_factory=dict)


def read_batch(batch: Batch) -> Reading:
    texts = list(batch.texts.values())
    with _ONE_AT_A_TIME:
        reading = Reading(vectors={encoder.name: encoder.encode(texts) for encoder in batch.encoders})
        if recipe := batch.recipe:
            writer = GraphWriter(recipe.iris)
            annotated = annotator(recipe.language, recipe.lexicons).annotate(texts)
            for identifier, annotations in zip(batch.texts, annotated, strict=True):
                reading.graphs[identifier] = writer.nquads(identifier, annotations)
            reading.shared = writer.shared
    return reading


@lru_cache(maxsize=2)
def annotator(language: str, files: tuple[LexiconFile, ...]) -> "Annotator":
    from kgcluster.extract.annotator import Annotator
    from kgcluster.extract.languages import language_of

    return Annotator(language, open_lexicons(language_of(language).code, files))
