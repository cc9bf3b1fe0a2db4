"""The graph as rdflib and networkx see it."""

from collections.abc import Iterable
from typing import Any, NoReturn

import networkx as nx
import pyoxigraph as ox
import rdflib
from oxrdflib import OxigraphStore

from kgcluster.errors import QueryError
from kgcluster.kg import documents
from kgcluster.kg.literals import python_value
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import PREFIXES, RDFS, compact
from kgcluster.queries import guard


class _ReadOnlyStore(OxigraphStore):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._source = store

    @property
    def _inner(self) -> ox.Store:
        # Looked up each time, so that a view does not keep a closed store's files open.
        return self._source.graph

    def query(self, query: Any, initNs: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(query, str):
            raise QueryError("Give the query as text: a prepared one cannot be checked for SERVICE.")
        guard.check(query, {prefix: str(iri) for prefix, iri in initNs.items()})
        return super().query(query, initNs, *args, **kwargs)

    def add_graph(self, graph: rdflib.Graph) -> None:
        """rdflib calls this merely to look at a graph."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise QueryError("This view is read-only. Change the store through Corpus.add and Corpus.remove.")

    add = addN = remove = remove_graph = update = _refuse


def rdflib_view(store: Store) -> rdflib.Dataset:
    dataset = rdflib.Dataset(_ReadOnlyStore(store), default_union=True)
    _bind_prefixes(dataset)
    return dataset


def rdflib_graph(quads: Iterable[ox.Quad]) -> rdflib.Graph:
    graph = rdflib.Graph()
    _bind_prefixes(graph)
    return graph.parse(
        data=ox.serialize((q.triple for q in quads), format=ox.RdfFormat.N_TRIPLES), format="nt"
    )


def document_network(store: Store, identifier: str) -> "nx.MultiDiGraph[str]":
    """Nodes are IRIs with a `label`, edges are keyed by property, and literals are node attributes."""
    documents.digest_of(store, identifier)
    network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for quad in store.quads(graph=store.iris.document(identifier)):
        name = compact(quad.predicate.value)
        if isinstance(quad.object, ox.Literal):
            network.add_node(quad.subject.value, **{name: python_value(quad.object)})
        else:
            network.add_edge(quad.subject.value, quad.object.value, key=name, label=name)
    for node, attributes in network.nodes(data=True):
        local = compact(node).removeprefix(f"{store.iris.base}document/")
        attributes["label"] = store.value(ox.NamedNode(node), RDFS.label) or local
    return network


def _bind_prefixes(graph: rdflib.Graph) -> None:
    for prefix, iri in PREFIXES.items():
        graph.bind(prefix, iri)
