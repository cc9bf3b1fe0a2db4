"""SKOS thesauri, with SKOS-XL labels, and the class trees of RDFS and OWL.

pyoxigraph's parsers fetch nothing: a remote JSON-LD context or an external XML entity is a syntax error.
"""

from codecs import BOM_UTF8
from collections import defaultdict

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kgcluster.lexicon.formats.iris import OWN, iri_of, local_name
from kgcluster.lexicon.source import Draft, Sense, Source

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    **dict.fromkeys((".jsonld", ".json"), RdfFormat.JSON_LD),
    **dict.fromkeys((".rdf", ".owl", ".xml"), RdfFormat.RDF_XML),
}

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_CONCEPTS = {f"{_SKOS}Concept", f"{_RDFS}Class", "http://www.w3.org/2002/07/owl#Class"}
_CONTAINERS = {f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_UP = (*(f"{_SKOS}{name}" for name in ("broader", "broaderTransitive", "broadMatch")), f"{_RDFS}subClassOf")
_DOWN = tuple(f"{_SKOS}{name}" for name in ("narrower", "narrowerTransitive", "narrowMatch"))
_ACROSS = tuple(f"{_SKOS}{name}" for name in ("related", "relatedMatch", "exactMatch", "closeMatch"))


class _Triples:
    """A file's statements. A node is its IRI, or "_:" and its label if it is blank."""

    def __init__(self, data: bytes, syntax: RdfFormat) -> None:
        self.texts: dict[str, dict[str, list[Literal]]] = defaultdict(lambda: defaultdict(list))
        self.pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for subject, predicate, value, _ in parse(data.removeprefix(BOM_UTF8), syntax, base_iri=OWN):
            if isinstance(value, Literal):
                self.texts[_node(subject)][predicate.value].append(value)
            else:
                self.pairs[predicate.value].append((_node(subject), _node(value)))
        for kind in ("prefLabel", "altLabel", "hiddenLabel"):
            for node, label in self.pairs[_XL + kind]:
                self.texts[node][_SKOS + kind] += self.texts[label][f"{_XL}literalForm"]

    def related_by(self, predicates: tuple[str, ...]) -> list[tuple[str, str]]:
        return [pair for predicate in predicates for pair in self.pairs[predicate]]

    def of_type(self, types: set[str]) -> set[str]:
        return {node for node, kind in self.pairs[_TYPE] if kind in types}


def _node(term: object) -> str:
    return term.value if isinstance(term, NamedNode) else str(term)


def read_skos(data: bytes, suffix: str, language_code: str) -> Source:
    triples = _Triples(data, SYNTAXES[suffix])
    upward = triples.related_by(_UP) + [(lower, upper) for upper, lower in triples.related_by(_DOWN)]
    nodes = triples.of_type(_CONCEPTS) | {node for pair in upward for node in pair}
    nodes |= {
        node for node, texts in triples.texts.items() if any(p.endswith("Label") for p in texts if _SKOS in p)
    }

    source, iris = Source("", own=True), {}
    for node in sorted(nodes - triples.of_type(_CONTAINERS)):
        texts = triples.texts[node]
        named = [texts[f"{_SKOS}prefLabel"], texts[f"{_RDFS}label"], texts[f"{_SKOS}altLabel"]]
        labels = _in_language([label for group in named for label in group], language_code)
        if node.startswith(("_:", "<<")) and not labels:
            continue
        iris[node] = iri = iri_of(labels[0]) if node.startswith("_:") else node
        definitions = _in_language(texts[f"{_SKOS}definition"] or texts[f"{_RDFS}comment"], language_code)
        source.concepts[iri] = Draft((*labels, local_name(iri))[0], labels, next(iter(definitions), None))
        hidden = _in_language(texts[f"{_SKOS}hiddenLabel"], language_code)
        source.senses += (Sense(term, iri) for term in labels + hidden)

    for lower, upper in upward:
        if lower in iris and upper in iris:
            source.concepts[iris[lower]].hypernyms.append(iris[upper])
    for pair in triples.related_by(_ACROSS):
        for one, other in (pair, pair[::-1]):
            if one in iris and other in iris:
                source.concepts[iris[one]].links.append(("also", iris[other]))
    return source


def _in_language(literals: list[Literal], language_code: str) -> list[str]:
    """The texts in the language or in none. Failing those, all: a product's name is the same anywhere."""
    fitting = [text for text in literals if (text.language or language_code).split("-")[0] == language_code]
    return [" ".join(text.value.split()) for text in fitting or literals if text.value.strip()]
