from itertools import permutations
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.cluster.metrics import scores
from kgcluster.errors import InputError


def members(values):
    return {value: {i for i, other in enumerate(values) if other == value} for value in values}


def by_definition(truth, labels):
    n, classes, clusters = len(truth), members(truth), members(labels)

    def f(kind, cluster):
        precision, recall = len(kind & cluster) / len(cluster), len(kind & cluster) / len(kind)
        return 2 * precision * recall / (precision + recall) if precision else 0

    def majority(cluster):
        return max(len(kind & cluster) for kind in classes.values())

    own = [(classes[kind], clusters[label]) for kind, label in zip(truth, labels, strict=True)]
    precision = mean(len(kind & cluster) / len(cluster) for kind, cluster in own)
    recall = mean(len(kind & cluster) / len(kind) for kind, cluster in own)
    return {
        "accuracy": max(
            mean(match[label] == kind for kind, label in zip(truth, labels, strict=True))
            for match in permutations(range(4))
        ),
        "f_measure": sum(
            len(kind) / n * max(f(kind, cluster) for cluster in clusters.values())
            for kind in classes.values()
        ),
        "purity": sum(map(majority, clusters.values())) / n,
        "mean_cluster_accuracy": mean(majority(cluster) / len(cluster) for cluster in clusters.values()),
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "bcubed_f": 2 * precision * recall / (precision + recall),
    }


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=15))
def test_scores_follow_the_papers_equations(pairs):
    truth, labels = zip(*pairs, strict=True)
    expected, found = by_definition(truth, labels), scores(truth, labels)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_perfect_clustering_scores_one_whatever_the_names():
    assert list(scores(["1", 1, None, "1"], [7, -1, 0, 7]).values()) == pytest.approx([1] * 9)


@pytest.mark.parametrize(("truth", "labels"), [("ab", [0]), ([], [])])
def test_every_document_needs_a_class_and_a_cluster(truth, labels):
    with pytest.raises(InputError, match="one of each"):
        scores(truth, labels)
