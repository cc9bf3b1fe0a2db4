"""A linear model that chooses among candidates, with its weights in one hashed array.

A candidate has several facets, from its own to those that it shares: Commerce_buy as a reading of "buy",
and Commerce_buy as such. Its score sums a weight for each pair of a facet and a feature of the context, so
what is learnt of "buy" carries over to "purchase".
"""

from collections.abc import Sequence
from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kgcluster.lexicon.framenet import TABLES

_FEATURE_MASK = 2**22 - 1
_FACET_MASK = 2**20 - 1
SIZE = _FEATURE_MASK + _FACET_MASK + 1

Codes = NDArray[np.intp]


def encode(candidates: Sequence[Sequence[str]]) -> Codes:
    """Hash each candidate's facets. The shape is (candidates, facets, 1)."""
    return np.array([[[crc32(facet.encode()) & _FACET_MASK] for facet in facets] for facets in candidates])


def addresses(candidates: Codes, features: Sequence[str]) -> Codes:
    """Where the weights lie. The shape is (candidates, facets, features)."""
    hashes: Codes = np.array([crc32(f.encode(errors="replace")) & _FEATURE_MASK for f in features])
    return candidates + hashes


def scores(weights: NDArray[np.int8], candidates: Codes, features: Sequence[str]) -> list[int]:
    """Integer sums, so that every machine makes the same choice."""
    return np.add.reduce(weights.take(addresses(candidates, features)), (1, 2)).tolist()  # type: ignore[no-any-return]


@cache
def shipped() -> NDArray[np.int8]:
    weights = np.zeros(SIZE, np.int8)
    with np.load(TABLES / "weights.npz") as stored:
        weights[np.cumsum(stored["gaps"], dtype=np.intp)] = stored["values"]
    return weights
