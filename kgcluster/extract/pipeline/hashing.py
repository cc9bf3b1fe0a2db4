"""The two hash functions that spaCy's weights were trained with. Importing spaCy for them is slow."""

import numpy as np
from numpy.typing import NDArray

from kgcluster.extract.pipeline.interface import Hashes

_MASK = 2**64 - 1
_M = 0xC6A4A7935BD1E995


def hash_string(text: str) -> int:
    """MurmurHash64A with seed 1, as `spacy.strings.hash_string`."""
    data = text.encode()
    whole = len(data) & ~7
    state = (1 ^ len(data) * _M) & _MASK
    for start in range(0, whole, 8):
        block = int.from_bytes(data[start : start + 8], "little") * _M & _MASK
        state = (state ^ (block ^ block >> 47) * _M) * _M & _MASK
    if tail := data[whole:]:
        state = (state ^ int.from_bytes(tail, "little")) * _M & _MASK
    state = (state ^ state >> 47) * _M & _MASK
    return state ^ state >> 47


def table_keys(ids: Hashes, seed: int) -> NDArray[np.uint32]:
    """Four keys for each id, by the variant of MurmurHash3 in thinc's `NumpyOps.hash`."""
    mixed = ids * 0x87C37B91114253D5
    mixed = (mixed << 31 | mixed >> 33) * 0x4CF5AD432745937F
    first = (mixed ^ (seed ^ 8)) + (seed ^ 8)
    halves = np.stack([first, first + (seed ^ 8)], axis=1)
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        halves = (halves ^ halves >> 33) * factor
    halves ^= halves >> 33
    halves[:, 0] += halves[:, 1]
    halves[:, 1] += halves[:, 0]
    keys: NDArray[np.uint32] = halves.astype("<u8").view("<u4")
    return keys
