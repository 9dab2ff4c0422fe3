"""An ONNX graph as the plain JSON that `js/graph.js` runs. A graph that it cannot run is refused."""

import base64
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.agents.networks.outputs import only
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

OLDEST_OPSET = 13  # before it, Softmax and Clip meant something else
ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Pow", "Min", "Max", "Abs", "Neg", "Sign", "Reciprocal", "Clip"}
ARITHMETIC |= {"Floor", "Ceil", "Round", "Sqrt", "Exp", "Log", "Erf", "Cast"}
LOGIC = {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Not", "And", "Or", "Where"}
LAYERS = {
    "Gemm",
    "MatMul",
    "Relu",
    "LeakyRelu",
    "Elu",
    "Tanh",
    "Sigmoid",
    "Softplus",
    "Softmax",
    "LogSoftmax",
}
LAYERS |= {"LayerNormalization", "BatchNormalization"}
REDUCTIONS = {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceLogSumExp", "ArgMax", "ArgMin"}
MOVES = {"Identity", "Flatten", "Transpose", "Gather", "GatherElements", "Concat", "Shape", "Range"}
RESHAPINGS = {"Reshape", "Expand", "Squeeze", "Unsqueeze", "Slice", "Split"}
OPERATORS = ARITHMETIC | LOGIC | LAYERS | REDUCTIONS | MOVES | RESHAPINGS
_TYPES = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.BOOL, TensorProto.INT32, TensorProto.INT64)
_INPUTS = ("observation", "action_mask")
_EXACT = 2**53  # JavaScript's numbers hold every integer below it
_INSTEAD = "export it with --format onnx, or reach it with `bidzoo serve`"


def packed(model: onnx.ModelProto, name: str) -> dict[str, Any]:
    """Only what leads to the probabilities, so no critic."""
    if any(entry.version < OLDEST_OPSET for entry in model.opset_import if entry.domain in ("", "ai.onnx")):
        raise InputError(
            f"{name} has an opset before {OLDEST_OPSET}, which the module cannot run; {_INSTEAD}."
        )
    graph = only(model, ["probabilities"]).graph
    stored, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    for node in graph.node:
        if node.op_type == "Constant" and (tensor := _constant(node)):
            stored[node.output[0]] = tensor
        else:
            nodes.append(node)
    _check(nodes, stored, name)
    order = [*_INPUTS, *stored, *(output for node in nodes for output in _outputs(node))]
    numbers = {key: number for number, key in enumerate(order) if key}
    return {
        "constants": [_packed_tensor(numpy_helper.to_array(tensor)) for tensor in stored.values()],
        "nodes": [_packed_node(node, numbers) for node in nodes],
        "output": numbers["probabilities"],
    }


def _constant(node: onnx.NodeProto) -> TensorProto | None:
    kind, value = node.attribute[0].name, helper.get_attribute_value(node.attribute[0])
    if kind.startswith(("value_float", "value_int")):
        return numpy_helper.from_array(np.asarray(value, np.float32 if "float" in kind else np.int64))
    return value if isinstance(value, TensorProto) else None


def _outputs(node: onnx.NodeProto) -> list[str]:
    """Those that the module works out."""
    return list(node.output if node.op_type == "Split" else node.output[:1])


def _check(nodes: list[onnx.NodeProto], stored: dict[str, TensorProto], name: str) -> None:
    known, varying = {"", *_INPUTS, *stored}, set(_INPUTS)
    for node in nodes:
        if lacking := next(_lacking(node, stored, known, varying), None):
            layer = f"layer {shown(label)}" if (label := node.doc_string or node.name) else "graph"
            raise InputError(
                f"The {layer} of {name} uses {lacking}, which the module cannot run; {_INSTEAD}."
            )
        known.update(_outputs(node))
        if node.op_type != "Shape" and not varying.isdisjoint(node.input):
            varying.update(_outputs(node))


def _lacking(
    node: onnx.NodeProto, stored: dict[str, TensorProto], known: Collection[str], varying: set[str]
) -> Iterator[str]:
    """What this node needs that the module lacks. The `varying` tensors depend on the inputs' values."""
    operator, attributes = node.op_type, _attributes(node)
    if operator not in OPERATORS or node.domain not in ("", "ai.onnx"):
        yield operator
    if attributes.get("training_mode"):
        yield f"{operator} in training mode"
    if any(key not in known for key in node.input):
        yield "a tensor that is sparse, out of order or a layer's second output"
    # The module lays out every tensor once, before it has seen any observation.
    sizes = (
        node.input if operator == "Range" else node.input[1:] if operator in RESHAPINGS | REDUCTIONS else []
    )
    if not varying.isdisjoint(sizes):
        yield f"{operator} with sizes that depend on the observation"
    constants = [stored[key] for key in node.input if key in stored]
    for kind in [attributes.get("to", TensorProto.FLOAT), *(tensor.data_type for tensor in constants)]:
        if kind not in _TYPES:
            yield f"numbers of the type {TensorProto.DataType.Name(kind).lower()}"
    for tensor in constants if operator not in RESHAPINGS else ():  # a slice may end at the largest integer
        if tensor.data_type == TensorProto.INT64 and (abs(numpy_helper.to_array(tensor) / _EXACT) >= 1).any():
            yield "an integer of over 53 bits"


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    attributes |= {"num_outputs": len(node.output)} if node.op_type == "Split" else {}
    return {key: value for key, value in attributes.items() if not isinstance(value, bytes)}


def _packed_node(node: onnx.NodeProto, numbers: dict[str, int]) -> list[Any]:
    attributes = _attributes(node)
    return [node.op_type, [numbers.get(key) for key in node.input], *([attributes] if attributes else [])]


def _packed_tensor(values: Array) -> dict[str, Any]:
    if values.dtype.kind in "biu":
        return {"shape": values.shape, "integers": values.astype(np.int64).ravel().tolist()}
    kind, layout = ("float64", "<f8") if values.dtype == np.float64 else ("float32", "<f4")
    return {"shape": values.shape, kind: base64.b64encode(values.astype(layout).tobytes()).decode()}
