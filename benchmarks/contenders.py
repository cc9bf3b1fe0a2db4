"""One contender's whole run: python contenders.py NAME FILE.csv K OUT.csv [ENCODER]

BERTopic has an environment of its own, so each contender imports only what it uses.
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path


def bertopic(texts: list[str], k: int, encoder: str = "all-MiniLM-L6-v2") -> Iterable[int]:
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    model = BERTopic(embedding_model=f"sentence-transformers/{encoder}", hdbscan_model=KMeans(k))
    return model.fit_transform(texts)[0]


def estimator(texts: list[str], k: int) -> Iterable[int]:
    from kgcluster import SemanticClusterer

    return SemanticClusterer(k).fit_predict(texts)


def baseline(texts: list[str], k: int) -> Iterable[int]:
    """WordLlama's static vectors, centred, and k-means."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    from kgcluster.extract.vectors import StaticVectors

    vectors = normalize(StaticVectors().encode(texts))
    return KMeans(k, random_state=0).fit_predict(normalize(vectors - vectors.mean(axis=0)))


if __name__ == "__main__":
    name, source, count, out, *options = sys.argv[1:]
    csv.field_size_limit(sys.maxsize)
    with Path(source).open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    labels = globals()[name](texts, int(count), *options)
    Path(out).write_text("\n".join(["cluster", *map(str, labels)]))
