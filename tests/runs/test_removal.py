import pytest

from kgcluster import Corpus, Steering
from kgcluster.errors import InputError
from kgcluster.runs import rewrite

SECRET = {
    "id": "qzvxid",
    "text": "Wjkqz Xvbnmq sold the zqxwvjk oil to the refinery. The zqxwvjk oil leaked.",
    "ward": "vqjzxk",
}
TRACES = [b"qzvxid", b"jkqz", b"vbnmq", b"zqxwvjk", b"vqjzxk"]


def traces_in(folder):
    contents = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return [trace for trace in TRACES if any(trace in content for content in contents)]


def test_nothing_of_a_removed_document_is_left(store_copy):
    with Corpus(store_copy) as corpus:
        corpus.add([SECRET])
        corpus.cluster(41)
        before = corpus.cluster(4, steering=Steering(must_link=[("qzvxid", "oil-0")]))
    assert traces_in(store_copy)  # closed, or the database may delete a file as it is read
    with Corpus(store_copy) as corpus:
        corpus.remove("qzvxid")
        # Oxigraph compresses its files, so the graph is searched too.
        text = "".join(map(str, corpus.workspace.store.quads())).encode()
        assert [trace for trace in TRACES if trace in text] == []
        assert [run.size for run in corpus.runs()] == [40, 40, 40]
        assert list(corpus.result().labels) == list(before.labels[:-1])
        assert corpus.query("kinds-of", concept="vehicle")
    assert traces_in(store_copy) == []
    with Corpus(store_copy) as corpus:
        assert corpus.add(["Crude oil prices rose."]).memberships[0].cluster == before.labels[0]


def test_a_whole_cluster_can_go_and_the_others_keep_their_numbers(store_copy):
    with Corpus(store_copy) as corpus:
        before = corpus.result()
        corpus.remove([m.id for m in before.memberships if m.cluster == 1])
        after = corpus.result()
        assert [cluster.number for cluster in after.clusters] == [0, 2, 3]
        assert [(m.id, m.cluster) for m in after.memberships] == [
            (m.id, m.cluster) for m in before.memberships if m.cluster != 1
        ]
        assert [m.cluster for m in corpus.predict([corpus.text(i) + " Yes." for i in after.ids])] == list(
            after.labels
        )


def test_removing_everything_leaves_an_empty_store(store_copy):
    with Corpus(store_copy) as corpus:
        corpus.remove(corpus.ids)
        assert (corpus.runs(), corpus.query("ASK { ?s ?p ?o }")) == ([], False)


def test_an_unknown_id_removes_nothing(store_copy):
    with Corpus(store_copy) as corpus:
        with pytest.raises(InputError, match="'nope'"):
            corpus.remove(["oil-0", "nope"])
        assert len(corpus) == 40


def test_only_the_runs_that_held_a_document_are_fitted_again(store_copy, monkeypatch):
    with Corpus(store_copy) as corpus:
        without = corpus.cluster(3, documents=[i for i in corpus.ids if not i.startswith("oil")])
        refitted, refit = [], rewrite.refit
        monkeypatch.setattr(rewrite, "refit", lambda at, run: refitted.append(run.number) or refit(at, run))
        corpus.remove("oil-1")
        assert refitted == [1]
        assert corpus.result(2).memberships == without.memberships
        assert [c.label for c in corpus.result(2).clusters] == [c.label for c in without.clusters]
        assert corpus.explain(without.ids[0]).candidates[0].cluster == without.labels[0]
