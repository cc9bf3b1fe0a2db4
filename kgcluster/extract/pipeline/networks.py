"""The exported networks at work. Each row of a result is the same whatever else is in the batch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from kgcluster.extract.pipeline.hashing import table_keys
from kgcluster.extract.pipeline.interface import Floats, Hashes, Ints

_BLOCK = 512  # rows a call, which keeps a layer's input and output in the processor's cache
_MEMO_BITS = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, **inputs: NDArray[Any]) -> Floats:
        result: Floats = self._session.run(None, inputs)[0]
        return result

    def by_block(self, x: Floats, margin: int = 0) -> Floats:
        """Apply to `x` in blocks. The network sees, and drops, `margin` rows on each side of a block."""
        starts = range(0, len(x) - 2 * margin, _BLOCK)
        return np.concatenate([self(x=x[start : start + _BLOCK + 2 * margin]) for start in starts])


class Encoder:
    """spaCy's tok2vec: a vector for each token in its context."""

    def __init__(self, folder: Path, layout: dict[str, Any]) -> None:
        self.attributes: list[str] = layout["attributes"]
        self._tables = list(zip(layout["seeds"], layout["sizes"], strict=True))
        self._reach: int = layout["reach"]
        self._embed, self._encode = Network(folder / "embed.onnx"), Network(folder / "encode.onnx")
        # A word's vector before context is remembered in the slot that its hash picks: memory stays fixed.
        self._memo_keys = np.zeros(1 << _MEMO_BITS, np.uint64)
        self._memo = np.zeros((1 << _MEMO_BITS, layout["width"]), np.float32)

    def __call__(self, features: Hashes, lengths: Sequence[int]) -> Floats:
        """`features` has a row of `attributes` for each token of texts with these lengths."""
        gap = self._reach
        rows = np.arange(len(features)) + gap * np.repeat(np.arange(len(lengths)), lengths)
        spaced = np.zeros((rows[-1] + 1 + 2 * gap, self._memo.shape[1]), np.float32)
        spaced[rows + gap] = self._word_vectors(features)
        vectors: Floats = self._encode.by_block(spaced, gap)[rows]
        return vectors

    def _word_vectors(self, features: Hashes) -> Floats:
        keys = np.ones(len(features), np.uint64)
        for column in features.T:
            keys = (keys ^ column) * _MIX
        slots = (keys >> np.uint64(64 - _MEMO_BITS)).astype(np.int64)
        vectors = self._memo[slots]
        missed = np.flatnonzero(self._memo_keys[slots] != keys)
        if len(missed):
            _, first, copies = np.unique(keys[missed], return_index=True, return_inverse=True)
            rows = self._table_rows(features[missed[first]])
            fresh = [self._embed(rows=rows[start : start + _BLOCK]) for start in range(0, len(rows), _BLOCK)]
            vectors[missed] = np.concatenate(fresh)[copies]
            kept = missed[np.unique(slots[missed], return_index=True)[1]]
            self._memo_keys[slots[kept]], self._memo[slots[kept]] = keys[kept], vectors[kept]
        return vectors

    def _table_rows(self, features: Hashes) -> Ints:
        rows, offset = [], 0
        for column, (seed, size) in zip(features.T, self._tables, strict=True):
            rows.append(table_keys(column, seed) % size + offset)
            offset += size
        return np.stack(rows, axis=1).astype(np.int64)


class Scorer:
    """Rates the moves of a transition system. A move is a letter and perhaps a label: "L-nsubj", "O"."""

    def __init__(self, folder: Path, layout: dict[str, Any]) -> None:
        self.kinds = np.array([move[0] for move in layout["moves"]])
        self.labels = np.array([move[2:] for move in layout["moves"]])
        self._project, self._score = Network(folder / "project.onnx"), Network(folder / "score.onnx")

    def prepare(self, vectors: Floats) -> Floats:
        """The tokens as `best` reads them, and a last row that stands for no token."""
        projected = self._project.by_block(vectors)
        nothing = np.zeros_like(projected[:1])
        nothing[0, -1] = 1
        return np.concatenate([projected, nothing])

    def best(self, prepared: Floats, tokens: Ints, penalties: Floats) -> Ints:
        """The best move for each state, given the tokens that it looks at and a penalty for each move."""
        scores = self._score(x=prepared, tokens=tokens)
        scores += penalties
        moves: Ints = scores.argmax(axis=1)
        return moves


def penalties(allowed: NDArray[np.bool_]) -> Floats:
    return np.where(allowed, 0, -np.inf).astype(np.float32)
