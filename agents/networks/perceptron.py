"""A perceptron as plain arrays, and as the ONNX graph that carries it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bidzoo.agents.networks.graph import IR_VERSION, OPSET
from bidzoo.agents.networks.hill import LEAST_CHANCE, Hill
from bidzoo.agents.networks.outputs import CRITIC, without_critic
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array

MASKED_LOGIT = -1e9
_ENCODING = ("columns", "scale", "offset", "ceiling")
_OF_CRITIC = "critic_"

Layer = tuple[Array, Array]
"""Its weights (inputs × outputs) and biases (outputs)."""
Weights = Mapping[str, Layer]
"""Layers by name."""


@dataclass(frozen=True)
class Network:
    """A ReLU perceptron on `clip(observation[columns] × scale − offset, 0, ceiling)`."""

    columns: Array
    """(inputs,), as are the next three."""
    scale: Array
    offset: Array
    ceiling: Array
    layers: tuple[Layer, ...]
    hill: Hill | None = None
    """If given, the last layer has one output, which is the hill's centre. Otherwise a softmax follows."""
    critic: tuple[Layer, ...] = ()
    """A second perceptron on the same inputs, whose one output is the expected payoff."""
    payoff_bounds: tuple[float, float] = (0, 1)
    """What the critic's answer is kept within."""

    def to_onnx(self, observation_size: int) -> onnx.ModelProto:
        graph = _Graph()
        graph.constants["columns"] = self.columns.astype(np.int64)
        graph.keep(**{name: getattr(self, name) for name in _ENCODING[1:]}, one=1)
        graph.add("gathered", "Gather", "observation", "columns", axis=1)
        graph.add("scaled", "Mul", "gathered", "scale")
        graph.add("shifted", "Sub", "scaled", "offset")
        graph.add("layer_0", "Min", "shifted", "ceiling")
        last = graph.add_layers(self.layers)
        if self.hill:
            graph.add_hill(self.hill, last)
        else:
            graph.add_softmax(last)
        actions = self.hill.actions if self.hill else len(self.layers[-1][1])
        outputs = {"probabilities": actions}
        if self.critic:
            graph.keep(least_payoff=self.payoff_bounds[0], most_payoff=self.payoff_bounds[1])
            graph.add(
                CRITIC, "Clip", graph.add_layers(self.critic, _OF_CRITIC), "least_payoff", "most_payoff"
            )
            outputs[CRITIC] = 1
        return graph.model({"observation": observation_size, "action_mask": actions}, outputs)

    @classmethod
    def from_onnx(cls, model: onnx.ModelProto, name: str) -> "Network":
        """The inverse of `to_onnx`. Any other policy is refused, and any other critic is left out."""
        try:
            constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
            columns, scale, offset, ceiling = (constants[part] for part in _ENCODING)
            hill = _stored_hill(constants) if "spread" in constants else None
            bounds = float(constants.get("least_payoff", 0)), float(constants.get("most_payoff", 1))
            layers, critic = _stored_layers(constants, ""), _stored_layers(constants, _OF_CRITIC)
            network = cls(columns, scale, offset, ceiling, layers, hill, critic, bounds)
            if without_critic(network.to_onnx(1)).graph.node == without_critic(model).graph.node:
                return network
        except (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError):
            pass
        raise InputError(f"{name} is not a network that bidzoo trained, so its weights cannot be read.")


def _stored_hill(constants: Mapping[str, Array]) -> Hill:
    widths = constants["widths"]
    return Hill(len(widths), float(constants["spread"]), lowest=int(np.flatnonzero(widths)[0]))


def _stored_layers(constants: Mapping[str, Array], prefix: str) -> tuple[Layer, ...]:
    depth = sum(name.startswith(f"{prefix}weights_") for name in constants)
    return tuple(
        (constants[f"{prefix}weights_{index}"], constants[f"{prefix}biases_{index}"])
        for index in range(depth)
    )


class _Graph:
    """Its tensors have fixed names, by which `from_onnx` knows the files of every release."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}

    def keep(self, **constants: Any) -> None:
        self.constants |= {name: np.asarray(value, np.float32) for name, value in constants.items()}

    def add(self, output: str, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def add_layers(self, layers: tuple[Layer, ...], prefix: str = "") -> str:
        last = "layer_0"
        for index, layer in enumerate(layers):
            names = f"{prefix}weights_{index}", f"{prefix}biases_{index}"
            self.keep(**dict(zip(names, layer, strict=True)))
            active = self.add(f"{prefix}active_{index}", "Relu", last)
            last = self.add(f"{prefix}layer_{index + 1}", "Gemm", active, *names)
        return last

    def add_softmax(self, logits: str) -> None:
        self.keep(masked_logit=MASKED_LOGIT)
        self.add("illegal", "Sub", "one", "action_mask")
        self.add("penalty", "Mul", "illegal", "masked_logit")
        self.add("logits", "Add", logits, "penalty")
        self.add("softened", "Softmax", "logits", axis=1)
        self.add("probabilities", "Mul", "softened", "action_mask")  # exactly 0 on every runtime

    def add_hill(self, hill: Hill, centre: str) -> None:
        """The graph reads `spread`, so that the file keeps it."""
        edges, steepness = hill.edges(), hill.steepness * hill.spread
        self.keep(lower=edges[:-1], upper=edges[1:], widths=hill.widths(), least=LEAST_CHANCE)
        self.keep(spread=hill.spread, unit_steepness=steepness)
        self.constants["by_row"] = np.array([1], np.int64)
        self.add("steepness", "Div", "unit_steepness", "spread")
        for side, ends in (("above", ("upper", centre)), ("below", (centre, "lower"))):
            self.add(f"steps_{side}", "Mul", self.add(f"room_{side}", "Sub", *ends), "steepness")
            self.add(side, "Sigmoid", f"steps_{side}")
        self.add("hill", "Mul", self.add("between", "Mul", "above", "below"), "widths")
        self.add(
            "legal", "Mul", self.add("cut", "Relu", self.add("sunk", "Sub", "hill", "least")), "action_mask"
        )
        # A seat that can only wait may have no legal action on the hill.
        self.add("any", "Sign", self.add("mass", "ReduceSum", "legal", "by_row"))
        self.add("instead", "Mul", self.add("none", "Sub", "one", "any"), "action_mask")
        self.add("odds", "Add", "legal", "instead")
        self.add("probabilities", "Div", "odds", self.add("total", "ReduceSum", "odds", "by_row"))

    def model(self, inputs: Mapping[str, int], outputs: Mapping[str, int]) -> onnx.ModelProto:
        ports = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", side[name]]) for name in side]
            for side in (inputs, outputs)
        )
        initializers = [numpy_helper.from_array(array, name) for name, array in self.constants.items()]
        graph = helper.make_graph(self.nodes, "policy", next(ports), next(ports), initializers)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets, producer_name="bidzoo")
