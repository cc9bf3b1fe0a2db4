"""Writes a BERT encoder as an ONNX graph, once, for ONNX Runtime to run.

The graph takes the token ids of some texts of one length, and gives a vector for each token. Weights and
activations are 8-bit integers, on scales that are fixed here, so no text's vectors depend on its batch.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, numpy_helper
from safetensors import safe_open
from tokenizers import Tokenizer

from kgcluster.extract.onnx_graph import WEIGHT_LEVELS, Floats, Graph

Tensors = Callable[[str], Floats]
"""The parameters of a Hugging Face `BertModel`, by their names there."""

_CONTRIB = "com.microsoft"
_HEADS, _EPSILON = 12, 1e-12  # of every MiniLM
_SAMPLE_SHAPE = (64, 16)  # texts and tokens
_HEADROOM = 1.1  # for activations larger than the sample's


def read_tensors(folder: Path) -> Tensors:
    if (file := folder / "model.safetensors").exists():
        tensors: Tensors = safe_open(file, "np").get_tensor
        return tensors
    return _dequantised(folder / "model_quantized.onnx")


def _dequantised(file: Path) -> Tensors:
    """Those of a model that its publisher has exported to ONNX and quantised."""
    graph = onnx.load(file).graph
    constants = {constant.name: constant for constant in graph.initializer}
    # The export has renamed each matrix, but not the operator that uses it.
    matrices = {
        node.name.strip("/").replace("/", ".").replace("MatMul_quant", "weight"): node.input[1]
        for node in graph.node
        if node.op_type == "MatMulInteger"
    }

    def tensor(name: str) -> Floats:
        if name in constants:
            return numpy_helper.to_array(constants[name])
        stem = matrices.get(name, name).removesuffix("_quantized")
        levels, zero, step = (tensor(f"{stem}_{part}") for part in ("quantized", "zero_point", "scale"))
        values = (levels.astype(np.float32) - zero) * step
        return values.T if name in matrices else values

    return tensor


def export_encoder(tensors: Tensors, layers: int, tokenizer: Tokenizer, file: Path) -> None:
    graph = _Bert(tensors, _sample(tokenizer))
    x = graph.embed()
    for number in range(layers):
        x = graph.layer(x, f"encoder.layer.{number}")
    graph.save(x, file)


def _sample(tokenizer: Tokenizer) -> NDArray[np.int64]:
    """Token ids drawn by Zipf's law, which show how large the activations get as well as real texts do.

    After its special tokens, a vocabulary has its punctuation, and then roughly the commonest words first.
    """
    opening, *_, comma, closing = tokenizer.encode(",").ids
    ranks = (tokenizer.get_vocab_size() - comma) ** np.random.default_rng(0).random(_SAMPLE_SHAPE)
    ids: NDArray[np.int64] = comma - 1 + ranks.astype(np.int64)
    ids[:, 0], ids[:, -1] = opening, closing
    return ids


class _Bert(Graph):
    """Each operator is run on the sample as it is added."""

    def __init__(self, tensors: Tensors, sample: NDArray[np.int64]) -> None:
        super().__init__(ids=TensorProto.INT64, positions=TensorProto.INT64)
        self._tensor = tensors
        self._values: dict[str, NDArray[Any]] = {"ids": sample, "positions": np.arange(sample.shape[1])}

    def op(self, kind: str, *operands: ArrayLike, **attributes: Any) -> str:
        output = super().op(kind, *operands, **attributes)
        self._values[output] = self.run_last(self._values)
        return output

    def embed(self) -> str:
        words, positions, types = (
            self._tensor(f"embeddings.{kind}_embeddings.weight")
            for kind in ("word", "position", "token_type")
        )
        rounded, steps = _rounded(words, 127)
        looked_up = self.op("Cast", self.op("Gather", rounded, "ids"), to=TensorProto.FLOAT)
        vectors = self.op("Mul", looked_up, self.op("Gather", steps[:, None], "ids"))
        return self._add_and_normalise(
            vectors, self.op("Gather", positions + types[0], "positions"), "embeddings"
        )

    def layer(self, x: str, name: str) -> str:
        self._values = {x: self._values[x]}
        parts = self._linear(x, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = self.op("MultiHeadAttention", *parts, num_heads=_HEADS, domain=_CONTRIB)
        x = self._output(attended, x, f"{name}.attention.output")
        wide = self.op("Gelu", *self._linear(x, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._output(wide, x, f"{name}.output")

    def _output(self, x: str, residual: str, name: str) -> str:
        [output] = self._linear(x, f"{name}.dense")
        return self._add_and_normalise(output, residual, name)

    def _linear(self, x: str, *names: str) -> list[str]:
        """A few channels are far larger than the rest. The weights take over half of that (SmoothQuant)."""
        seen = self._values[x]
        scales = abs(seen).max(axis=(0, 1))
        scales = np.sqrt(np.maximum(scales, np.median(scales)))
        low, high = (seen / scales).min(), (seen / scales).max()
        step, zero = np.float32(_HEADROOM * (high - low) / 255), np.uint8(round(255 * low / (low - high)))
        levels = self.op("QuantizeLinear", self.op("Mul", x, 1 / scales), step, zero)
        outputs = []
        for name in names:
            rounded, steps = _rounded(self._tensor(f"{name}.weight") * scales, WEIGHT_LEVELS)
            operands = (rounded.T, step, steps, zero, np.int8(0), self._tensor(f"{name}.bias"))
            outputs.append(self.op("MatMulIntegerToFloat", levels, *operands, domain=_CONTRIB))
        return outputs

    def _add_and_normalise(self, x: str, other: str, name: str) -> str:
        gain, shift = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", x, other), gain, shift, epsilon=_EPSILON)


def _rounded(rows: Floats, levels: int) -> tuple[np.ndarray, Floats]:
    """Each row as whole numbers up to `levels`, and the step that they count. `rows` is overwritten."""
    steps = np.maximum(rows.max(axis=1), -rows.min(axis=1)).clip(min=1e-12) / levels
    rows /= steps[:, None]
    return np.round(rows, out=rows).astype(np.int8), steps
