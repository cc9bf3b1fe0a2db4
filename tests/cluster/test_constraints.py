"""Constraints hold, or are refused by name."""

import json
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.cluster import fusion
from kgcluster.cluster.constraints import Constraints, Contradiction
from kgcluster.cluster.fusion import Fusion
from kgcluster.cluster.metrics import scores
from kgcluster.cluster.model import Model
from kgcluster.errors import InputError

ROWS = 7
PAIRS = st.lists(st.sampled_from(list(combinations(range(ROWS), 2))), max_size=6).map(tuple)
EXAMPLES = st.lists(st.lists(st.integers(0, ROWS - 1), min_size=1, max_size=2).map(tuple), max_size=3)


def holds(constraints, labels):
    return (
        all(labels[first] == labels[second] for first, second in constraints.joined)
        and all(labels[first] != labels[second] for first, second in constraints.apart)
        and len({labels[rows[0]] for rows in constraints.examples}) == len(constraints.examples)
    )


@settings(max_examples=150)
@given(together=PAIRS, apart=PAIRS, examples=EXAMPLES, k=st.integers(1, 3))
def test_constraints_hold_whenever_they_can(planted, together, apart, examples, k):
    constraints = Constraints(together[:3], apart, tuple(examples))
    possible = any(len(set(way)) == k and holds(constraints, way) for way in product(range(k), repeat=ROWS))
    try:
        labels = Fusion(constraints).fit(planted([4, 3])[0], k, seed=0).labels
    except InputError:
        assert not possible
    else:
        assert holds(constraints, labels) and len(set(labels)) == k


@pytest.mark.parametrize(
    ("constraints", "k", "rows"),
    [
        (Constraints(together=((0, 1), (1, 2), (5, 6)), apart=((0, 2),)), 2, (0, 1, 2)),
        (Constraints(apart=((3, 3),)), 2, (3,)),
        (Constraints(together=((1, 4),), examples=((1,), (4,))), 2, (1, 4)),
        (Constraints(apart=((0, 1), (1, 2), (0, 2), (7, 8))), 2, (0, 1, 2)),
        (Constraints(together=((2, 3),)), 10, (2, 3)),
    ],
)
def test_a_contradiction_names_its_rows(planted, constraints, k, rows):
    with pytest.raises(Contradiction) as caught:
        Fusion(constraints).fit(planted([5, 5])[0], k, seed=0)
    assert caught.value.rows == rows


def test_a_chosen_count_makes_room_for_the_constraints(planted):
    constraints = Constraints(apart=tuple(combinations(range(5), 2)))
    assert holds(constraints, Fusion(constraints).fit(planted([20, 20])[0], None, seed=0).labels)


def test_links_against_the_data_move_only_their_rows(planted):
    features, topics = planted([40] * 3)
    first, second = (np.flatnonzero(topics == topic).tolist() for topic in (0, 1))
    constraints = Constraints(together=((first[0], second[0]),), apart=((first[1], first[2]),))
    labels = Fusion(constraints).fit(features, 3, seed=0).labels
    assert holds(constraints, labels) and scores(topics, labels)["accuracy"] == pytest.approx(118 / 120)


@pytest.mark.parametrize("by", ["examples", "seed_words"])
@pytest.mark.parametrize("wanted", list(combinations(range(5), 2))[::3], ids=str)
def test_seeds_choose_which_topics_stay_apart(planted, by, wanted):
    """Five topics share two clusters."""
    features, topics = planted([30] * 5)
    seeds = {
        "examples": tuple(tuple(np.flatnonzero(topics == topic)[:3].tolist()) for topic in wanted),
        "seed_words": tuple(tuple(features.views["terms"].names[12 * topic :][:2]) for topic in wanted),
    }
    labels = Fusion(Constraints(**{by: seeds[by]})).fit(features, 2, seed=0).labels
    # A row that uses the other seed's words by chance goes with them.
    uses = [features.views["terms"].counts[:, 12 * topic :][:, :2].sum(axis=1) > 0 for topic in wanted]
    own = [(topics == topic) & ~other for topic, other in zip(wanted, uses[::-1], strict=True)]
    assert sorted(labels[rows].mean() for rows in own) == [0, 1]


@pytest.mark.parametrize("spread", [[0] * 6, [0, 0, 0, 1, 1, 2]], ids=["in one topic", "in three"])
def test_a_seeded_cluster_holds_the_rows_that_use_its_words_and_few_others(planted, view, spread):
    features, topics = planted([80] * 4)
    users = [np.flatnonzero(topics == topic)[place] for place, topic in enumerate(spread)]
    counts = np.column_stack([features.views["terms"].counts.toarray(), np.isin(np.arange(320), users)])
    features = replace(features, views={"terms": view(counts, "w")})
    labels = Fusion(Constraints(seed_words=(("w0048",),))).fit(features, 5, seed=0).labels
    (seeded,) = set(labels[users])
    others = labels != seeded
    assert (~others).sum() <= 3 * len(users) and scores(topics[others], labels[others])["ari"] == 1


def test_an_ignored_word_is_taken_out_of_the_vectors_too(planted, view, tmp_path):
    features, topics = planted([60, 60])
    signed = np.arange(120) % 2
    counts = np.column_stack([features.views["terms"].counts.toarray(), signed])
    vectors = {name: (v + 4 * signed[:, None]).astype(np.float32) for name, v in features.vectors.items()}
    features = replace(features, views={"terms": view(counts, "w")}, vectors=vectors)
    assert len(set(Fusion().fit(features, 2, seed=0).labels[signed == 1])) == 1
    assert scores(np.where(signed, 2, topics), Fusion().fit(features, 3, seed=0).labels)["ari"] == 1
    model = Fusion(Constraints(ignored=("w0024",))).fit(features, 2, seed=0)
    assert scores(topics, model.labels)["ari"] == 1 and "w0024" not in model.space.sparse[0].names
    model.save(tmp_path)
    stored = json.loads((tmp_path / "model.json").read_text())["value"]
    assert stored["space"]["leak"]["@type"] == "Leak"  # as format 1 names it
    assert (Model.load(tmp_path).place(features).clusters[:, 0] == model.labels).all()


def test_a_split_finds_the_parts_and_keeps_must_links(planted):
    features, topics = planted([30] * 3)
    members = np.flatnonzero(topics > 0)
    assert scores(topics[members], fusion.split(features, members, 2, Constraints()))["ari"] == 1
    pair = tuple(int(np.flatnonzero(topics == topic)[0]) for topic in (1, 2))
    pieces = fusion.split(features, members, 2, Constraints(together=(pair,)))
    assert len(set(pieces[np.searchsorted(members, pair)])) == 1
    with pytest.raises(Contradiction) as caught:
        fusion.split(features, members, 60, Constraints(together=(pair,)))
    assert set(caught.value.rows) == set(pair)
