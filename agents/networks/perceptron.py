"""A policy network as plain arrays, and as the ONNX graph that carries it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.agents.networks.graph import IR_VERSION, OPSET
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array

MASKED_LOGIT = -1e9
_ENCODING = ("columns", "scale", "offset", "ceiling")

Weights = Mapping[str, tuple[Array, Array]]
"""By name, each layer's weights (inputs × outputs) and biases."""


@dataclass(frozen=True)
class Network:
    """A ReLU perceptron on `clip(observation[columns] × scale − offset, 0, ceiling)`; a masked softmax."""

    columns: Array
    scale: Array
    offset: Array
    ceiling: Array
    layers: tuple[tuple[Array, Array], ...]
    """Each layer's weights (inputs × outputs) and biases."""

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(len(biases) for _, biases in self.layers[:-1])

    def to_onnx(self, observation_size: int) -> onnx.ModelProto:
        constants = {
            "columns": self.columns.astype(np.int64),
            **{name: getattr(self, name).astype(np.float32) for name in _ENCODING[1:]},
            "one": np.array(1, np.float32),
            "masked_logit": np.array(MASKED_LOGIT, np.float32),
        }
        node = helper.make_node
        nodes = [
            node("Gather", ["observation", "columns"], ["gathered"], axis=1),
            node("Mul", ["gathered", "scale"], ["scaled"]),
            node("Sub", ["scaled", "offset"], ["shifted"]),
            node("Min", ["shifted", "ceiling"], ["layer_0"]),
        ]
        for index, (weights, biases) in enumerate(self.layers):
            constants[f"weights_{index}"] = weights.astype(np.float32)
            constants[f"biases_{index}"] = biases.astype(np.float32)
            nodes += [
                node("Relu", [f"layer_{index}"], [f"active_{index}"]),
                node(
                    "Gemm", [f"active_{index}", f"weights_{index}", f"biases_{index}"], [f"layer_{index + 1}"]
                ),
            ]
        nodes += [
            node("Sub", ["one", "action_mask"], ["illegal"]),
            node("Mul", ["illegal", "masked_logit"], ["penalty"]),
            node("Add", [f"layer_{len(self.layers)}", "penalty"], ["logits"]),
            node("Softmax", ["logits"], ["softened"], axis=1),
            node("Mul", ["softened", "action_mask"], ["probabilities"]),  # exactly 0 on every runtime
        ]
        actions = len(self.layers[-1][1])
        observation, mask, probabilities = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
            for name, size in (
                ("observation", observation_size),
                ("action_mask", actions),
                ("probabilities", actions),
            )
        )
        initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
        graph = helper.make_graph(nodes, "policy", [observation, mask], [probabilities], initializers)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets, producer_name="bidzoo")

    @classmethod
    def from_onnx(cls, model: onnx.ModelProto, name: str) -> "Network":
        """The inverse of `to_onnx`. Any other graph is refused."""
        try:
            constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
            depth = sum(constant.startswith("weights_") for constant in constants)
            layers = tuple(
                (constants[f"weights_{index}"], constants[f"biases_{index}"]) for index in range(depth)
            )
            columns, scale, offset, ceiling = (constants[part] for part in _ENCODING)
            network = cls(columns, scale, offset, ceiling, layers)
            if network.to_onnx(1).graph.node == model.graph.node:
                return network
        except (KeyError, IndexError, ValueError):
            pass
        raise InputError(f"{name} is not a network that bidzoo trained, so its weights cannot be read.")
