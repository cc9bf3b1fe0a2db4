"""Building an ONNX graph, one operator at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import InferenceSession

Floats = NDArray[np.float32]

WEIGHT_LEVELS = 63  # seven bits, because eight overflow on processors without VNNI


class Graph:
    """A string operand names a value, and any other becomes a constant."""

    def __init__(self, **inputs: int) -> None:
        self._inputs = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *operands: ArrayLike, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, list(map(self._name, operands)), [output], **attributes))
        return output

    def save(self, output: str, path: Path) -> None:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        onnx.save(_model(self._nodes, self._inputs, result, self._constants), path)

    def run_last(self, values: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
        """The output of the latest operator, given the values that it reads."""
        node = self._nodes[-1]
        given = {name: values[name] for name in node.input if name in values}
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), None)
            for name, value in given.items()
        ]
        constants = [constant for constant in self._constants if constant.name in node.input]
        model = _model([node], inputs, helper.make_empty_tensor_value_info(node.output[0]), constants)
        output: NDArray[Any] = InferenceSession(model.SerializeToString()).run(None, given)[0]
        return output

    def _name(self, operand: ArrayLike) -> str:
        if isinstance(operand, str):
            return operand
        self._constants.append(
            numpy_helper.from_array(np.asarray(operand), f"constant{len(self._constants)}")
        )
        return self._constants[-1].name


def _model(
    nodes: list[onnx.NodeProto],
    inputs: list[onnx.ValueInfoProto],
    output: onnx.ValueInfoProto,
    constants: list[TensorProto],
) -> onnx.ModelProto:
    graph = helper.make_graph(nodes, "network", inputs, [output], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=9, opset_imports=opsets)
