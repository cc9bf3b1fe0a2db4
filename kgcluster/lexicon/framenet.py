"""FrameNet 1.7, as shipped tables: its frames, and what is learnt from its annotations."""

import gzip
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

TABLES = Path(__file__).with_name("data")


class Frame(NamedTuple):
    """`elements` maps each frame element to whether it is core. `relations` are (type, frame) pairs."""

    name: str
    definition: str
    elements: dict[str, bool]
    units: list[str]
    relations: list[tuple[str, str]]


class Inventory(NamedTuple):
    """What there is to choose from.

    `units` maps a key such as "buy.v" to its frames, each with a prior score; `elements` maps a frame to
    its elements; `classes` maps a noun to a broad class that stands in for it as a feature. `doubtful`
    nouns get no frame in running text, for FrameNet seems to lack their usual sense.
    """

    units: dict[str, dict[str, int]]
    elements: dict[str, list[str]]
    classes: dict[str, str]
    doubtful: list[str]


@cache
def inventory() -> Inventory:
    return Inventory(**json.loads(gzip.decompress((TABLES / "inventory.json.gz").read_bytes())))


@cache
def frames() -> dict[str, Frame]:
    """Every frame by name, in order."""
    rows = json.loads(gzip.decompress((TABLES / "frames.json.gz").read_bytes()))
    return {fields[0]: Frame(*fields) for fields in rows}


# The linear model that chooses frames and frame elements, with its weights in one hashed array.
#
# A candidate has several facets, from its own to those that it shares: Commerce_buy as a reading of "buy",
# and Commerce_buy as such. Its score sums a weight for each pair of a facet and a feature of the context, so
# what is learnt of "buy" carries over to "purchase".

STEP = 1 / 16
"""The stored weights are whole multiples of this."""
_FEATURE_MASK = 2**22 - 1
_FACET_MASK = 2**20 - 1
WEIGHT_COUNT = _FEATURE_MASK + _FACET_MASK + 1

Codes = NDArray[np.intp]


def hash_facets(candidates: Sequence[Sequence[str]]) -> Codes:
    """Hash each candidate's facets. The shape is (candidates, facets, 1)."""
    return np.array([[[crc32(facet.encode()) & _FACET_MASK] for facet in facets] for facets in candidates])


def weight_indexes(candidates: Codes, features: Sequence[str]) -> Codes:
    """Where the weights lie. The shape is (candidates, facets, features)."""
    hashes: Codes = np.array([crc32(f.encode(errors="replace")) & _FEATURE_MASK for f in features])
    return candidates + hashes


def scores(weights: NDArray[np.int8], candidates: Codes, features: Sequence[str]) -> list[int]:
    """Integer sums, so that every machine makes the same choice."""
    return np.add.reduce(weights.take(weight_indexes(candidates, features)), (1, 2)).tolist()  # type: ignore[no-any-return]


@cache
def weights() -> NDArray[np.int8]:
    dense = np.zeros(WEIGHT_COUNT, np.int8)
    with np.load(TABLES / "weights.npz") as stored:
        dense[np.cumsum(stored["gaps"], dtype=np.intp)] = stored["values"]
    return dense
