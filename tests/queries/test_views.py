"""The graph is the source of the features."""

import shutil

import pyoxigraph as ox
import pytest

from kgcluster import Corpus
from kgcluster.errors import QueryError
from kgcluster.kg.terms import KGC
from kgcluster.queries import views


def row(corpus, view, identifier, ids=None):
    ids = ids or corpus.ids
    pulled = corpus.features(ids).views[view]
    counts = pulled.counts[[corpus.rows(ids)[ids.index(identifier)]]]
    return {pulled.names[column]: count for column, count in zip(counts.indices, counts.data, strict=True)}


@pytest.mark.parametrize("view", ["terms", "events", "frames", "concepts"])
def test_changing_a_documents_triples_changes_its_rows_alone(store_copy, view):
    with Corpus(store_copy) as corpus:
        before = {identifier: row(corpus, view, identifier) for identifier in ("oil-1", "oil-2")}
        store = corpus.workspace.store
        graph = store.iris.document("oil-1")
        store.change(delete=[q for q in store.quads(graph=graph) if q.predicate in (KGC.word, KGC.action)])
        assert before["oil-1"]
        assert row(corpus, view, "oil-1") == {}
        assert row(corpus, view, "oil-2") == before["oil-2"]


def test_the_clusters_follow_the_triples_and_not_the_text(store_copy):
    with Corpus(store_copy, encoder="none") as corpus:
        store = corpus.workspace.store
        oil, football = map(store.iris.document, ("oil-0", "football-0"))
        old = [
            q for q in store.quads(graph=oil) if q.subject != oil or q.predicate in (KGC.word, KGC.repeats)
        ]
        store.change(
            delete=old,
            insert=[ox.Quad(oil, KGC.word, q.object, oil) for q in store.quads(football, KGC.word)],
        )
        result = corpus.cluster(4)
    cluster = dict(zip(result.ids, result.labels, strict=True))
    assert cluster["oil-0"] == cluster["football-0"] != cluster["oil-2"]


def test_terms_are_counted():
    with Corpus(encoder="none") as corpus:
        corpus.add([{"id": "a", "text": "The dogs barked. Two dogs ran. A dog sleeps."}])
        assert row(corpus, "terms", "a") == {"dog": 3, "bark": 1, "run": 1, "sleep": 1}


def test_looking_rows_up_gives_what_a_scan_gives(store_copy, monkeypatch):
    few = ["oil-1", "cooking-2"]
    shutil.rmtree(store_copy / "data-1" / "cache")
    with Corpus(store_copy) as corpus:
        looked_up = {view: row(corpus, view, "oil-1", few) for view in corpus.features(few).views}
        monkeypatch.setattr(views, "_MANY_LOOKUPS", 0)
        monkeypatch.setattr(views, "_MARGIN", 1_000)
        assert looked_up == {view: row(corpus, view, "oil-1", few) for view in looked_up}


def test_a_view_of_the_users_own_decides_what_the_texts_cannot(tmp_path):
    data = [{"id": n, "text": f"Ticket {n} was opened.", "team": "ab"[n % 2]} for n in range(20)]
    (query := tmp_path / "team.rq").write_text("SELECT ?document ?team { ?document meta:team ?team }")
    with Corpus() as corpus:
        corpus.add(data, text_columns="text")
        assert corpus.cluster(2).evaluate("team")["accuracy"] < 1
        assert corpus.cluster(2, features=query).evaluate("team")["accuracy"] == 1
        [added] = corpus.add(
            [{"id": "new", "text": "Ticket 40 was opened.", "team": "b"}], text_columns="text"
        ).memberships
        assert added.cluster == corpus.result().labels[1]


@pytest.mark.parametrize(
    "query", ["ASK {}", "SELECT ?d { ?d meta:topic ?t }", "SELECT ?d ?t (-1 AS ?weight) { ?d meta:topic ?t }"]
)
def test_a_feature_query_of_the_wrong_shape_is_refused(store_copy, query):
    with Corpus(store_copy) as corpus, pytest.raises(QueryError, match="weight"):
        corpus.cluster(2, features=query)


def test_a_feature_query_that_matches_nothing_is_refused(store_copy):
    with Corpus(store_copy) as corpus, pytest.raises(QueryError, match="no feature"):
        corpus.cluster(2, features="SELECT ?d ?t { ?d meta:topci ?t }")
