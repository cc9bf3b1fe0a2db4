"""A lexicon as its reader hands it to the compiler."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kgcluster.lexicon.protocol import ANY_POS


@dataclass(slots=True)
class Draft:
    """A concept, which names others by their ids.

    `clues` are words that hint at the concept. `members` are the related set that it represents, if the
    lexicon has such sets. `count` is how often it occurs in a sense-tagged corpus.
    """

    label: str
    synonyms: list[str] = field(default_factory=list)
    definition: str | None = None
    supersense: str | None = None
    hypernyms: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    clues: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    count: int = 0
    is_instance: bool = False
    thesaurus_class: str | None = None
    representative: str | None = None


class Sense(NamedTuple):
    """A term can mean a concept. `weight` is in proportion to how often it does."""

    term: str
    concept: str
    pos: str = ANY_POS
    weight: float = 1.0


@dataclass(slots=True)
class Source:
    """A concept's IRI is `namespace` followed by its id.

    A `complete` source gives all the thesaurus classes and related sets that it has, as Cilin and HowNet
    do. For the others, the compiler derives both from the hierarchy.
    """

    namespace: str
    own: bool
    complete: bool = False
    concepts: dict[str, Draft] = field(default_factory=dict)
    senses: list[Sense] = field(default_factory=list)
