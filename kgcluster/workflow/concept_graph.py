"""The slice of the lexicons that a store holds, read a node at a time."""

from functools import cache

from pyoxigraph import NamedNode

from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import KGC, RDF, RDFS, WN


class ConceptGraph:
    """Concepts and frames by IRI. Each fact is looked up once."""

    def __init__(self, store: Store) -> None:
        @cache
        def values(iri: str, property_: NamedNode) -> list[str]:
            return sorted({quad.object.value for quad in store.quads(NamedNode(iri), property_)})

        self._values = values

    def label(self, iri: str) -> str | None:
        """None if the store has no such node, or if `iri` is other text."""
        try:
            return next(iter(self._values(iri, RDFS.label)), None) if ":" in iri else None
        except ValueError:
            return None

    def is_own(self, iri: str) -> bool:
        return KGC.OwnConcept.value in self._values(iri, RDF.type)

    def parents(self, iri: str) -> list[str]:
        return self._values(iri, WN.hypernym)

    def kinds(self, iri: str) -> list[str]:
        """The concept and all its ancestors. The more there are, the more specific it is."""
        return self._values(iri, KGC.kindOf)
