"""A query never changes the store and never uses the network."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyoxigraph as ox
import pytest
import rdflib

from kgcluster import Corpus
from kgcluster.errors import QueryError


@pytest.fixture(scope="module")
def corpus(news_store):
    with Corpus(news_store, read_only=True) as corpus:
        yield corpus


@pytest.fixture
def endpoint():
    """A loopback server that notes each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_error(404)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_without_the_guard_oxigraph_would_call_out(endpoint):
    list(ox.Store().query(f"SELECT * {{ SERVICE SILENT <{endpoint.url}> {{ ?s ?p ?o }} }}"))
    assert endpoint.requests


@pytest.mark.parametrize(
    "template",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "select * { sErViCe silent <URL> { ?s ?p ?o } }",
        "SELECT*{SERVICE<URL>{?s ?p ?o}}",
        "ASK { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        "PREFIX x: <URL> SELECT * { SERVICEx:a { ?s ?p ?o } }",
        "SELECT * { VALUES ?u { <URL> } SERVICE ?u { ?s ?p ?o } }",
        "SELECT * { BIND('#' AS ?a) SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "CONSTRUCT { ?s ?p ?o } { { SELECT * { SERVICE <URL> { ?s ?p ?o } } } }",
        "LOAD <URL>",
        "# a comment\nPREFIX x: <URL> load silent x:a",
    ],
)
def test_the_network_is_refused_at_every_door(corpus, store_copy, endpoint, template):
    query = template.replace("URL", endpoint.url)
    with pytest.raises(QueryError):
        corpus.query(query)
    with pytest.raises(QueryError):
        corpus.to_rdflib().query(query)
    with Corpus(store_copy) as writable:
        for door in ("where", "features"):
            with pytest.raises(QueryError):
                writable.cluster(2, **{door: query})
    assert endpoint.requests == []


def test_from_names_a_graph_and_fetches_nothing(corpus, endpoint):
    query = f"SELECT * FROM <{endpoint.url}> {{ ?s ?p ?o }}"
    assert corpus.query(query) == []
    corpus.to_rdflib().query(query)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    "update", ["INSERT DATA { <a:a> <a:b> 1 }", "DELETE WHERE { ?s ?p ?o }", "DROP ALL", "clear all"]
)
def test_updates_are_refused(corpus, update):
    with pytest.raises(QueryError, match="never changes the store"):
        corpus.query(update)


@pytest.mark.parametrize(
    "query",
    [
        'ASK { FILTER ("SERVICE <a:b> { }" != "LOAD") }',
        "# DELETE this SERVICE\nASK { }",
        "ASK { OPTIONAL { ?service meta:service <urn:x:SERVICE> } }",
        "PREFIX service: <a:> ASK { OPTIONAL { ?load service:insert '''\nSERVICE''' } }",
    ],
)
def test_those_words_are_harmless_as_text(corpus, query):
    assert corpus.query(query) is True


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT *\nWHERE {\n  ?s ?p ?o ) \n}", "line 3, column 12: ')' is not expected"),
        ("SELEC * {}", "line 1, column 1: 'SELEC'"),
        ("SELECT * { ?s ?p ?o } LIMT 4", "line 1, column 23: 'LIMT'"),
        ("SELECT * { ?é ?p 'ü'\r\n FILTER(?o = ) }", "line 2, column 14: ')'"),
        ("SELECT * { ?s ?p ?o\n", "line 1, column 20: the query ends too soon"),
        ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", "contains a variable that is unbound"),
        ("SELECT * { ?s foaf:name ?o }", "the prefix foaf: is not declared"),
        ("SELECT * { ?service ?p }", "column 24: '}'"),
    ],
)
def test_a_syntax_error_gives_its_line_and_column(corpus, query, message):
    with pytest.raises(QueryError, match=re.escape(message)):
        corpus.query(query)


def test_the_rdflib_view_reads_and_does_not_write(corpus):
    view = corpus.to_rdflib()
    assert len(list(view.objects(None, rdflib.DCTERMS.identifier))) == 40
    assert len(view.query("SELECT ?d { ?d dcterms:subject ?c }")) == 40
    triple = (rdflib.URIRef("a:a"), rdflib.RDFS.label, rdflib.Literal("a"))
    for change in (
        lambda: view.add(triple),
        lambda: view.remove((None, None, None)),
        lambda: view.update("CLEAR ALL"),
    ):
        with pytest.raises(QueryError, match="read-only"):
            change()


def test_a_documents_network_links_its_events_to_their_arguments(corpus):
    network = corpus.to_networkx("oil-1")
    arcs = {(key, network.nodes[target]["label"]) for _, target, key in network.edges(keys=True)}
    assert {("kgc:action", "buy"), ("kgc:subject", "refinery"), ("fe:Seller", "Norway")} <= arcs
