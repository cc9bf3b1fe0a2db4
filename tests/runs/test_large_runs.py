"""What only a large run does, with the limits lowered: fitting on a sample, and caching its neighbours."""

import numpy as np
import pytest

from kgcluster import Corpus, Steering
from kgcluster.cluster import embedding, tuning
from kgcluster.cluster.metrics import scores
from kgcluster.kg.run_graph import read_run
from kgcluster.kg.terms import digest
from kgcluster.runs import sampling
from kgcluster.runs.models import fitted_run
from kgcluster.runs.revision import Revision


@pytest.fixture
def corpus(store_copy, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FITTED_ROWS", 28)
    monkeypatch.setattr(sampling, "_ROWS_AT_ONCE", 5)
    with Corpus(store_copy) as opened:
        yield opened


def fitted_rows(corpus, result):
    return len(fitted_run(corpus.workspace, result.run.number).digests)


def test_every_document_is_placed_though_only_a_sample_is_fitted(corpus, news):
    corpus.add([{"id": "blank", "text": ""}, {"id": "copy", "text": news[0]["text"]}])
    result = corpus.cluster(4)
    assert fitted_rows(corpus, result) == 28
    assert result.ids == corpus.ids and result.memberships == corpus.result().memberships
    assert result.run.size == 42 and sum(cluster.size for cluster in result.clusters) == 41
    assert result.memberships[-2].note == "no text" and result.labels[-1] == result.labels[0]
    assert result.evaluate({row["id"]: row["topic"] for row in news})["accuracy"] >= 0.9
    assert not any(member.added for member in result.memberships)
    assert scores(result.cut(4), result.labels)["ari"] == 1
    for member in result.memberships[:40]:
        assert corpus.explain(member.id).candidates[0].cluster == member.cluster


@pytest.mark.parametrize("k", [4, 6, 9])
def test_clusters_go_by_their_whole_size_and_not_the_samples(corpus, monkeypatch, k):
    monkeypatch.setattr(tuning, "MIN_SUBCLUSTER_SIZE", 1)
    result = corpus.cluster(k, seed=1)
    sizes = [cluster.size for cluster in result.clusters]
    assert sizes == sorted(sizes, reverse=True) == list(np.bincount(result.labels))
    parents = {cluster.number: cluster.parent for cluster in result.run.level(1)}
    assert all(parents[m.subcluster] == m.cluster != m.runner_up for m in result.memberships)
    assert [p.cluster for p in corpus.predict(list(map(corpus.text, result.ids)))] == list(result.labels)


def test_a_sampled_run_can_be_edited(corpus):
    result = corpus.cluster(4, seed=1)
    moved = corpus.move(result.ids[0], to=(target := (int(result.labels[0]) + 1) % 4))
    assert list(moved.labels) == [target, *result.labels[1:]]


def test_the_sample_does_not_depend_on_the_order_of_the_input(corpus):
    forwards, backwards = (corpus.cluster(4, seed=1, documents=corpus.ids[::step]) for step in (1, -1))
    assert forwards.memberships == backwards.memberships[::-1]


def test_a_much_copied_text_is_in_the_sample(corpus):
    last = max(corpus.ids, key=dict(zip(corpus.ids, corpus.rows(), strict=True)).get)
    corpus.add([{"id": f"copy-{number}", "text": corpus.text(last)} for number in range(9)])
    fitted = fitted_run(corpus.workspace, corpus.cluster(4).run.number)
    assert fitted.model.tree.copies.max() == 10


@pytest.mark.parametrize(
    "options",
    [
        {"steering": Steering(must_link=[("oil-0", "oil-1")])},
        {"steering": Steering(seed_words={"energy": ["oil"]})},
        {"min_size": 5},
        {"n_clusters": 30},
    ],
    ids=str,
)
def test_a_run_that_promises_something_of_each_document_fits_them_all(corpus, options):
    assert fitted_rows(corpus, corpus.cluster(**{"n_clusters": 4, **options})) == 40


def test_neighbours_are_found_again_only_in_another_space(store_copy, monkeypatch):
    searches, nearest = [], embedding.nearest
    monkeypatch.setattr(embedding, "nearest", lambda *given: searches.append(1) or nearest(*given))
    with Corpus(store_copy) as corpus:
        uncached = corpus.cluster(5).memberships
        monkeypatch.setattr(tuning, "MIN_REMEMBERED_ROWS", 2)
        corpus.cluster(3)
        assert corpus.cluster(5).memberships == uncached and len(searches) == 2
        corpus.cluster(5, steering=Steering(ignore=["oil"]))
        assert len(searches) == 3


def edited(corpus, edit):
    """The labels before and after, once the store has been seen to agree with the result."""
    before = corpus.cluster(4, seed=1)
    after = edit(before)
    assert 28 <= fitted_rows(corpus, after) < 40
    assert after.memberships == corpus.result().memberships and after.ids == before.ids
    assert [cluster.size for cluster in after.clusters] == list(np.bincount(after.labels))
    corpus.workspace.fitted_runs.clear()
    assert [p.cluster for p in corpus.predict(list(map(corpus.text, after.ids)))] == list(after.labels)
    return before.labels, after.labels


def unsampled(corpus, result):
    fitted = fitted_run(corpus.workspace, result.run.number)
    rows = fitted.fitted_rows([digest(corpus.text(identifier)) for identifier in result.ids])
    return [identifier for identifier, row in zip(result.ids, rows, strict=True) if row < 0]


def test_a_text_outside_the_sample_stays_where_it_is_moved(corpus):
    def move(result):
        identifier = unsampled(corpus, result)[0]
        target = (result.labels[result.ids.index(identifier)] + 1) % 4
        corpus.move(identifier, to=int(target))
        refreshed = corpus.refresh()
        [moved] = [member for member in refreshed.memberships if member.moved]
        assert (moved.id, moved.cluster, moved.score) == (identifier, target, 1)
        return refreshed

    before, after = edited(corpus, move)
    assert (before != after).sum() == 1


def test_a_merge_joins_whole_clusters(corpus):
    before, after = edited(corpus, lambda _: corpus.merge(2, 3))
    assert scores(np.minimum(before, 2), after)["ari"] == 1
    assert list(np.bincount(after)) == sorted(np.bincount(after), reverse=True)


def test_a_split_leaves_the_other_clusters_whole_and_loses_no_part(corpus):
    before, after = edited(corpus, lambda _: corpus.split(0, 9))
    assert len(set(after[before == 0]) - set(after[before != 0])) == 9
    assert scores(before[before != 0], after[before != 0])["ari"] == 1


def test_a_refresh_may_move_a_text_outside_the_sample(corpus):
    result = corpus.cluster(4, seed=1)
    run, at = read_run(corpus.workspace.store), result.ids.index(unsampled(corpus, result)[0])
    run.memberships[at].cluster = (run.memberships[at].cluster + 1) % 4
    misplaced = Revision.of(corpus.workspace, run).commit(renumber=False)
    assert misplaced.memberships[at].cluster != result.labels[at]
    assert list(corpus.refresh().labels) == list(result.labels)


def test_removing_a_text_fits_a_sample_again_and_moves_no_other(corpus):
    result = corpus.cluster(4, seed=1)
    identifier = unsampled(corpus, result)[0]
    before = corpus.move(identifier, to=int(result.labels[result.ids.index(identifier)] + 1) % 4)
    gone = before.clusters[0].typical[0]
    corpus.remove(gone)
    after = corpus.result()
    assert fitted_rows(corpus, after) == 28 and gone not in after.clusters[0].typical
    assert after.memberships == [member for member in before.memberships if member.id != gone]
    assert [p.cluster for p in corpus.predict(list(map(corpus.text, after.ids)))] == list(after.labels)


def test_an_edit_finds_the_samples_neighbours_in_the_cache(corpus, monkeypatch):
    monkeypatch.setattr(tuning, "MIN_REMEMBERED_ROWS", 2)
    result = corpus.cluster(4, seed=1)
    monkeypatch.delattr(embedding, "nearest")
    assert corpus.move(unsampled(corpus, result)[0], to=0).run.revision_of == result.run.number
