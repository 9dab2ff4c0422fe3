"""Arithmetic on tensors that writes an ONNX graph. The methods have torch's names and meanings."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import Any, Union

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.support.arrays import Array

# The defaults of the onnx package are newer than onnxruntime-web and game engines accept.
IR_VERSION, OPSET = 8, 15
BATCH = -1  # in a shape: the one axis whose length is not known

Operand = Union["Tensor", Array, float]


class Graph:
    """Collects nodes. Every tensor is float32, so a comparison gives 0 or 1."""

    def __init__(self) -> None:
        self._inputs: list[Tensor] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, Array] = {}
        self._known: dict[object, str] = {}

    def input(self, name: str, size: int) -> "Tensor":
        self._inputs.append(Tensor(self, name, (BATCH, size)))
        return self._inputs[-1]

    def constant(self, value: Any, name: str | None = None, dtype: type = np.float32) -> "Tensor":
        array: Array = np.asarray(value, dtype)
        key = dtype, array.shape, array.tobytes()
        name = name or self._known.setdefault(key, f"c{len(self._constants)}")
        self._constants[name] = array
        return Tensor(self, name, array.shape)

    def node(self, op: str, inputs: Sequence[Operand], shape: Sequence[int], **attributes: Any) -> "Tensor":
        """The same operation on the same inputs is written only once."""
        names = [(part if isinstance(part, Tensor) else self.constant(part)).name for part in inputs]
        key = op, *names, repr(attributes)
        if key not in self._known:
            self._known[key] = f"t{len(self._nodes)}"
            self._nodes.append(helper.make_node(op, names, [self._known[key]], **attributes))
        return Tensor(self, self._known[key], tuple(shape))

    def cat(self, parts: Sequence["Tensor"], dim: int) -> "Tensor":
        shape = list(parts[0].shape)
        shape[dim] = sum(part.shape[dim] for part in parts)
        return self.node("Concat", parts, shape, axis=dim % len(shape))

    def model(self, outputs: Mapping[str, "Tensor"]) -> onnx.ModelProto:
        """The graph that gives these outputs, without the nodes and constants that they do not need."""
        named = {tensor.name: name for name, tensor in outputs.items()}
        needed, nodes = set(named), []
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                needed.update(node.input)
                nodes.append(node)
        graph = helper.make_graph(
            nodes[::-1],
            "policy",
            [_port(tensor.name, tensor) for tensor in self._inputs],
            [_port(name, tensor) for name, tensor in outputs.items()],
            [
                numpy_helper.from_array(array, name)
                for name, array in self._constants.items()
                if name in needed
            ],
        )
        for node in graph.node:
            for names in (node.input, node.output):
                if not named.keys().isdisjoint(names):
                    names[:] = [named.get(name, name) for name in names]
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets, producer_name="bidzoo")


def _port(name: str, tensor: "Tensor") -> onnx.ValueInfoProto:
    shape = ["batch" if size == BATCH else size for size in tensor.shape]
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


_UFUNCS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "minimum": "Min",
    "maximum": "Max",
}


class Tensor:
    def __init__(self, graph: Graph, name: str, shape: tuple[int, ...]) -> None:
        self.graph, self.name, self.shape = graph, name, shape

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Operand) -> Any:
        """So that `array * tensor` and `np.minimum` come here."""
        known = method == "__call__" and ufunc.__name__ in _UFUNCS
        return self._pair(_UFUNCS[ufunc.__name__], *operands) if known else NotImplemented

    def _map(self, op: str) -> "Tensor":
        return self.graph.node(op, [self], self.shape)

    def _pair(self, op: str, first: Operand, second: Operand) -> "Tensor":
        shapes = (
            (part.shape if isinstance(part, Tensor) else np.shape(part))[::-1] for part in (first, second)
        )
        shape = [one if other == 1 else other for one, other in zip_longest(*shapes, fillvalue=1)]
        return self.graph.node(op, [first, second], shape[::-1])

    def _compare(self, op: str, other: Operand) -> "Tensor":
        truth = self._pair(op, self, other)
        return self.graph.node("Cast", [truth], truth.shape, to=TensorProto.FLOAT)

    def _reduced(self, dim: int, keepdim: bool) -> list[int]:
        shape = list(self.shape)
        shape[dim : dim + 1 or None] = [1] * keepdim
        return shape

    def _whole(self, numbers: Any) -> "Tensor":
        return self.graph.constant(numbers, dtype=np.int64)

    def __add__(self, other: Operand) -> "Tensor":
        return self._pair("Add", self, other)

    def __sub__(self, other: Operand) -> "Tensor":
        return self._pair("Sub", self, other)

    def __rsub__(self, other: Operand) -> "Tensor":
        return self._pair("Sub", other, self)

    def __mul__(self, other: Operand) -> "Tensor":
        return self._pair("Mul", self, other)

    def __truediv__(self, other: Operand) -> "Tensor":
        return self._pair("Div", self, other)

    def __rtruediv__(self, other: Operand) -> "Tensor":
        return self._pair("Div", other, self)

    def __pow__(self, power: float) -> "Tensor":
        """Of values from 0 up."""
        return (self.maximum(1e-20).log() * power).exp()

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Tensor":
        return self._map("Neg")

    def __gt__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return self._compare("Greater", other)

    def __lt__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return self._compare("Less", other)

    def __ge__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return 1 - (self < other)

    def __le__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return 1 - (self > other)

    def __matmul__(self, other: "Tensor") -> "Tensor":
        stacked = max(self.shape, other.shape, key=len)[:-2]
        return self.graph.node("MatMul", [self, other], (*stacked, self.shape[-2], other.shape[-1]))

    def __getitem__(self, rows: slice) -> "Tensor":
        return self.take(range(self.shape[0])[rows], 0)

    def eq(self, other: Operand) -> "Tensor":
        return self._compare("Equal", other)

    def minimum(self, other: Operand) -> "Tensor":
        return self._pair("Min", self, other)

    def maximum(self, other: Operand) -> "Tensor":
        return self._pair("Max", self, other)

    def clamp(self, low: float, high: float) -> "Tensor":
        return self.graph.node("Clip", [self, low, high], self.shape)

    def relu(self) -> "Tensor":
        return self._map("Relu")

    def tanh(self) -> "Tensor":
        return self._map("Tanh")

    def sigmoid(self) -> "Tensor":
        return (self * 0.5).tanh() * 0.5 + 0.5

    def exp(self) -> "Tensor":
        return self._map("Exp")

    def log(self) -> "Tensor":
        return self._map("Log")

    def sqrt(self) -> "Tensor":
        return self._map("Sqrt")

    def abs(self) -> "Tensor":
        return self._map("Abs")

    def floor(self) -> "Tensor":
        return self._map("Floor")

    def sign(self) -> "Tensor":
        return self._map("Sign")

    def softmax(self, dim: int) -> "Tensor":
        return self.graph.node("Softmax", [self], self.shape, axis=dim % len(self.shape))

    def sum(self, dim: int, keepdim: bool = False) -> "Tensor":
        axes = self._whole([dim % len(self.shape)])
        return self.graph.node("ReduceSum", [self, axes], self._reduced(dim, keepdim), keepdims=int(keepdim))

    def amax(self, dim: int, keepdim: bool = False) -> "Tensor":
        axes = [dim % len(self.shape)]
        return self.graph.node(
            "ReduceMax", [self], self._reduced(dim, keepdim), axes=axes, keepdims=int(keepdim)
        )

    def reshape(self, *shape: int) -> "Tensor":
        assert math.prod(shape) == math.prod(self.shape), "only the batch's length may be left open"
        return self.graph.node("Reshape", [self, self._whole(shape)], shape)

    def permute(self, *dims: int) -> "Tensor":
        return self.graph.node("Transpose", [self], [self.shape[dim] for dim in dims], perm=dims)

    def take(self, indices: Any, dim: int) -> "Tensor":
        """As NumPy's: the shape of `indices` takes the place of that axis."""
        dim, chosen = dim % len(self.shape), self._whole(indices)
        shape = (*self.shape[:dim], *chosen.shape, *self.shape[dim + 1 :])
        return self.graph.node("Gather", [self, chosen], shape, axis=dim)

    def split(self, sizes: Sequence[int], dim: int) -> list["Tensor"]:
        return [
            self.take(range(end - size, end), dim) for size, end in zip(sizes, accumulate(sizes), strict=True)
        ]
