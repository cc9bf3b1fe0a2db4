"""The shared and lexicon nodes that some graphs lead to, for exports and for rewriting a store."""

from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode, Quad

from kgcluster.kg.store import Store


def with_what_they_reach(store: Store, quads: Iterable[Quad]) -> Iterator[Quad]:
    """`quads`, then all that can be reached from them outside the graphs of documents and runs."""
    private = (f"{store.iris.base}document/", f"{store.iris.base}run/")
    seen: set[object] = set()
    waiting: list[NamedNode] = []

    def follow(quads: Iterable[Quad]) -> Iterator[Quad]:
        for quad in quads:
            yield quad
            for node in (quad.predicate, quad.object):
                if node not in seen and isinstance(node, NamedNode) and not node.value.startswith(private):
                    seen.add(node)
                    waiting.append(node)

    yield from follow(quads)
    while waiting:
        yield from follow(store.quads(waiting.pop()))


def document_graphs(store: Store, identifiers: Iterable[str]) -> Iterator[Quad]:
    for identifier in identifiers:
        yield from store.quads(graph=store.iris.document(identifier))
