"""Fusion finds planted topics, and weighs its views by how well they agree."""

from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from kgcluster.cluster import tuning
from kgcluster.cluster.choosing_k import Quality, choose_k
from kgcluster.cluster.embedding import Embedding
from kgcluster.cluster.fusion import Candidate, Fusion, lead
from kgcluster.cluster.metrics import scores
from kgcluster.cluster.model import Model, Trainer
from kgcluster.cluster.neighbours import nearest


def known_fault(reason):
    return pytest.mark.xfail(strict=True, raises=AssertionError, reason=reason)


def agreement(topics, model):
    return scores(topics, model.labels)["ari"]


@pytest.mark.parametrize("vectors", [True, False])
@pytest.mark.parametrize("sizes", [[6] * 3, [30] * 2, [200, 60, 20, 10], [15] * 30], ids=str)
@pytest.mark.parametrize("given", [True, False], ids=["k given", "k chosen"])
def test_topics_are_found_with_or_without_their_number(planted, given, sizes, vectors):
    features, topics = planted(sizes, vectors=vectors)
    found = agreement(topics, Fusion().fit(features, len(sizes) if given else None, seed=0))
    assert found > 0.9


@pytest.mark.parametrize("sizes", [[1, 2], [2, 2], [3, 2, 2], [10, 10, 1], [30, 30, 2]], ids=str)
def test_tiny_topics_keep_their_clusters(planted, sizes):
    features, topics = planted(sizes, noise=0.2)
    assert agreement(topics, Fusion().fit(features, len(sizes), seed=0)) == 1


def test_neither_the_seed_nor_the_threads_matter(planted):
    features, _ = planted([150] * 6, noise=3)
    with threadpool_limits(2):
        first = Fusion().fit(features, None, seed=0)
    second = Fusion().fit(features, None, seed=1)
    assert (first.labels == second.labels).all()
    assert (first.placement.confidence == second.placement.confidence).all()


@pytest.mark.parametrize("useless", ["encoder", "static"])
def test_vectors_of_noise_lose_their_weight(planted, useless):
    features, topics = planted([60] * 4)
    noise = np.random.default_rng(1).normal(size=(240, 24)).astype(np.float32)
    model = Fusion().fit(replace(features, vectors={**features.vectors, useless: noise}), 4, seed=0)
    assert model.weights[useless] < 0.05 and agreement(topics, model) == 1


def test_the_lexicon_counts_only_where_the_corpus_bears_it_out(planted, view, request):
    features, topics = planted([60] * 4, vectors=False)
    fitting = np.eye(4)[topics]

    def weight(concepts):
        views = {**features.views, "concepts": view(concepts, "c")}
        return Fusion().fit(replace(features, views=views), 4, seed=0).weights.get("concepts", 0)

    assert weight(np.random.default_rng(1).permutation(fitting)) == 0
    assert weight(fitting) > 0.1
    request.applymarker(known_fault("A view that gives only the topic finds worse neighbours than terms do."))
    assert weight(fitting) > 0.3


def test_an_own_view_has_half_the_weight(planted, view):
    features, _ = planted([120], noise=3)
    kinds = np.arange(120) % 3
    features = replace(
        features, views={**features.views, "own": view(np.eye(3)[kinds], "o")}, own_views=("own",)
    )
    assert agreement(kinds, Fusion().fit(features, 3, seed=0)) == 1


def test_newcomers_are_placed_and_strangers_flagged(planted):
    features, topics = planted([80] * 6)
    known, stranger = topics < 5, topics == 5
    fitted = known & (np.arange(len(topics)) % 5 > 0)
    model = Fusion().fit(features.subset(np.flatnonzero(fitted)), 5, seed=0)
    placement = model.place(features)
    assert scores(topics[known], placement.clusters[known, 0])["ari"] == 1
    assert not placement.misfit[known].any() and placement.misfit[stranger].mean() > 0.8
    assert placement.confidence[placement.misfit].max() <= 0.5 < placement.confidence[known, 0].min()


def test_half_a_subject_is_less_sure_than_a_whole_one(planted):
    features, topics = planted([80] * 4)
    halves = np.where((topics == 0) & (np.arange(len(topics)) % 2 == 0), 4, topics)
    confidence = Model.fit(features, halves).place(features).confidence[:, 0]
    assert confidence[topics == 0].mean() < 0.5 < confidence[topics != 0].min()


def test_the_surer_half_errs_less(planted):
    features, topics = planted([200] * 4, noise=4)
    model = Fusion().fit(features, 4, seed=0)
    majority = np.array([np.bincount(topics[model.labels == cluster]).argmax() for cluster in range(4)])
    wrong, confidence = majority[model.labels] != topics, model.placement.confidence[:, 0]
    assert wrong[confidence > np.median(confidence)].mean() < wrong.mean() / 2


def test_a_row_does_not_vouch_for_its_own_cluster(planted):
    embedding = Embedding(planted([200], noise=3)[0])
    labels = np.arange(200) % 10
    classifier, held_out = Trainer(embedding).fit(np.eye(10, dtype=np.float32)[labels])
    assert (held_out.argmax(axis=1) == labels).mean() < 0.2
    assert (classifier.scores(embedding.rows).argmax(axis=1) == labels).mean() > 0.3


def test_the_index_finds_nearly_the_exact_neighbours(planted, monkeypatch):
    rows = Embedding(planted([107] * 3, noise=1)[0]).rows
    exact = nearest(rows, 10)
    monkeypatch.setattr(tuning, "MAX_EXACT_ROWS", 100)
    approximate = nearest(rows, 10)
    assert (approximate[:, :, None] == exact[:, None]).any(axis=2).mean() > 0.9
    assert (approximate == nearest(rows, 10)).all()


@pytest.mark.parametrize("sizes", [[1000, *[15] * 8], [400, 200, *[6] * 10]], ids=["one", "two"])
def test_large_topics_are_not_split_at_the_cost_of_small_ones(planted, sizes):
    features, topics = planted(sizes)
    assert agreement(topics, Fusion().fit(features, len(sizes), seed=0)) > 0.95


def test_a_large_topic_is_not_split_at_the_cost_of_small_ones(planted):
    features, topics = planted([400, 200, *[6] * 10], noise=1)
    assert agreement(topics, Fusion().fit(features, 12, seed=0)) > 0.95


@pytest.mark.parametrize("given", [True, False], ids=["k given", "k chosen"])
@pytest.mark.parametrize(("size", "copies"), [(10, 200), (150, 100)])
def test_many_copies_of_one_text_are_a_cluster(planted, given, size, copies):
    features, topics = planted([*[size] * 4, 1], noise=1.5)
    features = replace(features, copies=np.where(topics == 4, copies, 1))
    model = Fusion().fit(features, 5 if given else None, seed=0)
    (own,) = model.labels[topics == 4]
    assert model.tree.n_clusters == 5 and (model.labels == own).sum() == 1
    assert model.placement.confidence[topics == 4, 0] > 0.5


def test_copying_every_text_changes_nothing(planted):
    features, _ = planted([40] * 3, noise=3)
    copied = replace(features, copies=50 * features.copies)
    assert (Fusion().fit(copied, None, seed=0).labels == Fusion().fit(features, None, seed=0).labels).all()


def test_a_dominant_topic_with_parts_stays_whole_beside_small_ones(planted, monkeypatch):
    features, topics = planted([300, 15, 15, 15], noise=1)
    parts = 0.6 * np.random.default_rng(1).normal(size=(5, 24))[np.arange(345) % 5] * (topics == 0)[:, None]
    vectors = {name: (values + parts).astype(np.float32) for name, values in features.vectors.items()}
    features = replace(features, vectors=vectors)
    assert agreement(topics, Fusion().fit(features, 4, seed=0)) > 0.95
    monkeypatch.setattr(tuning, "UNEVEN_MARGIN", 2)
    assert agreement(topics, Fusion().fit(features, 4, seed=0)) < 0.5


def test_the_highest_k_that_is_tried_grows_with_the_corpus(planted, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_K", (5, 1_000))
    assert Fusion().fit(planted([45] * 20)[0], None, seed=0).tree.n_clusters == 20


@pytest.mark.parametrize(
    ("sizes", "modularity", "wins"),
    [
        ([40, 40, 20], 0.7, True),
        ([45, 45, 10], 0.5, False),
        ([55, 25, 20], 0.5, False),
        ([80, 10, 10], 0.3, True),
    ],
)
def test_uneven_clusters_that_lose_modularity_need_a_theme_that_holds_most_rows(sizes, modularity, wins):
    even = Candidate(np.arange(100) % 3, silhouette=0.1, modularity=0.6)
    uneven = Candidate(np.repeat(range(3), sizes), silhouette=0.12, modularity=modularity)
    assert (lead(uneven, even) > 0) == wins


class Scored:
    """Cuts whose silhouette is a given function of k, with nothing else to go by."""

    most, length, smallness = 200, 0, 0

    def __init__(self, silhouette):
        self.silhouette = silhouette

    def quality(self, count):
        return Quality(self.silhouette(count), 0)


@pytest.mark.parametrize("seed", range(10))
def test_k_is_the_middle_of_a_plateau_whatever_the_noise_on_it(seed):
    noise = np.random.default_rng(seed).normal(0, 0.001, 201)
    cuts = Scored(lambda k: 0.1 * (10 <= k <= 40) + noise[k])
    assert 17 <= choose_k(cuts, tuning.KWeights(0, 0, 0, 0)) <= 24


@pytest.mark.parametrize("peak", [2, 7, 23, 37])
def test_k_is_exactly_at_a_clear_peak(peak):
    assert choose_k(Scored(lambda k: -abs(np.log(k / peak)))) == peak
