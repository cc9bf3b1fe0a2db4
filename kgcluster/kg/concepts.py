"""Reads the nodes that documents share, one at a time: words, names, and the lexicons' concepts."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pyoxigraph import NamedNode

from kgcluster.kg.store import Store
from kgcluster.kg.terms import KGC, RDF, RDFS, WN

_MOST_STEPS, _FEWEST_KINDS = 2, 5


class WordNode(NamedTuple):
    lemma: str
    pos: str
    senses: tuple[str, ...]
    frame: str | None


def read_word(store: Store, iri: str) -> WordNode:
    facts: dict[NamedNode, list[str]] = {}
    for quad in store.quads(NamedNode(iri)):
        facts.setdefault(quad.predicate, []).append(quad.object.value)
    (lemma,), (pos,), frames = facts[RDFS.label], facts[KGC.pos], facts.get(KGC.frame, [None])
    return WordNode(lemma, pos, tuple(sorted(facts.get(KGC.sense, ()))), frames[0])


def mentioned_names(store: Store, identifier: str) -> list[str]:
    """The IRIs of the names that a document mentions."""
    return [quad.object.value for quad in store.quads(store.iris.document(identifier), KGC.mentions)]


def knows_countries(store: Store) -> bool:
    return any(store.quads(predicate=KGC.country))


class ConceptGraph:
    """Concepts and frames by IRI. Each fact is looked up once."""

    def __init__(self, store: Store) -> None:
        @cache
        def values(iri: str, property_: NamedNode) -> list[str]:
            return sorted({quad.object.value for quad in store.quads(NamedNode(iri), property_)})

        self._store, self._values = store, values

    def label(self, iri: str) -> str | None:
        """None if the store has no such node, or if `iri` is other text."""
        try:
            return next(iter(self._values(iri, RDFS.label)), None) if ":" in iri else None
        except ValueError:
            return None

    def lemmas_of(self, identifier: str) -> Iterator[str]:
        """The content words of a document, each looked up only when it is asked for."""
        words = self._store.quads(self._store.iris.document(identifier), KGC.word)
        return (self.label(quad.object.value) or "" for quad in words)

    def is_own(self, iri: str) -> bool:
        return KGC.OwnConcept.value in self._values(iri, RDF.type)

    def words_under(self, iri: str) -> set[str]:
        """The words and names whose sense is a kind of the concept."""
        senses = (quad.subject for quad in self._store.quads(None, KGC.kindOf, NamedNode(iri)))
        return {quad.subject.value for sense in senses for quad in self._store.quads(None, KGC.sense, sense)}

    def domains(self, iri: str) -> list[str]:
        return self._values(iri, WN.domain_topic)

    def ways_up(self, sense: str) -> list[tuple[str, ...]]:
        """The shortest chain from a sense to itself and to each ancestor that still says something of it.

        In a general lexicon all words meet, far enough up. So a chain there is short, and ends at the
        sense's thesaurus class at the latest. All of the user's own lexicon is worth climbing.
        """
        own, classes = self.is_own(sense), self._values(sense, KGC.thesaurusClass)
        ways: list[tuple[str, ...]] = [(sense,)]
        reached = {sense}
        for way in ways:
            if own or (len(way) <= _MOST_STEPS and way[-1] not in classes):
                for parent in self._values(way[-1], WN.hypernym):
                    if parent not in reached and (own or len(self.kinds(parent)) >= _FEWEST_KINDS):
                        reached.add(parent)
                        ways.append((*way, parent))
        return ways

    def kinds(self, iri: str) -> list[str]:
        """The concept and all its ancestors. The more there are, the more specific it is."""
        return self._values(iri, KGC.kindOf)
