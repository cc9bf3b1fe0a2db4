"""A scan gives what the quads give, whatever the text."""

import pyoxigraph as ox
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.kg.scans import scan
from kgcluster.kg.store import Manifest, Store
from kgcluster.kg.terms import GRAPH, KGC

FIRST, SECOND = ox.NamedNode("urn:first"), ox.NamedNode("urn:second")


def store_of(notes, **manifest):
    store = Store(Manifest("https://example.org/", **manifest))
    store.load([ox.Quad(graph, KGC.note, ox.Literal(text), graph) for graph, text in notes])
    return store


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sets(st.text(st.sampled_from('a ,"\r\n\0\\\ufeff\u2028é'), max_size=6), max_size=5))
def test_any_text_comes_back_as_it_is(texts):
    store = store_of((FIRST, text) for text in texts)
    assert sorted(scan(store, KGC.note)) == [[FIRST.value, text] for text in sorted(texts)]


def test_the_users_triples_come_only_if_their_graph_is_named():
    store = store_of([(FIRST, "1"), (SECOND, "2"), (GRAPH.mine, "3")], own_graphs={"mine": "mine.ttl"})
    for graph, values in (None, ["1", "2"]), (SECOND, ["2"]), (GRAPH.mine, ["3"]):
        assert sorted(value for _, value in scan(store, KGC.note, graph)) == values
