"""From an ONNX graph to a program. While it is translated, a tensor holds the step that gives each number.

A program runs without bounds checks, and any file can claim to be bidzoo's. So no number from a file becomes
an address: its indices and shapes only go to NumPy, which rearranges steps that were counted out here.
"""

import math
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.agents.networks.compiled import machine
from bidzoo.agents.networks.compiled.lanes import TILE
from bidzoo.agents.networks.graph import OPSET
from bidzoo.envs import Game
from bidzoo.support.arrays import Array

_FEWEST_NODES = 40  # a graph with fewer is mostly matrix products, which onnxruntime is good at
_MOST_STEPS = 300_000
_MOST_NUMBERS = 2**24  # in all tensors and layers; a small file could otherwise ask for any amount of memory
_INPUTS = ("observation", "action_mask")


@dataclass(frozen=True)
class Program:
    """Works out one output of a graph. Several threads may run it at once."""

    code: Array
    """(instructions, 4)"""
    registers: int
    fixed: Array
    """(reserved registers,): what each holds at the start."""
    layers: Array
    """(layers, 3): the numbers of inputs and of outputs, and the start in `weights`."""
    weights: Array
    """Layer after layer of tiles × inputs × TILE, flat."""
    widths: tuple[int, int, int]
    """Of an observation, a mask and an answer."""

    def run(self, observations: Array, masks: Array, rows: Array, answers: Array) -> None:
        """Write these rows of the float32 `answers`."""
        arrays = np.ascontiguousarray(observations, np.float32), np.ascontiguousarray(masks, np.int8)
        if [array.shape for array in (*arrays, answers)] != [(len(masks), width) for width in self.widths]:
            raise ValueError(f"Observations, masks and answers must be as many, and {self.widths} wide.")
        machine.run(self.code, self.registers, self.fixed, self.layers, self.weights, *arrays, rows, answers)


def translated(model: onnx.ModelProto, output: str, game: Game[Any], width: int) -> Program | None:
    """The program of one output of a graph. None if onnxruntime is to run it, or to say what is wrong."""
    ours = model.producer_name == "bidzoo" and [(each.domain, each.version) for each in model.opset_import]
    if ours != [("", OPSET)] or len(model.graph.node) < _FEWEST_NODES or numba.config.DISABLE_JIT:
        return None
    try:
        onnx.checker.check_model(model, full_check=True)
        return translate(model, output, (game.observation_size, game.action_count, width))
    except Exception:  # onnx's errors share no base class
        return None


def translate(model: onnx.ModelProto, output: str, widths: tuple[int, int, int]) -> Program:
    """For a graph that is known to be valid. Each row gets the answer of a batch that holds it alone."""
    return _Translation(model.graph, widths).program(output)


def _width(port: onnx.ValueInfoProto) -> int | None:
    """None unless it is float32, of any batch × a width."""
    kind = port.type.tensor_type
    batch, width = kind.shape.dim
    return (
        width.dim_value if kind.elem_type == TensorProto.FLOAT and not batch.HasField("dim_value") else None
    )


class _Translation:
    def __init__(self, graph: onnx.GraphProto, widths: tuple[int, int, int]) -> None:
        self.graph, self.widths = graph, widths
        self.stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.tensors: dict[str, Array] = {}
        self.steps: list[Array] = []
        self.count = self.numbers = self.weights_end = 0
        self.constants: dict[float, int] = {}
        self.layers: list[tuple[int, int, int]] = []
        self.weights: list[Array] = [np.zeros(0, np.float32)]

    def program(self, output: str) -> Program:
        answers = [port for port in self.graph.output if port.name == output]
        ports = {port.name: _width(port) for port in (*self.graph.input, *answers)}
        if ports != dict(zip((*_INPUTS, output), self.widths, strict=True)) or self.stored.keys() & ports:
            raise ValueError("other inputs or outputs")
        for node in self.graph.node:
            self.tensors[node.output[0]] = tensor = self.translate(node)
            self.reserve(tensor.size)
        answer = self.tensors[output].reshape(self.widths[2])
        self.add(machine.ANSWER, answer, np.arange(len(answer)))

        steps, layers = np.concatenate(self.steps), np.array(self.layers, np.int64).reshape(-1, 3)
        for_layers = int(layers[:, :2].sum(axis=1).max(initial=0))
        steps[steps[:, 0] == machine.CONSTANT, 1] += for_layers
        fixed = np.array([0] * for_layers + list(self.constants), np.float32)
        code, registers = machine.allocate(steps, len(fixed))
        return Program(
            code.astype(np.int32), registers, fixed, layers, np.concatenate(self.weights), self.widths
        )

    def translate(self, node: onnx.NodeProto) -> Array:
        """As for a batch of one row."""
        operator, names = node.op_type, list(node.input)
        given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        if operator == "MatMul" or (operator == "Gemm" and not given):
            product = self.multiply(*names[:2])
            return self.operate("Add", product, self.tensor(names[2])) if names[2:] else product
        first = self.tensor(names[0])
        match operator:
            case "Gather":
                places = self.stored[names[1]]
                self.reserve(first.size // first.shape[given["axis"]] * places.size)
                return np.asarray(first.take(places, given["axis"]))
            case "Reshape":
                return first.reshape(self.stored[names[1]])
            case "Transpose":
                return first.transpose(given["perm"])
            case "Concat":
                self.reserve(sum(self.tensor(name).size for name in names))
                return np.concatenate([self.tensor(name) for name in names], given["axis"])
            case "Cast" if given["to"] == TensorProto.FLOAT:
                return first
            case "Clip":
                low, high = (self.tensor(name).reshape(()) for name in names[1:])
                return self.operate("Min", self.operate("Max", first, low), high)
            case "ReduceSum":
                return self.fold("Add", first, self.stored[names[1]].item(), given["keepdims"])
            case "ReduceMax":
                (axis,) = given["axes"]
                return self.fold("Max", first, axis, given["keepdims"])
            case "Softmax":
                odds = self.operate("Exp", self.operate("Sub", first, self.fold("Max", first, given["axis"])))
                return self.operate("Div", odds, self.fold("Add", odds, given["axis"]))
        return self.operate(operator, *map(self.tensor, names))

    def tensor(self, name: str) -> Array:
        if name not in self.tensors:
            if name in self.stored:
                values = self.stored[name].astype(np.float32, casting="no")
                self.reserve(values.size)
                places = [
                    self.constants.setdefault(each, len(self.constants)) for each in values.ravel().tolist()
                ]
                self.tensors[name] = self.add(machine.CONSTANT, np.reshape(places, values.shape), 0)
            else:
                place = _INPUTS.index(name)
                kind = (machine.OBSERVED, machine.MASK)[place]
                self.tensors[name] = self.add(kind, np.arange(self.widths[place])[None], 0)
        return self.tensors[name]

    def reserve(self, count: int) -> None:
        """An empty tensor is refused too, since its other axes may have any length."""
        self.numbers += count
        if not count or self.numbers > _MOST_NUMBERS:
            raise ValueError("empty or too large")

    def add(self, kind: int, first: Any, second: Any) -> Array:
        """One step for each pair of arguments, broadcast."""
        shape = np.broadcast(first, second).shape
        begin, self.count = self.count, self.count + math.prod(shape)
        if self.count > _MOST_STEPS:
            raise ValueError("too large")
        steps = np.empty((*shape, 3), np.int64)
        steps[..., 0], steps[..., 1], steps[..., 2] = kind, first, second
        self.steps.append(steps.reshape(-1, 3))
        return np.arange(begin, self.count).reshape(shape)

    def operate(self, operator: str, first: Array, second: Array | None = None) -> Array:
        return self.add(machine.KINDS[operator], first, first if second is None else second)

    def fold(self, operator: str, tensor: Array, axis: int, keep: int = 1) -> Array:
        parts = tensor.swapaxes(axis, 0)
        while half := len(parts) // 2:
            parts = np.concatenate(
                [self.operate(operator, parts[:half], parts[half : 2 * half]), parts[2 * half :]]
            )
        folded = parts.swapaxes(axis, 0)
        return folded if keep else folded.squeeze(axis)

    def multiply(self, left: str, right: str) -> Array:
        if right in self.stored:
            return self.layer(self.tensor(left), self.stored[right])
        if left in self.stored:
            return self.layer(self.tensor(right).swapaxes(-1, -2), self.stored[left].T).swapaxes(-1, -2)
        first, second = self.tensor(left), self.tensor(right)
        if first.ndim < 2 or first.shape[-1] != second.shape[-2]:
            raise ValueError("shapes differ")
        products = self.operate("Mul", first[..., None], second[..., None, :, :])
        return self.fold("Add", products, -2, keep=0)

    def layer(self, tensor: Array, weights: Array) -> Array:
        inputs, outputs = weights.shape
        if tensor.shape[-1] != inputs:
            raise ValueError("shapes differ")
        self.reserve(inputs * (width := outputs + -outputs % TILE))
        padded = np.zeros((inputs, width), np.float32)
        padded[:, :outputs] = weights
        self.layers.append((inputs, width, self.weights_end))
        self.weights_end += padded.size
        self.weights.append(padded.reshape(inputs, -1, TILE).swapaxes(0, 1).ravel())
        results, places = [], inputs + np.arange(outputs)
        for item in tensor.reshape(-1, inputs):
            self.add(machine.TO_LAYER, item, np.arange(inputs))
            self.add(machine.LAYER, len(self.layers) - 1, 0)
            results.append(self.add(machine.FROM_LAYER, places, places))
        return np.reshape(results, (*tensor.shape[:-1], outputs))
