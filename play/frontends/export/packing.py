"""An ONNX graph as the plain JSON that `js/graph.js` runs. A graph that it cannot run is refused."""

import base64
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

OLDEST_OPSET = 13  # before it, Softmax and Clip meant something else
ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Min", "Max", "Abs", "Neg", "Sign", "Floor", "Sqrt", "Exp", "Log"}
LOGIC = {"Equal", "Greater", "Less", "Not", "Where", "Cast"}
LAYERS = {"Gemm", "MatMul", "Relu", "Tanh", "Clip", "Softmax", "ReduceSum", "ReduceMax"}
MOVES = {"Identity", "Flatten", "Reshape", "Transpose", "Expand", "Gather", "Concat"}
OPERATORS = ARITHMETIC | LOGIC | LAYERS | MOVES
_TYPES = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.BOOL)


def packed(model: onnx.ModelProto, name: str) -> dict[str, Any]:
    nodes, needed = _leading_to("probabilities", model.graph)
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    stored |= {node.output[0]: _constant(node) for node in nodes if node.op_type == "Constant"}
    nodes = [node for node in nodes if node.op_type != "Constant"]
    constants = {key: values for key, values in stored.items() if key in needed}
    _check(model, nodes, constants, name)
    order = ["observation", "action_mask", *constants, *(node.output[0] for node in nodes)]
    numbers = {key: number for number, key in enumerate(order)}
    return {
        "constants": [_packed_tensor(values) for values in constants.values()],
        "nodes": [_packed_node(node, numbers) for node in nodes],
        "output": numbers["probabilities"],
    }


def _leading_to(output: str, graph: onnx.GraphProto) -> tuple[list[onnx.NodeProto], set[str]]:
    """The nodes that an output depends on, each after its inputs, and the names of their tensors."""
    nodes, needed = [], {output}
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            nodes.append(node)
            needed.update(filter(None, node.input))
    return nodes[::-1], needed


def _constant(node: onnx.NodeProto) -> Array:
    value = helper.get_attribute_value(node.attribute[0])
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value, np.float32 if "float" in node.attribute[0].name else None)


def _check(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], constants: dict[str, Array], name: str
) -> None:
    instead = "export it with --format onnx, or reach it with `bidzoo serve`"
    known = {"", "observation", "action_mask", *constants}
    strange = [node for node in nodes if not _can_run(node)]
    # Torch surrounds a layer with arithmetic on shapes, which would not tell its owner what is wrong.
    if node := min(strange, key=lambda node: node.op_type in ("Shape", "Unsqueeze", "Cast"), default=None):
        layer = f"layer {shown(label)}" if (label := node.doc_string or node.name) else "graph"
        raise InputError(
            f"The {layer} of {name} uses {node.op_type}, which the module cannot run; {instead}."
        )
    for node in nodes:
        if not known.issuperset(node.input):
            raise InputError(f"The nodes of {name} are out of order, or read a sparse tensor; {instead}.")
        known.update(node.output)
    if any(entry.version < OLDEST_OPSET for entry in model.opset_import if entry.domain in ("", "ai.onnx")):
        raise InputError(
            f"{name} has an opset before {OLDEST_OPSET}, which the module cannot run; {instead}."
        )


def _can_run(node: onnx.NodeProto) -> bool:
    """With no cast to whole numbers, every index and shape is fixed."""
    is_cast_away = node.op_type == "Cast" and helper.get_node_attr_value(node, "to") not in _TYPES
    return node.op_type in OPERATORS and node.domain in ("", "ai.onnx") and not is_cast_away


def _packed_node(node: onnx.NodeProto, numbers: dict[str, int]) -> list[Any]:
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    attributes = {key: value for key, value in attributes.items() if not isinstance(value, bytes)}
    return [node.op_type, [numbers.get(key) for key in node.input], *([attributes] if attributes else [])]


def _packed_tensor(values: Array) -> dict[str, Any]:
    if values.dtype.kind in "biu":
        return {"shape": values.shape, "integers": values.astype(np.int64).ravel().tolist()}
    kind, layout = ("float64", "<f8") if values.dtype == np.float64 else ("float32", "<f4")
    return {"shape": values.shape, kind: base64.b64encode(values.astype(layout).tobytes()).decode()}
