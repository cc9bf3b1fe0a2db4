"""The namespaces of the graph. Every query has these prefixes declared."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

_UNSAFE = re.compile(r"[^A-Za-z0-9_~-]")


def escape(text: str) -> str:
    """Any text as one segment of an IRI. Dots too are encoded, lest "." or ".." be read as a path."""
    return quote(text, safe="").replace(".", "%2E") if _UNSAFE.search(text) else text


class Namespace:
    """`KGC.word` is a node, and so is `FN[name]`, which percent-encodes the name."""

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self.iri + escape(name))

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        node = self.__dict__[name] = self[name]
        return node


KGC = Namespace("urn:kgcluster:vocab#")
META = Namespace("urn:kgcluster:metadata#")
OPTION = Namespace("urn:kgcluster:option#")
PREP = Namespace("urn:kgcluster:preposition#")
FN = Namespace("urn:kgcluster:frame#")
FE = Namespace("urn:kgcluster:frame-element#")
VN = Namespace("urn:kgcluster:thematic-role#")
WN30 = Namespace("urn:kgcluster:wordnet-3.0#")
DCTERMS = Namespace("http://purl.org/dc/terms/")
DUL = Namespace("http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#")
ITSRDF = Namespace("http://www.w3.org/2005/11/its/rdf#")
NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ONTOLEX = Namespace("http://www.w3.org/ns/lemon/ontolex#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
PROV = Namespace("http://www.w3.org/ns/prov#")
RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
WN = Namespace("https://globalwordnet.github.io/schemas/wn#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")

PREFIXES = {
    name.lower(): value.iri for name, value in dict(globals()).items() if isinstance(value, Namespace)
}


def compact(iri: str) -> str:
    """An IRI as prefix:name, if it has one of the prefixes."""
    return next((f"{name}:{iri[len(ns) :]}" for name, ns in PREFIXES.items() if iri.startswith(ns)), iri)
