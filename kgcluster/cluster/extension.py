"""The method of Liu, Liu and Wang (2015), "Towards Semantically Sensitive Text Clustering: A Feature Space
Modeling Technology Based on Dimension Extension".
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import repeatable, unit
from kgcluster.cluster.features import Features, Floats, Ints
from kgcluster.cluster.fusion import Fusion
from kgcluster.cluster.keywords import extend, select_keywords
from kgcluster.cluster.method import Method
from kgcluster.cluster.model import Model
from kgcluster.cluster.prototypes import Blend, k_means, self_organising_map
from kgcluster.cluster.space import tf_idf
from kgcluster.cluster.topics import topic_mixtures
from kgcluster.cluster.tree import check_count
from kgcluster.console import log
from kgcluster.errors import InputError

__all__ = ["Extension"]

SPACES = ("V+H", "V+L", "V+H+L")
ALGORITHMS = {"k-means": k_means, "som": self_organising_map}
KEYWORDS = ("chains", "all")
# The sampler keeps its priors in 32-bit floats, and its topics in 16-bit integers.
_ABOVE_0, _MOST_TOPICS = 1e-30, 2**15 - 1

Vectors = Mapping[str, csr_array | Floats]


@dataclass(frozen=True)
class Extension(Method):
    """Clustering on keywords, blended with the concepts or topics that they extend to.

    blend
        The paper's alpha: similarity is (1 - blend) × the keywords' cosine + blend × the extension's.
    spaces
        V is the keywords, H their extension by the lexicons, and L the LDA topics. "V+H+L" averages H and L.
    algorithm
        "k-means", or "som" for a self-organising map.
    keywords
        "chains" for the words of lexical chains, or "all" for every content word.
    feature_share
        The share of the distinct keywords that is kept.
    topics, lda_alpha, lda_beta, lda_iterations
        The size of the LDA space, its priors on documents and on topics, and the Gibbs sampler's sweeps.
    restarts
        The algorithm runs this many times, and the tightest clusters are kept.
    """

    blend: float = 0.7
    spaces: str = "V+H"
    algorithm: str = "k-means"
    keywords: str = "chains"
    feature_share: float = 1.0
    topics: int = 50
    lda_alpha: float = 1.0
    lda_beta: float = 0.1
    lda_iterations: int = 1000
    restarts: int = 5

    name: ClassVar[str] = "extension"
    needs_all_senses: ClassVar[bool] = True

    def __post_init__(self) -> None:
        choices: dict[str, Collection[str]] = {
            "spaces": SPACES,
            "algorithm": ALGORITHMS,
            "keywords": KEYWORDS,
        }
        rules = {
            name: (getattr(self, name) in known, f"one of {', '.join(known)}")
            for name, known in choices.items()
        }
        rules["blend"] = _within(self.blend, 0, 1), "a number from 0 to 1"
        rules["feature_share"] = _within(self.feature_share, _ABOVE_0, 1), "a number above 0 and at most 1"
        rules["topics"] = (
            _within(self.topics, 1, _MOST_TOPICS, Integral),
            f"a whole number from 1 to {_MOST_TOPICS}",
        )
        for name in "lda_alpha", "lda_beta":
            rules[name] = _within(getattr(self, name), _ABOVE_0, 1e30), "a number above 0"
        for name in "lda_iterations", "restarts":
            rules[name] = _within(getattr(self, name), 1, math.inf, Integral), "a whole number of 1 or more"
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise InputError(f"The extension method's {name} is {getattr(self, name)!r}. Give {wanted}.")

    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        if n_clusters is not None:
            check_count(n_clusters, len(features))
        vectors = self.vectors(features, seed)
        count = n_clusters or Fusion().fit(features, None, seed).tree.n_clusters
        return Model.fit(features, self.partition(vectors, features.copies, count, seed))

    def vectors(self, features: Features, seed: int) -> Vectors:
        """The rows in each of the `spaces`, by its letter. They have length one, or zero if empty."""
        keywords = select_keywords(features, self.keywords == "chains", self.feature_share)
        self._note_empty_rows(keywords.counts, features.copies)
        vectors: dict[str, csr_array | Floats] = {"V": tf_idf(keywords.counts)}
        if "H" in self.spaces:
            vectors["H"] = tf_idf(extend(features, keywords).counts)
        if "L" in self.spaces:
            priors, counts = (self.lda_alpha, self.lda_beta), features.views["terms"].counts
            vectors["L"] = unit(topic_mixtures(counts, self.topics, *priors, self.lda_iterations, seed))
        return vectors

    def blended(self, vectors: Vectors) -> Blend:
        """Equation 3."""
        extensions = self.spaces.split("+")[1:]
        weights = {"V": 1 - self.blend} | dict.fromkeys(extensions, self.blend / len(extensions))
        used = [letter for letter, weight in weights.items() if weight]
        return Blend([vectors[letter] for letter in used], [weights[letter] for letter in used])

    def partition(self, vectors: Vectors, copies: Ints, count: int, seed: int) -> Ints:
        """A label for each row. A sweep of `blend` or `algorithm` can make the `vectors` once."""
        blend, random = self.blended(vectors), np.random.default_rng(seed)
        with repeatable():
            runs = (ALGORITHMS[self.algorithm](blend, count, copies, random) for _ in range(self.restarts))
            return max(runs, key=lambda run: run[1])[0]

    def _note_empty_rows(self, counts: csr_array, copies: Ints) -> None:
        empty, total = copies[counts.sum(axis=1) == 0].sum(), copies.sum()
        remedies = ["set keywords to 'all'"] if self.keywords == "chains" else []
        remedies += ["raise feature_share"] if self.feature_share < 1 else []
        if empty > total / 10:
            advice = f" For better clusters, {' or '.join(remedies)}." if remedies else ""
            log.warning(f"{empty:,} of {total:,} documents have no keyword.{advice}")


def _within(value: Any, low: float, high: float, kind: type[Any] = Real) -> bool:
    return isinstance(value, kind) and bool(low <= value <= high)
