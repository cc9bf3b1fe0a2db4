"""Tries settings for fusion's two decisions, and scores the best on corpora that had no say in it.

Each corpus is left out in turn, with its samples. A setting is judged by the mean of accuracy and NMI,
less ten points for a k that is out by more than a factor of two.
"""

from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import CHINESE, CORE, FIELD
from benchmarks.papers import arguments, print_table
from benchmarks.quality import opener
from kgcluster.cluster import tuning
from kgcluster.cluster.choosing_k import Cuts, choose_k
from kgcluster.cluster.constraints import Constraints, ConstraintSolver
from kgcluster.cluster.embedding import Embedding
from kgcluster.cluster.fusion import Refiner, candidates, lead
from kgcluster.cluster.metrics import scores
from kgcluster.cluster.space import repeatable_fit, unit
from kgcluster.features import Features, Ints

MARGINS = (-1.0, 0.0, 0.00125, 0.0025, 0.005, 0.01, 0.02, 1.0)
K_WEIGHTS = [
    tuning.KWeights(*values)
    for values in product((0.25, 0.35, 0.45), (0.005, 0.01, 0.02), (0.02, 0.03, 0.045), (0.045, 0.08))
]
# The weights of the whole corpus and of its two samples.
WEIGHTS = (4, 1, 1)


class Outcome(NamedTuple):
    k: int
    accuracy: float
    nmi: float
    far_off: bool


Outcomes = Mapping[Hashable, Outcome]


def samples(features: Features, rows: Ints, classes: Ints) -> Iterator[tuple[Features, Ints, Ints]]:
    """The whole; one large class beside five small ones; and twelve documents from each of four classes."""
    yield features, rows, classes
    random = np.random.default_rng(0)
    largest = np.argsort(-np.bincount(classes), kind="stable")
    for sizes in (300, *[25] * 5), (12,) * 4:
        members = (random.permutation(np.flatnonzero(classes == each)) for each in largest)
        chosen = np.concatenate([own[:size] for own, size in zip(members, sizes, strict=False)])
        kept, places = np.unique(rows[chosen], return_inverse=True)
        yield features.subset(kept), places, classes[chosen]


def try_settings(features: Features, rows: Ints, classes: Ints) -> dict[str, Outcomes]:
    """What each margin gives with the true k, and what each set of weights gives without it."""
    embedding, solver = Embedding(features), ConstraintSolver(Constraints(), len(features))
    large = (np.bincount(classes) >= 10).sum()

    @cache
    def both(k: int) -> tuple[float, list[Outcome]]:
        graph, points = embedding.smoothed_for(k)
        refiner = Refiner(embedding, graph, solver)
        even, uneven = candidates(unit(points), embedding.uncentred, refiner, k)
        refined = (refiner.refine(each.labels, tuning.REFINEMENT_ROUNDS) for each in (even, uneven))
        found = [scores(classes, labels[rows]) for labels in refined]
        return lead(uneven, even), [
            Outcome(k, 100 * f["accuracy"], 100 * f["nmi"], not large / 2 <= k <= 2 * large) for f in found
        ]

    def outcome(k: int, margin: float) -> Outcome:
        ahead, (even, uneven) = both(k)
        return uneven if ahead > margin else even

    cuts = Cuts(features, embedding)
    return {
        "given k": {margin: outcome(len(set(classes)), margin) for margin in MARGINS},
        "without k": {
            weights: outcome(choose_k(cuts, weights), tuning.UNEVEN_MARGIN) for weights in K_WEIGHTS
        },
    }


def best_setting(corpora: list[list[Outcomes]]) -> Hashable:
    def merit(setting: Hashable) -> float:
        found = (
            (weight, each[setting]) for own in corpora for weight, each in zip(WEIGHTS, own, strict=True)
        )
        return sum(
            weight * ((outcome.accuracy + outcome.nmi) / 2 - 10 * outcome.far_off)
            for weight, outcome in found
        )

    return max(corpora[0][0], key=merit)


def report(tried: Mapping[str, list[dict[str, Outcomes]]]) -> None:
    for decision, default in {"given k": tuning.UNEVEN_MARGIN, "without k": tuning.K_WEIGHTS}.items():
        corpora = {name: [each[decision] for each in own] for name, own in tried.items()}
        chosen, figures = best_setting(list(corpora.values())), {}
        for name, (whole, *_) in corpora.items():
            blind = best_setting([own for other, own in corpora.items() if other != name])
            figures[name] = np.array([whole[default], whole[chosen], whole[blind]])
        for group, names in {"core mean": CORE, "field mean": FIELD}.items():
            figures[group] = np.mean([figures[name] for name in names], axis=0)
        rows = [
            [name, *("{1:.1f} / {2:.1f} ({0:.0f})".format(*each) for each in pair)]
            for name, pair in figures.items()
        ]
        print_table(f"{decision}: {chosen}", ["", "the default", "chosen on all", "left out"], rows)


def main() -> None:
    tried = {}
    with opener(arguments(__doc__).parse_args()) as opened:
        for name in (*CORE, *FIELD, *CHINESE):
            with opened(name) as labelled, repeatable_fit():
                ids = list(labelled.truth)
                features, rows = labelled.corpus.features(ids), labelled.corpus.rows(ids)
                classes = np.unique(list(labelled.truth.values()), return_inverse=True)[1]
                whole = features, rows[rows >= 0], classes[rows >= 0]
                tried[name] = [try_settings(*sample) for sample in samples(*whole)]
    report(tried)


if __name__ == "__main__":
    main()
