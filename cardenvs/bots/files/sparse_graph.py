"""The sparse network as an ONNX graph.

A file is refused unless it has this very graph, so nothing here may change within a version of the
format. That is why the messages are built field by field, and not by onnx's helpers.
"""

from typing import Any

import numpy as np
import onnx

from cardenvs.bots.files.format import SPARSE_PRODUCER
from cardenvs.core.features import Features
from cardenvs.core.lanes import LANES
from cardenvs.engine.network.weights import SparseWeights

_IR_VERSION, _OPSET = 8, 17
_TYPES = {
    "float32": onnx.TensorProto.FLOAT,
    "int8": onnx.TensorProto.INT8,
    "int32": onnx.TensorProto.INT32,
    "int64": onnx.TensorProto.INT64,
}


def sparse_model(weights: SparseWeights) -> onnx.ModelProto:
    """Without its metadata."""
    model = onnx.ModelProto(ir_version=_IR_VERSION, producer_name=SPARSE_PRODUCER)
    model.opset_import.add(version=_OPSET)
    features, actions = weights.game.sparse_features, weights.game.actions.size
    graph = _Graph(model.graph)
    _declare(model.graph.input, "features", "int32", features.padded_size)
    _declare(model.graph.input, "action_mask", "int8", actions)
    _declare(model.graph.output, "logits", "float32", actions)
    _declare(model.graph.output, "value", "float32")
    for name, array in weights.named().items():
        graph.constant(array, "float32", name)

    *tokens, described = _embedded(graph, features)
    pools = [
        graph.node("Mul", graph.sum(graph.node("Relu", each), 1), graph.constant(scale, "float32"))
        for each, scale in zip(tokens, features.pool_scales, strict=True)
    ]
    hidden = graph.node("Relu", graph.layer("first", graph.node("Concat", *pools, axis=1)))
    for number in range(weights.depth):
        change = graph.layer(f"residual.{number}", hidden)
        hidden = graph.node("Relu", graph.node("Add", hidden, change))
    head = graph.node("Reshape", graph.layer("head", hidden), graph.constant([0, 2, LANES]))
    context, query = graph.slice(head, 0, 1), graph.slice(head, 1, 2)
    units = graph.node("Relu", graph.node("Add", described, context))
    scores = graph.sum(graph.node("Mul", units, query), 2)
    legal = graph.node("Cast", "action_mask", to=onnx.TensorProto.BOOL)
    lowest = graph.constant(np.finfo(np.float32).min, "float32")
    graph.node("Where", legal, scores, lowest, output="logits")
    graph.sum(graph.node("Mul", hidden, "value.weight"), 1, output="value")
    return model


def _embedded(graph: "_Graph", features: Features) -> list[str]:
    """For each pool and then the actions, the sums of the items' rows, as [batch, item, lane]."""
    sums = []
    for part, (start, _) in zip(features.layout.parts, features.slots, strict=True):
        slots = graph.slice("features", start, start + part.most * part.size)
        items = graph.node("Reshape", slots, graph.constant([0, part.most, part.size]))
        sums.append(graph.sum(graph.node("Gather", "embeddings.weight", items), 2))
    return sums


def _declare(values: Any, name: str, dtype: str, *sizes: int) -> None:
    tensor = values.add(name=name).type.tensor_type
    tensor.elem_type = _TYPES[dtype]
    tensor.shape.dim.add(dim_param="batch")
    for size in sizes:
        tensor.shape.dim.add(dim_value=size)


class _Graph:
    """Each method adds to the graph, and returns the name of its result."""

    def __init__(self, proto: onnx.GraphProto) -> None:
        self._proto, proto.name = proto, "sparse"

    def constant(self, value: Any, dtype: str = "int64", name: str = "") -> str:
        name = name or f"constant_{len(self._proto.initializer)}"
        array = np.asarray(value, np.dtype(dtype).newbyteorder("<"))
        self._proto.initializer.add(
            name=name, data_type=_TYPES[dtype], dims=array.shape, raw_data=array.tobytes()
        )
        return name

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: int) -> str:
        output = output or f"{operator.lower()}_{len(self._proto.node)}"
        node = self._proto.node.add(op_type=operator, input=inputs, output=[output])
        for name, value in attributes.items():
            node.attribute.add(name=name, type=onnx.AttributeProto.INT, i=value)
        return output

    def layer(self, name: str, units: str) -> str:
        return self.node("Gemm", units, f"{name}.weight", f"{name}.bias", transB=1)

    def sum(self, terms: str, axis: int, output: str = "") -> str:
        return self.node("ReduceSum", terms, self.constant([axis]), output=output, keepdims=0)

    def slice(self, whole: str, start: int, stop: int) -> str:
        """Along the axis after the batch's."""
        return self.node("Slice", whole, *(self.constant([each]) for each in (start, stop, 1)))
